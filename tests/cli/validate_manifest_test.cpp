#include "support/check.h"
#include "support/platform.h"

namespace crosscheck::test {
namespace {

constexpr const char* kWrappingCode = "apis/database/kcl/main.k";

}  // namespace

TEST_CASE_FIXTURE(Platform, "validate: the manifest of an Object is checked, at its own line") {
  edit(kWrappingCode, "items = [_instance]", R"kcl(_settings = {
    apiVersion = "kubernetes.m.crossplane.io/v1alpha1"
    kind = "Object"
    metadata.annotations = {"krm.kcl.dev/composition-resource-name" = "settings"}
    spec.forProvider.manifest = {
        apiVersion = "v1"
        kind = "ConfigMap"
        metadata.namespace = _xr.metadata.namespace
        data = {size = _spec.size}
    }
}
items = [_instance, _settings])kcl");
  CHECK(report()["missingSchemas"].has("kubernetes.m.crossplane.io/v1alpha1 Object"));
  CHECK(not_passing(report()) == "schema:unchecked");
  const std::string place = edit(kWrappingCode, "data = {size", "datta = {size");
  const doc::Value result = report();
  CHECK(result["ok"] == false);
  CHECK(places_of(result, "schema/unknown-field") == place);
}

TEST_CASE_FIXTURE(Platform, "validate: a label is checked on a kind with no schema, unless it holds a variable") {
  const std::string place =
      edit(kWrappingCode, "name = _xr.metadata.name", "name = _xr.metadata.name\n        labels.team = \"Team A\"");
  const doc::Value result = report();
  CHECK(result["ok"] == false);
  CHECK(places_of(result, "schema/metadata") == place);
  edit(kWrappingCode, "\"Team A\"", "\"$\" + \"{team}\"");
  CHECK(report()["ok"] == true);
}

}  // namespace crosscheck::test
