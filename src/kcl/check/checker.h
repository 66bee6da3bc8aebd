#pragma once

#include <cstddef>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kcl/check/library_types.h"
#include "kcl/check/type.h"
#include "kcl/program/program.h"
#include "kcl/syntax/ast.h"
#include "report/finding.h"

namespace crosscheck::kcl::check {

/// One walk over a program. Each group of methods is defined in the file that its heading names.
class Checker {
 public:
  explicit Checker(const Program& program);

  report::Findings run() &&;

 private:
  using Names = std::span<const ast::Name>;

  struct PackageScope {
    bool is_checked = false;
    Symbols symbols;
    /// The names that the walk over the statements has seen assigned or declared.
    NameTable<Origin> assigned;
    /// Lambdas assigned once, so that calls above them can be checked. Null for a name assigned anything else.
    NameTable<const Type*> lambdas;
    NameTable<SchemaIdentity*> schemas;
  };

  /// A config entry, or what is left of `a.b.c = value` after its first keys.
  struct EntryPart {
    const ast::ConfigEntry* entry = nullptr;
    /// Empty unless the key is an identifier.
    Names names;
    /// The entries in the same braces, this one among them.
    ast::List<ast::ConfigEntry> siblings;
  };

  /// What the entries of a dict literal add up to.
  struct DictParts {
    TypeList keys;
    TypeList values;
    Symbols entries;
  };

  /// What dict and list literals are checked against.
  struct Expectation {
    /// Null expects nothing.
    const Type* type = nullptr;
    Origin origin;
    /// It is for an entry of a schema whose index signature may supply defaults.
    bool under_index_signature = false;
  };

  /// Sets the expectation while it lives.
  class Expecting {
   public:
    Expecting(Checker& checker, Expectation expected) : checker_(checker), outer_(checker.expected_) {
      checker.expected_ = expected;
    }
    Expecting(const Expecting&) = delete;
    Expecting& operator=(const Expecting&) = delete;
    ~Expecting() { checker_.expected_ = outer_; }

   private:
    Checker& checker_;
    Expectation outer_;
  };

  // checker.cpp
  void check_package(std::size_t index);
  void declare_imports(const Package& package);
  template <typename Node>
  Origin at(const Node& node) const {
    return module_->origin(node);
  }
  void report(const report::Rule& rule, Origin origin, std::string message, std::string fix = {},
              std::vector<Related> related = {});
  void error(Origin origin, std::string message, std::string fix = {}, std::vector<Related> related = {});
  /// Gives them to the finding at `origin`, if that was the last one reported.
  void offer(Origin origin, std::vector<Repair> repairs);
  /// Reports a name in code that is none of `known`, and offers the nearest.
  void report_unknown(Origin origin, std::string message, std::string_view name, const std::vector<std::string>& known);
  bool has_reported_enough() const;

  // names.cpp
  Symbols& scope();
  void enter_scope();
  void leave_scope();
  const Symbol* find_local(std::string_view name) const;
  const Type* find_in_scope(std::string_view name);
  const Type* look_up(std::string_view name, Origin origin);
  bool is_loop_variable(std::string_view name) const;
  void retype(std::string_view name, const Type* type);
  const Type* load(std::string_view name, Origin origin);
  const Type* load(const ast::Identifier& identifier);
  const Type* store(std::string_view name, Origin origin);
  const Type* attribute(const Type& object, std::string_view name, Origin origin);
  const Type* find_attribute(const Type& object, std::string_view name, Origin origin);
  std::vector<std::string> attribute_names(const Type& object) const;
  const Type* annotation(const ast::Type* type);

  // declarations.cpp
  void declare_globals(const Package& package);
  void declare_schema_name(const ast::Stmt& statement);
  void declare_variables(const Package& package, bool is_first_pass);
  void declare_variables(ast::List<ast::Stmt> statements, bool is_first_pass);
  void declare_assigned(const ast::AssignStmt& assignment, const ast::Target& target, bool is_first_pass);
  void declare_lambdas(const Package& package);
  void reject_inheritance_cycles();

  // schemas.cpp
  void draft_schema(const ast::SchemaStmt& schema);
  void draft_rule(const ast::RuleStmt& rule);
  void require_free_name(const ast::Name& name);
  const SchemaType* base_of(const ast::SchemaStmt& schema);
  const SchemaType* protocol_named(const ast::Identifier* name);
  void draft_index_signature(const ast::SchemaStmt& schema, const NameTable<Origin>& names, SchemaType& draft);
  void draft_attribute(const ast::Stmt& statement, SchemaType& draft);
  void draft_mixins(const ast::SchemaStmt& schema, SchemaType& draft);
  void check_decorators(ast::List<ast::CallExpr> decorators);
  const Type* begin_body(const ast::Name& name, const ast::Arguments* parameters);
  void end_body(ast::List<ast::CheckExpr> checks);
  void check_schema(const ast::SchemaStmt& schema);
  void check_attribute(const ast::SchemaAttr& declaration);

  // statements.cpp
  const Type* check(const ast::Stmt& statement);
  const Type* check(ast::List<ast::Stmt> statements);
  const Type* check_alias(const ast::TypeAliasStmt& alias);
  const Type* check_unification(const ast::UnificationStmt& unification);
  const Type* check_assignment(const ast::AssignStmt& assignment);
  const Type* assign_variable(const ast::AssignStmt& assignment, const ast::Target& target);
  void apply_annotation(const ast::AssignStmt& assignment, const Type& value);
  const Type* check_augmented(const ast::AugAssignStmt& assignment);
  const Type* follow_path(const Type* variable, const ast::Target& target);

  // expressions.cpp
  const Type* infer(const ast::Expr& expression);
  const Type* infer(const ast::Expr* optional);
  TypeList infer(ast::List<ast::Expr> expressions);
  const Type* infer_literal(const ast::Expr& literal);
  const Type* infer_selector(const ast::SelectorExpr& selector);
  const Type* infer_subscript(const ast::SubscriptExpr& subscript);
  const Type* infer_index(const Type& object, const ast::Expr& index, Origin origin);
  const Type* infer_formatted(const ast::FormattedValue& part);

  // lists.cpp
  const Type* infer_list(const ast::ListExpr& list);
  bool check_as_uniform_instances(ast::List<ast::Expr> elements);
  const Type* infer_conditional_items(const ast::ListIfItemExpr& items);
  const Type* unpacked_items(const Type& container, Origin origin);
  const Type* infer_list_comprehension(const ast::ListComp& comprehension);
  const Type* infer_quantifier(const ast::QuantExpr& quantifier);
  void enter_generators(ast::List<ast::CompClause> generators);
  void declare_loop_variables(ast::List<ast::Identifier> variables, const Type& iterable, Origin origin);

  // configs.cpp
  const Type* infer_instance(const ast::SchemaExpr& instance);
  const Type* infer_config(ast::List<ast::ConfigEntry> entries);
  const Type* infer_dict_comprehension(const ast::DictComp& comprehension);
  void add_entry(EntryPart part, DictParts& dict);
  const Type* infer_entry_value(EntryPart part, Names path, Origin key);
  const Type* infer_nested_value(EntryPart part);
  const Type* infer_without_nesting(const ast::Expr& expression);
  void add_unpacked(const ast::Expr& value, DictParts& dict);
  void check_unpacked_entries(const Type& value, Origin origin, std::size_t& budget);
  Expectation expected_under(std::string_view key);
  Expectation expected_under(const ast::Expr& key);
  void require_key_type(const Type& key, Origin origin);
  void require_attribute(const Type& owner, std::string_view name, Origin origin, Origin written = {});

  // required.cpp
  void require_attributes_set(const SchemaType& schema, const ast::ConfigExpr& config);

  // calls.cpp
  const Type* infer_call(const ast::CallExpr& call);
  const Type* infer_lambda(const ast::LambdaExpr& lambda);
  std::vector<Parameter> parameters_of(const ast::Arguments* arguments, bool as_instances);
  void require_defaults_last(const ast::Arguments* arguments);
  void check_arguments(const ast::Expr& callee, ast::List<ast::Expr> arguments, ast::List<ast::Keyword> keywords,
                       const Signature& signature);
  void check_keywords(const std::string& callee, ast::List<ast::Keyword> keywords, const Signature& signature);
  const Type* infer_as(const ast::Expr& expression, const Type& expected, Origin declared);

  // operators.cpp
  const Type* infer_binary(const ast::BinaryExpr& binary);
  const Type* infer_cast(const ast::BinaryExpr& cast, const Type* value);
  const Type* combine(const Type* left, ast::BinaryOp op, const Type* right, Origin origin);
  const Type* arithmetic_result(const Type* left, ast::BinaryOp op, const Type* right);
  const Type* union_result(const Type* left, const Type* right);
  const Type* infer_unary(const ast::UnaryExpr& unary);
  const Type* infer_comparison(const ast::CompareExpr& comparison);
  void compare(const Type* left, ast::CompareOp op, const Type* right, Origin origin);
  const Type* widen_union(const Type* type);

  // assignability.cpp
  void require(const Type& value, const Type& expected, Origin origin, Origin declared = {}, Origin written = {});
  void require(const ast::Expr* optional, const Type* expected);
  bool fits(const Type& value, const Type& expected, Origin origin);
  void check_dict_as_schema(const Type& dict, const SchemaType& schema, Origin origin);

  const Program& program_;
  const Switches switches_;
  Types types_;
  LibraryTypes library_;
  std::deque<SchemaIdentity> identities_;
  std::vector<PackageScope> packages_;
  report::Findings findings_;

  PackageScope* package_ = nullptr;
  const ast::Module* module_ = nullptr;
  /// Inside the package's own, innermost last.
  std::vector<Symbols> scopes_;
  /// A copy of the schema whose body is being walked; its assignments add attributes.
  SchemaType* schema_ = nullptr;
  /// The official engine forgets all of these whenever any scope ends or an assignment starts.
  std::vector<std::string_view> loop_variables_;
  Expectation expected_;
  /// The innermost entry around the expression being walked.
  EntryPart entry_;
  std::size_t dotted_key_depth_ = 0;
  /// The official engine does not nest dotted keys anywhere inside a key, or the condition of a conditional entry.
  bool nests_keys_ = true;
};

/// The message for a schema or rule that is past kMaxAncestors.
std::string too_many_ancestors(std::string_view name);

}  // namespace crosscheck::kcl::check
