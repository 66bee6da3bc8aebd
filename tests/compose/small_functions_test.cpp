#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "compose/bench.h"
#include "compose/readiness.h"
#include "doc/object.h"

namespace crosscheck::compose {
namespace {

using namespace test;

void compose_things(Bench& bench, const std::vector<std::string>& keys) {
  std::string resources;
  for (const std::string& key : keys)
    resources += fmt::format("{{name: {}, base: {{apiVersion: example.org/v1, kind: Thing}}}}, ", key);
  bench.step("patch-and-transform", "resources: [" + resources + "]");
}

void observe_thing(Bench& bench, std::string_view key, std::string_view ready, std::string_view message = "''") {
  bench.observe(key, fmt::format("{{apiVersion: example.org/v1, kind: Thing, "
                                 "status: {{conditions: [{{type: Ready, status: '{}', message: {}}}]}}}}",
                                 ready, message));
}

std::string composed_keys(const RenderResult& result) {
  std::vector<std::string> keys;
  keys.reserve(result.resources.size());
  for (const ComposedResource& resource : result.resources) keys.push_back(resource.key);
  return join(keys, " ");
}

ReadinessReport life_of(Bench& bench) {
  return ReadinessChecker(bench.renderer(), bench.sources, {}).check(bench.input);
}

TEST_CASE("a sequencer holds a resource back until all before it are ready") {
  Bench bench;
  compose_things(bench, {"db-1", "db-2", "web"});
  bench.step("sequencer", "rules:\n- sequence:\n  - db-.*\n  - web", "v0.6.0");
  observe_thing(bench, "db-1", "True");
  const RenderResult waiting = bench.rendered();
  CHECK(composed_keys(waiting) == "db-1 db-2");
  CHECK_CONTAINS(waiting.results.at(0).message, "(1 of 2)");
  CHECK(bench.line_of(waiting.steps.back().removals.at("web").origin) == "sequencer.yaml:3");
  observe_thing(bench, "db-2", "True");
  CHECK(composed_keys(bench.rendered()) == "db-1 db-2 web");
}

TEST_CASE("a sequencer follows its pinned release") {
  const auto render = [](const std::string& tag, const std::string& more = {}) {
    Bench bench;
    compose_things(bench, {"a", "b-1", "b-2"});
    observe_thing(bench, "b-1", "True");
    bench.step("sequencer", "rules: [{sequence: [a, 'b-.*']}]\n" + more, tag);
    const RenderResult result = bench.renderer().render(bench.input);
    return result.failure + composed_keys(result);
  };
  CHECK(render("v0.2.1") == "a b-1 b-2");
  CHECK(render("v0.2.2") == "a");
  CHECK(render("v0.2.3") == "a b-1");
  CHECK(render("v0.3.0", "cacheTTL: 1m") == "a b-1");
  CHECK_CONTAINS(render("v0.5.0", "cacheTTL: 1m"), "v0.5.0 has no field `cacheTTL`");
}

TEST_CASE("a sequencer orders deletions with Usages") {
  Bench bench;
  compose_things(bench, {"a", "b"});
  observe_thing(bench, "a", "True");
  observe_thing(bench, "b", "False");
  bench.step("sequencer", "{enableDeletionSequencing: true, rules: [{sequence: [a, b]}]}");
  const RenderResult result = bench.rendered();
  const doc::Value& usage = resource_of(result, "b-a-usage").object;
  CHECK(doc::kind_of(usage) == "Usage");
  CHECK(doc::name_of(usage).starts_with("thing-b-thing-a-"));
  CHECK(usage["spec"]["of"]["resourceRef"]["name"] == "a");
}

TEST_CASE("a sequence that waits for what is never composed is a warning at that entry") {
  Bench bench;
  compose_things(bench, {"a", "b"});
  bench.step("sequencer", "rules:\n- sequence:\n  - typo\n  - b");
  const ReadinessReport report = life_of(bench);
  CHECK_FALSE(report::has_failure(report.findings));
  CHECK(bench.line_of(finding_of(report.findings, report::RuleId("readiness/held-back")).origin) == "sequencer.yaml:3");
}

TEST_CASE("any sequence settles with no finding, one resource in each reconcile") {
  std::mt19937 random(20);
  for (int i = 0; i < 20; ++i) {
    std::vector<std::string> keys = {"a", "b", "c", "d", "e", "f"};
    std::shuffle(keys.begin(), keys.end(), random);
    keys.resize(1 + random() % keys.size());
    Bench bench;
    compose_things(bench, keys);
    bench.step("sequencer",
               fmt::format("{{enableDeletionSequencing: {}, resetCompositeReadiness: {}, rules: [{{sequence: [{}]}}]}}",
                           random() % 2 == 0, random() % 2 == 0, join(keys, ", ")));
    const ReadinessReport report = life_of(bench);
    CHECK(report.complete);
    CHECK(report.findings.empty());
    std::vector<std::string> order(keys.size());
    for (const ResourceReadiness& row : report.resources) {
      if (!row.key.ends_with("-usage")) order.at(static_cast<std::size_t>(row.round)) = row.key;
    }
    CHECK(order == keys);
  }
}

/// The keys that are left, or why there are none.
std::string filtered_by(const std::string& expression) {
  Bench bench;
  bench.spec("{size: 2, enabled: false, zones: [a]}");
  compose_things(bench, {"a", "ab"});
  bench.step("cel-filter", "filters:\n- name: a\n  expression: |\n    " +
                               replace_all(expression, "SPEC", "observed.composite.resource.spec"));
  const RenderResult result = bench.render();
  if (result.status == RenderStatus::kUnchecked) return "unchecked";
  if (result.status == RenderStatus::kRendered) return composed_keys(result);
  CHECK(bench.line_of(finding_of(result.findings, report::RuleId("render/fatal")).origin) == "cel-filter.yaml:3");
  return result.failure;
}

TEST_CASE("a filter keeps what its expression holds for") {
  CHECK(filtered_by("SPEC.size == 2") == "a ab");
  CHECK(filtered_by("SPEC.enabled == true") == "ab");
  CHECK(filtered_by("SPEC.size + 1.0 > 2.0") == "a ab");
  CHECK(filtered_by("has(observed.resources)") == "ab");
  CHECK(filtered_by("size(observed.resources) == 0 && desired.resources['a'].ready == 0") == "a ab");
  CHECK(filtered_by("[1].all(x, x < 2.0)") == "a ab");
}

TEST_CASE("a filter has only plain CEL") {
  CHECK_CONTAINS(filtered_by("SPEC.enabled"), "must be of type bool");
  CHECK_CONTAINS(filtered_by("SPEC.size + 1 == 3"), "no such overload");
  CHECK_CONTAINS(filtered_by("SPEC.absent == 1"), "no such key");
  CHECK_CONTAINS(filtered_by("has(SPEC.zones.a)"), "in list");
  CHECK_CONTAINS(filtered_by("SPEC.?size.hasValue()"), "hasValue");
  CHECK_CONTAINS(filtered_by("'A'.lowerAscii() == 'a'"), "undeclared reference");
  CHECK_CONTAINS(filtered_by("1 < 2.0"), "no matching overload");
  CHECK(filtered_by("observed == desired") == "unchecked");
  CHECK(filtered_by("observed.composite.ready == apiextensions.fn.proto.v1.Ready.READY_TRUE") == "unchecked");
}

TEST_CASE("a filter that waits for a status field is noted") {
  Bench bench;
  compose_things(bench, {"a", "b"});
  bench.step("cel-filter",
             "filters: [{name: b, expression: \"'a' in observed.resources && "
             "has(observed.resources.a.resource.status.id)\"}]");
  CHECK_CONTAINS(finding_of(life_of(bench).findings, report::RuleId("readiness/waits-for-status")).message,
                 "status.id");
}

std::string status_hook(std::string_view type, std::string_view pattern) {
  return fmt::format(R"(statusConditionHooks:
- matchers:
  - type: {}
    resources: [{{name: db}}]
    conditions: [{{type: Ready, status: 'False', message: '{}'}}]
  setConditions:
  - condition: {{type: Database, status: 'False', reason: Failed, message: 'code {{{{ .Code }}}}{{{{ index . "none" }}}}'}}
  - condition: {{type: Database, status: 'True', reason: Later}})",
                     type, pattern);
}

TEST_CASE("a status hook sets a condition from what its pattern captures") {
  Bench bench;
  observe_thing(bench, "db-1", "False", "error 403");
  bench.step("status-transformer", status_hook("AllResourcesMatchAllConditions", "error (?P<Code>.+)"));
  const RenderResult result = bench.rendered();
  CHECK(doc::condition_of(result.xr, "Database")["message"] == "code 403");
  CHECK(doc::condition_of(result.xr, "StatusTransformationSuccess")["status"] == "True");
}

TEST_CASE("a fault in a status hook is a warning at its line, and not fatal") {
  Bench bench;
  observe_thing(bench, "db-1", "False");
  bench.step("status-transformer", status_hook("AnyResourceMatchesAnyCondition", "("));
  const RenderResult result = bench.renderer().render(bench.input);
  CHECK(doc::condition_of(result.xr, "StatusTransformationSuccess")["reason"] == "MatchFailure");
  const report::Finding& finding = finding_of(result.findings, report::RuleId("render/status-hook"));
  CHECK(finding.severity == report::Severity::kWarning);
  CHECK(bench.line_of(finding.origin) == "status-transformer.yaml:5");
}

TEST_CASE("a status hook matches any or all of its resources") {
  std::mt19937 random(21);
  for (int i = 0; i < 40; ++i) {
    Bench bench;
    const auto count = random() % 4;
    std::size_t failing = 0;
    for (std::size_t n = 0; n < count; ++n) {
      const bool fails = random() % 2 == 0;
      failing += fails ? 1 : 0;
      observe_thing(bench, fmt::format("db-{}", n), fails ? "False" : "True");
    }
    const bool any = random() % 2 == 0;
    bench.step("status-transformer",
               status_hook(any ? "AnyResourceMatchesAllConditions" : "AllResourcesMatchAnyCondition", ".*"));
    CHECK(doc::condition_of(bench.rendered().xr, "Database").is_map() == (failing > 0 && (any || failing == count)));
  }
}

/// The result, or the line of the fault.
doc::Value calculated(const std::string& input, const std::string& tag = "v0.7.0") {
  Bench bench;
  bench.spec("{block: 10.1.2.3/16, bits: [4, 8], zones: [a, b]}");
  bench.input.context = yaml("a.b: [{block: 'fd00::/48'}]");
  bench.step("cidr", replace_all(input, "; ", "\n"), tag);
  const RenderResult result = bench.render();
  if (result.status == RenderStatus::kUnchecked) return "unchecked";
  if (result.status == RenderStatus::kRendered) return result.xr["status"]["atFunction"]["cidr"];
  return bench.line_of(finding_of(result.findings, report::RuleId("render/fatal")).origin);
}

TEST_CASE("function-cidr calculates") {
  const std::string block = "prefixField: spec.block; cidrFunc: ";
  CHECK(calculated(block + "cidrnetmask") == "255.255.0.0");
  CHECK(calculated(block + "cidrhost; hostNum: -2") == "10.1.255.254");
  CHECK(calculated(block + "cidrsubnet; newBits: [8]; netNum: 3") == "10.1.3.0/24");
  CHECK(calculated(block + "cidrsubnets; newBitsField: spec.bits") == yaml("[10.1.0.0/20, 10.1.16.0/24]"));
  CHECK(calculated(block + "cidrsubnetloop; newBits: [8]; offset: 4; netNumItemsField: spec.zones") ==
        yaml("[10.1.4.0/24, 10.1.5.0/24]"));
  CHECK(calculated("cidrFunc: multiprefixloop; multiPrefix: [{prefix: 10.0.0.0/8, newBits: [8], offset: 1}]") ==
        yaml("10.0.0.0/8: [10.128.0.0/16]"));
  CHECK(calculated(R"(prefixField: context.a\.b.0.block; cidrFunc: cidrsubnet; newBits: [16]; netNum: 255)") ==
        "fd00:0:0:ff::/64");
}

TEST_CASE("function-cidr fails at the parameter, and guesses nothing") {
  CHECK(calculated("cidrFunc: cidrnetmask; prefixField: spec.absent") == "cidr.yaml:2");
  CHECK(calculated("cidrFunc: cidrhost; prefix: 10.0.0.0/24; hostNum: 256") == "cidr.yaml:3");
  CHECK(calculated("cidrFunc: cidrsubnets; prefix: 10.0.0.0/24; newBits: [1, 1, 1]") == "cidr.yaml:3");
  CHECK(calculated("cidrFunc: cidrnetmask; prefixField: context.a*.0.block") == "unchecked");
  CHECK(calculated("cidrFunc: cidrnetmask; prefix: 10.0.0.0/24", "v0.4.0") == "unchecked");
}

TEST_CASE("subnets of one size are the same by list, by loop and by number") {
  std::mt19937 random(22);
  for (int i = 0; i < 30; ++i) {
    const std::string prefix = random() % 2 == 0
                                   ? fmt::format("prefix: 10.{}.0.0/{}; ", random() % 256, 8 + random() % 12)
                                   : fmt::format("prefix: 'fd{:02x}::/{}'; ", random() % 256, 8 + random() % 100);
    const auto bits = 2 + random() % 8;
    const doc::Value all = calculated(fmt::format("{0}cidrFunc: cidrsubnets; newBits: [{1}, {1}, {1}]", prefix, bits));
    REQUIRE(all.size() == 3);
    CHECK(calculated(fmt::format("{}cidrFunc: cidrsubnetloop; newBits: [{}]; netNumCount: 3", prefix, bits)) == all);
    CHECK(calculated(fmt::format("{}cidrFunc: cidrsubnet; newBits: [{}]; netNum: 2", prefix, bits)) == all.at(2));
  }
}

}  // namespace
}  // namespace crosscheck::compose
