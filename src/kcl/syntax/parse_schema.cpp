#include <cstdint>
#include <vector>

#include "kcl/syntax/ast.h"
#include "kcl/syntax/grammar.h"
#include "kcl/syntax/token.h"

namespace crosscheck::kcl::syntax {

// decorators: ('@' (identifier | call) NEWLINE)*
ast::List<ast::CallExpr> Parser::parse_decorators() {
  std::vector<const ast::CallExpr*> decorators;
  while (eat(kAt)) {
    const ast::Expr* expr = parse_expr();
    if (expr->is<ast::CallExpr>()) {
      decorators.push_back(&expr->as<ast::CallExpr>());
    } else {
      auto* call = start<ast::CallExpr>(expr->begin);
      call->func = as_identifier(expr);
      decorators.push_back(finish(call));
    }
    skip_newlines();
  }
  return keep(decorators);
}

ast::Name Parser::joined_name(const ast::Identifier& identifier) {
  if (identifier.names.size() == 1) return identifier.names[0];
  return {module_.arena.copy_text(to_string(identifier)), identifier.begin, identifier.end};
}

// schema: ('schema' | 'mixin' | 'protocol') name ['[' parameters ']'] ['(' identifier ')']
//         ['for' identifier] ':' [INDENT schema_body DEDENT]
const ast::Stmt* Parser::parse_schema(ast::List<ast::CallExpr> decorators) {
  const Nested nested(*this);
  auto* schema = start<ast::SchemaStmt>();
  schema->decorators = decorators;
  const TokenKind keyword = token().kind;
  advance();
  schema->name = joined_name(*parse_identifier());
  schema->is_mixin = keyword == kMixin || schema->name.text.ends_with("Mixin");
  schema->is_protocol = keyword == kProtocol || schema->name.text.ends_with("Protocol");
  if (at(kOpenBracket)) schema->args = parse_parameters(kCloseBracket);
  if (eat(kOpenParen)) {
    schema->parent = parse_identifier();
    expect(kCloseParen, "')' after the one parent that a schema may have");
  }
  if (eat(kFor)) schema->for_host = as_identifier(parse_expr());
  expect(kColon, "':'");
  skip_newlines();
  if (eat(kIndent)) parse_schema_body(*schema);
  return finish(schema);
}

// schema_body: [doc] [mixins] (index_signature | member)* ['check' ':' INDENT checks]
void Parser::parse_schema_body(ast::SchemaStmt& schema) {
  if (peek() != kColon) schema.doc = parse_doc();
  if (at(kMixin)) schema.mixins = parse_mixins();
  std::vector<const ast::Stmt*> body;
  while (!at(kDedent) && !at(kEof) && !at(kCheck)) {
    recovering([&] {
      if (!at_index_signature()) {
        body.push_back(parse_schema_member());
        return;
      }
      if (schema.index_signature != nullptr) {
        report("a schema may have only one index signature", token().begin, token().end);
      }
      schema.index_signature = parse_index_signature();
    });
  }
  schema.body = keep(body);
  if (eat(kCheck)) {
    expect(kColon, "':' after the keyword 'check' (as an attribute it is '$check')");
    skip_newlines();
    expect(kIndent, "an indented block of checks");
    schema.checks = parse_checks();
  }
  expect(kDedent, "the end of the schema after its checks");
  skip_newlines();
}

// mixins: 'mixin' '[' (identifier [','])* ']'
ast::List<ast::Identifier> Parser::parse_mixins() {
  advance();
  const std::uint32_t opener = token().begin;
  expect(kOpenBracket, "'['");
  const bool multiline = skip_newlines();
  if (multiline) expect(kIndent, "an indented line");
  std::vector<const ast::Identifier*> mixins;
  while (!at(kCloseBracket) && !at(kDedent)) {
    mixins.push_back(parse_identifier());
    eat(kComma);
    skip_newlines();
  }
  if (multiline) expect(kDedent, "the end of the block");
  expect_closer(kCloseBracket, opener);
  skip_newlines();
  return keep(mixins);
}

const ast::Stmt* Parser::parse_schema_member() {
  if (at(kAssert)) return parse_assert();
  if (at(kIf)) return parse_if_stmt();
  if (at(kAt) || peek() == kQuestion || (at(kString) && peek() == kColon)) return parse_attribute();
  if (!at(kOpenBracket)) return parse_expr_or_assignment(true);
  if (!is_word(peek()) && peek() != kNewline && peek() != kCloseBracket) {
    advance();
    fail_expecting("an index signature");
  }
  auto* statement = start<ast::ExprStmt>();
  statement->exprs = keep(std::vector{parse_list()});
  finish(statement);
  skip_newlines();
  return statement;
}

// attribute: decorators (name | string) ['?'] ':' type [('=' | '|=' | ...) expr]
const ast::Stmt* Parser::parse_attribute() {
  auto* attribute = start<ast::SchemaAttr>();
  attribute->decorators = parse_decorators();
  if (at(kString)) {
    const ast::Expr* name = parse_string();
    if (!name->is<ast::StringLit>()) {
      fail("the name of an attribute cannot be interpolated", name->begin, name->end);
    }
    attribute->name = {name->as<ast::StringLit>().value, name->begin, name->end};
  } else {
    attribute->name = joined_name(*parse_identifier());
  }
  attribute->is_optional = eat(kQuestion);
  expect(kColon, "':' and a type");
  attribute->type = parse_type();
  return parse_attribute_value(attribute, true);
}

// The official parser counts the line ends after some forms of attribute as part of them, and its
// formatter then drops blank lines there.
const ast::Stmt* Parser::parse_attribute_value(ast::SchemaAttr* attribute, bool ends_with_line) {
  if (is_augmented_assignment(token().kind)) attribute->op = parse_augmented_op();
  if (attribute->op || eat(kAssign)) attribute->value = parse_expr();
  finish(attribute);
  skip_newlines();
  return ends_with_line ? finish(attribute) : attribute;
}

bool Parser::at_index_signature() const {
  if (!at(kOpenBracket)) return false;
  if (peek() == kEllipsis) return is_word(peek(2));
  return is_word(peek()) && (peek(2) == kColon || peek(3) == kColon);
}

// index_signature: '[' [name ':'] ['...'] type ']' ':' type ['=' expr]
const ast::SchemaIndexSignature* Parser::parse_index_signature() {
  auto* signature = start<ast::SchemaIndexSignature>();
  advance();
  if (peek() == kColon) {
    signature->key_name = parse_name();
    advance();
  }
  signature->any_other = eat(kEllipsis);
  signature->key_type = parse_type();
  expect_closer(kCloseBracket, signature->begin);
  expect(kColon, "':' and a type");
  signature->value_type = parse_type();
  if (eat(kAssign)) signature->value = parse_expr();
  finish(signature);
  skip_newlines();
  return signature;
}

// checks: (simple_expr ['if' simple_expr] [',' primary] NEWLINE)* DEDENT
ast::List<ast::CheckExpr> Parser::parse_checks() {
  std::vector<const ast::CheckExpr*> checks;
  while (!eat(kDedent)) {
    recovering([&] {
      const Nested nested(*this);
      auto* check = start<ast::CheckExpr>();
      check->test = parse_simple_expr();
      if (eat(kIf)) check->if_cond = parse_simple_expr();
      if (eat(kComma)) check->msg = parse_primary();
      checks.push_back(finish(check));
      skip_newlines();
    });
  }
  return keep(checks);
}

// rule: 'rule' name ['[' parameters ']'] ['(' identifier,* ')'] ['for' identifier] ':'
//       INDENT [doc] checks
const ast::Stmt* Parser::parse_rule(ast::List<ast::CallExpr> decorators) {
  auto* rule = start<ast::RuleStmt>();
  rule->decorators = decorators;
  advance();
  rule->name = joined_name(*parse_identifier());
  if (at(kOpenBracket)) rule->args = parse_parameters(kCloseBracket);
  std::vector<const ast::Identifier*> parents;
  if (eat(kOpenParen)) {
    while (!eat(kCloseParen)) {
      parents.push_back(as_identifier(parse_expr()));
      if (!at(kCloseParen)) expect(kComma, "',' or ')'");
    }
  }
  rule->parents = keep(parents);
  if (eat(kFor)) rule->for_host = as_identifier(parse_expr());
  expect(kColon, "':'");
  skip_newlines();
  expect(kIndent, "an indented block of checks");
  rule->doc = parse_doc();
  rule->checks = parse_checks();
  return finish(rule);
}

}  // namespace crosscheck::kcl::syntax
