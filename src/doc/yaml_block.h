#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "doc/yaml.h"

namespace crosscheck::doc {

/// `parse_yaml` for the YAML that nearly all manifests are: block maps and lists, scalars, and flow collections on one
/// line. It is several times faster than libyaml, and gives the same values and origins. It gives nothing for any
/// other text (anchors, tags, tabs, every error), which libyaml must then read.
std::optional<std::vector<Value>> try_parse_block_yaml(std::string_view text, FileId file, const YamlOptions& options,
                                                       std::uint32_t base_offset);

/// `parse_yaml` without `try_parse_block_yaml`, and so its judge.
std::vector<Value> parse_with_libyaml(std::string_view text, FileId file, const YamlOptions& options,
                                      std::uint32_t base_offset);

/// The same pair for `to_yaml`. The quick one declines text that needs escapes or is not ASCII.
std::optional<std::string> try_write_block_yaml(const Value& value, const YamlStyle& style);
std::string write_with_libyaml(const Value& value, const YamlStyle& style);

// What both sides share.

/// A quick test that passes most plain scalars that are strings, and no other.
bool plain_scalar_is_string(std::string_view text);
/// Whether any YAML 1.1 reader would take the text, unquoted, for a string.
bool reads_back_as_string(std::string_view text);
/// A null, a boolean or a number.
std::string non_string_text(const Value& scalar);
std::vector<const Entry*> in_writing_order(const Value& map, const YamlStyle& style);

}  // namespace crosscheck::doc
