#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace crosscheck::net {

/// Where the person who runs us wants registries and downloads to be asked: `FROM=TO`, parted by commas.
class Mirrors {
 public:
  struct Place {
    std::string scheme;   ///< Empty unless the rule gives one.
    std::string address;  ///< `HOST/PATH`.
  };

  /// FROM is a host, with or without a path, or `*` for every host but this machine. TO is another, or `off`.
  /// Throws `Error` for anything else.
  static Mirrors parse(std::string_view text);
  /// Those of `$CROSSCHECK_MIRRORS`.
  static Mirrors from_environment();

  /// What stands in for `HOST/PATH`, by the longest FROM that it starts with. Throws `NetworkError` for `off`.
  std::optional<Place> place_of(std::string_view address) const;
  bool forbids(std::string_view address) const;

 private:
  struct Rule {
    std::string from;  ///< Empty for `*`.
    std::optional<Place> to;
  };

  const Rule* rule_for(std::string_view address) const;

  std::vector<Rule> rules_;
};

}  // namespace crosscheck::net
