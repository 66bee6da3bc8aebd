#include "schema/sources/provider_schemas.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "doc/object.h"
#include "schema/sources/known_providers.h"
#include "schema/sources/package_set.h"

namespace crosscheck::schema {
namespace {

constexpr std::string_view kAnyRelease = ">=v0.0.0";

std::string how_to_pin(const FetchedPackage& package) {
  return fmt::format("add `oci://{}:VERSION`, with your cluster's version, to `schemas` in crosscheck.yaml",
                     package.request.image);
}

/// A new cluster installs the highest release in a range, and an older cluster keeps what it has. Within one major
/// version releases only add, so what the highest refuses they all refuse. Across two they do not.
bool spans_majors(const FetchedPackage& package) {
  constexpr int kLate = 999999;
  const std::int64_t major = package.version().number(0);
  return package.request.is_range() && major > 0 && package.request.admits(fmt::format("v{}.{}.0", major - 1, kLate));
}

std::string doubt_about_package(const FetchedPackage& package) {
  const PackageRequest& request = package.request;
  if (request.standing == Standing::kGuessed) {
    return fmt::format("{}, {}, as the repository pins none", package.text(),
                       request.version == kAnyRelease ? "the newest release" : "the release of its family");
  }
  if (!package.release.git_tag.empty() && package.release.git_tag != package.release.version)
    return fmt::format("the git tag {}, as the registry does not serve {}", package.release.git_tag, package.text());
  if (spans_majors(package))
    return fmt::format("{}, though {} allows an older major version", package.text(), request.version);
  return {};
}

Candidate candidate_in(const FetchedPackage& package, std::string_view api_version, std::string_view kind) {
  Candidate candidate = choose_version(package.find(doc::group_of(api_version), kind), api_version);
  candidate.source = package.text();
  candidate.named_at = package.request.origin;
  candidate.doubt = doubt_about_package(package);
  candidate.remedy = how_to_pin(package);
  return candidate;
}

SchemaGap gap_of_failure(const FetchedPackage& package) {
  const bool is_guess = package.request.standing == Standing::kGuessed;
  const FetchFailure& failure = *package.failure;
  return {
      .source = package.request.version == kAnyRelease ? package.request.image : package.request.text(),
      .cause = (is_guess ? "the repository pins no release; " : "") + failure.cause,
      .remedy = is_guess && failure.kind == FetchFailure::Kind::kRefused ? how_to_pin(package) : failure.remedy,
      .is_failure = failure.kind != FetchFailure::Kind::kNotCached && failure.kind != FetchFailure::Kind::kMalformed};
}

/// From the releases of one package, of which the first is the one to name.
Resolution resolve_among(const std::vector<const FetchedPackage*>& releases, std::string_view api_version,
                         std::string_view kind) {
  std::vector<Candidate> candidates;
  candidates.reserve(releases.size());
  for (const FetchedPackage* package : releases) candidates.push_back(candidate_in(*package, api_version, kind));
  std::stable_partition(candidates.begin(), candidates.end(),
                        [](const Candidate& one) { return one.obstacle || one.definition; });
  std::stable_partition(candidates.begin(), candidates.end(),
                        [](const Candidate& one) { return one.definition != nullptr; });
  Resolution resolution{candidates.front()};
  if (resolution.definition) {
    resolution.rivals.assign(candidates.begin() + 1, candidates.end());
    for (Candidate& rival : resolution.rivals) {
      if (rival.definition || rival.obstacle) continue;
      rival.obstacle =
          Violation{.fault = Fault::kUnservedVersion, .path = {"kind"}, .value = kind, .message = "is not served"};
    }
    return resolution;
  }
  if (resolution.obstacle && resolution.doubt.empty()) return resolution;
  SchemaGap gap{.source = resolution.source};
  if (resolution.obstacle) {
    gap.cause = fmt::format("{} is not served at {}, going by {}", kind, api_version, resolution.doubt);
    gap.remedy = resolution.remedy;
  } else {
    gap.cause = fmt::format("that release has no kind {} in {}", kind, doc::group_of(api_version));
    gap.remedy = did_you_mean(kind, releases.front()->kinds_of(doc::group_of(api_version)));
    if (gap.remedy.empty()) gap.remedy = resolution.doubt.empty() ? "use a release that has it" : resolution.remedy;
  }
  return {.gap = std::move(gap)};
}

/// The releases of the package that should have the kind, by standing. Configurations may share a group, so it is the
/// first that has the kind, or else the group.
std::vector<const FetchedPackage*> releases_for(std::vector<const FetchedPackage*> packages, std::string_view group,
                                                std::string_view kind) {
  const bool is_well_known = provider_of_group(group).has_value();
  const FetchedPackage* holder = nullptr;
  bool holder_has_kind = false;
  std::erase_if(packages, [&](const FetchedPackage* package) {
    const std::vector<std::string> kinds = package->kinds_of(group);
    // A release from before the group was added is still the one that the cluster runs.
    const bool should_have_it =
        is_well_known && !package->failure && chance_of_defining(package->request, group) == Chance::kLikely;
    if (kinds.empty() && !should_have_it) return true;
    const bool has_kind = std::find(kinds.begin(), kinds.end(), kind) != kinds.end();
    if (holder == nullptr || (has_kind && !holder_has_kind)) holder = package;
    holder_has_kind = holder_has_kind || has_kind;
    return false;
  });
  std::erase_if(packages, [&](const FetchedPackage* one) { return one->request.name() != holder->request.name(); });
  return packages;
}

/// The packages of a family must all be of one release, so a guess takes that of a relative.
void follow_family(PackageRequest& guess, const std::vector<const FetchedPackage*>& relatives) {
  for (const FetchedPackage* relative : relatives) {
    const PackageRequest& request = relative->request;
    const bool is_malformed = relative->failure && relative->failure->kind == FetchFailure::Kind::kMalformed;
    if (is_malformed || !provider_named_by(request) || has_substring(request.version, "sha256:")) continue;
    guess.image = request.image.substr(0, request.image.size() - request.name().size()) + std::string(guess.name());
    guess.version = request.version;
    guess.is_constraint = request.is_constraint;
    return;
  }
}

}  // namespace

ProviderSchemas::ProviderSchemas(const CatalogOptions& options) : options_(options) {
  for (const std::string& location : options.locations) {
    if (!is_package_location(location)) continue;
    by_hand_.push_back(PackageRequest::parse(location, Standing::kByHand));
    require_well_formed(by_hand_.back());
  }
}

const PackageFetcher& ProviderSchemas::fetcher() const {
  return *fetcher_.get([&] {
    PackagePlan plan = options_.packages ? options_.packages() : PackagePlan();
    plan.requests.insert(plan.requests.begin(), by_hand_.begin(), by_hand_.end());
    return std::make_unique<PackageFetcher>(
        std::move(plan), FetchOptions{options_.cache, options_.offline, options_.refresh, options_.on_notice});
  });
}

const std::vector<FetchedPackage>& ProviderSchemas::packages() const {
  return packages_.get([&] { return fetch_package_set(fetcher(), Functions::kSkipped); });
}

std::vector<const FetchedPackage*> ProviderSchemas::packages_for(std::string_view group) const {
  if (options_.cache.empty()) return {};
  const auto has_chance = [&](const PackageRequest& request) {
    return !request.is_function && chance_of_defining(request, group) != Chance::kNone;
  };
  const std::vector<PackageRequest>& requests = fetcher().plan().requests;
  if (std::none_of(requests.begin(), requests.end(), has_chance)) return {};
  std::vector<const FetchedPackage*> found;
  for (const FetchedPackage& package : packages()) {
    if (has_chance(package.request)) found.push_back(&package);
  }
  return found;
}

Resolution ProviderSchemas::find_named(std::string_view api_version, std::string_view kind) const {
  const std::string_view group = doc::group_of(api_version);
  const std::vector<const FetchedPackage*> possible = packages_for(group);
  std::vector<const FetchedPackage*> releases = releases_for(possible, group, kind);
  const Standing standing = releases.empty() ? Standing::kGuessed : releases.front()->request.standing;
  std::erase_if(releases, [&](const FetchedPackage* one) { return one->request.standing != standing; });

  for (const FetchedPackage* package : possible) {
    if (package->failure && package->failure->kind != FetchFailure::Kind::kMalformed &&
        package->request.standing <= standing && chance_of_defining(package->request, group) == Chance::kLikely) {
      return {.gap = gap_of_failure(*package)};
    }
  }
  std::stable_sort(releases.begin(), releases.end(),
                   [](const FetchedPackage* a, const FetchedPackage* b) { return a->version() > b->version(); });
  return releases.empty() ? Resolution() : resolve_among(releases, api_version, kind);
}

std::optional<SchemaGap> ProviderSchemas::fault_for(std::string_view group) const {
  // Whichever package brings a provider, it has the release of its relatives.
  const std::string family = provider_of_group(group).value_or(KnownProvider()).family;
  const auto relatives = family.empty() ? std::vector<const FetchedPackage*>() : packages_for(family + ".upbound.io");
  const bool has_relative = std::any_of(relatives.begin(), relatives.end(), [](const FetchedPackage* one) {
    return !one->failure && provider_named_by(one->request);
  });
  for (const FetchedPackage* package : packages_for(group)) {
    if (!package->failure) continue;
    if (package->failure->kind == FetchFailure::Kind::kFault ||
        (!has_relative && may_bring_provider_of(package->request, group)) ||
        chance_of_defining(package->request, group) == Chance::kLikely)
      return gap_of_failure(*package);
  }
  return std::nullopt;
}

SchemaGap ProviderSchemas::gap_for(std::string_view group) const {
  std::vector<std::string> unfetched;
  for (const FetchedPackage* package : packages_for(group)) {
    if (!package->failure) continue;
    if (chance_of_defining(package->request, group) == Chance::kLikely) return gap_of_failure(*package);
    unfetched.emplace_back(package->request.name());
  }
  std::string cause = "no CRD or package of the repository defines it";
  if (!unfetched.empty()) {
    cause += fmt::format(", but {} could not be had",
                         unfetched.size() == 1 ? unfetched[0] : count_of(unfetched.size(), "package"));
  }
  return {std::string(group), cause,
          "add its CRDs, or its package as `oci://IMAGE:VERSION`, to `schemas` in crosscheck.yaml"};
}

const FetchedPackage* ProviderSchemas::guess_for(std::string_view group) const {
  const std::optional<KnownProvider> provider = provider_of_group(group);
  if (!provider || !options_.packages || options_.cache.empty()) return nullptr;
  if (!releases_for(packages_for(group), group, "").empty()) return nullptr;
  PackageRequest guess{.image = provider->image,
                       .version = std::string(kAnyRelease),
                       .standing = Standing::kGuessed,
                       .is_constraint = true};
  if (!provider->family.empty()) follow_family(guess, packages_for(provider->family + ".upbound.io"));
  return &guesses_.get(guess.text(), [&] { return fetcher().fetch({guess}).front(); });
}

Resolution ProviderSchemas::find_guessed(std::string_view api_version, std::string_view kind) const {
  const FetchedPackage* guess = guess_for(doc::group_of(api_version));
  if (guess == nullptr) return {};
  return guess->failure ? Resolution{.gap = gap_of_failure(*guess)} : resolve_among({guess}, api_version, kind);
}

}  // namespace crosscheck::schema
