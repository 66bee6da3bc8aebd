#pragma once

#include <span>
#include <string>
#include <string_view>

#include "doc/value.h"
#include "gotemplate/value.h"

namespace crosscheck::gotemplate {

/// Go's `fmt.Sprintf`. As in Go, a mistake is written into the result: `%!d(string=a)`.
std::string go_sprintf(std::string_view format, std::span<const Value> arguments);
/// The same for documents, whose integers are int64.
std::string go_sprintf(std::string_view format, std::span<const doc::Value> arguments);

/// As `%v` prints it: `1e+06`, `[a b]`, `map[k:v]`, `<nil>`.
std::string go_text(const Value& value);

/// Go's `strconv.Quote`, or `QuoteToASCII`.
std::string go_quote(std::string_view text, bool ascii_only = false);

/// Go's `strconv.FormatFloat` for the formats `e`, `f` and `g`. A precision of -1 is the shortest that reads back.
std::string go_format_float(double number, char format, int precision);

}  // namespace crosscheck::gotemplate
