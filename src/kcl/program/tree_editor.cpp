#include "kcl/program/tree_editor.h"

namespace crosscheck::kcl {

ast::Name TreeEditor::name(std::string_view text, const ast::Node& place) {
  return {module_.arena.copy_text(text), place.begin, place.end};
}

const ast::Identifier* TreeEditor::identifier(std::span<const std::string> parts, const ast::Node& place) {
  std::vector<ast::Name> names;
  for (const std::string& part : parts) names.push_back(name(part, place));
  auto* node = make<ast::Identifier>(place);
  node->names = list(names);
  return node;
}

const ast::ConfigEntry* TreeEditor::entry(std::span<const std::string> key, ast::EntryOp op, const ast::Expr& value) {
  auto* node = make<ast::ConfigEntry>(value);
  node->key = identifier(key, value);
  node->op = op;
  node->value = &value;
  return node;
}

const ast::ConfigEntry* TreeEditor::split_first_key(const ast::ConfigEntry& entry) {
  const auto* key = entry.key != nullptr ? entry.key->try_as<ast::Identifier>() : nullptr;
  if (key == nullptr || key->names.size() < 2) return &entry;

  ast::Identifier* rest = copy(*key);
  rest->names = key->names.subspan(1);
  rest->begin = rest->names[0].begin;
  ast::ConfigEntry* inner = copy(entry);
  inner->key = rest;
  inner->begin = rest->begin;
  auto* braces = make<ast::ConfigExpr>(*inner);
  braces->items = list(ConfigEntries{inner});

  ast::Identifier* first = copy(*key);
  first->names = key->names.first(1);
  ast::ConfigEntry* outer = copy(entry);
  outer->key = first;
  outer->op = ast::EntryOp::kUnion;
  outer->value = braces;
  return outer;
}

const ast::Expr* TreeEditor::with_entries(const ast::Expr& literal, const ConfigEntries& entries) {
  ast::ConfigExpr* braces = copy(*config_of(literal));
  braces->items = list(entries);
  if (literal.is<ast::ConfigExpr>()) return braces;
  ast::SchemaExpr* instance = copy(literal.as<ast::SchemaExpr>());
  instance->config = braces;
  return instance;
}

const ast::Stmt* TreeEditor::with_value(const ast::Stmt& statement, const ast::Expr& value) {
  const auto assign = [&](const auto& original, const auto& new_value) {
    auto* changed = copy(original);
    changed->value = &new_value;
    return changed;
  };
  if (const auto* plain = statement.try_as<ast::AssignStmt>()) return assign(*plain, value);
  if (const auto* augmented = statement.try_as<ast::AugAssignStmt>()) return assign(*augmented, value);
  return assign(statement.as<ast::UnificationStmt>(), value.as<ast::SchemaExpr>());
}

const ast::ConfigExpr* config_of(const ast::Expr& expression) {
  const auto* instance = expression.try_as<ast::SchemaExpr>();
  return (instance != nullptr ? *instance->config : expression).try_as<ast::ConfigExpr>();
}

const ast::Expr* assigned_value(const ast::Stmt& statement) {
  if (const auto* plain = statement.try_as<ast::AssignStmt>()) return plain->value;
  if (const auto* augmented = statement.try_as<ast::AugAssignStmt>()) return augmented->value;
  if (const auto* unification = statement.try_as<ast::UnificationStmt>()) return unification->value;
  return nullptr;
}

std::vector<std::string> key_parts(const ast::ConfigEntry& entry) {
  std::vector<std::string> parts;
  if (entry.key == nullptr) return parts;
  if (const auto* text = entry.key->try_as<ast::StringLit>()) parts.emplace_back(text->value);
  if (const auto* identifier = entry.key->try_as<ast::Identifier>()) {
    for (const ast::Name& name : identifier->names) parts.emplace_back(name.text);
  }
  return parts;
}

}  // namespace crosscheck::kcl
