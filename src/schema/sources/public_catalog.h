#pragma once

#include <string_view>

#include "net/downloader.h"
#include "schema/catalog.h"
#include "schema/sources/resolution.h"

namespace crosscheck::schema {

/// The CRDs-catalog of datreeio, for kinds that are in no provider, such as Flux's and cert-manager's. It has one
/// schema for each kind and API version, of no stated release. Safe to share between threads.
class PublicCatalog {
 public:
  /// `options` must outlive it.
  explicit PublicCatalog(const CatalogOptions& options);

  /// With a `gap` if it could not be asked; empty if it lacks the kind.
  Resolution find(std::string_view api_version, std::string_view kind) const;

 private:
  doc::Value download(const std::string& url) const;

  const CatalogOptions& options_;
  net::Mirrors mirrors_ = net::Mirrors::from_environment();
  net::Downloader downloader_;
  Once<bool> announced_;
};

}  // namespace crosscheck::schema
