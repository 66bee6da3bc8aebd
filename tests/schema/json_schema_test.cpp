#include "schema/json_schema.h"

#include <fmt/core.h>

#include "support/check.h"

namespace crosscheck::schema {
namespace {

TEST_CASE("JSON Schema keywords") {
  const doc::Value cases = test::yaml(R"(
- {schema: {type: [string, "null"]}, valid: [a, null], invalid: [1]}
- {schema: {type: integer, exclusiveMinimum: 0.5, maximum: 3, exclusiveMaximum: true}, valid: [1, 2.0], invalid: [0, 3, 1.5]}
- {schema: {const: null}, valid: [null], invalid: [0]}
- {schema: {multipleOf: 0.5}, valid: [1, 1.5, text], invalid: [1.2]}
- {schema: {required: [a], properties: {a: false}}, valid: [1], invalid: [{}, {a: 1}]}
- schema: {properties: {a: true}, patternProperties: {^x-: {type: string}}, additionalProperties: false}
  valid: [{a: 1, x-b: c}]
  invalid: [{x-b: 1}, {b: 1}]
- {schema: {propertyNames: {maxLength: 1}}, valid: [{a: 1}], invalid: [{ab: 1}]}
- {schema: {dependencies: {a: [b], c: {maxProperties: 1}}}, valid: [{a: 1, b: 1}, {c: 1}], invalid: [{a: 1}, {b: 1, c: 1}]}
- {schema: {items: [{type: string}], additionalItems: false}, valid: [[a]], invalid: [[1], [a, b]]}
- {schema: {prefixItems: [{type: string}], items: {type: integer}}, valid: [[a, 1]], invalid: [[a, b]]}
- {schema: {uniqueItems: true}, valid: [[1, "1"]], invalid: [[1, 1.0], [{a: 1, b: 2}, {b: 2, a: 1}]]}
- {schema: {contains: {const: 1}, maxContains: 2}, valid: [[0, 1], {}], invalid: [[], [1, 1, 1]]}
- {schema: {if: {type: string}, then: {minLength: 2}, else: {type: integer}}, valid: [ab, 1], invalid: [a, true]}
- {schema: {maximum: 9007199254740992}, valid: [9007199254740992], invalid: [9007199254740993]}
- {schema: {exclusiveMaximum: 9223372036854775808.0}, valid: [9223372036854775807], invalid: [1e19]}
- {schema: {not: {type: "null"}, oneOf: [{minimum: 2}, {maximum: 4}]}, valid: [1, 5], invalid: [3, null]}
- schema: {$ref: "#/$defs/a~1b", $defs: {a/b: {type: array, items: {$ref: "#tree"}, $anchor: tree}}}
  valid: [[[], [[]]]]
  invalid: [[[1]]]
- {schema: {format: ipv4}, valid: [1.2.3.4], invalid: [host, 01.2.3.4]}
- {schema: {format: hostname}, valid: [My-own-host, a.b.], invalid: [a_b, -a]}
- {schema: {format: uri}, valid: ["https://example.org/a#b"], invalid: [/path]}
- {schema: {format: duration}, valid: [P1DT2H], invalid: [1h, PT]}
- {schema: {format: time}, valid: ["09:00:00Z"], invalid: ["09:00"]}
)");
  for (const doc::Value& entry : cases.items()) {
    const JsonSchema schema(entry["schema"]);
    CAPTURE(entry["schema"]);
    for (const doc::Value& value : entry["valid"].items())
      CHECK_MESSAGE(schema.validate(value).empty(), doc::to_json(value));
    for (const doc::Value& value : entry["invalid"].items())
      CHECK_FALSE_MESSAGE(schema.validate(value).empty(), doc::to_json(value));
  }
}

TEST_CASE("a custom keyword reports at the value's path") {
  const Keyword longer_than{"longerThan", [](const doc::Value& limit) -> KeywordCheck {
                              return [size = limit.as_int()](const doc::Value& value) {
                                return static_cast<int64_t>(value.str().size()) > size
                                           ? std::nullopt
                                           : std::optional<std::string>("is too short");
                              };
                            }};
  const Violations violations =
      JsonSchema(test::yaml("{items: {longerThan: 1}}"), {.keywords = {longer_than}}).validate(test::yaml("[ab, c]"));
  REQUIRE(violations.size() == 1);
  CHECK(doc::to_string(violations[0].path) == "[1]");
  CHECK(violations[0].message == "is too short");
}

TEST_CASE("a schema that we cannot apply is an error") {
  const auto error = [](const doc::Value& schema) {
    return std::string(test::error_of([&] { JsonSchema(schema).validate(1); }).what());
  };
  CHECK_CONTAINS(error(test::yaml("{type: text}")), "`text` is not a type");
  CHECK_CONTAINS(error(test::yaml("{minimum: one}")), "must be a number");
  CHECK_CONTAINS(error(test::yaml("{pattern: '(?!a)'}")), "not RE2 syntax");
  CHECK_CONTAINS(error(test::yaml("{$ref: other.json}")), "only references within the schema");
  CHECK_CONTAINS(error(test::yaml("{$ref: '#/absent/a'}")), "has no `#/absent/a`");
  CHECK_CONTAINS(error(test::yaml("{unevaluatedProperties: false}")), "not supported");
  CHECK_CONTAINS(error(test::yaml("{$ref: '#'}")), "loop");
  const auto chain = [](int length, size_t width) {
    doc::Value schema = test::yaml("{$ref: '#/d0'}");
    for (int i = 0; i < length; ++i) {
      const doc::Value next = doc::Value::map({{"$ref", fmt::format("#/d{}", i + 1)}});
      schema.set(fmt::format("d{}", i), doc::Value::map({{"allOf", doc::Value::list(doc::List(width, next))}}));
    }
    schema.set(fmt::format("d{}", length), true);
    return schema;
  };
  CHECK_CONTAINS(error(chain(600, 1)), "nested too deeply");
  CHECK_CONTAINS(error(chain(40, 2)), "too many steps");
}

}  // namespace
}  // namespace crosscheck::schema
