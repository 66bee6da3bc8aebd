#include "checks/testing/test_result.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "doc/object.h"

namespace crosscheck::checks {
namespace {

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
  cause.cause =
      std::make_shared<report::Cause>(report::Cause{cause.rules.empty() ? "" : cause.rule().text(), cause.message});
  cause.rules = {kTestFailedRule};
  cause.severity = report::Severity::kError;
  cause.message = fmt::format("`{}`: {}", name, cause.message);
  if (!cause.origin) cause.origin = origin;
  if (cause.value_origin && cause.value_origin != cause.origin)
    cause.related.push_back({cause.value_origin, "the value comes from here"});
  if (cause.origin != origin)
    cause.related.push_back({origin, fmt::format("the test `{}`", name), Related::Role::kTest});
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

}  // namespace crosscheck::checks
