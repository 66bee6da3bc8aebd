#include <cstdint>
#include <string>
#include <vector>

#include "kcl/syntax/ast.h"
#include "kcl/syntax/grammar.h"
#include "kcl/syntax/token.h"

namespace crosscheck::kcl::syntax {

// clang-format off
enum class Precedence : std::uint8_t {
  kLowest, kCast, kLogicalOr, kLogicalAnd, kEquality, kMembership, kIdentity, kOrdering,
  kBitOr, kBitXor, kBitAnd, kShift, kSum, kProduct, kPower,
};
// clang-format on

namespace {

Precedence infix_precedence(TokenKind kind, TokenKind next) {
  using enum TokenKind;
  // clang-format off
  switch (kind) {
    case kAs: return Precedence::kCast;
    case kOr: return Precedence::kLogicalOr;
    case kAnd: return Precedence::kLogicalAnd;
    case kEq: case kNotEq: return Precedence::kEquality;
    case kIn: return Precedence::kMembership;
    case kNot: return next == kIn ? Precedence::kMembership : Precedence::kLowest;
    case kIs: return Precedence::kIdentity;
    case kLt: case kLtE: case kGt: case kGtE: return Precedence::kOrdering;
    case kPipe: return Precedence::kBitOr;
    case kCaret: return Precedence::kBitXor;
    case kAmpersand: return Precedence::kBitAnd;
    case kShiftLeft: case kShiftRight: return Precedence::kShift;
    case kPlus: case kMinus: return Precedence::kSum;
    case kStar: case kSlash: case kPercent: case kSlashSlash: return Precedence::kProduct;
    case kStarStar: return Precedence::kPower;
    default: return Precedence::kLowest;
  }
  // clang-format on
}

bool is_comparison(Precedence precedence) {
  return precedence >= Precedence::kEquality && precedence <= Precedence::kOrdering;
}

ast::BinaryOp binary_op_of(TokenKind kind) {
  if (is_arithmetic(kind)) {
    return static_cast<ast::BinaryOp>(static_cast<int>(kind) - static_cast<int>(TokenKind::kPlus));
  }
  if (kind == TokenKind::kAs) return ast::BinaryOp::kAs;
  return kind == TokenKind::kAnd ? ast::BinaryOp::kAnd : ast::BinaryOp::kOr;
}

}  // namespace

// expr: simple_expr ['if' simple_expr 'else' expr]
const ast::Expr* Parser::parse_expr() {
  const ast::Expr* result = parse_simple_expr();
  if (!at(kIf)) return result;
  const Nested nested(*this);
  std::vector<ast::IfExpr*> chain;
  for (const ast::Expr** last = &result; eat(kIf); last = &chain.back()->orelse) {
    auto* choice = start<ast::IfExpr>((*last)->begin);
    choice->body = *last;
    choice->cond = parse_simple_expr();
    expect(kElse, "'else'");
    choice->orelse = parse_simple_expr();
    lengthen_chain();
    *last = choice;
    chain.push_back(choice);
  }
  for (ast::IfExpr* choice : chain) finish(choice);
  return result;
}

const ast::Expr* Parser::parse_simple_expr() {
  const Nested nested(*this);
  return parse_binary(Precedence::kLowest);
}

// Every operator groups to the left, `**` too. Comparisons that meet at one level form a chain.
const ast::Expr* Parser::parse_binary(Precedence floor) {
  const ast::Expr* left = parse_unary();
  Precedence precedence = infix_precedence(token().kind, peek());
  while (precedence > floor) {
    if (is_comparison(precedence)) {
      auto* comparison = start<ast::CompareExpr>(left->begin);
      std::vector<ast::CompareOp> ops;
      std::vector<const ast::Expr*> comparators;
      while (precedence > floor && is_comparison(precedence)) {
        ops.push_back(parse_compare_op());
        comparators.push_back(parse_binary(precedence));
        precedence = infix_precedence(token().kind, peek());
      }
      comparison->left = left;
      comparison->ops = keep(ops);
      comparison->comparators = keep(comparators);
      left = finish(comparison);
    } else {
      auto* binary = start<ast::BinaryExpr>(left->begin);
      binary->left = left;
      binary->op = binary_op_of(token().kind);
      advance();
      binary->right = parse_binary(precedence);
      left = finish(binary);
      precedence = infix_precedence(token().kind, peek());
    }
    lengthen_chain();
  }
  return left;
}

ast::CompareOp Parser::parse_compare_op() {
  if (eat(kIs)) return eat(kNot) ? ast::CompareOp::kIsNot : ast::CompareOp::kIs;
  if (eat(kIn)) return ast::CompareOp::kIn;
  const bool is_not_in = eat(kNot);
  const int offset = static_cast<int>(token().kind) - static_cast<int>(kEq);
  advance();
  return is_not_in ? ast::CompareOp::kNotIn : static_cast<ast::CompareOp>(offset);
}

// unary: ['+' | '-' | '~' | 'not'] primary. So `not a == b` is `(not a) == b`.
const ast::Expr* Parser::parse_unary() {
  ast::UnaryOp op = ast::UnaryOp::kPlus;
  if (at(kMinus)) {
    op = ast::UnaryOp::kMinus;
  } else if (at(kTilde)) {
    op = ast::UnaryOp::kInvert;
  } else if (at(kNot)) {
    op = ast::UnaryOp::kNot;
  } else if (!at(kPlus)) {
    return parse_primary();
  }
  auto* unary = start<ast::UnaryExpr>();
  advance();
  unary->op = op;
  unary->operand = parse_primary();
  return finish(unary);
}

const ast::Expr* Parser::parse_primary() { return parse_suffixes(parse_operand(), true); }

// suffix: ['?'] '.' identifier | ['?'] subscript | call
const ast::Expr* Parser::parse_suffixes(const ast::Expr* operand, bool allow_calls) {
  while (true) {
    const TokenKind kind = at(kQuestion) ? peek() : token().kind;
    if (kind == kDot) {
      auto* selector = start<ast::SelectorExpr>(operand->begin);
      selector->value = operand;
      selector->has_question = eat(kQuestion);
      advance();
      selector->attr = parse_identifier();
      operand = finish(selector);
    } else if (kind == kOpenBracket) {
      operand = parse_subscript(operand);
    } else if (allow_calls && at(kOpenParen)) {
      operand = parse_call(operand);
    } else {
      return operand;
    }
    lengthen_chain();
  }
}

const ast::Expr* Parser::parse_operand() {
  // clang-format off
  switch (token().kind) {
    case kTrue: case kFalse: case kNone: case kUndefined: return parse_constant();
    case kInt: case kFloat: return parse_number();
    case kString: return parse_string();
    case kLambda: return parse_lambda();
    case kAll: case kAny: case kFilter: case kMap: return parse_quantifier();
    case kOpenBracket: return parse_list();
    case kOpenBrace: return parse_config();
    case kOpenParen: break;
    default: return parse_named_operand();
  }
  // clang-format on
  auto* paren = start<ast::ParenExpr>();
  advance();
  paren->expr = parse_expr();
  expect_closer(kCloseParen, paren->begin);
  return finish(paren);
}

// named_operand: identifier [call] [config]
const ast::Expr* Parser::parse_named_operand() {
  if (!is_word(token().kind)) fail_expecting("an expression");
  const ast::Identifier* name = parse_identifier();
  const ast::CallExpr* call = at(kOpenParen) ? parse_call(name) : nullptr;
  if (at(kOpenBrace)) return parse_schema_expr(name, call);
  if (call != nullptr) return call;
  return name;
}

const ast::SchemaExpr* Parser::parse_schema_expr(const ast::Identifier* name, const ast::CallExpr* call) {
  auto* instance = start<ast::SchemaExpr>(name->begin);
  instance->name = name;
  if (call != nullptr) {
    instance->args = call->args;
    instance->kwargs = call->keywords;
  }
  if (!at(kOpenBrace)) fail_expecting("'{'");
  instance->config = parse_config();
  return finish(instance);
}

// subscript: '[' (expr | [expr] ':' [expr] [':' [expr]]) ']'
const ast::Expr* Parser::parse_subscript(const ast::Expr* value) {
  auto* subscript = start<ast::SubscriptExpr>(value->begin);
  subscript->value = value;
  subscript->has_question = eat(kQuestion);
  const std::uint32_t opener = token().begin;
  advance();
  const auto bound = [&] { return at(kColon) || at(kCloseBracket) ? nullptr : parse_expr(); };
  const ast::Expr* first = at(kColon) ? nullptr : parse_expr();
  if (eat(kColon)) {
    subscript->lower = first;
    subscript->upper = bound();
    if (eat(kColon)) subscript->step = bound();
  } else {
    subscript->index = first;
  }
  expect_closer(kCloseBracket, opener);
  return finish(subscript);
}

// call: '(' ([identifier '='] expr [','])* ')', over several lines only if '(' ends its line
const ast::CallExpr* Parser::parse_call(const ast::Expr* function) {
  auto* call = start<ast::CallExpr>(function->begin);
  call->func = function;
  const std::uint32_t opener = token().begin;
  advance();
  const bool multiline = skip_newlines();
  std::vector<const ast::Expr*> args;
  std::vector<const ast::Keyword*> keywords;
  for (skip_indentation(); !at(kCloseParen) && !at(kEof) && !at(kNewline) && !at(kFor); skip_indentation()) {
    const ast::Expr* expr = parse_expr();
    if (eat(kAssign)) {
      auto* keyword = start<ast::Keyword>(expr->begin);
      keyword->arg = as_identifier(expr);
      keyword->value = parse_expr();
      keywords.push_back(finish(keyword));
    } else if (keywords.empty()) {
      args.push_back(expr);
    } else {
      report("a positional argument cannot follow a keyword argument", expr->begin, expr->end);
    }
    eat(kComma);
    if (multiline) skip_newlines();
  }
  expect_closer(kCloseParen, opener);
  call->args = keep(args);
  call->keywords = keep(keywords);
  return finish(call);
}

// quantifier: op identifier [',' identifier] 'in' target '{' simple_expr ['if' expr] '}'
const ast::Expr* Parser::parse_quantifier() {
  auto* quantifier = start<ast::QuantExpr>();
  quantifier->op = static_cast<ast::QuantOp>(static_cast<int>(token().kind) - static_cast<int>(kAll));
  if (!is_word(peek())) {
    const std::string word(spelling(token()));
    advance();
    fail_expecting("a loop variable after the keyword '" + word + "' (as a name it is '$" + word + "')");
  }
  advance();
  std::vector variables = {parse_identifier()};
  if (eat(kComma)) variables.push_back(parse_identifier());
  quantifier->variables = keep(variables);
  expect(kIn, "'in'");
  quantifier->target = parse_quantifier_target();
  const std::uint32_t opener = token().begin;
  expect(kOpenBrace, "'{'");
  const bool multiline = skip_newlines();
  if (multiline) expect(kIndent, "an indented line");
  quantifier->test = parse_simple_expr();
  if (eat(kIf)) quantifier->if_cond = parse_expr();
  if (multiline) {
    if (!skip_newlines()) fail_expecting("the end of the line");
    expect(kDedent, "the end of the block");
  }
  expect_closer(kCloseBrace, opener);
  return finish(quantifier);
}

const ast::Expr* Parser::parse_quantifier_target() {
  if (at(kString)) return parse_string();
  if (at(kOpenBracket)) return parse_list();
  if (at(kOpenBrace)) return parse_config();
  const bool is_reserved = at(kNone) || at(kUndefined) || (token().kind >= kLambda && token().kind <= kMap);
  if (!is_word(token().kind) || is_reserved) fail_expecting("a name, string, list or dict");
  const ast::Identifier* name = parse_identifier();
  return switches_.quantifier_target_suffixes ? parse_suffixes(name, false) : name;
}

// lambda: 'lambda' (parameters | '{' parameters '}') ['->' type] '{' statement* '}'
const ast::Expr* Parser::parse_lambda() {
  auto* lambda = start<ast::LambdaExpr>();
  advance();
  if (at_braced_parameters()) {
    lambda->args = parse_parameters(kCloseBrace);
  } else if (!at(kArrow) && !at(kOpenBrace)) {
    lambda->args = parse_parameters(kOpenBrace);
  }
  if (eat(kArrow)) lambda->return_type = parse_type();
  const std::uint32_t opener = token().begin;
  expect(kOpenBrace, "'{'");
  std::vector<const ast::Stmt*> body;
  while (true) {
    skip_newlines();
    skip_indentation();
    if (at(kCloseBrace) || at(kEof)) break;
    recovering([&] { body.push_back(parse_stmt()); });
  }
  expect_closer(kCloseBrace, opener);
  lambda->body = keep(body);
  return finish(lambda);
}

bool Parser::at_braced_parameters() const {
  if (!switches_.braced_lambda_parameters || !at(kOpenBrace)) return false;
  int open = 0;
  for (const Token* ahead = token_; ahead->kind != kEof; ++ahead) {
    if (ahead->kind == kOpenBrace) ++open;
    if (ahead->kind == kCloseBrace && --open == 0) return ahead[1].kind == kArrow;
  }
  return false;
}

// parameters: (identifier [':' type] ['=' expr] [','])*
// `closer` is ']' or '}' for a bracketed list, and '{' for the bare list of a lambda.
const ast::Arguments* Parser::parse_parameters(TokenKind closer) {
  auto* arguments = start<ast::Arguments>();
  const bool is_bare = closer == kOpenBrace;
  const auto skip_line_break = [&] {
    if (closer == kCloseBrace && skip_newlines()) skip_indentation();
  };
  if (!is_bare) advance();
  std::vector<ast::Parameter> parameters;
  while (!at(closer) && !(is_bare && at(kArrow))) {
    skip_line_break();
    ast::Parameter parameter{.name = parse_identifier()};
    if (eat(kColon)) parameter.type = parse_type();
    if (eat(kAssign)) parameter.default_value = parse_expr();
    parameters.push_back(parameter);
    eat(kComma);
    skip_line_break();
  }
  if (!is_bare) advance();
  arguments->parameters = keep(parameters);
  finish(arguments);
  skip_newlines();
  return arguments;
}

ast::Name Parser::parse_name() {
  if (!is_word(token().kind)) fail_expecting("a name");
  ast::Name name{spelling(token()), token().begin, token().end};
  if (name.text.front() == '$') name.text.remove_prefix(1);
  advance();
  return name;
}

// identifier: name ('.' name)*
const ast::Identifier* Parser::parse_identifier() {
  auto* identifier = start<ast::Identifier>();
  names_.assign(1, parse_name());
  while (eat(kDot)) names_.push_back(parse_name());
  identifier->names = keep(names_);
  return finish(identifier);
}

const ast::Identifier* Parser::as_identifier(const ast::Expr* expr) {
  if (!expr->is<ast::Identifier>()) fail("expected a name", expr->begin, expr->end);
  return &expr->as<ast::Identifier>();
}

}  // namespace crosscheck::kcl::syntax
