#include "gotemplate/value.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/encoding.h"
#include "base/error.h"
#include "base/text.h"
#include "gotemplate/function.h"
#include "gotemplate/printf.h"

namespace crosscheck::gotemplate {
namespace {

class Record : public Object {
 public:
  Record(std::string type_name, std::vector<std::pair<std::string, Value>> fields, doc::Value encoded)
      : type_name_(std::move(type_name)), fields_(std::move(fields)), encoded_(std::move(encoded)) {}

  std::string type_name() const override { return type_name_; }
  doc::Value to_document() const override { return encoded_; }

  std::string text() const override {
    std::vector<std::string> texts;
    texts.reserve(fields_.size());
    for (const auto& field : fields_) texts.push_back(go_text(field.second));
    return "{" + join(texts, " ") + "}";
  }

  std::optional<Value> member(std::string_view name, std::span<const Value> arguments) const override {
    for (const auto& [field, value] : fields_) {
      if (field == name && arguments.empty()) return value;
    }
    return std::nullopt;
  }

 private:
  std::string type_name_;
  std::vector<std::pair<std::string, Value>> fields_;
  doc::Value encoded_;
};

doc::Value document_of(const Value& value, std::size_t& bytes, int depth);

doc::Value content_of(const Value& value, std::size_t& bytes, int depth) {
  if (value.is_absent() || value.is_nil_collection()) return {};
  if (value.is_bool()) return value.as_bool();
  if (value.is_int()) return value.as_int();
  if (value.is_float()) return value.as_float();
  if (value.is_string()) return value.str();
  if (value.is_bytes()) return base64_encode(value.str());
  if (value.is_object()) return value.as_object()->to_document();
  doc::List items;
  for (const Value& item : value.items()) items.push_back(document_of(item, bytes, depth + 1));
  if (value.is_list()) return doc::Value::list(std::move(items));
  std::vector<doc::Entry> entries;
  for (const auto& [key, item] : value.entries()) {
    bytes += key.size();
    entries.push_back({key, document_of(item, bytes, depth + 1)});
  }
  return doc::Value::map_of(std::move(entries));
}

doc::Value document_of(const Value& value, std::size_t& bytes, int depth) {
  check_value_depth(depth);
  check_text_size(bytes += sizeof(Value) + value.str().size());
  doc::Value document = content_of(value, bytes, depth);
  document.set_origin(value.origin());
  return document;
}

bool equal_at(const Value& a, const Value& b, std::size_t& visited, int depth) {
  check_value_depth(depth);
  constexpr std::size_t kBytesComparedPerVisit = 256;
  check_text_size(visited += 1 + a.str().size() / kBytesComparedPerVisit, 8);
  if (a.is_absent() || b.is_absent()) return a.is_absent() && b.is_absent();
  if (a.kind() != b.kind() || a.element() != b.element() || a.is_nil_collection() != b.is_nil_collection())
    return false;
  if (a.is_object()) return a.type_name() == b.type_name() && a.as_object()->text() == b.as_object()->text();
  const auto same = [&](const Value& x, const Value& y) { return equal_at(x, y, visited, depth + 1); };
  return a.as_bool() == b.as_bool() && a.as_int() == b.as_int() && a.as_float() == b.as_float() && a.str() == b.str() &&
         std::equal(a.items().begin(), a.items().end(), b.items().begin(), b.items().end(), same) &&
         std::equal(a.entries().begin(), a.entries().end(), b.entries().begin(), b.entries().end(),
                    [&](const auto& x, const auto& y) { return x.first == y.first && same(x.second, y.second); });
}

}  // namespace

void check_value_depth(int depth) {
  if (depth > kMaxValueDepth) {
    throw Error(fmt::format("a value holds itself, or nests deeper than the limit of {}", kMaxValueDepth));
  }
}

Value::Value(std::string value) : kind_(Kind::kString), shared_(std::make_shared<std::string>(std::move(value))) {}

Value::Value(const doc::Value& document, IntType integers) {
  if (document.is_list()) {
    List items;
    items.reserve(document.size());
    for (const doc::Value& item : document.items()) items.emplace_back(item, integers);
    *this = list(std::move(items));
  } else if (document.is_map()) {
    Map entries;
    for (const auto& [key, item] : document.entries()) entries.emplace(key, Value(item, integers));
    *this = map(std::move(entries));
  } else {
    *this = document.is_string()  ? Value(document.str())
            : document.is_int()   ? integer(document.as_int(), integers)
            : document.is_float() ? Value(document.as_double())
            : document.is_bool()  ? Value(document.as_bool())
                                  : nil();
  }
  origin_ = document.origin();
}

Value Value::nil() {
  Value value;
  value.kind_ = Kind::kNil;
  return value;
}

Value Value::integer(std::int64_t value, IntType type) {
  Value result;
  result.kind_ = Kind::kInt;
  result.subtype_ = static_cast<std::uint8_t>(type);
  result.integer_ = value;
  return result;
}

Value Value::bytes(std::string content) {
  Value value(std::move(content));
  value.kind_ = Kind::kBytes;
  return value;
}

void Value::adopt(Value& child) {
  if (child.is_missing()) child = nil();
  depth_ = std::max(depth_, static_cast<std::uint16_t>(child.depth_ + 1));
  check_value_depth(depth_ - 1);
}

Value Value::list(List items, Element element) {
  Value value = nil_list();
  for (Value& item : items) value.adopt(item);
  value.subtype_ = static_cast<std::uint8_t>(element);
  value.shared_ = std::make_shared<List>(std::move(items));
  return value;
}

Value Value::strings(const std::vector<std::string>& items) {
  return list(List(items.begin(), items.end()), Element::kString);
}

Value Value::map(Map entries, Element element) {
  Value value = nil_map();
  for (auto& entry : entries) value.adopt(entry.second);
  value.subtype_ = static_cast<std::uint8_t>(element);
  value.shared_ = std::make_shared<Map>(std::move(entries));
  return value;
}

Value Value::nil_list() {
  Value value;
  value.kind_ = Kind::kList;
  return value;
}

Value Value::nil_map() {
  Value value;
  value.kind_ = Kind::kMap;
  return value;
}

Value Value::object(const std::shared_ptr<const Object>& object) {
  Value value;
  value.kind_ = Kind::kObject;
  value.shared_ = std::const_pointer_cast<Object>(object);
  return value;
}

Value Value::record(std::string type_name, std::vector<std::pair<std::string, Value>> fields, doc::Value encoded) {
  return object(std::make_shared<Record>(std::move(type_name), std::move(fields), std::move(encoded)));
}

const std::string& Value::str() const {
  static const std::string none;
  return is_string() || is_bytes() ? *static_cast<const std::string*>(shared_.get()) : none;
}

const List& Value::items() const {
  static const List none;
  return is_list() && shared_ != nullptr ? *static_cast<const List*>(shared_.get()) : none;
}

const Map& Value::entries() const {
  static const Map none;
  return is_map() && shared_ != nullptr ? mutable_entries() : none;
}

Value Value::get(std::string_view key) const {
  const auto found = entries().find(key);
  return found != entries().end() ? found->second : Value();
}

const Object* Value::as_object() const { return is_object() ? static_cast<const Object*>(shared_.get()) : nullptr; }

std::size_t Value::size() const { return is_list() ? items().size() : is_map() ? entries().size() : str().size(); }

bool Value::truthy() const { return as_bool() || as_int() != 0 || as_float() != 0 || is_object() || size() > 0; }

std::string Value::type_name() const {
  static constexpr std::array kElements = {"interface {}", "string", "int", "[]interface {}"};
  static constexpr std::array kIntegers = {"int", "int64", "uint8"};
  switch (kind_) {
    case Kind::kBool:
      return "bool";
    case Kind::kInt:
      return kIntegers.at(subtype_);
    case Kind::kFloat:
      return "float64";
    case Kind::kString:
      return "string";
    case Kind::kBytes:
      return "[]uint8";
    case Kind::kList:
      return std::string("[]") + kElements.at(subtype_);
    case Kind::kMap:
      return std::string("map[string]") + kElements.at(subtype_);
    case Kind::kObject:
      return as_object()->type_name();
    default:
      return "<nil>";
  }
}

doc::Value Value::to_document() const {
  std::size_t bytes = 0;
  return document_of(*this, bytes, 0);
}

bool deep_equal(const Value& a, const Value& b, std::size_t* steps) {
  std::size_t visited = 0;
  const bool equal = equal_at(a, b, visited, 0);
  if (steps != nullptr) *steps += visited;
  return equal;
}

}  // namespace crosscheck::gotemplate
