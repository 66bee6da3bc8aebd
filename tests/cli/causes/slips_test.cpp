// Slips of the hand that no render of the examples shows.

#include <fmt/core.h>

#include "cli/tested.h"
#include "support/check.h"

namespace crosscheck::test {
namespace {

class Slipped : public Tested {
 public:
  /// `SEVERITY file:line FIX` of each finding of the rule.
  std::string said_by(std::string_view rule, const std::string& command = "validate") const {
    std::vector<std::string> lines;
    for (const doc::Value& finding : findings_with(report({command}), rule))
      lines.push_back(fmt::format("{} {} {}", finding["severity"].str(), place_of(finding), finding["fix"].str()));
    return join(lines, "\n");
  }

  std::string ask_in_kcl(std::string_view condition) const {
    return edit(kQueue, "            items = _items",
                fmt::format("            items = _items\n            _asked = {}", condition));
  }

  std::string ask_in_template(std::string_view condition) const {
    edit("apis/site/definition.yaml", "host: {type: string}",
         "host: {type: string}\n                mode: {type: string, enum: [soft, strict], default: soft}");
    return edit(kSite, "{{- if getC", fmt::format("{{{{- if {} }}}}{{{{ end }}}}{{{{- if getC", condition));
  }
};

TEST_CASE_FIXTURE(Slipped, "slips: code compares an enum with a misspelt value") {
  std::string place;
  std::string meant = "large";
  SUBCASE("KCL") { place = ask_in_kcl(R"(_xr.spec.size == "Large")"); }
  SUBCASE("KCL, on the left and with a default") { place = ask_in_kcl(R"("lrage" != (_xr.spec.size or "small"))"); }
  SUBCASE("KCL, in a list") { place = ask_in_kcl(R"(_xr.spec.size in ["small", "Large"])"); }
  SUBCASE("a template") {
    place = ask_in_template(R"(eq $xr.spec.mode "soft" "Strict")");
    meant = "strict";
  }
  SUBCASE("a template, in a pipeline") {
    place = ask_in_template(R"($xr.spec.mode | default "soft" | ne "stirct")");
    meant = "strict";
  }
  CHECK(said_by("reads/misspelt-value") == fmt::format("error {} did you mean `{}`?", place, meant));
}

TEST_CASE_FIXTURE(Slipped, "slips: a comparison that may be meant is no error") {
  std::string expected;
  SUBCASE("an allowed value") { ask_in_kcl(R"(_xr.spec.size == "large")"); }
  SUBCASE("the code's own default") { ask_in_template(R"(eq (default "Soft" $xr.spec.mode) "Soft")"); }
  SUBCASE("the code's own default in KCL") { ask_in_kcl(R"((_xr.spec.size or "Large") == "Large")"); }
  SUBCASE("a lambda that is also given the text") {
    ask_in_kcl(R"(lambda size { size == "Large" }
            _answers = [_asked(_xr.spec.size), _asked("Large")])");
  }
  SUBCASE("a named template that is also given the text or another field") {
    std::string other;
    SUBCASE("the text") { other = R"("Strict")"; }
    SUBCASE("a field") { other = "$xr.spec.host"; }
    ask_in_template(fmt::format(R"(and (include "is" $xr.spec.mode) (include "is" {}))", other));
    edit(kSite, "{{- $xr :=", R"({{- define "is" }}{{ eq . "Strict" }}{{ end }}{{- $xr :=)");
  }
  SUBCASE("a converted value") { ask_in_template(R"(eq (title $xr.spec.mode) "Strict")"); }
  SUBCASE("a converted value in KCL") { ask_in_kcl(R"(_xr.spec.size.upper() == "LARGE")"); }
  SUBCASE("both spellings") {
    expected = fmt::format("warning {} did you mean `large`?", ask_in_kcl(R"(_xr.spec.size in ["large", "Large"])"));
  }
  CHECK(said_by("reads/misspelt-value") == expected);
}

TEST_CASE_FIXTURE(Slipped, "slips: a map transform lacks a value of the enum") {
  CHECK(said_by("patch/unmapped-value").empty());
  SUBCASE("by a slip") {
    const std::string place = edit(kVolume, "fast: premium", "fsat: premium");
    CHECK(said_by("patch/unmapped-value") == fmt::format("error {} did you mean `fast`?", place));
  }
  SUBCASE("which another composition may serve") {
    const std::string place = edit(kVolume, "standard, fast: premium", "standard");
    CHECK(said_by("patch/unmapped-value") == fmt::format("warning {} add the key", place));
  }
}

TEST_CASE_FIXTURE(Slipped, "slips: a misspelt kind hides no test and no package") {
  const std::pair<const char*, const char*> tests[] = {{"chainsaw.kyverno.io/v1alpha1", "Test"},
                                                       {"meta.dev.upbound.io/v1alpha1", "CompositionTest"}};
  for (const auto& [api_version, kind] : tests) {
    for (const std::string& written :
         {to_lower_ascii(kind), kind + std::string("."), replace_all(kind, "Te", "Ｔｅ")}) {
      INFO(written);
      write("tests/other.yaml", fmt::format("apiVersion: {}\nkind: {}\nmetadata: {{name: a}}\n", api_version, written));
      for (const char* command : {"test", "validate"})
        CHECK(said_by("test/invalid", command) == fmt::format("error tests/other.yaml:2 did you mean `{}`?", kind));
    }
  }
  fs::remove(path() / "tests/other.yaml");
  write("tests/up/main.k", "items = [{apiVersion = \"meta.dev.upbound.io/v1alpha1\", kind = \"CompositonTest\"}]\n");
  CHECK(said_by("test/invalid") == "error tests/up/main.k:1 did you mean `CompositionTest`?");
  write("crossplane.yaml", "apiVersion: meta.pkg.crossplane.io/v1\nkind: Configuraton\nmetadata: {name: a}\n");
  CHECK(said_by("discovery/unknown-kind") == "error crossplane.yaml:2 did you mean `Configuration`?");
}

TEST_CASE_FIXTURE(Slipped, "slips: why finds the condition around a status that is lost") {
  edit(kSite, "Annotation \"service\"", "Annotation \"front\"");
  const ProcessResult result = run({"why", "--offline", "examples/site.yaml", "Site", "status.url"});
  CHECK(result.status == 0);
  CHECK_CONTAINS(result.out, std::string(kSite) + ":35");
  CHECK_CONTAINS(result.out, std::string(kSite) + ":30");
  CHECK(run({"why", "--offline", "examples/site.yaml", "Site", "status.other"}).status == 1);
}

TEST_CASE_FIXTURE(Slipped, "slips: render takes --set, and warns of a misspelt path") {
  CHECK_CONTAINS(run({"render", "--offline", "queue", "--set", "spec.size=large"}).out, "depth: \"100000\"");
  CHECK_CONTAINS(run({"render", "--offline", "queue", "--set", "spec.szie=large"}).err, "did you mean `size`?");
  CHECK_CONTAINS(run({"render", "examples/queue.yaml", kQueue, "--set", "spec.size=large"}).err, "--set is for");
}

TEST_CASE_FIXTURE(Slipped, "slips: a render that fails shows no secret of the XR, however it was given") {
  edit(kQueue, "            items = _items",
       "            items = _items\n            assert False, \"bad \" + _xr.spec.password");
  edit("apis/queue/definition.yaml", "size: {", "password: {type: string}\n                size: {");
  std::vector<std::string> set;
  SUBCASE("by --set") { set = {"--set", "spec.password=hunter2hunter"}; }
  SUBCASE("in its file") { edit("examples/queue.yaml", "spec:", "spec:\n  password: hunter2hunter"); }
  for (std::vector<std::string> command :
       {std::vector<std::string>{"render", "--offline", "queue"}, {"why", "--offline", "queue", "ConfigMap"}}) {
    command.insert(command.end(), set.begin(), set.end());
    const ProcessResult result = run(command);
    CHECK_CONTAINS(result.err, "bad REDACTED");
    CHECK_FALSE(has_substring(result.err, "hunter2"));
  }
}

}  // namespace
}  // namespace crosscheck::test
