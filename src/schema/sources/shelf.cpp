#include "schema/sources/shelf.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/carryover.h"
#include "base/file_system.h"
#include "base/text.h"
#include "doc/load.h"

namespace crosscheck::schema {
namespace {

/// The value of the line `key: word`, if the word needs no parser.
std::string_view plain_word(std::string_view line, std::string_view key) {
  if (!line.starts_with(key)) return {};
  std::string_view word = trim(line.substr(key.size()));
  if (word.size() > 2 && is_one_of(word[0], "\"'") && word.back() == word[0]) word = word.substr(1, word.size() - 2);
  return consists_of(word, [](char c) { return is_alphanumeric(c) || c == '.' || c == '-'; }) ? word : "";
}

bool may_define_kinds(std::string_view text) {
  return has_substring(text, "CustomResourceDefinition") || has_substring(text, "CompositeResourceDefinition") ||
         has_substring(text, "ManagedResourceDefinition");
}

}  // namespace

std::optional<std::pair<std::string, std::string>> peek_crd(std::string_view document) {
  bool crd = false;
  bool in_spec = false;
  bool in_names = false;
  size_t spec_indent = 0;
  std::string_view group;
  std::string_view kind;
  while (!document.empty()) {
    const std::string_view whole = document.substr(0, document.find('\n'));
    document.remove_prefix(std::min(whole.size() + 1, document.size()));
    const size_t indent = whole.find_first_not_of(' ');
    const std::string_view line = trim(whole);
    if (line.empty() || line[0] == '#') continue;
    if (indent == 0) {
      in_spec = line == "spec:";
      crd = crd || plain_word(line, "kind: ") == "CustomResourceDefinition";
      if (!crd && line.starts_with("kind:")) break;
    } else if (in_spec && (spec_indent == 0 || indent == spec_indent)) {
      spec_indent = indent;
      in_names = line == "names:";
      if (group.empty()) group = plain_word(line, "group: ");
    } else if (in_spec && in_names && kind.empty()) {
      kind = plain_word(line, "kind: ");
    }
    if (crd && !group.empty() && !kind.empty()) return std::pair(std::string(group), std::string(kind));
  }
  return std::nullopt;
}

Shelf::Item& Shelf::add_item(std::string group, std::string kind) {
  return *items_[{std::move(group), std::move(kind)}].emplace_back(std::make_unique<Item>());
}

void Shelf::add(const Definitions& definitions) {
  for (const auto& version : definitions)
    add_item(version->group, version->kind).definitions.get([&] { return Definitions{version}; });
}

bool Shelf::add(const doc::Value& definition) {
  const Definitions definitions = definitions_in(definition);
  add(definitions);
  return !definitions.empty();
}

void Shelf::add_path(const fs::path& path) {
  const FileSystem& files = sources_.files();
  for (const fs::path& file : files.is_folder(path) ? files.files_under(path, is_manifest_path) : std::vector{path})
    add_text(sources_.load(file), false);
}

std::vector<doc::Value> Shelf::add_text(FileId file, bool want_others) {
  const std::string_view text = sources_.text(file);
  std::vector<doc::Value> others;
  const auto take = [&](const doc::Documents& documents) {
    if (!documents.errors.empty()) throw Error(documents.errors[0]);
    for (const doc::Value& document : documents.values) {
      if (!add(document) && want_others) others.push_back(document);
      for (const doc::Value& item : document["items"].items()) add(item);
    }
  };
  if (trim(text).starts_with('{')) {
    if (!want_others && !may_define_kinds(text)) return others;
    take(doc::read_manifests(sources_, file));
    return others;
  }
  for (const doc::YamlChunk& chunk : doc::split_yaml_stream(text)) {
    if (auto names = peek_crd(chunk.text)) {
      Item& item = add_item(std::move(names->first), std::move(names->second));
      item.file = file;
      item.chunk = chunk;
    } else if (want_others || may_define_kinds(chunk.text)) {
      take(doc::read_manifests(chunk, file));
    }
  }
  return others;
}

std::vector<std::pair<std::string, std::string>> Shelf::kinds() const {
  std::vector<std::pair<std::string, std::string>> all;
  all.reserve(items_.size());
  for (const auto& [kind, items] : items_) all.push_back(kind);
  return all;
}

Definitions Shelf::find(std::string_view group, std::string_view kind) const {
  const auto found = items_.find({std::string(group), std::string(kind)});
  if (found == items_.end()) return {};
  Definitions all;
  for (const std::unique_ptr<Item>& item : found->second) {
    const Definitions& definitions = item->definitions.get([&] {
      const auto key = [&] {
        return Carryover::Key{"crds " + sources_.name(item->file), std::to_string(item->file),
                              std::to_string(item->chunk.offset)};
      };
      return *carried<Definitions>(key, [&] {
        const std::vector<doc::Value> documents = doc::parse_yaml(item->chunk.text, item->file, {}, item->chunk.offset);
        return documents.empty() ? Definitions() : definitions_in(documents[0]);
      });
    });
    all.insert(all.end(), definitions.begin(), definitions.end());
  }
  return all;
}

}  // namespace crosscheck::schema
