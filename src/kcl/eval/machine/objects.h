#pragma once

// What the machine keeps about packages, lambdas and schemas while one evaluation runs.

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kcl/eval/code/code.h"
#include "kcl/eval/machine/scopes.h"
#include "kcl/eval/value.h"

namespace crosscheck::kcl {
namespace eval {

/// How far the engine is in working out the final value of a global or an attribute.
struct Settling {
  /// Valid when `settled`; later reads get it, whatever the variable then holds.
  Value final_value;
  bool settled = false;
  /// A replay settled it.
  bool by_replay = false;
  /// How many of its assignments, counted from the last, are being replayed.
  std::uint32_t replay_depth = 0;
  /// How many whole-variable assignments have run outside its own replays.
  std::uint32_t assignments = 0;
};

struct PackageState {
  std::size_t index = 0;
  const PackageCode* code = nullptr;
  Scopes scopes;
  /// By Name::id: a position in `code->globals` and `globals`, plus one.
  std::span<std::uint32_t> global_positions;
  std::vector<Settling> globals;
  /// The Stmt::order of the statement that is running in its turn, and of the top-level one around it.
  std::uint32_t position = 0;
  std::uint32_t outermost_position = 0;
};

/// Every name that a schema, its bases and its mixins assign.
struct Layout {
  struct Writer {
    const Setter* setter = nullptr;
    SchemaObject* owner = nullptr;
  };

  /// Each name as Undefined: how an instance starts.
  Dict* blank = nullptr;
  /// By position in `blank`.
  std::span<const std::span<const Writer>> writers;
};

/// An instance under construction, as one schema in its hierarchy sees it.
struct Construction {
  SchemaObject* schema = nullptr;
  Dict* attributes = nullptr;
  const Dict* config = nullptr;
  Dict* optional = nullptr;
  /// Where the instance is written.
  Origin origin;
  /// False while running as the base or a mixin of another schema.
  bool outermost = true;
  /// Null for a rule, and inside a lambda that a schema made: there, nothing is replayed.
  const Layout* layout = nullptr;
  Settling* settling = nullptr;
  /// For each mixin, how often a forward reference has run a part of it. Null until one does.
  std::uint32_t* mixins_replayed = nullptr;
};

struct Captured {
  const Name* name = nullptr;
  Value value;
};

}  // namespace eval

struct Closure {
  const eval::LambdaExpr* code = nullptr;
  eval::PackageState* package = nullptr;
  /// The instance whose body made it, or null.
  eval::Construction* self = nullptr;
  std::span<const eval::Captured> captured;
  /// The scope level that its body would have if it were called where it was made.
  std::uint32_t level = 0;

  const Value* find(const eval::Name& name) const {
    for (const eval::Captured& variable : captured) {
      if (variable.name == &name) return &variable.value;
    }
    return nullptr;
  }
};

/// One execution of a `schema` or `rule` statement. Each runs twice: before the package's other statements, and in
/// turn.
struct SchemaObject {
  const eval::SchemaStmt* code = nullptr;
  eval::PackageState* package = nullptr;
  /// The base and mixins that existed when the statement ran.
  SchemaObject* base = nullptr;
  std::span<SchemaObject* const> mixins;
  /// Made on first use.
  const eval::Layout* layout = nullptr;
  Dict* own_optional = nullptr;
  /// The official engine has one construction for all uses as a base or mixin, so nested instances disturb each other.
  eval::Construction* shared = nullptr;
};

}  // namespace crosscheck::kcl
