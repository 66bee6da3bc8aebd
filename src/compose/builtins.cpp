#include "compose/builtins.h"

#include "doc/object.h"

namespace crosscheck::compose {
namespace {

/// `NAME` or `NAME:TAG`.
std::string_view last_segment(std::string_view package) {
  package = package.substr(0, package.find('@'));
  return package.substr(package.rfind('/') + 1);
}

}  // namespace

std::string_view package_name(std::string_view package) {
  const std::string_view segment = last_segment(package);
  return segment.substr(0, segment.find(':'));
}

const Builtin* builtin_for_package(std::string_view package) {
  const std::string_view name = package_name(package);
  for (const Builtin* builtin : kBuiltins) {
    if (name == builtin->name) return builtin;
  }
  return nullptr;
}

const Builtin* builtin_for_input(const doc::Value& input) {
  const std::string_view group = doc::group_of(doc::api_version_of(input));
  for (const Builtin* builtin : kBuiltins) {
    if (group == builtin->input_group) return builtin;
  }
  return nullptr;
}

std::optional<Release> pinned_release(std::string_view package) {
  const std::string_view segment = last_segment(package);
  const std::size_t colon = segment.find(':');
  return colon == std::string_view::npos ? std::nullopt : Release::parse(segment.substr(colon + 1));
}

kcl::Version kcl_version_of(std::optional<Release> function_kcl) {
  if (!function_kcl || *function_kcl == Release{} || *function_kcl > Release{0, 12, 3}) return kcl::kLatestVersion;
  return *function_kcl == Release{0, 12, 3} ? kcl::Version::k0_12_5 : kcl::Version::k0_12_3;
}

}  // namespace crosscheck::compose
