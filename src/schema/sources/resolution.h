#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/catalog.h"
#include "schema/definition.h"

namespace crosscheck::schema {

/// What one source has for a kind at a version.
struct Candidate {
  std::shared_ptr<const Definition> definition;
  /// Why objects cannot be checked against one, though the kind is known.
  std::optional<Violation> obstacle;
  /// The package, and where the repository names it.
  std::string source = {};
  Origin named_at = {};
  /// Why the cluster may have another schema, and how to settle that. Empty if it has this one.
  std::string doubt = {};
  std::string remedy = {};
};

/// The version that is served, or else an obstacle. Neither if there are no definitions.
Candidate choose_version(const Definitions& definitions, std::string_view api_version);

/// The answer for a kind at a version.
struct Resolution : Candidate {
  /// The other releases of the same package that the repository names.
  std::vector<Candidate> rivals = {};
  /// Why there is no definition. Beside one, why a better one could not be had.
  std::optional<SchemaGap> gap = {};
};

/// What is wrong with an object whose kind has a definition; `admit` checks it against one. A mismatch is a refusal
/// only if every release that may be installed refuses the object.
Violations weigh_violations(const Resolution& resolution, const std::function<Violations(const Definition&)>& admit);

}  // namespace crosscheck::schema
