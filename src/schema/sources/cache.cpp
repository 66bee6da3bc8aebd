#include "schema/sources/cache.h"

#include <fmt/core.h>

#include <set>

#include "base/ascii.h"
#include "base/carryover.h"
#include "base/digest.h"
#include "base/error.h"
#include "base/file_store.h"
#include "base/files.h"
#include "doc/json.h"
#include "doc/object.h"
#include "schema/sources/descriptions.h"
#include "schema/sources/parts.h"
#include "schema/sources/subschemas.h"

namespace crosscheck::schema {
namespace {

fs::path definition_file(const fs::path& cache, std::string_view group, std::string_view kind) {
  return cache / "definitions" / group / fmt::format("{}.json", kind);
}

fs::path download_file(const fs::path& cache, std::string_view url) {
  return cache / "downloads" / (hex_digest(Digest::kSha256, url) + ".json");
}

void change_schemas(doc::Value& spec, const std::function<void(doc::Value&)>& change) {
  for (doc::Value& version : spec.edit("versions").mutable_items()) {
    if (version["schema"].has("openAPIV3Schema")) change(version.edit("schema").edit("openAPIV3Schema"));
  }
}

doc::Value read_saved(const fs::path& file) {
  std::optional<doc::Value> definition = doc::try_parse_json(read_file(file));
  if (!definition) throw Error(fmt::format("{} is damaged", file.string()), {}, "run `crosscheck schema pull` again");
  change_schemas(definition->edit("spec"), [](doc::Value& schema) { schema = from_parts(std::move(schema)); });
  return *std::move(definition);
}

std::vector<fs::path> files_if_any(const fs::path& folder, bool recursive) {
  std::error_code ignored;
  return fs::is_directory(folder, ignored) ? list_files(folder, recursive) : std::vector<fs::path>();
}

}  // namespace

void drop_descriptions(doc::Value& schema) {
  schema.erase("description");
  for_each_subschema(schema, drop_descriptions);
}

bool is_plain_name(std::string_view text) {
  return text.size() < 250 && !text.starts_with('.') &&
         consists_of(text, [](char c) { return is_alphanumeric(c) || c == '.' || c == '-'; });
}

bool save_definition(const fs::path& cache, const doc::Value& definition, std::string_view package, SavedForm form) {
  const Definitions definitions = definitions_in(definition);
  if (definitions.empty()) return false;
  doc::Value spec = definition["spec"];
  spec.erase("conversion");
  change_schemas(spec, [&](doc::Value& schema) {
    set_descriptions_aside(cache, schema);
    if (form == SavedForm::kParts) schema = to_parts(schema);
  });
  doc::Value kept =
      doc::Value::map({{"apiVersion", definition["apiVersion"]}, {"kind", definition["kind"]}, {"spec", spec}});
  if (!package.empty()) kept.set("package", package);
  const std::string text = doc::to_json(kept);
  const std::string& group = definitions[0]->group;
  for (const std::string& kind : std::set{definitions.front()->kind, definitions.back()->kind}) {
    if (!is_plain_name(group) || !is_plain_name(kind)) {
      throw Error(fmt::format("the definition {} has a malformed group or kind", doc::name_of(definition)));
    }
    write_file_atomically(definition_file(cache, group, kind), text);
  }
  return true;
}

SavedKind load_definitions(const fs::path& cache, std::string_view group, std::string_view kind) {
  if (cache.empty() || !is_plain_name(group) || !is_plain_name(kind)) return {};
  const fs::path file = definition_file(cache, group, kind);
  std::error_code ignored;
  if (!fs::exists(file, ignored)) return {};
  const auto key = [&] { return Carryover::Key{"saved " + file.native(), disk_store()->stamp(file)}; };
  return *carried<SavedKind>(key, [&] {
    const doc::Value definition = read_saved(file);
    SavedKind saved{definitions_in(definition), definition["package"].str()};
    std::erase_if(saved.versions, [&](const auto& version) { return version->kind != kind; });
    return saved;
  });
}

std::vector<std::string> saved_kinds(const fs::path& cache, std::string_view group) {
  std::vector<std::string> kinds;
  if (!is_plain_name(group)) return kinds;
  for (const fs::path& file : files_if_any(cache / "definitions" / group, false)) kinds.push_back(file.stem());
  return kinds;
}

void for_each_saved(const fs::path& cache, const std::function<void(const doc::Value&)>& visit) {
  for (const fs::path& file : files_if_any(cache / "definitions", true)) visit(read_saved(file));
}

std::optional<std::string> load_download(const fs::path& cache, std::string_view url) {
  std::error_code ignored;
  const fs::path file = download_file(cache, url);
  return !cache.empty() && fs::exists(file, ignored) ? std::optional(read_file(file)) : std::nullopt;
}

void save_download(const fs::path& cache, std::string_view url, std::string_view body) {
  if (!cache.empty()) write_file_atomically(download_file(cache, url), body);
}

void forget_downloads(const fs::path& cache) {
  constexpr size_t kDigestDigits = 64;
  for (const fs::path& file : files_if_any(cache / "downloads", false)) {
    // The user chose the folder, so only what we named is ours to remove.
    const std::string stem = file.stem().string();
    std::error_code ignored;
    if (stem.size() == kDigestDigits && consists_of(stem, is_hex_digit)) fs::remove(file, ignored);
  }
}

}  // namespace crosscheck::schema
