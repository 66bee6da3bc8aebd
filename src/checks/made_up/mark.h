#pragma once

#include "base/source.h"

namespace crosscheck::checks {

/// The origins of all that is made up, by which a value of ours is known wherever it is copied to.
class Mark {
 public:
  static constexpr const char* kSourceName = "made-up input";

  explicit Mark(Sources& sources) : file_(sources.add(kSourceName, "\n\n\n")) {}

  /// A value that is ours alone.
  Origin free() const { return {file_, 0}; }
  /// One that is ours, within a pattern or bounds of the XRD.
  Origin constrained() const { return {file_, 1}; }
  /// One that the XRD names: an enum value, a default or a switch.
  Origin given() const { return {file_, 2}; }

  bool is_on(Origin origin) const { return origin.file == file_; }

 private:
  FileId file_;
};

}  // namespace crosscheck::checks
