#pragma once

#include <mutex>

#include "analysis/options.h"
#include "base/once_cache.h"
#include "flux/helm/chart.h"
#include "net/downloader.h"
#include "net/oci.h"
#include "packages/lock.h"
#include "packages/store.h"
#include "workspace/workspace.h"

namespace crosscheck::analysis {

inline constexpr std::string_view kChartLockSection = "charts";

/// That section of the repository's lock.
packages::Releases locked_charts(const workspace::Workspace& workspace);

/// Charts from OCI registries and HTTP repositories, through the package cache and the repository's lock.
class ChartDownloads : public flux::ChartStore {
 public:
  /// With `refresh`, what the cache remembers of a range or a tag does not count.
  ChartDownloads(const Options& options, packages::Releases locked, bool refresh = false);

  std::string fetch(const flux::ChartAddress& address) const override;
  flux::Files unpack(std::string_view archive) const override;

  /// What each chart that was asked for stood for.
  packages::Releases releases() const;
  std::vector<Error> failures() const;

 private:
  struct Download {
    std::string version;
    std::string archive;
  };

  packages::Release resolve(const flux::ChartAddress& address, const std::string& reference) const;
  Download from_registry(const flux::ChartAddress& address) const;
  Download from_index(const flux::ChartAddress& address) const;
  std::string download(const std::string& url) const;
  packages::Release keep(const Download& chart) const;

  const Options& options_;
  packages::Releases locked_;
  bool refresh_;
  packages::PackageStore store_;
  mutable net::OciClient registry_;
  net::Downloader downloader_;
  OnceCache<doc::Value> indexes_;
  /// A failure is remembered too, so that a host that is down costs one wait for each chart.
  OnceCache<std::pair<packages::Release, std::exception_ptr>> resolved_;
  mutable std::mutex mutex_;
  mutable packages::Releases used_;
  mutable std::map<std::string, Error> failures_;
};

}  // namespace crosscheck::analysis
