#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "kcl/eval/code/code.h"
#include "kcl/program/program.h"
#include "kcl/syntax/ast.h"

namespace crosscheck::kcl::eval {

/// Turns syntax trees into Code, doing what the official engine's pre-processing passes do.
class Lowering {
 public:
  static std::unique_ptr<Code> lower(const Program& program);

 private:
  struct Alias {
    const ast::Type* definition = nullptr;
    const ProgramFile* file = nullptr;
    const RuntimeType* expanded = nullptr;
    bool expanding = false;
  };
  struct Declarations {
    std::unordered_map<std::string_view, const SchemaId*> schemas;
    std::unordered_map<std::string_view, Alias> aliases;
    std::unordered_map<std::string_view, std::pair<const ast::SchemaStmt*, const ProgramFile*>> definitions;
  };
  /// Where a type is written, which decides what its names mean.
  struct Site {
    std::size_t package = 0;
    const ProgramFile* file = nullptr;
  };

  Lowering(const Program& program, Code& code) : program_(program), code_(code) {}

  // lower_statements.cpp
  void declare(std::size_t package);
  void lower_package(std::size_t package);
  Block block(ast::List<ast::Stmt> statements);
  const Stmt* statement(const ast::Stmt& node);
  const Stmt* assignment(const ast::AssignStmt& node);
  const Stmt* import(const ast::ImportStmt& node);
  const Stmt* attribute(const ast::SchemaAttr& node);
  const Stmt* schema(const ast::SchemaStmt& node);
  const Stmt* rule(const ast::RuleStmt& node);
  Target target(const ast::Target& node);
  Check check(const ast::Expr& test, const ast::Expr* guard, const ast::Expr* message);
  std::span<const Check> checks(ast::List<ast::CheckExpr> nodes);
  std::span<const Decorator> decorators(ast::List<ast::CallExpr> nodes);
  std::span<const Parameter> parameters(const ast::Arguments* node);
  void note_global(std::string_view name);

  // lower_expressions.cpp
  const Expr* expression(const ast::Expr& node);
  const Expr* optional_expression(const ast::Expr* node) { return node != nullptr ? expression(*node) : nullptr; }
  Exprs expressions(ast::List<ast::Expr> nodes);
  const Expr* identifier(const ast::Identifier& node);
  const Expr* variable(std::string_view text, Origin origin);
  const Expr* imported_member(const Import& import, std::string_view member, Origin origin);
  const Expr* attributes(const Expr* object, std::span<const ast::Name> names, bool optional);
  const Expr* binary(const ast::BinaryExpr& node);
  const Expr* subscript(const ast::SubscriptExpr& node);
  const Expr* quantifier(const ast::QuantExpr& node);
  const Expr* conditional_items(const ast::ListIfItemExpr& node);
  const Expr* comprehension(const ast::Expr& node, ast::List<ast::CompClause> clauses, const ast::Expr* key,
                            const ast::Expr& value, ast::EntryOp op);
  ConfigItems config_items(ast::List<ast::ConfigEntry> entries);
  ConfigItem config_item(const ast::ConfigEntry& entry);
  ConfigItem dotted_item(std::span<const ast::Name> names, const ast::ConfigEntry& entry);
  std::string_view key_text(std::string_view written);
  const Expr* lambda(const ast::LambdaExpr& node);
  const Expr* interpolation(const ast::JoinedString& node);
  const Expr* constant(Value value, Origin origin);
  const Expr* failure(const std::string& message, Origin origin);
  Value literal(const ast::Expr& node);
  ArgumentList arguments(ast::List<ast::Expr> positional, ast::List<ast::Keyword> keywords);
  Names loop_variables(ast::List<ast::Identifier> nodes);
  Condition condition(const ast::Expr* test, BranchPoint::Kind kind);

  // lower_types.cpp
  const RuntimeType* type(const ast::Type* node) {
    return node != nullptr ? type_at(node, {package_, file_}) : nullptr;
  }
  const RuntimeType* type_at(const ast::Type* node, Site site);
  const RuntimeType* named_type(const ast::Identifier& node, Site site);
  const RuntimeType* union_type(const ast::UnionType& node, Site site);
  const RuntimeType* expand(Alias& alias, std::size_t package);
  /// Null unless `node` names a type alias.
  /// The schema of the attribute that `Schema.attribute` or `package.Schema.attribute` names, or null.
  const SchemaId* schema_of_attribute(const ast::Identifier& node);
  const RuntimeType* aliased_type(const ast::Identifier& node, Site site);
  const RuntimeType* make_type(RuntimeType::Kind kind, std::string_view text, const RuntimeType* part = nullptr);
  const Import* find_import(std::string_view name, Site site) const;

  // lowering.cpp
  Name* intern(std::string_view text);
  Origin origin(const ast::Node& node) const { return file_->module->origin(node); }
  Origin origin(const ast::Name& name) const { return file_->module->origin(name); }

  template <typename T, typename... Fields>
  const Expr* make(Expr::Kind kind, Origin where, Fields... fields) {
    return code_.heap.make<T>(Expr{kind, where}, fields...);
  }

  /// Call it before lowering the statements inside `node`, so that they are numbered after it.
  Stmt header(Stmt::Kind kind, const ast::Node& node) {
    return {kind, origin(node), node.end - node.begin, ++order_, depth_ == 0};
  }

  /// The result of `convert` for each node, stored with the code.
  template <typename T, typename Nodes, typename Convert>
  std::span<const T> each(const Nodes& nodes, Convert convert) {
    T* items = code_.heap.array<T>(nodes.size());
    for (std::size_t i = 0; i < nodes.size(); ++i) new (items + i) T(convert(nodes[i]));
    return {items, nodes.size()};
  }

  const Program& program_;
  Code& code_;
  std::unordered_map<std::string_view, Name*> names_;
  std::vector<Declarations> declarations_;
  /// The package of each schema, by SchemaId::index.
  std::vector<std::size_t> schema_packages_;

  std::size_t package_ = 0;
  const ProgramFile* file_ = nullptr;
  /// How many lambdas and schemas enclose the node.
  int depth_ = 0;
  int alias_depth_ = 0;
  /// The official engine does not nest dotted keys anywhere inside a key, or the condition of a conditional entry.
  bool nests_keys_ = true;
  std::uint32_t order_ = 0;
  /// Names that hide an import: the file's globals so far, and loop variables.
  std::unordered_set<std::string_view> globals_seen_;
  std::vector<std::string_view> locals_seen_;
  /// The variables read since the innermost lambda began.
  std::vector<const Name*> reads_;
};

}  // namespace crosscheck::kcl::eval
