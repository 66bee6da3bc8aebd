#pragma once

#include <memory>
#include <vector>

#include "assist/code.h"
#include "kcl/syntax/ast.h"

namespace crosscheck::assist {

/// A name or a string, and the node that it is written in.
struct KclWord {
  const kcl::ast::Node* node = nullptr;
  /// Of a string, the span is inside its quotes.
  kcl::ast::Name name;
  /// Its position among the node's dotted names.
  std::size_t index = 0;
};

/// Those that `node` itself has.
std::vector<KclWord> words_of(const kcl::ast::Node& node);

struct RepairedKcl {
  Code code;
  std::shared_ptr<const kcl::ast::Module> module;
  /// Its node is null if the cursor is on no word.
  KclWord word;
};

/// Parses the code, closing brackets and finishing the statement at the cursor if that brings its word into the tree.
RepairedKcl parse_around_cursor(const Code& code, kcl::Version version);

}  // namespace crosscheck::assist
