#include "report/formats.h"

#include "report/ledger.h"
#include "support/check.h"

namespace crosscheck::report {
namespace {

struct OneFault {
  Sources sources;
  Report report{.ok = false, .criteria = {{"run", Status::kFail, "1 module run, 1 failed"}}};
  Finding& finding =
      report.findings.emplace_back(Finding{.rules = {RuleId("kcl/reference")},
                                           .message = "`nmae` is not defined",
                                           .origin = {sources.add("my app/main.k", "a = 1\nb = nmae\n"), 10},
                                           .fix = "did you mean `name`?"});

  std::string written(const Format& format) const {
    Report masked = report;
    Ledger(sources, {}).settle(masked.findings);
    return format.write(masked, sources, {});
  }
};

}  // namespace

TEST_CASE_FIXTURE(OneFault, "the text form shows the line, the fix and the verdict") {
  CHECK(written(kTextFormat) ==
        "error: `nmae` is not defined [kcl/reference]\n"
        "  --> my app/main.k:2:5\n"
        "   2 | b = nmae\n"
        "     |     ^\n"
        "  fix: did you mean `name`?\n"
        "\n"
        "  fail  run  1 module run, 1 failed\n"
        "\n"
        "FAIL: 1 error, 0 warnings\n");
}

TEST_CASE_FIXTURE(OneFault, "the text form of a long report is bounded, errors first, and says what it leaves out") {
  const Finding error = finding;
  report.findings.clear();
  for (int i = 0; i < 900; ++i) {
    Finding& next = report.findings.emplace_back(error);
    next.rules = {RuleId("custom/rule-" + std::to_string(i))};
    next.severity = static_cast<Severity>(i % 3);
    next.detail = std::string(100, '\n');
    report.targets.push_back({.example = "a.yaml", .status = i == 800 ? Status::kFail : Status::kPass});
  }
  const std::string text = written(kTextFormat);
  CHECK(std::count(text.begin(), text.end(), '\n') <= 200);
  CHECK(text.starts_with("error: "));
  CHECK_CONTAINS(text, "warning: ");
  CHECK_CONTAINS(text, "fail  a.yaml");
  CHECK_CONTAINS(text, "`--verbose` shows all");
  Ledger(sources, {}).settle(report.findings);
  CHECK_CONTAINS(kTextFormat.write(report, sources, {.verbose = true}), "custom/rule-897");
}

TEST_CASE_FIXTURE(OneFault, "what a rule says alike of many places is one entry with a count") {
  const Finding first = finding;
  for (int i = 0; i < 9; ++i)
    report.findings.emplace_back(first).origin.file = sources.add(std::to_string(i) + ".k", "a = 1\nb = nmae\n");
  const std::string text = written(kTextFormat);
  CHECK(text.rfind("error: ") == 0);
  CHECK_CONTAINS(text, "also: 9 more like it: 0.k:2:5, 1.k:2:5, 2.k:2:5 and 6 more");
}

TEST_CASE_FIXTURE(OneFault, "SARIF has no result for a finding that is waived or has no place") {
  CHECK_CONTAINS(written(kSarifFormat), "ruleId");
  SUBCASE("waived") { finding.waived = true; }
  SUBCASE("no place") { finding.origin = {}; }
  CHECK_CONTAINS(written(kSarifFormat), "\"results\": []");
}

TEST_CASE_FIXTURE(OneFault, "one line that is wrong for several objects is shown once") {
  finding.object = ObjectRef{.kind = "Deployment", .name = "a"};
  Finding other = finding;
  other.object->name = "b";
  report.findings.push_back(other);
  const std::string text = written(kTextFormat);
  CHECK(text.find("error:") == text.rfind("error:"));
  CHECK_CONTAINS(text, "in: Deployment/a, Deployment/b");
}

TEST_CASE_FIXTURE(OneFault, "a line that may hold a secret is quoted in no format") {
  SUBCASE("when the rule says so") { finding.sensitive = true; }
  SUBCASE("when the object is a Secret") { finding.object = ObjectRef{.kind = "Secret"}; }
  for (const Format* format : kFormats) CHECK_FALSE(has_substring(written(*format), "b = nmae"));
}

TEST_CASE_FIXTURE(OneFault, "JSON and SARIF carry the place") {
  const doc::Value json = doc::parse_json(written(kJsonFormat));
  CHECK(json["ok"] == false);
  CHECK(json["criteria"].at(0)["status"] == "fail");
  CHECK(json["findings"].at(0)["line"] == 2);
  CHECK(json["findings"].at(0)["waived"] == false);
  const doc::Value result = doc::parse_json(written(kSarifFormat))["runs"].at(0)["results"].at(0);
  CHECK(result["locations"].at(0)["physicalLocation"] ==
        test::yaml("{artifactLocation: {uri: my%20app/main.k}, region: {startLine: 2, startColumn: 5}}"));
}

TEST_CASE_FIXTURE(OneFault, "users' text stays text in every format") {
  finding.message = "x\x1b[2J\n::error::y ]]> <img src=z> | [a](b) @team 100%";
  finding.detail = "```\n# not a heading\n";
  const std::string text = written(kTextFormat);
  CHECK_FALSE(has_substring(text, "\x1b"));
  CHECK_FALSE(has_substring(text, "\n::"));
  CHECK_CONTAINS(written(kGithubFormat), "x\\u001b[2J%0A::error::y ]]> <img src=z> | [a](b) @team 100%25");
  CHECK_CONTAINS(written(kJunitFormat), "]]&gt; &lt;img src=z&gt;");
  CHECK_CONTAINS(written(kSarifFormat), R"(\\[a\\](b))");
  const std::string markdown = written(kMarkdownFormat);
  CHECK_CONTAINS(markdown, R"(&lt;img src=z&gt; \| \[a\](b) @&#8203;team)");
  CHECK_CONTAINS(markdown, "``````diff\n```\n# not a heading\n``````\n");
}

}  // namespace crosscheck::report
