#include "checks/made_up/values.h"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "checks/search/random.h"
#include "doc/json.h"
#include "doc/yaml.h"
#include "schema/catalog.h"

namespace crosscheck::checks {
namespace {

using doc::Value;

Value random_schema(Random& random, int depth) {
  const std::vector<std::string> leaves = {
      "{type: string}",
      "{type: string, maxLength: 4}",
      "{type: string, minLength: 40}",
      "{type: string, format: date-time}",
      "{type: string, pattern: '^[A-Z]{2}-[0-9]+$'}",
      "{type: string, enum: [a, b]}",
      "{type: integer, minimum: 100, multipleOf: 7}",
      "{type: integer, maximum: 0}",
      "{type: number, minimum: 0, maximum: 1, exclusiveMaximum: true}",
      "{type: boolean}",
      ("{type: array, minItems: 2, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k], items: {type: object, "
       "required: [k], properties: {k: {type: string}}}}"),
      "{x-kubernetes-int-or-string: true}",
      "{type: array, minItems: 3, x-kubernetes-list-type: set, items: {type: string}}",
      "{type: object, minProperties: 2, additionalProperties: {type: integer}}"};
  if (depth > 0 && (depth == 3 || !random.one_in(3))) return doc::parse_yaml_document(random.pick(leaves));
  Value schema = Value::map({{"type", "object"}});
  for (const char* name : {"region", "cidrBlocks", "port", "image", "x"}) {
    schema.edit("properties").set(name, random_schema(random, depth + 1));
    if (random.one_in(2)) schema.edit("required").push_back(name);
  }
  return depth > 0 && random.one_in(3) ? Value::map({{"type", "array"}, {"items", schema}}) : schema;
}

TEST_CASE("made-up values fit their schema, in both variants") {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed, 0);
    const Value schema = random_schema(random, 0);
    Sources sources;
    schema::Catalog catalog(sources);
    catalog.add(
        doc::parse_yaml_document(fmt::format("{{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, "
                                             "spec: {{group: a.io, names: {{kind: A}}, versions: "
                                             "[{{name: v1, served: true, schema: {{openAPIV3Schema: {{type: object, "
                                             "properties: {{spec: {} }} }} }} }}] }} }}",
                                             doc::to_json(schema))));
    const Value full = ValueMaker().full(schema, "spec");
    const Value varied = ValueMaker({}, Variant::kSecond).remade(full, schema, "spec");
    for (const Value& spec : {ValueMaker().least(schema, "spec"), full, varied}) {
      Value object = doc::parse_yaml_document("{apiVersion: a.io/v1, kind: A, metadata: {name: a}}");
      object.set("spec", spec);
      INFO(doc::to_json(schema), " gave ", doc::to_json(spec));
      CHECK(catalog.check(object).outcome == schema::Outcome::kValid);
    }
  }
}

TEST_CASE("made-up values suit their names, and the variants differ only in what is ours") {
  const Value schema = doc::parse_yaml_document(
      "{type: object, properties: {vpc_cidr: {type: string}, regions: {type: array, items: {type: string}}, "
      "tier: {type: string, default: hot}, size: {type: string}, public: {type: boolean}}}");
  const Hints hints = {{"size", "xl"}};
  const Value full = ValueMaker(hints).full(schema, "spec");
  CHECK(full ==
        doc::parse_yaml_document("{vpc_cidr: 10.1.0.0/16, regions: [eu-west-1], tier: hot, size: xl, public: true}"));
  CHECK(ValueMaker(hints, Variant::kSecond).remade(full, schema, "spec") ==
        doc::parse_yaml_document("{vpc_cidr: 10.2.0.0/16, regions: [us-east-2], tier: hot, size: xl, public: true}"));
}

}  // namespace
}  // namespace crosscheck::checks
