#include "store.h"

#include <fmt/core.h>

#include "support/check.h"
#include "support/program.h"

namespace crosscheck::test {
namespace {

constexpr std::string_view kStoreXrd = R"(apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {name: stores.example.org}
spec:
  scope: Namespaced
  group: example.org
  names: {kind: Store, plural: stores}
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, properties: {uses: {type: string}}}
            status: {type: object, properties: {id: {type: string}, count: {type: integer}, up: {type: boolean}}}
)";

constexpr std::string_view kManagedCrd = R"(---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: PLURAL.s3.acme.m.example.net}
spec:
  group: s3.acme.m.example.net
  scope: Namespaced
  names: {kind: KIND, plural: PLURAL}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                forProvider:
                  type: object
                  properties:
                    note: {type: string}
                    tier: {type: string, default: hot}
                    hint: {type: string, nullable: true}
                    tags: {type: object, additionalProperties: {type: string}}
                    free: {type: object, x-kubernetes-preserve-unknown-fields: true}
                    bucketRef: {type: object, x-kubernetes-preserve-unknown-fields: true}
                    bucketSelector: {type: object, x-kubernetes-preserve-unknown-fields: true}
                    passwordSecretRef: {type: object, x-kubernetes-preserve-unknown-fields: true}
                    targetSelector:
                      description: Selector for a Vault in s3 to populate target.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
)";

std::string managed_crd(std::string_view kind, std::string_view plural) {
  return replace_all(replace_all(kManagedCrd, "KIND", kind), "PLURAL", plural);
}

}  // namespace

Store::Store() {
  write("crosscheck.yaml", "version: 1\n");
  write("xrd.yaml", kStoreXrd);
  write("crds.yaml", managed_crd("Bucket", "buckets") + managed_crd("Grant", "grants"));
  write("photos.yaml",
        "apiVersion: example.org/v1\nkind: Store\nmetadata: {name: photos, namespace: team-a}\nspec: {}\n");
  std::string functions;
  for (const auto& [name, release] : {std::pair("go-templating", "v0.11.0"), std::pair("kcl", "v0.12.1"),
                                      std::pair("patch-and-transform", "v0.9.0"), std::pair("auto-ready", "v0.6.0")}) {
    functions += fmt::format(
        "---\napiVersion: pkg.crossplane.io/v1\nkind: Function\nmetadata: {{name: {0}}}\n"
        "spec: {{package: 'xpkg.crossplane.io/crossplane-contrib/function-{0}:{1}'}}\n",
        name, release);
  }
  write("functions.yaml", functions);
}

void Store::edit(const std::string& file, std::string_view from, std::string_view to) const {
  const std::string text = read_file(path() / file);
  REQUIRE_MESSAGE(has_substring(text, from), from);
  write(file, replace_all(text, from, to));
}

void Store::use(std::string_view function, std::string_view input, std::string_view code) const {
  write("composition.yaml",
        fmt::format(R"(apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {{name: stores}}
spec:
  compositeTypeRef: {{apiVersion: example.org/v1, kind: Store}}
  mode: Pipeline
  pipeline:
  - step: compose
    functionRef: {{name: {}}}
    input:
      {}
          {}
  - step: ready
    functionRef: {{name: auto-ready}}
)",
                    function, replace_all(input, "\n", "\n      "), replace_all(code, "\n", "\n          ")));
}

void Store::use_template(std::string_view text) const {
  use("go-templating",
      "apiVersion: gotemplating.fn.crossplane.io/v1beta1\nkind: GoTemplate\nsource: Inline\ninline:\n  template: |",
      "{{- $xr := .observed.composite.resource }}{{ $name := $xr.metadata.name }}"
      "{{ $seen := .observed.resources | default dict }}\n" +
          std::string(text));
}

void Store::use_kcl(std::string_view code) const {
  use("kcl", "apiVersion: krm.kcl.dev/v1alpha1\nkind: KCLInput\nspec:\n  source: |", code);
}

void Store::use_patches(std::string_view resources) const {
  use("patch-and-transform", "apiVersion: pt.fn.crossplane.io/v1beta1\nkind: Resources\nresources:", resources);
}

void Store::leave_namespace(std::string_view scope) const {
  if (scope == "LegacyCluster") {
    edit("xrd.yaml", "crossplane.io/v2", "crossplane.io/v1");
    edit("xrd.yaml", "  scope: Namespaced\n", "");
  } else {
    edit("xrd.yaml", "Namespaced", scope);
  }
  edit("photos.yaml", ", namespace: team-a", "");
}

ProcessResult Store::run(const std::vector<std::string>& arguments) const { return run_crosscheck(arguments, path()); }

std::string Store::faults(const std::vector<std::string>& flags) {
  std::vector<std::string> arguments = {"validate", "--offline", "--format", "json"};
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  const ProcessResult result = run(arguments);
  REQUIRE_MESSAGE(result.status < 2, result.err);
  const doc::Value report = doc::parse_json(result.out);
  std::vector<std::string> found;
  fault_ = {};
  for (const doc::Value& finding : report["findings"].items()) {
    const std::string& rule = finding["rules"].at(0).str();
    const bool is_policy =
        rule.starts_with("polaris/") || rule.starts_with("kube-linter/") || rule.starts_with("datree/");
    if (is_policy || rule == "schema/missing-schema" || finding["severity"] == "note" || finding["waived"].as_bool())
      continue;
    if (found.empty()) fault_ = finding;
    found.push_back(finding["severity"].str() + ' ' + rule);
  }
  return join(found, ", ");
}

std::string Store::line() const {
  const std::string text = read_file(path() / fault_["file"].str());
  return std::string(trim(split_lines(text).at(static_cast<std::size_t>(fault_["line"].as_int()) - 1)));
}

std::string resource(std::string_view key, std::string_view api_version, std::string_view kind,
                     std::string_view metadata, std::string_view rest) {
  return fmt::format(
      "---\n{{apiVersion: {}, kind: {},\n metadata: {{annotations: "
      "{{gotemplating.fn.crossplane.io/composition-resource-name: {} }}, {} }},\n {} }}\n",
      api_version, kind, key, metadata, rest);
}

std::string bucket(std::string_view metadata, std::string_view for_provider) {
  return resource("bucket", "s3.acme.m.example.net/v1", "Bucket", metadata,
                  fmt::format("spec: {{forProvider: {{ {} }} }}", for_provider));
}

std::string grant(std::string_view for_provider) {
  return resource("grant", "s3.acme.m.example.net/v1", "Grant", {},
                  fmt::format("spec: {{forProvider: {{ {} }} }}", for_provider));
}

}  // namespace crosscheck::test
