#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "compose/crossplane_version.h"
#include "doc/value.h"
#include "kcl/version.h"

/// Which functions are built in, and how a step is matched to one.
namespace crosscheck::compose {

enum class Builtin : std::uint8_t {
  kKcl,
  kEnvironmentConfigs,
  kAutoReady,
  kPatchAndTransform,
  kGoTemplating,
  kExtraResources,
};

/// `function-kcl`, and so on.
std::string_view builtin_name(Builtin builtin);

/// The built-in for a Function's `spec.package`, from any registry.
std::optional<Builtin> builtin_for_package(std::string_view package);

/// The built-in that reads an input of this `apiVersion`.
std::optional<Builtin> builtin_for_input(const doc::Value& input);

/// The release that a package reference pins, if its tag is a version.
std::optional<Release> pinned_release(std::string_view package);

/// The KCL engine inside a release of function-kcl; the latest when nothing is pinned.
kcl::Version kcl_version_of(std::optional<Release> function_kcl);

/// Whether a step's `source` is KCL code rather than a place to find it.
bool is_inline_kcl_source(std::string_view source);

}  // namespace crosscheck::compose
