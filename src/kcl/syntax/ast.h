#pragma once

#include <cassert>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/source.h"
#include "kcl/syntax/arena.h"
#include "kcl/version.h"

/// The syntax tree of KCL, shaped like the official engine's so that later stages can mirror its
/// behaviour. It is the program as written: dotted keys, multiple assignment and import names are
/// not rewritten. A pointer is never null unless its comment says "optional".
namespace crosscheck::kcl::ast {

enum class Kind : std::uint8_t {
  // Statements.
  kTypeAliasStmt,
  kExprStmt,
  kUnificationStmt,
  kAssignStmt,
  kAugAssignStmt,
  kAssertStmt,
  kIfStmt,
  kImportStmt,
  kSchemaAttr,
  kSchemaStmt,
  kRuleStmt,
  // Expressions.
  kIdentifier,
  kUnaryExpr,
  kBinaryExpr,
  kCompareExpr,
  kIfExpr,
  kSelectorExpr,
  kCallExpr,
  kSubscriptExpr,
  kParenExpr,
  kQuantExpr,
  kListExpr,
  kListIfItemExpr,
  kListComp,
  kStarredExpr,
  kDictComp,
  kConfigExpr,
  kConfigIfEntryExpr,
  kSchemaExpr,
  kLambdaExpr,
  kNumberLit,
  kStringLit,
  kNameConstantLit,
  kJoinedString,
  kFormattedValue,
  kMissingExpr,
  // Parts of statements and expressions.
  kTarget,
  kKeyword,
  kArguments,
  kCompClause,
  kConfigEntry,
  kCheckExpr,
  kSchemaIndexSignature,
  // Types.
  kAnyType,
  kBasicType,
  kNamedType,
  kListType,
  kDictType,
  kUnionType,
  kLiteralType,
  kFunctionType,
};

// clang-format off
enum class UnaryOp : std::uint8_t { kPlus, kMinus, kInvert, kNot };
enum class BinaryOp : std::uint8_t {
  kAdd, kSub, kMul, kDiv, kMod, kPow, kFloorDiv, kLShift, kRShift, kBitXor, kBitAnd, kBitOr,
  kAnd, kOr, kAs,
};
/// `kNot` is a bare `a not b`, which the official parser accepts.
enum class CompareOp : std::uint8_t {
  kEq, kNotEq, kLt, kLtE, kGt, kGtE, kIs, kIn, kNotIn, kNot, kIsNot,
};
enum class QuantOp : std::uint8_t { kAll, kAny, kFilter, kMap };
/// `:`, `=` and `+=`.
enum class EntryOp : std::uint8_t { kUnion, kOverride, kInsert };
enum class NameConstant : std::uint8_t { kTrue, kFalse, kNone, kUndefined };
enum class Basic : std::uint8_t { kBool, kInt, kFloat, kStr };
// clang-format on

/// The spelling in source text.
std::string_view symbol(UnaryOp op);
std::string_view symbol(BinaryOp op);
std::string_view symbol(CompareOp op);
std::string_view symbol(QuantOp op);
std::string_view symbol(EntryOp op);
std::string_view symbol(NameConstant constant);
std::string_view symbol(Basic type);

struct Node {
  Kind kind = Kind::kMissingExpr;
  /// Unique in its module and below `Module::node_count`: the index for side tables.
  std::uint32_t id = 0;
  /// Byte offsets into the file; `end` is one past the last byte.
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  template <typename T>
  [[nodiscard]] bool is() const {
    return kind == T::kKind;
  }
  /// This node as a `T`, or null if it is of another kind.
  template <typename T>
  [[nodiscard]] const T* try_as() const {
    return is<T>() ? static_cast<const T*>(this) : nullptr;
  }
  /// This node as the `T` that it is known to be.
  template <typename T>
  [[nodiscard]] const T& as() const {
    assert(is<T>());
    return static_cast<const T&>(*this);
  }
};

struct Stmt : Node {};
struct Expr : Node {};
struct Type : Node {};

template <Kind K, typename Base>
struct NodeOf : Base {
  static constexpr Kind kKind = K;
  NodeOf() { this->kind = K; }
};

template <typename T>
using List = std::span<const T* const>;

/// One word. `text` is without the `$` that lets a keyword be a name, and without the quotes of a
/// quoted schema attribute; the offsets cover both. An absent optional name has empty text.
struct Name {
  std::string_view text;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

// Parts.

/// `a` or `a.b.c`. A chain of plain dots that starts at a name is one identifier, not selectors.
struct Identifier : NodeOf<Kind::kIdentifier, Expr> {
  std::span<const Name> names;  // Not empty in a module without errors.
};

/// One step of a target: `[index]` if `index` is set, otherwise `.member`.
struct MemberOrIndex {
  Name member;
  const Expr* index = nullptr;
};

/// The left side of an assignment: `a.b[0].c`.
struct Target : NodeOf<Kind::kTarget, Node> {
  Name name;
  std::span<const MemberOrIndex> paths;
};

/// `arg=value` in a call.
struct Keyword : NodeOf<Kind::kKeyword, Node> {
  const Identifier* arg = nullptr;
  const Expr* value = nullptr;
};

struct Parameter {
  const Identifier* name = nullptr;
  const Type* type = nullptr;           // Optional.
  const Expr* default_value = nullptr;  // Optional.
};

/// The parameters of a lambda, schema or rule.
struct Arguments : NodeOf<Kind::kArguments, Node> {
  std::span<const Parameter> parameters;
};

/// `for a, b in iter if x if y`.
struct CompClause : NodeOf<Kind::kCompClause, Node> {
  List<Identifier> targets;
  const Expr* iter = nullptr;
  List<Expr> ifs;
};

/// `key = value`. Without a key, `value` is a `ConfigIfEntryExpr` or the operand of `**`.
/// The shorthand `{name}` is `name = name`, with key and value at the same offset.
struct ConfigEntry : NodeOf<Kind::kConfigEntry, Node> {
  const Expr* key = nullptr;  // Optional.
  const Expr* value = nullptr;
  EntryOp op = EntryOp::kUnion;
};

/// `test if if_cond, msg` in a `check` block or a rule.
struct CheckExpr : NodeOf<Kind::kCheckExpr, Node> {
  const Expr* test = nullptr;
  const Expr* if_cond = nullptr;  // Optional.
  const Expr* msg = nullptr;      // Optional.
};

/// `[key_name: ...key_type]: value_type = value`.
struct SchemaIndexSignature : NodeOf<Kind::kSchemaIndexSignature, Node> {
  Name key_name;  // Optional.
  bool any_other = false;
  const Type* key_type = nullptr;
  const Type* value_type = nullptr;
  const Expr* value = nullptr;  // Optional.
};

// Expressions.

struct UnaryExpr : NodeOf<Kind::kUnaryExpr, Expr> {
  UnaryOp op = UnaryOp::kPlus;
  const Expr* operand = nullptr;
};

/// For `kAs`, `right` is an expression that spells a type, as in the official tree.
struct BinaryExpr : NodeOf<Kind::kBinaryExpr, Expr> {
  const Expr* left = nullptr;
  BinaryOp op = BinaryOp::kAdd;
  const Expr* right = nullptr;
};

/// `left ops[0] comparators[0] ops[1] comparators[1] ...`.
struct CompareExpr : NodeOf<Kind::kCompareExpr, Expr> {
  const Expr* left = nullptr;
  std::span<const CompareOp> ops;
  List<Expr> comparators;
};

/// `body if cond else orelse`.
struct IfExpr : NodeOf<Kind::kIfExpr, Expr> {
  const Expr* body = nullptr;
  const Expr* cond = nullptr;
  const Expr* orelse = nullptr;
};

/// `value.attr` or `value?.attr`. `attr` takes all plain dots that follow: `a?.b.c` has `b.c`.
struct SelectorExpr : NodeOf<Kind::kSelectorExpr, Expr> {
  const Expr* value = nullptr;
  const Identifier* attr = nullptr;
  bool has_question = false;
};

struct CallExpr : NodeOf<Kind::kCallExpr, Expr> {
  const Expr* func = nullptr;
  List<Expr> args;
  List<Keyword> keywords;
};

/// `value[index]`, or the slice `value[lower:upper:step]` when `index` is null.
struct SubscriptExpr : NodeOf<Kind::kSubscriptExpr, Expr> {
  const Expr* value = nullptr;
  const Expr* index = nullptr;  // Optional.
  const Expr* lower = nullptr;  // Optional.
  const Expr* upper = nullptr;  // Optional.
  const Expr* step = nullptr;   // Optional.
  bool has_question = false;
};

struct ParenExpr : NodeOf<Kind::kParenExpr, Expr> {
  const Expr* expr = nullptr;
};

/// `all k, v in target { test if if_cond }`.
struct QuantExpr : NodeOf<Kind::kQuantExpr, Expr> {
  QuantOp op = QuantOp::kAll;
  List<Identifier> variables;
  const Expr* target = nullptr;
  const Expr* test = nullptr;
  const Expr* if_cond = nullptr;  // Optional.
};

/// Elements are ordinary expressions, `StarredExpr`s and `ListIfItemExpr`s.
struct ListExpr : NodeOf<Kind::kListExpr, Expr> {
  List<Expr> elements;
};

/// `if cond: items` in a list. `orelse` is another of these (`elif`) or a `ListExpr` (`else`).
struct ListIfItemExpr : NodeOf<Kind::kListIfItemExpr, Expr> {
  const Expr* if_cond = nullptr;
  List<Expr> exprs;
  const Expr* orelse = nullptr;  // Optional.
};

struct ListComp : NodeOf<Kind::kListComp, Expr> {
  const Expr* element = nullptr;
  List<CompClause> generators;
};

/// `*value` in a list.
struct StarredExpr : NodeOf<Kind::kStarredExpr, Expr> {
  const Expr* value = nullptr;
};

struct DictComp : NodeOf<Kind::kDictComp, Expr> {
  const ConfigEntry* entry = nullptr;
  List<CompClause> generators;
};

struct ConfigExpr : NodeOf<Kind::kConfigExpr, Expr> {
  List<ConfigEntry> items;
};

/// `if cond: entries` in a config. `orelse` is another of these (`elif`) or a `ConfigExpr` (`else`).
struct ConfigIfEntryExpr : NodeOf<Kind::kConfigIfEntryExpr, Expr> {
  const Expr* if_cond = nullptr;
  List<ConfigEntry> items;
  const Expr* orelse = nullptr;  // Optional.
};

/// `name(args, kwargs) config`. `config` is a `ConfigExpr` or a `DictComp`.
struct SchemaExpr : NodeOf<Kind::kSchemaExpr, Expr> {
  const Identifier* name = nullptr;
  List<Expr> args;
  List<Keyword> kwargs;
  const Expr* config = nullptr;
};

struct LambdaExpr : NodeOf<Kind::kLambdaExpr, Expr> {
  const Arguments* args = nullptr;    // Optional.
  const Type* return_type = nullptr;  // Optional.
  List<Stmt> body;
};

struct NumberLit : NodeOf<Kind::kNumberLit, Expr> {
  bool is_float = false;
  std::int64_t int_value = 0;  // As written: 2 for `2Ki`.
  double float_value = 0;
  std::string_view suffix;  // Empty, or a unit of an integer: n u m k K M G T P Ki Mi Gi Ti Pi.
};

struct StringLit : NodeOf<Kind::kStringLit, Expr> {
  std::string_view value;  // With escapes resolved, and dedented if the version does that.
  std::string_view raw;    // With prefix and quotes. Empty for the text parts of a `JoinedString`.
  bool is_long = false;
};

struct NameConstantLit : NodeOf<Kind::kNameConstantLit, Expr> {
  NameConstant value = NameConstant::kNone;
};

/// A string with `${...}`. Its parts are `StringLit`s and `FormattedValue`s.
struct JoinedString : NodeOf<Kind::kJoinedString, Expr> {
  List<Expr> values;
  std::string_view raw;
  bool is_long = false;
};

/// `${value}` or `${value: #json}`.
struct FormattedValue : NodeOf<Kind::kFormattedValue, Expr> {
  const Expr* value = nullptr;
  std::optional<std::string_view> format_spec;  // "#json", "#yaml", or a mistake to report.
};

/// Stands for an expression that could not be parsed.
struct MissingExpr : NodeOf<Kind::kMissingExpr, Expr> {};

// Types.

struct AnyType : NodeOf<Kind::kAnyType, Type> {};

struct BasicType : NodeOf<Kind::kBasicType, Type> {
  Basic basic = Basic::kBool;
};

struct NamedType : NodeOf<Kind::kNamedType, Type> {
  const Identifier* name = nullptr;
};

struct ListType : NodeOf<Kind::kListType, Type> {
  const Type* element = nullptr;  // Optional.
};

struct DictType : NodeOf<Kind::kDictType, Type> {
  const Type* key = nullptr;    // Optional.
  const Type* value = nullptr;  // Optional.
};

struct UnionType : NodeOf<Kind::kUnionType, Type> {
  List<Type> elements;
};

/// `value` is a `NumberLit`, a `StringLit`, or a `NameConstantLit` that is `True` or `False`.
struct LiteralType : NodeOf<Kind::kLiteralType, Type> {
  const Expr* value = nullptr;
};

struct FunctionType : NodeOf<Kind::kFunctionType, Type> {
  List<Type> parameters;
  const Type* result = nullptr;  // Optional.
};

// Statements.

struct TypeAliasStmt : NodeOf<Kind::kTypeAliasStmt, Stmt> {
  const Identifier* name = nullptr;
  const Type* type = nullptr;
};

struct ExprStmt : NodeOf<Kind::kExprStmt, Stmt> {
  List<Expr> exprs;
};

/// `target: Schema {...}`.
struct UnificationStmt : NodeOf<Kind::kUnificationStmt, Stmt> {
  const Identifier* target = nullptr;
  const SchemaExpr* value = nullptr;
};

/// `a = b = value` or `a: type = value`.
struct AssignStmt : NodeOf<Kind::kAssignStmt, Stmt> {
  List<Target> targets;
  const Type* type = nullptr;  // Optional.
  const Expr* value = nullptr;
};

/// `target op= value`.
struct AugAssignStmt : NodeOf<Kind::kAugAssignStmt, Stmt> {
  const Target* target = nullptr;
  BinaryOp op = BinaryOp::kAdd;
  const Expr* value = nullptr;
};

/// `assert test if if_cond, msg`.
struct AssertStmt : NodeOf<Kind::kAssertStmt, Stmt> {
  const Expr* test = nullptr;
  const Expr* if_cond = nullptr;  // Optional.
  const Expr* msg = nullptr;      // Optional.
};

/// An `elif` is an `orelse` that holds one `IfStmt`.
struct IfStmt : NodeOf<Kind::kIfStmt, Stmt> {
  const Expr* cond = nullptr;
  List<Stmt> body;
  List<Stmt> orelse;
};

/// `import ..a.b as c` has the path "..a.b", the alias "c" and the name "c" ("b" without an alias).
struct ImportStmt : NodeOf<Kind::kImportStmt, Stmt> {
  Name path;
  Name alias;  // Optional.
  std::string_view name;
};

/// `name?: type = value` in a schema.
struct SchemaAttr : NodeOf<Kind::kSchemaAttr, Stmt> {
  List<CallExpr> decorators;
  Name name;
  bool is_optional = false;
  const Type* type = nullptr;
  std::optional<BinaryOp> op;   // Set for `|=` and the like, unset for `=`.
  const Expr* value = nullptr;  // Optional.
};

/// A `schema`, `mixin` or `protocol`. A decorator without parentheses is a call without arguments.
struct SchemaStmt : NodeOf<Kind::kSchemaStmt, Stmt> {
  List<CallExpr> decorators;
  Name name;
  bool is_mixin = false;
  bool is_protocol = false;
  const Arguments* args = nullptr;       // Optional.
  const Identifier* parent = nullptr;    // Optional.
  const Identifier* for_host = nullptr;  // Optional.
  Name doc;                              // Optional; as written, with its quotes.
  List<Identifier> mixins;
  const SchemaIndexSignature* index_signature = nullptr;  // Optional.
  List<Stmt> body;
  List<CheckExpr> checks;
};

struct RuleStmt : NodeOf<Kind::kRuleStmt, Stmt> {
  List<CallExpr> decorators;
  Name name;
  const Arguments* args = nullptr;  // Optional.
  List<Identifier> parents;
  const Identifier* for_host = nullptr;  // Optional.
  Name doc;                              // Optional; as written, with its quotes.
  List<CheckExpr> checks;
};

// Modules.

/// From `#` up to the end of its line.
struct Comment {
  std::string_view text;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

struct SyntaxError {
  std::string message;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

/// One parsed file. It owns its nodes and its text; moving it leaves them in place.
struct Module {
  FileId file{};
  Version version = kLatestVersion;
  std::string_view text;
  Name doc;  // Optional; as written, with its quotes.
  List<Stmt> body;
  std::vector<Comment> comments;
  /// In file order. If there are any, the tree is incomplete and must not be run.
  std::vector<SyntaxError> errors;
  std::uint32_t node_count = 0;
  Arena arena;

  /// Where the text from `begin` on came from, when it was joined from pieces of several files.
  struct Part {
    std::uint32_t begin = 0;
    Origin origin;
  };
  /// Ascending. Empty for an ordinary file.
  std::vector<Part> parts;

  [[nodiscard]] Origin origin_at(std::uint32_t offset) const {
    return parts.empty() ? Origin{file, offset} : origin_in_parts(offset);
  }
  [[nodiscard]] Origin origin(const Node& node) const { return origin_at(node.begin); }
  [[nodiscard]] Origin origin(const Name& name) const { return origin_at(name.begin); }
  [[nodiscard]] std::string_view source(const Node& node) const {
    return text.substr(node.begin, node.end - node.begin);
  }

 private:
  [[nodiscard]] Origin origin_in_parts(std::uint32_t offset) const;
};

/// The names joined with dots.
std::string to_string(const Identifier& identifier);

/// The type as the official engine spells it: `{str:[int]}`, `"a" | "b"`, `(int) -> str`.
std::string to_string(const Type& type);

}  // namespace crosscheck::kcl::ast
