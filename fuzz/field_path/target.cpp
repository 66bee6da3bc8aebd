// Field paths, in our own syntax and in Crossplane's: parse, print, write and read.

#include "fuzz/target.h"

#include <optional>

#include "base/unicode.h"
#include "compose/objects/field_path.h"
#include "doc/json.h"
#include "doc/path.h"

namespace crosscheck::fuzz {
namespace {

const doc::Value& sample_document() {
  static const doc::Value sample = doc::parse_json(R"({"a": {"b": [1, {"c": null}], "d.e": "f"}, "g": []})");
  return sample;
}

std::optional<doc::Path> parsed_by(doc::Path (*parse)(std::string_view), std::string_view text) {
  try {
    return parse(text);
  } catch (const Error&) {
    return std::nullopt;
  }
}

void try_writing(void (*set)(doc::Value&, const doc::Path&, doc::Value), const doc::Path& path) {
  doc::Value document = sample_document();
  try {
    set(document, path, "new");
  } catch (const Error&) {
    return;
  }
  const doc::Value* found = doc::find_at(document, path);
  require(path.empty() || (found != nullptr && found->str() == "new"), "what was written is found");
}

void try_reading(const doc::Path& path) {
  doc::nearest_at(sample_document(), path);
  try {
    for (const doc::Path& field : compose::expand_wildcards(sample_document(), path)) {
      require(doc::find_at(sample_document(), field) != nullptr, "a wildcard names fields that exist");
    }
    compose::field_at(sample_document(), path);
  } catch (const Error&) {
    // The field is absent, or something else is in the way.
  }
}

}  // namespace

void try_input(std::string_view input) {
  for (const auto parse : {doc::parse_path, compose::parse_field_path}) {
    const std::optional<doc::Path> path = parsed_by(parse, input);
    if (!path) continue;
    // Keys are printed as JSON, which has no spelling for other bytes.
    if (is_valid_utf8(input)) {
      require(parsed_by(doc::parse_path, doc::to_string(*path)) == path, "a printed path reads back");
    }
    try_reading(*path);
    try_writing(doc::set_at, *path);
    try_writing(compose::set_field, *path);
  }
}

}  // namespace crosscheck::fuzz
