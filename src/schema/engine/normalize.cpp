#include "schema/engine/normalize.h"

#include <optional>
#include <utility>

#include "base/error.h"

namespace crosscheck::schema {
namespace {

/// Each method returns the changed value, or nothing, so that untouched parts stay shared.
class Normalizer {
 public:
  explicit Normalizer(const Normalization& steps) : steps_(steps) {}

  /// In a `resource`, apiVersion, kind and metadata are not the schema's business.
  std::optional<doc::Value> map(const doc::Value& value, const Node& node, const Trail& at, bool preserve,
                                bool resource) {
    std::optional<doc::Value> result;
    const auto edit = [&]() -> doc::Value& { return result ? *result : result.emplace(value); };
    for (const doc::Entry& entry : value.entries()) {
      if (resource && (entry.key == "apiVersion" || entry.key == "kind" || entry.key == "metadata")) continue;
      const Node* child = node.child(entry.key);
      if (child == nullptr) {
        if (preserve || steps_.unknown_fields == nullptr) continue;
        steps_.unknown_fields->unknown_field(at, entry, node.property_names());
        edit().erase(entry.key);
      } else if (steps_.drop_nulls && entry.value.is_null() && !child->nullable && child->default_value.is_null()) {
        edit().erase(entry.key);
      } else if (std::optional<doc::Value> changed = any(entry.value, *child, at / entry.key, false)) {
        edit().edit(entry.key) = std::move(*changed);
      }
    }
    for (const Property& property : node.defaulted) {
      if (!value.has(property.name)) edit().set(property.name, default_of(*property.node, at / property.name));
    }
    return result;
  }

 private:
  std::optional<doc::Value> any(const doc::Value& value, const Node& node, const Trail& at, bool preserve) {
    if (in_default_ && ++defaulted_ > kMaxDefaultedValues)
      throw Error("the schema's defaults add too many values", node.origin);
    if (value.is_null() && !node.nullable && !node.default_value.is_null()) return default_of(node, at);
    preserve = preserve || node.preserve_unknown;
    if (value.is_map() && node.allows(kObjectType)) return map(value, node, at, preserve, node.embedded_resource);
    if (value.is_list() && (node.allows(kArrayType) || node.format_check != nullptr))
      return list(value, node, at, preserve);
    return std::nullopt;
  }

  std::optional<doc::Value> list(const doc::Value& value, const Node& node, const Trail& at, bool preserve) {
    static const Node kNoSchema;
    std::optional<doc::Value> result;
    for (size_t i = 0; i < value.size(); ++i) {
      std::optional<doc::Value> changed =
          any(value.at(i), node.items != nullptr ? *node.items : kNoSchema, at / i, preserve);
      if (changed) (result ? *result : result.emplace(value)).mutable_items()[i] = std::move(*changed);
    }
    return result;
  }

  doc::Value default_of(const Node& node, const Trail& at) {
    const bool outer = std::exchange(in_default_, true);
    doc::Value value = any(node.default_value, node, at, false).value_or(node.default_value);
    in_default_ = outer;
    return value;
  }

  const Normalization& steps_;
  bool in_default_ = false;
  size_t defaulted_ = 0;
};

}  // namespace

void normalize(doc::Value& object, const Node& root, const Normalization& steps) {
  std::optional<doc::Value> changed = Normalizer(steps).map(object, root, Trail(), root.preserve_unknown, true);
  if (changed) object = std::move(*changed);
}

}  // namespace crosscheck::schema
