#include "schema/sources/parts.h"

#include <random>

#include "base/files.h"
#include "doc/json.h"
#include "schema/engine/node.h"
#include "schema/fixtures.h"
#include "schema/sources/cache.h"

namespace crosscheck::schema {
namespace {

// Few choices, so that subschemas repeat. Some are no schemas at all.
doc::Value drawn_schema(std::mt19937& random, int depth) {
  constexpr const char* kLeaves[] = {"{type: string}", "{type: integer, default: 0}", "{}", "true", "0", "[1]", "null"};
  if (depth == 0 || random() % 4 == 0) return test::yaml(kLeaves[random() % std::size(kLeaves)]);
  doc::Value schema = doc::Value::map();
  for (const char* keyword : {"items", "additionalProperties", "not"}) {
    if (random() % 3 == 0) schema.set(keyword, drawn_schema(random, depth - 1));
  }
  for (const char* field : {"properties", "items", "a"}) {
    if (random() % 2 == 0) schema.edit("properties").set(field, drawn_schema(random, depth - 1));
  }
  return schema;
}

TEST_CASE("any schema comes back whole from its parts") {
  std::mt19937 random(5);
  for (int i = 0; i < 500; ++i) {
    const doc::Value schema = drawn_schema(random, 4);
    CHECK(doc::to_json(from_parts(doc::parse_json(doc::to_json(to_parts(schema))))) == doc::to_json(schema));
  }
}

TEST_CASE("parts that name themselves, a later part or none are damaged") {
  for (const char* parts : {"[{items: 0}]", "[{items: 1}, {}]", "[{}, {properties: {a: {}}}]", "[{}, {items: -1}]"})
    CHECK_CONTAINS(test::error_of([&] { from_parts(test::yaml(parts)); }).what(), "damaged");
}

TEST_CASE("a saved definition compiles a repeated subschema once, and a fault in each use is still found") {
  const TemporaryFolder cache;
  const std::string side =
      "{type: object, properties: {port: {type: integer, maximum: 9}}, x-kubernetes-validations: [{rule: self.port != "
      "5}]}";
  const std::string spec = "{type: object, properties: {left: " + side + ", right: " + side + "}}";
  REQUIRE(save_definition(cache.path(), test::yaml(test::crd_text("Pair", spec)), {}, SavedForm::kParts));
  const SavedKind saved = load_definitions(cache.path(), "example.org", "Pair");
  const Node& node = *saved.versions.at(0)->root().property("spec");
  CHECK(node.property("left") == node.property("right"));

  Sources sources;
  const Catalog catalog(sources, {.cache = cache.path()});
  const auto faults = [&](const char* given) {
    return test::faults_of(catalog.check(test::custom_object("Pair", given)));
  };
  CHECK(faults("{left: {port: 1}, right: {port: 1}}").empty());
  CHECK_CONTAINS(faults("{left: {port: 1}, right: {port: 10}}"), "spec.right.port");
  CHECK_CONTAINS(faults("{left: {port: 1}, right: {port: 5}}"), "spec.right");
}

TEST_CASE("a pulled definition is saved as it is written, and loads") {
  const TemporaryFolder cache;
  const doc::Value crd = test::yaml(test::crd_text("Old", "{type: string}"));
  REQUIRE(save_definition(cache.path(), crd));
  CHECK(doc::parse_json(read_file(cache.path() / "definitions/example.org/Old.json"))["spec"] == crd["spec"]);
  const SavedKind saved = load_definitions(cache.path(), "example.org", "Old");
  CHECK(saved.versions.at(0)->root().property("spec")->types == kStringType);
}

}  // namespace
}  // namespace crosscheck::schema
