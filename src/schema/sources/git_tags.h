#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/once_cache.h"
#include "net/downloader.h"
#include "packages/store.h"

namespace crosscheck::schema {

/// The CRDs in the source of a provider on GitHub, which outlasts its images: Upbound's registry keeps a release from
/// those who do not pay once it is a year old. Safe to share between threads. Each call throws `Error`.
class GitTags {
 public:
  GitTags(const net::HttpOptions& http, const packages::PackageStore& store) : downloader_(http), store_(store) {}

  /// `source` is `OWNER/NAME`.
  const std::vector<std::string>& list(const std::string& source) const;

  /// Puts the CRDs at this tag into the store, and returns their digest.
  const std::string& fetch(const std::string& source, const std::string& tag) const;

 private:
  std::string download(const std::string& url) const;

  net::Downloader downloader_;
  const packages::PackageStore& store_;
  OnceCache<std::vector<std::string>> tags_;
  OnceCache<std::string> digests_;
};

}  // namespace crosscheck::schema
