#include "checks/flux/flux_crds.h"

#include <fmt/core.h>

#include "base/text.h"
#include "doc/object.h"

namespace crosscheck::checks {
namespace {

using doc::Value;

Value schema_of_row(std::string_view name, std::string_view fields);

Value schema_of_type(std::string_view type) {
  if (const std::string_view fields = flux_type(type); !fields.empty()) return schema_of_row(type, fields);
  if (type.starts_with("[]")) return Value::map({{"type", "array"}, {"items", schema_of_type(type.substr(2))}});
  if (type.starts_with("{}"))
    return Value::map({{"type", "object"}, {"additionalProperties", schema_of_type(type.substr(2))}});
  if (type == "bool" || type == "int") return Value::map({{"type", type == "bool" ? "boolean" : "integer"}});
  if (type == "any") return Value::map({{"x-kubernetes-preserve-unknown-fields", true}});
  if (type == "object") return Value::map({{"type", "object"}, {"x-kubernetes-preserve-unknown-fields", true}});
  Value text = Value::map({{"type", "string"}});
  if (type.starts_with('~')) {
    text.set("pattern", type.substr(1));
  } else if (type == "duration" || type == "timeout") {
    text.set("pattern", fmt::format(R"(^([0-9]+(\.[0-9]+)?(ms|s|m{}))+$)", type == "duration" ? "|h" : ""));
  } else if (type.starts_with("text:")) {
    const std::vector<std::string_view> bounds = split(type.substr(type.find(':') + 1), '-');
    text.set("minLength", *parse_int(bounds[0]));
    text.set("maxLength", *parse_int(bounds[1]));
  } else if (type != "text") {
    for (const std::string_view choice : split(type, '|')) {
      if (!choice.empty()) text.edit("enum").push_back(choice);
    }
  }
  return text;
}

Value schema_of_row(std::string_view name, std::string_view fields) {
  Value row = Value::map({{"type", "object"}});
  for (const std::string_view word : split(fields, ' ')) {
    const std::size_t equals = word.find('=');
    std::string_view field = word.substr(0, equals);
    if (field.ends_with('!')) {
      field.remove_suffix(1);
      row.edit("required").push_back(field);
    }
    row.edit("properties")
        .set(field, schema_of_type(equals == std::string_view::npos ? "text" : word.substr(equals + 1)));
  }
  for (const FluxRule& rule : flux_rules()) {
    if (rule.row == name)
      row.edit("x-kubernetes-validations").push_back(Value::map({{"rule", rule.condition}, {"message", rule.message}}));
  }
  return row;
}

}  // namespace

doc::Value crd_of(const FluxKind& kind) {
  const Value properties =
      Value::map({{"spec", schema_of_row(kind.kind, kind.fields)}, {"status", schema_of_type("object")}});
  const Value version = Value::map(
      {{"name", doc::version_of(kind.api_version)},
       {"served", true},
       {"schema", Value::map({{"openAPIV3Schema", Value::map({{"type", "object"}, {"properties", properties}})}})}});
  return Value::map({{"apiVersion", "apiextensions.k8s.io/v1"},
                     {"kind", "CustomResourceDefinition"},
                     {"spec", Value::map({{"group", doc::group_of(kind.api_version)},
                                          {"names", Value::map({{"kind", kind.kind}})},
                                          {"scope", "Namespaced"},
                                          {"versions", Value::list({version})}})}});
}

}  // namespace crosscheck::checks
