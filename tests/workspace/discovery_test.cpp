#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "base/files.h"
#include "doc/object.h"
#include "support/check.h"
#include "workspace/scope.h"

namespace crosscheck::workspace {
namespace {

using Names = std::vector<std::string>;

std::string app_xrd(std::string_view more = "") {
  return fmt::format(R"(apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata: {{name: xapps.example.org}}
spec:
  group: example.org
  names: {{kind: XApp, plural: xapps}}
  claimNames: {{kind: App, plural: apps}}
  versions: [{{name: v1, served: true, referenceable: true, schema: {{openAPIV3Schema: {{type: object}}}}}}]
  {}
)",
                     more);
}

std::string app_composition(std::string_view name, std::string_view source = "items = []") {
  return fmt::format(R"(apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {{name: {0}, labels: {{cloud: {0}}}}}
spec:
  compositeTypeRef: {{apiVersion: example.org/v1, kind: XApp}}
  pipeline:
    - step: kcl
      functionRef: {{name: kcl}}
      input: {{apiVersion: krm.kcl.dev/v1alpha1, kind: KCLInput, spec: {{source: "{1}"}}}}
)",
                     name, source);
}

std::string app_xr(std::string_view name, std::string_view rest = "spec: {}", std::string_view kind = "XApp") {
  return fmt::format("apiVersion: example.org/v1\nkind: {}\nmetadata:\n  name: {}\n{}\n", kind, name, rest);
}

std::string environment_config(std::string_view region) {
  return fmt::format(
      "apiVersion: apiextensions.crossplane.io/v1beta1\nkind: EnvironmentConfig\nmetadata: {{name: env}}\ndata:\n  "
      "region: {}\n",
      region);
}

struct Repository {
  TemporaryFolder folder;
  Sources sources;
  Workspace workspace;

  Repository() { add("xrd.yaml", app_xrd()); }

  void add(const char* path, std::string_view text) const { folder.write(path, text); }
  void scan() { workspace = discover(folder.path(), load_config(sources, folder.path()), sources); }

  // `example>composition` for each target.
  Names targets(const std::string& path = "", const std::string& name = "") {
    scan();
    Names rows;
    for (const Target& target :
         narrow(workspace, {path.empty() ? folder.path() : folder.path() / path, name}).targets) {
      rows.push_back(
          doc::name_of(target.example->value) + '>' +
          (target.composition != nullptr ? doc::name_of(target.composition->value) : target.problem->message));
    }
    return rows;
  }

  Names omissions(Omission::Kind kind) const {
    Names files;
    for (const Omission& omission : workspace.omissions) {
      if (omission.kind == kind) files.push_back(omission.path.filename());
    }
    return files;
  }

  compose::RenderInput first_input(report::Findings& notes) {
    scan();
    return render_input_for(workspace, workspace.examples.at(0), workspace.compositions.at(0), notes);
  }
};

}  // namespace

TEST_CASE_FIXTURE(Repository, "documents are found by type, in any file and any spelling") {
  add("anything.YML", "# notes\n---\n" + app_composition("aws") + "--- # next\n" + app_xr("a"));
  add("b.json", R"({"apiVersion": "example.org/v1", "kind": "App", "metadata": {"name": "claim"}})");
  add("c.yaml",
      "apiVersion: v1\nkind: List\nitems:\n- {apiVersion: example.org/v1, kind: XApp, metadata: {name: listed}}\n");
  add("composition.yaml", "apiVersion: other.org/v1\nkind: XApp\nmetadata: {name: foreign}\n");
  add("d.yaml", "\"kind\": XApp\r\napiVersion: 'example.org/v1' # ours\r\nmetadata: {name: quoted}\r\n");
  CHECK(targets() == Names{"a>aws", "claim>aws", "listed>aws", "quoted>aws"});
}

TEST_CASE_FIXTURE(Repository, "goldens, observed state, patches and templates are not examples") {
  add("c.yaml", app_composition("aws"));
  add("golden-image.yaml", app_xr("real"));
  add("rendered.yaml", app_xr("x", "status: {conditions: [{type: Ready}]}"));
  add("tests/assert-ready.yaml", app_xr("x"));
  add("tests/scale.yaml", app_xr("x"));
  add("tests/chainsaw-test.yaml",
      "apiVersion: chainsaw.kyverno.io/v1alpha1\nkind: Test\nspec: {steps: [{try: [{patch: {file: scale.yaml}}]}]}");
  add("overlay/size.yaml", app_xr("x"));
  add("overlay/kustomization.yaml",
      "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\npatches: [{path: size.yaml}]");
  add("backstage.yaml", app_xr("${{ values.name }}"));
  add("chart/xr.yaml", app_xr("{{ .Release.Name }}"));
  CHECK(targets() == Names{"real>aws"});
  CHECK(omissions(Omission::Kind::kNotAnExample).size() == 6);
}

TEST_CASE_FIXTURE(Repository, "a broken file is reported only if it is ours, and hides nothing") {
  add("c.yaml", app_composition("aws"));
  add("good.yaml", app_xr("a"));
  add("bad.yaml", app_xr("b", "spec: [unclosed"));
  add("typo.yaml", app_xr("c", "", "Xapp"));
  add("other.yaml", "apiVersion: v1\nkind: ConfigMap\ndata: [unclosed");
  add("chart.yaml", "{{- if .Values.on }}\n" + app_composition("gcp") + "{{- end }}\n");
  fs::create_symlink("nowhere", folder.path() / "dangling.yaml");
  fs::create_directory_symlink(".", folder.path() / "loop");
  CHECK(targets() == Names{"a>aws"});
  CHECK(omissions(Omission::Kind::kBroken) == Names{"typo.yaml", "bad.yaml"});
  CHECK(omissions(Omission::Kind::kUnchecked) == Names{"chart.yaml"});
}

TEST_CASE_FIXTURE(Repository, "a composition is chosen by reference, selector, default, then nearness") {
  add("aws/c.yaml", app_composition("aws"));
  add("gcp/c.yaml", app_composition("gcp"));
  add("aws/examples/x.yaml",
      app_xr("ref", "spec: {compositionRef: {name: gcp}}") + "---\n" +
          app_xr("selector", "spec: {crossplane: {compositionSelector: {matchLabels: {cloud: gcp}}}}") + "---\n" +
          app_xr("plain") + "---\n" + app_xr("lost", "spec: {compositionRef: {name: azure}}"));
  add("tie.yaml", app_xr("tie"));
  const std::string lost = "lost>no composition for XApp is named `azure`";
  SUBCASE("with no default") {
    CHECK(targets() == Names{"ref>gcp", "selector>gcp", "plain>aws", lost, "tie>aws", "tie>gcp"});
  }
  SUBCASE("with a default") {
    add("xrd.yaml", app_xrd("defaultCompositionRef: {name: gcp}"));
    CHECK(targets() == Names{"ref>gcp", "selector>gcp", "plain>gcp", lost, "tie>gcp"});
  }
  SUBCASE("with an enforced one") {
    add("xrd.yaml", app_xrd("enforcedCompositionRef: {name: aws}"));
    CHECK(targets() == Names{"ref>aws", "selector>aws", "plain>aws", "lost>aws", "tie>aws"});
  }
}

TEST_CASE_FIXTURE(Repository, "a name or a path narrows the run to what belongs together") {
  add("apis/aws.yaml", app_composition("aws", "oci://example.org/crossplane-web:1.0.0"));
  add("apis/gcp.yaml", app_composition("gcp"));
  add("kcl/w/kcl.mod", "[package]\nname = \"web\"\n");
  add("kcl/w/main.k", "items = []\n");
  add("examples/one.yaml", app_xr("one", "spec: {compositionRef: {name: aws}}"));
  add("examples/two.yaml", app_xr("two", "spec: {compositionRef: {name: gcp}}"));
  CHECK(targets("", "web") == Names{"one>aws"});
  CHECK(targets("kcl/w/main.k") == Names{"one>aws"});
  CHECK(targets("apis/gcp.yaml") == Names{"two>gcp"});
  CHECK(narrow(workspace, {folder.path() / "examples/one.yaml"}).kcl_files.size() == 1);
  CHECK(narrow(workspace, {folder.path() / "examples/two.yaml"}).kcl_files.empty());
  CHECK(test::error_of([&] { targets("", "wbe"); }).fix == "did you mean `web`?");
}

TEST_CASE_FIXTURE(Repository, "the nearest EnvironmentConfig of the example's own package is used, and named") {
  add("a/c.yaml", app_composition("aws"));
  add("a/examples/x.yaml", app_xr("x"));
  add("b/crossplane.yaml", "apiVersion: meta.pkg.crossplane.io/v1\nkind: Configuration\n");
  add("b/env.yaml", environment_config("other-package"));
  report::Findings notes;
  SUBCASE("another package's is out of sight") { CHECK(first_input(notes).required_resources.empty()); }
  SUBCASE("the nearer of two") {
    add("a/env.yaml", environment_config("far"));
    add("a/examples/env.yaml", environment_config("near"));
    CHECK(first_input(notes).required_resources.at(0)["data"]["region"] == "near");
    CHECK_CONTAINS(notes.at(0).message, "a/examples/env.yaml");
  }
  SUBCASE("the one that the configuration names") {
    add("a/examples/env.yaml", environment_config("near"));
    add("crosscheck.yaml", "version: 1\nenvironment_configs: [b/env.yaml]\n");
    CHECK(first_input(notes).required_resources.at(0)["data"]["region"] == "other-package");
  }
}

TEST_CASE_FIXTURE(Repository, "the order of the documents in a file does not change what is found") {
  std::vector<std::string> documents = {app_composition("aws"), app_xr("a"), environment_config("r"), "not: [ours\n",
                                        ""};
  std::mt19937 random(4);
  for (int round = 0; round < 20; ++round) {
    std::shuffle(documents.begin(), documents.end(), random);
    add("all.yaml", join(documents, "---\n"));
    Sources fresh;
    const Workspace found = discover(folder.path(), {}, fresh);
    CHECK(found.compositions.size() + found.examples.size() + found.environment_configs.size() == 3);
    CHECK(found.omissions.empty());
  }
}

TEST_CASE_FIXTURE(Repository, "the configuration is strict, and keeps versions as written") {
  const auto fault = [&](std::string_view text) {
    add("crosscheck.yaml", text);
    Sources fresh;
    const Error error = test::error_of([&] { load_config(fresh, folder.path()); });
    return fmt::format("{}: {}; {}", fresh.locate(error.origin).line, error.what(), error.fix);
  };
  CHECK(fault("version: 1\nwavers: []\n") == "2: unknown key `wavers` in crosscheck.yaml; did you mean `waivers`?");
  CHECK_CONTAINS(fault("version: 2\n"), "1: configuration version 2 is not known");
  CHECK_CONTAINS(fault("exclude: []\n"), "needs a `version`");
  add("crosscheck.yaml", "version: 1\nkubernetes_version: 1.30\nexclude: [old]\n");
  add("old/c.yaml", app_composition("aws"));
  scan();
  CHECK(workspace.config.kubernetes_version == "1.30");
  CHECK(workspace.compositions.empty());
}

}  // namespace crosscheck::workspace
