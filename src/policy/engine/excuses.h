#pragma once

#include <optional>
#include <string>
#include <vector>

#include "policy/engine/rule_set.h"

namespace crosscheck::policy {

/// The ignore annotations and Polaris exemptions that concern one object.
class Excuses {
 public:
  Excuses(const RuleSet& rule_set, const Object& object);

  /// Why the rule does not count here, if it does not. `container` is empty above the level of containers.
  std::optional<std::string> find(const Rule& rule, std::string_view container) const;

 private:
  std::optional<std::string> find_annotation(const Rule& rule) const;

  const RuleSet& rule_set_;
  std::vector<const doc::Entry*> annotations_;
  std::vector<const Exemption*> exemptions_;
};

}  // namespace crosscheck::policy
