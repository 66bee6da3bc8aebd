// GitHub Actions workflow commands, which become annotations on a pull request.

#include <fmt/core.h>

#include "base/text.h"
#include "report/causes.h"
#include "report/formats.h"

namespace crosscheck::report {
namespace {

std::string command_data(std::string_view text) {
  return without_runner_commands(replace_all(replace_all(printable(text), "%", "%25"), "\n", "%0A"));
}

std::string command_property(std::string_view text) {
  return replace_all(replace_all(command_data(text), ":", "%3A"), ",", "%2C");
}

std::string write_github(const Report& report, const Sources& sources, const TextStyle& /*style*/) {
  std::string text;
  // GitHub shows only the first ten of each severity.
  for (const Finding* first : by_urgency(report.findings)) {
    const Finding& finding = *first;
    const bool is_notice = finding.waived || finding.severity == Severity::kNote;
    text += fmt::format("::{} ", is_notice ? "notice" : severity_name(finding.severity));
    if (finding.origin) {
      const Location place = sources.locate(finding.origin);
      text += fmt::format("file={},line={},col={},", command_property(place.path), place.line, place.column);
    }
    text += fmt::format("title={}::{}\n", command_property(join(finding.rule_names(), " ")),
                        command_data(full_message(finding)));
  }
  for (const Criterion& criterion : report.criteria) {
    if (criterion.status == Status::kPass) continue;
    text += fmt::format("::{} title={} {}::{}\n", report.ok ? "warning" : "error", command_property(criterion.id),
                        status_name(criterion.status), command_data(criterion.summary));
  }
  return text + fmt::format("{}: {}\n", report.ok ? "PASS" : "FAIL", count_findings(report.findings));
}

}  // namespace

constinit const Format kGithubFormat{"github", write_github, /*speaks_to_runner=*/true};

}  // namespace crosscheck::report
