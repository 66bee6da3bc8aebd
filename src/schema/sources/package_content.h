#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "net/oci.h"
#include "schema/packages.h"

/// A package as the store keeps it: its definitions as `save_definition` writes them, so that one kind loads without
/// the others, and what it depends on. Each function throws `Error`.
namespace crosscheck::schema {

/// From the image's `package.yaml`. Crossplane's own image has none, but a folder of CRDs.
void unpack_image(net::OciClient& registry, const net::OciReference& reference, const net::OciManifest& manifest,
                  const std::filesystem::path& folder);

/// From `package/crds` in an archive of a provider's source.
void unpack_source(std::string_view archive, const std::filesystem::path& folder);
/// Of those CRDs. The archive's own bytes change with the server's compressor.
std::string digest_of_source(std::string_view archive);

std::vector<PackageRequest> dependencies_of_package(const std::filesystem::path& folder);

}  // namespace crosscheck::schema
