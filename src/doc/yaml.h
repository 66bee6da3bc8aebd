#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "doc/value.h"

namespace crosscheck::doc {

inline constexpr int kMaxDocumentDepth = 500;
/// The most values that aliases may add to one text.
inline constexpr std::size_t kMaxAliasExpansion = 1'000'000;

struct YamlOptions {
  /// As Kubernetes reads YAML: `yes`, `on` and `y` are booleans, `0644` is octal, `1_000` is a number.
  /// Otherwise as YAML 1.2.
  bool yaml_1_1 = true;
  /// The last of two equal keys wins, instead of being an error.
  bool allow_duplicate_keys = false;
  /// Empty and null documents are returned too.
  bool keep_empty_documents = false;
};

/// Every document of a YAML text, with merge keys applied. Keys are always strings. Origins name
/// `file`, at `base_offset` plus the place in `text`. Throws `Error`.
std::vector<Value> parse_yaml(std::string_view text, FileId file = 0, const YamlOptions& options = {},
                              std::uint32_t base_offset = 0);

/// The one document of a text: null if it has none, an `Error` if it has several.
Value parse_yaml_document(std::string_view text, FileId file = 0, const YamlOptions& options = {});

/// A document's stretch of a YAML stream, found without parsing.
struct YamlChunk {
  std::string_view text;
  std::uint32_t offset = 0;
};

/// Cuts a stream at its `---` lines, so that documents can be parsed alone, in parallel, or not at all.
std::vector<YamlChunk> split_yaml_stream(std::string_view text);

/// The value of a plain (unquoted) scalar.
Value resolve_plain_scalar(std::string_view text, bool yaml_1_1 = true);

struct YamlStyle {
  bool sort_keys = true;        ///< In Kubernetes' order, which compares runs of digits by value.
  bool fold_long_lines = true;  ///< At 80 columns.
};

/// The order in which `to_yaml` sorts keys.
bool yaml_key_less(std::string_view a, std::string_view b);

/// One document as Kubernetes' tools print it: two-space indent, dashes level with their key, and a
/// final newline. Whole floats print as integers, since those tools pass values through JSON.
std::string to_yaml(const Value& value, const YamlStyle& style = {});

/// The documents, each after a `---` line.
std::string to_yaml_stream(const std::vector<Value>& documents, const YamlStyle& style = {});

}  // namespace crosscheck::doc
