#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kcl/syntax/ast.h"

namespace crosscheck::kcl {

using Statements = std::vector<const ast::Stmt*>;
using ConfigEntries = std::vector<const ast::ConfigEntry*>;

/// Makes changed copies of a module's nodes, in that module's arena. No node is changed in place.
class TreeEditor {
 public:
  explicit TreeEditor(ast::Module& module) : module_(module) {}

  /// A new node at the same place as `place`.
  template <typename T>
  T* make(const ast::Node& place) {
    T* node = module_.arena.make<T>();
    node->id = module_.node_count++;
    node->begin = place.begin;
    node->end = place.end;
    return node;
  }

  template <typename T>
  T* copy(const T& original) {
    T* node = module_.arena.make<T>();
    *node = original;
    node->id = module_.node_count++;
    return node;
  }

  template <typename T>
  std::span<const T> list(const std::vector<T>& items) {
    return module_.arena.copy(items);
  }

  ast::Name name(std::string_view text, const ast::Node& place);
  const ast::Identifier* identifier(std::span<const std::string> parts, const ast::Node& place);
  const ast::ConfigEntry* entry(std::span<const std::string> key, ast::EntryOp op, const ast::Expr& value);

  /// `a.b.c = v` as `a: {b.c = v}`. Any other entry is returned as it is.
  const ast::ConfigEntry* split_first_key(const ast::ConfigEntry& entry);

  /// `literal`, for which `config_of` is not null, with other entries.
  const ast::Expr* with_entries(const ast::Expr& literal, const ConfigEntries& entries);

  /// The assignment or unification `statement` with another value.
  const ast::Stmt* with_value(const ast::Stmt& statement, const ast::Expr& value);

 private:
  ast::Module& module_;
};

/// The braces of `{...}` or `Schema {...}`; null for any other expression.
const ast::ConfigExpr* config_of(const ast::Expr& expression);

/// The right side of an assignment or unification; null for any other statement.
const ast::Expr* assigned_value(const ast::Stmt& statement);

/// The names that a key spells: none unless it is an identifier or a string.
std::vector<std::string> key_parts(const ast::ConfigEntry& entry);

}  // namespace crosscheck::kcl
