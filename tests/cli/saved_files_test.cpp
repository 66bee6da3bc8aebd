#include <fmt/core.h>

#include <map>

#include "base/unicode.h"
#include "support/check.h"
#include "support/platform.h"
#include "support/program.h"

namespace crosscheck::test {
namespace {

using SavedFiles = std::map<std::string, std::string>;

// The example platform, and a file for each reader that it leaves out.
SavedFiles clean_files() {
  SavedFiles files = {
      {".loose/pod.yaml",
       "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\n  annotations: {owner: Zoë}\nspec:\n  hostPID: true\n"
       "  hostIPC: true\n  containers:\n    - {name: web, image: 'web:1'}\n"},
      {".loose/polaris.yaml", "checks:\n  hostPIDSet: danger\n  hostIPCSet: warning\n"},
      {".loose/kube-linter.yaml", "checks:\n  doNotAutoAddDefaults: true\n  include: [host-ipc]\n"},
      {".loose/datree.yaml",
       "apiVersion: v1\npolicies:\n  - name: Default\n    isDefault: true\n    rules:\n"
       "      - {identifier: CONTAINERS_MISSING_MEMORY_LIMIT_KEY, messageOnFailure: Sets no limit}\n"},
      {".loose/baseline.json",
       R"({"version": 1, "baseline": [{"rule": "polaris/hostPIDSet", "file": "pod.yaml", "object": "Pod/web",)"
       "\n\"path\": \"spec.hostPID\"}]}\n"},
      {".loose/bucket.yaml",
       "apiVersion: s3.example.org/v1\nkind: Bucket\nmetadata:\n  name: logs\nspec:\n  forProvider: {region: eu}\n"
       "status:\n  atProvider: {region: us}\n"},
      {".loose/delivery.yaml",
       "version: 1\nkustomizations:\n  - name: apps\n    namespace_name: flux-system\n    scope: {cluster: {name: a}}\n"
       "    spec: {source: {name: platform, namespace: flux-system}, path: ./café, prune: true}\n"},
      {".loose/kubeconfig.yaml", "contexts:\n  - {name: staging, context: {cluster: c}}\n"},
      {".loose/templated.yaml",
       "apiVersion: apiextensions.crossplane.io/v1\nkind: Composition\nmetadata: {name: t}\nspec:\n  mode: Pipeline\n"
       "  compositeTypeRef: {apiVersion: platform.example.org/v1alpha1, kind: Database}\n  pipeline:\n    - step: t\n"
       "      functionRef: {name: function-go-templating}\n      input:\n"
       "        apiVersion: gotemplating.fn.crossplane.io/v1beta1\n        kind: GoTemplate\n"
       "        source: FileSystem\n        fileSystem: {dirPath: templates}\n"},
      {".loose/templates/map.tmpl",
       "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  annotations:\n    {{ setResourceNameAnnotation \"map\" }}\n"
       "data:\n  {{- $spec := .observed.composite.resource.spec }}\n  text: |\n    size\n    {{ $spec.size }}\n"},
      {"crds/instance.yaml",
       "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata:\n"
       "  name: instances.rds.aws.m.upbound.io\nspec:\n  group: rds.aws.m.upbound.io\n  scope: Namespaced\n"
       "  names: {kind: Instance, plural: instances}\n  versions:\n    - name: v1beta1\n      served: true\n"
       "      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}\n"},
      {"flux/apps.yaml",
       "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: apps, namespace: f}\n"
       "spec:\n  interval: 5m\n  prune: true\n  sourceRef: {kind: OCIRepository, name: apps}\n"
       "  dependsOn: [{name: apps}]\n"}};
  const fs::path platform = source_directory() / "examples/platform";
  for (const fs::path& file : list_files(platform, true)) files[file.lexically_relative(platform)] = read_file(file);
  return files;
}

std::string as_utf16(const std::string& text) {
  std::string bytes = "\xFF\xFE";
  for (std::size_t at = 0; at < text.size();) {
    const char32_t unit = next_code_point(text, at);
    bytes += {static_cast<char>(unit & 0xFFU), static_cast<char>(unit >> 8U)};
  }
  return bytes;
}

std::string indented(const std::string& text) { return "  " + replace_all(trim(text), "\n", "\n  ") + '\n'; }

std::string each_document(const std::string& text, std::string (*rewrite)(const doc::Value&)) {
  std::string rewritten;
  for (const doc::Value& document : doc::parse_yaml(text)) rewritten += rewrite(document);
  return rewritten;
}

struct WayToSave {
  enum class Files : std::uint8_t { kAll, kYaml, kObjects };

  const char* name;
  Files files = Files::kAll;
  std::string (*rewrite)(const std::string&) = [](const std::string& text) { return text; };
  const char* extension = ".yaml";
  const char* folder = "repository";
};

std::vector<WayToSave> ways_to_save() {
  using Files = WayToSave::Files;
  using Text = const std::string&;
  return {
      {"CRLF", Files::kAll, [](Text text) { return replace_all(text, "\n", "\r\n"); }},
      {"mixed line ends", Files::kAll, [](Text text) { return std::string(text).insert(text.find('\n'), "\r"); }},
      {"a BOM", Files::kAll, [](Text text) { return "\xEF\xBB\xBF" + text; }},
      {"PowerShell", Files::kAll, [](Text text) { return as_utf16(replace_all(text, "\n", "\r\n")); }},
      {.name = ".yml", .extension = ".yml"},
      {.name = ".YAML", .extension = ".YAML"},
      {.name = "spaces and accents", .folder = "mes données (copie 2)"},
      {"no final newline", Files::kYaml, [](Text text) { return std::string(trim(text)); }},
      {"empty documents", Files::kYaml, [](Text text) { return "---\n# none\n---\n" + text + "---\n\n---\n"; }},
      {"comments after ---", Files::kYaml, [](Text text) { return replace_all("---\n" + text, "---\n", "--- # a\n"); }},
      {"anchors and merge keys", Files::kYaml,
       [](Text text) {
         return each_document(text, [](const doc::Value& document) {
           return "---\n<<:\n- &all\n" + indented(doc::to_yaml(document, {.sort_keys = false})) + "- *all\n";
         });
       }},
      {"JSON", Files::kYaml,
       [](Text text) {
         return each_document(text, [](const doc::Value& document) { return doc::to_json(document, {.indent = 4}); });
       }},
      {"a List", Files::kObjects, [](Text text) {
         const doc::Value items = doc::Value::list(doc::parse_yaml(text));
         return doc::to_yaml(doc::Value::map({{"apiVersion", "v1"}, {"kind", "List"}, {"items", items}}),
                             {.sort_keys = false});
       }}};
}

struct FileReader {
  const char* command;
  int status;
  std::vector<const char*> shows;
  /// The YAML files that it must refuse when they are broken.
  std::vector<const char*> reads;
};

std::vector<FileReader> file_readers() {
  return {{"validate --offline --format json",
           1,
           {R"("score":100)", R"("id":"schema","status":"pass","summary":"25 objects, 4 accepted as unchecked")",
            R"("id":"format","status":"pass")", R"("id":"delivery","status":"fail")", "tags immutable"},
           {"crosscheck.yaml", "examples/orders-db.yaml", "apis/webapp/composition.yaml", "flux/apps.yaml"}},
          {"render examples/orders-db.yaml apis/database/composition.yaml functions.yaml --offline "
           "--xrd apis/database/definition.yaml -e examples/environment.yaml",
           0,
           {"instanceClass: db.m7g.large", "region: eu-west-1"},
           {"examples/orders-db.yaml", "functions.yaml"}},
          {"render examples/orders-db.yaml .loose/templated.yaml --offline", 0, {"text: |\n    size\n    medium\n"}},
          {"lint .loose/pod.yaml --polaris-config .loose/polaris.yaml --kube-linter-config .loose/kube-linter.yaml "
           "--datree-config .loose/datree.yaml --baseline .loose/baseline.json --format json",
           1,
           {"polaris/hostIPCSet", "kube-linter/host-ipc", "CONTAINERS_MISSING_MEMORY_LIMIT_KEY", "in the baseline"},
           {".loose/pod.yaml", ".loose/polaris.yaml"}},
          {"schema check apis/database/definition.yaml examples/orders-db.yaml --offline",
           0,
           {"0 missing schemas, 1 success"},
           {"apis/database/definition.yaml", "examples/orders-db.yaml"}},
          {"inspect .loose/pod.yaml --kind Pod", 0, {"owner: Zoë"}, {".loose/pod.yaml"}},
          {"drift -f .loose/bucket.yaml --format json",
           1,
           {R"("desired":"eu")", R"("observed":"us")"},
           {".loose/bucket.yaml"}},
          {"deliver export -f .loose/delivery.yaml", 0, {"path: ./café"}, {".loose/delivery.yaml"}},
          {"deliver import --kubeconfig .loose/kubeconfig.yaml --context stagin",
           2,
           {"`staging`"},
           {".loose/kubeconfig.yaml"}},
          {"kcl run apis/database/kcl -Y apis/database/kcl/settings-example.yaml",
           0,
           {"instanceClass: db.t4g.small"},
           {"apis/database/kcl/settings-example.yaml"}},
          {"kcl fmt --check apis/...", 0, {}}};
}

// Without what names a file or a place in one.
doc::Value without_places(doc::Value value) {
  for (const char* key : {"file", "line", "column", "example", "examples", "source"}) value.erase(key);
  for (std::size_t i = 0; i < value.entries().size(); ++i)
    value.mutable_value_at(i) = without_places(value.entries()[i].value);
  for (std::size_t i = 0; i < value.items().size(); ++i) value.mutable_items()[i] = without_places(value.at(i));
  return value;
}

class SavedRepository {
 public:
  explicit SavedRepository(const WayToSave& way) : way_(way) {
    for (const auto& [name, text] : clean_files()) {
      const bool applies =
          way.files == WayToSave::Files::kAll ||
          (is_yaml_path(name) && (way.files == WayToSave::Files::kYaml || has_substring(text, "\nkind: ")));
      write(name, applies ? way.rewrite(renamed(text)) : renamed(text));
    }
  }

  void write(const std::string& name, std::string_view text) const {
    folder_.write(fs::path(way_.folder) / renamed(name), text);
  }

  ProcessResult run(const FileReader& reader) const {
    std::vector<std::string> arguments;
    for (const std::string_view word : split(reader.command, ' ')) arguments.push_back(renamed(word));
    ProcessResult result = run_crosscheck(arguments, folder_.path() / way_.folder);
    if (const auto json = doc::try_parse_json(result.out)) result.out = doc::to_json(without_places(*json));
    return result;
  }

 private:
  std::string renamed(std::string_view text) const { return replace_all(text, ".yaml", way_.extension); }

  WayToSave way_;
  TemporaryFolder folder_;
};

}  // namespace

TEST_CASE("saved files: every reader gives the clean file's result, however it was saved") {
  const SavedRepository clean({"clean"});
  std::map<std::string, std::string> expected;
  for (const FileReader& reader : file_readers()) {
    INFO(std::string(reader.command));
    const ProcessResult result = clean.run(reader);
    CHECK_MESSAGE(result.status == reader.status, result.err);
    for (const char* part : reader.shows) CHECK_CONTAINS(result.out + result.err, part);
    expected[reader.command] = result.out;
  }
  for (const WayToSave& way : ways_to_save()) {
    const SavedRepository saved(way);
    for (const FileReader& reader : file_readers()) {
      INFO(fmt::format("{}: {}", way.name, reader.command));
      const ProcessResult result = saved.run(reader);
      CHECK_MESSAGE(result.status == reader.status, result.err);
      CHECK(result.out == expected[reader.command]);
      if (reader.status == 2) CHECK_CONTAINS(result.err, reader.shows[0]);
    }
  }
}

TEST_CASE("saved files: every reader names what it cannot read") {
  constexpr std::pair<const char*, const char*> kFaults[] = {
      {"more: 1\nmore: 2\n", "duplicate key"},
      {"more:\n\tinner: 1\n", "a tab"},
      {"{{- if .Values.more }}\nmore: 1\n{{- end }}\n", "template"},
      {"sops:\n  mac: ENC[AES256_GCM,data:AA==,type:str]\n  version: 3.9.0\n", "SOPS"}};
  const SavedRepository saved({"clean"});
  SavedFiles clean = clean_files();
  for (const FileReader& reader : file_readers()) {
    for (const std::string file : reader.reads) {
      for (const auto& [lines, cause] : kFaults) {
        // kubectl lets the last of a repeated key win.
        if (file.ends_with("kubeconfig.yaml") && has_substring(cause, "duplicate")) continue;
        INFO(fmt::format("{} in {}: {}", cause, file, reader.command));
        saved.write(file, clean[file] + lines);
        const ProcessResult result = saved.run(reader);
        CHECK(result.status != 0);
        CHECK_CONTAINS(result.out + result.err, cause);
      }
      saved.write(file, clean[file]);
    }
  }
}

TEST_CASE_FIXTURE(Platform, "saved files: kcl fmt writes LF as the official one does, and --fix keeps CRLF") {
  write("apis/webapp/kcl/more.k", "_a=1\r\n");
  CHECK(report({"validate", "--fix"})["ok"] == true);
  CHECK(read("apis/webapp/kcl/more.k") == "_a = 1\r\n");
  CHECK(run({"kcl", "fmt", "apis/webapp/kcl"}).out == "apis/webapp/kcl/more.k\n");
  CHECK(read("apis/webapp/kcl/more.k") == "_a = 1\n");
}

TEST_CASE_FIXTURE(Platform, "saved files: a no-break space does not hide a definition") {
  edit("apis/database/definition.yaml", "apiVersion: ", "apiVersion:\u00A0");
  CHECK(not_passing(report()) == "schema:unchecked files:fail");
}

}  // namespace crosscheck::test
