#include "schema/engine/compile.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "base/encoding.h"
#include "base/error.h"
#include "base/text.h"
#include "doc/expect.h"
#include "schema/engine/standard_formats.h"

namespace crosscheck::schema {
namespace {

Types read_type_name(const doc::Value& name) {
  // In the order of their bits.
  static constexpr std::array<std::string_view, 7> kNames = {"null",   "boolean", "integer", "number",
                                                             "string", "array",   "object"};
  const auto* found = std::find(kNames.begin(), kNames.end(), name.str());
  if (found == kNames.end()) {
    throw Error(fmt::format("`{}` is not a type", name.str()), name.place(),
                did_you_mean(name.str(), {kNames.begin(), kNames.end()}));
  }
  return 1U << static_cast<unsigned>(found - kNames.begin());
}

std::optional<double> read_number(const doc::Value& schema, std::string_view keyword) {
  const doc::Value& value = schema[keyword];
  if (value.is_null()) return std::nullopt;
  if (!value.is_number()) throw Error(fmt::format("`{}` must be a number", keyword), value.place());
  return value.as_double();
}

SizeRange read_range(const doc::Value& schema, std::string_view min, std::string_view max, SizeRange range = {}) {
  if (read_number(schema, min)) range.min = schema[min].as_int();
  if (read_number(schema, max)) range.max = schema[max].as_int(INT64_MAX);
  return range;
}

/// The exclusive keyword is a flag in OpenAPI and draft 4, and a bound of its own in later drafts.
std::vector<Bound> read_bounds(const doc::Value& schema, std::string_view inclusive, std::string_view exclusive) {
  std::vector<Bound> bounds;
  if (const auto limit = read_number(schema, inclusive)) bounds.push_back({*limit, schema[exclusive].as_bool()});
  if (schema[exclusive].is_bool()) return bounds;
  if (const auto limit = read_number(schema, exclusive)) bounds.push_back({*limit, true});
  return bounds;
}

const doc::Value& keyword_of(const doc::Value& schema, std::string_view keyword, doc::Kind kind) {
  return doc::expect_kind(schema[keyword], keyword, kind);
}

const doc::Value* find_anchor(const doc::Value& schema, std::string_view anchor) {
  if (schema["$anchor"].str() == anchor.substr(1) || schema["$id"].str() == anchor) return &schema;
  for (const doc::Entry& entry : schema.entries()) {
    if (const doc::Value* found = find_anchor(entry.value, anchor)) return found;
  }
  for (const doc::Value& item : schema.items()) {
    if (const doc::Value* found = find_anchor(item, anchor)) return found;
  }
  return nullptr;
}

/// Most nodes of a large CRD say no more than this, which spares them thirty look-ups each.
bool gives_only_shape(const doc::Value& schema) {
  return std::all_of(schema.entries().begin(), schema.entries().end(), [](const doc::Entry& entry) {
    const std::string_view key = entry.key;
    return key == "type" || key == "description" || key == "properties" || key == "required" || key == "items" ||
           key == "additionalProperties";
  });
}

class SchemaCompiler {
 public:
  SchemaCompiler(const doc::Value& root, Dialect dialect, const JsonSchemaOptions& options, Graph& graph)
      : root_(root), dialect_(dialect), options_(options), graph_(graph) {}

  const Node* compile(const doc::Value& schema) {
    // Copies of one map share their entries. With no place in a file to tell them apart, they can share a node too.
    const bool is_shareable = schema.is_map() && !schema.place();
    const void* identity = is_shareable ? static_cast<const void*>(&schema.entries()) : &schema;
    if (const auto known = compiled_.find(identity); known != compiled_.end()) return known->second;
    if (++depth_ > kMaxSchemaDepth) throw Error("the schema is nested too deeply", schema.place());
    Node& node = graph_.add();
    if (is_shareable || dialect_ == Dialect::kJsonSchema) compiled_[identity] = &node;
    node.origin = schema.place();
    if (schema.is_bool()) {
      node.forbidden = !schema.as_bool();
      node.nullable = true;
    } else {
      doc::expect_kind(schema, "a schema", doc::Kind::kMap);
      const bool is_plain = gives_only_shape(schema);
      read_type(schema, node);
      if (!is_plain) read_scalars(schema, node);
      node.required = keyword_of(schema, "required", doc::Kind::kList).strings();
      read_children(schema, node);
      if (!is_plain) read_combinations(schema, node);
      if (dialect_ == Dialect::kJsonSchema) {
        read_general(schema, node);
      } else if (!is_plain) {
        read_extensions(schema, node);
      }
    }
    --depth_;
    return &node;
  }

 private:
  const Node* child(const doc::Value& schema, Node& parent) {
    const Node* node = compile(schema);
    parent.has_rules = parent.has_rules || node->has_rules;
    return node;
  }

  const Node* optional_child(const doc::Value& schema, Node& parent) {
    return schema.is_null() ? nullptr : child(schema, parent);
  }

  std::vector<const Node*> children(const doc::Value& schema, std::string_view keyword, Node& parent) {
    std::vector<const Node*> nodes;
    for (const doc::Value& item : keyword_of(schema, keyword, doc::Kind::kList).items())
      nodes.push_back(child(item, parent));
    return nodes;
  }

  static void read_type(const doc::Value& schema, Node& node) {
    const doc::Value& type = schema["type"];
    for (const doc::Value& name : type.items()) node.types |= read_type_name(name);
    if (!type.is_null() && !type.is_list()) node.types = read_type_name(type);
  }

  void read_scalars(const doc::Value& schema, Node& node) const {
    if (!keyword_of(schema, "enum", doc::Kind::kList).empty()) node.choices.push_back(schema["enum"]);
    node.format = schema["format"].str();
    if (!node.format.empty() && options_.check_formats) {
      node.format_check =
          (dialect_ == Dialect::kJsonSchema ? find_standard_format : cel::find_string_format)(node.format);
    }
    if (!keyword_of(schema, "pattern", doc::Kind::kString).is_null())
      node.pattern = std::make_unique<Pattern>(schema["pattern"]);
    node.length = read_range(schema, "minLength", "maxLength");
    node.item_count = read_range(schema, "minItems", "maxItems");
    node.property_count = read_range(schema, "minProperties", "maxProperties");
    node.minimums = read_bounds(schema, "minimum", "exclusiveMinimum");
    node.maximums = read_bounds(schema, "maximum", "exclusiveMaximum");
    node.multiple_of = read_number(schema, "multipleOf");
  }

  void read_children(const doc::Value& schema, Node& node) {
    node.properties.reserve(schema["properties"].size());
    for (const doc::Entry& entry : keyword_of(schema, "properties", doc::Kind::kMap).entries()) {
      node.properties.push_back({entry.key, child(entry.value, node)});
      if (!node.properties.back().node->default_value.is_null()) node.defaulted.push_back(node.properties.back());
    }
    std::sort(node.properties.begin(), node.properties.end(),
              [](const Property& a, const Property& b) { return a.name < b.name; });
    // In a structural schema, fields that are not listed are unknown already.
    const doc::Value& additional = schema["additionalProperties"];
    if (dialect_ == Dialect::kJsonSchema || additional.as_bool(true))
      node.additional = optional_child(additional, node);
    const bool tuple = dialect_ == Dialect::kJsonSchema && schema["items"].is_list();
    node.items = optional_child(schema[tuple ? "additionalItems" : "items"], node);
  }

  void read_combinations(const doc::Value& schema, Node& node) {
    node.all_of = children(schema, "allOf", node);
    node.any_of = children(schema, "anyOf", node);
    node.one_of = children(schema, "oneOf", node);
    node.negated = optional_child(schema["not"], node);
  }

  static void read_extensions(const doc::Value& schema, Node& node) {
    if (schema.has("$ref")) throw Error("a CRD's schema cannot use `$ref`", schema["$ref"].place());
    node.nullable = schema["nullable"].as_bool();
    node.default_value = schema["default"];
    node.preserve_unknown = schema["x-kubernetes-preserve-unknown-fields"].as_bool();
    node.embedded_resource = schema["x-kubernetes-embedded-resource"].as_bool();
    if (schema["x-kubernetes-int-or-string"].as_bool()) {
      node.types = kIntegerType | kStringType;
      // The customary `anyOf` only repeats the types.
      const doc::Value& branches = schema["anyOf"];
      if (branches.size() == 2 && branches.at(0).size() == 1 && branches.at(0).has("type")) node.any_of.clear();
    }
    const std::string& list_type = schema["x-kubernetes-list-type"].str();
    if (list_type == "set") node.list_kind = cel::ListKind::kSet;
    if (list_type == "map") node.list_kind = cel::ListKind::kKeyed;
    node.list_keys = schema["x-kubernetes-list-map-keys"].strings();
    node.rule_sources = keyword_of(schema, "x-kubernetes-validations", doc::Kind::kList);
    node.has_rules = node.has_rules || !node.rule_sources.empty();
  }

  void read_general(const doc::Value& schema, Node& node) {
    for (const char* keyword : {"unevaluatedProperties", "unevaluatedItems", "$dynamicRef", "$recursiveRef"}) {
      if (schema.has(keyword))
        throw Error(fmt::format("the keyword `{}` is not supported", keyword), schema[keyword].place());
    }
    node.general = std::make_unique<GeneralKeywords>();
    GeneralKeywords& general = *node.general;
    if (schema.has("const")) node.choices.push_back(doc::Value::list({schema["const"]}));
    if (schema.has("$ref")) general.reference = compile(resolve(schema["$ref"]));
    general.condition = optional_child(schema["if"], node);
    general.then_branch = optional_child(schema["then"], node);
    general.else_branch = optional_child(schema["else"], node);
    general.property_names = optional_child(schema["propertyNames"], node);
    general.contains = optional_child(schema["contains"], node);
    general.contains_count = read_range(schema, "minContains", "maxContains", general.contains_count);
    general.unique_items = schema["uniqueItems"].as_bool();
    general.prefix_items = children(schema, schema["items"].is_list() ? "items" : "prefixItems", node);
    for (const doc::Entry& entry : keyword_of(schema, "patternProperties", doc::Kind::kMap).entries()) {
      doc::Value source(entry.key);
      source.set_origin(entry.value.place());
      general.pattern_properties.emplace_back(std::make_unique<Pattern>(source), compile(entry.value));
      general.pattern_properties.back().first->search("");
    }
    // Users write these schemas themselves, so a malformed pattern is reported now and not on some later input.
    if (node.pattern) node.pattern->search("");
    for (const char* keyword : {"dependencies", "dependentRequired", "dependentSchemas"}) {
      for (const doc::Entry& entry : keyword_of(schema, keyword, doc::Kind::kMap).entries()) {
        general.dependencies.push_back(
            {entry.key, entry.value.is_list() ? requiring(entry.value) : compile(entry.value)});
      }
    }
    for (const Keyword& keyword : options_.keywords) {
      if (const doc::Value* argument = schema.find(keyword.name)) general.custom.push_back(keyword.compile(*argument));
    }
  }

  const Node* requiring(const doc::Value& names) {
    Node& node = graph_.add();
    node.origin = names.place();
    node.required = names.strings();
    return &node;
  }

  const doc::Value& resolve(const doc::Value& reference) const {
    std::string_view text = reference.str();
    const std::string& own_id = root_["$id"].str();
    if (!own_id.empty() && text.starts_with(own_id + "#")) text.remove_prefix(own_id.size());
    if (!text.starts_with('#'))
      throw Error("only references within the schema (`#/...`) are supported", reference.place());
    const doc::Value* target = &root_;
    if (text.starts_with("#/")) {
      const std::string pointer = percent_decode(text.substr(2)).value_or("");
      for (const std::string_view escaped : split(pointer, '/')) {
        const std::string step = replace_all(replace_all(escaped, "~1", "/"), "~0", "~");
        const auto index = static_cast<size_t>(parse_int(step).value_or(-1));
        target = target->is_list() && index < target->size() ? &target->at(index) : target->find(step);
        if (target == nullptr) break;
      }
    } else if (text != "#") {
      target = find_anchor(root_, text);
    }
    if (target == nullptr) throw Error(fmt::format("the schema has no `{}`", text), reference.place());
    return *target;
  }

  const doc::Value& root_;
  Dialect dialect_;
  const JsonSchemaOptions& options_;
  Graph& graph_;
  std::unordered_map<const void*, const Node*> compiled_;
  int depth_ = 0;
};

}  // namespace

std::shared_ptr<const Graph> compile_schema(const doc::Value& schema, Dialect dialect,
                                            const JsonSchemaOptions& options) {
  auto graph = std::make_shared<Graph>();
  SchemaCompiler(schema, dialect, options, *graph).compile(schema);
  return graph;
}

}  // namespace crosscheck::schema
