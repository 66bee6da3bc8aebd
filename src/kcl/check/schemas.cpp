#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "kcl/check/check.h"
#include "kcl/check/checker.h"

namespace crosscheck::kcl::check {
namespace {

/// Adds the names that a schema's body declares or assigns.
void collect_body_names(const ast::Module& module, ast::List<ast::Stmt> body, NameTable<Origin>& names) {
  const auto add = [&](const ast::Name& name) { names.set(name.text, module.origin(name)); };
  for (const ast::Stmt* statement : body) {
    if (const auto* attribute = statement->try_as<ast::SchemaAttr>()) {
      add(attribute->name);
    } else if (const auto* unification = statement->try_as<ast::UnificationStmt>()) {
      add(unification->target->names[0]);
    } else if (const auto* assignment = statement->try_as<ast::AssignStmt>()) {
      for (const ast::Target* target : assignment->targets) add(target->name);
    } else if (const auto* augmented = statement->try_as<ast::AugAssignStmt>()) {
      add(augmented->target->name);
    } else if (const auto* branch = statement->try_as<ast::IfStmt>()) {
      collect_body_names(module, branch->body, names);
      collect_body_names(module, branch->orelse, names);
    }
  }
}

bool has_only_attributes(const ast::SchemaStmt& schema) {
  return schema.args == nullptr && schema.mixins.empty() && schema.checks.empty() &&
         std::all_of(schema.body.begin(), schema.body.end(),
                     [](const ast::Stmt* s) { return s->is<ast::SchemaAttr>(); });
}

/// Null unless `type` is a schema itself, rather than an instance of one.
const SchemaType* as_declaration(const Type& type) {
  return type.is(TypeKind::kSchema) && !type.is_instance ? type.schema : nullptr;
}

}  // namespace

void Checker::require_free_name(const ast::Name& name) {
  if (library_.basic_type(name.text) != nullptr) {
    report(kNameRule, at(name), fmt::format("`{}` is the name of a built-in type", name.text), "choose another name");
  }
}

void Checker::draft_schema(const ast::SchemaStmt& schema) {
  SchemaIdentity& identity = **package_->schemas.find(schema.name.text);
  SchemaType& draft = types_.new_draft(identity);
  draft.is_mixin = schema.is_mixin;
  draft.is_protocol = schema.is_protocol;
  draft.is_plain =
      !schema.is_mixin && schema.parent == nullptr && schema.mixins.empty() && schema.index_signature == nullptr;
  draft.base = base_of(schema);
  if (schema.for_host != nullptr && !schema.is_mixin) {
    error(at(*schema.for_host), "only a mixin can name a protocol with `for`");
  } else {
    draft.protocol = protocol_named(schema.for_host);
  }
  require_free_name(schema.name);
  if (schema.is_protocol && !schema.name.text.ends_with("Protocol")) {
    report(kNameRule, at(schema.name), "the name of a protocol must end in `Protocol`");
  }
  if (schema.is_protocol && !has_only_attributes(schema)) error(at(schema.name), "a protocol can hold only attributes");

  NameTable<Origin> names;
  if (schema.index_signature != nullptr || schema.args != nullptr) collect_body_names(*module_, schema.body, names);
  if (schema.index_signature != nullptr) draft_index_signature(schema, names, draft);
  for (const ast::Stmt* statement : schema.body) draft_attribute(*statement, draft);
  draft_mixins(schema, draft);
  draft.signature.parameters = parameters_of(schema.args, false);
  for (const Parameter& parameter : draft.signature.parameters) {
    if (const Origin* attribute = names.find(parameter.name)) {
      report(kNameRule, parameter.origin,
             fmt::format("the parameter `{}` has the name of an attribute", parameter.name), {},
             {{*attribute, "the attribute"}});
    }
  }
  check_decorators(schema.decorators);

  identity.latest = &draft;
  identity.parents.clear();
  if (draft.base != nullptr) identity.parents.push_back(draft.base->identity);
  scope().set(schema.name.text, {types_.schema(draft, false), at(schema.name)});
}

void Checker::draft_rule(const ast::RuleStmt& rule) {
  SchemaIdentity& identity = **package_->schemas.find(rule.name.text);
  SchemaType& draft = types_.new_draft(identity);
  draft.is_rule = true;
  draft.protocol = protocol_named(rule.for_host);
  if (draft.protocol != nullptr) draft.index = draft.protocol->index;
  require_free_name(rule.name);
  identity.parents.clear();
  for (const ast::Identifier* name : rule.parents) {
    const SchemaType* parent = as_declaration(*load(*name));
    if (parent == nullptr || !parent->is_rule) {
      error(at(*name), fmt::format("a rule inherits only from rules, and `{}` is not one", to_string(*name)));
      continue;
    }
    draft.mixins.push_back(parent);
    identity.parents.push_back(parent->identity);
  }
  draft.signature.parameters = parameters_of(rule.args, false);
  for (Parameter& parameter : draft.signature.parameters) parameter.has_default = true;
  check_decorators(rule.decorators);
  scope().set(rule.name.text, {types_.schema(draft, false), at(rule.name)});
}

const SchemaType* Checker::base_of(const ast::SchemaStmt& schema) {
  if (schema.parent == nullptr) return nullptr;
  const SchemaType* base = as_declaration(*load(*schema.parent));
  const std::string name = to_string(*schema.parent);
  if (base != nullptr && (base->is_mixin || base->identity->name.ends_with("Mixin"))) {
    error(at(*schema.parent), fmt::format("`{}` is a mixin, which cannot be inherited from", name),
          fmt::format("put `mixin [{}]` in the body", name));
    return nullptr;
  }
  if (base == nullptr || base->is_protocol) {
    error(at(*schema.parent), fmt::format("a schema inherits only from a schema, and `{}` is not one", name));
    return nullptr;
  }
  std::size_t ancestors = 0;
  for (const SchemaType* ancestor = base; ancestor != nullptr; ancestor = ancestor->base) ++ancestors;
  if (ancestors <= kMaxAncestors) return base;
  error(at(schema.name), too_many_ancestors(schema.name.text));
  return nullptr;
}

const SchemaType* Checker::protocol_named(const ast::Identifier* name) {
  if (name == nullptr) return nullptr;
  const SchemaType* protocol = as_declaration(*load(*name));
  if (protocol != nullptr && protocol->is_protocol) return protocol;
  error(at(*name), fmt::format("`for` needs a protocol, and `{}` is not one", to_string(*name)));
  return nullptr;
}

void Checker::draft_index_signature(const ast::SchemaStmt& schema, const NameTable<Origin>& names, SchemaType& draft) {
  const ast::SchemaIndexSignature& signature = *schema.index_signature;
  if (const Origin* attribute = names.find(signature.key_name.text)) {
    report(kNameRule, at(signature),
           fmt::format("the index signature's key `{}` has the name of an attribute", signature.key_name.text), {},
           {{*attribute, "the attribute"}});
  }
  const Type* key = types_.join({annotation(signature.key_type)});
  draft.index = {key, annotation(signature.value_type), signature.any_other};
  if (!key->is_made_of({TypeKind::kStr})) {
    error(at(*signature.key_type), fmt::format("the key of an index signature must be str, not {}", describe(*key)), {},
          {{at(schema.name), "in this schema"}});
  }
}

void Checker::draft_attribute(const ast::Stmt& statement, SchemaType& draft) {
  std::string_view name;
  Symbol declared{.origin = at(statement)};
  if (const auto* attribute = statement.try_as<ast::SchemaAttr>()) {
    name = attribute->name.text;
    declared.type = annotation(attribute->type);
    declared.is_optional = attribute->is_optional;
    declared.has_default = attribute->value != nullptr || attribute->type->is<ast::LiteralType>();
    check_decorators(attribute->decorators);
  } else if (const auto* unification = statement.try_as<ast::UnificationStmt>()) {
    name = unification->target->names[0].text;
    declared.type = load(*unification->value->name);
    declared.has_default = true;
  } else {
    draft.is_plain = false;
    return;
  }

  const Symbol* inherited = draft.base != nullptr ? draft.base->find(name) : nullptr;
  if (!draft.attributes.contains(name)) {
    Symbol merged = declared;
    if (inherited != nullptr) merged.is_optional = inherited->is_optional;
    draft.attributes.set(name, merged);
  }
  const Symbol* first = draft.attributes.find(name);
  for (const Symbol* earlier : {first, inherited}) {
    if (earlier == nullptr || is_subtype(*declared.type, *earlier->type)) continue;
    error(declared.origin,
          fmt::format("the type of attribute `{}` cannot change from {} to {}", name, describe(*earlier->type),
                      describe(*declared.type)),
          {}, {{earlier->origin, "declared here"}});
  }
  if (declared.is_optional && !first->is_optional) {
    error(declared.origin, fmt::format("the required attribute `{}` cannot become optional", name), "remove the `?`");
  }
  if (draft.index.value != nullptr && !draft.index.only_others && !is_subtype(*declared.type, *draft.index.value)) {
    error(declared.origin,
          fmt::format("attribute `{}` is {}, but the index signature allows only {}", name, describe(*declared.type),
                      describe(*draft.index.value)),
          "write the signature's key as `[...str]` to exempt declared attributes");
  }
}

void Checker::draft_mixins(const ast::SchemaStmt& schema, SchemaType& draft) {
  for (const ast::Identifier* name : schema.mixins) {
    if (!name->names.back().text.ends_with("Mixin"))
      report(kNameRule, at(*name), "the name of a mixin must end in `Mixin`");
    const SchemaType* mixin = as_declaration(*load(*name));
    if (mixin == nullptr || !mixin->is_mixin || mixin->is_protocol) {
      error(at(*name), fmt::format("`{}` is not a mixin", to_string(*name)));
      continue;
    }
    for (const auto& [attribute, symbol] : mixin->attributes) {
      if (!draft.attributes.contains(attribute)) draft.attributes.set(attribute, symbol);
    }
    draft.mixins.push_back(mixin);
  }
}

void Checker::check_decorators(ast::List<ast::CallExpr> decorators) {
  for (const ast::CallExpr* decorator : decorators) {
    const auto* name = decorator->func->try_as<ast::Identifier>();
    if (const Type* type = name != nullptr ? library_.decorator(to_string(*name)) : nullptr) {
      check_arguments(*name, decorator->args, decorator->keywords, *type->signature);
    } else {
      report(kNameRule, at(*decorator), "there is no such decorator", "use `@deprecated` or `@info`");
    }
  }
}

const Type* Checker::begin_body(const ast::Name& name, const ast::Arguments* parameters) {
  const Origin* earlier = package_->assigned.find(name.text);
  if (!scopes_.empty()) {
    error(at(name), "schemas and rules are declared only at the top level");
    return nullptr;
  }
  if (earlier != nullptr) {
    report(kNameRule, at(name), fmt::format("`{}` is declared twice", name.text), {}, {{*earlier, "first here"}});
  }
  package_->assigned.set(name.text, at(name));
  const Type* type = look_up(name.text, at(name));
  if (!type->is(TypeKind::kSchema)) {
    report(kNameRule, at(name), fmt::format("`{}` also names something that is not a schema", name.text));
    return nullptr;
  }
  schema_ = &types_.new_draft(*type->schema->identity);
  *schema_ = *type->schema;
  require_defaults_last(parameters);
  enter_scope();
  for (const Parameter& parameter : schema_->signature.parameters) {
    scope().set(parameter.name, {parameter.type, parameter.origin});
  }
  return type;
}

void Checker::end_body(ast::List<ast::CheckExpr> checks) {
  for (const ast::CheckExpr* condition : checks) {
    require(condition->msg, types_.str());
    infer(condition->if_cond);
    infer(*condition->test);
  }
  leave_scope();
  schema_ = nullptr;
}

void Checker::check_schema(const ast::SchemaStmt& schema) {
  if (begin_body(schema.name, schema.args) == nullptr) return;
  const SchemaType::IndexSignature index = schema_->index;
  if (const ast::SchemaIndexSignature* signature = schema.index_signature;
      signature != nullptr && index.value != nullptr) {
    if (!signature->key_name.text.empty()) scope().set(signature->key_name.text, {index.key, at(*signature)});
    if (signature->value != nullptr) {
      const Expecting expecting(*this, {index.value->is(TypeKind::kSchema) ? index.value : nullptr});
      require(*infer(*signature->value), *index.value, at(*signature));
    }
  }
  NameTable<Origin> names;
  collect_body_names(*module_, schema.body, names);
  for (const auto& [name, origin] : names) {
    if (!scope().contains(name)) scope().set(name, {types_.any(), origin});
  }
  check(schema.body);
  end_body(schema.checks);
}

void Checker::check_attribute(const ast::SchemaAttr& declaration) {
  loop_variables_.clear();
  const Origin origin = at(declaration.name);
  const bool is_quoted = declaration.name.end - declaration.name.begin > declaration.name.text.size() + 1;
  if (schema_ == nullptr) {
    error(origin, "a type without a value is allowed only for the attribute of a schema");
    return;
  }
  if (!is_quoted && has_substring(declaration.name.text, "."))
    error(origin, "the name of an attribute cannot have dots");
  const Symbol* declared = schema_->find(declaration.name.text);
  const Type* expected = declared != nullptr ? declared->type : types_.any();
  scope().set(declaration.name.text, {expected, origin});
  if (declaration.value == nullptr) return;
  const Expecting expecting(*this, {expected->is(TypeKind::kSchema) ? expected : nullptr});
  const Type* value = infer(*declaration.value);
  if (declaration.op == ast::BinaryOp::kBitOr) value = combine(value, ast::BinaryOp::kBitOr, expected, origin);
  require(*value, *expected, origin);
}

}  // namespace crosscheck::kcl::check
