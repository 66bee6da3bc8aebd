#pragma once

#include <cstdint>
#include <vector>

#include "kcl/syntax/ast.h"
#include "kcl/syntax/token.h"

namespace crosscheck::kcl::syntax {

enum class CommentMode : std::uint8_t { kCollect, kAsTokens };

/// Splits bytes `begin` to `end` of `module.text`, which must be valid UTF-8, into tokens that end
/// with a newline and `kEof`. Errors, and with `kCollect` the comments, are added to `module`.
/// As in the official lexer, line ends and indentation are tokens even inside brackets.
std::vector<Token> tokenize(ast::Module& module, std::uint32_t begin, std::uint32_t end, CommentMode comments);

}  // namespace crosscheck::kcl::syntax
