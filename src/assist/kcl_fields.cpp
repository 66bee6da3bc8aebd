#include "assist/kcl_fields.h"

#include <algorithm>

#include "base/text.h"

namespace crosscheck::assist {

namespace ast = kcl::ast;

namespace {

/// What a step of the trail asks of a node. A name's position is added to the last.
enum FieldPurpose : std::uint8_t { kForReads, kForWrites, kForText, kForNames };

/// The whole of `a?.b` for its `b`.
KclNode expression_ending_in(const KclName& name) {
  const auto* selector = name.parent().as<ast::SelectorExpr>();
  return selector != nullptr && selector->attr == name.node ? name.parent() : KclNode(name);
}

/// The variables that a lambda is assigned to.
KclNames names_of_lambda(KclScopes& scopes, KclNode lambda) {
  const auto* assignment = lambda.parent().as<ast::AssignStmt>();
  return assignment == nullptr ? KclNames() : scopes.declarations(lambda.with(assignment->targets.front()));
}

}  // namespace

std::string_view KclFields::text_of(KclNode expression) {
  const Trail::Step step(trail_, expression.node, kForText);
  if (!step) return {};
  if (const auto* text = expression.as<ast::StringLit>()) return text->value;
  if (const auto* literal = expression.as<ast::LiteralType>()) return text_of(expression.with(literal->value));
  const KclNames declared = scopes_.declarations(expression);
  return declared.size() == 1 ? text_of(KclScopes::value_of(declared[0])) : std::string_view();
}

std::string KclFields::key_of(KclNode expression) {
  if (const std::string_view text = text_of(expression); !text.empty()) return std::string(text);
  const ast::Expr* last = nullptr;
  if (const auto* sum = expression.as<ast::BinaryExpr>(); sum != nullptr && sum->op == ast::BinaryOp::kAdd)
    last = sum->right;
  if (const auto* joined = expression.as<ast::JoinedString>(); joined != nullptr && !joined->values.empty())
    last = joined->values.back();
  const std::string_view ending = text_of(expression.with(last));
  return ending.empty() ? "" : kComputedStart + std::string(ending);
}

doc::Value KclFields::type_of(KclNode config) {
  doc::Value type;
  for (const char* key : {"apiVersion", "kind"}) {
    KclNames declared = scopes_.members_of(config, key);
    if (declared.empty() && config.parent().as<ast::SchemaExpr>() != nullptr)
      declared = scopes_.members_of(config.parent(), key);
    if (declared.empty()) return {};
    const std::string_view text = text_of(KclScopes::value_of(declared[0]));
    type.set(key, text.empty() ? text_of(KclScopes::type_of(declared[0])) : text);
  }
  return type;
}

Fields KclFields::passed_to(const KclName& parameter) {
  const KclNode lambda = parameter.parent().parent();
  const std::span<const ast::Parameter> parameters = parameter.parent().as<ast::Arguments>()->parameters;
  const auto position =
      static_cast<std::size_t>(std::find_if(parameters.begin(), parameters.end(),
                                            [&](const ast::Parameter& one) { return one.name == parameter.node; }) -
                               parameters.begin());
  Fields fields = read_by(parameter.with(parameters[position].default_value));
  // A package of helpers is called from the folder above it.
  for (const KclName& use :
       scopes_.uses_of(names_of_lambda(scopes_, lambda), parameter.file->path.parent_path().parent_path())) {
    const auto* call = use.parent().as<ast::CallExpr>();
    if (call == nullptr || call->func != use.node) continue;
    if (position < call->args.size()) add_fields(fields, read_by(use.with(call->args[position])));
    for (const ast::Keyword* keyword : call->keywords) {
      if (keyword->arg->names[0].text == parameter.name.text) add_fields(fields, read_by(use.with(keyword->value)));
    }
  }
  return fields;
}

Fields KclFields::held_by(const KclName& declaration) {
  const KclNode parent = declaration.parent();
  if (parent.as<ast::Arguments>() != nullptr) return passed_to(declaration);
  if (const auto* clause = parent.as<ast::CompClause>();
      clause != nullptr && clause->targets.back() == declaration.node)
    return finder_.part(read_by(parent.with(clause->iter)), any_step());
  if (const auto* loop = parent.as<ast::QuantExpr>(); loop != nullptr && loop->variables.back() == declaration.node)
    return finder_.part(read_by(parent.with(loop->target)), any_step());
  return read_by(KclScopes::value_of(declaration));
}

Fields KclFields::holders_for(const KclName& word) {
  if (word.as<ast::ImportStmt>() != nullptr) return {};
  if (word.index > 0) return named_by(KclName::of(word.file, words_of(*word.node)[word.index - 1]));
  const KclNode parent = word.parent();
  if (entry_keyed_by(word) != nullptr) return filled_by(config_around(parent));
  if (const auto* selector = parent.as<ast::SelectorExpr>(); selector != nullptr && selector->attr == word.node)
    return read_by(parent.with(selector->value));
  if (const auto* subscript = parent.as<ast::SubscriptExpr>(); subscript != nullptr && subscript->index == word.node)
    return read_by(parent.with(subscript->value));
  const auto* test = parent.as<ast::CompareExpr>();
  const bool asks_for_key = test != nullptr && test->left == word.node && word.as<ast::StringLit>() != nullptr &&
                            (test->ops[0] == ast::CompareOp::kIn || test->ops[0] == ast::CompareOp::kNotIn);
  return asks_for_key ? read_by(parent.with(test->comparators[0])) : Fields();
}

Fields KclFields::named_by(const KclName& word) {
  const Trail::Step step(trail_, word.node, kForNames + word.index);
  if (!step) return {};
  const bool is_key = entry_keyed_by(word) != nullptr;
  const bool is_part =
      is_key || word.index > 0 || expression_ending_in(word).node != word.node || word.as<ast::StringLit>() != nullptr;
  Fields fields = is_part ? finder_.part(holders_for(word), key_step(word.name.text)) : Fields();
  if (is_key || !fields.empty()) return fields;
  for (const KclName& declaration : scopes_.declarations(word)) add_fields(fields, held_by(declaration));
  return fields;
}

Fields KclFields::read_by_call(KclNode call) {
  const auto& written = *call.as<ast::CallExpr>();
  Fields fields;
  for (const KclNode lambda : scopes_.lambdas(call.with(written.func))) add_fields(fields, read_by(result_of(lambda)));
  const auto* name = written.func->try_as<ast::Identifier>();
  if (name == nullptr || to_string(*name) != "option") return fields;
  const ast::Expr* key = written.args.empty() ? nullptr : written.args[0];
  for (const ast::Keyword* keyword : written.keywords) {
    if (to_string(*keyword->arg) == "key") key = keyword->value;
  }
  return text_of(call.with(key)) == "params" ? finder_.request(FieldFinder::Language::kKcl, compositions_) : fields;
}

Fields KclFields::read_by(KclNode expression) {
  const Trail::Step step(trail_, expression.node, kForReads);
  if (!step) return {};
  Fields fields;
  const auto add = [&](const ast::Node* part) { add_fields(fields, read_by(expression.with(part))); };
  if (const auto* identifier = expression.as<ast::Identifier>()) {
    return named_by(KclName::of(expression.file, words_of(*identifier).back()));
  }
  if (expression.as<ast::CallExpr>() != nullptr) return read_by_call(expression);
  if (const auto* subscript = expression.as<ast::SubscriptExpr>()) {
    add(subscript->value);
    const std::string key = key_of(expression.with(subscript->index));
    return subscript->index == nullptr ? fields : finder_.part(fields, key.empty() ? any_step() : key_step(key));
  }
  if (const auto* selector = expression.as<ast::SelectorExpr>()) add(selector->attr);
  if (const auto* paren = expression.as<ast::ParenExpr>()) add(paren->expr);
  if (const auto* instance = expression.as<ast::SchemaExpr>()) add(instance->config);
  if (const auto* loop = expression.as<ast::QuantExpr>(); loop != nullptr && loop->op == ast::QuantOp::kFilter)
    add(loop->target);
  if (const auto* choice = expression.as<ast::IfExpr>()) {
    add(choice->body);
    add(choice->orelse);
  } else if (const auto* binary = expression.as<ast::BinaryExpr>()) {
    add(binary->left);
    add(binary->right);
    // `a + 1` is not `a`, but two lists that are joined have the items of both.
    if (binary->op != ast::BinaryOp::kOr) std::erase_if(fields, std::not_fn(std::mem_fn(&Field::has_parts)));
  } else if (const auto* list = expression.as<ast::ListComp>()) {
    // It only filters.
    const KclNames element = scopes_.declarations(expression.with(list->element));
    if (element.size() == 1 && element[0].node == list->generators.back()->targets.back())
      add(list->generators.back()->iter);
  } else if (const auto* config = expression.as<ast::ConfigExpr>()) {
    for (const ast::ConfigEntry* entry : config->items) add(entry->key == nullptr ? entry->value : nullptr);
    if (fields.empty()) fields = finder_.object(type_of(expression));
  }
  return fields;
}

Fields KclFields::filled_by(KclNode config) {
  if (config.as<ast::ConfigExpr>() == nullptr) return {};
  Fields fields = finder_.map_at(written_by(config), type_of(config));
  if (!fields.empty()) return fields;
  // In `base | {...}` and `{**base, ...}`, it has the fields of the base.
  return read_by(config.parent().as<ast::BinaryExpr>() != nullptr ? config.parent() : config);
}

Fields KclFields::written_through(const KclNames& declared, bool is_called) {
  Fields fields;
  for (const KclName& use : scopes_.uses_of(declared, {})) {
    if (use.as<ast::Identifier>() == nullptr || use.index + 1 < words_of(*use.node).size() ||
        entry_keyed_by(use) != nullptr)
      continue;
    const KclNode value = expression_ending_in(use);
    const auto* call = value.parent().as<ast::CallExpr>();
    if (!is_called || (call != nullptr && call->func == value.node))
      add_fields(fields, written_by(is_called ? value.parent() : value));
  }
  return fields;
}

Fields KclFields::written_by(KclNode expression) {
  const Trail::Step step(trail_, expression.node, kForWrites);
  const KclNode parent = expression.parent();
  if (!step || !parent) return {};
  const auto assigned_to = [&](const ast::Target& target) {
    const KclName last = KclName::of(parent.file, words_of(target).back());
    if (target.paths.empty()) return written_through(scopes_.declarations(last), false);
    return last.index == target.paths.size() ? named_by(last) : Fields();
  };
  switch (parent.node->kind) {
    case ast::Kind::kConfigEntry: {
      const ast::Expr* key = parent.as<ast::ConfigEntry>()->key;
      if (key == nullptr) return filled_by(config_around(parent));
      if (key == expression.node) return {};
      if (entry_keyed_by(parent.with(key)) != nullptr && !words_of(*key).empty())
        return named_by(KclName::of(parent.file, words_of(*key).back()));
      return finder_.part(written_by(config_around(parent)), any_step());
    }
    case ast::Kind::kListExpr: {
      const auto* branch = parent.parent().as<ast::ListIfItemExpr>();
      return branch != nullptr && branch->orelse == parent.node ? written_by(parent.parent())
                                                                : finder_.part(written_by(parent), any_step());
    }
    case ast::Kind::kListComp:
      return finder_.part(written_by(parent), any_step());
    case ast::Kind::kListIfItemExpr:
      return parent.as<ast::ListIfItemExpr>()->if_cond == expression.node ? Fields() : written_by(parent);
    case ast::Kind::kIfExpr:
      return parent.as<ast::IfExpr>()->cond == expression.node ? Fields() : written_by(parent);
    case ast::Kind::kStarredExpr:
      return written_by(parent.parent());
    case ast::Kind::kParenExpr:
    case ast::Kind::kBinaryExpr:
    case ast::Kind::kSchemaExpr:
      return written_by(parent);
    case ast::Kind::kAssignStmt:
      return assigned_to(*parent.as<ast::AssignStmt>()->targets.front());
    case ast::Kind::kAugAssignStmt:
      return assigned_to(*parent.as<ast::AugAssignStmt>()->target);
    default: {
      const KclNode lambda = parent.parent();
      const bool is_result = lambda.as<ast::LambdaExpr>() != nullptr && result_of(lambda).node == expression.node;
      return is_result ? written_through(names_of_lambda(scopes_, lambda), true) : Fields();
    }
  }
}

}  // namespace crosscheck::assist
