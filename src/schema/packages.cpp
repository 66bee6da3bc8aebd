#include "schema/packages.h"

#include <fmt/core.h>

#include "base/semver.h"
#include "base/text.h"
#include "doc/object.h"
#include "net/oci.h"
#include "schema/sources/version_range.h"

namespace crosscheck::schema {
namespace {

void add_dependency(const doc::Value& dependency, std::vector<PackageRequest>& requests) {
  for (const std::string_view key : {"package", "configuration", "provider", "function"}) {
    if (!dependency[key].is_string()) continue;
    PackageRequest request = PackageRequest::parse(dependency[key].str(), Standing::kPinned, dependency[key].place());
    if (!dependency["version"].str().empty()) {
      request.version = dependency["version"].str();
      request.is_constraint = true;
    }
    if (request.is_range() || request.version.empty()) request.standing = Standing::kRange;
    request.is_function = key == "function" || dependency["kind"].str() == "Function";
    requests.push_back(std::move(request));
  }
}

}  // namespace

PackageRequest PackageRequest::parse(std::string_view text, Standing standing, Origin origin) {
  const std::string whole = replace_all(trim(text).substr(is_package_location(text) ? 6 : 0), "?tag=", ":");
  const std::size_t end = whole.find_first_of(":@", whole.rfind('/') + 1);
  return {.image = whole.substr(0, end),
          .version = end == std::string::npos ? "" : whole.substr(end + 1),
          .standing = standing,
          .origin = origin};
}

std::string PackageRequest::text() const {
  return version.empty() ? image : image + (net::is_oci_digest(version) ? "@" : ":") + version;
}

bool PackageRequest::is_range() const {
  // To a Provider, `v1` is a tag.
  return is_version_range(version) && (is_constraint || !Semver::parse(version, Semver::Syntax::kBound));
}

bool PackageRequest::admits(std::string_view tag) const {
  try {
    const bool is_semantic = is_range() || (is_constraint && Semver::parse(version, Semver::Syntax::kShort));
    return is_semantic ? highest_in_range(version, {std::string(tag)}).has_value() : tag == version;
  } catch (const Error&) {
    return false;
  }
}

std::string_view PackageRequest::name() const { return std::string_view(image).substr(image.rfind('/') + 1); }

std::string_view PackageRequest::identity() const {
  const std::size_t last = image.rfind('/');
  return std::string_view(image).substr(last == std::string::npos || last == 0 ? 0 : image.rfind('/', last - 1) + 1);
}

void PackagePlan::add(const doc::Value& object) {
  const std::string_view group = doc::group_of(doc::api_version_of(object));
  const doc::Value& spec = object["spec"];
  if (group == "pkg.crossplane.io") {
    if (const doc::Value& package = spec["package"]; package.is_string()) {
      requests.push_back(PackageRequest::parse(package.str(), Standing::kPinned, package.place()));
      requests.back().is_function = doc::kind_of(object) == "Function";
    }
    const std::string& replacement = spec["rewriteImage"]["prefix"].str();
    for (const doc::Value& match : spec["matchImages"].items()) {
      if (!replacement.empty()) rewrites.push_back({match["prefix"].str(), replacement});
    }
  } else if (group == "meta.pkg.crossplane.io" || group == "meta.dev.upbound.io" || group == "dev.crossplane.io") {
    for (const doc::Value& dependency : spec["dependsOn"].items()) add_dependency(dependency, requests);
    for (const doc::Value& dependency : spec["dependencies"].items()) add_dependency(dependency["xpkg"], requests);
  }
}

std::string PackagePlan::rewritten(std::string_view image) const {
  const ImageRewrite none;
  const ImageRewrite* longest = &none;
  for (const ImageRewrite& rewrite : rewrites) {
    if (image.starts_with(rewrite.prefix) && rewrite.prefix.size() > longest->prefix.size()) longest = &rewrite;
  }
  return longest->replacement + std::string(image.substr(longest->prefix.size()));
}

void require_well_formed(const PackageRequest& request) try {
  net::OciReference::parse(request.is_range() ? request.image : request.text());
  if (request.is_range()) highest_in_range(request.version, {"v0.0.0"});
} catch (Error& error) {
  error.origin = request.origin;
  throw;
}

}  // namespace crosscheck::schema
