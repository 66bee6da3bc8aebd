#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/definition.h"

/// The definitions that `schema pull` saved, and those of a package: a JSON file for each group and kind, so that
/// nothing needs an index.
namespace crosscheck::schema {

/// Whether the text is safe as one part of a path or URL, as every real group, version and kind is.
bool is_plain_name(std::string_view text);

/// Descriptions are most of a provider's CRD.
void drop_descriptions(doc::Value& schema);

/// What was pulled is saved whole, since every release that shares the cache reads it.
enum class SavedForm : std::uint8_t { kWhole, kParts };

/// Saves a CRD or XRD, without its descriptions, in place of any earlier one. False for another object. Throws `Error`.
bool save_definition(const std::filesystem::path& cache, const doc::Value& definition, std::string_view package = {},
                     SavedForm form = SavedForm::kWhole);

struct SavedKind {
  Definitions versions;
  /// What it was pulled from; empty for a cluster.
  std::string package;
};

/// No versions if it was never saved. Throws `Error` for a damaged file.
SavedKind load_definitions(const std::filesystem::path& cache, std::string_view group, std::string_view kind);

std::vector<std::string> saved_kinds(const std::filesystem::path& cache, std::string_view group);
/// An XRD with a claim is visited twice.
void for_each_saved(const std::filesystem::path& cache, const std::function<void(const doc::Value&)>& visit);

/// What was downloaded from a URL. An empty `cache` keeps nothing.
std::optional<std::string> load_download(const std::filesystem::path& cache, std::string_view url);
void save_download(const std::filesystem::path& cache, std::string_view url, std::string_view body);
void forget_downloads(const std::filesystem::path& cache);

}  // namespace crosscheck::schema
