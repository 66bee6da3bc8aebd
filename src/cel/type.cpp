#include "cel/type.h"

#include <algorithm>
#include <array>
#include <utility>

namespace crosscheck::cel {
namespace {

// In the order of TypeKind.
constexpr std::array<std::string_view, 17> kTypeKindNames = {
    "dyn",      "null", "bool", "int",    "uint",     "double", "string", "bytes", "timestamp",
    "duration", "list", "map",  "object", "optional", "",       "type",   ""};

TypePtr compound_type(TypeKind kind, std::vector<TypePtr> parameters, std::string_view name = {}) {
  auto type = std::make_shared<Type>();
  type->kind = kind;
  type->name = name;
  type->parameters = std::move(parameters);
  return type;
}

}  // namespace

const TypePtr* Type::find_field(std::string_view field_name) const {
  const auto found = std::lower_bound(fields.begin(), fields.end(), field_name,
                                      [](const Field& field, std::string_view key) { return field.name < key; });
  return found != fields.end() && found->name == field_name ? &found->type : nullptr;
}

const TypePtr& simple_type(TypeKind kind) {
  static const auto kTypes = [] {
    std::array<TypePtr, kTypeKindNames.size()> types;
    for (size_t i = 0; i < types.size(); ++i) types[i] = compound_type(static_cast<TypeKind>(i), {});
    return types;
  }();
  return kTypes[static_cast<size_t>(kind)];
}

TypePtr list_type(TypePtr element, ListKind kind, std::vector<std::string> keys) {
  auto type = std::make_shared<Type>();
  type->kind = TypeKind::kList;
  type->parameters = {std::move(element)};
  type->list_kind = kind;
  type->list_keys = std::move(keys);
  return type;
}

TypePtr map_type(TypePtr key, TypePtr value) {
  return compound_type(TypeKind::kMap, {std::move(key), std::move(value)});
}

TypePtr optional_type(TypePtr element) { return compound_type(TypeKind::kOptional, {std::move(element)}); }

TypePtr object_type(std::vector<Field> fields) {
  std::sort(fields.begin(), fields.end(), [](const Field& a, const Field& b) { return a.name < b.name; });
  auto type = std::make_shared<Type>();
  type->kind = TypeKind::kObject;
  type->fields = std::move(fields);
  return type;
}

TypePtr read_type(std::string_view& text) {
  const std::string_view name = text.substr(0, text.find_first_of("(,): "));
  text.remove_prefix(name.size());
  std::vector<TypePtr> parameters;
  if (text.starts_with('(')) {
    while (!text.starts_with(')')) {
      text.remove_prefix(1);
      parameters.push_back(read_type(text));
    }
    text.remove_prefix(1);
  }
  if (name.size() == 1) return compound_type(TypeKind::kParameter, {}, name);
  const auto* known = std::find(kTypeKindNames.begin(), kTypeKindNames.end(), name);
  if (known == kTypeKindNames.end()) return compound_type(TypeKind::kOpaque, std::move(parameters), name);
  const auto kind = static_cast<TypeKind>(known - kTypeKindNames.begin());
  return parameters.empty() ? simple_type(kind) : compound_type(kind, std::move(parameters));
}

bool same_type(const Type& left, const Type& right) {
  if (&left == &right) return true;
  if (left.kind != right.kind || left.kind == TypeKind::kObject || left.name != right.name) return false;
  return std::equal(left.parameters.begin(), left.parameters.end(), right.parameters.begin(), right.parameters.end(),
                    [](const TypePtr& a, const TypePtr& b) { return same_type(*a, *b); });
}

std::string to_string(const Type& type) {
  std::string text(type.name.empty() ? kTypeKindNames[static_cast<size_t>(type.kind)] : type.name);
  for (size_t i = 0; i < type.parameters.size(); ++i) text += (i == 0 ? "(" : ",") + to_string(*type.parameters[i]);
  return type.parameters.empty() ? text : text + ")";
}

std::string unescape_field(std::string_view identifier) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kEscapes = {
      {{"__underscores__", "__"}, {"__dot__", "."}, {"__dash__", "-"}, {"__slash__", "/"}}};
  static constexpr std::array<std::string_view, 21> kKeywords = {
      "true", "false",  "null", "in",   "as",      "break",     "const",  "continue", "else", "for",  "function",
      "if",   "import", "let",  "loop", "package", "namespace", "return", "var",      "void", "while"};
  if (identifier.size() > 4 && identifier.starts_with("__") && identifier.ends_with("__")) {
    const std::string_view inner = identifier.substr(2, identifier.size() - 4);
    if (std::find(kKeywords.begin(), kKeywords.end(), inner) != kKeywords.end()) return std::string(inner);
  }
  std::string name;
  while (!identifier.empty()) {
    const auto* escape = std::find_if(kEscapes.begin(), kEscapes.end(),
                                      [&](const auto& entry) { return identifier.starts_with(entry.first); });
    const bool escaped = escape != kEscapes.end();
    name += escaped ? escape->second : identifier.substr(0, 1);
    identifier.remove_prefix(escaped ? escape->first.size() : 1);
  }
  return name;
}

}  // namespace crosscheck::cel
