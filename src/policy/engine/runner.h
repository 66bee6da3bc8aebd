#pragma once

#include <array>

#include "policy/audit.h"
#include "policy/engine/rule_set.h"

namespace crosscheck::policy {

/// For each tool, the objects that it lets this one refer to.
using Inventories = std::array<const Inventory*, kTools.size()>;

/// Applies every rule of the set to one object, adding to `audit`. `table` has the advice for each concern.
void run_rules(const RuleSet& rule_set, const RuleTable& table, const Object& object, const Inventories& inventories,
               Audit& audit);

}  // namespace crosscheck::policy
