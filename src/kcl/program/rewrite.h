#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/source.h"
#include "kcl/syntax/ast.h"

namespace crosscheck::kcl {

struct RewrittenPackage {
  /// All the files and the overrides' values, parsed as one text so that nodes can move between files. Owns the nodes.
  ast::Module joined;
  /// One for each file given.
  std::vector<ast::Module> files;
};

/// Applies `-O` overrides, then gathers the entries of a name's `name: Schema {...}` statements into the last of them.
/// Null when there is nothing to do. The files must have no syntax error. Throws Error for a malformed override.
std::shared_ptr<const RewrittenPackage> rewrite_main_package(Sources& sources,
                                                             const std::vector<const ast::Module*>& files,
                                                             const std::vector<std::string>& overrides);

}  // namespace crosscheck::kcl
