#include <bit>
#include <cmath>
#include <random>

#include "doc/json.h"
#include "kcl/eval/documents.h"
#include "kcl/output/numbers.h"
#include "kcl/output/writers.h"
#include "kcl/stdlib/snippets.h"
#include "support/check.h"

namespace crosscheck::test {
namespace {

std::string printed_as(kcl::OutputFormat format, std::string_view program) {
  return kcl_output(program, kcl::kLatestVersion, {.format = format});
}

std::string printed_with(const kcl::RunOptions& options, std::string_view program) {
  return kcl_output(program, kcl::kLatestVersion, options);
}

TEST_CASE("the options of a run decide what is printed") {
  constexpr std::string_view kProgram = "schema S:\n    n: int = 1\nb = [None, S {}]\na = {_h = 1, c = None}";
  CHECK(printed_with({}, kProgram) == "b:\n- null\n- 'n': 1\na:\n  c: null");
  CHECK(printed_with({.disable_none = true, .sort_keys = true}, kProgram) == "a: {}\nb:\n- 'n': 1");
  CHECK(printed_with({.path_selectors = {"a"}, .show_hidden = true}, kProgram) == "_h: 1\nc: null");
  CHECK(printed_with({.path_selectors = {"a", "b.1"}}, kProgram) == "c: null\n---\n'n': 1");
  CHECK_CONTAINS(printed_with({.include_schema_type_path = true}, kProgram), "- 'n': 1\n  _type: S");
  CHECK_CONTAINS(printed_with({.path_selectors = {"b.2"}}, kProgram), "`b.2` finds nothing");
}

TEST_CASE("results as JSON, TOML and XML") {
  constexpr std::string_view kProgram = "t = {l = [{a = 1}, {}], 'k k' = [1.0, 'x']}\ns = '<\"'\nn = None";
  CHECK(printed_as(kcl::OutputFormat::kJson, "a = [1]\nb = {}") ==
        "{\n    \"a\": [\n        1\n    ],\n    \"b\": {}\n}");
  CHECK(printed_as(kcl::OutputFormat::kToml, kProgram) ==
        "s = \"<\\\"\"\n\n[t]\n\"k k\" = [1.0, \"x\"]\n\n[[t.l]]\na = 1\n\n[[t.l]]");
  CHECK_CONTAINS(printed_as(kcl::OutputFormat::kToml, "a = [None]"), "TOML cannot have None");
  CHECK_CONTAINS(printed_as(kcl::OutputFormat::kXml, "a = [1, '<']\nb = None"),
                 "?>\n<root><a><item>1</item><item>&lt;</item></a><b></b></root>");
  CHECK_CONTAINS(printed_as(kcl::OutputFormat::kXml, kProgram), "`k k` cannot name an XML element");
}

TEST_CASE("a small value that would print as a huge text meets a limit") {
  for (const char* use : {"x = _l", "x = str(_l)", "x = json.encode(_l)"}) {
    CHECK_CONTAINS(kcl_output(std::string("_s = 'a' * 10000000\n_l = [_s for _ in range(100)]\n") + use), "limit");
  }
}

doc::Value random_document(std::mt19937& random, int depth) {
  static constexpr std::array kPieces = {"a", " ", "\n", ":",  "#",  "-",  "'", "\"",
                                         "?", "é", "1",  "no", "\t", "\\", "[", "."};
  const auto text = [&] {
    std::string result;
    for (auto count = random() % 5; count > 0; --count) result += kPieces.at(random() % kPieces.size());
    return result;
  };
  const auto choice = random() % (depth > 0 ? 5 : 3);
  if (choice < 3) return choice == 0 ? doc::Value(static_cast<int>(random() % 100)) : doc::Value(text());
  doc::Value container = choice == 3 ? doc::Value::list() : doc::Value::map();
  for (auto count = random() % 4; count > 0; --count) {
    const doc::Value item = random_document(random, depth - 1);
    choice == 3 ? container.push_back(item) : container.set(text(), item);
  }
  return container;
}

TEST_CASE("any document reads back from its YAML and its JSON") {
  std::mt19937 random(1);
  for (int i = 0; i < 2000; ++i) {
    const doc::Value document = random_document(random, 3);
    kcl::Heap heap;
    REQUIRE(doc::parse_yaml_document(kcl::write_yaml(kcl::from_document(heap, document), {})) == document);
    REQUIRE(doc::parse_json(kcl::write_json(document, kcl::kLatestVersion, i % 3)) == document);
  }
}

TEST_CASE("any float reads back from its text, and is hardly moved by the engine's reader") {
  std::mt19937_64 random(1);
  for (int i = 0; i < 5000; ++i) {
    const auto number = std::bit_cast<double>(random());
    if (!std::isnormal(number)) continue;
    REQUIRE(kcl::parse_rust_float(kcl::data_float(number)) == number);
    REQUIRE(std::fabs(kcl::reread_float(number) / number - 1) < 1e-15);
  }
}

}  // namespace
}  // namespace crosscheck::test
