#include "checks/made_up/shapes.h"

#include "checks/search/generator.h"
#include "doc/path.h"

namespace crosscheck::checks {
namespace {

using doc::Value;

// Marks a schema that is only our guess, to which more may be added.
constexpr const char* kGuessed = "x-guessed";

Value guessed() { return Value::map({{kGuessed, true}}); }

Value value_for_transform(const Value& transform) {
  if (!transform["map"].empty()) return transform["map"].entries().front().key;
  if (const Value& literal = transform["match"]["patterns"].at(0)["literal"]; literal.is_string()) return literal;
  const std::string& type = transform["convert"]["toType"].str();
  if (transform["convert"].has("format")) return {};
  if (type.starts_with("int") || type.starts_with("float")) return "2";
  return type == "bool" ? Value("true") : Value();
}

}  // namespace

bool widen(Value& schema, std::span<const doc::ReadStep> path, Read::By by) {
  if (path.empty()) return false;
  if (schema.is_null()) schema = guessed();
  const doc::ReadStep& step = path.front();
  const bool is_open = schema.has(kGuessed) || schema["x-kubernetes-preserve-unknown-fields"].as_bool();
  if (!step.is_key()) {
    if (is_open && !schema.has("type")) schema.set("type", "array");
    if (schema["type"] == "array") return widen(schema.edit("items"), path.subspan(1), by);
    return schema["additionalProperties"].is_map() && widen(schema.edit("additionalProperties"), path.subspan(1), by);
  }
  if (schema.has("type") && schema["type"] != "object") return false;
  const bool is_new = !schema["properties"].has(step.name);
  if (is_new) {
    const Value any = schema["additionalProperties"];
    if (!is_open && !any.is_map()) return false;
    schema.set("type", "object");
    schema.edit("properties").set(step.name, any.is_map() ? any : guessed());
  }
  const bool is_ours = is_new || schema["properties"][step.name].has(kGuessed);
  if (is_ours && !step.is_guarded && by != Read::By::kPatch && !is_required(schema, step.name))
    schema.edit("required").push_back(step.name);
  return widen(schema.edit("properties").edit(step.name), path.subspan(1), by) || is_new;
}

Hints hints_in(const Value& composition) {
  Hints hints;
  doc::for_each_value(composition["spec"], [&](const doc::Path& /*path*/, const Value& patch) {
    std::string_view from = patch["fromFieldPath"].str();
    if (from.empty()) return;
    if (from.ends_with(']')) from.remove_suffix(1);
    if (Value value = value_for_transform(patch["transforms"].at(0)); !value.is_null())
      hints.emplace(from.substr(from.find_last_of(".[") + 1), std::move(value));
  });
  return hints;
}

}  // namespace crosscheck::checks
