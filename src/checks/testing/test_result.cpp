#include "checks/testing/test_result.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <tuple>

#include "base/text.h"
#include "doc/object.h"

namespace crosscheck::checks {
namespace {

constexpr std::string_view kTestLabel = "the test ";

/// A finding of `fail_with`, taken apart again. It may have been through a shard's report since.
struct BorrowedFault {
  std::string cause;
  Related test;
};

std::optional<BorrowedFault> borrowed_fault(const report::Finding& finding) {
  if (!finding.is(kTestFailedRule)) return std::nullopt;
  for (const Related& related : finding.related) {
    if (!related.message.starts_with(kTestLabel)) continue;
    const std::string start = related.message.substr(kTestLabel.size()) + ": ";
    if (finding.message.starts_with(start)) return BorrowedFault{finding.message.substr(start.size()), related};
  }
  return std::nullopt;
}

// Its place and its words. A schema may quote a field's value, or blame the XR that gave it, and both differ from test
// to test, so there the field stands for the fault. CEL rules may share a field.
std::pair<Origin, std::string> fault_identity(const report::Finding& finding, const std::string& message) {
  const std::size_t rule = message.rfind(" (schema/");
  if (rule == std::string::npos || finding.path.empty() || message.ends_with("/cel)")) return {finding.origin, message};
  const auto copy = std::find_if(finding.related.begin(), finding.related.end(),
                                 [](const Related& related) { return related.message.starts_with("copied into"); });
  return {copy == finding.related.end() ? finding.origin : copy->origin, finding.path + message.substr(rule)};
}

std::string shell_word(std::string_view word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || has_substring("-_./=", std::string(1, static_cast<char>(c)));
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), is_plain)) return std::string(word);
  return "'" + replace_all(word, "'", R"('\'')") + "'";
}

}  // namespace

report::Finding& TestResult::fail(std::string_view message, Origin place) {
  return outcome.findings.emplace_back(report::Finding{
      .rules = {kTestFailedRule}, .message = fmt::format("`{}`: {}", name, message), .origin = place ? place : origin});
}

void TestResult::fail_with(report::Finding cause) {
  cause.rules = {kTestFailedRule};
  cause.severity = report::Severity::kError;
  cause.message = fmt::format("`{}`: {}", name, cause.message);
  if (!cause.origin) cause.origin = origin;
  if (cause.value_origin && cause.value_origin != cause.origin)
    cause.related.push_back({cause.value_origin, "the value comes from here"});
  if (cause.origin != origin) cause.related.push_back({origin, fmt::format("{}`{}`", kTestLabel, name)});
  outcome.findings.push_back(std::move(cause));
}

void TestResult::invalidate(const Error& error) {
  outcome.findings.push_back(report::finding_from(error, kInvalidTestRule));
  if (!error.origin) outcome.findings.back().origin = origin;
}

void TestResult::leave_unchecked(std::string_view why, Origin place, std::string fix) {
  outcome.checked = false;
  outcome.findings.push_back({.rules = {kUncheckedTestRule},
                              .severity = report::Severity::kWarning,
                              .message = fmt::format("a test is unchecked: {}", why),
                              .origin = place ? place : origin,
                              .fix = std::move(fix)});
  outcome.unseen.push_back({.composition = composition, .origin = outcome.findings.back().origin});
}

void TestResult::lack_schema(const schema::Catalog& catalog, const doc::Value& object, Origin place) {
  const std::string kind = fmt::format("{}/{}", doc::group_of(doc::api_version_of(object)), doc::kind_of(object));
  if (std::any_of(outcome.unseen.begin(), outcome.unseen.end(), [&](const Unseen& one) { return one.kind == kind; }))
    return;
  const schema::SchemaGap gap = catalog.gap_for(doc::api_version_of(object), doc::kind_of(object));
  leave_unchecked(fmt::format("no schema for {}: {}", gap.source, gap.cause), place, gap.remedy);
  outcome.unseen.back().kind = kind;
}

void TestResult::skip(std::string_view why, Origin place) {
  outcome.is_skipped = true;
  outcome.findings.push_back({.rules = {kSkippedTestRule},
                              .severity = report::Severity::kNote,
                              .message = fmt::format("`{}`: {}", name, why),
                              .origin = place ? place : origin});
}

bool TestResult::take(const compose::RenderResult& result) {
  for (const compose::StepReport& step : result.steps) {
    coverage.insert(coverage.end(), step.coverage.begin(), step.coverage.end());
    if (step.unchecked.empty()) continue;
    leave_unchecked(fmt::format("step `{}` did not run: {}", step.name, step.unchecked), origin, step.remedy);
    outcome.unseen.back().step = step.name;
    return false;
  }
  if (result.status == compose::RenderStatus::kRendered) return true;
  for (const report::Finding& finding : result.findings) {
    if (report::is_failure(finding) && !finding.is(compose::kTagMismatchRule)) fail_with(finding);
  }
  if (!has_failed()) fail(result.failure, origin);
  return false;
}

void TestResult::suggest_why(report::Finding& finding, std::string_view subject, std::string_view field) const {
  // The repository chooses these words, and must not pass a flag with them.
  if (!own || subject.empty() || subject.starts_with('-') || field.starts_with('-')) return;
  const std::string command = fmt::format(
      "crosscheck why {} {}{}{} --run{}{}", shell_word(own->file.starts_with('-') ? "./" + own->file : own->file),
      shell_word(subject), field.empty() ? "" : " ", field.empty() ? "" : shell_word(field),
      own->name.starts_with('-') ? "=" : " ", shell_word(own->name));
  finding.fix += fmt::format("{}for the cause, run: {}", finding.fix.empty() ? "" : "; ", command);
}

void merge_shared_faults(report::Findings& findings, const Sources& sources) {
  const auto is_of_test = [](const report::Finding& finding) { return finding.is(kTestFailedRule); };
  if (std::none_of(findings.begin(), findings.end(), is_of_test)) return;
  using Key = std::tuple<FileId, std::uint32_t, std::string>;
  const auto key_of = [&](const report::Finding& finding, const std::string& message) {
    auto [place, words] = fault_identity(finding, message);
    const Origin origin = sources.outermost(place);
    return Key(origin.file, origin.offset, std::move(words));
  };
  std::map<Key, report::Finding*> first;
  for (report::Finding& finding : findings) {
    if (!report::is_failure(finding) || is_of_test(finding)) continue;
    first.try_emplace(key_of(finding, finding.message), &finding);
    first.try_emplace(key_of(finding, with_rule_names(finding)), &finding);
  }
  std::map<const report::Finding*, std::size_t> repeats;
  std::vector<bool> is_merged;
  is_merged.reserve(findings.size());
  for (report::Finding& finding : findings) {
    const std::optional<BorrowedFault> fault = report::is_failure(finding) ? borrowed_fault(finding) : std::nullopt;
    report::Finding& kept = fault ? *first.try_emplace(key_of(finding, fault->cause), &finding).first->second : finding;
    is_merged.push_back(&kept != &finding);
    if (!fault || &kept == &finding) continue;
    const auto is_that_test = [&](const Related& related) {
      return related.origin == fault->test.origin && related.message == fault->test.message;
    };
    if (std::any_of(kept.related.begin(), kept.related.end(), is_that_test)) continue;
    kept.related.push_back(fault->test);
    if (is_of_test(kept)) kept.message = fmt::format("{} tests: {}", ++repeats[&kept] + 1, fault->cause);
  }
  report::Findings distinct;
  for (std::size_t i = 0; i < findings.size(); ++i) {
    if (!is_merged[i]) distinct.push_back(std::move(findings[i]));
  }
  findings = std::move(distinct);
}

std::string with_rule_names(const report::Finding& finding) {
  return fmt::format("{} ({})", finding.message, join(finding.rule_names(), ", "));
}

}  // namespace crosscheck::checks
