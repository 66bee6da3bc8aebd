#pragma once

#include "analysis/analysis.h"
#include "checks/work.h"
#include "report/finding.h"

/// Kinds that have no schema, and names of kinds that are probably slips.
namespace crosscheck::checks {

/// Adds the unchecked outcome of an object that has no schema, with what `findings` has against it all the same.
void add_without_schema(const analysis::Analysis& analysis, const doc::Value& object, report::Findings findings,
                        Work& work);

/// The `kinds` of the rules in crosscheck.yaml that misspell a known kind, so that the rule never runs.
report::Findings find_misspelt_rule_kinds(const analysis::Analysis& analysis);

}  // namespace crosscheck::checks
