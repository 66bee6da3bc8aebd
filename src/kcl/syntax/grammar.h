#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

#include "kcl/syntax/ast.h"
#include "kcl/syntax/token.h"
#include "kcl/version.h"

namespace crosscheck::kcl::syntax {

/// Unwinds from an error, already recorded in the module, to a place where parsing can go on.
struct ParseFailure : std::exception {};

enum class Precedence : std::uint8_t;

/// Recursive descent over the tokens of a file or of one interpolation. It accepts exactly what the
/// official parser accepts, so the places where line ends and indentation are skipped matter.
class Parser {
 public:
  Parser(ast::Module& module, std::vector<Token> tokens, int depth = 0);

  void parse_file();
  void parse_lone_expression();

 private:
  using enum TokenKind;

  /// Counts one level of nesting for as long as it lives.
  class Nested {
   public:
    explicit Nested(Parser& parser);
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested();

   private:
    Parser& parser_;
    int outer_chain_;
  };

  // Tokens, nodes and errors: parser.cpp.
  [[nodiscard]] const Token& token() const { return *token_; }
  [[nodiscard]] bool at(TokenKind kind) const { return token_->kind == kind; }
  [[nodiscard]] TokenKind peek(std::ptrdiff_t ahead = 1) const {
    return token_[std::min(ahead, &tokens_.back() - token_)].kind;
  }
  [[nodiscard]] std::string_view spelling(const Token& token) const {
    return module_.text.substr(token.begin, token.end - token.begin);
  }
  void advance() {
    previous_end_ = token_->end;
    if (!at(kEof)) ++token_;
  }
  bool eat(TokenKind kind) {
    if (!at(kind)) return false;
    advance();
    return true;
  }
  void expect(TokenKind kind, std::string_view wanted) {
    if (!eat(kind)) fail_expecting(wanted);
  }
  /// Returns whether there were any.
  bool skip_newlines();
  void skip_indentation();
  void expect_closer(TokenKind closer, std::uint32_t opener_offset);

  /// A node that starts at `begin`; `finish` ends it at the last token read.
  template <typename T>
  T* start(std::uint32_t begin) {
    T* node = module_.arena.make<T>();
    node->id = module_.node_count++;
    node->begin = begin;
    return node;
  }
  template <typename T>
  T* start() {
    return start<T>(token_->begin);
  }
  template <typename T>
  T* finish(T* node) {
    node->end = previous_end_;
    return node;
  }
  template <typename T>
  auto keep(const std::vector<T>& items) {
    return module_.arena.copy(items);
  }
  /// Counts one more link of a chain that is parsed by a loop but nests in the tree.
  void lengthen_chain();

  void report(std::string message, std::uint32_t begin, std::uint32_t end);
  [[noreturn]] void fail(std::string message, std::uint32_t begin, std::uint32_t end);
  [[noreturn]] void fail_expecting(std::string_view wanted);
  /// Runs `parse_item`. If it fails and the item began a line, goes on at the next line that is
  /// indented no further.
  template <typename Function>
  void recovering(const Function& parse_item) {
    const Token* first = token_;
    try {
      parse_item();
    } catch (const ParseFailure&) {
      if (!skip_broken_item(first)) throw;
    }
  }
  bool skip_broken_item(const Token* first);

  // parse_expression.cpp.
  const ast::Expr* parse_expr();
  const ast::Expr* parse_simple_expr();
  const ast::Expr* parse_binary(Precedence floor);
  ast::CompareOp parse_compare_op();
  const ast::Expr* parse_unary();
  const ast::Expr* parse_primary();
  const ast::Expr* parse_suffixes(const ast::Expr* operand, bool allow_calls);
  const ast::Expr* parse_operand();
  const ast::Expr* parse_named_operand();
  const ast::Expr* parse_subscript(const ast::Expr* value);
  const ast::CallExpr* parse_call(const ast::Expr* function);
  const ast::SchemaExpr* parse_schema_expr(const ast::Identifier* name, const ast::CallExpr* call);
  const ast::Expr* parse_quantifier();
  const ast::Expr* parse_quantifier_target();
  const ast::Expr* parse_lambda();
  [[nodiscard]] bool at_braced_parameters() const;
  const ast::Arguments* parse_parameters(TokenKind closer);
  ast::Name parse_name();
  const ast::Identifier* parse_identifier();
  const ast::Identifier* as_identifier(const ast::Expr* expr);

  // parse_literal.cpp.
  const ast::Expr* parse_constant();
  const ast::Expr* parse_number();
  const ast::Expr* parse_integer_type();
  ast::StringLit* parse_verbatim_string();
  const ast::Expr* parse_string();
  const ast::Expr* split_interpolations(const ast::StringLit& literal);
  const ast::Expr* parse_interpolation(std::uint32_t begin, std::uint32_t end);
  ast::Name parse_doc();

  // parse_collection.cpp.
  const ast::Expr* parse_list();
  const ast::Expr* parse_list_item();
  const ast::Expr* parse_if_item();
  ast::List<ast::Expr> parse_if_item_block(bool& indented);
  const ast::Expr* parse_config();
  const ast::ConfigEntry* parse_entry(bool allow_shorthand);
  const ast::ConfigEntry* parse_branch_entry();
  const ast::Expr* parse_if_entry();
  ast::List<ast::ConfigEntry> parse_if_entry_block(bool& indented);
  ast::List<ast::CompClause> parse_generators();

  // parse_statement.cpp.
  const ast::Stmt* parse_stmt();
  const ast::Stmt* parse_import();
  const ast::Stmt* parse_type_alias();
  const ast::Stmt* parse_assert();
  const ast::Stmt* parse_if_stmt();
  ast::List<ast::Stmt> parse_branch_body();
  const ast::Stmt* parse_expr_or_assignment(bool in_schema);
  const ast::Stmt* parse_unification(const ast::Expr* target, const ast::Identifier* schema);
  const ast::Stmt* parse_augmented_assignment(const ast::Expr* target);
  const ast::Stmt* parse_assignment(const ast::Expr* first, const ast::Type* type);
  ast::BinaryOp parse_augmented_op();
  const ast::Target* as_target(const ast::Expr* expr);

  // parse_schema.cpp.
  ast::List<ast::CallExpr> parse_decorators();
  ast::Name joined_name(const ast::Identifier& identifier);
  const ast::Stmt* parse_schema(ast::List<ast::CallExpr> decorators);
  void parse_schema_body(ast::SchemaStmt& schema);
  ast::List<ast::Identifier> parse_mixins();
  const ast::Stmt* parse_schema_member();
  const ast::Stmt* parse_attribute();
  const ast::Stmt* parse_attribute_value(ast::SchemaAttr* attribute, bool ends_with_line);
  [[nodiscard]] bool at_index_signature() const;
  const ast::SchemaIndexSignature* parse_index_signature();
  ast::List<ast::CheckExpr> parse_checks();
  const ast::Stmt* parse_rule(ast::List<ast::CallExpr> decorators);

  // parse_type.cpp.
  const ast::Type* parse_type();
  const ast::Type* parse_type_element();
  const ast::Type* parse_named_type();
  const ast::Type* parse_function_type();

  ast::Module& module_;
  Switches switches_;
  std::vector<Token> tokens_;
  const Token* token_;
  std::uint32_t previous_end_ = 0;
  int depth_;
  /// The most links on any path down from the current level of nesting.
  int chain_ = 0;
  std::string_view terminator_ = "the end of the file";
  std::vector<ast::Name> names_;  // Scratch space for `parse_identifier`.
};

}  // namespace crosscheck::kcl::syntax
