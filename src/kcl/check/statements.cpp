#include <fmt/core.h>

#include "kcl/check/checker.h"

namespace crosscheck::kcl::check {

const Type* Checker::check(ast::List<ast::Stmt> statements) {
  const Type* last = types_.any();
  for (const ast::Stmt* statement : statements) last = check(*statement);
  return last;
}

const Type* Checker::check(const ast::Stmt& statement) {
  switch (statement.kind) {
    case ast::Kind::kExprStmt: {
      const ast::List<ast::Expr> expressions = statement.as<ast::ExprStmt>().exprs;
      if (expressions.size() > 1) error(at(*expressions[1]), "a statement can hold only one expression");
      return infer(expressions).back();
    }
    case ast::Kind::kTypeAliasStmt:
      return check_alias(statement.as<ast::TypeAliasStmt>());
    case ast::Kind::kUnificationStmt:
      return check_unification(statement.as<ast::UnificationStmt>());
    case ast::Kind::kAssignStmt:
      return check_assignment(statement.as<ast::AssignStmt>());
    case ast::Kind::kAugAssignStmt:
      return check_augmented(statement.as<ast::AugAssignStmt>());
    case ast::Kind::kAssertStmt:
      infer(*statement.as<ast::AssertStmt>().test);
      infer(statement.as<ast::AssertStmt>().if_cond);
      require(statement.as<ast::AssertStmt>().msg, types_.str());
      break;
    case ast::Kind::kIfStmt:
      infer(*statement.as<ast::IfStmt>().cond);
      check(statement.as<ast::IfStmt>().body);
      check(statement.as<ast::IfStmt>().orelse);
      break;
    case ast::Kind::kSchemaStmt:
      check_schema(statement.as<ast::SchemaStmt>());
      break;
    case ast::Kind::kSchemaAttr:
      check_attribute(statement.as<ast::SchemaAttr>());
      break;
    case ast::Kind::kRuleStmt:
      if (const auto& rule = statement.as<ast::RuleStmt>(); begin_body(rule.name, rule.args)) end_body(rule.checks);
      break;
    default:
      break;
  }
  return types_.any();
}

const Type* Checker::check_alias(const ast::TypeAliasStmt& alias) {
  const Type* type = annotation(alias.type);
  if (type->is(TypeKind::kSchema)) type = types_.schema(*type->schema, false);
  require_free_name(alias.name->names[0]);
  scope().set(alias.name->names[0].text, {type, at(*alias.name)});
  return type;
}

const Type* Checker::check_unification(const ast::UnificationStmt& unification) {
  const Origin origin = at(*unification.target);
  if (unification.target->names.size() > 1) error(origin, "`name: Schema {...}` needs a name without dots");
  const std::string_view name = unification.target->names[0].text;
  const Type* expected = store(name, origin);
  const Expecting expecting(*this, {expected, at(*unification.value)});
  const Type* value = infer_instance(*unification.value);
  require(*value, *expected, origin);
  if (expected->is_any() && !value->is_any()) retype(name, types_.widen(value));
  return expected;
}

const Type* Checker::check_assignment(const ast::AssignStmt& assignment) {
  loop_variables_.clear();
  const Type* value = types_.any();
  for (const ast::Target* target : assignment.targets) {
    const std::string_view name = target->name.text;
    if (scopes_.empty() && !package_->assigned.contains(name)) package_->assigned.set(name, at(*target));
    if (target->paths.empty()) {
      value = assign_variable(assignment, *target);
      continue;
    }
    look_up(name, at(*target));
    const Type* expected = follow_path(store(name, at(*target)), *target);
    value = infer(*assignment.value);
    apply_annotation(assignment, *value);
    require(*value, *expected, at(*target));
  }
  return value;
}

const Type* Checker::assign_variable(const ast::AssignStmt& assignment, const ast::Target& target) {
  using enum TypeKind;
  const std::string_view name = target.name.text;
  const Type* expected = store(name, at(target));
  const Type* value = nullptr;
  {
    const bool guides_value = expected->is_one_of({kSchema, kList, kDict, kUnion});
    const Expecting expecting(*this, guides_value ? Expectation{expected, at(target)} : expected_);
    value = infer(*assignment.value);
  }
  if (!expected->is(kSchema)) apply_annotation(assignment, *value);
  require(*value, *expected, at(target));
  if (expected->is_any() && !value->is_any() && assignment.type == nullptr) {
    retype(name, types_.widen(value));
    if (schema_ != nullptr) schema_->attributes.set(name, {.type = types_.widen(value), .is_optional = true});
  }
  return value;
}

void Checker::apply_annotation(const ast::AssignStmt& assignment, const Type& value) {
  if (assignment.type == nullptr) return;
  for (const ast::Target* target : assignment.targets) {
    const Type* type = annotation(assignment.type);
    if (const Symbol* known = scope().find(target->name.text); known != nullptr && !known->type->is_any()) {
      if (!is_subtype(*known->type, *type)) {
        error(at(*target),
              fmt::format("the type of `{}` cannot change from {} to {}", target->name.text, describe(*known->type),
                          describe(*type)),
              {}, {{known->origin, "also assigned here"}});
      }
      type = known->type;
    }
    retype(target->name.text, type);
    require(value, *type, at(*target));
  }
}

const Type* Checker::check_augmented(const ast::AugAssignStmt& assignment) {
  const ast::Target& target = *assignment.target;
  const std::string_view name = target.name.text;
  const Origin* earlier = package_->assigned.find(name);
  if (earlier != nullptr && !name.starts_with('_') && !assignment.value->is<ast::SchemaExpr>()) {
    error(at(target), fmt::format("`{}` cannot be changed: a public top-level name is assigned once", name),
          fmt::format("name it `_{}` to make it mutable", name), {{*earlier, "declared here"}});
  } else if (scopes_.empty()) {
    package_->assigned.set(name, at(target));
  }
  const Type* left = follow_path(load(name, at(target)), target);
  const Type* result = combine(left, assignment.op, infer(*assignment.value), at(target));
  require(*result, *follow_path(store(name, at(target)), target), at(target));
  return result;
}

const Type* Checker::follow_path(const Type* variable, const ast::Target& target) {
  const Type* type = variable;
  for (const ast::MemberOrIndex& step : target.paths) {
    if (step.index == nullptr) {
      require_attribute(*type, step.member.text, at(step.member));
      type = attribute(*type, step.member.text, at(step.member));
      continue;
    }
    if (const auto* key = step.index->try_as<ast::StringLit>()) require_attribute(*type, key->value, at(*key));
    type = infer_index(*type, *step.index, at(target));
  }
  return type;
}

}  // namespace crosscheck::kcl::check
