#include "flux/build.h"

#include <fmt/core.h>

#include <random>

#include "base/files.h"
#include "base/subprocess.h"
#include "doc/object.h"
#include "doc/path.h"
#include "support/check.h"

namespace crosscheck::flux {
namespace {

struct Checkout {
  TemporaryFolder folder;

  void add_map(const std::string& path, const std::string& name) const {
    folder.write("repo/" + path, "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + ", namespace: web}\n");
  }

  Sources sources;

  Checkout() {
    sources.files().confine();
    sources.files().add_checkout(folder.write("repo/README.md", "").parent_path());
  }

  SourceTree tree() { return SourceTree::of_checkout(sources, folder.path() / "repo"); }

  // The objects, or the problem.
  std::string built(const std::string& spec, std::string_view ignore = {}) const {
    Sources fresh(sources.files().over(disk_store()));
    const Build build = build_path(SourceTree::of_checkout(fresh, folder.path() / "repo", ignore), test::yaml(spec));
    if (build.status != Build::Status::kBuilt)
      return build.problem.rule().text() + ": " + build.problem.message + "; " + build.problem.fix;
    std::vector<std::string> labels;
    labels.reserve(build.objects.size());
    for (const doc::Value& object : build.objects)
      labels.push_back(fmt::format("{} {}/{}", doc::kind_of(object), doc::namespace_of(object), doc::name_of(object)));
    return join(labels, ", ");
  }
};

// A path of a few objects that refer to one another, with names that the other paths have too.
void write_random_path(const TemporaryFolder& folder, const std::string& path, std::mt19937& random) {
  const std::vector<doc::Value> objects = test::yaml(R"(
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {port: '80', 'on': 'no'}}
    - {apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}
    - {apiVersion: v1, kind: Namespace, metadata: {name: web}}
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: web},
       subjects: [{kind: ServiceAccount, name: web}]}
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {serviceAccountName: web,
       containers: [{name: a, image: a, envFrom: [{configMapRef: {name: web}}]}, {name: b, image: b}]}}}}
    - {apiVersion: example.org/v1, kind: Widget, metadata: {name: web}, spec: {parts: [{name: a}, {name: b}]}}
    - {apiVersion: example.org/v1, kind: Wrapper, metadata: {name: web},
       spec: {inner: {apiVersion: v1, kind: Pod, spec: {containers: [{name: a}, {name: b}]}}}}
  )")
                                              .items();
  const auto patch = [](const char* kind, const char* spec) {
    return fmt::format(
        R"(patches: [{{target: {{kind: {0}}}, patch: '{{"apiVersion": "x.io/v1", "kind": "{0}", "metadata": {{"name": "_"}}, "spec": {1}}}'}}])",
        kind, spec);
  };
  const std::vector<std::string> patches = {
      "", patch("Widget", R"({"parts": [{"name": "b", "size": 2}]})"),
      patch("Deployment", R"({"template": {"spec": {"containers": [{"name": "b", "image": "c"}]}}})"),
      patch("Wrapper", R"({"inner": {"spec": {"containers": [{"name": "b", "image": "c"}]}}})"),
      R"(patches: [{target: {kind: ConfigMap, name: web}, patch: '[{"op": "replace", "path": "/metadata/name", "value": "other"}]'}])"};
  const std::vector<std::string> settings = {"",
                                             "",
                                             "namePrefix: p-",
                                             "images: [{name: a, newTag: '2'}]",
                                             "configMapGenerator: [{name: made, literals: [a=b]}]",
                                             "commonLabels: {team: a}"};
  std::string documents = doc::to_yaml(objects[0]);
  for (std::size_t i = 1; i < objects.size(); ++i)
    documents += random() % 2 == 0 ? "---\n" + doc::to_yaml(objects[i]) : "";
  folder.write(path + "/all.yaml", documents);
  const std::size_t space = random() % 3;
  const std::string& setting = settings[random() % settings.size()];
  folder.write(path + "/kustomization.yaml", fmt::format("resources: [all.yaml]\nnamespace: n{}\n{}\n{}\n", space,
                                                         setting, patches[random() % patches.size()]));
}

}  // namespace

// These need the real kustomize, which comes with the cluster tools.
TEST_SUITE("cluster") {
  TEST_CASE_FIXTURE(Checkout, "a folder with no kustomization is walked as Flux walks it") {
    add_map("apps/a.yaml", "a");
    add_map("apps/deep/b.yml", "b");
    add_map("apps/c.json", "json");
    add_map("apps/own/listed.yaml", "listed");
    add_map("apps/own/unlisted.yaml", "unlisted");
    folder.write("repo/apps/own/kustomization.yaml", "resources: [listed.yaml]\n");
    CHECK(built("{path: ./apps/}") == "ConfigMap web/a, ConfigMap web/b, ConfigMap web/listed");
    folder.write("repo/apps/values.yaml", "replicas: 3\n");
    CHECK_CONTAINS(built("{path: apps}"), "deliver/build");
  }

  TEST_CASE_FIXTURE(Checkout, "Flux's namespace and prefix replace the path's own") {
    add_map("base/a.yaml", "a");
    folder.write("repo/prod/kustomization.yaml", "namePrefix: old-\nnamespace: old\nresources: [../base/a.yaml]\n");
    CHECK(built("{path: prod, targetNamespace: new, namePrefix: new-}") == "ConfigMap new/new-a");
  }

  TEST_CASE_FIXTURE(Checkout,
                    "paths that are built together, or without schemas, get what kustomize gives each alone") {
    std::mt19937 random(18);
    std::vector<BuildRequest> requests;
    for (int i = 0; i < 30; ++i) {
      write_random_path(folder, fmt::format("repo/app-{}", i), random);
      requests.push_back({tree(), test::yaml(fmt::format("path: app-{}", i))});
    }
    const std::vector<Build> builds = build_paths(requests);
    for (std::size_t i = 0; i < builds.size(); ++i) {
      const fs::path path = folder.path() / "repo" / requests[i].spec["path"].str();
      const std::vector<doc::Value> wanted =
          doc::parse_yaml(run_process({.arguments = {"kustomize", "build", path}}).out);
      INFO(read_file(path / "kustomization.yaml"), read_file(path / "all.yaml"));
      REQUIRE_FALSE(wanted.empty());
      CHECK(std::is_permutation(wanted.begin(), wanted.end(), builds[i].objects.begin(), builds[i].objects.end()));
    }
  }

  TEST_CASE_FIXTURE(Checkout, "a path that fails does not take others with it") {
    add_map("good/a.yaml", "a");
    add_map("bad/a.yaml", "a");
    add_map("bad/b.yaml", "a");
    const std::vector<Build> builds =
        build_paths({{tree(), test::yaml("path: good")}, {tree(), test::yaml("path: bad")}});
    CHECK(builds[0].objects.size() == 1);
    CHECK_CONTAINS(builds[1].problem.message, "already registered");
  }

  TEST_CASE_FIXTURE(Checkout, "each field has the line of the file or patch that set it") {
    folder.write(
        "repo/base/web.yaml",
        "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n  replicas: 1\n  paused: false\n"
        "  template:\n    spec:\n      containers:\n        - {name: a, image: a}\n        - {name: b, image: b}\n");
    folder.write("repo/prod/more.yaml",
                 "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n  template:\n"
                 "    spec:\n      containers:\n        - name: b\n          image: c\n");
    folder.write("repo/prod/kustomization.yaml",
                 "resources: [../base/web.yaml]\nnamePrefix: p-\nnamespace: shop\npatches:\n  - path: more.yaml\n"
                 "  - target: {kind: Deployment}\n    patch: |\n      - op: replace\n        path: /spec/replicas\n    "
                 "    value: 3\n");
    const doc::Value object = build_path(tree(), test::yaml("path: prod")).objects.at(0);
    const auto place_of = [&](const char* field) {
      const Location place = sources.locate(doc::find_at(object, doc::parse_path(field))->origin());
      return fmt::format("{}:{}", fs::path(place.path).filename().string(), place.line);
    };
    CHECK(place_of("spec.paused") == "web.yaml:6");
    CHECK(place_of("spec.replicas") == "kustomization.yaml:10");
    CHECK(place_of("metadata.namespace") == "kustomization.yaml:3");
    CHECK(place_of("spec.template.spec.containers[0].image") == "more.yaml:9");
    CHECK(place_of("spec.template.spec.containers[1].image") == "web.yaml:10");
  }

  TEST_CASE_FIXTURE(Checkout, "Flux merges images by field, and reads the path's own kustomization loosely") {
    folder.write("repo/app/pod.yaml",
                 "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: a}]}}");
    folder.write("repo/app/kustomization.yaml",
                 "resources: [pod.yaml]\nimages: [{name: a, newTag: 7}]\nnamePrefx: b\n");
    const Build build = build_path(tree(), test::yaml("{path: app, images: [{name: a, newName: b}]}"));
    CHECK(build.objects.at(0)["spec"]["containers"].at(0)["image"] == "b:7");
    CHECK(build.warnings.at(0).fix == "did you mean `namePrefix`?");
  }

  TEST_CASE_FIXTURE(Checkout, "what source-controller leaves out is not there") {
    add_map("apps/a.yaml", "a");
    folder.write("repo/apps/values.yaml", "replicas: 3\n");
    fs::create_symlink("a.yaml", folder.path() / "repo/apps/link.yaml");
    folder.write("repo/site/logo.png", "x");
    folder.write("repo/site/kustomization.yaml", "configMapGenerator: [{name: logo, files: [logo.png]}]\n");
    CHECK_CONTAINS(built("{path: site}"), "logo.png, which is left out of the source by Flux's default rule");
    folder.write("repo/apps/.sourceignore", "values.yaml\n");
    CHECK(built("{path: apps}") == "ConfigMap web/a");
    CHECK_CONTAINS(built("{path: site}"), "ConfigMap /logo-");
    CHECK_CONTAINS(built("{path: apps}", "/*\n!/site"),
                   "the path `apps` is left out of the source by the source's `ignore`");
  }

  TEST_CASE_FIXTURE(Checkout, "a missing path is an error, and a path with no manifests builds to nothing") {
    folder.write("repo/apps/README.md", "");
    CHECK(built("{path: apps}").empty());
    fs::create_directories(folder.path() / "repo/emptied/inner");
    CHECK_CONTAINS(built("{path: emptied}"), "deliver/missing-path");
    CHECK_CONTAINS(built("{path: Apps}"), "would apply and prune nothing; did you mean `./apps`?");
  }

  TEST_CASE_FIXTURE(Checkout, "a build reads nothing outside the source, fetches nothing and runs no plugin") {
    const fs::path secret = folder.write("secret.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: leaked}\n");
    const auto with = [&](const std::string& kustomization) {
      folder.write("repo/app/kustomization.yaml", kustomization);
      return built("{path: app}");
    };
    CHECK_CONTAINS(with("resources: [../../secret.yaml]"), "outside the source");
    CHECK_CONTAINS(with("configMapGenerator: [{name: a, files: [k=" + secret.string() + "]}]"), "outside the source");
    fs::create_symlink(secret, folder.path() / "repo/app/link.yaml");
    CHECK_CONTAINS(with("resources: [link.yaml]"), "which is outside the checkout, so it is not read");
    CHECK_CONTAINS(with("resources: ['http://127.0.0.1:1/base.yaml']"), "deliver/unchecked");
    folder.write("repo/app/plugin.yaml", "apiVersion: example.org/v1\nkind: Run\nmetadata: {name: a}\n");
    CHECK_CONTAINS(with("generators: [plugin.yaml]"), "plugin Run is not run");
  }
}

}  // namespace crosscheck::flux
