#include "cel/document.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/encoding.h"
#include "base/text.h"

namespace crosscheck::cel {
namespace {

/// The type of the elements or values under `type`.
const Type& inner_type(const Type& type) {
  return type.parameters.empty() ? *simple_type(TypeKind::kDyn) : *type.parameters.back();
}

/// A list of a document. A set or keyed list equals the same elements in any order, and `+` merges into it.
class DocumentList final : public List {
 public:
  DocumentList(const doc::Value& list, const Type& type) : list_(list), type_(type) {}
  DocumentList(std::vector<Value> merged, const doc::Value& list, const Type& type)
      : list_(list), type_(type), merged_(std::move(merged)) {}

  [[nodiscard]] size_t size() const override { return merged_.empty() ? list_.size() : merged_.size(); }
  [[nodiscard]] Value at(size_t index) const override {
    return merged_.empty() ? from_document(list_.at(index), inner_type(type_)) : merged_[index];
  }

  [[nodiscard]] bool equals(const List& other) const override {
    if (type_.list_kind == ListKind::kOrdered || size() != other.size()) return List::equals(other);
    const std::map<std::string, size_t> ours = positions();
    const std::vector<Value> theirs = other.items();
    return std::all_of(theirs.begin(), theirs.end(), [&](const Value& item) {
      const auto found = ours.find(identity(item));
      return found != ours.end() && cel::equals(at(found->second), item);
    });
  }

  [[nodiscard]] Value concatenate(const List& other) const override {
    if (type_.list_kind == ListKind::kOrdered) return List::concatenate(other);
    std::map<std::string, size_t> known = positions();
    std::vector<Value> all = items();
    for (Value& item : other.items()) {
      const auto [position, added] = known.emplace(identity(item), all.size());
      if (added) all.emplace_back();
      all[position->second] = std::move(item);
    }
    return Value::list(std::make_shared<const DocumentList>(std::move(all), list_, type_));
  }

 private:
  [[nodiscard]] std::string identity(const Value& item) const {
    if (type_.list_kind == ListKind::kSet || !item.is(Kind::kMap)) return to_string(item);
    std::string key;
    for (const std::string& field : type_.list_keys) {
      key += to_string(item.as_map().find(Value::borrowed_string(field)).value_or(Value())) + ",";
    }
    return key;
  }

  [[nodiscard]] std::map<std::string, size_t> positions() const {
    std::map<std::string, size_t> found;
    for (size_t i = 0; i < size(); ++i) found[identity(at(i))] = i;
    return found;
  }

  const doc::Value& list_;
  const Type& type_;
  /// The elements after a `+`, in place of the document's.
  std::vector<Value> merged_;
};

class DocumentMap final : public Map {
 public:
  DocumentMap(const doc::Value& map, const Type& type) : map_(map), type_(type) {}

  [[nodiscard]] size_t size() const override { return map_.size(); }

  [[nodiscard]] std::optional<Value> find(const Value& key) const override {
    if (!key.is(Kind::kString)) return std::nullopt;
    if (type_.kind == TypeKind::kObject)
      return has_substring(key.text(), "__") ? field(unescape_field(key.text())) : field(key.text());
    const doc::Value* value = map_.find(key.text());
    return value != nullptr ? std::optional(from_document(*value, inner_type(type_))) : std::nullopt;
  }

  [[nodiscard]] std::vector<Value> keys() const override {
    std::vector<Value> all;
    for (const doc::Entry& entry : map_.entries()) {
      if (type_.kind != TypeKind::kObject || type_.find_field(entry.key) != nullptr)
        all.push_back(Value::borrowed_string(entry.key));
    }
    return all;
  }

  [[nodiscard]] bool equals(const Map& other) const override {
    const auto* document = dynamic_cast<const DocumentMap*>(&other);
    if (document == nullptr || type_.kind != TypeKind::kObject || size() != other.size()) return Map::equals(other);
    // Fields that the type hides still count.
    return std::all_of(map_.entries().begin(), map_.entries().end(), [&](const doc::Entry& entry) {
      const doc::Value* theirs = document->map_.find(entry.key);
      const TypePtr* type = type_.find_field(entry.key);
      if (type == nullptr) return theirs == nullptr || *theirs == entry.value;
      return cel::equals(from_document(entry.value, **type),
                         theirs != nullptr ? from_document(*theirs, **type) : Value());
    });
  }

 private:
  [[nodiscard]] std::optional<Value> field(std::string_view name) const {
    const TypePtr* type = type_.find_field(name);
    const doc::Value& value = map_[name];
    return type != nullptr && !value.is_null() ? std::optional(from_document(value, **type)) : std::nullopt;
  }

  const doc::Value& map_;
  const Type& type_;
};

Value read_string(const std::string& text, TypeKind kind) {
  if (kind == TypeKind::kTimestamp) {
    const std::optional<Timestamp> time = text.size() == 10 ? parse_date(text) : parse_timestamp(text);
    return time ? Value::timestamp(*time) : Value::error("invalid date or date-time");
  }
  if (kind == TypeKind::kDuration) {
    const std::optional<int64_t> duration = parse_openapi_duration(text);
    return duration ? Value::duration(*duration) : Value::error("invalid duration");
  }
  if (kind != TypeKind::kBytes) return Value::borrowed_string(text);
  // The API server validates with the standard alphabet but decodes with the URL one, so `+` and `/` fail here.
  const std::optional<std::string> bytes =
      text.find_first_of("+/") == std::string::npos ? base64_decode(text) : std::nullopt;
  return bytes ? Value::bytes(*bytes) : Value::error("invalid byte formatted string");
}

}  // namespace

Value from_document(const doc::Value& document) { return from_document(document, *simple_type(TypeKind::kDyn)); }

Value from_document(const doc::Value& document, const Type& type) {
  switch (document.kind()) {
    case doc::Kind::kBool:
      return Value::boolean(document.as_bool());
    case doc::Kind::kInt:
      return type.kind == TypeKind::kDouble ? Value::real(document.as_double()) : Value::integer(document.as_int());
    case doc::Kind::kFloat: {
      // Clients send whole floats as integers.
      const bool whole = static_cast<double>(document.as_int()) == document.as_double();
      return whole && type.kind != TypeKind::kDouble ? Value::integer(document.as_int())
                                                     : Value::real(document.as_double());
    }
    case doc::Kind::kString:
      return read_string(document.str(), type.kind);
    case doc::Kind::kList:
      return Value::list(std::make_shared<const DocumentList>(document, type));
    case doc::Kind::kMap:
      return Value::map(std::make_shared<const DocumentMap>(document, type));
    default:
      return {};
  }
}

}  // namespace crosscheck::cel
