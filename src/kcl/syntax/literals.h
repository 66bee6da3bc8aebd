#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "kcl/syntax/ast.h"

namespace crosscheck::kcl::syntax {

/// Fills in `number`, whose `is_float` is already set, from its spelling. Returns what is wrong
/// with the spelling, or nothing.
std::optional<std::string> read_number(std::string_view spelling, ast::NumberLit& number);

/// A complete string token, taken apart.
struct StringSpelling {
  explicit StringSpelling(std::string_view token);

  std::string_view content;  // Between the quotes.
  bool is_raw = false;
  bool is_long = false;
};

/// Appends the value of a string to `value`: escapes resolved and CRLF read as LF. Returns what is
/// wrong with an escape, or nothing.
std::optional<std::string> read_string(const StringSpelling& spelling, std::string& value);

/// Removes the indentation that the lines share, counting a last line of only blanks, and an empty
/// first line.
std::string dedent(std::string_view text);

/// The shortest digits that read back as `value`, never with an exponent: "1", "0.00001".
std::string plain_decimal(double value);

}  // namespace crosscheck::kcl::syntax
