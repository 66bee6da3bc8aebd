#include "compose/project/crd_model.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "base/text.h"
#include "compose/project/kcl_literals.h"
#include "compose/project/model_names.h"

namespace crosscheck::compose {
namespace {

using schema::Node;

/// Something that must hold of a value.
struct ModelCheck {
  std::string condition;
  std::string wording;
  /// Whether zero and the empty string are checked, or pass as absent values do.
  bool checks_empty = false;
};

/// The formats whose length and pattern the generator leaves out.
bool is_opaque_format(std::string_view format) {
  return format == "date" || format == "datetime" || format == "uuid" || format == "bsonobjectid" ||
         format == "base64" || format == "duration";
}

std::vector<ModelCheck> checks_of(const Node& node, const std::string& value) {
  std::vector<ModelCheck> checks;
  const auto add_bounds = [&](const std::vector<schema::Bound>& bounds, const char* sign) {
    for (const schema::Bound& bound : bounds) {
      const std::string limit = fmt::format("{}{} {}", sign, bound.exclusive ? "" : "=", kcl_literal(bound.limit));
      checks.push_back({value + " " + limit, "must be " + limit, true});
    }
  };
  const auto add_size = [&](schema::SizeRange size, const char* unit) {
    if (size.max != INT64_MAX) {
      checks.push_back({fmt::format("len({}) <= {}", value, size.max),
                        "must have at most " + count_of(static_cast<std::size_t>(size.max), unit)});
    }
    if (size.min > 0) {
      checks.push_back({fmt::format("len({}) >= {}", value, size.min),
                        "must have at least " + count_of(static_cast<std::size_t>(size.min), unit)});
    }
  };
  add_bounds(node.maximums, "<");
  add_bounds(node.minimums, ">");
  if (!is_opaque_format(node.format)) add_size(node.length, "character");
  if (!is_opaque_format(node.format) && node.pattern) {
    checks.push_back({fmt::format("_regex.match(str({}), {})", value, kcl_literal(node.pattern->text())),
                      "must match " + node.pattern->text()});
  }
  add_size(node.item_count, "item");
  if (node.multiple_of && *node.multiple_of >= 1) {
    const std::string factor = kcl_literal(*node.multiple_of);
    checks.push_back({fmt::format("multiplyof(int({}), int({}))", value, factor), "must be a multiple of " + factor});
  }
  return checks;
}

std::string if_present(const ModelCheck& check, const std::string& value) {
  return fmt::format("{} if {}{}", check.condition, value, check.checks_empty ? " not in [None, Undefined]" : "");
}

const Node* values_of(const Node& map) {
  return map.additional != nullptr && !map.additional->forbidden ? map.additional : nullptr;
}

std::string check_lines(const schema::Property& property, bool is_required) {
  if (!is_kcl_identifier(property.name)) return {};
  const Node& node = *property.node;
  const std::string name = kcl_attribute(property.name);
  std::string lines;
  for (const ModelCheck& check : checks_of(node, name)) {
    lines += fmt::format("        {}, {}\n", is_required ? check.condition : if_present(check, name),
                         kcl_literal(fmt::format("`{}` {}", property.name, check.wording)));
  }
  const Node* element = node.items != nullptr ? node.items : values_of(node);
  if (element == nullptr) return lines;
  for (ModelCheck& check : checks_of(*element, "_element")) {
    check.checks_empty |= check.condition.starts_with("len(") && element->types == schema::kStringType;
    lines += fmt::format("        all {}_element in {} {{ {} }} if {}, {}\n", node.items != nullptr ? "" : "_, ", name,
                         if_present(check, "_element"), name,
                         kcl_literal(fmt::format("each value in `{}` {}", property.name, check.wording)));
  }
  return lines;
}

/// Empty if the node has no enum that KCL can write as a type.
std::string union_of_choices(const Node& node) {
  if (node.choices.empty()) return {};
  std::vector<std::string> literals;
  for (const doc::Value& choice : node.choices.front().items()) {
    if (choice.as_double() < 0 || has_substring(choice.str(), "${")) return {};
    if (choice.is_string() || choice.is_number() || choice.is_bool()) literals.push_back(kcl_literal(choice));
  }
  return join(literals, " | ");
}

bool has_own_schema(const Node& node) { return node.allows(schema::kObjectType) && !node.properties.empty(); }

class CrdModelWriter {
 public:
  CrdModel write(const schema::Definition& definition) && {
    if (!is_kcl_identifier(definition.kind)) throw Error("its kind is not a name in KCL", definition.origin);
    const std::vector<std::string>& required = definition.root().required;
    const bool needs_metadata = std::count(required.begin(), required.end(), "metadata") > 0;
    const std::string head =
        fmt::format("    apiVersion: {0} = {0}\n    kind: {1} = {1}\n    metadata{2}: v1.ObjectMeta\n",
                    kcl_literal(definition.group + "/" + definition.version), kcl_literal(definition.kind),
                    needs_metadata ? "" : "?");
    model_.text = fmt::format("import regex as _regex\nimport {}\n", kModelMetadataPackage);
    model_.schemas.insert(definition.kind);
    write_schema(kcl_attribute(definition.kind),
                 fmt::format("{}.{}.{}", definition.group, definition.version, definition.kind), definition.root(),
                 head);
    return std::move(model_);
  }

 private:
  /// The names of the schemas within it start with `stem`. Only the top one has a `head`.
  void write_schema(const std::string& name, const std::string& stem, const Node& node, const std::string& head = {}) {
    std::string attributes = head;
    std::string checks;
    for (const schema::Property& property : node.properties) {
      const std::string& key = property.name;
      if (!head.empty() && (key == "apiVersion" || key == "kind" || key == "metadata")) continue;
      const Node& child = *property.node;
      const bool is_required = std::count(node.required.begin(), node.required.end(), key) > 0;
      std::string type =
          has_own_schema(child) ? nested_schema(go_name(stem + go_name(key)), child) : union_of_choices(child);
      if (type.empty()) type = type_of(child, stem, key);
      // The generator loses the default of what it gives a schema.
      const bool has_default = !child.default_value.is_null() && !has_own_schema(child);
      attributes += fmt::format("    {}{}: {}{}\n", kcl_attribute(key), is_required ? "" : "?", type,
                                has_default ? " = " + kcl_literal(child.default_value) : "");
      checks += check_lines(property, is_required);
    }
    // Such an attribute would hide the function that a check calls. The API server's own check still follows.
    if (node.property("len") != nullptr || node.property("str") != nullptr || node.property("int") != nullptr)
      checks.clear();
    model_.text += fmt::format("\nschema {}:\n{}{}{}", name, attributes, checks.empty() ? "" : "    check:\n", checks);
  }

  std::string nested_schema(const std::string& stem, const Node& node) {
    std::string name = stem;
    // `a.bC` and `aB.c` have one name, and the real generator keeps either.
    while (!model_.schemas.insert(name).second) name += '_';
    write_schema(name, stem, node);
    return name;
  }

  std::string element_type(const Node* element, const std::string& stem, const std::string& key, const char* suffix) {
    if (element == nullptr) return "any";
    if (!has_own_schema(*element)) return type_of(*element, stem, key);
    return nested_schema(go_name(stem + " " + go_name(key + suffix)), *element);
  }

  std::string type_of(const Node& node, const std::string& stem, const std::string& key) {
    if (node.format == "int-or-string") return "int | str";
    switch (node.types & ~schema::kNullType) {
      case schema::kStringType:
        return "str";
      case schema::kBooleanType:
        return "bool";
      case schema::kIntegerType:
        return "int";
      case schema::kNumberType:
      case schema::kNumberType | schema::kIntegerType:
        return node.format == "int32" ? "int" : "float";
      case schema::kIntegerType | schema::kStringType:
        return "int | str";
      case schema::kArrayType:
        return "[" + element_type(node.items, stem, key, " items0") + "]";
      default:
        return values_of(node) == nullptr ? "any" : "{str:" + element_type(values_of(node), stem, key, " Anon") + "}";
    }
  }

  CrdModel model_;
};

}  // namespace

CrdModel crd_model(const schema::Definition& definition) { return CrdModelWriter().write(definition); }

}  // namespace crosscheck::compose
