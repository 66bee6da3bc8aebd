#include "schema/sources/package_content.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/digest.h"
#include "base/files.h"
#include "base/text.h"
#include "doc/json.h"
#include "doc/object.h"
#include "doc/yaml.h"
#include "net/archive.h"
#include "schema/sources/cache.h"

namespace crosscheck::schema {
namespace {

constexpr std::string_view kPackageMetadataGroup = "meta.pkg.crossplane.io";
constexpr std::string_view kMetadataFile = "metadata.json";
/// Crossplane reads as much of a `package.yaml`. CRDs repeat themselves, so they compress well.
constexpr net::ArchiveLimits kPackageLimits{.max_file_bytes = std::uint64_t{200} << 20, .max_ratio = 100};

void save_documents(std::string_view text, const fs::path& folder) {
  for (const doc::YamlChunk& chunk : doc::split_yaml_stream(text)) {
    if (!has_substring(chunk.text, "ResourceDefinition") && !has_substring(chunk.text, kPackageMetadataGroup)) continue;
    for (const doc::Value& object : doc::parse_yaml(chunk.text, 0, {.allow_duplicate_keys = true})) {
      if (!save_definition(folder, object, {}, SavedForm::kParts) &&
          doc::group_of(doc::api_version_of(object)) == kPackageMetadataGroup) {
        const doc::Value kept = doc::Value::map({{"apiVersion", object["apiVersion"]}, {"spec", object["spec"]}});
        write_file_atomically(folder / kMetadataFile, doc::to_json(kept));
      }
    }
  }
}

/// The archive has one folder at its top.
bool is_source_crd(std::string_view name) {
  return name.substr(name.find('/') + 1).starts_with("package/crds/") && name.ends_with(".yaml");
}

}  // namespace

void unpack_image(net::OciClient& registry, const net::OciReference& reference, const net::OciManifest& manifest,
                  const fs::path& folder) {
  // The layer marked as the base has it, which spares us a provider's runtime. Without one, later layers win.
  std::vector<net::OciDescriptor> layers(manifest.layers.rbegin(), manifest.layers.rend());
  std::stable_partition(layers.begin(), layers.end(), [](const net::OciDescriptor& layer) {
    const auto role = layer.annotations.find("io.crossplane.xpkg");
    return role != layer.annotations.end() && role->second == "base";
  });
  const auto wanted = [](std::string_view name) {
    return name == "package.yaml" ||
           (name.ends_with(".yaml") && (name.starts_with("crds/") || has_substring(name, "/crds/")));
  };
  std::optional<std::string> package;
  std::string crds;
  const auto take = [&](std::string_view name, std::string content) {
    if (name == "package.yaml") {
      package = std::move(content);
    } else {
      crds += "\n---\n" + content;
    }
  };
  for (std::size_t i = 0; i < layers.size() && !package; ++i)
    net::read_archive(registry.blob(reference, layers[i]), wanted, take, kPackageLimits);
  if (!package && crds.empty()) throw Error("it is not a Crossplane package: it has no package.yaml");
  save_documents(package ? *package : crds, folder);
}

void unpack_source(std::string_view archive, const fs::path& folder) {
  const auto save = [&](std::string_view, const std::string& content) { save_documents(content, folder); };
  net::read_archive(archive, is_source_crd, save, kPackageLimits);
}

std::string digest_of_source(std::string_view archive) {
  std::set<std::string> digests;
  const auto note = [&](std::string_view, const std::string& content) {
    digests.insert(hex_digest(Digest::kSha256, content));
  };
  net::read_archive(archive, is_source_crd, note, kPackageLimits);
  if (digests.empty()) throw Error("its source has no CRDs in package/crds");
  return content_digest(join({digests.begin(), digests.end()}, "\n"));
}

std::vector<PackageRequest> dependencies_of_package(const fs::path& folder) {
  PackagePlan plan;
  std::error_code ignored;
  if (fs::exists(folder / kMetadataFile, ignored)) plan.add(doc::parse_json(read_file(folder / kMetadataFile)));
  for (PackageRequest& request : plan.requests) request.standing = Standing::kInherited;
  return std::move(plan.requests);
}

}  // namespace crosscheck::schema
