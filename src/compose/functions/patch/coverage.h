#pragma once

#include <string_view>
#include <vector>

#include "doc/value.h"
#include "kcl/engine.h"

namespace crosscheck::compose {

/// Notes what becomes of each patch of one run. A patch has two branches: true if it is applied, and false if it is
/// skipped for want of its source.
class PatchCoverage {
 public:
  /// Fills `branches`, unless it is null, with those of every patch of `input`.
  PatchCoverage(const doc::Value& input, std::vector<kcl::Branch>* branches);

  void applied(const doc::Value& patch) { take(patch, true); }
  void skipped(const doc::Value& patch, std::string_view reason);

 private:
  void take(const doc::Value& patch, bool when_true);

  std::vector<kcl::Branch>* branches_;
};

}  // namespace crosscheck::compose
