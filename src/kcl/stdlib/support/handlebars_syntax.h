#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "doc/value.h"

namespace crosscheck::kcl::stdlib::handlebars {

/// How deep blocks and sub-expressions may nest.
inline constexpr int kMaxNesting = 100;

struct Expression {
  enum class Kind : std::uint8_t { kLiteral, kPath, kCall };

  Kind kind = Kind::kLiteral;
  /// The path, or the helper's name.
  std::string_view name;
  doc::Value literal;
  std::vector<Expression> arguments;
  /// `includeZero=true`, the only named argument that a helper reads.
  bool include_zero = false;
};

struct Node {
  enum class Kind : std::uint8_t { kText, kEscaped, kUnescaped, kBlock };

  Kind kind = Kind::kText;
  std::string_view text;
  Expression expression;
  /// `as |item key|`
  std::vector<std::string_view> parameters;
  std::vector<Node> body;
  std::vector<Node> otherwise;
};

/// The result points into `text`. Fails for bad syntax.
std::vector<Node> parse(std::string_view text);

}  // namespace crosscheck::kcl::stdlib::handlebars
