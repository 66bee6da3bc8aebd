#include "checks/reads/enum_values.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "checks/reads/gaps.h"
#include "doc/rename.h"

namespace crosscheck::checks {
namespace {

const report::Rule kMisspeltValueRule(
    {.id = "reads/misspelt-value",
     .criterion = report::CriterionId::kCode,
     .meaning =
         "The code compares a field of the XR with a value that its XRD refuses, and that is nearly an allowed one.",
     .fix = "Spell the value as the XRD does."});
const report::Rule kUnmappedValueRule(
    {.id = "patch/unmapped-value",
     .criterion = report::CriterionId::kCode,
     .meaning =
         "A `map` transform has no key for a value that the XRD allows, so an XR with that value does not render.",
     .fix = "Add the key, or take the value out of the XRD."});

/// Empty unless the field has an `enum`.
const doc::List& values_allowed(const schema::Node& root, const doc::ReadPath& path) {
  static const doc::List kAny;
  const schema::Node* node = &root;
  for (auto step = path.begin(); node != nullptr && step != path.end(); ++step)
    node = step->is_key() ? node->child(step->name) : node->items;
  return node == nullptr || node->choices.size() != 1 ? kAny : node->choices[0].items();
}

bool is_allowed(const doc::List& allowed, std::string_view text) {
  return std::any_of(allowed.begin(), allowed.end(), [&](const doc::Value& value) { return value.str() == text; });
}

// A value that is like none may be for another XRD, or a former one. Code may also allow for both spellings.
void check_comparison(const doc::Comparison& comparison, const StepReads& step, const schema::Node& xr,
                      report::Findings& findings) {
  const doc::List& allowed = values_allowed(xr, comparison.path);
  const auto meant = std::find_if(allowed.begin(), allowed.end(), [&](const doc::Value& value) {
    return is_misspelling(comparison.text, value.str());
  });
  if (meant == allowed.end() || is_allowed(allowed, comparison.text)) return;
  // A named template may be given several fields.
  const auto may_hold = [&](const doc::Comparison& other) {
    if (other.origin != comparison.origin) return false;
    const doc::List& values = values_allowed(xr, other.path);
    return values.empty() || is_allowed(values, other.text);
  };
  if (std::any_of(step.comparisons.begin(), step.comparisons.end(), may_hold)) return;
  const std::string field = doc::to_string(comparison.path);
  const auto is_rightly_spelt = [&](const doc::Comparison& other) {
    return other.text == meant->str() && doc::to_string(other.path) == field;
  };
  const bool is_handled = std::any_of(step.comparisons.begin(), step.comparisons.end(), is_rightly_spelt);
  findings.push_back(
      {.rules = {kMisspeltValueRule},
       .severity = !is_handled && doc::is_sure_slip(comparison.text, {meant->str()}) ? report::Severity::kError
                                                                                     : report::Severity::kWarning,
       .message = fmt::format("`{}` is never `{}`, since the XRD does not allow that value", field, comparison.text),
       .origin = comparison.origin,
       .fix = fmt::format("did you mean `{}`?", meant->str()),
       .repairs = doc::renamings(comparison.origin, comparison.text, meant->str()),
       .related = {{meant->place(), "the XRD"}},
       .path = field});
}

// Another composition may serve the other values, so only a slip is surely a fault.
void check_map(const MappedField& mapped, const schema::Node& xr, report::Findings& findings) {
  const doc::List& allowed = values_allowed(xr, mapped.path);
  for (const doc::Value& value : allowed) {
    if (!value.is_string() || mapped.map.has(value.str())) continue;
    const std::string field = doc::to_string(mapped.path);
    report::Finding& finding = findings.emplace_back(report::Finding{
        .rules = {kUnmappedValueRule},
        .severity = report::Severity::kWarning,
        .message = fmt::format("this map has no key `{}`, so an XR with that `{}` does not render", value.str(), field),
        .origin = mapped.map.place(),
        .fix = "add the key",
        .related = {{value.place(), "the XRD allows it"}},
        .path = field});
    for (const auto& [key, result] : mapped.map.entries()) {
      if (is_allowed(allowed, key) || !is_misspelling(key, value.str())) continue;
      if (doc::is_sure_slip(key, {value.str()})) finding.severity = report::Severity::kError;
      finding.origin = result.place();
      finding.fix = fmt::format("did you mean `{}`?", value.str());
      finding.repairs = doc::renamings(result.slot(), key, value.str());
    }
  }
}

}  // namespace

report::Findings check_enum_values(const StepReads& step, const schema::Node& xr) {
  report::Findings findings;
  for (const doc::Comparison& comparison : step.comparisons) check_comparison(comparison, step, xr, findings);
  for (const MappedField& mapped : step.maps) check_map(mapped, xr, findings);
  return findings;
}

}  // namespace crosscheck::checks
