#include "doc/value.h"

#include "doc/expect.h"
#include "doc/merge.h"
#include "doc/path.h"
#include "support/check.h"

namespace crosscheck::doc {

TEST_CASE("a copy does not see later changes") {
  Value original = test::yaml("{spec: {ports: [80]}}");
  const Value copy = original;
  original.edit("spec").edit("ports").push_back(443);
  CHECK(copy == test::yaml("{spec: {ports: [80]}}"));
  original = original["spec"];
  CHECK(original == test::yaml("{ports: [80, 443]}"));
}

TEST_CASE("a large map keeps its order and finds every key") {
  Value map;
  for (int i = 0; i < 200; ++i) map.set(std::to_string(199 - i), i);
  CHECK(map.erase("100"));
  CHECK_FALSE(map.has("100"));
  CHECK(map.entries().front().key == "199");
  for (int i = 0; i < 99; ++i) CHECK(map[std::to_string(199 - i)] == i);
}

TEST_CASE("equality ignores key order, and true is not 1") {
  CHECK(test::yaml("{a: 1, b: 2}") == test::yaml("{b: 2.0, a: 1}"));
  CHECK(Value(true) != Value(1));
  CHECK(Value("1") != Value(1));
}

TEST_CASE("JSON is read strictly and written as Go writes it") {
  for (const char* malformed : {"", "{", "[1,]", "1 2", "1],[2", "{'a': 1}", "nul", "tru", "01", "\"\\x\""}) {
    CHECK_THROWS_AS(parse_json(malformed), Error);
  }
  CHECK(parse_json("{\"a\": 1, \"a\": 2}")["a"] == 2);
  CHECK(parse_json("9007199254740993").as_int() == 9007199254740993);
  CHECK(to_json(parse_json("[1e21, 1.5e20, 1e-7, 2.0, \"<\\u0001\"]"), {.escape_html = true}) ==
        R"([1e+21,150000000000000000000,1e-7,2,"\u003c\u0001"])");
}

TEST_CASE("field paths") {
  CHECK(to_string(parse_path("a.b[0].labels[x.io/y]['z']")) == R"(a.b[0].labels["x.io/y"].z)");
  for (const char* malformed : {"a..b", ".a", "a.", "a[", "a[]", "a[0]b", "a]"})
    CHECK_THROWS_AS(parse_path(malformed), Error);
  Value root;
  set_at(root, parse_path("a[1].b"), 5);
  CHECK(root == test::yaml("{a: [null, {b: 5}]}"));
  CHECK(nearest_at(root, parse_path("a[1].c.d")) == test::yaml("{b: 5}"));
  CHECK_CONTAINS(test::error_of([&] { set_at(root, parse_path("a.c"), 1); }).what(), "`a` is not a map");
  CHECK_CONTAINS(test::error_of([&] { set_at(root, parse_path("a[999999999]"), 1); }).what(), "over the limit");
}

TEST_CASE("maps merge deeply and lists are replaced") {
  Value base = test::yaml("{a: {x: 1, l: [1, 2]}, b: 1}");
  const Value before = base;
  deep_merge(base, test::yaml("{a: {z: 2, l: [1]}}"));
  CHECK(base == test::yaml("{a: {x: 1, z: 2, l: [1]}, b: 1}"));
  std::vector<std::string> paths;
  for (const Change& change : changes_between(before, base)) paths.push_back(to_string(change.path));
  CHECK(paths == std::vector<std::string>{"a.l[1]", "a.z"});
}

TEST_CASE("a misspelt configuration key gets a suggestion") {
  const Error error = test::error_of([] {
    expect_keys(test::yaml("{waviers: []}"), "the file", {"waivers", "version"});
  });
  CHECK(std::string(error.what()) == "unknown key `waviers` in the file");
  CHECK(error.fix == "did you mean `waivers`?");
}

}  // namespace crosscheck::doc
