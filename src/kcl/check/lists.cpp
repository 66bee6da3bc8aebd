#include <fmt/core.h>

#include "kcl/check/checker.h"

namespace crosscheck::kcl::check {
namespace {

/// The longest list of instances of one schema whose item type newer engines still work out.
constexpr std::size_t kLongestTypedInstanceList = 10;

/// Stands for a list's items where a dict would have a key.
constexpr std::string_view kItemKey = "[]";

}  // namespace

const Type* Checker::infer_list(const ast::ListExpr& list) {
  const Expecting expecting(*this, expected_under(kItemKey));
  if (check_as_uniform_instances(list.elements)) return types_.list(types_.any());
  return types_.list(types_.join(infer(list.elements)));
}

bool Checker::check_as_uniform_instances(ast::List<ast::Expr> elements) {
  if (!switches_.long_instance_lists_are_untyped || elements.size() <= kLongestTypedInstanceList) return false;
  const Type* first = nullptr;
  for (const ast::Expr* element : elements) {
    if (!element->is<ast::SchemaExpr>()) return false;
    const Type* type = load(*element->as<ast::SchemaExpr>().name);
    if (first == nullptr) first = type;
    if (!type->is(TypeKind::kSchema) || type->schema->identity != first->schema->identity) return false;
  }
  const Expecting expecting(*this, {first});
  for (const ast::Expr* element : elements) infer(*element->as<ast::SchemaExpr>().config);
  return true;
}

const Type* Checker::infer_conditional_items(const ast::ListIfItemExpr& items) {
  infer(*items.if_cond);
  const Type* otherwise = infer(items.orelse);
  if (otherwise->is(TypeKind::kList)) otherwise = otherwise->item;
  return types_.join({otherwise, types_.join(infer(items.exprs))});
}

const Type* Checker::unpacked_items(const Type& container, Origin origin) {
  if (container.is_any() || container.is(TypeKind::kNone)) return &container;
  if (container.is(TypeKind::kList)) return container.item;
  if (container.is_config()) return types_.key_of(container);
  if (!container.is(TypeKind::kUnion)) {
    error(origin, fmt::format("`*` unpacks a list, dict or schema, not {}", describe(container)));
    return types_.any();
  }
  TypeList items;
  for (const Type* member : container.members) items.push_back(unpacked_items(*member, origin));
  return types_.join(items);
}

const Type* Checker::infer_list_comprehension(const ast::ListComp& comprehension) {
  const Expecting expecting(*this, expected_under(kItemKey));
  enter_generators(comprehension.generators);
  if (comprehension.element->is<ast::StarredExpr>()) {
    error(at(*comprehension.element), "`*` cannot be used in a comprehension", "add another `for` clause");
  }
  const Type* item = infer(*comprehension.element);
  leave_scope();
  return types_.list(item);
}

const Type* Checker::infer_quantifier(const ast::QuantExpr& quantifier) {
  const Type* target = infer(*quantifier.target);
  enter_scope();
  declare_loop_variables(quantifier.variables, *target, at(*quantifier.target));
  infer(quantifier.if_cond);
  const Type* item = infer(*quantifier.test);
  leave_scope();
  if (quantifier.op == ast::QuantOp::kFilter) return target;
  return quantifier.op == ast::QuantOp::kMap ? types_.list(item) : types_.boolean();
}

void Checker::enter_generators(ast::List<ast::CompClause> generators) {
  enter_scope();
  for (const ast::CompClause* clause : generators) {
    declare_loop_variables(clause->targets, *infer(*clause->iter), at(*clause->iter));
    infer(clause->ifs);
  }
}

void Checker::declare_loop_variables(ast::List<ast::Identifier> variables, const Type& iterable, Origin origin) {
  if (variables.size() > 2) error(at(*variables[2]), "a loop has one or two variables");
  const Type* const whole = &iterable;
  const Type* first = nullptr;
  const Type* second = nullptr;
  for (const Type* type : iterable.is(TypeKind::kUnion) ? iterable.members : std::span(&whole, 1)) {
    if (type->is_any()) continue;
    if (!type->is_iterable()) {
      error(origin, fmt::format("a loop cannot go over {}", describe(*type)));
      continue;
    }
    const Type* value = type->is_config()           ? types_.value_of(*type)
                        : type->is(TypeKind::kList) ? type->item
                                                    : types_.str();
    const Type* key = type->is_config() ? types_.key_of(*type) : variables.size() > 1 ? types_.integer() : value;
    first = first != nullptr ? types_.join({key, first}) : key;
    second = second != nullptr ? types_.join({value, second}) : value;
  }
  for (const ast::Identifier* variable : variables) {
    if (variable->names.size() > 1) error(at(*variable), "a loop variable cannot have dots");
    const Type* type = variable == variables[0] ? first : second;
    loop_variables_.push_back(variable->names[0].text);
    scope().set(variable->names[0].text, {type != nullptr ? types_.widen(type) : types_.any(), at(*variable)});
  }
}

}  // namespace crosscheck::kcl::check
