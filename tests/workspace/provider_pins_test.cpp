#include "workspace/provider_pins.h"

#include "base/files.h"
#include "support/check.h"

namespace crosscheck::workspace {
namespace {

/// Each request, once, with the line that makes it.
std::string pins_in(const std::map<std::string, std::string>& files, const std::vector<std::string>& variables = {}) {
  const TemporaryFolder folder;
  for (const auto& [name, text] : files) folder.write(name, text);
  Sources sources;
  const Workspace workspace = discover(folder.path(), {}, sources);
  std::vector<std::string> lines;
  for (const schema::PackageRequest& request : find_provider_pins(workspace, sources.loaded(), variables).requests) {
    const std::string line = request.text() + " " + std::to_string(sources.locate(request.origin).line);
    if (lines.empty() || lines.back() != line) lines.push_back(line);
  }
  return join(lines, ", ");
}

TEST_CASE("provider pins come from objects, packages, projects and templates") {
  CHECK(pins_in({{"a.yaml", "apiVersion: pkg.crossplane.io/v1\nkind: Provider\nspec: {package: a.io/a:v1}\n"},
                 {"crossplane-project.yaml",
                  "apiVersion: dev.crossplane.io/v1alpha1\nkind: Project\nspec:\n  dependencies:\n  - {type: crd}\n"
                  "  - xpkg: {package: a.io/b, version: v2}\n"},
                 {"templates/c.yaml",
                  "apiVersion: pkg.crossplane.io/v1\nkind: Provider\nmetadata:\n  {{- include \"a\" . }}\n  name: a\n"
                  "spec:\n  package: \"a.io/c:v3\"\n"},
                 {"upbound.yaml",
                  "apiVersion: meta.dev.upbound.io/v1alpha1\nkind: Project\nspec:\n"
                  "  dependsOn: [{provider: a.io/d, version: '>=v4'}]\n"}}) ==
        "a.io/a:v1 3, a.io/b:v2 6, a.io/c:v3 7, a.io/d:>=v4 4");
}

TEST_CASE("provider pins come from Helm values, and other images are left alone") {
  CHECK(pins_in({{"a.yaml",
                  "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nspec:\n  values:\n"
                  "    provider: {packages: [a.io/a:v1]}\n"},
                 {"b.yaml",
                  "apiVersion: argoproj.io/v1alpha1\nkind: Application\nspec:\n  values: |\n    package:\n"
                  "      registry: xpkg.upbound.io/b/provider-b\n      version: v2\n"},
                 {"values.yaml",
                  "c: {registry: ghcr.io, repository: crossplane-contrib/provider-c, tag: v3}\n"
                  "csi: {repository: mcr.test/secrets-store/provider-azure, tag: v4}\n"
                  "crossplane: {configuration: {packages: [a.io/e:v5]}}\n"}}) ==
        "a.io/a:v1 5, xpkg.upbound.io/b/provider-b:v2 4, ghcr.io/crossplane-contrib/provider-c:v3 1, a.io/e:v5 3");
}

TEST_CASE("a pin's variables take the values that Kustomizations or the command line give") {
  const auto kustomization = [](const std::string& post_build) {
    return "---\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nspec: {sourceRef: {}, postBuild: " +
           post_build + "}\n";
  };
  std::map<std::string, std::string> files = {
      {"a.yaml", "apiVersion: pkg.crossplane.io/v1\nkind: Provider\nspec:\n  package: ${host:=a.io}/a:${version}\n"}};
  CHECK(pins_in(files) == "a.io/a:${version} 4");
  files["flux.yaml"] = kustomization("{}") + kustomization("{substitute: {version: v1}}") +
                       kustomization("{substituteFrom: [{kind: ConfigMap, name: b}]}") +
                       "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: b}\ndata: {version: v2}\n";
  CHECK(pins_in(files) == "a.io/a:v1 4, a.io/a:v2 4");
  CHECK(pins_in(files, {"version=v3"}) == "a.io/a:v3 4");
}

}  // namespace
}  // namespace crosscheck::workspace
