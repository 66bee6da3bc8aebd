#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/report.h"

namespace crosscheck::policy {

struct RuleSet;

/// All that the criteria need to know of a rule set, so that findings can be judged without one.
struct Gates {
  struct ToolRules {
    std::string name;
    std::size_t rule_count = 0;
  };

  /// Those that have a rule turned on.
  std::vector<ToolRules> tools;
  bool gates_on_score = true;
};

Gates gates_of(const RuleSet& rules);

/// A criterion for each tool; see `Auditor::criteria`.
std::vector<report::Criterion> judge_tools(const Gates& gates, const report::Findings& findings,
                                           std::optional<int> score);

}  // namespace crosscheck::policy
