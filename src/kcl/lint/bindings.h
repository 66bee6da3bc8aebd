#pragma once

#include <deque>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "kcl/lint/lint.h"
#include "kcl/syntax/ast.h"

namespace crosscheck::kcl::lint {

/// An expression and the file that holds it.
struct Code {
  const ast::Module* module = nullptr;
  const ast::Expr* expr = nullptr;

  [[nodiscard]] Code with(const ast::Expr* part) const { return {module, part}; }
};

/// All that a name may stand for, whatever the order in which statements run.
struct Variable {
  /// What is assigned or added to it; for a parameter, what the calls in the package pass.
  std::vector<Code> values;
  /// For a loop variable, the collection whose items it takes.
  Code items_of;
  const ast::ImportStmt* import = nullptr;
  const ast::Type* type = nullptr;
  /// It may hold something that is not listed here, or be changed in place.
  bool is_open = false;
};

/// Which variable each name in a package refers to.
class Bindings {
 public:
  explicit Bindings(PackageFiles package);

  /// The variable of the first name of an `Identifier` that is read, or of a `Target`. Null for
  /// built-ins and undefined names.
  [[nodiscard]] const Variable* find(const ast::Node& use) const;

  /// The lambda that a call of `function` is certain to run; `expr` is null if there is none.
  [[nodiscard]] Code callee(Code function) const;

 private:
  class Resolver;

  std::deque<Variable> variables_;
  std::unordered_map<const ast::Node*, Variable*> uses_;
};

/// `expr` without the parentheses around it.
const ast::Expr& unwrap(const ast::Expr& expr);

/// The first name of a key written as a name or a string; empty for any other entry.
std::string_view key_name(const ast::ConfigEntry& entry);

}  // namespace crosscheck::kcl::lint
