#include <fmt/core.h>

#include "base/text.h"
#include "kcl/check/checker.h"

namespace crosscheck::kcl::check {

const Type* Checker::infer(const ast::Expr* optional) { return optional != nullptr ? infer(*optional) : types_.any(); }

TypeList Checker::infer(ast::List<ast::Expr> expressions) {
  TypeList types;
  types.reserve(expressions.size());
  for (const ast::Expr* expression : expressions) types.push_back(infer(*expression));
  return types;
}

const Type* Checker::infer(const ast::Expr& expression) {
  using enum ast::Kind;
  switch (expression.kind) {
    case kIdentifier:
      return load(expression.as<ast::Identifier>());
    case kUnaryExpr:
      return infer_unary(expression.as<ast::UnaryExpr>());
    case kBinaryExpr:
      return infer_binary(expression.as<ast::BinaryExpr>());
    case kCompareExpr:
      return infer_comparison(expression.as<ast::CompareExpr>());
    case kIfExpr: {
      const auto& choice = expression.as<ast::IfExpr>();
      infer(*choice.cond);
      return types_.join({infer(*choice.body), infer(*choice.orelse)});
    }
    case kSelectorExpr:
      return infer_selector(expression.as<ast::SelectorExpr>());
    case kCallExpr:
      return infer_call(expression.as<ast::CallExpr>());
    case kSubscriptExpr:
      return infer_subscript(expression.as<ast::SubscriptExpr>());
    case kParenExpr:
      return infer(*expression.as<ast::ParenExpr>().expr);
    case kQuantExpr:
      return infer_quantifier(expression.as<ast::QuantExpr>());
    case kListExpr:
      return infer_list(expression.as<ast::ListExpr>());
    case kListIfItemExpr:
      return infer_conditional_items(expression.as<ast::ListIfItemExpr>());
    case kListComp:
      return infer_list_comprehension(expression.as<ast::ListComp>());
    case kStarredExpr:
      return unpacked_items(*infer(*expression.as<ast::StarredExpr>().value), at(expression));
    case kDictComp:
      return infer_dict_comprehension(expression.as<ast::DictComp>());
    case kConfigExpr:
      return infer_config(expression.as<ast::ConfigExpr>().items);
    case kConfigIfEntryExpr: {
      const auto& branch = expression.as<ast::ConfigIfEntryExpr>();
      infer_without_nesting(*branch.if_cond);
      const Type* entries = infer_config(branch.items);
      return branch.orelse != nullptr ? types_.join({entries, infer(*branch.orelse)}) : entries;
    }
    case kSchemaExpr:
      return infer_instance(expression.as<ast::SchemaExpr>());
    case kLambdaExpr:
      return infer_lambda(expression.as<ast::LambdaExpr>());
    case kJoinedString:
      infer(expression.as<ast::JoinedString>().values);
      return types_.str();
    case kFormattedValue:
      return infer_formatted(expression.as<ast::FormattedValue>());
    default:
      return infer_literal(expression);
  }
}

const Type* Checker::infer_literal(const ast::Expr& literal) {
  if (const auto* text = literal.try_as<ast::StringLit>()) return types_.str_literal(text->value);
  if (const auto* number = literal.try_as<ast::NumberLit>()) {
    if (number->suffix.empty()) {
      return number->is_float ? types_.float_literal(number->float_value) : types_.int_literal(number->int_value);
    }
    if (number->is_float) error(at(literal), "only a whole number can have a unit");
    return types_.unit_literal(number->int_value, number->suffix);
  }
  const auto* constant = literal.try_as<ast::NameConstantLit>();
  if (constant == nullptr) return types_.any();
  if (constant->value == ast::NameConstant::kNone || constant->value == ast::NameConstant::kUndefined)
    return types_.none();
  return types_.bool_literal(constant->value == ast::NameConstant::kTrue);
}

const Type* Checker::infer_formatted(const ast::FormattedValue& part) {
  if (part.format_spec && !equal_ignoring_case(*part.format_spec, "#json") &&
      !equal_ignoring_case(*part.format_spec, "#yaml")) {
    error(at(*part.value), fmt::format("`{}` is not a format", *part.format_spec), "use `#json` or `#yaml`");
  }
  return infer(*part.value);
}

const Type* Checker::infer_selector(const ast::SelectorExpr& selector) {
  const Type* type = infer(*selector.value);
  if (type->is(TypeKind::kModule) && selector.has_question) {
    error(at(*selector.attr), "`?.` cannot be used on a module", "write `.`");
  }
  const Names names = selector.attr->names;
  for (const ast::Name& name : names) type = attribute(*type, name.text, at(name));
  // The official engine lets a selected function hide a variable of its name.
  if (type->is(TypeKind::kFunction) && names.size() == 1) scope().set(names[0].text, {type, at(names[0])});
  return type;
}

const Type* Checker::infer_subscript(const ast::SubscriptExpr& subscript) {
  const Type* object = infer(*subscript.value);
  if (subscript.index != nullptr) return infer_index(*object, *subscript.index, at(subscript));
  if (object->is_any()) return object;
  if (!object->is_one_of({TypeKind::kStr, TypeKind::kList})) {
    error(at(subscript), fmt::format("only a list or a string can be sliced, not {}", describe(*types_.widen(object))));
    return types_.any();
  }
  for (const ast::Expr* bound : {subscript.lower, subscript.upper, subscript.step}) require(bound, types_.integer());
  return object->is(TypeKind::kList) ? object : types_.str();
}

const Type* Checker::infer_index(const Type& object, const ast::Expr& index, Origin origin) {
  if (object.is_any()) return &object;
  if (object.is_one_of({TypeKind::kStr, TypeKind::kList})) {
    require(&index, types_.integer());
    return object.is(TypeKind::kList) ? object.item : types_.str();
  }
  if (!object.is_config()) {
    error(origin, fmt::format("{} cannot be indexed", describe(object)));
    return types_.any();
  }
  const Type* key = infer(index);
  if (key->is(TypeKind::kStr) && key->is_literal) return attribute(object, key->text, at(index));
  if (key->is_any() || key->is(TypeKind::kNone) || key->is_made_of({TypeKind::kStr})) return types_.value_of(object);
  error(origin, fmt::format("a key must be a string, not {}", describe(*key)));
  return types_.any();
}

}  // namespace crosscheck::kcl::check
