#include "kcl/program/outline.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "base/text.h"

namespace crosscheck::kcl {
namespace {

bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
         static_cast<unsigned char>(c) >= 0x80;
}

/// Removes a word, with the blanks and the `$` before it, from the front of `line`.
std::string_view take_word(std::string_view& line) {
  line.remove_prefix(std::min(line.find_first_not_of(" \t$"), line.size()));
  const auto length =
      static_cast<std::size_t>(std::find_if_not(line.begin(), line.end(), is_word_character) - line.begin());
  const std::string_view word = line.substr(0, length);
  line.remove_prefix(length);
  return word;
}

/// The offset just past the string literal whose first quote is at `start`.
std::size_t end_of_string(std::string_view text, std::size_t start) {
  const char quote = text[start];
  const bool is_long = text.substr(start, 3) == std::string(3, quote);
  const std::string_view closer = text.substr(start, is_long ? 3 : 1);
  for (std::size_t at = text.find(closer, start + closer.size()); at != std::string_view::npos;
       at = text.find(closer, at + 1)) {
    const std::size_t backslashes = at - 1 - text.find_last_not_of('\\', at - 1);
    if (backslashes % 2 == 0) return at + closer.size();
  }
  return text.size();
}

/// The offset of the next line that does not start inside a string.
std::size_t next_line(std::string_view text, std::size_t at) {
  while (at < text.size() && text[at] != '\n') {
    if (text[at] == '#') {
      at = std::min(text.find('\n', at), text.size());
    } else {
      at = text[at] == '"' || text[at] == '\'' ? end_of_string(text, at) : at + 1;
    }
  }
  return at + 1;
}

void add_statement(Outline& outline, std::string_view line) {
  const std::string_view word = take_word(line);
  if (word == "import") return;
  if (word == "schema" || word == "mixin" || word == "protocol" || word == "rule" || word == "type") {
    if (const std::string_view name = take_word(line); !name.empty()) {
      outline.names.emplace_back(name);
      return;
    }
  }
  line = trim(line);
  if (word.starts_with('_') && line.starts_with('=')) {
    const std::string_view value = trim(line.substr(1));
    if (has_substring(value, ".") &&
        std::all_of(value.begin(), value.end(), [](char c) { return is_word_character(c) || c == '.'; })) {
      outline.shorthands.push_back({std::string(word), std::string(value)});
      return;
    }
  }
  outline.has_effects = true;
}

}  // namespace

Outline outline_of(std::string_view text) {
  Outline outline;
  bool may_be_docstring = true;
  for (std::size_t at = 0; at < text.size() && !outline.has_effects; at = next_line(text, at)) {
    if (std::string_view(" \t\r\n#@").find(text[at]) != std::string_view::npos) continue;
    const std::string_view line = text.substr(at, text.find('\n', at) - at);
    const bool is_docstring = may_be_docstring && (line.starts_with(R"(""")") || line.starts_with(R"(r""")"));
    if (!is_docstring) add_statement(outline, line);
    may_be_docstring = false;
  }
  return outline;
}

}  // namespace crosscheck::kcl
