#include <fmt/core.h>

#include <random>

#include "base/files.h"
#include "compose/project/model_names.h"
#include "compose/project/models.h"
#include "kcl/engine.h"
#include "kcl/package/resolver.h"
#include "schema/builtin/table.h"
#include "schema/catalog.h"
#include "support/check.h"

namespace crosscheck::compose {
namespace {

/// A project whose one module imports `m`, the models of the kind `Thing`.
class ModelBench : public Repository {
 public:
  explicit ModelBench(const doc::Value& spec_schema = test::yaml("{type: object}")) {
    doc::Value crd = test::yaml(R"(
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      spec: {group: db.my-cloud.io, names: {kind: Thing}, versions: [{name: v1}]})");
    doc::Value& root = crd.edit("spec").edit("versions").mutable_items()[0].edit("schema").edit("openAPIV3Schema");
    root.edit("properties").set("spec", spec_schema);
    catalog_.add(crd);
    folder_.write("upbound.yaml", "spec: {}\n");
    folder_.write("kcl.mod", "[package]\nname = \"f\"\n[dependencies]\nmodels = { path = \"./model\" }\n");
  }

  const schema::Catalog& catalog() const override { return catalog_; }
  const schema::Definition* definition_of(std::string_view api_version, std::string_view kind,
                                          const fs::path& /*near*/) const override {
    return catalog_.definition_of(api_version, kind);
  }
  std::vector<doc::Value> objects(std::string_view /*kind*/, std::string_view /*mention*/,
                                  const fs::path& /*near*/) const override {
    return {};
  }
  std::vector<doc::Value> kustomizations(std::string_view /*mention*/, const fs::path& /*near*/) const override {
    return {};
  }

  /// The output of `code`, whose first line is line 2, or else `LINE RULE: MESSAGE (FIX)`.
  doc::Value run(const std::string& code) {
    const FileId file = sources_.add("main.k", "import models.io.cloud.my.db.v1 as m\n" + code + "\n");
    const kcl::CompileResult compiled =
        engine_.compile({.inline_sources = {file}, .packages = resolver_.locator({.module = folder_.path()})});
    if (!compiled.module) return describe(compiled.findings.at(0), file);
    const kcl::RunResult result = compiled.module->run({});
    if (result.error) return describe(*result.error, file);
    require_places_in(result.documents.at(0), file);
    return result.documents.at(0);
  }

 private:
  std::string describe(const report::Finding& finding, FileId file) const {
    CHECK(finding.origin.file == file);
    for (const Related& place : finding.related) CHECK(place.origin.file == file);
    return fmt::format("{} {}: {} ({})", sources_.locate(finding.origin).line, finding.rule().text(), finding.message,
                       finding.fix);
  }

  static void require_places_in(const doc::Value& value, FileId file) {
    for (const Origin origin : {value.origin(), value.slot()}) REQUIRE((!origin || origin.file == file));
    for (const doc::Value& item : value.items()) require_places_in(item, file);
    for (const doc::Entry& entry : value.entries()) require_places_in(entry.value, file);
  }

  TemporaryFolder folder_;
  Sources sources_;
  schema::Catalog catalog_{sources_};
  kcl::Engine engine_{sources_};
  ProjectModels models_{sources_, folder_.path(), *this};
  kcl::PackageResolver resolver_{sources_.files(),
                                 {.offline = true, .stand_in = std::bind_front(&ProjectModels::stand_in, &models_)}};
};

constexpr const char* kThingSpec = R"(
  type: object
  required: [region]
  properties:
    region: {type: string, pattern: '^[a-z]+-\d$'}
    size: {type: integer, minimum: 1, maximum: 9, default: 3}
    type: {type: string, enum: [small, large], default: small}
    policies: {type: array, items: {type: string, enum: [a, b], maxLength: 3}, default: [a]}
    providerRef: {type: object, default: {name: default}, properties: {name: {type: string}}}
    rules: {type: array, items: {type: object, properties: {vpcId: {type: object, properties: {port: {x-kubernetes-int-or-string: true}}}}}}
    users: {type: object, additionalProperties: {type: object, properties: {admin: {type: boolean, default: false}}}}
    extra: {type: object, x-kubernetes-preserve-unknown-fields: true})";

std::string awkward_text(std::mt19937& random) {
  static const std::vector<std::string> kPieces = {"\"",     "'", "\\", "${", "}",   "$", "\n", "\r", "\t",
                                                   "\"\"\"", "#", " ",  "é",  "x41", "a", "-",  "{0}"};
  std::string text;
  for (std::size_t count = 1 + random() % 6; count > 0; --count) text += kPieces[random() % kPieces.size()];
  return text;
}

// The expected names are those that kcl-openapi v0.10 writes.
TEST_CASE("models: packages and schemas have the generator's names") {
  CHECK(model_package_of("rds.aws.m.upbound.io") == "io.upbound.awsm.rds");
  CHECK(model_package_of("m.upbound.io") == "io.upbound.m");
  CHECK(model_package_of("cert-manager.io") == "io.manager.cert");
  CHECK(go_name("vpcId items0") == "VpcIDItems0");
  CHECK(go_name("ec2.aws.m.upbound.io.v1beta1.VPCStatus") == "Ec2AwsmUpboundIoV1beta1VPCStatus");
  for (const std::string group : {"iam.aws.upbound.io", "helm.m.crossplane.io", "iam.m.upbound.io", "m.upbound.io",
                                  "mysql.sql.m.crossplane.io", "sql.gcp.upbound.io"}) {
    const std::vector<std::string> guesses = groups_of_model_package(model_package_of(group), {});
    CHECK_MESSAGE(std::count(guesses.begin(), guesses.end(), group) == 1, group);
  }

  ModelBench bench(test::yaml(kThingSpec));
  CHECK(
      bench.run("a = m.DbMyCloudIoV1ThingSpecRulesItems0VpcID {port = 1}\nb = m.DbMyCloudIoV1ThingSpecUsersAnon {}") ==
      test::yaml("{a: {port: 1}, b: {admin: false}}"));
}

TEST_CASE("models: defaults reach the output, but for that of an object with fields") {
  ModelBench bench(test::yaml(kThingSpec));
  CHECK(
      bench.run(R"(a = m.Thing {metadata.name = "t", spec = {region = "eu-1", extra.any = 1, users.ann = {}}})")["a"] ==
      test::yaml(R"({apiVersion: db.my-cloud.io/v1, kind: Thing, metadata: {name: t}, spec: {region: eu-1, size: 3,
                       type: small, policies: [a], extra: {any: 1}, users: {ann: {admin: false}}}})"));
}

TEST_CASE("models: what a model refuses is an error at the user's line") {
  ModelBench bench(test::yaml(kThingSpec));
  const auto fault = [&](std::string_view entries) {
    return bench.run(fmt::format("_x = 1\na = m.Thing {{spec = {{{}}}}}", entries)).str();
  };
  CHECK_CONTAINS(fault(R"(region = "eu-1", sise = 2)"), "3 kcl/");
  CHECK_CONTAINS(fault(R"(region = "eu-1", type = "huge")"), "3 kcl/type");
  CHECK_CONTAINS(fault("size = 2"), "region");
  CHECK_CONTAINS(fault(R"(region = "eu-1", size = 0)"), "3 kcl/runtime");
  CHECK_CONTAINS(fault(R"(region = "eu-1", size = 10)"), "`size` must be <= 9");
  CHECK_CONTAINS(fault(R"(region = "Europe")"), R"(`region` must match ^[a-z]+-\d$)");
  CHECK_CONTAINS(fault(R"(region = "eu-1", policies = ["long"])"), "each value in `policies` must have at most 3");
  // The generator drops the enum of a list's items.
  CHECK(fault(R"(region = "eu-1", policies = ["c"])").empty());
}

TEST_CASE("models: what cannot be generated is missing, and not wrong") {
  ModelBench bench;
  CHECK_CONTAINS(bench.run("a = m.Thng {}").str(), "2 kcl/missing-dependency");
  CHECK_CONTAINS(bench.run("a = m.Thng {}").str(), "did you mean `Thing`?");
  CHECK_CONTAINS(bench.run("a = m.DbMyCloudIoV1ThingSpecOther {}").str(), "2 kcl/missing-dependency");
  CHECK_CONTAINS(bench.run("import models.nothing\na = nothing.Thing {}").str(), "3 kcl/missing-dependency");
  CHECK(bench.run("import models.io.unused.v1\na = 1") == test::yaml("{a: 1}"));

  ModelBench unwritable(test::yaml("{type: object, properties: {'${x}': {type: string}}}"));
  CHECK_CONTAINS(unwritable.run("a = m.Thing {}").str(), "2 kcl/missing-dependency");
  ModelBench broken(test::yaml("{type: object, properties: {size: {type: integer, default: big}}}"));
  CHECK_CONTAINS(broken.run("a = m.Thing {}").str(), "2 kcl/uncertain-model");
}

TEST_CASE("models: a schema that is named by an attribute") {
  ModelBench bench(test::yaml(kThingSpec));
  CHECK(bench.run(R"(a = m.Thing.spec {region = "eu-1"})")["a"]["size"] == 3);
  CHECK(bench.run(R"(a = m.Thing.metadata {name = "t"})") == test::yaml("{a: {name: t}}"));
  CHECK(bench.run("schema X:\n    s: S\nschema S:\n    b: int = 2\na = X.s {}") == test::yaml("{a: {b: 2}}"));
}

TEST_CASE("models: any text of a schema stays text") {
  const std::vector<std::string> words = {"type", "if",  "schema", "None", "any", "check",
                                          "len",  "str", "regex",  "v1",   "1st"};
  std::mt19937 random(17);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (int round = 0; round < 60; ++round) {
    doc::Value schema = test::yaml("{type: object}");
    doc::Value expected = doc::Value::map();
    for (int field = 0; field < 4; ++field) {
      const std::string name =
          random() % 2 == 0 ? words[random() % words.size()] : replace_all(awkward_text(random), "${", "$ {");
      const std::string text = awkward_text(random);
      doc::Value property = doc::Value::map({{"type", "string"},
                                             {"default", text},
                                             {"description", awkward_text(random)},
                                             {"minLength", 1},
                                             {"pattern", "[\\s\\S\"']|\\$\\{"}});
      if (random() % 2 == 0) property.set("enum", doc::Value::list_of({awkward_text(random), text}));
      schema.edit("properties").set(name, property);
      expected.set(name, text);
    }
    INFO(doc::to_json(schema));
    const doc::Value output = ModelBench(schema).run("a = m.Thing {spec = {}}");
    INFO(output.str());
    CHECK(output["a"]["spec"] == expected);
  }
}

TEST_CASE("models: enums and bounds may be any scalar") {
  ModelBench bench(test::yaml(R"({type: object, properties: {
      a: {type: integer, enum: [-1, 2], default: -1}, b: {type: number, enum: [0.5, 2], default: 2, minimum: -1.5},
      c: {type: boolean, enum: [true], default: true}, d: {type: integer, maximum: 9223372036854775807, default: 1},
      e: {type: string, nullable: true, enum: [x, null], default: x}, f: {type: number, default: 1}}})"));
  CHECK(
      bench.run("a = m.Thing {spec = {}}") ==
      test::yaml("{a: {apiVersion: db.my-cloud.io/v1, kind: Thing, spec: {a: -1, b: 2, c: true, d: 1, e: x, f: 1}}}"));
}

TEST_CASE("models: Kubernetes' types") {
  ModelBench bench;
  CHECK(bench.run(R"(import models.io.k8s.api.apps.v1 as apps
import models.io.k8s.api.core.v1 as core
_web = core.Container {name = "web", resources.limits.cpu = "1"}
a = apps.Deployment {metadata.name = "web", spec.template.spec.containers = [_web]})")["a"] ==
        test::yaml(R"({apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {metadata: {},
                       spec: {containers: [{name: web, resources: {limits: {cpu: "1"}}}]}}}})"));
  CHECK_CONTAINS(bench.run("import models.io.k8s.api.core.v1\na = v1.Secret {dta = {}}").str(), "3 kcl/");
  CHECK_CONTAINS(bench.run("import models.io.k8s.api.core.v1\na = v1.Secrt {}").str(), "did you mean `Secret`?");
}

TEST_CASE("models: every Kubernetes type compiles") {
  std::map<std::string, std::string> declarations;
  for (const std::string_view type : schema::table_keys("type:")) {
    const std::size_t dot = type.rfind('.');
    if (type.starts_with("meta.")) continue;
    declarations[std::string(type.substr(0, dot))] += fmt::format("type T{0} = k.{0}\n", type.substr(dot + 1));
  }
  REQUIRE(declarations.size() > 20);
  ModelBench bench;
  for (const auto& [area, code] : declarations)
    CHECK(bench.run(fmt::format("import models.io.k8s.api.{} as k\n{}a = 1", area, code)) == test::yaml("{a: 1}"));
}

}  // namespace
}  // namespace crosscheck::compose
