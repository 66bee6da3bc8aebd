#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kcl/program/tree_editor.h"
#include "kcl/syntax/ast.h"

namespace crosscheck::kcl {

/// One `-O`: `a.b=VALUE`, `a.b:VALUE`, `a.b+=VALUE` or `a.b-`.
struct Override {
  /// A top-level name, then the keys under it.
  std::vector<std::string> path;
  ast::EntryOp op = ast::EntryOp::kOverride;
  /// KCL text, within the specification. Empty to delete.
  std::string_view value;
};

/// Throws Error when `specification` has none of the four forms.
Override parse_override(std::string_view specification);

/// Applies it to one file's statements. `value` is the parsed `Override::value`, or null to delete.
void apply_override(TreeEditor& editor, const Override& change, const ast::Expr* value, Statements& body);

}  // namespace crosscheck::kcl
