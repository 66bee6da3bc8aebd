#include "checks/flux/flux_crds.h"

#include <algorithm>

#include "base/files.h"
#include "doc/object.h"
#include "support/check.h"

namespace crosscheck::checks {
namespace {

// Ours may have more, since it covers several releases.
void check_covers(const doc::Value& ours, const doc::Value& real, const std::string& path) {
  INFO(path);
  CHECK(ours["type"] == real["type"]);
  for (const doc::Value& choice : ours.has("enum") ? real["enum"].items() : doc::List())
    CHECK(std::count(ours["enum"].items().begin(), ours["enum"].items().end(), choice) == 1);
  for (const doc::Value& name : ours["required"].items())
    CHECK(std::count(real["required"].items().begin(), real["required"].items().end(), name) == 1);
  for (const doc::Entry& field : real["properties"].entries())
    check_covers(ours["properties"][field.key], field.value, path + '.' + field.key);
  if (real.has("items")) check_covers(ours["items"], real["items"], path + "[]");
}

}  // namespace

TEST_CASE("the schemas of Flux's kinds accept every field of the real CRDs" *
          doctest::skip(environment_variable("CROSSCHECK_TEST_CRDS").empty())) {
  const auto spec_of = [](const doc::Value& version) {
    return version["schema"]["openAPIV3Schema"]["properties"]["spec"];
  };
  int compared = 0;
  for (const fs::path& file : list_files(environment_variable("CROSSCHECK_TEST_CRDS"), false)) {
    if (!has_substring(file.filename().string(), "fluxcd.io")) continue;
    const doc::Value real = doc::parse_yaml(read_file(file)).at(0)["spec"];
    for (const doc::Value& version : real["versions"].items()) {
      for (const FluxKind& kind : flux_kinds()) {
        if (real["names"]["kind"] != kind.kind || version["name"] != doc::version_of(kind.api_version)) continue;
        check_covers(spec_of(crd_of(kind)["spec"]["versions"].at(0)), spec_of(version), std::string(kind.kind));
        ++compared;
      }
    }
  }
  CHECK(compared > 0);
}

}  // namespace crosscheck::checks
