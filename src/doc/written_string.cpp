#include "doc/written_string.h"

#include <algorithm>

#include "base/text.h"
#include "base/unicode.h"
#include "doc/json.h"

namespace crosscheck::doc {
namespace {

constexpr std::string_view kYamlSpace = " \t\r\n";

bool is_yaml_space(char c) { return kYamlSpace.find(c) != std::string_view::npos; }

struct Stretch {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// Steps through a scalar as it is written. Styles differ in what they do to white space, so that is passed over.
class WrittenScalar {
 public:
  WrittenScalar(std::string_view host, std::size_t start) : host_(host), at_(start) {
    while (peek() == '&' || peek() == '!')
      at_ = host_.find_first_not_of(kYamlSpace, host_.find_first_of(kYamlSpace, at_));
    style_ = peek();
    if (style_ == '"' || style_ == '\'') ++at_;
    if (style_ == '|' || style_ == '>') at_ = host_.find('\n', at_);
  }

  /// Its first character: a quote, the sign of a block, or anything else if it is plain.
  char style() const { return style_; }

  /// Where the next character that is not white space is written.
  Stretch next() {
    while (at_ < host_.size()) {
      const std::size_t begin = at_;
      if (!is_space_taken()) return {begin, std::min(at_, host_.size())};
    }
    return {host_.size(), host_.size()};
  }

 private:
  char peek() const { return at_ < host_.size() ? host_[at_] : '\0'; }

  bool is_space_taken() {
    const char c = peek();
    next_code_point(host_, at_);
    if (style_ == '\'' && c == '\'') ++at_;
    if (style_ != '"' || c != '\\') return is_yaml_space(c);
    const char letter = peek();
    const std::size_t digits = letter == 'x' ? 2 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
    const std::int64_t code = parse_int(host_.substr(std::min(at_ + 1, host_.size()), digits), 16).value_or(0);
    at_ += 1 + digits;
    if (digits > 0) return code <= ' ' && is_yaml_space(static_cast<char>(code));
    return is_yaml_space(letter) || letter == 'n' || letter == 'r' || letter == 't';
  }

  std::string_view host_;
  std::size_t at_;
  char style_ = 0;
};

std::optional<std::string> in_style(const std::string& text, char style, std::string_view line_break) {
  if (style == '"') {
    const std::string quoted = to_json(text);
    return quoted.substr(1, quoted.size() - 2);
  }
  if (style == '|') return replace_all(text, "\n", line_break);
  if (has_substring(text, "\n")) return std::nullopt;
  return style == '\'' ? replace_all(text, "'", "''") : text;
}

/// What ends a line of a literal block and indents the next, judging by the character that is at `in_value` and
/// `in_host`.
std::string line_break_near(std::string_view value, std::size_t in_value, std::string_view host, std::size_t in_host) {
  const auto column = [](std::string_view text, std::size_t at) { return at - (text.substr(0, at).rfind('\n') + 1); };
  const std::size_t host_column = column(host, in_host);
  const std::size_t indent = host_column - std::min(host_column, column(value, in_value));
  return (host.substr(0, in_host - host_column).ends_with("\r\n") ? "\r\n" : "\n") + std::string(indent, ' ');
}

}  // namespace

std::optional<Edit> edit_as_written(const Edit& edit, const Value& string, std::string_view host) {
  const std::string_view value = string.str();
  // The edit grows until it starts and ends with a character whose place is certain.
  std::size_t begin = edit.origin.offset;
  std::size_t end = begin + edit.former.size();
  if (end > value.size() || string.origin().offset >= host.size()) return std::nullopt;
  if (edit.former.empty() || is_yaml_space(edit.former.front())) {
    begin = value.substr(0, begin).find_last_not_of(kYamlSpace);
    while (begin != std::string_view::npos && (value[begin] & 0xC0) == 0x80) --begin;
  }
  if (!edit.former.empty() && is_yaml_space(edit.former.back())) {
    end = value.find_first_not_of(kYamlSpace, end);
    if (end != std::string_view::npos) next_code_point(value, end);
  }
  if (begin == std::string_view::npos || end == std::string_view::npos) return std::nullopt;

  WrittenScalar written(host, string.origin().offset);
  Stretch whole;
  for (std::size_t at = 0; at < end; next_code_point(value, at)) {
    if (is_yaml_space(value[at])) continue;
    const Stretch character = written.next();
    if (at == begin) whole.begin = character.begin;
    whole.end = character.end;
  }
  const std::size_t after = edit.origin.offset + edit.former.size();
  const std::optional<std::string> text = in_style(std::string(value.substr(begin, edit.origin.offset - begin)) +
                                                       edit.text + std::string(value.substr(after, end - after)),
                                                   written.style(), line_break_near(value, begin, host, whole.begin));
  if (!text) return std::nullopt;
  return Edit{{string.origin().file, static_cast<std::uint32_t>(whole.begin)},
              std::string(host.substr(whole.begin, whole.end - whole.begin)),
              *text};
}

}  // namespace crosscheck::doc
