#include "cel/parser.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <utility>

#include "cel/lexer.h"
#include "cel/macros.h"

namespace crosscheck::cel {
namespace {

constexpr int kRelationLevel = 0;
constexpr int kUnaryLevel = 3;

int operator_level(const Token& token) {
  if (token.kind == TokenKind::kName) return token.text == "in" ? kRelationLevel : -1;
  if (token.kind != TokenKind::kSymbol) return -1;
  const std::string& text = token.text;
  if (text == "*" || text == "/" || text == "%") return 2;
  if (text == "+" || text == "-") return 1;
  return text == "==" || text == "!=" || text[0] == '<' || text[0] == '>' ? kRelationLevel : -1;
}

bool is_reserved_word(std::string_view word) {
  static constexpr std::array<std::string_view, 18> kReserved = {
      "in",     "as",  "break", "const",   "continue",  "else",   "for", "function", "if",
      "import", "let", "loop",  "package", "namespace", "return", "var", "void",     "while"};
  return std::find(kReserved.begin(), kReserved.end(), word) != kReserved.end();
}

Value number_literal(const Token& token, bool negative) {
  if (token.kind == TokenKind::kDouble) {
    const double value = std::strtod(token.text.c_str(), nullptr);
    if (std::isinf(value)) throw SourceFault{token.offset, "invalid double literal"};
    return Value::real(negative ? -value : value);
  }
  const bool hex = token.text.starts_with("0x");
  const std::string_view digits = std::string_view(token.text).substr(hex ? 2 : 0);
  uint64_t value = 0;
  const bool fits = std::from_chars(digits.begin(), digits.end(), value, hex ? 16 : 10).ec == std::errc();
  if (fits && token.kind == TokenKind::kUint) return Value::unsigned_integer(value);
  if (!fits || value > static_cast<uint64_t>(std::numeric_limits<int64_t>::max()) + (negative ? 1 : 0)) {
    throw SourceFault{token.offset, "integer literal out of range"};
  }
  return Value::integer(static_cast<int64_t>(negative ? 0 - value : value));
}

class Parser {
 public:
  Parser(std::string_view source, Dialect dialect) : tokens_(tokenize(source)), dialect_(dialect) {}

  Node whole() {
    Node root = expression();
    if (peek().kind != TokenKind::kEnd) fail("the end of the expression");
    return root;
  }

 private:
  [[nodiscard]] const Token& peek(size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }
  [[nodiscard]] bool at(std::string_view symbol) const {
    return peek().kind == TokenKind::kSymbol && peek().text == symbol;
  }

  bool take(std::string_view symbol) {
    const bool found = at(symbol);
    if (found) ++next_;
    return found;
  }

  [[noreturn]] void fail(std::string_view expected) const {
    const std::string found = peek().kind == TokenKind::kEnd ? "the end" : "'" + peek().text + "'";
    throw SourceFault{peek().offset, fmt::format("syntax error: expected {}, found {}", expected, found)};
  }

  void expect(std::string_view symbol) {
    if (!take(symbol)) fail(fmt::format("'{}'", symbol));
  }

  [[nodiscard]] Node start(Op op, std::string name = {}) const {
    Node node;
    node.op = op;
    node.offset = peek().offset;
    node.name = std::move(name);
    return node;
  }

  static void limit_depth(int depth, size_t offset) {
    if (depth > kMaxExpressionDepth) {
      throw SourceFault{offset, fmt::format("the expression is nested more than {} deep", kMaxExpressionDepth)};
    }
  }

  static void add(Node& parent, Node operand) {
    parent.height = std::max(parent.height, operand.height + 1);
    limit_depth(parent.height, parent.offset);
    parent.operands.push_back(std::move(operand));
  }

  // Expr = Or ["?" Or ":" Expr]
  Node expression() {
    limit_depth(++depth_, peek().offset);
    Node node = logical(Op::kOr);
    if (at("?")) {
      Node conditional = start(Op::kConditional);
      ++next_;
      add(conditional, std::move(node));
      add(conditional, logical(Op::kOr));
      expect(":");
      add(conditional, expression());
      node = std::move(conditional);
    }
    --depth_;
    return node;
  }

  // Or = And {"||" And}; And = Relation {"&&" Relation}
  Node logical(Op op) {
    const std::string_view symbol = op == Op::kOr ? "||" : "&&";
    const auto term = [&] { return op == Op::kOr ? logical(Op::kAnd) : binary(kRelationLevel); };
    Node first = term();
    if (!at(symbol)) return first;
    Node node = start(op, std::string(symbol));
    add(node, std::move(first));
    while (take(symbol)) add(node, term());
    return node;
  }

  // Relation = Sum {Relop Sum}; Sum = Product {("+" | "-") Product}; Product = Unary {("*" | "/" | "%") Unary}
  Node binary(int level) {
    if (level == kUnaryLevel) return unary();
    Node left = binary(level + 1);
    while (operator_level(peek()) == level) {
      Node call = start(Op::kCall, peek().text == "in" ? "@in" : "_" + peek().text + "_");
      ++next_;
      add(call, std::move(left));
      add(call, binary(level + 1));
      left = std::move(call);
    }
    return left;
  }

  [[nodiscard]] bool at_negative_number() const {
    return at("-") && (peek(1).kind == TokenKind::kInt || peek(1).kind == TokenKind::kDouble);
  }

  // Unary = Member | "!" {"!"} Member | "-" {"-"} Member
  Node unary() {
    if ((!at("!") && !at("-")) || at_negative_number()) return member();
    const std::string symbol = peek().text;
    Node call = start(Op::kCall, symbol + "_");
    bool odd = false;
    while (take(symbol)) odd = !odd;
    if (!odd) return member();
    add(call, member());
    return call;
  }

  // Member = Primary {"." ["?"] Name ["(" Arguments ")"] | "[" ["?"] Expr "]"}
  Node member() {
    Node operand = primary();
    while (at(".") || at("[")) {
      Node node = start(at(".") ? Op::kSelect : Op::kIndex);
      ++next_;
      node.optional_access = take("?");
      add(node, std::move(operand));
      if (node.op == Op::kIndex) {
        add(node, expression());
        expect("]");
      } else {
        selector(node);
      }
      operand = std::move(node);
    }
    if (at("{")) throw SourceFault{peek().offset, "protocol buffer messages are not supported"};
    return operand;
  }

  void selector(Node& node) {
    const bool quoted = peek().kind == TokenKind::kQuotedName && dialect_ == Dialect::kStandard;
    if (peek().kind != TokenKind::kName && !quoted) fail("a field name");
    node.name = tokens_[next_++].text;
    if (at("(") && !node.optional_access && !quoted) {
      node.member = true;
      arguments(node);
    } else {
      node.value = Value::string(node.name);
    }
  }

  void arguments(Node& call) {
    call.op = Op::kCall;
    expect("(");
    for (bool more = !at(")"); more; more = take(",")) add(call, expression());
    expect(")");
    expand_macro(call, dialect_);
    limit_depth(call.height, call.offset);
  }

  // Primary = ["."] Name ["(" Arguments ")"] | "(" Expr ")" | List | Map | Literal
  Node primary() {
    if (take("(")) {
      Node inner = expression();
      expect(")");
      return inner;
    }
    if (at("[")) return collection(Op::kList, "]");
    if (at("{")) return collection(Op::kMap, "}");
    if (at(".") || peek().kind == TokenKind::kName) return identifier();
    Node node = start(Op::kLiteral);
    const bool negative = at_negative_number() && take("-");
    switch (peek().kind) {
      case TokenKind::kInt:
      case TokenKind::kUint:
      case TokenKind::kDouble:
        node.value = number_literal(peek(), negative);
        break;
      case TokenKind::kString:
        node.value = Value::string(peek().text);
        break;
      case TokenKind::kBytes:
        node.value = Value::bytes(peek().text);
        break;
      default:
        fail("a value");
    }
    ++next_;
    return node;
  }

  Node identifier() {
    Node node = start(Op::kName);
    if (take(".")) node.name = ".";
    if (peek().kind != TokenKind::kName) fail("a name");
    if (is_reserved_word(peek().text)) throw SourceFault{peek().offset, "reserved identifier: " + peek().text};
    node.name += tokens_[next_++].text;
    if (node.name == "true" || node.name == "false" || node.name == "null") {
      node.op = Op::kLiteral;
      if (node.name != "null") node.value = Value::boolean(node.name == "true");
    } else if (at("(")) {
      arguments(node);
    }
    return node;
  }

  // List = "[" {["?"] Expr ","} "]"; Map = "{" {["?"] Expr ":" Expr ","} "}"
  Node collection(Op op, std::string_view close) {
    Node node = start(op);
    ++next_;
    while (!at(close)) {
      const bool optional = take("?");
      if (op == Op::kMap) {
        add(node, expression());
        expect(":");
      }
      add(node, expression());
      node.operands.back().optional_element = optional;
      if (!take(",")) break;
    }
    expect(close);
    return node;
  }

  std::vector<Token> tokens_;
  Dialect dialect_;
  size_t next_ = 0;
  int depth_ = 0;
};

}  // namespace

Node parse(std::string_view source, Dialect dialect) {
  if (source.size() > kMaxExpressionBytes) {
    throw SourceFault{0, fmt::format("the expression is longer than {} bytes", kMaxExpressionBytes)};
  }
  return Parser(source, dialect).whole();
}

}  // namespace crosscheck::cel
