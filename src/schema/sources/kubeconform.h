#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "net/downloader.h"
#include "schema/catalog.h"
#include "schema/definition.h"

namespace crosscheck::schema {

/// Null for a 404. Throws `Error` for any other answer that holds no schema.
doc::Value json_schema_in(const net::HttpResponse& response, std::string_view url);

/// A schema that came from a CRD is read as one, which brings back its defaults and CEL rules.
std::shared_ptr<const Definition> definition_from_json_schema(std::string_view api_version, std::string_view kind,
                                                              doc::Value schema);

/// Catalogues of JSON schemas, named as kubeconform's `-schema-location` names them. Safe to share between threads.
class KubeconformLocations {
 public:
  /// Throws `Error` for a template with an unknown variable.
  KubeconformLocations(Sources& sources, const CatalogOptions& options, int kubernetes_minor);

  /// The schema in the first location that has one, or null. Throws `Error` if a location cannot be asked.
  std::shared_ptr<const Definition> find(std::string_view api_version, std::string_view kind) const;

 private:
  std::string expand(std::string_view pattern, std::string_view api_version, std::string_view kind) const;
  /// Null if the location has no such file.
  doc::Value fetch(const std::string& place) const;

  Sources& sources_;
  std::filesystem::path cache_;
  std::string version_;
  std::vector<std::string> patterns_;
  net::Downloader downloader_;
};

}  // namespace crosscheck::schema
