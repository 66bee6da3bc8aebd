#pragma once

// A program as the machine runs it: the syntax tree with names interned, imports and types resolved, dotted keys
// nested and constants made. It is immutable once built.

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

#include "base/source.h"
#include "kcl/eval/evaluate.h"
#include "kcl/eval/heap.h"
#include "kcl/eval/native.h"
#include "kcl/eval/value.h"
#include "kcl/program/program.h"
#include "kcl/syntax/ast.h"

namespace crosscheck::kcl {

/// A type annotation with its aliases expanded.
struct RuntimeType {
  enum class Kind : std::uint8_t {
    kAny,
    kBool,
    kInt,
    kFloat,
    kString,
    kLiteral,
    kUnit,
    kFunction,
    kList,
    kDict,
    kUnion,
    kSchema
  };

  Kind kind = Kind::kAny;
  std::string_view text;
  Value literal;
  /// The item or value type of a list or dict, or the members of a union.
  std::span<const RuntimeType* const> parts;
  /// For kSchema; null when the name is not that of a schema.
  const SchemaName* schema = nullptr;
};

namespace eval {

/// An interned word: two are the same word exactly when they have the same address.
struct Name {
  Key key;
  std::uint32_t id = 0;
  /// Whether any code reads it as a variable. If none does, a config entry need not bind it.
  bool read = false;
  /// What it means where nothing binds it: a built-in function, or Undefined.
  Value builtin;
  const NativeFunction* string_method = nullptr;
};

/// Every SchemaName of an evaluation is one of these.
struct SchemaId : SchemaName {
  std::uint32_t index = 0;
};

inline constexpr std::uint32_t kNoBranch = std::numeric_limits<std::uint32_t>::max();

struct Expr {
  enum class Kind : std::uint8_t {
    kConstant,
    kVariable,
    kPackageMember,
    kAttribute,
    kUnary,
    kBinary,
    kCast,
    kCompare,
    kConditional,
    kCall,
    kIndex,
    kSlice,
    kQuantifier,
    kList,
    kSpread,
    kConditionalItems,
    kComprehension,
    kConfig,
    kConditionalEntries,
    kInstance,
    kLambda,
    kInterpolation,
    kFailure
  };

  Kind kind = Kind::kConstant;
  Origin origin;

  template <typename T>
  const T& as() const {
    return static_cast<const T&>(*this);
  }
};

struct Stmt {
  enum class Kind : std::uint8_t {
    kNothing,
    kExpression,
    kUnification,
    kAssign,
    kAugment,
    kAssert,
    kIf,
    kImport,
    kAttribute,
    kSchema
  };

  Kind kind = Kind::kNothing;
  Origin origin;
  /// In bytes.
  std::uint32_t length = 0;
  /// Its place in the order of the source; a statement comes before those inside it.
  std::uint32_t order = 0;
  /// Outside every lambda and schema.
  bool is_global = false;

  template <typename T>
  const T& as() const {
    return static_cast<const T&>(*this);
  }
};

using Exprs = std::span<const Expr* const>;
using Block = std::span<const Stmt* const>;
using Names = std::span<const Name* const>;

struct Condition {
  /// Null when there is none.
  const Expr* test = nullptr;
  /// An index into Code::branches.
  std::uint32_t branch = kNoBranch;
};

struct Keyword {
  const Name* name = nullptr;
  const Expr* value = nullptr;
};

struct ArgumentList {
  Exprs positional;
  std::span<const Keyword> keywords;
};

struct Parameter {
  const Name* name = nullptr;
  const RuntimeType* type = nullptr;
  const Expr* default_value = nullptr;
};

struct ConstantExpr : Expr {
  Value value;
};

struct VariableExpr : Expr {
  const Name* name = nullptr;
};

struct PackageMemberExpr : Expr {
  std::size_t package = 0;
  const Name* name = nullptr;
};

struct AttributeExpr : Expr {
  const Expr* object = nullptr;
  const Name* name = nullptr;
  bool optional = false;
};

struct UnaryExpr : Expr {
  ast::UnaryOp op{};
  const Expr* operand = nullptr;
};

struct BinaryExpr : Expr {
  ast::BinaryOp op{};
  const Expr* left = nullptr;
  const Expr* right = nullptr;
};

struct CastExpr : Expr {
  const Expr* operand = nullptr;
  const RuntimeType* type = nullptr;
};

struct CompareExpr : Expr {
  const Expr* left = nullptr;
  std::span<const ast::CompareOp> ops;
  Exprs operands;
};

struct ConditionalExpr : Expr {
  Condition condition;
  const Expr* then = nullptr;
  const Expr* otherwise = nullptr;
};

struct CallExpr : Expr {
  const Expr* callee = nullptr;
  ArgumentList arguments;
};

struct IndexExpr : Expr {
  const Expr* object = nullptr;
  const Expr* index = nullptr;
  bool optional = false;
};

/// Absent bounds are null.
struct SliceExpr : Expr {
  const Expr* object = nullptr;
  const Expr* start = nullptr;
  const Expr* stop = nullptr;
  const Expr* step = nullptr;
  bool optional = false;
};

struct QuantifierExpr : Expr {
  ast::QuantOp op{};
  Names variables;
  const Expr* collection = nullptr;
  Condition guard;
  const Expr* test = nullptr;
};

struct ListExpr : Expr {
  Exprs items;
};

struct SpreadExpr : Expr {
  const Expr* operand = nullptr;
};

struct ConditionalItemsExpr : Expr {
  Condition condition;
  Exprs then;
  Exprs otherwise;
};

struct Generator {
  Names variables;
  const Expr* collection = nullptr;
  std::span<const Condition> filters;
};

/// Makes a dict when it has a key, and a list otherwise.
struct ComprehensionExpr : Expr {
  std::span<const Generator> generators;
  const Expr* key = nullptr;
  const Expr* value = nullptr;
  EntryOp op = EntryOp::kUnion;
};

/// With neither `name` nor `key`, the value is unpacked.
struct ConfigItem {
  Origin origin;
  /// The key, when it is a word or a string.
  const Name* name = nullptr;
  /// Evaluated when there is no name, or when the name is that of a loop variable. Null for a plain string.
  const Expr* key = nullptr;
  const Expr* value = nullptr;
  EntryOp op = EntryOp::kUnion;
  bool has_index = false;
  std::int32_t index = 0;
};

using ConfigItems = std::span<const ConfigItem>;

struct ConfigExpr : Expr {
  ConfigItems items;
};

struct ConditionalEntriesExpr : Expr {
  Condition condition;
  ConfigItems then;
  /// A ConfigExpr, another of these, or null.
  const Expr* otherwise = nullptr;
};

struct InstanceExpr : Expr {
  const Expr* schema = nullptr;
  ArgumentList arguments;
  const Expr* config = nullptr;
};

struct LambdaExpr : Expr {
  std::span<const Parameter> parameters;
  const RuntimeType* result = nullptr;
  Block body;
};

struct InterpolationExpr : Expr {
  enum class Format : std::uint8_t { kText, kJson, kYaml };
  struct Part {
    const Expr* value = nullptr;
    Format format = Format::kText;
  };

  std::span<const Part> parts;
};

/// Code that is an error only if it is reached.
struct FailureExpr : Expr {
  std::string_view message;
};

struct Target {
  /// `[index]` when `index` is set, otherwise `.member`.
  struct Step {
    const Name* member = nullptr;
    const Expr* index = nullptr;
  };

  Origin origin;
  const Name* name = nullptr;
  std::span<const Step> path;
};

struct ExpressionStmt : Stmt {
  Exprs values;
};

struct UnificationStmt : Stmt {
  Target target;
  const Expr* value = nullptr;
};

struct AssignStmt : Stmt {
  std::span<const Target> targets;
  const RuntimeType* type = nullptr;
  const Expr* value = nullptr;
  /// As in `x = x | {...}`.
  bool reads_target = false;
};

struct AugmentStmt : Stmt {
  Target target;
  ast::BinaryOp op{};
  const Expr* value = nullptr;
};

/// An `assert`, or a line of a `check` block or a rule.
struct Check {
  const Expr* test = nullptr;
  const Expr* guard = nullptr;
  const Expr* message = nullptr;
  std::string_view source;
};

struct AssertStmt : Stmt {
  Check check;
};

struct IfStmt : Stmt {
  Condition condition;
  Block then;
  Block otherwise;
};

struct ImportStmt : Stmt {
  std::size_t package = 0;
};

struct Decorator {
  std::string_view name;
  ArgumentList arguments;
};

struct AttributeStmt : Stmt {
  const Name* name = nullptr;
  const RuntimeType* type = nullptr;
  const Expr* default_value = nullptr;
  /// Written with `|=`.
  bool unites = false;
  bool optional = false;
  std::span<const Decorator> decorators;
};

/// A statement that assigns a variable, and how the official engine runs it out of turn.
struct Setter {
  enum class Side : std::uint8_t { kNone, kThen, kOtherwise };

  const Name* name = nullptr;
  const Stmt* assignment = nullptr;
  /// What a replay runs: the assignment, or the outermost `if` around it.
  const Stmt* outermost = nullptr;
  Side side = Side::kNone;
};

struct IndexSignature {
  /// Null when the key is not named.
  const Name* key = nullptr;
  const RuntimeType* type = nullptr;
  const Expr* default_value = nullptr;
};

/// A schema, mixin, protocol or rule.
struct SchemaStmt : Stmt {
  const Name* name = nullptr;
  const SchemaId* id = nullptr;
  bool is_rule = false;
  std::span<const Parameter> parameters;
  std::span<const Decorator> decorators;
  /// A schema's base, or the protocol that a rule is for.
  const Expr* base = nullptr;
  /// A schema's mixins, or a rule's parents.
  Exprs mixins;
  const IndexSignature* index_signature = nullptr;
  Block body;
  std::span<const AttributeStmt* const> attributes;
  std::span<const Setter> setters;
  std::span<const Check> checks;
};

struct Global {
  const Name* name = nullptr;
  std::vector<Setter> setters;
};

struct PackageCode {
  /// The statements of all its files.
  std::vector<const Stmt*> body;
  /// In the order of first assignment, which is the order of the output.
  std::vector<Global> globals;
  /// Whether any code, even code that never runs, names one of its members.
  bool used = false;
};

struct Code {
  const Program* program = nullptr;
  /// Holds the nodes.
  Heap heap{std::numeric_limits<std::size_t>::max()};
  /// By id.
  std::vector<const Name*> names;
  /// In the order of Program::packages.
  std::vector<PackageCode> packages;
  std::vector<BranchPoint> branches;
  std::size_t schema_count = 0;
  /// Instances are remembered only for a program that can ask for them.
  bool lists_instances = false;
  /// The functions that it names whose result can differ between two runs.
  std::vector<const NativeFunction*> volatile_functions;
};

}  // namespace eval
}  // namespace crosscheck::kcl
