#include "schema/sources/public_catalog.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "doc/json.h"
#include "doc/object.h"
#include "schema/sources/cache.h"
#include "schema/sources/descriptions.h"
#include "schema/sources/fetch_failure.h"
#include "schema/sources/kubeconform.h"
#include "schema/sources/parts.h"

namespace crosscheck::schema {
namespace {

/// One commit, so that a verdict does not change overnight, and both a schema and its absence can be kept for good.
constexpr std::string_view kPublicCatalog =
    "raw.githubusercontent.com/datreeio/CRDs-catalog/7b1e26ef9deea49293714d204c1a2270aab1178f";
constexpr std::string_view kPublicCatalogName = "datreeio/CRDs-catalog";

/// No public project has its kinds under these.
bool is_private_group(std::string_view group) {
  const auto suffixes = {".example.com", ".example.org", ".example.net", ".example",         ".test",
                         ".invalid",     ".internal",    ".local",       ".fn.crossplane.io"};
  const std::string dotted = fmt::format(".{}", group);
  return std::any_of(suffixes.begin(), suffixes.end(), [&](const char* suffix) { return dotted.ends_with(suffix); });
}

}  // namespace

PublicCatalog::PublicCatalog(const CatalogOptions& options)
    : options_(options), downloader_(schema_http_options(options.offline)) {}

doc::Value PublicCatalog::download(const std::string& url) const {
  // A kubeconform location with this URL keeps the text as it came.
  const std::string name = url + "#parts";
  if (const std::optional<std::string> kept = load_download(options_.cache, name)) {
    if (std::optional<doc::Value> parts = doc::try_parse_json(*kept)) return from_parts(*std::move(parts));
  }
  if (options_.on_notice && !options_.offline && !mirrors_.forbids(kPublicCatalog)) {
    announced_.get([&] {
      options_.on_notice(fmt::format("Looking for schemas in {}", kPublicCatalogName));
      return true;
    });
  }
  doc::Value schema = json_schema_in(downloader_.get({.url = url}), url);
  try {
    set_descriptions_aside(options_.cache, schema);
    save_download(options_.cache, name, doc::to_json(to_parts(schema)));
  } catch (const Error&) {
    // A cache that cannot be written costs only another download.
  }
  return schema;
}

Resolution PublicCatalog::find(std::string_view api_version, std::string_view kind) const {
  const std::string_view group = doc::group_of(api_version);
  const std::string_view version = doc::version_of(api_version);
  if (!is_plain_name(group) || !is_plain_name(version) || !is_plain_name(kind) || is_private_group(group)) return {};
  try {
    doc::Value schema =
        download(fmt::format("https://{}/{}/{}_{}.json", kPublicCatalog, group, to_lower_ascii(kind), version));
    if (schema.is_null()) return {};
    return {{.definition = definition_from_json_schema(api_version, kind, std::move(schema)),
             .doubt = fmt::format("{}, which may have another release than your cluster", kPublicCatalogName),
             .remedy = "if your release has it, add its CRD to `schemas` in crosscheck.yaml"}};
  } catch (const Error& error) {
    const FetchFailure failure = FetchFailure::of(error);
    return {.gap = SchemaGap{.source = std::string(kPublicCatalogName),
                             .cause = failure.cause,
                             .remedy = failure.remedy,
                             .is_failure = failure.kind != FetchFailure::Kind::kNotCached}};
  }
}

}  // namespace crosscheck::schema
