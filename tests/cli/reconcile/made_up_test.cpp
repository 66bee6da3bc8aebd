#include <fmt/core.h>

#include "base/text.h"
#include "cli/reconcile/store.h"
#include "doc/json.h"
#include "support/check.h"

namespace crosscheck::test {
namespace {

/// A `Store` that has no example.
class BareStore : public Store {
 public:
  BareStore() { fs::remove(path() / "photos.yaml"); }

  void declare(std::string_view spec) const {
    edit("xrd.yaml", "spec: {type: object, properties: {uses: {type: string}}}",
         fmt::format("spec: {{type: object, {}}}", spec));
  }

  /// `entries` are the KCL of a Bucket's `forProvider`, in which `s` is the XR's `spec`.
  void compose(std::string_view entries) const {
    use_kcl(fmt::format(
        "s = option(\"params\").oxr.spec\nitems = [{{apiVersion = \"s3.acme.m.example.net/v1\", kind = \"Bucket\", "
        "metadata.name = \"b\", spec.forProvider = {{\n{}\n}}}}]",
        entries));
  }

  doc::Value report() const { return doc::parse_json(run({"validate", "--offline", "--format", "json"}).out); }
};

constexpr std::string_view kEnvironmentStep = R"(  pipeline:
  - step: environment
    functionRef: {name: environment-configs}
    input:
      apiVersion: environmentconfigs.fn.crossplane.io/v1beta1
      kind: Input
      spec: {environmentConfigs: [{ref: {name: cluster}}]}
)";

void read_environment(const Store& store, std::string_view for_provider) {
  store.use_template("{{ $env := index .context \"apiextensions.crossplane.io/environment\" }}\n" +
                     bucket({}, for_provider));
  store.edit("composition.yaml", "  pipeline:\n", kEnvironmentStep);
  store.write("more.yaml",
              "apiVersion: pkg.crossplane.io/v1\nkind: Function\nmetadata: {name: environment-configs}\n"
              "spec: {package: 'xpkg.crossplane.io/crossplane-contrib/function-environment-configs:v0.7.0'}\n");
}

TEST_CASE_FIXTURE(BareStore, "made up: a composition with no example is rendered, and the report says how") {
  compose("note = s.uses");
  const doc::Value result = report();
  CHECK(result["ok"] == true);
  CHECK(result["targets"].at(0)["madeUp"] == true);
  CHECK(result["checked"]["compositionsRendered"] == 1);
  CHECK_CONTAINS(run({"validate", "--offline"}).out, "--save-examples");
}

TEST_CASE_FIXTURE(BareStore, "made up: what is wrong for every value is an error, at the code's line") {
  SUBCASE("a misspelt field that holds our value") { compose("ntoe = s.uses or \"x\""); }
  SUBCASE("a misspelt field that only an optional field leads to") { compose("if s.uses: ntoe = \"x\""); }
  CHECK(faults() == "error schema/unknown-field");
  CHECK_CONTAINS(line(), "ntoe");
}

TEST_CASE_FIXTURE(BareStore, "made up: code that does not compile is an error") {
  compose("note = nowhere");
  CHECK(faults() == "error kcl/name");
}

TEST_CASE_FIXTURE(BareStore, "made up: a value of ours that a provider refuses is not reported") {
  edit("crds.yaml", "tier: {type: string, default: hot}", "tier: {type: string, enum: [hot, cold]}");
  declare("required: [tier], properties: {tier: {type: string}}");
  SUBCASE("copied") { compose("tier = s.tier"); }
  SUBCASE("computed") { compose("tier = s.tier.lower()"); }
  SUBCASE("the XR's name") { use_template(bucket({}, "tier: {{ $name }}")); }
  SUBCASE("printed") { use_template(bucket({}, "tier: {{ $xr.spec.tier }}")); }
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(BareStore, "made up: a refused value is an error if the code or the XRD gives it") {
  edit("crds.yaml", "tier: {type: string, default: hot}", "tier: {type: string, enum: [hot, cold]}");
  declare("required: [tier, days], properties: {tier: {type: string, enum: [hot, Cold]}, days: {type: integer}}");
  SUBCASE("the XRD's second enum value") { compose("tier = s.tier"); }
  SUBCASE("a literal in the branch for it") { compose("if s.tier == \"Cold\": tier = \"frozen\""); }
  SUBCASE("the XRD's type") { compose("note = s.days"); }
  CHECK(faults().starts_with("error schema/"));
}

TEST_CASE_FIXTURE(BareStore, "made up: a missing field is an error only if the code never names it") {
  edit("crds.yaml", "                forProvider:\n",
       "                forProvider:\n                  required: [note]\n");
  compose("hint = s.uses");
  CHECK(faults() == "error schema/required");
  compose("note = {eu = \"a\", us = \"b\"}[s.uses or \"\"]");
  CHECK(faults() == "warning schema/required");
}

TEST_CASE_FIXTURE(BareStore, "made up: a composition that composes nothing is unchecked") {
  use_kcl("items = []");
  CHECK(faults() == "warning render/no-example");
  CHECK(report()["ok"] == false);
}

TEST_CASE_FIXTURE(BareStore, "made up: a render that no value of ours gets through is unchecked") {
  declare("required: [uses], properties: {uses: {type: string}}");
  compose("note = s.uses.split(\"/\")[1]");
  CHECK(faults() == "warning kcl/runtime");
  CHECK(report()["targets"].at(0)["status"] == "unchecked");
  CHECK(report()["ok"] == false);
}

TEST_CASE_FIXTURE(BareStore, "made up: a failure of only some XRs is a warning that says which") {
  declare("properties: {logs: {type: object, properties: {days: {type: integer}}}}");
  SUBCASE("without an optional field") {
    compose("note = str(s.logs.days)");
    CHECK(faults() == "warning kcl/runtime");
    CHECK_CONTAINS(fault()["message"].str(), "only the required fields");
  }
  SUBCASE("with one") {
    compose("if s.logs: note = s.logs.days + \" days\"");
    CHECK(faults() == "warning kcl/runtime");
    CHECK_CONTAINS(fault()["message"].str(), "optional fields");
  }
  SUBCASE("unless the code means to refuse them") {
    compose("note = \"x\"");
    edit("composition.yaml", "items = ", "assert not s.logs, \"not yet\"\n          items = ");
    CHECK(faults() == "");
  }
  CHECK(report()["checked"]["compositionsRendered"] == 1);
}

TEST_CASE_FIXTURE(BareStore, "made up: the XR obeys the XRD's rules and the composition's maps") {
  declare(
      "x-kubernetes-validations: [{rule: has(self.a) != has(self.b)}], required: [size], "
      "properties: {a: {type: string}, b: {type: string}, size: {type: string}}");
  use_patches(
      "- name: b\n  base: {apiVersion: s3.acme.m.example.net/v1, kind: Bucket, spec: {forProvider: {}}}\n"
      "  patches: [{fromFieldPath: spec.size, toFieldPath: spec.forProvider.note, transforms: [{type: map, map: {xl: "
      "big}}]}]");
  CHECK(faults({"--save-examples", "saved"}) == "");
  const std::string saved = read_file(path() / "saved/stores.yaml");
  CHECK_CONTAINS(saved, "size: xl");
  CHECK(faults() == "");
  CHECK(report()["targets"].at(0)["example"] == "saved/stores.yaml");
}

TEST_CASE_FIXTURE(BareStore, "made up: saving overwrites nothing") {
  compose("note = s.uses");
  write("saved/stores.yaml", "mine: true\n");
  CHECK_CONTAINS(run({"validate", "--offline", "--save-examples", "saved"}).out, "exists");
  CHECK(read_file(path() / "saved/stores.yaml") == "mine: true\n");
}

TEST_CASE_FIXTURE(BareStore, "made up: with no XRD, the XR has what the composition reads") {
  fs::remove(path() / "xrd.yaml");
  use_template(bucket({}, "note: {{ $xr.spec.parameters.region | upper }}"));
  CHECK(faults() == "");
  CHECK(report()["checked"]["compositionsRendered"] == 1);
}

TEST_CASE_FIXTURE(Store, "made up: an EnvironmentConfig from elsewhere is supplied, and a misspelt one is not") {
  read_environment(*this, "note: {{ $env.dns.zone | upper }}");
  CHECK(faults() == "warning render/missing-input");
  read_environment(*this, "hint: {{ $env.dns.zone }}, note: 3");
  CHECK(faults() == "warning render/missing-input, error schema/type");
  read_environment(*this, "ntoe: {{ $env.dns.zone }}");
  CHECK(faults() == "warning render/missing-input, error schema/unknown-field");
  write("environment.yaml",
        "apiVersion: apiextensions.crossplane.io/v1beta1\nkind: EnvironmentConfig\n"
        "metadata: {name: clusters}\ndata: {dns: {zone: a}}\n");
  CHECK(faults() == "error render/fatal");
}

TEST_CASE_FIXTURE(Store, "made up: a selector takes one cluster's EnvironmentConfig, or one that is supplied") {
  read_environment(*this, "note: {{ $env.zone }}");
  edit("composition.yaml", "ref: {name: cluster}",
       "type: Selector, selector: {matchLabels: [{key: tier, valueFromFieldPath: spec.uses}]}");
  edit("xrd.yaml", "uses: {type: string}", "uses: {type: string, default: gold}");
  const auto configure = [&](const std::string& file, const std::string& name, const std::string& tier) {
    write(file, "apiVersion: apiextensions.crossplane.io/v1beta1\nkind: EnvironmentConfig\nmetadata: {name: " + name +
                    ", labels: {tier: " + tier + "}}\ndata: {zone: a}\n");
  };
  configure("dev/a.yaml", "a", "silver");
  CHECK(faults() == "warning render/missing-input");
  configure("dev/a.yaml", "a", "glod");
  CHECK(faults() == "error render/fatal");
  configure("dev/a.yaml", "a", "gold");
  configure("prod/b.yaml", "b", "gold");
  CHECK(faults() == "warning discovery/environment-config");
  write("kustomization.yaml", "resources: [dev/a.yaml, prod/b.yaml]\n");
  CHECK(faults() == "error render/fatal");
  fs::remove(path() / "kustomization.yaml");
  configure("dev/c.yaml", "c", "gold");
  CHECK_CONTAINS(faults(), "error render/fatal");
  write("crosscheck.yaml", "version: 1\nenvironment_configs: [prod/b.yaml]\n");
  CHECK(faults() == "");
}

}  // namespace
}  // namespace crosscheck::test
