// The quick YAML reader and writer, with libyaml as their judge, and the JSON reader.

#include "fuzz/target.h"

#include <algorithm>

#include "doc/json.h"
#include "doc/yaml_block.h"

namespace crosscheck::fuzz {
namespace {

bool same_with_places(const doc::Value& a, const doc::Value& b) {
  const auto same_entry = [](const doc::Entry& x, const doc::Entry& y) {
    return x.key == y.key && same_with_places(x.value, y.value);
  };
  if (a.kind() != b.kind() || a.origin() != b.origin() || a.slot() != b.slot() || a.size() != b.size()) return false;
  if (a.is_list()) return std::equal(a.items().begin(), a.items().end(), b.items().begin(), same_with_places);
  if (a.is_map()) return std::equal(a.entries().begin(), a.entries().end(), b.entries().begin(), same_entry);
  return a.is_string() ? a == b : doc::non_string_text(a) == doc::non_string_text(b);
}

void try_writing(const doc::Value& value) {
  const std::optional<std::string> quick = doc::try_write_block_yaml(value, {});
  require(!quick || *quick == doc::write_with_libyaml(value, {}), "both writers give the same text");
}

}  // namespace

void try_input(std::string_view input) {
  if (const std::optional<doc::Value> json = doc::try_parse_json(input)) try_writing(*json);
  try_writing(doc::Value::map({{"text", input}}));
  const std::optional<doc::List> quick = doc::try_parse_block_yaml(input, 1, {}, 0);
  if (!quick) return;
  doc::List judged;
  try {
    judged = doc::parse_with_libyaml(input, 1, {}, 0);
  } catch (const Error&) {
    require(false, "libyaml accepts what the quick reader does");
  }
  require(same_with_places(doc::Value::list(*quick), doc::Value::list(judged)), "both readers give the same values");
  for (const doc::Value& document : judged) try_writing(document);
}

}  // namespace crosscheck::fuzz
