#include "kcl/syntax/ast.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "base/source.h"
#include "kcl/syntax/literals.h"

namespace crosscheck::kcl::ast {
namespace {

template <typename Enum>
std::string_view pick(Enum value, std::initializer_list<std::string_view> spellings) {
  return spellings.begin()[static_cast<std::size_t>(value)];
}

std::string optional_type(const Type* type) { return type == nullptr ? "" : to_string(*type); }

std::string join_types(List<Type> types, std::string_view separator) {
  std::string text;
  for (const Type* type : types) {
    if (!text.empty()) text += separator;
    text += to_string(*type);
  }
  return text;
}

std::string literal_type(const Expr& value) {
  if (const auto* constant = value.try_as<NameConstantLit>()) {
    return std::string(symbol(constant->value));
  }
  if (const auto* number = value.try_as<NumberLit>()) {
    if (!number->is_float) return std::to_string(number->int_value).append(number->suffix);
    const std::string digits = syntax::plain_decimal(number->float_value);
    return digits.find('.') == std::string::npos ? digits + ".0" : digits;
  }
  std::string text = "\"";
  for (const char c : value.as<StringLit>().value) {
    if (c == '"') text += '\\';
    text += c;
  }
  return text + '"';
}

}  // namespace

std::string_view symbol(UnaryOp op) { return pick(op, {"+", "-", "~", "not"}); }

std::string_view symbol(BinaryOp op) {
  return pick(op, {"+", "-", "*", "/", "%", "**", "//", "<<", ">>", "^", "&", "|", "and", "or", "as"});
}

std::string_view symbol(CompareOp op) {
  return pick(op, {"==", "!=", "<", "<=", ">", ">=", "is", "in", "not in", "not", "is not"});
}

std::string_view symbol(QuantOp op) { return pick(op, {"all", "any", "filter", "map"}); }

std::string_view symbol(EntryOp op) { return pick(op, {":", "=", "+="}); }

std::string_view symbol(NameConstant constant) { return pick(constant, {"True", "False", "None", "Undefined"}); }

std::string_view symbol(Basic type) { return pick(type, {"bool", "int", "float", "str"}); }

Origin Module::origin_in_parts(std::uint32_t offset) const {
  const auto after = std::upper_bound(parts.begin(), parts.end(), offset,
                                      [](std::uint32_t at, const Part& part) { return at < part.begin; });
  if (after == parts.begin()) return {file, offset};
  return {after[-1].origin.file, after[-1].origin.offset + (offset - after[-1].begin)};
}

std::string to_string(const Identifier& identifier) {
  std::string text;
  for (const Name& name : identifier.names) {
    if (!text.empty()) text += '.';
    text += name.text;
  }
  return text;
}

std::string to_string(const Type& type) {
  switch (type.kind) {
    case Kind::kBasicType:
      return std::string(symbol(type.as<BasicType>().basic));
    case Kind::kNamedType:
      return to_string(*type.as<NamedType>().name);
    case Kind::kListType:
      return '[' + optional_type(type.as<ListType>().element) + ']';
    case Kind::kDictType:
      return '{' + optional_type(type.as<DictType>().key) + ':' + optional_type(type.as<DictType>().value) + '}';
    case Kind::kUnionType:
      return join_types(type.as<UnionType>().elements, " | ");
    case Kind::kLiteralType:
      return literal_type(*type.as<LiteralType>().value);
    case Kind::kFunctionType: {
      const auto& function = type.as<FunctionType>();
      const std::string parameters = '(' + join_types(function.parameters, ", ") + ')';
      return function.result == nullptr ? parameters : parameters + " -> " + to_string(*function.result);
    }
    default:
      return "any";
  }
}

}  // namespace crosscheck::kcl::ast
