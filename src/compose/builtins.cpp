#include "compose/builtins.h"

#include <algorithm>
#include <array>

#include "doc/object.h"

namespace crosscheck::compose {
namespace {

struct BuiltinRow {
  Builtin builtin;
  std::string_view name;
  std::string_view input_group;
};

constexpr std::array kBuiltinRows = {
    BuiltinRow{Builtin::kKcl, "function-kcl", "krm.kcl.dev"},
    BuiltinRow{Builtin::kEnvironmentConfigs, "function-environment-configs", "environmentconfigs.fn.crossplane.io"},
    BuiltinRow{Builtin::kAutoReady, "function-auto-ready", "autoready.fn.crossplane.io"},
    BuiltinRow{Builtin::kPatchAndTransform, "function-patch-and-transform", "pt.fn.crossplane.io"},
    BuiltinRow{Builtin::kGoTemplating, "function-go-templating", "gotemplating.fn.crossplane.io"},
    BuiltinRow{Builtin::kExtraResources, "function-extra-resources", "extra-resources.fn.crossplane.io"},
};

/// `NAME` or `NAME:TAG`.
std::string_view last_segment(std::string_view package) {
  package = package.substr(0, package.find('@'));
  return package.substr(package.rfind('/') + 1);
}

}  // namespace

std::string_view builtin_name(Builtin builtin) { return kBuiltinRows[static_cast<std::size_t>(builtin)].name; }

std::optional<Builtin> builtin_for_package(std::string_view package) {
  const std::string_view segment = last_segment(package);
  const std::string_view name = segment.substr(0, segment.find(':'));
  for (const BuiltinRow& row : kBuiltinRows) {
    if (name == row.name) return row.builtin;
  }
  return std::nullopt;
}

std::optional<Builtin> builtin_for_input(const doc::Value& input) {
  const std::string_view group = doc::group_of(doc::api_version_of(input));
  for (const BuiltinRow& row : kBuiltinRows) {
    if (group == row.input_group) return row.builtin;
  }
  return std::nullopt;
}

std::optional<Release> pinned_release(std::string_view package) {
  const std::string_view segment = last_segment(package);
  const std::size_t colon = segment.find(':');
  return colon == std::string_view::npos ? std::nullopt : Release::parse(segment.substr(colon + 1));
}

kcl::Version kcl_version_of(std::optional<Release> function_kcl) {
  if (!function_kcl || *function_kcl > Release{0, 12, 3}) return kcl::kLatestVersion;
  return *function_kcl == Release{0, 12, 3} ? kcl::Version::k0_12_5 : kcl::Version::k0_12_3;
}

bool is_inline_kcl_source(std::string_view source) {
  constexpr std::array<std::string_view, 9> kPlaces = {
      "oci://", "/", ".", "http://", "https://", "git::", "github.com", "gitlab.com/", "bitbucket.org/"};
  return std::none_of(kPlaces.begin(), kPlaces.end(),
                      [&](std::string_view place) { return source.starts_with(place); });
}

}  // namespace crosscheck::compose
