#pragma once

#include <cstddef>
#include <string_view>

#include "base/source.h"
#include "kcl/syntax/ast.h"
#include "kcl/version.h"

namespace crosscheck::kcl {

/// How deep brackets, blocks and interpolations may nest before it is a syntax error.
inline constexpr int kMaxSyntaxNesting = 200;
/// How many operators, suffixes and `elif`s may be chained.
inline constexpr int kMaxSyntaxChain = 1000;
/// It follows that no tree is taller than this, so walks may recurse.
inline constexpr int kMaxSyntaxTreeHeight = kMaxSyntaxChain + 5 * kMaxSyntaxNesting;
/// The parser gives up on a file after this many errors.
inline constexpr std::size_t kMaxSyntaxErrors = 100;

/// Parses one file as `version` would. Bad input never throws: see `Module::errors`. `text` is
/// copied, and may have a byte order mark and CRLF line ends; offsets count its bytes as given.
ast::Module parse_module(FileId file, std::string_view text, Version version);

/// Parses text that is one expression, such as the value of an override. Without errors, the body
/// is one `ExprStmt` with one expression.
ast::Module parse_expression(FileId file, std::string_view text, Version version);

}  // namespace crosscheck::kcl
