#include "schema/sources/known_providers.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace crosscheck::schema {
namespace {

struct ProviderRow {
  /// Its groups are this and its subdomains.
  std::string_view domain;
  std::string_view image;
  std::string_view source;
};

constexpr std::array<std::string_view, 3> kFamilies = {"aws", "azure", "gcp"};

constexpr ProviderRow kProviders[] = {
    {"kubernetes.crossplane.io", "xpkg.crossplane.io/crossplane-contrib/provider-kubernetes",
     "crossplane-contrib/provider-kubernetes"},
    {"helm.crossplane.io", "xpkg.crossplane.io/crossplane-contrib/provider-helm", "crossplane-contrib/provider-helm"},
    {"aws.crossplane.io", "xpkg.upbound.io/crossplane-contrib/provider-aws", "crossplane-contrib/provider-aws"},
    {"gitlab.crossplane.io", "xpkg.upbound.io/crossplane-contrib/provider-gitlab",
     "crossplane-contrib/provider-gitlab"},
    {"http.crossplane.io", "xpkg.upbound.io/crossplane-contrib/provider-http", "crossplane-contrib/provider-http"},
    {"keycloak.crossplane.io", "xpkg.upbound.io/crossplane-contrib/provider-keycloak",
     "crossplane-contrib/provider-keycloak"},
    {"nop.crossplane.io", "xpkg.upbound.io/crossplane-contrib/provider-nop", "crossplane-contrib/provider-nop"},
    {"sql.crossplane.io", "xpkg.upbound.io/crossplane-contrib/provider-sql", "crossplane-contrib/provider-sql"},
    {"grafana.crossplane.io", "xpkg.upbound.io/grafana/provider-grafana", "grafana/crossplane-provider-grafana"},
    {"azuread.upbound.io", "xpkg.upbound.io/upbound/provider-azuread", "crossplane-contrib/provider-upjet-azuread"},
    {"github.upbound.io", "ghcr.io/crossplane-contrib/provider-upjet-github",
     "crossplane-contrib/provider-upjet-github"},
    {"opentofu.upbound.io", "xpkg.upbound.io/upbound/provider-opentofu", "upbound/provider-opentofu"},
    {"tf.upbound.io", "xpkg.upbound.io/upbound/provider-terraform", "crossplane-contrib/provider-terraform"},
    {"vault.upbound.io", "xpkg.upbound.io/upbound/provider-vault", "upbound/provider-vault"},
};

/// A namespaced kind's group has `.m.` in it.
std::string without_scope_mark(std::string_view group) { return replace_all(group, ".m.", "."); }

KnownProvider family_member(std::string_view name, std::string_view family) {
  return {fmt::format("xpkg.crossplane.io/crossplane-contrib/{}", name),
          fmt::format("crossplane-contrib/provider-upjet-{}", family), std::string(family)};
}

std::string_view owner_of(const PackageRequest& request) {
  return request.identity().substr(0, request.identity().find('/'));
}

/// Two providers are called `provider-aws`: Upbound's whole family in one package, and an older one with other groups.
bool is_whole_family(const PackageRequest& request, std::string_view family) {
  return request.name() == fmt::format("provider-upjet-{}", family) ||
         (request.name() == fmt::format("provider-{}", family) && owner_of(request) == "upbound");
}

/// Whether each word after `provider-` is in the group, as for provider-cloudflare-dns and dns.cloudflare.example.org.
bool is_named_after(std::string_view name, std::string_view group) {
  constexpr std::string_view kPrefix = "provider-";
  const std::size_t start = name.find(kPrefix);
  if (start == std::string_view::npos) return false;
  const std::vector<std::string_view> words = split(name.substr(start + kPrefix.size()), '-');
  return std::all_of(words.begin(), words.end(), [&](std::string_view word) {
    return word == "upjet" || word == "family" || word == "xpkg" || has_substring(group, word);
  });
}

}  // namespace

bool is_family_root(std::string_view group, std::string_view family) {
  return without_scope_mark(group) == fmt::format("{}.upbound.io", family);
}

std::optional<KnownProvider> provider_of_group(std::string_view group) {
  const std::string plain = without_scope_mark(group);
  for (const std::string_view family : kFamilies) {
    if (is_family_root(group, family)) return family_member(fmt::format("provider-family-{}", family), family);
    const std::size_t dot = plain.find('.');
    if (dot != std::string::npos && is_family_root(plain.substr(dot + 1), family))
      return family_member(fmt::format("provider-{}-{}", family, plain.substr(0, dot)), family);
  }
  for (const ProviderRow& row : kProviders) {
    if (plain == row.domain || plain.ends_with(fmt::format(".{}", row.domain)))
      return KnownProvider{std::string(row.image), std::string(row.source)};
  }
  return std::nullopt;
}

std::optional<KnownProvider> provider_named_by(const PackageRequest& request) {
  const bool is_official = owner_of(request) == "crossplane-contrib" || owner_of(request) == "upbound";
  for (const std::string_view family : kFamilies) {
    if (is_official &&
        (is_whole_family(request, family) || request.name() == fmt::format("provider-family-{}", family) ||
         request.name().starts_with(fmt::format("provider-{}-", family)))) {
      return family_member(request.name(), family);
    }
  }
  for (const ProviderRow& row : kProviders) {
    if (row.image.ends_with(fmt::format("/{}", is_official ? request.name() : request.identity())))
      return KnownProvider{std::string(row.image), std::string(row.source)};
  }
  return std::nullopt;
}

bool may_bring_provider_of(const PackageRequest& request, std::string_view group) {
  return provider_of_group(group) && !provider_named_by(request) &&
         (!has_substring(request.name(), "provider-") || is_named_after(request.name(), group));
}

Chance chance_of_defining(const PackageRequest& request, std::string_view group) {
  const std::optional<KnownProvider> named = provider_named_by(request);
  const std::optional<KnownProvider> wanted = provider_of_group(group);
  if (!wanted) {
    if (named) return Chance::kNone;
    return is_named_after(request.name(), group) ? Chance::kLikely : Chance::kUnknown;
  }
  if (named && named->source != wanted->source) return Chance::kNone;
  if (wanted->image.ends_with(fmt::format("/{}", request.name())) || is_whole_family(request, wanted->family))
    return Chance::kLikely;
  return !named || is_family_root(group, wanted->family) ? Chance::kUnknown : Chance::kNone;
}

}  // namespace crosscheck::schema
