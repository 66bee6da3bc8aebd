#pragma once

#include <cstddef>
#include <string_view>

#include "base/source.h"
#include "kcl/syntax/ast.h"
#include "kcl/version.h"

namespace crosscheck::kcl {

/// How deep brackets, blocks and interpolations may nest before it is a syntax error.
inline constexpr int kMaxSyntaxNesting = 200;
/// No tree is taller than this, long operator and `elif` chains included, so walks may recurse.
inline constexpr int kMaxSyntaxTreeHeight = 2000;
/// The parser gives up on a file after this many errors.
inline constexpr std::size_t kMaxSyntaxErrors = 100;

/// Parses one file as `version` would. Bad input never throws: see `Module::errors`. `text` is
/// copied, and may have a byte order mark and CRLF line ends; offsets count its bytes as given.
ast::Module parse_module(FileId file, std::string_view text, Version version);

/// Parses text that is one expression, such as the value of an override. Without errors, the body
/// is one `ExprStmt` with one expression.
ast::Module parse_expression(FileId file, std::string_view text, Version version);

}  // namespace crosscheck::kcl
