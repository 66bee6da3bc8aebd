#include <algorithm>
#include <string>
#include <vector>

#include "kcl/syntax/ast.h"
#include "kcl/syntax/grammar.h"
#include "kcl/syntax/token.h"

namespace crosscheck::kcl::syntax {

// As in the official parser, a statement need not end its line, and decorators before anything but
// a schema or a rule are dropped.
const ast::Stmt* Parser::parse_stmt() {
  skip_newlines();
  if (at(kIf)) return parse_if_stmt();
  const ast::List<ast::CallExpr> decorators = parse_decorators();
  if (at(kSchema) || at(kMixin) || at(kProtocol)) return parse_schema(decorators);
  if (at(kRule)) return parse_rule(decorators);
  if (at(kImport)) return parse_import();
  if (at(kType)) return parse_type_alias();
  if (at(kAssert)) return parse_assert();
  const bool starts_operand = is_word(token().kind) || at(kInt) || at(kFloat) || at(kString) || at(kOpenParen) ||
                              at(kOpenBracket) || at(kOpenBrace) || at(kTilde);
  if (!starts_operand) fail_expecting("a statement");
  return parse_expr_or_assignment(false);
}

// import: 'import' '.'* identifier ['as' name]
const ast::Stmt* Parser::parse_import() {
  auto* statement = start<ast::ImportStmt>();
  advance();
  statement->path.begin = token().begin;
  std::string path;
  while (eat(kEllipsis)) path += "...";
  while (eat(kDot)) path += '.';
  const ast::Identifier* package = parse_identifier();
  statement->path.text = module_.arena.copy_text(path + to_string(*package));
  statement->path.end = package->end;
  if (eat(kAs)) statement->alias = parse_name();
  statement->name = statement->alias.text.empty() ? package->names.back().text : statement->alias.text;
  finish(statement);
  skip_newlines();
  return statement;
}

// type_alias: 'type' identifier '=' type
const ast::Stmt* Parser::parse_type_alias() {
  auto* statement = start<ast::TypeAliasStmt>();
  advance();
  if (!is_word(token().kind)) {
    fail_expecting("a name after the keyword 'type' (as a variable it is '$type')");
  }
  statement->name = as_identifier(parse_expr());
  expect(kAssign, "'='");
  statement->type = parse_type();
  finish(statement);
  skip_newlines();
  return statement;
}

// assert: 'assert' simple_expr ['if' simple_expr] [',' expr]
const ast::Stmt* Parser::parse_assert() {
  auto* statement = start<ast::AssertStmt>();
  advance();
  statement->test = parse_simple_expr();
  if (eat(kIf)) statement->if_cond = parse_simple_expr();
  if (eat(kComma)) statement->msg = parse_expr();
  finish(statement);
  skip_newlines();
  return statement;
}

// if: 'if' expr body ('elif' expr body)* ['else' body]
const ast::Stmt* Parser::parse_if_stmt() {
  const Nested nested(*this);
  std::vector<ast::IfStmt*> branches;
  while (branches.empty() || at(kElif)) {
    auto* branch = start<ast::IfStmt>();
    advance();
    branch->cond = parse_expr();
    branch->body = parse_branch_body();
    if (!branches.empty()) branches.back()->orelse = keep(std::vector<const ast::Stmt*>{branch});
    branches.push_back(branch);
    lengthen_chain();
  }
  if (at(kElse) && peek() == kIf) {
    fail("KCL has no 'else if'; write 'elif'", token().begin, token_[1].end);
  }
  if (eat(kElse)) branches.back()->orelse = parse_branch_body();
  for (ast::IfStmt* branch : branches) finish(branch);
  return branches.front();
}

// body: ':' (expr_or_assignment | NEWLINE INDENT statement* DEDENT)
ast::List<ast::Stmt> Parser::parse_branch_body() {
  expect(kColon, "':'");
  if (!skip_newlines()) return keep(std::vector{parse_expr_or_assignment(false)});
  expect(kIndent, "an indented block");
  std::vector<const ast::Stmt*> body;
  while (!eat(kDedent) && !at(kEof)) {
    recovering([&] { body.push_back(parse_stmt()); });
  }
  skip_newlines();
  return keep(body);
}

const ast::Stmt* Parser::parse_expr_or_assignment(bool in_schema) {
  const ast::Expr* first = parse_expr();
  if (is_augmented_assignment(token().kind)) return parse_augmented_assignment(first);
  if (at(kAssign)) return parse_assignment(first, nullptr);
  if (!eat(kColon)) {
    auto* statement = start<ast::ExprStmt>(first->begin);
    statement->exprs = keep(std::vector{first});
    finish(statement);
    skip_newlines();
    return statement;
  }
  const ast::Type* type = parse_type();
  if (type->is<ast::NamedType>() && (at(kOpenBrace) || at(kOpenParen))) {
    return parse_unification(first, type->as<ast::NamedType>().name);
  }
  if (in_schema && first->is<ast::Identifier>()) {
    auto* attribute = start<ast::SchemaAttr>(first->begin);
    attribute->name = joined_name(first->as<ast::Identifier>());
    attribute->type = type;
    return parse_attribute_value(attribute, is_augmented_assignment(token().kind));
  }
  if (!at(kAssign)) {
    // The official parser names the line after, so this does too.
    skip_newlines();
    fail_expecting("'=' and a value after the type of '" + std::string(module_.source(*first)) + "'");
  }
  return parse_assignment(first, type);
}

// unification: identifier ':' identifier [call] config
const ast::Stmt* Parser::parse_unification(const ast::Expr* target, const ast::Identifier* schema) {
  auto* statement = start<ast::UnificationStmt>(target->begin);
  statement->target = as_identifier(target);
  statement->value = parse_schema_expr(schema, at(kOpenParen) ? parse_call(schema) : nullptr);
  skip_newlines();
  return finish(statement);
}

const ast::Stmt* Parser::parse_augmented_assignment(const ast::Expr* target) {
  auto* statement = start<ast::AugAssignStmt>(target->begin);
  statement->target = as_target(target);
  statement->op = parse_augmented_op();
  statement->value = parse_expr();
  finish(statement);
  skip_newlines();
  return statement;
}

ast::BinaryOp Parser::parse_augmented_op() {
  const int offset = static_cast<int>(token().kind) - static_cast<int>(kPlusAssign);
  advance();
  return static_cast<ast::BinaryOp>(offset);
}

// assignment: target [':' type] '=' (target '=')* expr
const ast::Stmt* Parser::parse_assignment(const ast::Expr* first, const ast::Type* type) {
  auto* statement = start<ast::AssignStmt>(first->begin);
  std::vector<const ast::Target*> targets;
  statement->type = type;
  statement->value = first;
  while (eat(kAssign)) {
    targets.push_back(as_target(statement->value));
    statement->value = parse_expr();
  }
  statement->targets = keep(targets);
  finish(statement);
  skip_newlines();
  return statement;
}

const ast::Target* Parser::as_target(const ast::Expr* expr) {
  auto* target = start<ast::Target>(expr->begin);
  target->end = expr->end;
  std::vector<ast::MemberOrIndex> steps;  // Last first.
  const auto add_members = [&](const ast::Identifier& identifier) {
    for (auto name = identifier.names.rbegin(); name != identifier.names.rend(); ++name) {
      steps.push_back({.member = *name});
    }
  };
  while (!expr->is<ast::Identifier>()) {
    const auto* selector = expr->try_as<ast::SelectorExpr>();
    const auto* subscript = expr->try_as<ast::SubscriptExpr>();
    if (selector != nullptr && !selector->has_question) {
      add_members(*selector->attr);
      expr = selector->value;
    } else if (subscript != nullptr && !subscript->has_question && subscript->index != nullptr) {
      steps.push_back({.member = {}, .index = subscript->index});
      expr = subscript->value;
    } else {
      fail("only a name, with plain attributes and indexes after it, can be assigned to", target->begin, target->end);
    }
  }
  add_members(expr->as<ast::Identifier>());
  target->name = steps.back().member;
  steps.pop_back();
  std::reverse(steps.begin(), steps.end());
  target->paths = keep(steps);
  return target;
}

}  // namespace crosscheck::kcl::syntax
