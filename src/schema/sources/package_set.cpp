#include "schema/sources/package_set.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

namespace crosscheck::schema {
namespace {

class SetFetcher {
 public:
  SetFetcher(const PackageFetcher& fetcher, Functions functions) : fetcher_(fetcher), functions_(functions) {}

  std::vector<FetchedPackage> run() && {
    // Standing by standing, so that a request that a stronger one settles is never downloaded.
    for (const Standing standing : {Standing::kByHand, Standing::kPinned, Standing::kRange}) {
      std::vector<PackageRequest> wave = fetcher_.plan().requests;
      std::erase_if(wave, [&](const PackageRequest& request) { return request.standing != standing; });
      fetch_wave(wave);
    }
    while (!inherited_.empty()) fetch_wave(std::exchange(inherited_, {}));
    drop_settled_ranges();
    std::stable_sort(set_.begin(), set_.end(), [](const FetchedPackage& a, const FetchedPackage& b) {
      const auto rank = [](const FetchedPackage& one) {
        return std::tuple(one.request.standing, one.request.is_constraint);
      };
      return rank(a) != rank(b) ? rank(a) < rank(b) : a.version() > b.version();
    });
    return std::move(set_);
  }

 private:
  void fetch_wave(const std::vector<PackageRequest>& requests) {
    std::vector<PackageRequest> wanted;
    for (const PackageRequest& request : requests) {
      const bool is_skipped = request.is_function && functions_ == Functions::kSkipped;
      if (!is_skipped && seen_.insert(request.text()).second && !is_overruled(request)) wanted.push_back(request);
    }
    if (set_.size() + wanted.size() > kMaxPackages)
      throw Error(fmt::format("there are more than {} packages, with their dependencies", kMaxPackages));
    for (FetchedPackage& package : fetcher_.fetch(wanted)) {
      inherited_.insert(inherited_.end(), package.dependencies.begin(), package.dependencies.end());
      set_.push_back(std::move(package));
    }
  }

  bool is_overruled(const PackageRequest& request) const {
    const FetchedPackage* stronger = nullptr;
    for (const FetchedPackage& package : set_) {
      const bool names_nothing = package.failure && package.failure->kind == FetchFailure::Kind::kMalformed;
      if (names_nothing || package.request.standing >= request.standing ||
          package.request.identity() != request.identity())
        continue;
      if (request.admits(package.release.version)) return true;
      stronger = &package;
    }
    if (stronger != nullptr && request.is_constraint && stronger->request.standing == Standing::kPinned &&
        !stronger->version().numbers.empty()) {
      fetcher_.tell(fmt::format("warning: {} is pinned, so it is used, but a package asks for {}", stronger->text(),
                                request.version));
    }
    return stronger != nullptr;
  }

  /// Of `>=v1` and `<v1.5`, the release that meets both is left.
  void drop_settled_ranges() {
    const std::vector<FetchedPackage> all = set_;
    std::erase_if(set_, [&](const FetchedPackage& package) {
      return package.request.is_range() && !package.failure &&
             std::any_of(all.begin(), all.end(), [&](const FetchedPackage& other) {
               return other.request.identity() == package.request.identity() &&
                      other.request.standing == package.request.standing && other.version() < package.version() &&
                      package.request.admits(other.release.version);
             });
    });
  }

  const PackageFetcher& fetcher_;
  Functions functions_;
  std::set<std::string> seen_;
  std::vector<PackageRequest> inherited_;
  std::vector<FetchedPackage> set_;
};

}  // namespace

std::vector<FetchedPackage> fetch_package_set(const PackageFetcher& fetcher, Functions functions) {
  return SetFetcher(fetcher, functions).run();
}

std::vector<FetchedPackage> one_version_of_each(std::vector<FetchedPackage> set) {
  std::set<std::string, std::less<>> seen;
  std::erase_if(set, [&](const FetchedPackage& package) {
    return !package.failure && !seen.emplace(package.request.identity()).second;
  });
  return set;
}

Error failure_of(const FetchedPackage& package) {
  return Error(fmt::format("cannot get {}: {}", package.request.text(), package.failure->cause), package.request.origin,
               package.failure->remedy);
}

}  // namespace crosscheck::schema
