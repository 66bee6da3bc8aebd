#include <random>

#include "doc/path.h"
#include "doc/yaml_block.h"
#include "support/check.h"

namespace crosscheck::doc {
namespace {

std::string awkward_text(std::mt19937& random) {
  constexpr const char* kPieces[] = {"a",  "no", "1",  "0x",     ".", "e5", ": ", " ", "\n", "#",   "- ",         "'",
                                     "\"", "\\", "\t", "\u00e9", "[", "]",  "~",  "*", "<<", "---", "\U0001F600", "_"};
  std::string text;
  for (auto count = random() % 5; count > 0; --count) text += kPieces[random() % std::size(kPieces)];
  return text;
}

Value random_value(std::mt19937& random, int depth) {
  Value value;
  switch (random() % (depth == 0 ? 5 : 7)) {
    case 0:
      return value;
    case 1:
      return random() % 2 == 0;
    case 2:
      return static_cast<std::int64_t>(random()) - (1 << 30);
    case 3:
      return static_cast<double>(random()) / static_cast<double>(random() | 1U);
    case 4:
      return awkward_text(random);
    case 5:
      value = Value::list();
      for (auto count = random() % 4; count > 0; --count) value.push_back(random_value(random, depth - 1));
      return value;
    default:
      value = Value::map();
      for (auto count = random() % 4; count > 0; --count)
        value.set(awkward_text(random), random_value(random, depth - 1));
      return value;
  }
}

}  // namespace

TEST_CASE("any value survives YAML and JSON") {
  std::mt19937 random(1);
  for (int i = 0; i < 2000; ++i) {
    const Value value = random_value(random, 3);
    CHECK(parse_yaml_document(to_yaml(value)) == value);
    CHECK(parse_json(to_json(value, {.indent = i % 3})) == value);
  }
}

TEST_CASE("the quick YAML writer gives libyaml's bytes, or declines") {
  std::mt19937 random(4);
  int taken = 0;
  for (int i = 0; i < 6000; ++i) {
    std::string sentence;
    for (auto words = random() % 30; words > 0; --words) {
      sentence += random() % 20 == 0 ? awkward_text(random) : std::string(1 + random() % 12, 'w') + ' ';
    }
    sentence += awkward_text(random);
    const Value value = Value::map({{awkward_text(random), random_value(random, 2)},
                                    {std::string(random() % 140, 'k') + 'k',
                                     i % 2 == 0 ? sentence : Value::list({Value::map({{"k", sentence}})})}});
    const YamlStyle style{.sort_keys = i % 3 != 0, .fold_long_lines = i % 5 != 0};
    const std::optional<std::string> quick = try_write_block_yaml(value, style);
    if (!quick) continue;
    ++taken;
    CHECK(*quick == write_with_libyaml(value, style));
  }
  CHECK(taken > 1000);
}

TEST_CASE("any path reads back as it was printed") {
  std::mt19937 random(2);
  for (int i = 0; i < 2000; ++i) {
    const Path path = {awkward_text(random), static_cast<std::size_t>(random() % 10), awkward_text(random)};
    CHECK(parse_path(to_string(path)) == path);
  }
}

}  // namespace crosscheck::doc
