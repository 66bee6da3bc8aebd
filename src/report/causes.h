#pragma once

#include <cstdint>
#include <vector>

#include "base/source.h"
#include "report/finding.h"

/// The order in which people should read findings, and which of them say the same.
namespace crosscheck::report {

/// The most urgent first.
enum class Urgency : std::uint8_t { kError, kFormatError, kPolicyError, kUnchecked, kWarning, kAdvice, kNote, kWaived };

/// Whether it says why something was not checked.
bool explains_a_gap(const Finding& finding);

Urgency urgency_of(const Finding& finding);

/// Those of one urgency keep their order.
std::vector<const Finding*> by_urgency(const Findings& findings);

/// Findings that one entry can stand for.
using CauseGroup = std::vector<const Finding*>;

/// In order of urgency. One cause is what a rule says of one place, for any objects and examples. With `across_places`,
/// it is also what the rule says alike of many places.
std::vector<CauseGroup> group_by_cause(const Findings& findings, const Sources& sources, bool across_places);

}  // namespace crosscheck::report
