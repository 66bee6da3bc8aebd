#include "schema/sources/kubeconform.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/file_system.h"
#include "base/text.h"
#include "doc/json.h"
#include "doc/load.h"
#include "doc/object.h"
#include "net/url.h"
#include "schema/packages.h"
#include "schema/sources/cache.h"
#include "schema/sources/fetch_failure.h"

namespace crosscheck::schema {
namespace {

constexpr int kNotFound = 404;

/// Whether a schema has only what a CRD's can have, so that it was made from one.
bool is_structural(const doc::Value& schema) {
  if (schema.is_bool() || schema.is_null()) return true;
  static constexpr std::string_view kGeneralKeywords[] = {"$ref",
                                                          "const",
                                                          "if",
                                                          "patternProperties",
                                                          "propertyNames",
                                                          "contains",
                                                          "prefixItems",
                                                          "uniqueItems",
                                                          "dependencies",
                                                          "dependentRequired",
                                                          "dependentSchemas",
                                                          "unevaluatedProperties",
                                                          "unevaluatedItems"};
  const auto fits = [](const doc::Entry& entry) {
    const std::string_view key = entry.key;
    if (key == "type") return !entry.value.is_list();
    if (key == "items" || key == "additionalProperties") return is_structural(entry.value);
    if (key != "properties") return std::count(std::begin(kGeneralKeywords), std::end(kGeneralKeywords), key) == 0;
    return std::all_of(entry.value.entries().begin(), entry.value.entries().end(),
                       [](const doc::Entry& property) { return is_structural(property.value); });
  };
  return schema.is_map() && std::all_of(schema.entries().begin(), schema.entries().end(), fits);
}

}  // namespace

doc::Value json_schema_in(const net::HttpResponse& response, std::string_view url) {
  if (response.status == kNotFound) return {};
  std::optional<doc::Value> schema = response.ok() ? doc::try_parse_json(response.body) : std::nullopt;
  if (!schema || !schema->is_map())
    throw Error(fmt::format("{} answered {}, with no JSON schema", net::printable_url(url), response.status));
  return *std::move(schema);
}

std::shared_ptr<const Definition> definition_from_json_schema(std::string_view api_version, std::string_view kind,
                                                              doc::Value schema) {
  auto definition = std::make_shared<Definition>();
  definition->group = doc::group_of(api_version);
  definition->version = doc::version_of(api_version);
  definition->kind = kind;
  if (!schema["properties"].has("apiVersion") || !is_structural(schema)) definition->dialect = Dialect::kJsonSchema;
  definition->schema = std::move(schema);
  return definition;
}

KubeconformLocations::KubeconformLocations(Sources& sources, const CatalogOptions& options, int kubernetes_minor)
    : sources_(sources), cache_(options.cache), downloader_(schema_http_options(options.offline)) {
  const std::string& version = options.kubernetes_version;
  version_ = version.empty() || version == "master" ? "master" : fmt::format("v1.{}.0", kubernetes_minor);
  if (std::count(version.begin(), version.end(), '.') == 2 && is_plain_name(version))
    version_ = (version.starts_with('v') ? "" : "v") + version;
  for (const std::string& location : options.locations) {
    if (is_package_location(location)) continue;
    if (has_substring(location, "{{")) {
      patterns_.push_back(location);
      expand(location, "v1", "Pod");
    } else if (location != "default" && !is_yaml_path(location) && !location.ends_with(".json")) {
      patterns_.push_back(
          location +
          "/{{.NormalizedKubernetesVersion}}-standalone{{.StrictSuffix}}/{{.ResourceKind}}{{.KindSuffix}}.json");
      patterns_.push_back(location + "/{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json");
    }
  }
}

std::string KubeconformLocations::expand(std::string_view pattern, std::string_view api_version,
                                         std::string_view kind) const {
  const std::string_view group = doc::group_of(api_version);
  const std::string version(doc::version_of(api_version));
  const doc::Value variables = doc::Value::map({
      {".NormalizedKubernetesVersion", version_},
      {".StrictSuffix", "-strict"},
      {".ResourceKind", to_lower_ascii(kind)},
      {".ResourceAPIVersion", version},
      {".Group", group.empty() ? version : group},
      {".KindSuffix", to_lower_ascii(group.empty() ? "-" + version
                                                   : fmt::format("-{}-{}", group.substr(0, group.find('.')), version))},
  });
  std::string place;
  for (size_t open = pattern.find("{{"); open != std::string_view::npos; open = pattern.find("{{")) {
    const size_t close = pattern.find("}}", open);
    const std::string_view name = trim(pattern.substr(open + 2, close - open - 2));
    if (close == std::string_view::npos || !variables.has(name)) {
      throw Error(fmt::format("a schema location has the unknown variable `{}`", name), {},
                  "use " + join(variables.keys(), ", "));
    }
    place.append(pattern.substr(0, open)).append(variables[name].str());
    pattern.remove_prefix(close + 2);
  }
  return place.append(pattern);
}

doc::Value KubeconformLocations::fetch(const std::string& place) const {
  if (!has_substring(place, "://"))
    return sources_.files().is_file(place) ? doc::load_document(sources_, place) : doc::Value();
  if (const std::optional<std::string> kept = load_download(cache_, place)) return doc::parse_json(*kept);
  const net::HttpResponse response = downloader_.get({.url = place});
  doc::Value schema = json_schema_in(response, place);
  if (!schema.is_null()) save_download(cache_, place, response.body);
  return schema;
}

std::shared_ptr<const Definition> KubeconformLocations::find(std::string_view api_version,
                                                             std::string_view kind) const {
  const std::string_view group = doc::group_of(api_version);
  if (!is_plain_name(kind) || !is_plain_name(doc::version_of(api_version)) || (!group.empty() && !is_plain_name(group)))
    return nullptr;
  for (const std::string& pattern : patterns_) {
    doc::Value schema = fetch(expand(pattern, api_version, kind));
    if (!schema.is_null()) return definition_from_json_schema(api_version, kind, std::move(schema));
  }
  return nullptr;
}

}  // namespace crosscheck::schema
