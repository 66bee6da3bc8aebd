#pragma once

#include <string>
#include <vector>

#include "analysis/analysis.h"

namespace crosscheck::assist {

struct Composed {
  std::string key;
  /// It has at least the `apiVersion` and the `kind`.
  doc::Value object;
};

/// The resources whose composition key and type are written out in the composition's code. Nothing is rendered.
std::vector<Composed> composed_by(const analysis::Analysis& analysis, const workspace::Document& composition);

}  // namespace crosscheck::assist
