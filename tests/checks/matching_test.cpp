#include "checks/testing/matching.h"

#include <doctest/doctest.h>

#include <algorithm>

#include "checks/search/random.h"
#include "doc/json.h"
#include "doc/yaml.h"

namespace crosscheck::checks {
namespace {

using doc::Value;

Value random_tree(Random& random, int depth) {
  if (depth == 3 || (depth > 0 && random.one_in(4))) return random.below(3);
  const bool is_list = depth > 0 && random.one_in(2);
  Value tree = is_list ? Value::list() : Value::map();
  for (const char* key : {"a", "b", "c"}) {
    if (is_list) {
      tree.push_back(random_tree(random, depth + 1));
    } else {
      tree.set(key, random_tree(random, depth + 1));
    }
  }
  return tree;
}

// Some of its fields and items, the items in another order.
Value part_of(const Value& whole, Random& random) {
  if (!whole.is_list() && !whole.is_map()) return whole;
  Value part = whole.is_list() ? Value::list() : Value::map();
  for (const auto& [key, value] : whole.entries()) {
    if (!random.one_in(3)) part.set(key, part_of(value, random));
  }
  for (const Value& item : whole.items()) {
    if (part.empty() || !random.one_in(3)) part.push_back(part_of(item, random));
  }
  if (part.is_list()) std::reverse(part.mutable_items().begin(), part.mutable_items().end());
  return part;
}

TEST_CASE("any part of a value fits it, and none does with a foreign leaf") {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    Random random(seed, 0);
    const Value whole = random_tree(random, 0);
    Value part = part_of(whole, random);
    INFO(doc::to_json(part), " of ", doc::to_json(whole));
    CHECK(mismatches(part, whole, Lists::kContain).empty());
    CHECK(mismatches(whole, whole, Lists::kMatchInOrder).empty());
    std::vector<doc::Path> leaves;
    doc::for_each_value(part, [&](const doc::Path& path, const Value& value) {
      if (value.is_int()) leaves.push_back(path);
    });
    if (leaves.empty()) continue;
    doc::set_at(part, random.pick(leaves), 99);
    CHECK_FALSE(mismatches(part, whole, Lists::kContain).empty());
  }
}

TEST_CASE("an item fits only one expectation") {
  CHECK_FALSE(
      mismatches(doc::parse_yaml_document("[a, a]"), doc::parse_yaml_document("[a, b]"), Lists::kContain).empty());
}

}  // namespace
}  // namespace crosscheck::checks
