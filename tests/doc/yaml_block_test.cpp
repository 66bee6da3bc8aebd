#include "doc/yaml_block.h"

#include <fmt/core.h>

#include <random>

#include "support/check.h"

namespace crosscheck::doc {
namespace {

// Everything that a reader decides: kinds, order, and both places of each value.
std::string with_places(const Value& value) {
  std::string text = fmt::format("{}@{}/{}", kind_name(value.kind()), value.origin().offset, value.slot().offset);
  if (!value.is_list() && !value.is_map()) return text + to_json(value);
  text += '(';
  for (const Value& item : value.items()) text += with_places(item) + ' ';
  for (const Entry& entry : value.entries()) text += to_json(entry.key) + with_places(entry.value) + ' ';
  return text + ')';
}

// Whether the quick reader took the text. If it did, libyaml must agree.
bool is_read_quickly(const std::string& text, const YamlOptions& options = {}) {
  const std::optional<std::vector<Value>> quick = try_parse_block_yaml(text, 1, options, 7);
  if (!quick) return false;
  INFO(text);
  CHECK(with_places(Value::list(*quick)) == with_places(Value::list(parse_with_libyaml(text, 1, options, 7))));
  return true;
}

constexpr const char* kOrdinaryYaml[] = {
    "# note\n---\napiVersion: v1 # why\nmetadata:\n  name: web\n\n  labels: {}\n---\nkind: \"a\\n\\\"b\"\n",
    "a:\n- b: 1\n  c:\n  - - x\n    - y\n  -\n    d: no\n  -\ne:\nf: ~\n",
    "  - 'it''s'\n  - [a, 'b', {c: [1, 2.5], \"d\": e f}, ]\n  - -1\n  - http://a#b\n",
    "text: one\n  two\n\n  - three # note\nnext:\n  below\n  and on\nquoted: 'a \n\n   b\n c'\n",
    "a: |\n  x\n\n    y\n  # z\n\nb: >-\n   x\n   y\n\n   z\n    w\n   v\n # note\nc:\n- |-\n q\n",
    "1: a\nyes: b\n\"q r\": caf\u00e9 \u2713\n0x10  : 1_000\n",
    "a: | # why\n  x\nb: >-  # |\n  y\n",
    "# only a note\n",
};

}  // namespace

TEST_CASE("ordinary YAML is read without libyaml, and as libyaml reads it") {
  for (const char* text : kOrdinaryYaml) {
    CHECK_MESSAGE(is_read_quickly(text), text);
    CHECK(is_read_quickly(text, {.yaml_1_1 = false}));
  }
}

TEST_CASE("other YAML, and every fault, is left to libyaml") {
  for (const char* text : {"a: &x 1\n", "<<: {a: 1}\n", "a: !!str 1\n", "a: 1\r\n", "a: 1", "a: 1\na: 2\n", "a: b: c\n",
                           "a:\n\tb: 1\n", "a: 1\n b: 2\n", "a: [1,\n 2]\n", "a: 'x\n", "a: 1\n...\n", "a: \x80\n"}) {
    CHECK_MESSAGE(!is_read_quickly(text), text);
  }
  std::string deep;
  for (int level = 0; level < 100'000; ++level) deep += "- ";
  CHECK_FALSE(is_read_quickly(deep + "a\n"));
}

TEST_CASE("after any small edit, the quick reader agrees with libyaml or declines") {
  constexpr std::string_view kPieces[] = {" ",  "  ",  "\n", "\n ", "\n  ", "\n    ", ":",      ": ", "- ", "-", "#",
                                          " #", "'",   "\"", "\\",  "[",    "]",      "{",      "}",  ",",  "|", ">",
                                          "k",  "k: ", "?",  "---", "...",  "no",     "\u00e9", "|+", "%"};
  std::mt19937 random(3);
  int taken = 0;
  for (int i = 0; i < 30'000; ++i) {
    std::string text = kOrdinaryYaml[random() % std::size(kOrdinaryYaml)];
    for (auto edits = 1 + random() % 3; edits > 0; --edits) {
      const std::size_t at = random() % (text.size() + 1);
      text.replace(at, random() % 4, random() % 4 == 0 ? "" : kPieces[random() % std::size(kPieces)]);
    }
    taken += is_read_quickly(text) ? 1 : 0;
  }
  CHECK(taken > 5'000);
}

}  // namespace crosscheck::doc
