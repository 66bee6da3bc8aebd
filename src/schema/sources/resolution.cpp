#include "schema/sources/resolution.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "doc/object.h"

namespace crosscheck::schema {
namespace {

/// The rules for metadata are the API server's, whatever the schema.
bool is_schema_mismatch(const Violation& violation) {
  const bool is_in_metadata = !violation.path.empty() && violation.path[0].key == "metadata";
  return is_refusal(violation) && !is_in_metadata;
}

bool has_mismatch(const Violations& violations) {
  return std::any_of(violations.begin(), violations.end(), is_schema_mismatch);
}

Violations doubted(Violations violations, std::string_view doubt, const std::string& remedy) {
  for (Violation& violation : violations) {
    if (!is_schema_mismatch(violation)) continue;
    violation.conditional = true;
    violation.message += fmt::format(" (going by {})", doubt);
    if (violation.fix.empty()) violation.fix = remedy;
  }
  return violations;
}

}  // namespace

Candidate choose_version(const Definitions& definitions, std::string_view api_version) {
  std::vector<std::string> served;
  for (const auto& definition : definitions) {
    if (!definition->served) continue;
    if (definition->version == doc::version_of(api_version)) return {definition, {}};
    served.push_back(fmt::format("`{}/{}`", definition->group, definition->version));
  }
  if (definitions.empty()) return {};
  return {nullptr,
          Violation{.fault = Fault::kUnservedVersion,
                    .path = {"apiVersion"},
                    .value = api_version,
                    .message = fmt::format("is {}, at which {} is not served", api_version, definitions[0]->kind),
                    .fix = served.empty() ? "" : "use " + join(served, " or "),
                    .rule_origin = definitions[0]->origin}};
}

Violations weigh_violations(const Resolution& resolution, const std::function<Violations(const Definition&)>& admit) {
  Violations violations = admit(*resolution.definition);
  const Candidate* refuser = has_mismatch(violations) ? &resolution : nullptr;
  const Candidate* accepter = refuser == nullptr ? &resolution : nullptr;
  bool is_sure = resolution.doubt.empty();
  for (const Candidate& rival : resolution.rivals) {
    Violations others = rival.definition ? admit(*rival.definition) : Violations{*rival.obstacle};
    is_sure = is_sure || rival.doubt.empty();
    if (!has_mismatch(others)) {
      if (accepter == nullptr) accepter = &rival;
    } else if (refuser == nullptr) {
      refuser = &rival;
      std::copy_if(others.begin(), others.end(), std::back_inserter(violations), is_schema_mismatch);
    }
  }
  if (refuser == nullptr) return violations;
  if (accepter != nullptr) {
    return doubted(std::move(violations),
                   fmt::format("{}; the repository also names {}, which accepts it", refuser->source, accepter->source),
                   "to go by one release, name it under `schemas` in crosscheck.yaml");
  }
  if (is_sure) return violations;
  violations = doubted(std::move(violations), resolution.doubt, resolution.remedy);
  // The repository says which schema would decide it, so this must not pass as a warning.
  if (resolution.gap) {
    violations.push_back(
        {.fault = Fault::kUnchecked,
         .message = fmt::format("was not checked against {}: {}", resolution.gap->source, resolution.gap->cause),
         .fix = resolution.gap->remedy});
  }
  return violations;
}

}  // namespace crosscheck::schema
