#include "schema/sources/package_fetcher.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/parallel.h"
#include "base/text.h"
#include "schema/sources/cache.h"
#include "schema/sources/known_providers.h"
#include "schema/sources/package_content.h"
#include "schema/sources/version_range.h"

namespace crosscheck::schema {
namespace {

/// They wait for the network, so the number of cores does not matter.
constexpr unsigned kParallelDownloads = 6;

packages::PackageStore package_store_in(const fs::path& cache) { return packages::PackageStore(cache / "packages"); }

/// Whether the request will always stand for this release, unlike a range or a tag such as `latest`.
bool is_settled(const PackageRequest& request, const packages::Release& release) {
  return has_substring(request.version, "sha256:") ||
         (Semver::parse_whole(request.version) && (release.git_tag.empty() || release.git_tag == release.version));
}

std::optional<FetchFailure> fault_in_name(const PackageRequest& request) {
  if (has_substring(request.text(), "$") || has_substring(request.text(), "{{")) {
    return FetchFailure{FetchFailure::Kind::kMalformed, "its name holds a variable with no value",
                        "give the value with `--var`, or under `variables` in crosscheck.yaml"};
  }
  try {
    require_well_formed(request);
    return std::nullopt;
  } catch (const Error& error) {
    return FetchFailure{FetchFailure::Kind::kMalformed, error.what(), error.fix.empty() ? "correct it" : error.fix};
  }
}

}  // namespace

std::string FetchedPackage::text() const {
  return release.version.empty() || !request.is_range() ? request.text() : request.image + ":" + release.version;
}

Semver FetchedPackage::version() const { return Semver::parse_whole(release.version).value_or(Semver()); }

bool FetchedPackage::owns(std::string_view group) const {
  if (failure) return false;
  return release.git_tag.empty() || chance_of_defining(request, group) != Chance::kNone;
}

std::vector<std::string> FetchedPackage::kinds_of(std::string_view group) const {
  return owns(group) ? saved_kinds(folder, group) : std::vector<std::string>();
}

Definitions FetchedPackage::find(std::string_view group, std::string_view kind) const try {
  return owns(group) ? load_definitions(folder, group, kind).versions : Definitions();
} catch (Error& error) {
  error.fix = "delete " + folder.string();
  throw;
}

PackageFetcher::PackageFetcher(PackagePlan plan, FetchOptions options)
    : plan_(std::move(plan)),
      options_(std::move(options)),
      store_(package_store_in(options_.cache)),
      registry_({.http = schema_http_options(options_.offline), .credential_files = net::docker_config_files()}),
      git_tags_(schema_http_options(options_.offline), store_) {}

void PackageFetcher::tell(std::string_view notice) const {
  if (options_.on_notice) options_.on_notice(notice);
}

net::OciReference PackageFetcher::reference_for(const PackageRequest& request) const {
  return net::OciReference::parse(plan_.rewritten(request.is_range() ? request.image : request.text()),
                                  plan_.default_registry);
}

// With the rewrite in it, so that one repository's ImageConfig cannot decide what another gets.
std::string PackageFetcher::store_key(const PackageRequest& request) const {
  return fmt::format("{} {}{}", request.text(), reference_for(request).text(), request.is_range() ? " range" : "");
}

FetchedPackage PackageFetcher::stored(const PackageRequest& request, const packages::Release& release) const {
  const std::optional<fs::path> folder = store_.find(release.digest);
  if (!folder) throw Error("it was removed from the cache during the run");
  return {request, std::nullopt, release, *folder, dependencies_of_package(*folder)};
}

std::optional<FetchedPackage> PackageFetcher::without_network(const PackageRequest& request) const try {
  if (std::optional<FetchFailure> fault = fault_in_name(request)) return FetchedPackage{request, std::move(fault)};
  if (const auto locked = plan_.locked.find(request.text()); locked != plan_.locked.end()) {
    // A tool that raises versions may have rewritten the lock's tag and left its digest.
    const auto memory = store_.recall(store_key(request));
    const bool fits =
        !is_settled(request, locked->second) || (memory && memory->release.digest == locked->second.digest);
    if (fits && store_.find(locked->second.digest)) return stored(request, locked->second);
  } else if (const auto memory = store_.recall(store_key(request))) {
    const bool is_current = !options_.refresh && (memory->is_recent || is_settled(request, memory->release));
    if (is_current || options_.offline) return stored(request, memory->release);
  }
  // This fails at once, with the reason.
  if (options_.offline || mirrors_.forbids(reference_for(request).text())) return with_network(request);
  return std::nullopt;
} catch (const Error& error) {
  return FetchedPackage{request, FetchFailure::of(error)};
}

FetchedPackage PackageFetcher::with_network(const PackageRequest& request) const {
  const auto locked = plan_.locked.find(request.text());
  try {
    return stored(request, locked == plan_.locked.end() ? download(request) : download_locked(request, locked->second));
  } catch (const Error& error) {
    const bool may_be_stale = locked == plan_.locked.end() && !options_.refresh;
    if (const auto memory = store_.recall(store_key(request)); memory && may_be_stale)
      return stored(request, memory->release);
    FetchFailure failure = FetchFailure::of(error);
    if (locked != plan_.locked.end() && failure.kind == FetchFailure::Kind::kRefused)
      failure.remedy += "; if the locked digest is gone, run `crosscheck schema lock --update`";
    return {request, std::move(failure)};
  }
}

packages::Release PackageFetcher::download(const PackageRequest& request) const {
  packages::Release release;
  try {
    release = from_registry(request);
  } catch (const net::RegistryRefusal& refusal) {
    // A registry that is merely failing may well have other content than the tag.
    if (!refusal.is_final()) throw;
    std::optional<packages::Release> tagged;
    try {
      tagged = from_git_tag(request);
    } catch (const Error& error) {
      throw net::RegistryRefusal(refusal.status(),
                                 fmt::format("{}, and its git tag could not be had: {}", refusal.what(), error.what()),
                                 refusal.fix);
    }
    if (!tagged) throw;
    release = *tagged;
  }
  store_.remember(store_key(request), release);
  return release;
}

packages::Release PackageFetcher::download_locked(const PackageRequest& request,
                                                  const packages::Release& locked) const {
  std::string digest;
  if (is_settled(request, locked)) {
    digest = download(request).digest;
  } else if (locked.git_tag.empty()) {
    net::OciReference reference = reference_for(request);
    reference.digest = locked.digest;
    digest = pull(reference);
  } else if (const std::optional<KnownProvider> provider = provider_named_by(request)) {
    digest = git_tags_.fetch(provider->source, locked.git_tag);
  }
  if (digest != locked.digest) {
    throw Error(fmt::format("its content has not the digest that {} gives", packages::kLockFileName), {},
                "find out why, then run `crosscheck schema lock --update`");
  }
  return locked;
}

packages::Release PackageFetcher::from_registry(const PackageRequest& request) const {
  net::OciReference reference = reference_for(request);
  if (!request.is_range()) {
    try {
      return {reference.tag, pull(reference)};
    } catch (const net::RegistryRefusal& refusal) {
      // The constraint `1.0.0` is met by the tag `v1.0.0` too.
      if (!refusal.is_final() || !request.is_constraint || !Semver::parse_whole(request.version)) throw;
    }
    reference.tag.clear();
  }
  const std::optional<std::string> tag = highest_in_range(
      request.version, registry_tags_.get(reference.text(), [&] { return registry_.tags(reference); }));
  if (!tag) {
    throw net::RegistryRefusal(404, fmt::format("{} has no version that fits {}", reference.text(), request.version),
                               "check the name and the version");
  }
  reference.tag = *tag;
  return {*tag, pull(reference)};
}

std::optional<packages::Release> PackageFetcher::from_git_tag(const PackageRequest& request) const {
  const std::optional<KnownProvider> provider = provider_named_by(request);
  const std::optional<Semver> version = Semver::parse_whole(request.version);
  if (!provider || (!version && !request.is_range())) return std::nullopt;
  const std::vector<std::string>& tags = git_tags_.list(provider->source);
  std::optional<std::string> tag = highest_in_range(request.version, tags);
  const std::string wanted = tag.value_or(request.version);
  // Upbound publishes patch releases that have no public tag.
  if (!tag && version && request.identity().starts_with("upbound/"))
    tag =
        highest_in_range(fmt::format(">={}.{}.0, <={}", version->number(0), version->number(1), version->text()), tags);
  if (!tag) return std::nullopt;
  return packages::Release{wanted, git_tags_.fetch(provider->source, *tag), *tag};
}

std::string PackageFetcher::pull(const net::OciReference& reference) const {
  const net::OciManifest manifest = registry_.manifest(reference);
  store_.keep(manifest.digest, [&](const fs::path& folder) { unpack_image(registry_, reference, manifest, folder); });
  return manifest.digest;
}

std::vector<FetchedPackage> PackageFetcher::fetch(const std::vector<PackageRequest>& requests) const {
  std::vector<FetchedPackage> fetched(requests.size());
  std::vector<std::size_t> missing;
  for (std::size_t i = 0; i < requests.size(); ++i) {
    if (std::optional<FetchedPackage> known = without_network(requests[i])) {
      fetched[i] = std::move(*known);
    } else {
      missing.push_back(i);
      tell("Downloading the schemas of " + requests[i].text());
    }
  }
  parallel_for(
      missing.size(), [&](std::size_t i) { fetched[missing[i]] = with_network(requests[missing[i]]); },
      kParallelDownloads);
  return fetched;
}

void clear_downloads(const fs::path& cache) {
  package_store_in(cache).clear();
  forget_downloads(cache);
}

}  // namespace crosscheck::schema
