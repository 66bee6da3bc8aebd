#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "compose/crossplane_version.h"
#include "compose/protocol.h"
#include "doc/value.h"
#include "kcl/version.h"

/// Which functions are built in, and how a step is matched to one.
namespace crosscheck::compose {

struct StepRun;

/// A function that crosscheck runs itself. Each is defined in its own file under `functions/`.
struct Builtin {
  /// What a step's input says of the code to run.
  struct Source {
    doc::Value place;        ///< A path or a URL.
    doc::Value inline_code;  ///< If there is no place.
  };

  std::string_view name;  ///< Of its package.
  std::string_view input_group;
  /// The releases that it reproduces: the last patch of each minor version, oldest first.
  std::span<const Release> releases;
  Response (*run)(const Request&, StepRun&) = nullptr;
  /// Null for a function whose input is all that it needs.
  Source (*source_of)(const doc::Value& input) = nullptr;
};

extern const Builtin kKcl, kEnvironmentConfigs, kAutoReady, kPatchAndTransform, kGoTemplating, kExtraResources,
    kSequencer, kCelFilter, kStatusTransformer, kCidr;
inline constexpr std::array kBuiltins = {
    &kKcl,       &kEnvironmentConfigs, &kAutoReady, &kPatchAndTransform, &kGoTemplating, &kExtraResources, &kSequencer,
    &kCelFilter, &kStatusTransformer,  &kCidr};

/// `function-kcl` for `xpkg.crossplane.io/crossplane-contrib/function-kcl:v0.12.1`.
std::string_view package_name(std::string_view package);

/// The built-in for a Function's `spec.package`, from any registry, or null.
const Builtin* builtin_for_package(std::string_view package);

/// The built-in that reads an input of this `apiVersion`, or null.
const Builtin* builtin_for_input(const doc::Value& input);

/// The release that a package reference pins, if its tag is a version.
std::optional<Release> pinned_release(std::string_view package);

/// The first release of function-kcl that puts `name` into `option("params")`; zero for a name that all or none do.
Release first_release_with_param(std::string_view name);

/// The same for function-go-templating, and a field at the top of the request.
Release first_release_with_request_field(std::string_view name);

/// The KCL engine inside a release of function-kcl; the latest when nothing is pinned.
kcl::Version kcl_version_of(std::optional<Release> function_kcl);

}  // namespace crosscheck::compose
