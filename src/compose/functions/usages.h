#pragma once

#include "doc/value.h"

namespace crosscheck::compose {

/// The objects by which function-sequencer orders deletions, in the form that its input asks for.
class Usages {
 public:
  explicit Usages(const doc::Value& input)
      : is_legacy_(input["usageVersion"] == "v1"), replays_deletion_(input["replayDeletion"].as_bool()) {}

  bool is_usage(const doc::Value& object) const;
  /// Keeps `used` from being deleted before `user`. Throws `Unchecked` for a name that is not ASCII.
  doc::Value between(const doc::Value& used, const doc::Value& user) const;

 private:
  const char* api_version() const;

  bool is_legacy_;
  bool replays_deletion_;
};

}  // namespace crosscheck::compose
