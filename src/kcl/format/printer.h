#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kcl/format/format.h"
#include "kcl/syntax/ast.h"
#include "kcl/version.h"

namespace crosscheck::kcl::format {

/// Prints a module that has no errors in the official layout. That layout depends on the lines that
/// nodes had in the source: a comment is written before the first node at or below its line, and a
/// list stays on one line if its items were on the line last reached.
class Printer {
 public:
  Printer(const ast::Module& module, IndentStyle style);

  std::string print() &&;

 private:
  // Text, lines and comments: printer.cpp.
  void write(std::string_view text) { out_ += text; }
  void write_source(std::uint32_t begin, std::uint32_t end);
  void write(const ast::Name& name) { write_source(name.begin, name.end); }
  void indent();
  /// Ends the line and indents the next.
  void next_line();
  /// `print_item` for each item, and `separator` between them; "\n" stands for `next_line`.
  template <typename Items, typename Function>
  void separated(const Items& items, std::string_view separator, const Function& print_item) {
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (i > 0) write(separator);
      if (i > 0 && separator.ends_with('\n')) indent();
      print_item(items[i]);
    }
  }
  [[nodiscard]] int line_at(std::uint32_t offset) const;
  [[nodiscard]] int line_of(const ast::Node& node) const { return line_at(node.begin); }
  /// Whether a comment at or above `line` is still to be written.
  [[nodiscard]] bool has_comment_by(int line) const;
  /// Writes the next comment and returns its line.
  int write_comment();
  void comments_before(const ast::Node& node);
  /// Writes the next comment at the end of this line if the version does so and it was on `line`.
  void trailing_comment(int line);
  void trailing_comment(const ast::Node& after) { trailing_comment(line_at(after.end)); }
  void comments_before_closer(const ast::Node& container);

  // print_statement.cpp.
  void statements(ast::List<ast::Stmt> body);
  [[nodiscard]] bool wants_blank_line(const ast::Stmt& previous, const ast::Stmt& next) const;
  void block(ast::List<ast::Stmt> body);
  void statement(const ast::Stmt& node);
  void simple_statement(const ast::Stmt& node);
  void assignment(const ast::AssignStmt& node);
  void target(const ast::Target& node);
  void condition(const ast::Expr& test, const ast::Expr* if_cond, const ast::Expr* message);
  void if_statement(const ast::IfStmt& node);
  void import(const ast::ImportStmt& node);
  void decorators(ast::List<ast::CallExpr> calls, bool with_comments);
  void schema_header(const ast::SchemaStmt& node);
  void schema(const ast::SchemaStmt& node);
  void index_signature(const ast::SchemaIndexSignature& node);
  void attribute(const ast::SchemaAttr& node);
  void checks(ast::List<ast::CheckExpr> nodes);
  void rule(const ast::RuleStmt& node);
  void type(const ast::Type& node);

  // print_expression.cpp.
  void expression(const ast::Expr& node);
  void operation(const ast::Expr& node);
  void identifier(const ast::Identifier& node);
  void identifiers(ast::List<ast::Identifier> nodes);
  void number(const ast::NumberLit& node);
  void call_arguments(ast::List<ast::Expr> args, ast::List<ast::Keyword> keywords);
  void subscript(const ast::SubscriptExpr& node);
  void quantifier(const ast::QuantExpr& node);
  void schema_instance(const ast::SchemaExpr& node);
  void parameter(const ast::Parameter& node);
  void parameters(const ast::Arguments& node);
  void lambda(const ast::LambdaExpr& node);
  void lambda_signature(const ast::LambdaExpr& node);
  bool wants_braced_parameters(const ast::LambdaExpr& node);

  // print_collection.cpp.
  template <typename Item>
  [[nodiscard]] bool fits_one_line(ast::List<Item> items) const;
  template <typename Item>
  void items(ast::List<Item> nodes, std::string_view separator);
  template <typename Item>
  void item_lines(const ast::Node& container, ast::List<Item> nodes);
  template <typename Item>
  void branch(const ast::Expr* if_cond, ast::List<Item> nodes, const ast::Expr* orelse);
  void item(const ast::Expr& node);
  void item(const ast::ConfigEntry& node);
  void entry(const ast::ConfigEntry& node);
  void list(const ast::ListExpr& node);
  void config(const ast::ConfigExpr& node);
  void generators(ast::List<ast::CompClause> clauses);
  void collection(const ast::Expr& node);

  const ast::Module& module_;
  Switches switches_;
  IndentStyle style_;
  std::vector<std::uint32_t> line_starts_;
  std::string out_;
  int level_ = 0;
  /// The furthest source line on which a printed node began.
  int reached_line_ = 0;
  std::size_t next_comment_ = 0;
  bool measuring_ = false;
};

}  // namespace crosscheck::kcl::format
