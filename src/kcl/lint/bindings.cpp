#include "kcl/lint/bindings.h"

#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "kcl/syntax/walk.h"

namespace crosscheck::kcl::lint {

class Bindings::Resolver {
 public:
  explicit Resolver(Bindings& bindings) : bindings_(bindings) { unknown_->is_open = true; }

  void resolve(PackageFiles package) {
    scopes_.resize(2);  // The package, then the imports of one file.
    for (const ast::Module* module : package) declare_assigned(module->body, scopes_[0]);
    for (const ast::Module* module : package) {
      module_ = module;
      scopes_[1] = {};
      for (const ast::Stmt* statement : module->body) visit(*statement);
    }
    for (const Code& call : calls_) pass_arguments(call);
  }

 private:
  struct Scope {
    std::unordered_map<std::string_view, Variable*> names;
    /// In a schema that inherits, any name may be an attribute.
    bool hides_everything = false;
  };

  Variable* new_variable() { return &bindings_.variables_.emplace_back(); }

  Variable& declare(std::string_view name, Scope& scope) {
    Variable*& variable = scope.names[name];
    if (variable == nullptr) variable = new_variable();
    return *variable;
  }

  Variable* lookup(std::string_view name) const {
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
      if (const auto found = scope->names.find(name); found != scope->names.end()) return found->second;
      if (scope->hides_everything && !scopes_[1].names.contains(name)) return unknown_;
    }
    return nullptr;
  }

  Variable* use(const ast::Node& node, std::string_view name) { return bindings_.uses_[&node] = lookup(name); }

  void declare_assigned(ast::List<ast::Stmt> body, Scope& scope) {
    for (const ast::Stmt* statement : body) {
      if (const auto* assign = statement->try_as<ast::AssignStmt>()) {
        for (const ast::Target* target : assign->targets) {
          if (target->paths.empty()) declare(target->name.text, scope);
        }
      } else if (const auto* branch = statement->try_as<ast::IfStmt>()) {
        declare_assigned(branch->body, scope);
        declare_assigned(branch->orelse, scope);
      } else if (const auto* unification = statement->try_as<ast::UnificationStmt>()) {
        declare(unification->target->names[0].text, scope).is_open = true;
      } else if (const auto* attribute = statement->try_as<ast::SchemaAttr>()) {
        declare(attribute->name.text, scope).is_open = true;
      }
    }
  }

  void visit_children(const ast::Node& node) {
    for_each_child(node, [&](const ast::Node& child) { visit(child); });
  }

  void visit(const ast::Node& node) {
    switch (node.kind) {
      case ast::Kind::kIdentifier:
        use(node, node.as<ast::Identifier>().names[0].text);
        return;
      case ast::Kind::kSelectorExpr:
        return visit(*node.as<ast::SelectorExpr>().value);
      case ast::Kind::kKeyword:
        return visit(*node.as<ast::Keyword>().value);
      case ast::Kind::kCallExpr:
        calls_.push_back({module_, &node.as<ast::CallExpr>()});
        return visit_children(node);
      case ast::Kind::kConfigExpr:
        scopes_.emplace_back();
        visit_children(node);
        return scopes_.pop_back();
      case ast::Kind::kConfigEntry:
        return visit_entry(node.as<ast::ConfigEntry>());
      case ast::Kind::kListComp:
        return visit_comprehension(node.as<ast::ListComp>().generators, *node.as<ast::ListComp>().element);
      case ast::Kind::kDictComp:
        return visit_comprehension(node.as<ast::DictComp>().generators, *node.as<ast::DictComp>().entry);
      case ast::Kind::kQuantExpr:
        return visit_quantifier(node.as<ast::QuantExpr>());
      case ast::Kind::kLambdaExpr:
        return visit_body(node, node.as<ast::LambdaExpr>().args, node.as<ast::LambdaExpr>().body, false);
      case ast::Kind::kSchemaStmt: {
        const auto& schema = node.as<ast::SchemaStmt>();
        const bool inherits = schema.parent != nullptr || schema.is_mixin || !schema.mixins.empty();
        return visit_body(node, schema.args, schema.body, inherits);
      }
      case ast::Kind::kRuleStmt:
        return visit_body(node, node.as<ast::RuleStmt>().args, {}, true);
      default:
        visit_children(node);
        return record_definition(node);
    }
  }

  void record_definition(const ast::Node& node) {
    if (const auto* assign = node.try_as<ast::AssignStmt>()) {
      for (const ast::Target* target : assign->targets) record_assignment(*target, *assign->value, assign->type, false);
    } else if (const auto* update = node.try_as<ast::AugAssignStmt>()) {
      record_assignment(*update->target, *update->value, nullptr, true);
    } else if (const auto* unification = node.try_as<ast::UnificationStmt>()) {
      Variable* variable = lookup(unification->target->names[0].text);
      if (variable != unknown_) variable->values.push_back({module_, unification->value});
    } else if (const auto* import = node.try_as<ast::ImportStmt>()) {
      Variable& variable = declare(import->name, scopes_[1]);
      variable.import = import;
      variable.is_open = true;
    }
  }

  void record_assignment(const ast::Target& target, const ast::Expr& value, const ast::Type* type, bool updates) {
    Variable* variable = use(target, target.name.text);
    if (variable == nullptr || variable == unknown_) return;
    if (updates || !target.paths.empty()) variable->is_open = true;
    if (!target.paths.empty()) return;
    variable->values.push_back({module_, &value});
    if (type != nullptr) variable->type = type;
  }

  // Later entries of a config can refer to an earlier one by its key.
  void visit_entry(const ast::ConfigEntry& entry) {
    if (entry.key != nullptr && !entry.key->is<ast::Identifier>()) visit(*entry.key);
    visit(*entry.value);
    if (!key_name(entry).empty()) scopes_.back().names[key_name(entry)] = unknown_;
  }

  void declare_loop(ast::List<ast::Identifier> targets, const ast::Expr& collection) {
    visit(collection);
    scopes_.emplace_back();
    for (const ast::Identifier* target : targets) {
      Variable& variable = declare(target->names[0].text, scopes_.back());
      if (target == targets.back()) {
        variable.items_of = {module_, &collection};
      } else {
        variable.is_open = true;
      }
    }
  }

  void visit_comprehension(ast::List<ast::CompClause> clauses, const ast::Node& item) {
    for (const ast::CompClause* clause : clauses) {
      declare_loop(clause->targets, *clause->iter);
      for (const ast::Expr* condition : clause->ifs) visit(*condition);
    }
    visit(item);
    scopes_.resize(scopes_.size() - clauses.size());
  }

  void visit_quantifier(const ast::QuantExpr& quantifier) {
    declare_loop(quantifier.variables, *quantifier.target);
    visit(*quantifier.test);
    if (quantifier.if_cond != nullptr) visit(*quantifier.if_cond);
    scopes_.pop_back();
  }

  void visit_body(const ast::Node& node, const ast::Arguments* args, ast::List<ast::Stmt> body, bool inherits) {
    Scope scope{.hides_everything = inherits};
    declare_assigned(body, scope);
    // Until it is assigned, such a name still stands for the outer variable.
    for (const auto& [name, variable] : scope.names) variable->is_open |= lookup(name) != nullptr;
    if (args != nullptr) {
      for (const ast::Parameter& parameter : args->parameters) {
        Variable& variable = declare(parameter.name->names[0].text, scope);
        variable.type = parameter.type;
        variable.is_open |= !node.is<ast::LambdaExpr>();
      }
    }
    scopes_.push_back(std::move(scope));
    visit_children(node);
    scopes_.pop_back();
  }

  void pass_arguments(const Code& site) {
    const auto& call = site.expr->as<ast::CallExpr>();
    const Code lambda = bindings_.callee(site.with(call.func));
    const ast::Arguments* args = lambda.expr == nullptr ? nullptr : lambda.expr->as<ast::LambdaExpr>().args;
    if (args == nullptr) return;
    for (std::size_t i = 0; i < args->parameters.size(); ++i) {
      const ast::Parameter& parameter = args->parameters[i];
      Code argument = i < call.args.size() ? site.with(call.args[i]) : lambda.with(parameter.default_value);
      for (const ast::Keyword* keyword : call.keywords) {
        if (keyword->arg->names[0].text == parameter.name->names[0].text) argument = site.with(keyword->value);
      }
      if (argument.expr != nullptr) bindings_.uses_.at(parameter.name)->values.push_back(argument);
    }
  }

  Bindings& bindings_;
  Variable* unknown_ = new_variable();
  const ast::Module* module_ = nullptr;
  std::vector<Scope> scopes_;
  std::vector<Code> calls_;
};

Bindings::Bindings(PackageFiles package) { Resolver(*this).resolve(package); }

const Variable* Bindings::find(const ast::Node& use) const {
  const auto found = uses_.find(&use);
  return found == uses_.end() ? nullptr : found->second;
}

Code Bindings::callee(Code function) const {
  const ast::Expr& expr = unwrap(*function.expr);
  if (expr.is<ast::LambdaExpr>()) return function.with(&expr);
  const Variable* variable = find(expr);
  if (variable == nullptr || variable->is_open || variable->values.size() != 1) return {};
  const bool is_named_lambda =
      expr.as<ast::Identifier>().names.size() == 1 && variable->values[0].expr->is<ast::LambdaExpr>();
  return is_named_lambda ? variable->values[0] : Code{};
}

const ast::Expr& unwrap(const ast::Expr& expr) {
  const ast::Expr* inner = &expr;
  while (inner->is<ast::ParenExpr>()) inner = inner->as<ast::ParenExpr>().expr;
  return *inner;
}

std::string_view key_name(const ast::ConfigEntry& entry) {
  if (entry.key == nullptr) return {};
  if (const auto* identifier = entry.key->try_as<ast::Identifier>()) return identifier->names[0].text;
  if (const auto* string = entry.key->try_as<ast::StringLit>()) return string->value;
  return {};
}

}  // namespace crosscheck::kcl::lint
