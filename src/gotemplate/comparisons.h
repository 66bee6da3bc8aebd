#pragma once

#include <string>
#include <vector>

#include "doc/value.h"
#include "gotemplate/template.h"

namespace crosscheck::gotemplate {

/// A call such as `eq` or `hasPrefix`: the constants in it, and the fields that they are held against.
struct Comparison {
  /// Also those that its variables, and the dot, were given their values from.
  std::vector<std::string> fields;
  doc::List constants;
};

/// Found without running the template, and so in every branch.
std::vector<Comparison> find_comparisons(const Template& parsed);

}  // namespace crosscheck::gotemplate
