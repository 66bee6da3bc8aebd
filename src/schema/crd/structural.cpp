#include "schema/crd/structural.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "schema/crd/faults.h"
#include "schema/engine/node.h"

namespace crosscheck::schema {
namespace {

using doc::Value;

constexpr const char* kPreserveUnknown = "x-kubernetes-preserve-unknown-fields";
constexpr const char* kEmbedded = "x-kubernetes-embedded-resource";
constexpr const char* kIntOrString = "x-kubernetes-int-or-string";
constexpr const char* kListType = "x-kubernetes-list-type";
constexpr const char* kListKeys = "x-kubernetes-list-map-keys";
constexpr const char* kMapType = "x-kubernetes-map-type";
constexpr const char* kValidations = "x-kubernetes-validations";

bool has_line_break(std::string_view text) { return text.find_first_of("\r\n") != std::string_view::npos; }

// The one place where a branch may name a type.
bool is_int_or_string_choice(const Value& branches) {
  return branches.is_list() &&
         branches == Value::list({Value::map({{"type", "integer"}}), Value::map({{"type", "string"}})});
}

/// Whether a rule's `fieldPath`, such as `.a['b.c']`, names a field under `schema`.
bool leads_to_field(std::string_view path, const Value* schema) {
  while (!path.empty()) {
    const bool quoted = path.starts_with("['");
    if (!quoted && path[0] != '.') return false;
    path.remove_prefix(quoted ? 2 : 1);
    const std::size_t end = quoted ? path.find("']") : path.find_first_of(".[]");
    if (path.empty() || end == (quoted ? std::string_view::npos : 0)) return false;
    const std::string key = replace_all(path.substr(0, end), "\\'", "'");
    path.remove_prefix(std::min(path.size(), quoted ? end + 2 : end));
    schema = schema->has("properties") ? (*schema)["properties"].find(key) : schema->find("additionalProperties");
    if (schema == nullptr) return false;
  }
  return true;
}

/// One schema, and where it is.
class Keywords {
 public:
  Keywords(const Value& schema, const Trail& at, Collector& out)
      : schema_(schema), at_(at), out_(out), type_(schema["type"].str()) {}

  /// `in_metadata` is within the metadata of an embedded resource.
  void check_field(bool in_metadata) {
    check_anywhere();
    check_type();
    check_list_type();
    for (std::size_t i = 0; i < schema_[kValidations].size(); ++i)
      check_rule(schema_[kValidations].at(i), at_ / kValidations / i);
    const bool embedded = schema_.has(kEmbedded);
    if (embedded) check_embedded(in_metadata);
    for (const doc::Entry& property : schema_["properties"].entries()) {
      const bool is_meta = property.key == "metadata" || property.key == "kind" || property.key == "apiVersion";
      Keywords(property.value, at_ / "properties" / property.key, out_)
          .check_field(in_metadata || (embedded && is_meta));
    }
    for (const char* keyword : {"items", "additionalProperties"}) {
      if (schema_[keyword].is_map()) Keywords(schema_[keyword], at_ / keyword, out_).check_field(in_metadata);
    }
    check_branches(is_int_or_string_choice(schema_["anyOf"]), is_int_or_string_choice(schema_["allOf"].at(0)["anyOf"]));
  }

 private:
  void refuse(const char* keyword, std::string message, std::string fix = {}) {
    add_crd_fault(out_, at_ / keyword, schema_[keyword], std::move(message), std::move(fix));
  }

  void check_anywhere() {
    for (const char* keyword :
         {"id", "$schema", "$ref", "definitions", "dependencies", "patternProperties", "additionalItems"}) {
      if (schema_.has(keyword)) refuse(keyword, "is not supported in a CRD", "write the schema without it");
    }
    if (schema_.has("uniqueItems")) refuse("uniqueItems", "cannot be true", "write `x-kubernetes-list-type: set`");
    if (schema_["items"].is_list()) refuse("items", "must be one schema, not a list", "remove the dash");
    if (schema_.has("properties") && schema_.has("additionalProperties") && schema_["additionalProperties"] != true)
      refuse("additionalProperties", "cannot be used beside `properties`", "remove one of the two");
    if (schema_[kPreserveUnknown] == false) refuse(kPreserveUnknown, "cannot be false", "remove it");
    if (!schema_.has("pattern")) return;
    if (const std::optional<std::string> fault = pattern_fault(schema_["pattern"].str())) {
      refuse("pattern", "is not a regular expression that Go accepts: " + *fault,
             "Go has no look-around or back-references; a CEL rule can say what they would");
    }
  }

  void check_type() {
    if (type_.empty() && !schema_.has(kIntOrString) && !schema_.has(kPreserveUnknown))
      refuse("type", "is required", schema_.has("properties") ? "add `type: object`" : "add `type`");
    if (!type_.empty())
      require_choice(out_, at_ / "type", schema_["type"],
                     {"string", "integer", "number", "boolean", "array", "object"});
    if (type_ == "array" && !schema_.has("items")) refuse("items", "is required for an array", "add `items`");
    if (schema_.has(kIntOrString) && (schema_.has(kPreserveUnknown) || schema_.has(kEmbedded)))
      refuse(kIntOrString, "cannot be used on a free-form value or an embedded resource");
    if (!schema_.has(kMapType)) return;
    if (type_ != "object") refuse(kMapType, "needs `type: object`");
    require_choice(out_, at_ / kMapType, schema_[kMapType], {"atomic", "granular"});
  }

  void check_list_type() {
    const std::string& list_type = schema_[kListType].str();
    if (schema_.has(kListKeys) && list_type != "map") refuse(kListKeys, "needs `x-kubernetes-list-type: map`");
    if (!schema_.has(kListType)) return;
    if (type_ != "array") return refuse(kListType, "needs `type: array`");
    require_choice(out_, at_ / kListType, schema_[kListType], {"atomic", "set", "map"});
    const Value& item = schema_["items"];
    if (list_type != "atomic" && item.has("nullable")) refuse(kListType, "does not allow nullable items");
    if (list_type == "map") check_list_keys(item);
    if (list_type != "set") return;
    if (item["type"] == "object" && item[kMapType] != "atomic")
      refuse(kListType, "is `set`, whose objects must be atomic", "add `x-kubernetes-map-type: atomic` to `items`");
    if (item["type"] == "array" && item.has(kListType) && item[kListType] != "atomic")
      refuse(kListType, "is `set`, whose inner lists must be atomic");
  }

  void check_list_keys(const Value& item) {
    if (!schema_.has(kListKeys)) return refuse(kListType, fmt::format("is `map`, which needs `{}`", kListKeys));
    if (item["type"] != "object") return refuse(kListType, "is `map`, whose items must be objects");
    const std::vector<std::string> required = item["required"].strings();
    std::set<std::string> seen;
    for (const std::string& key : schema_[kListKeys].strings()) {
      const auto refuse_key = [&](std::string_view why, std::string fix = {}) {
        refuse(kListKeys, fmt::format("has `{}`, which {}", key, why), std::move(fix));
      };
      const Value& field = item["properties"][key];
      if (!seen.insert(key).second) {
        refuse_key("is there twice");
      } else if (field.is_null()) {
        refuse_key("the items do not have", did_you_mean(key, item["properties"].keys()));
      } else if (field["type"] == "array" || field["type"] == "object" || field.has("nullable")) {
        refuse_key("must be a scalar that cannot be null");
      } else if (!field.has("default") && std::find(required.begin(), required.end(), key) == required.end()) {
        refuse_key("must be required or have a default", "add it to the `required` of `items`");
      }
    }
  }

  void check_embedded(bool in_metadata) {
    if (in_metadata) refuse(kEmbedded, "cannot be used within metadata");
    if (type_ != "object") refuse(kEmbedded, "needs `type: object`");
    if (schema_.has("additionalProperties")) refuse(kEmbedded, "cannot be used beside `additionalProperties`");
    if (!schema_.has("properties") && !schema_.has(kPreserveUnknown))
      refuse(kEmbedded, fmt::format("needs `properties` or `{}`", kPreserveUnknown));
    for (const auto& [name, type] : {std::pair{"apiVersion", "string"}, {"kind", "string"}, {"metadata", "object"}}) {
      if (schema_["properties"].has(name) && schema_["properties"][name]["type"] != type)
        refuse(kEmbedded, fmt::format("needs `{}` to have `type: {}`", name, type));
    }
  }

  void check_rule(const Value& rule, const Trail& at) {
    const auto refuse_part = [&](const char* part, std::string message, std::string fix = {}) {
      add_crd_fault(out_, at / part, rule[part], std::move(message), std::move(fix));
    };
    const std::string_view text = trim(rule["rule"].str());
    const std::string_view message = trim(rule["message"].str());
    if (text.empty()) refuse_part("rule", "is required");
    for (const char* part : {"message", "messageExpression"}) {
      if (rule.has(part) && trim(rule[part].str()).empty()) refuse_part(part, "cannot be blank");
    }
    if (has_line_break(message)) refuse_part("message", "must be one line", "fold it with `>-`");
    if (has_line_break(text) && message.empty())
      refuse_part("message", "is required for a rule of several lines", "add `message`");
    if (rule.has("reason")) {
      require_choice(out_, at / "reason", rule["reason"],
                     {"FieldValueInvalid", "FieldValueForbidden", "FieldValueRequired", "FieldValueDuplicate"});
    }
    if (!leads_to_field(rule["fieldPath"].str(), &schema_))
      refuse_part("fieldPath", "names no field under the rule", "write it as `.field` or `.map['key']`");
  }

  void check_branches(bool skip_any_of, bool skip_inner_any_of) {
    for (const std::string_view keyword : {"allOf", "anyOf", "oneOf"}) {
      for (std::size_t i = 0; i < schema_[keyword].size() && !(skip_any_of && keyword == "anyOf"); ++i) {
        Keywords(schema_[keyword].at(i), at_ / keyword / i, out_)
            .check_branch(skip_inner_any_of && keyword == "allOf" && i == 0);
      }
    }
    if (schema_.has("not")) Keywords(schema_["not"], at_ / "not", out_).check_branch(false);
  }

  // A branch may only narrow the values of fields that are declared outside it.
  void check_branch(bool skip_any_of) {
    check_anywhere();
    const auto refuse_here = [&](const char* keyword) {
      refuse(keyword, "cannot be used under `allOf`, `anyOf`, `oneOf` or `not`", "declare it outside the branches");
    };
    for (const char* keyword : {"type", "default", "title", "description", "nullable", kPreserveUnknown, kEmbedded,
                                kIntOrString, kListType, kListKeys, kMapType, kValidations}) {
      if (schema_.has(keyword)) refuse_here(keyword);
    }
    if (schema_.has("additionalProperties") && schema_["additionalProperties"] != false)
      refuse_here("additionalProperties");
    if (schema_["properties"].has("metadata")) refuse("properties", "cannot have `metadata` in a branch");
    for (const doc::Entry& property : schema_["properties"].entries())
      Keywords(property.value, at_ / "properties" / property.key, out_).check_branch(false);
    if (schema_["items"].is_map()) Keywords(schema_["items"], at_ / "items", out_).check_branch(false);
    check_branches(skip_any_of, false);
  }

  const Value& schema_;
  const Trail& at_;
  Collector& out_;
  const std::string& type_;
};

}  // namespace

void check_structure(const Value& root, const Trail& at, Collector& out) { Keywords(root, at, out).check_field(false); }

}  // namespace crosscheck::schema
