#include <fmt/core.h>

#include <random>

#include "why/asking.h"

namespace crosscheck::test {
namespace {

constexpr const char* kThingInKcl =
    R"(items = [{apiVersion = "a.io/v1", kind = "Thing", metadata.name = "t", spec = _out}])";
constexpr const char* kThingInTemplate = R"(apiVersion: a.io/v1
kind: Thing
metadata: {annotations: { {{ setResourceNameAnnotation "t" }} }}
)";

TEST_CASE("why: a KCL value leads through each assignment and call to the XR or the XRD") {
  Asking asking("team: blue\nzones: [a, b]");
  asking.kcl("k", std::string(R"(_spec = option("params").oxr.spec
_team = _spec.team
_loud = lambda text {
    text.upper()
}
_sizes = {
    small = {cpu = 1}
    large = {cpu = 8}
}
_chosen = _sizes[_spec.size]
_out = {
    team = _loud(_team)
    cpu = _chosen.cpu
    tier = _spec.tier or "free"
    zones = ["z-${z}" for z in _spec.zones]
}
)") + kThingInKcl);
  const std::string carried = "entry@k/main.k:17 < assignment@k/main.k:11 < ";
  CHECK(asking.chain("Thing", "spec.team") == carried +
                                                  "entry@k/main.k:12 < call@k/main.k:12 < computation@k/main.k:4 < "
                                                  "assignment@k/main.k:2 < xr@xr.yaml:5");
  CHECK(asking.chain("thing/t", "spec.cpu") ==
        carried +
            "entry@k/main.k:13 < lookup@k/main.k:13 {default@App-xrd.yaml:19} < entry@k/main.k:7 < literal@k/main.k:7");
  CHECK_CONTAINS(asking.chain("Thing", "spec.tier"),
                 "choice@k/main.k:14 {condition@k/main.k:14 < read@k/main.k:14 < absent@");
  CHECK(asking.chain("Thing", "spec.zones[1]").ends_with("< (literal@k/main.k:15, xr@xr.yaml:6)"));
  CHECK(asking.ask("Thing", "spec").size() == 5);
}

TEST_CASE("why: a condition is blamed only for what it added") {
  Asking asking("extra: true");
  asking.kcl("k", std::string(R"(_out = {a = 1}
if option("params").oxr.spec.extra:
    _out |= {b = 2}
)") + kThingInKcl);
  CHECK_FALSE(has_substring(asking.chain("Thing", "spec.a"), "condition"));
  CHECK_CONTAINS(asking.chain("Thing", "spec.b"), "{condition@k/main.k:2 < read@k/main.k:2 < xr@xr.yaml:5}");
}

TEST_CASE("why: a template's value leads through actions, variables, toYaml and include") {
  Asking asking("team: blue\ntags:\n  a: same\n  b: same\nnote: \"\"");
  asking.go_template("t", kThingInTemplate + std::string(R"({{- $spec := .observed.composite.resource.spec }}
{{- $team := $spec.team | upper }}
spec:
  name: {{ $team }}-{{ $spec.size }} # {{ $spec.note }}
  tier: {{ $spec.tier | default "free" }}
  note: "{{ $spec.note }}"
  tags: {{ toYaml $spec.tags | nindent 4 }}
  {{- include "common" $spec | nindent 2 }}
  {{- if $spec.team }}
  owned: true
  {{- end }}
{{- define "common" }}
fixed: plain
team: {{ .team | quote }}
{{- end }}
)"));
  CHECK(asking.chain("Thing", "spec.name") ==
        "entry@t/main.tmpl:7 < computation@t/main.tmpl:7 < (action@t/main.tmpl:7 < assignment@t/main.tmpl:5 < "
        "computation@t/main.tmpl:5 < xr@xr.yaml:5, literal@t/main.tmpl:7, action@t/main.tmpl:7 < "
        "default@App-xrd.yaml:19)");
  CHECK_CONTAINS(asking.chain("Thing", "spec.tier"), "choice@t/main.tmpl:8 {absent@t/main.tmpl:8");
  CHECK_CONTAINS(asking.chain("Thing", "spec.note"), "xr@xr.yaml:9");
  CHECK(asking.chain("Thing", "spec.tags.b").ends_with("computation@t/main.tmpl:10 < xr@xr.yaml:8"));
  CHECK(asking.chain("Thing", "spec.fixed").ends_with("< literal@t/main.tmpl:16"));
  CHECK(asking.chain("Thing", "spec.team")
            .ends_with("action@t/main.tmpl:17 < computation@t/main.tmpl:17 < xr@xr.yaml:5"));
  CHECK_CONTAINS(asking.chain("Thing", "spec.owned"),
                 "{condition@t/main.tmpl:12 < read@t/main.tmpl:12 < xr@xr.yaml:5}");
}

TEST_CASE("why: a patched value leads through transforms, and a skipped patch is named") {
  Asking asking("team: blue");
  asking.step("p", "patch-and-transform", "pt.fn.crossplane.io/v1beta1/Resources", R"(resources:
  - name: t
    base: {apiVersion: a.io/v1, kind: Thing, spec: {zone: a}}
    patches:
      - fromFieldPath: spec.size
        transforms:
          - type: map
            map:
              small: t3
      - fromFieldPath: spec.zone
      - fromFieldPath: spec.disk
      - type: CombineFromComposite
        toFieldPath: spec.id
        combine: {strategy: string, variables: [{fromFieldPath: spec.team}], string: {fmt: "id-%s"}}
)");
  CHECK(asking.chain("Thing", "spec.size") ==
        "patch@App.yaml:17 < transform@App.yaml:19 {default@App-xrd.yaml:19} < literal@App.yaml:21");
  CHECK(asking.chain("Thing", "spec.id") ==
        "patch@App.yaml:24 < transform@App.yaml:26 < (xr@xr.yaml:5, literal@App.yaml:26)");
  CHECK(asking.chain("Thing", "spec.zone") == "literal@App.yaml:15");
  CHECK_CONTAINS(asking.text(), "App.yaml:22: this patch is skipped");
  CHECK(asking.chain("Thing", "spec.disk") == "skipped@App.yaml:23");
}

TEST_CASE("why: a later step overwrites or removes a value, and the environment is a source") {
  Asking asking;
  asking.folder.write("env.yaml",
                      "apiVersion: apiextensions.crossplane.io/v1beta1\nkind: EnvironmentConfig\nmetadata: {name: "
                      "e}\ndata: {zone: west}\n");
  asking.step("env", "environment-configs", "environmentconfigs.fn.crossplane.io/v1beta1/Input",
              "spec: {environmentConfigs: [{type: Reference, ref: {name: e}}]}");
  asking.go_template("first", kThingInTemplate + std::string("spec:\n  zone: east\n  old: 1\n"));
  asking.kcl("second",
             std::string("_out = {zone = option(\"params\").ctx[\"apiextensions.crossplane.io/environment\"].zone}\n") +
                 kThingInKcl);
  const why::Answer zone = asking.ask("Thing", "spec.zone").at(0);
  REQUIRE(zone.reasons.size() == 2);
  CHECK(asking.outline(zone.reasons[0].hops.at(0)).ends_with("environment@env.yaml:4"));
  CHECK(zone.reasons[1].says == "Step `second` overwrote what step `first` had set");
  CHECK(asking.outline(zone.reasons[1].hops.at(0)) == "entry@first/main.tmpl:5 < literal@first/main.tmpl:5");
  CHECK(asking.ask("Thing", "spec.old").at(0).reasons.at(0).says == "Step `second` removed what step `first` had set");
}

TEST_CASE("why: a nested XR's field leads to the outer XR, and an observed one to the reconcile before") {
  Asking asking("team: blue");
  asking.kcl("outer", R"(items = [{
    apiVersion = "example.org/v1", kind = "Part", metadata.name = "p", spec.owner = option("params").oxr.spec.team
}])");
  asking.kind = "Part";
  asking.kcl("inner", std::string(R"(_out = {
    owner = option("params").oxr.spec.owner, size = option("params").oxr.spec.size
    seen = option("params").ocds?.t?.Resource?.spec?.owner
}
)") + kThingInKcl);
  CHECK(asking.chain("Thing", "spec.owner").ends_with("xr@outer/main.k:2 < entry@outer/main.k:2 < xr@xr.yaml:5"));
  CHECK(asking.chain("Thing", "spec.size").ends_with("default@Part-xrd.yaml:19"));
  CHECK(asking.chain("Part", "spec.size") == "default@Part-xrd.yaml:19");
  const std::string seen = asking.chain("Thing", "spec.seen");
  CHECK_CONTAINS(seen, "observed@");
  CHECK(seen.ends_with("xr@xr.yaml:5"));
}

TEST_CASE("why: what Crossplane gives the XR of a claim leads back to the claim") {
  Asking asking;
  const std::string xrd =
      replace_all(read_file(asking.folder.path() / "App-xrd.yaml"), "crossplane.io/v2", "crossplane.io/v1");
  asking.folder.write("App-xrd.yaml", xrd + "  claimNames: {kind: Wish, plural: wishes}\n");
  asking.folder.write(
      "xr.yaml",
      "apiVersion: example.org/v1\nkind: Wish\nmetadata:\n  name: shop\n  namespace: team\n  labels: {a: b}\n");
  asking.kcl("k", std::string("_out = {}\n") + kThingInKcl);
  CHECK(asking.chain("Thing", "metadata.labels[crossplane.io/claim-namespace]").ends_with("< xr@xr.yaml:5"));
  CHECK(asking.chain("Thing", "metadata.labels[crossplane.io/composite]").ends_with("< (xr@xr.yaml:4, xr@xr.yaml:5)"));
}

TEST_CASE("why: a field that is not set names the condition, or says that it does not know") {
  Asking asking("backups: false");
  asking.kcl("k", std::string(R"(_spec = option("params").oxr.spec
_out = {
    if _spec.backups:
        retention.days = 7
    zone = _spec.zone
    other = {
        if _spec.backups:
            region = "x"
    }
}
)") + kThingInKcl);
  CHECK(asking.chain("Thing", "spec.retention.days") ==
        "site@k/main.k:4 {condition@k/main.k:3 < read@k/main.k:3 < xr@xr.yaml:5}");
  CHECK_CONTAINS(asking.chain("Thing", "spec.zone"), "site@k/main.k:5 {entry@k/main.k:5 < absent@k/main.k:5");
  CHECK_FALSE(asking.ask("Thing", "spec.region").at(0).is_known);

  Asking templated("backups: false");
  templated.go_template(
      "t",
      kThingInTemplate +
          std::string("spec:\n  a: 1\n{{- if .observed.composite.resource.spec.backups }}\n  days: 7\n{{- end }}\n"));
  CHECK(templated.chain("Thing", "spec.days") ==
        "site@t/main.tmpl:7 {condition@t/main.tmpl:6 < read@t/main.tmpl:6 < xr@xr.yaml:5}");
}

TEST_CASE("why: secrets are masked in values and in code, also once they are copied or encoded") {
  Asking asking("password: hunter-two\nplain: tiger-lily\nteam: blue");
  asking.kcl("k", R"(import base64
_spec = option("params").oxr.spec
_out = {
    url = "db://" + _spec.team + "/" + _spec.password, coded = base64.encode(_spec.password)
    env = [{name = "API_TOKEN", value = "open-sesame"}]
}
items = [
    {apiVersion = "a.io/v1", kind = "Thing", metadata.name = "t", spec = _out}
    {apiVersion = "v1", kind = "Secret", metadata.name = "s", stringData = {a = _spec.plain, b = "written-here"}}
]
)");
  asking.ask("*", ".");
  for (const std::string& output : {asking.text(), asking.json()}) {
    for (const char* secret : {"hunter-two", "aHVudGVy", "tiger-lily", "written-here", "open-sesame"})
      CHECK_MESSAGE(!has_substring(output, secret), std::string(secret));
    CHECK_CONTAINS(output, "\"blue\"");
    CHECK_CONTAINS(output, "REDACTED");
  }
}

TEST_CASE("why: however a value is handed on, its chain ends at the field that it came from") {
  const std::vector<std::string> kcl_ways = {"@",
                                             "[0, @][1]",
                                             "{k = @}.k",
                                             "(lambda v { v })(@)",
                                             "@ if True else \"no\"",
                                             "None or @",
                                             "\"${@}\"",
                                             "@.lower()",
                                             "({k = \"no\"} | {k = @}).k",
                                             "[v for v in [@]][0]",
                                             "{**{k = @}}[\"k\"]",
                                             "([\"no\"] + [@])[-1]"};
  const std::vector<std::string> template_ways = {"@",
                                                  "index (list 0 @) 1",
                                                  "(dict \"k\" @).k",
                                                  "default \"no\" @",
                                                  "lower @",
                                                  "ternary @ \"no\" true",
                                                  "or \"\" @",
                                                  "first (list @)",
                                                  "(toJson (dict \"k\" @) | fromJson).k",
                                                  "coalesce nil @"};
  std::mt19937 random(19);
  for (int round = 0; round < 30; ++round) {
    const bool is_kcl = round % 2 == 0;
    const std::vector<std::string>& ways = is_kcl ? kcl_ways : template_ways;
    const std::size_t field = random() % 3;
    std::string code = is_kcl ? fmt::format("_v0 = option(\"params\").oxr.spec.f{}\n", field)
                              : fmt::format("{{{{- $v0 := .observed.composite.resource.spec.f{} }}}}\n", field);
    for (int i = 1; i <= 4; ++i) {
      const std::string value =
          replace_all(ways[random() % ways.size()], "@", fmt::format("{}v{}", is_kcl ? "_" : "$", i - 1));
      code += is_kcl ? fmt::format("_v{} = {}\n", i, value) : fmt::format("{{{{- $v{} := {} }}}}\n", i, value);
    }
    Asking asking("f0: same\nf1: same\nf2: same");
    if (is_kcl) {
      asking.kcl("k", code + "_out = {v = _v4}\n" + kThingInKcl);
    } else {
      asking.go_template("t", code + kThingInTemplate + "spec:\n  v: {{ $v4 }}\n");
    }
    const std::string chain = asking.chain("Thing", "spec.v");
    for (std::size_t other = 0; other < 3; ++other)
      CHECK_MESSAGE(has_substring(chain, fmt::format("xr@xr.yaml:{}", 5 + other)) == (other == field), (code + chain));
  }
}

}  // namespace
}  // namespace crosscheck::test
