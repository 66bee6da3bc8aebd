#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/source.h"
#include "doc/yaml.h"
#include "schema/definition.h"

namespace crosscheck::schema {

/// The group and kind of a CRD in block-style YAML, read from its lines without parsing it.
/// Nothing for any other document, or when it is written in a way that needs a parser.
std::optional<std::pair<std::string, std::string>> peek_crd(std::string_view document);

/// CRDs and XRDs by group and kind. A CRD in a file is parsed only when its kind is asked for.
/// `find` is safe from any number of threads once all is added.
class Shelf {
 public:
  explicit Shelf(Sources& sources) : sources_(sources) {}

  /// These are as in `Catalog`.
  void add(const Definitions& definitions);
  bool add(const doc::Value& definition);
  void add_path(const std::filesystem::path& path);
  std::vector<doc::Value> add_text(FileId file, bool want_others);

  /// Every version of the kind, from the earliest added. Throws `Error` if its CRD is malformed.
  Definitions find(std::string_view group, std::string_view kind) const;

  std::vector<std::pair<std::string, std::string>> kinds() const;

 private:
  struct Item {
    FileId file = 0;
    doc::YamlChunk chunk;
    Once<Definitions> definitions;
  };

  Item& add_item(std::string group, std::string kind);

  Sources& sources_;
  std::map<std::pair<std::string, std::string>, std::vector<std::unique_ptr<Item>>> items_;
};

}  // namespace crosscheck::schema
