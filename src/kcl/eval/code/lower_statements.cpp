#include <algorithm>

#include "kcl/eval/code/lowering.h"

namespace crosscheck::kcl::eval {
namespace {

/// Lists every assignment in `statements`, going into `if` statements but not into lambdas.
void collect_setters(Block statements, const Stmt* outermost, Setter::Side side, std::vector<Setter>& setters) {
  for (const Stmt* statement : statements) {
    const Stmt* replayed = outermost != nullptr ? outermost : statement;
    const auto add = [&](const Name* name) { setters.push_back({name, statement, replayed, side}); };
    switch (statement->kind) {
      case Stmt::Kind::kUnification:
        add(statement->as<UnificationStmt>().target.name);
        break;
      case Stmt::Kind::kAssign:
        for (const Target& target : statement->as<AssignStmt>().targets) add(target.name);
        break;
      case Stmt::Kind::kAugment:
        add(statement->as<AugmentStmt>().target.name);
        break;
      case Stmt::Kind::kAttribute:
        add(statement->as<AttributeStmt>().name);
        break;
      case Stmt::Kind::kIf: {
        const auto& branch = statement->as<IfStmt>();
        collect_setters(branch.then, replayed, outermost != nullptr ? side : Setter::Side::kThen, setters);
        collect_setters(branch.otherwise, replayed, outermost != nullptr ? side : Setter::Side::kOtherwise, setters);
        break;
      }
      default:
        break;
    }
  }
}

std::vector<Global> globals_of(Block body) {
  std::vector<Setter> setters;
  collect_setters(body, nullptr, Setter::Side::kNone, setters);
  std::vector<Global> globals;
  std::unordered_map<const Name*, std::size_t> positions;
  const auto place = [&](const Name* name) {
    const auto [found, added] = positions.try_emplace(name, globals.size());
    if (added) globals.push_back({name, {}});
    return found->second;
  };
  // `x += ...` does not declare `x`, so it has no say in the order.
  for (const Setter& setter : setters) {
    if (setter.assignment->kind != Stmt::Kind::kAugment) place(setter.name);
  }
  for (const Setter& setter : setters) {
    const std::size_t position = place(setter.name);
    globals[position].setters.push_back(setter);
  }
  return globals;
}

}  // namespace

void Lowering::declare(std::size_t package) {
  Declarations& declared = declarations_[package];
  for (const ProgramFile& file : program_.packages[package].files) {
    for (const ast::Stmt* node : file.module->body) {
      if (const auto* alias = node->try_as<ast::TypeAliasStmt>()) {
        declared.aliases[alias->name->names.back().text] = {alias->type, &file};
      } else if (const auto* schema = node->try_as<ast::SchemaStmt>()) {
        declared.schemas[schema->name.text] =
            code_.heap.make<SchemaId>(SchemaName{schema->name.text, program_.packages[package].path},
                                      static_cast<std::uint32_t>(schema_packages_.size()));
        schema_packages_.push_back(package);
        declared.definitions[schema->name.text] = {schema, &file};
      }
    }
  }
}

void Lowering::lower_package(std::size_t package) {
  package_ = package;
  PackageCode& lowered = code_.packages[package];
  for (const ProgramFile& file : program_.packages[package].files) {
    file_ = &file;
    globals_seen_.clear();
    for (const ast::Stmt* node : file.module->body) {
      reads_.clear();
      lowered.body.push_back(statement(*node));
    }
  }
  lowered.globals = globals_of(lowered.body);
}

Block Lowering::block(ast::List<ast::Stmt> statements) {
  return each<const Stmt*>(statements, [&](const ast::Stmt* node) { return statement(*node); });
}

const Stmt* Lowering::statement(const ast::Stmt& node) {
  Heap& heap = code_.heap;
  switch (node.kind) {
    case ast::Kind::kExprStmt: {
      const Stmt head = header(Stmt::Kind::kExpression, node);
      return heap.make<ExpressionStmt>(head, expressions(node.as<ast::ExprStmt>().exprs));
    }
    case ast::Kind::kUnificationStmt: {
      const Stmt head = header(Stmt::Kind::kUnification, node);
      const auto& unification = node.as<ast::UnificationStmt>();
      Name* name = intern(unification.target->names[0].text);
      name->read = true;
      return heap.make<UnificationStmt>(head, Target{head.origin, name}, expression(*unification.value));
    }
    case ast::Kind::kAssignStmt:
      return assignment(node.as<ast::AssignStmt>());
    case ast::Kind::kAugAssignStmt: {
      const Stmt head = header(Stmt::Kind::kAugment, node);
      const auto& augment = node.as<ast::AugAssignStmt>();
      const Target changed = target(*augment.target);
      return heap.make<AugmentStmt>(head, changed, augment.op, expression(*augment.value));
    }
    case ast::Kind::kAssertStmt: {
      const Stmt head = header(Stmt::Kind::kAssert, node);
      const auto& assertion = node.as<ast::AssertStmt>();
      return heap.make<AssertStmt>(head, check(*assertion.test, assertion.if_cond, assertion.msg));
    }
    case ast::Kind::kIfStmt: {
      const Stmt head = header(Stmt::Kind::kIf, node);
      const auto& branch = node.as<ast::IfStmt>();
      const Condition test = condition(branch.cond, BranchPoint::Kind::kIfStatement);
      const Block then = block(branch.body);
      return heap.make<IfStmt>(head, test, then, block(branch.orelse));
    }
    case ast::Kind::kImportStmt:
      return import(node.as<ast::ImportStmt>());
    case ast::Kind::kSchemaAttr:
      return attribute(node.as<ast::SchemaAttr>());
    case ast::Kind::kSchemaStmt:
      return schema(node.as<ast::SchemaStmt>());
    case ast::Kind::kRuleStmt:
      return rule(node.as<ast::RuleStmt>());
    case ast::Kind::kTypeAliasStmt:
      type(node.as<ast::TypeAliasStmt>().type);  // Only to note the packages that it uses.
      [[fallthrough]];
    default:
      return heap.make<Stmt>(header(Stmt::Kind::kNothing, node));
  }
}

void Lowering::note_global(std::string_view name) {
  if (depth_ == 0) globals_seen_.insert(name);
}

Target Lowering::target(const ast::Target& node) {
  note_global(node.name.text);
  Name* name = intern(node.name.text);
  name->read = true;
  return {origin(node), name, each<Target::Step>(node.paths, [&](const ast::MemberOrIndex& step) {
            return step.index != nullptr ? Target::Step{nullptr, expression(*step.index)}
                                         : Target::Step{intern(step.member.text)};
          })};
}

const Stmt* Lowering::assignment(const ast::AssignStmt& node) {
  const Stmt head = header(Stmt::Kind::kAssign, node);
  const auto targets = each<Target>(node.targets, [&](const ast::Target* one) { return target(*one); });
  const auto first_read = static_cast<std::ptrdiff_t>(reads_.size());
  const Expr* value = expression(*node.value);
  const bool reads_target = std::any_of(targets.begin(), targets.end(), [&](const Target& one) {
    return std::find(reads_.begin() + first_read, reads_.end(), one.name) != reads_.end();
  });
  return code_.heap.make<AssignStmt>(head, targets, type(node.type), value, reads_target);
}

const Stmt* Lowering::import(const ast::ImportStmt& node) {
  for (const Import& resolved : file_->imports) {
    if (resolved.statement == &node && resolved.kind == Import::Kind::kUser) {
      return code_.heap.make<ImportStmt>(header(Stmt::Kind::kImport, node), resolved.package);
    }
  }
  return code_.heap.make<Stmt>(header(Stmt::Kind::kNothing, node));
}

const Stmt* Lowering::attribute(const ast::SchemaAttr& node) {
  auto* lowered = code_.heap.make<AttributeStmt>(header(Stmt::Kind::kAttribute, node));
  lowered->origin = origin(node.name);
  lowered->name = intern(node.name.text);
  lowered->type = type(node.type);
  lowered->default_value = optional_expression(node.value);
  if (node.value == nullptr && !node.is_optional && node.type->is<ast::LiteralType>()) {
    lowered->default_value = constant(lowered->type->literal, origin(*node.type));
  }
  lowered->unites = node.op == ast::BinaryOp::kBitOr;
  lowered->optional = node.is_optional;
  lowered->decorators = decorators(node.decorators);
  return lowered;
}

const Stmt* Lowering::schema(const ast::SchemaStmt& node) {
  Heap& heap = code_.heap;
  auto* lowered = heap.make<SchemaStmt>(header(Stmt::Kind::kSchema, node));
  note_global(node.name.text);
  lowered->name = intern(node.name.text);
  const SchemaId*& id = declarations_[package_].schemas[node.name.text];
  if (id == nullptr) {
    id = heap.make<SchemaId>(SchemaName{node.name.text, program_.packages[package_].path},
                             static_cast<std::uint32_t>(schema_packages_.size()));
    schema_packages_.push_back(package_);
  }
  lowered->id = id;
  lowered->base = optional_expression(node.parent);
  lowered->parameters = parameters(node.args);
  ++depth_;
  if (const ast::SchemaIndexSignature* signature = node.index_signature) {
    const std::string_view key = signature->key_name.text;
    lowered->index_signature = heap.make<IndexSignature>(
        key.empty() ? nullptr : intern(key), type(signature->value_type), optional_expression(signature->value));
  }
  lowered->mixins = each<const Expr*>(node.mixins, [&](const ast::Identifier* name) { return identifier(*name); });
  lowered->decorators = decorators(node.decorators);
  lowered->body = block(node.body);
  lowered->checks = checks(node.checks);
  --depth_;

  std::vector<const AttributeStmt*> declared;
  for (const Stmt* member : lowered->body) {
    if (member->kind == Stmt::Kind::kAttribute) declared.push_back(&member->as<AttributeStmt>());
  }
  lowered->attributes = heap.copy(declared.data(), declared.size());
  std::vector<Setter> setters;
  collect_setters(lowered->body, nullptr, Setter::Side::kNone, setters);
  lowered->setters = heap.copy(setters.data(), setters.size());
  return lowered;
}

const Stmt* Lowering::rule(const ast::RuleStmt& node) {
  auto* lowered = code_.heap.make<SchemaStmt>(header(Stmt::Kind::kSchema, node));
  note_global(node.name.text);
  lowered->name = intern(node.name.text);
  lowered->is_rule = true;
  lowered->mixins = each<const Expr*>(node.parents, [&](const ast::Identifier* name) { return identifier(*name); });
  lowered->decorators = decorators(node.decorators);
  lowered->parameters = parameters(node.args);
  lowered->base = optional_expression(node.for_host);
  ++depth_;
  lowered->checks = checks(node.checks);
  --depth_;
  return lowered;
}

Check Lowering::check(const ast::Expr& test, const ast::Expr* guard, const ast::Expr* message) {
  const std::string_view source = test.end <= file_->module->text.size() ? file_->module->source(test) : "";
  return {expression(test), optional_expression(guard), optional_expression(message), source};
}

std::span<const Check> Lowering::checks(ast::List<ast::CheckExpr> nodes) {
  return each<Check>(nodes, [&](const ast::CheckExpr* node) { return check(*node->test, node->if_cond, node->msg); });
}

std::span<const Decorator> Lowering::decorators(ast::List<ast::CallExpr> nodes) {
  return each<Decorator>(nodes, [&](const ast::CallExpr* node) {
    const auto* name = node->func->try_as<ast::Identifier>();
    return Decorator{name != nullptr ? code_.heap.copy(ast::to_string(*name)) : "",
                     arguments(node->args, node->keywords)};
  });
}

std::span<const Parameter> Lowering::parameters(const ast::Arguments* node) {
  if (node == nullptr) return {};
  return each<Parameter>(node->parameters, [&](const ast::Parameter& parameter) {
    return Parameter{intern(parameter.name->names[0].text), type(parameter.type),
                     optional_expression(parameter.default_value)};
  });
}

}  // namespace crosscheck::kcl::eval
