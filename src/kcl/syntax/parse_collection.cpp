#include <cstdint>
#include <vector>

#include "kcl/syntax/ast.h"
#include "kcl/syntax/grammar.h"

namespace crosscheck::kcl::syntax {

// list: '[' (list_item [','])* ']' | '[' list_item generators ']'
const ast::Expr* Parser::parse_list() {
  const std::uint32_t begin = token().begin;
  advance();
  const bool multiline = skip_newlines() || switches_.list_continues_after_first_line;
  std::vector<const ast::Expr*> items;
  for (skip_indentation(); !at(kCloseBracket) && !at(kEof) && !at(kNewline) && !at(kFor); skip_indentation()) {
    recovering([&] { items.push_back(parse_list_item()); });
    eat(kComma);
    if (multiline) skip_newlines();
  }
  if (at(kFor) && items.size() != 1) {
    fail("a list comprehension has exactly one item before 'for'", items.empty() ? token().begin : items[0]->begin,
         token().end);
  }
  const ast::List<ast::CompClause> generators = parse_generators();
  skip_newlines();
  skip_indentation();
  expect_closer(kCloseBracket, begin);
  if (generators.empty()) {
    auto* list = start<ast::ListExpr>(begin);
    list->elements = keep(items);
    return finish(list);
  }
  auto* comprehension = start<ast::ListComp>(begin);
  comprehension->element = items[0];
  comprehension->generators = generators;
  return finish(comprehension);
}

// list_item: '*' expr | if_item | expr
const ast::Expr* Parser::parse_list_item() {
  if (at(kIf)) return parse_if_item();
  if (!at(kStar)) return parse_expr();
  auto* starred = start<ast::StarredExpr>();
  advance();
  starred->value = parse_expr();
  return finish(starred);
}

// if_item: 'if' expr block ('elif' expr block)* ['else' block]
const ast::Expr* Parser::parse_if_item() {
  const Nested nested(*this);
  bool indented = false;
  const auto parse_branch = [&] {
    auto* branch = start<ast::ListIfItemExpr>();
    advance();
    branch->if_cond = parse_expr();
    branch->exprs = parse_if_item_block(indented);
    return finish(branch);
  };
  ast::ListIfItemExpr* const first = parse_branch();
  ast::ListIfItemExpr* last = first;
  skip_newlines();
  while (at(kElif)) {
    ast::ListIfItemExpr* branch = parse_branch();
    last->orelse = branch;
    last = branch;
    lengthen_chain();
  }
  skip_newlines();
  if (at(kElse)) {
    auto* otherwise = start<ast::ListExpr>();
    advance();
    otherwise->elements = parse_if_item_block(indented);
    last->orelse = finish(otherwise);
  }
  return finish(first);
}

// Once one branch is `indented`, the official parser wants the later ones to be.
ast::List<ast::Expr> Parser::parse_if_item_block(bool& indented) {
  expect(kColon, "':'");
  indented = skip_newlines() || indented;
  if (!indented) return keep(std::vector{parse_list_item()});
  expect(kIndent, "an indented block");
  std::vector<const ast::Expr*> items;
  while (!eat(kDedent)) {
    recovering([&] { items.push_back(parse_list_item()); });
    eat(kComma);
    skip_newlines();
  }
  return keep(items);
}

// config: '{' (entry [','])* '}' | '{' entry generators '}'
// Entries go on over several lines only if '{' ends its line.
const ast::Expr* Parser::parse_config() {
  const std::uint32_t begin = token().begin;
  advance();
  const bool multiline = skip_newlines();
  std::vector<const ast::ConfigEntry*> entries;
  for (skip_indentation(); !at(kCloseBrace) && !at(kEof) && !at(kNewline) && !at(kFor); skip_indentation()) {
    recovering([&] { entries.push_back(parse_entry(switches_.shorthand_entries)); });
    eat(kComma);
    if (multiline) skip_newlines();
  }
  if (at(kFor) && entries.size() != 1) {
    fail("a dict comprehension has exactly one entry before 'for'", entries.empty() ? token().begin : entries[0]->begin,
         token().end);
  }
  const ast::List<ast::CompClause> generators = parse_generators();
  skip_newlines();
  skip_indentation();
  expect_closer(kCloseBrace, begin);
  if (generators.empty()) {
    auto* config = start<ast::ConfigExpr>(begin);
    config->items = keep(entries);
    return finish(config);
  }
  auto* comprehension = start<ast::DictComp>(begin);
  comprehension->entry = entries[0];
  comprehension->generators = generators;
  return finish(comprehension);
}

// entry: '**' expr | if_entry | expr (':' | '=' | '+=') expr | name
const ast::ConfigEntry* Parser::parse_entry(bool allow_shorthand) {
  auto* entry = start<ast::ConfigEntry>();
  if (at(kIf)) {
    entry->value = parse_if_entry();
    return finish(entry);
  }
  if (!eat(kStarStar)) {
    entry->key = parse_expr();
    const auto* name = allow_shorthand ? entry->key->try_as<ast::Identifier>() : nullptr;
    if (name != nullptr && name->names.size() == 1 && !at(kAssign) && !at(kPlusAssign) && !at(kColon)) {
      auto* value = start<ast::Identifier>(name->begin);
      value->names = name->names;
      entry->value = finish(value);
      entry->op = ast::EntryOp::kOverride;
      return finish(entry);
    }
    if (eat(kAssign)) {
      entry->op = ast::EntryOp::kOverride;
    } else if (eat(kPlusAssign)) {
      entry->op = ast::EntryOp::kInsert;
    } else {
      expect(kColon, "'=', ':' or '+=' after the key");
    }
  }
  entry->value = parse_expr();
  return finish(entry);
}

// Under an `if`, `**` takes only a primary expression, and entries without a key override.
const ast::ConfigEntry* Parser::parse_branch_entry() {
  if (!at(kIf) && !at(kStarStar)) return parse_entry(false);
  auto* entry = start<ast::ConfigEntry>();
  entry->op = ast::EntryOp::kOverride;
  entry->value = eat(kStarStar) ? parse_primary() : parse_if_entry();
  return finish(entry);
}

// if_entry: 'if' expr block ('elif' expr block)* ['else' block]
const ast::Expr* Parser::parse_if_entry() {
  const Nested nested(*this);
  bool indented = false;
  const auto parse_branch = [&] {
    auto* branch = start<ast::ConfigIfEntryExpr>();
    advance();
    branch->if_cond = parse_expr();
    branch->items = parse_if_entry_block(indented);
    return finish(branch);
  };
  ast::ConfigIfEntryExpr* const first = parse_branch();
  ast::ConfigIfEntryExpr* last = first;
  skip_newlines();
  indented = false;
  while (at(kElif)) {
    ast::ConfigIfEntryExpr* branch = parse_branch();
    last->orelse = branch;
    last = branch;
    lengthen_chain();
  }
  skip_newlines();
  indented = false;
  if (at(kElse)) {
    auto* otherwise = start<ast::ConfigExpr>();
    advance();
    otherwise->items = parse_if_entry_block(indented);
    last->orelse = finish(otherwise);
  }
  finish(first);
  eat(kComma);
  skip_newlines();
  return first;
}

ast::List<ast::ConfigEntry> Parser::parse_if_entry_block(bool& indented) {
  expect(kColon, "':'");
  indented = skip_newlines() || indented;
  std::vector<const ast::ConfigEntry*> entries;
  if (!indented) {
    if (!at(kElif) && !at(kElse)) entries.push_back(parse_branch_entry());
    return keep(entries);
  }
  expect(kIndent, "an indented block");
  while (!eat(kDedent) && !at(kElif) && !at(kElse) && !at(kEof)) {
    recovering([&] { entries.push_back(parse_branch_entry()); });
    eat(kComma);
    skip_newlines();
  }
  skip_newlines();
  return keep(entries);
}

// generators: ('for' identifier (',' identifier)* 'in' simple_expr ('if' expr)*)*
ast::List<ast::CompClause> Parser::parse_generators() {
  std::vector<const ast::CompClause*> clauses;
  while (at(kFor)) {
    auto* clause = start<ast::CompClause>();
    advance();
    std::vector targets = {parse_identifier()};
    while (eat(kComma)) targets.push_back(parse_identifier());
    clause->targets = keep(targets);
    expect(kIn, "'in'");
    clause->iter = parse_simple_expr();
    skip_newlines();
    std::vector<const ast::Expr*> conditions;
    while (eat(kIf)) conditions.push_back(parse_expr());
    clause->ifs = keep(conditions);
    clauses.push_back(finish(clause));
    lengthen_chain();
  }
  return keep(clauses);
}

}  // namespace crosscheck::kcl::syntax
