#include <fmt/core.h>

#include "base/encoding.h"
#include "base/text.h"
#include "report/formats.h"

namespace crosscheck::report {
namespace {

std::string xml_text(std::string_view text) { return escape_markup(printable(text)); }

class JunitSuite {
 public:
  explicit JunitSuite(std::string_view name) : name_(name) {}

  void add(std::string_view case_name, Status status, std::string_view message, std::string_view body = {}) {
    ++tests_;
    cases_ += fmt::format("    <testcase classname=\"crosscheck.{}\" name=\"{}\">", name_, xml_text(case_name));
    if (status == Status::kFail) {
      ++failures_;
      cases_ += fmt::format("<failure message=\"{}\">{}</failure>", xml_text(message), xml_text(body));
    } else if (status == Status::kUnchecked) {
      ++skipped_;
      cases_ += fmt::format("<skipped message=\"{}\"/>", xml_text(message));
    } else if (!body.empty()) {
      cases_ += fmt::format("<system-out>{}</system-out>", xml_text(body));
    }
    cases_ += "</testcase>\n";
  }

  std::string xml() const {
    if (tests_ == 0) return {};
    return fmt::format(
        "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"0\" skipped=\"{}\">\n{}  </testsuite>\n", name_,
        tests_, failures_, skipped_, cases_);
  }

 private:
  std::string_view name_;
  std::string cases_;
  int tests_ = 0;
  int failures_ = 0;
  int skipped_ = 0;
};

std::string write_junit(const Report& report, const Sources& sources, const TextStyle& /*style*/) {
  JunitSuite criteria("criteria");
  for (const Criterion& criterion : report.criteria) criteria.add(criterion.id, criterion.status, criterion.summary);
  JunitSuite examples("examples");
  for (const Target& target : report.targets) {
    examples.add(trim(target.example + ' ' + (target.test.empty() ? target.composition : target.test)),
                 target.is_skipped ? Status::kUnchecked : target.status, status_label(target));
  }
  JunitSuite findings("findings");
  for (const Finding& finding : report.findings) {
    const std::string name = fmt::format("{} {} {}", join(finding.rule_names(), ","), sources.describe(finding.origin),
                                         finding.object ? finding.object->label() : "");
    findings.add(trim(name), is_failure(finding) ? Status::kFail : Status::kPass, finding.message,
                 write_finding(finding, sources));
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"crosscheck\">\n{}{}{}</testsuites>\n",
      criteria.xml(), examples.xml(), findings.xml());
}

}  // namespace

constinit const Format kJunitFormat{"junit", write_junit};

}  // namespace crosscheck::report
