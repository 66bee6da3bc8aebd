// The JSON Schemas in share/schemas are written by hand. These tests hold them to the real loaders.

#include <functional>
#include <set>

#include "compose/readiness/healthy.h"
#include "delivery/delivery.h"
#include "drift/settings.h"
#include "net/kube/cluster_groups.h"
#include "policy/audit.h"
#include "schema/json_schema.h"
#include "support/check.h"
#include "support/program.h"
#include "workspace/config.h"

namespace crosscheck::test {
namespace {

constexpr const char* kFullConfig = R"(
version: 1
kcl_version: 0.12.3
crossplane_version: v2.2
kubernetes_version: 1.33
unchecked: [{kind: a, step: b, composition: c, path: d, reason: e}]
waivers: [{rule: a/b, reason: r, kind: K, name: a, namespace: b, file: f, example: e}]
exclude: [archive]
sources: {common: ../common}
schemas: [crds]
environment_configs: [dev.yaml]
observed_status: [{apiVersion: v1, kind: K, name: a, status: {ready: true}}]
rules: [{id: a, expression: 'true', each: pod, kinds: [Pod], path: a.b, severity: note, message: m, fix: f}]
variables: {a: b}
cluster_groups: {prod: [a]}
drift: {ignore: [tags, {kind: K, namespace: b, name: a, paths: [a.b], reason: r}]}
)";

constexpr const char* kFullDelivery = R"(
version: 1
owner: team
kustomizations:
  - name: apps
    namespace_name: flux-system
    meta: {description: d, labels: {a: b}, annotations: {a: b}, uid: u, resource_version: '1'}
    scope: {cluster: {name: a, management_cluster_name: m, provisioner_name: p}}
    spec:
      source: {name: platform, namespace: flux-system, kind: Bucket}
      path: ./apps
      prune: true
      interval: 1h30m
      target_namespace: apps
  - name: apps
    namespace_name: flux-system
    scope: {cluster_group: {name: prod}}
    spec: {source: {name: platform, namespace: flux-system}, path: ./apps}
)";

void load_every_config_section(const doc::Value& document) {
  const TemporaryFolder folder;
  folder.write("crosscheck.yaml", doc::to_yaml(document));
  Sources sources;
  const workspace::Config config = workspace::load_config(sources, folder.path());
  const policy::Auditor auditor({.repository = config.root, .custom_rules = config.rules}, sources);
  compose::check_observed_status(config.observed_status);
  drift::parse_ignore_rules(config.drift);
  net::kube::ClusterGroups::parse(config.cluster_groups);
}

void load_and_check_delivery(const doc::Value& document) {
  if (report::has_failure(deliver::check_values(deliver::parse_delivery(document)))) throw Error("an invalid value");
}

/// Changes a valid document in one place at a time, and asks both the schema and the loader about each result.
class Agreement {
 public:
  using Loader = std::function<void(const doc::Value&)>;

  Agreement(const std::string& name, Loader loader)
      : schema_(doc::parse_json(read_file(source_directory() / "share/schemas" / (name + ".schema.json")))),
        validator_(schema_),
        loader_(std::move(loader)) {}

  void accepts(const doc::Value& document) const {
    CAPTURE(document);
    CHECK(validator_.validate(document).empty());
    CHECK_NOTHROW(loader_(document));
  }

  /// `full` must use every key of the schema.
  void check(const doc::Value& full) {
    accepts(full);
    visit(schema_, full, [](doc::Value whole) { return whole; });
    check_all_used(schema_);
  }

 private:
  /// Makes the whole document from a new value for one part of it.
  using Rebuild = std::function<doc::Value(doc::Value)>;

  bool loads(const doc::Value& document) const {
    try {
      loader_(document);
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  void visit(const doc::Value& schema, const doc::Value& value, const Rebuild& rebuild) {
    if (schema.is_null()) return;
    used_.insert(&schema);
    check_other_values(schema, rebuild);
    if (value.is_map() && schema.has("properties")) check_keys(schema, value, rebuild);
    for (const doc::Entry& entry : value.entries()) {
      const doc::Value& inner =
          schema.has("properties") ? schema["properties"][entry.key] : schema["additionalProperties"];
      visit(inner, entry.value, [&](doc::Value part) {
        doc::Value changed = value;
        changed.set(entry.key, std::move(part));
        return rebuild(changed);
      });
    }
    for (std::size_t i = 0; i < value.items().size(); ++i) {
      visit(schema["items"], value.at(i), [&](doc::Value part) {
        doc::Value changed = value;
        changed.mutable_items()[i] = std::move(part);
        return rebuild(changed);
      });
    }
  }

  void check_other_values(const doc::Value& schema, const Rebuild& rebuild) const {
    for (const doc::Value& choice : schema["enum"].items()) accepts(rebuild(choice));
    const doc::Value others = yaml("[null, true, 2, [], {}, [[]]]");
    for (const doc::Value& other : others.items()) {
      const doc::Value document = rebuild(other);
      if (validator_.validate(document).empty()) CHECK_MESSAGE(loads(document), doc::to_json(document));
    }
  }

  // The loader lists the keys that it knows when it meets one that is like none of them.
  void check_keys(const doc::Value& schema, const doc::Value& map, const Rebuild& rebuild) const {
    constexpr std::string_view kLead = "the keys are ";
    doc::Value strange = map;
    strange.set("qqqqqqqqqqqqqqqqqqqqqqqqqqqqqq", 1);
    CHECK_FALSE(validator_.validate(rebuild(strange)).empty());
    const std::string listed = error_of([&] { loader_(rebuild(strange)); }).fix;
    REQUIRE_MESSAGE(listed.starts_with(kLead), doc::to_json(strange));
    doc::Value loader_keys = doc::Value::map();
    for (const std::string_view key : split(std::string_view(listed).substr(kLead.size()), ','))
      loader_keys.set(trim(key), true);
    doc::Value schema_keys = doc::Value::map();
    for (const std::string& key : schema["properties"].keys()) schema_keys.set(key, true);
    CHECK(loader_keys == schema_keys);

    for (const std::string& key : map.keys()) {
      doc::Value smaller = map;
      smaller.erase(key);
      const doc::Value document = rebuild(smaller);
      CHECK_MESSAGE(validator_.validate(document).empty() == loads(document), "without ", key, ": ",
                    doc::to_json(smaller));
    }
  }

  void check_all_used(const doc::Value& schema) const {
    for (const doc::Entry& entry : schema["properties"].entries()) {
      CHECK_MESSAGE(used_.contains(&entry.value), "the full example lacks ", entry.key);
      CHECK_MESSAGE(entry.value.has("description"), entry.key);
      check_all_used(entry.value);
    }
    if (schema.has("items")) check_all_used(schema["items"]);
  }

  doc::Value schema_;
  schema::JsonSchema validator_;
  Loader loader_;
  std::set<const doc::Value*> used_;
};

}  // namespace

TEST_CASE("the schema of crosscheck.yaml agrees with its loaders") {
  Agreement agreement("crosscheck", load_every_config_section);
  agreement.check(yaml(kFullConfig));
  for (const char* file : {"examples/platform/crosscheck.yaml", "examples/broken/crosscheck.yaml"})
    agreement.accepts(yaml(read_file(source_directory() / file)));
}

TEST_CASE("the schema of delivery.yaml agrees with its loader") {
  Agreement("delivery", load_and_check_delivery).check(yaml(kFullDelivery));
}

TEST_CASE("the configuration that init writes shows every key, and is valid with its examples turned on") {
  const std::string text = read_file(source_directory() / "share/init/config.yaml.in");
  const Agreement agreement("crosscheck", load_every_config_section);
  agreement.accepts(yaml(text));
  const doc::Value everything = yaml(replace_all(text, "\n# ", "\n"));
  agreement.accepts(everything);
  CHECK(everything.size() == yaml(kFullConfig).size());
}

}  // namespace crosscheck::test
