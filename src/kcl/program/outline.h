#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace crosscheck::kcl {

/// What a file declares at its top level, found without parsing it.
struct Outline {
  /// `_name = a.b`, which schema generators repeat in every file.
  struct Shorthand {
    std::string name;
    std::string value;
  };

  /// Schemas, mixins, protocols, rules and type aliases.
  std::vector<std::string> names;
  std::vector<Shorthand> shorthands;
  /// It has other statements, so leaving it out could change the result.
  bool has_effects = false;
};

Outline outline_of(std::string_view text);

}  // namespace crosscheck::kcl
