#include <fmt/core.h>

#include <set>

#include "kcl/check/check.h"
#include "kcl/check/checker.h"

namespace crosscheck::kcl::check {
namespace {

/// How often the official engine reads a package's schemas. What is nested deeper in forward references stays unknown.
constexpr int kSchemaPasses = 3;

/// The parent through which `schema` inherits from itself, if it does. Gives up once `seen` is past kMaxAncestors.
const SchemaIdentity* parent_in_cycle(const SchemaIdentity& schema, std::set<const SchemaIdentity*>& seen) {
  for (const SchemaIdentity* parent : schema.parents) {
    std::vector<const SchemaIdentity*> pending = {parent};
    while (parent != &schema && !pending.empty() && seen.size() <= kMaxAncestors) {
      const SchemaIdentity* current = pending.back();
      pending.pop_back();
      if (current == &schema) return parent;
      if (seen.insert(current).second) pending.insert(pending.end(), current->parents.begin(), current->parents.end());
    }
  }
  return nullptr;
}

}  // namespace

std::string too_many_ancestors(std::string_view name) {
  return fmt::format("`{}` has more ancestors than the limit of {}", name, kMaxAncestors);
}

void Checker::declare_globals(const Package& package) {
  for (const ProgramFile& file : package.files) {
    module_ = file.module;
    for (const ast::Stmt* statement : module_->body) declare_schema_name(*statement);
  }
  declare_variables(package, true);
  for (int pass = 0; pass < kSchemaPasses && !package_->schemas.empty(); ++pass) {
    for (const ProgramFile& file : package.files) {
      module_ = file.module;
      for (const ast::Stmt* statement : module_->body) {
        if (const auto* schema = statement->try_as<ast::SchemaStmt>()) draft_schema(*schema);
        if (const auto* rule = statement->try_as<ast::RuleStmt>()) draft_rule(*rule);
      }
    }
  }
  reject_inheritance_cycles();
  declare_variables(package, false);
  if (switches_.checks_calls_of_later_lambdas) declare_lambdas(package);
}

void Checker::declare_schema_name(const ast::Stmt& statement) {
  const auto* schema = statement.try_as<ast::SchemaStmt>();
  if (schema == nullptr && !statement.is<ast::RuleStmt>()) return;
  const ast::Name& name = schema != nullptr ? schema->name : statement.as<ast::RuleStmt>().name;
  SchemaIdentity& identity = identities_.emplace_back(SchemaIdentity{.name = name.text, .origin = at(name)});
  package_->schemas.set(name.text, &identity);
  if (const Symbol* earlier = scope().find(name.text)) {
    report(kNameRule, at(name), fmt::format("`{}` is declared twice", name.text), {},
           {{earlier->origin, "first here"}});
    return;
  }
  SchemaType& draft = types_.new_draft(identity);
  draft.is_mixin = schema != nullptr && schema->is_mixin;
  draft.is_protocol = schema != nullptr && schema->is_protocol;
  draft.is_rule = schema == nullptr;
  scope().set(name.text, {types_.schema(draft, false), at(name)});
}

void Checker::declare_variables(const Package& package, bool is_first_pass) {
  for (const ProgramFile& file : package.files) {
    module_ = file.module;
    for (const ast::Stmt* statement : module_->body) {
      if (const auto* alias = statement->try_as<ast::TypeAliasStmt>()) check_alias(*alias);
    }
    declare_variables(module_->body, is_first_pass);
  }
}

void Checker::declare_variables(ast::List<ast::Stmt> statements, bool is_first_pass) {
  for (const ast::Stmt* statement : statements) {
    if (const auto* assignment = statement->try_as<ast::AssignStmt>()) {
      for (const ast::Target* target : assignment->targets) declare_assigned(*assignment, *target, is_first_pass);
    } else if (const auto* unification = statement->try_as<ast::UnificationStmt>()) {
      const Type* type = load(*unification->value->name);
      scope().set(unification->target->names[0].text, {type, at(*unification->target)});
    } else if (const auto* branch = statement->try_as<ast::IfStmt>()) {
      declare_variables(branch->body, is_first_pass);
      declare_variables(branch->orelse, is_first_pass);
    }
  }
}

void Checker::declare_assigned(const ast::AssignStmt& assignment, const ast::Target& target, bool is_first_pass) {
  const std::string_view name = target.name.text;
  const Symbol* found = scope().find(name);
  const Symbol earlier = found != nullptr ? *found : Symbol{.type = types_.any()};
  if (found != nullptr && is_first_pass && !name.starts_with('_')) {
    error(at(target), fmt::format("`{}` cannot be changed: a public top-level name is assigned once", name),
          fmt::format("name it `_{}` to make it mutable", name), {{earlier.origin, "declared here"}});
    return;
  }
  const Type* type = assignment.type != nullptr ? annotation(assignment.type) : earlier.type;
  if (!is_subtype(*type, *earlier.type)) {
    error(at(target),
          fmt::format("the type of `{}` cannot change from {} to {}", name, describe(*earlier.type), describe(*type)),
          {}, {{earlier.origin, "also assigned here"}});
  }
  scope().set(name, {type, at(target)});
}

void Checker::declare_lambdas(const Package& package) {
  for (const ProgramFile& file : package.files) {
    module_ = file.module;
    for (const ast::Stmt* statement : module_->body) {
      const auto* assignment = statement->try_as<ast::AssignStmt>();
      if (assignment == nullptr || assignment->targets.size() != 1 || !assignment->targets[0]->paths.empty()) continue;
      const std::string_view name = assignment->targets[0]->name.text;
      const auto* lambda = assignment->value->try_as<ast::LambdaExpr>();
      const bool is_known = lambda != nullptr && assignment->type == nullptr && !package_->lambdas.contains(name);
      package_->lambdas.set(name,
                            is_known ? types_.function({parameters_of(lambda->args, true), types_.any()}) : nullptr);
    }
  }
}

void Checker::reject_inheritance_cycles() {
  // Every cycle has a schema whose parent is declared after it.
  std::set<const SchemaIdentity*> later;
  for (const auto& [name, identity] : package_->schemas) later.insert(identity);
  for (const auto& [name, identity] : package_->schemas) {
    later.erase(identity);
    bool has_later_parent = false;
    for (const SchemaIdentity* parent : identity->parents)
      has_later_parent = has_later_parent || later.contains(parent);
    if (!has_later_parent || has_reported_enough()) continue;
    std::set<const SchemaIdentity*> ancestors;
    if (const SchemaIdentity* parent = parent_in_cycle(*identity, ancestors)) {
      error(identity->origin, fmt::format("`{}` inherits from itself, through `{}`", name, parent->name), {},
            {{parent->origin, "the parent"}});
    } else if (ancestors.size() > kMaxAncestors) {
      error(identity->origin, too_many_ancestors(name));
    }
  }
}

}  // namespace crosscheck::kcl::check
