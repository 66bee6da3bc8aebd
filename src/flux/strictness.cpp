#include "flux/strictness.h"

#include <re2/re2.h>

#include <optional>

#include "base/text.h"
#include "doc/json.h"
#include "doc/object.h"

namespace crosscheck::flux {
namespace {

// Nothing if the object does not say.
std::optional<bool> installs_strict_flux(const doc::Value& object) {
  struct Sign {
    const char* pattern;
    int first_strict_minor;
  };
  constexpr Sign kSigns[] = {
      {R"(kustomize-controller:v1\.(\d+)\.)", 9},
      {R"(fluxcd/flux-manifests".*"tag":"v2\.(\d+)\.)", 9},
      {R"("tag":"v2\.(\d+)\..*fluxcd/flux-manifests")", 9},
      {R"("distribution":\{[^}]*"version":"v?2\.(\d+)\.)", 9},
      // The operator takes the newest Flux that its manifests hold.
      {R"(flux-operator-manifests:v0\.(\d+)\.)", 53},
  };
  const std::string text = doc::to_json(object["spec"]);
  if (has_substring(text, "StrictPostBuildSubstitutions="))
    return has_substring(text, "StrictPostBuildSubstitutions=true");
  for (const Sign& sign : kSigns) {
    int minor = 0;
    if (RE2::PartialMatch(text, RE2(sign.pattern), &minor)) return minor >= sign.first_strict_minor;
  }
  const bool is_instance = doc::kind_of(object) == "FluxInstance" || object["spec"]["values"]["instance"].has("sync");
  return is_instance ? std::optional(true) : std::nullopt;
}

}  // namespace

bool is_substitution_strict(const std::vector<doc::Value>& installers) {
  bool is_any_lenient = false;
  for (const doc::Value& installer : installers) {
    const std::optional<bool> is_strict = installs_strict_flux(installer);
    if (is_strict.value_or(false)) return true;
    is_any_lenient |= is_strict.has_value();
  }
  return !is_any_lenient;
}

}  // namespace crosscheck::flux
