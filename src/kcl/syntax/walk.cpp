#include "kcl/syntax/walk.h"

#include <functional>
#include <span>

#include "kcl/syntax/ast.h"

namespace crosscheck::kcl::ast {
namespace {

class Children {
 public:
  explicit Children(const std::function<void(const Node&)>& visit) : visit_(visit) {}

  template <typename T, typename... Fields>
  void of(const Node& node, Fields T::*... fields) const {
    (add(node.as<T>().*fields), ...);
  }

 private:
  void add(const Node* child) const {
    if (child != nullptr) visit_(*child);
  }
  void add(const MemberOrIndex& step) const { add(step.index); }
  void add(const Parameter& parameter) const {
    add(parameter.name);
    add(parameter.type);
    add(parameter.default_value);
  }
  template <typename T>
  void add(std::span<const T> items) const {
    for (const T& item : items) add(item);
  }

  const std::function<void(const Node&)>& visit_;
};

void visit_statement(const Node& node, const Children& children) {
  switch (node.kind) {
    case Kind::kTypeAliasStmt:
      children.of(node, &TypeAliasStmt::name, &TypeAliasStmt::type);
      break;
    case Kind::kExprStmt:
      children.of(node, &ExprStmt::exprs);
      break;
    case Kind::kUnificationStmt:
      children.of(node, &UnificationStmt::target, &UnificationStmt::value);
      break;
    case Kind::kAssignStmt:
      children.of(node, &AssignStmt::targets, &AssignStmt::type, &AssignStmt::value);
      break;
    case Kind::kAugAssignStmt:
      children.of(node, &AugAssignStmt::target, &AugAssignStmt::value);
      break;
    case Kind::kAssertStmt:
      children.of(node, &AssertStmt::test, &AssertStmt::if_cond, &AssertStmt::msg);
      break;
    case Kind::kIfStmt:
      children.of(node, &IfStmt::cond, &IfStmt::body, &IfStmt::orelse);
      break;
    case Kind::kSchemaAttr:
      children.of(node, &SchemaAttr::decorators, &SchemaAttr::type, &SchemaAttr::value);
      break;
    case Kind::kSchemaStmt:
      children.of(node, &SchemaStmt::decorators, &SchemaStmt::args, &SchemaStmt::parent, &SchemaStmt::for_host,
                  &SchemaStmt::mixins, &SchemaStmt::index_signature, &SchemaStmt::body, &SchemaStmt::checks);
      break;
    case Kind::kRuleStmt:
      children.of(node, &RuleStmt::decorators, &RuleStmt::args, &RuleStmt::parents, &RuleStmt::for_host,
                  &RuleStmt::checks);
      break;
    default:
      break;
  }
}

void visit_expression(const Node& node, const Children& children) {
  switch (node.kind) {
    case Kind::kUnaryExpr:
      children.of(node, &UnaryExpr::operand);
      break;
    case Kind::kBinaryExpr:
      children.of(node, &BinaryExpr::left, &BinaryExpr::right);
      break;
    case Kind::kCompareExpr:
      children.of(node, &CompareExpr::left, &CompareExpr::comparators);
      break;
    case Kind::kIfExpr:
      children.of(node, &IfExpr::body, &IfExpr::cond, &IfExpr::orelse);
      break;
    case Kind::kSelectorExpr:
      children.of(node, &SelectorExpr::value, &SelectorExpr::attr);
      break;
    case Kind::kCallExpr:
      children.of(node, &CallExpr::func, &CallExpr::args, &CallExpr::keywords);
      break;
    case Kind::kSubscriptExpr:
      children.of(node, &SubscriptExpr::value, &SubscriptExpr::index, &SubscriptExpr::lower, &SubscriptExpr::upper,
                  &SubscriptExpr::step);
      break;
    case Kind::kParenExpr:
      children.of(node, &ParenExpr::expr);
      break;
    case Kind::kQuantExpr:
      children.of(node, &QuantExpr::variables, &QuantExpr::target, &QuantExpr::test, &QuantExpr::if_cond);
      break;
    case Kind::kListExpr:
      children.of(node, &ListExpr::elements);
      break;
    case Kind::kListIfItemExpr:
      children.of(node, &ListIfItemExpr::if_cond, &ListIfItemExpr::exprs, &ListIfItemExpr::orelse);
      break;
    case Kind::kListComp:
      children.of(node, &ListComp::element, &ListComp::generators);
      break;
    case Kind::kStarredExpr:
      children.of(node, &StarredExpr::value);
      break;
    case Kind::kDictComp:
      children.of(node, &DictComp::entry, &DictComp::generators);
      break;
    case Kind::kConfigExpr:
      children.of(node, &ConfigExpr::items);
      break;
    case Kind::kConfigIfEntryExpr:
      children.of(node, &ConfigIfEntryExpr::if_cond, &ConfigIfEntryExpr::items, &ConfigIfEntryExpr::orelse);
      break;
    case Kind::kSchemaExpr:
      children.of(node, &SchemaExpr::name, &SchemaExpr::args, &SchemaExpr::kwargs, &SchemaExpr::config);
      break;
    case Kind::kLambdaExpr:
      children.of(node, &LambdaExpr::args, &LambdaExpr::return_type, &LambdaExpr::body);
      break;
    case Kind::kJoinedString:
      children.of(node, &JoinedString::values);
      break;
    case Kind::kFormattedValue:
      children.of(node, &FormattedValue::value);
      break;
    default:
      break;
  }
}

void visit_part_or_type(const Node& node, const Children& children) {
  switch (node.kind) {
    case Kind::kTarget:
      children.of(node, &Target::paths);
      break;
    case Kind::kKeyword:
      children.of(node, &Keyword::arg, &Keyword::value);
      break;
    case Kind::kArguments:
      children.of(node, &Arguments::parameters);
      break;
    case Kind::kCompClause:
      children.of(node, &CompClause::targets, &CompClause::iter, &CompClause::ifs);
      break;
    case Kind::kConfigEntry:
      children.of(node, &ConfigEntry::key, &ConfigEntry::value);
      break;
    case Kind::kCheckExpr:
      children.of(node, &CheckExpr::test, &CheckExpr::if_cond, &CheckExpr::msg);
      break;
    case Kind::kSchemaIndexSignature:
      children.of(node, &SchemaIndexSignature::key_type, &SchemaIndexSignature::value_type,
                  &SchemaIndexSignature::value);
      break;
    case Kind::kNamedType:
      children.of(node, &NamedType::name);
      break;
    case Kind::kListType:
      children.of(node, &ListType::element);
      break;
    case Kind::kDictType:
      children.of(node, &DictType::key, &DictType::value);
      break;
    case Kind::kUnionType:
      children.of(node, &UnionType::elements);
      break;
    case Kind::kLiteralType:
      children.of(node, &LiteralType::value);
      break;
    case Kind::kFunctionType:
      children.of(node, &FunctionType::parameters, &FunctionType::result);
      break;
    default:
      break;
  }
}

}  // namespace

void for_each_child(const Node& node, const std::function<void(const Node&)>& visit) {
  if (node.kind < Kind::kIdentifier) {
    visit_statement(node, Children(visit));
  } else if (node.kind < Kind::kTarget) {
    visit_expression(node, Children(visit));
  } else {
    visit_part_or_type(node, Children(visit));
  }
}

void walk(const Node& node, const std::function<bool(const Node&)>& visit) {
  if (visit(node)) for_each_child(node, [&](const Node& child) { walk(child, visit); });
}

void walk(const Module& module, const std::function<bool(const Node&)>& visit) {
  for (const Stmt* statement : module.body) walk(*statement, visit);
}

}  // namespace crosscheck::kcl::ast
