#include "support/check.h"

namespace crosscheck::doc {
namespace {

std::string json_fault(std::string_view text) {
  try {
    parse_json(text, 1);
  } catch (const Error& error) {
    return std::to_string(error.origin.offset) + ' ' + error.what();
  }
  return "accepted";
}

}  // namespace

TEST_CASE("each JSON value knows its own place and its key's") {
  const std::string text = R"( {"a\"": [true, -1.5e3 , null, "x", {}], "b" : {"c": false}, "d": 7})";
  const Value value = parse_json(text, 1, 100);
  const auto text_at = [&](Origin origin) { return text.substr(origin.offset - 100, 3); };
  std::string items;
  for (const Value& item : value["a\""].items()) items += text_at(item.place());
  CHECK(items == R"(tru-1.nul"x"{}])");
  CHECK(text_at(value["b"].slot()) == R"("b")");
  CHECK(text_at(value["b"]["c"].origin()) == "fal");
  CHECK(text_at(value["d"].origin()) == "7}");
}

TEST_CASE("JSON numbers keep their kind and precision") {
  CHECK(parse_json("9223372036854775807").as_int() == INT64_MAX);
  CHECK(parse_json("9223372036854775808").is_float());
  CHECK(parse_json("1.0").is_float());
  CHECK(parse_json("0.30000000000000004").as_double() == 0.1 + 0.2);
  CHECK(parse_json("-1e-400").as_double(1) == 0);
}

TEST_CASE("bad JSON is refused at its place") {
  CHECK(json_fault("[1, tru]") == "7 invalid JSON: this is not a value");
  CHECK(json_fault("1 2") == "2 invalid JSON: text follows the value");
  CHECK(json_fault({"1\0 2", 4}) == "1 invalid JSON: text follows the value");
  CHECK(json_fault("[9e308]") == "1 invalid JSON: this number is out of range");
  CHECK(json_fault("[\"\xff\"]") == "1 invalid JSON: this string is not valid UTF-8");
  CHECK(json_fault(R"({"a": 1, "a": 2})") == "9 duplicate key `a`");
  CHECK(parse_json(R"({"a": 1, "b": 2, "a": 3})") == Value::map({{"a", 3}, {"b", 2}}));
  CHECK_CONTAINS(json_fault(std::string(100'000, '[')), "nested deeper");
}

}  // namespace crosscheck::doc
