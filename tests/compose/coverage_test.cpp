#include <fmt/core.h>

#include <random>

#include "compose/bench.h"

namespace crosscheck::compose {
namespace {

using namespace test;

/// `3:T 5:F 7:-`: each condition's line, and the ways that it was left.
std::string ways_taken(Bench& bench) {
  bench.input.record_coverage = true;
  const std::vector<kcl::Branch> branches = bench.render().steps.back().coverage;
  std::vector<std::string> conditions;
  for (std::size_t i = 0; i + 1 < branches.size(); i += 2) {
    REQUIRE((branches[i].when_true && !branches[i + 1].when_true && branches[i].origin == branches[i + 1].origin));
    const std::string place = bench.line_of(branches[i].origin);
    const std::string ways = std::string(branches[i].taken ? "T" : "") + (branches[i + 1].taken ? "F" : "");
    conditions.push_back(fmt::format("{}:{}", split(place, ':').back(), ways.empty() ? "-" : ways));
  }
  return join(conditions, " ");
}

TEST_CASE("coverage: every condition of a template is listed at its line") {
  Bench bench;
  bench.spec("{size: small, zones: [a, b], tags: {}}");
  bench.go_template(R"({{ $spec := .observed.composite.resource.spec }}
{{ if eq $spec.size "large" }}
{{   with $spec.disk }}{{ end }}
{{ else if eq $spec.size "small" }}
{{ end }}
{{ range $spec.zones }}
{{   if eq . "a" }}{{ end }}
{{ end }}
{{ range $spec.tags }}{{ else }}{{ end }}
{{ define "unused" }}{{ if . }}{{ end }}{{ end }}
)");
  CHECK(bench.render().steps.back().coverage.empty());
  CHECK(ways_taken(bench) == "2:F 3:- 4:T 6:T 7:TF 9:F 10:-");
}

TEST_CASE("coverage: a template that fails keeps the branches that it took") {
  Bench bench;
  bench.go_template("{{ if true }}{{ fail \"no\" }}{{ end }}\n{{ if true }}{{ end }}\n");
  CHECK(ways_taken(bench) == "1:T 2:-");
}

TEST_CASE("coverage: a patch is applied, skipped or not reached") {
  Bench bench;
  bench.spec("{size: small}");
  bench.step("patch-and-transform", R"(apiVersion: pt.fn.crossplane.io/v1beta1
kind: Resources
patchSets:
  - name: common
    patches:
      - fromFieldPath: spec.size
  - name: unused
    patches:
      - fromFieldPath: spec.size
resources:
  - name: a
    base: {apiVersion: v1, kind: A}
    patches:
      - {type: PatchSet, patchSetName: common}
      - fromFieldPath: spec.absent
      - {type: ToCompositeFieldPath, fromFieldPath: kind, toFieldPath: status.kind}
  - name: b
    base: {apiVersion: v1, kind: B}
    patches:
      - {fromFieldPath: spec.absent, policy: {fromFieldPath: Required}}
      - fromFieldPath: spec.size
)");
  CHECK(ways_taken(bench) == "6:T 9:- 15:F 16:F 20:F 21:-");
  bench.observe("a", "{apiVersion: v1, kind: A, metadata: {name: a}}");
  CHECK(ways_taken(bench) == "6:T 9:- 15:F 16:T 20:F 21:-");
}

TEST_CASE("coverage: nested conditions are taken as their values say") {
  std::mt19937 random(19);
  for (int round = 0; round < 25; ++round) {
    std::string text;
    std::vector<std::string> expected;
    std::vector<bool> runs = {true};
    for (int line = 1; line <= 12 || runs.size() > 1; ++line) {
      if (runs.size() > 1 && (line > 12 || random() % 3 == 0)) {
        text += "{{ end }}\n";
        runs.pop_back();
        continue;
      }
      const bool holds = random() % 3 != 0;
      const char* keyword = std::array{"if", "with", "range"}[random() % 3];
      text += fmt::format("{{{{ {} until {} }}}}\n", keyword, holds ? 1 : 0);
      expected.push_back(fmt::format("{}:{}", line, !runs.back() ? "-" : holds ? "T" : "F"));
      runs.push_back(runs.back() && holds);
    }
    Bench bench;
    bench.go_template(text);
    CHECK_MESSAGE(ways_taken(bench) == join(expected, " "), text);
  }
}

}  // namespace
}  // namespace crosscheck::compose
