#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "base/error.h"
#include "base/search.h"
#include "base/text.h"
#include "base/unicode.h"
#include "gotemplate/literals.h"
#include "gotemplate/printf.h"
#include "gotemplate/sprig/topics.h"

namespace crosscheck::gotemplate::sprig {
namespace {

template <typename Test>
Value trimmed(std::string_view text, Test is_cut) {
  std::size_t begin = text.size();
  std::size_t end = 0;
  for (std::size_t position = 0; position < text.size();) {
    const std::size_t start = position;
    if (is_cut(next_code_point(text, position))) continue;
    begin = std::min(begin, start);
    end = position;
  }
  return begin < end ? text.substr(begin, end - begin) : "";
}

Value trim_all(Call& call) {
  const std::u32string runes = to_runes(call.str(0));
  const std::unordered_set<char32_t> cut(runes.begin(), runes.end());
  return trimmed(call.str(1), [&](char32_t c) { return cut.contains(c); });
}

Value trim_affix(Call& call, bool suffix) {
  const std::string& affix = call.str(0);
  const std::string& text = call.str(1);
  if (suffix ? !text.ends_with(affix) : !text.starts_with(affix)) return text;
  return text.substr(suffix ? 0 : affix.size(), text.size() - affix.size());
}

std::string repeated(std::string_view text, std::int64_t count) {
  if (count < 0) throw Error("strings: negative Repeat count");
  check_text_size(static_cast<std::size_t>(count), text.size());
  std::string out;
  for (std::int64_t i = 0; i < count && !text.empty(); ++i) out += text;
  return out;
}

/// Go's `strings.SplitN`. An empty separator cuts between characters.
std::vector<std::string> pieces_of(std::string_view text, std::string_view separator, std::int64_t most = -1) {
  std::vector<std::string> pieces;
  if (most == 0 || (text.empty() && separator.empty())) return pieces;
  while (std::ssize(pieces) + 1 != most) {
    std::size_t cut = find_text(text, separator);
    if (separator.empty()) next_code_point(text, cut);
    if (cut >= text.size()) break;
    check_text_size(pieces.size(), sizeof(Value));
    pieces.emplace_back(text.substr(0, cut));
    text.remove_prefix(cut + separator.size());
  }
  pieces.emplace_back(text);
  return pieces;
}

std::string joined(const std::vector<std::string>& pieces, std::string_view separator) {
  check_text_size(pieces.size(), separator.size());
  return join(pieces, separator);
}

std::string replaced(std::string_view text, std::string_view from, const std::string& to) {
  const std::string inner = joined(pieces_of(text, from), to);
  return !from.empty() ? inner : text.empty() ? to : to + inner + to;
}

std::string indented(const Call& call) {
  const std::string padding = repeated(" ", call.integer(0));
  return padding + replaced(call.str(1), "\n", "\n" + padding);
}

Value numbered_pieces(Call& call, const std::vector<std::string>& pieces) {
  call.execution.spend(pieces.size() * 8);
  Map entries;
  for (const std::string& piece : pieces) entries.emplace(fmt::format("_{}", entries.size()), piece);
  return Value::map(std::move(entries), Element::kString);
}

/// Leaves out absent values.
Value spaced(const Call& call, std::string (*text_of)(const Value&)) {
  std::vector<std::string> texts;
  std::size_t bytes = 0;
  for (const Value& value : call.args) {
    if (!value.is_absent()) check_text_size(bytes += texts.emplace_back(text_of(value)).size());
  }
  return join(texts, " ");
}

Value substring(Call& call) {
  const std::string& text = call.str(2);
  const std::int64_t size = std::ssize(text);
  const std::int64_t start = std::max<std::int64_t>(call.integer(0), 0);
  const std::int64_t end =
      call.integer(0) >= 0 && (call.integer(1) < 0 || call.integer(1) > size) ? size : call.integer(1);
  if (start > end || end > size) throw Error(fmt::format("slice bounds out of range [{}:{}]", start, end));
  return text.substr(static_cast<std::size_t>(start), static_cast<std::size_t>(end - start));
}

Value truncate(Call& call) {
  const std::string& text = call.str(1);
  const std::int64_t count = call.integer(0);
  if (count >= 0) return text.substr(0, static_cast<std::size_t>(count));
  return text.substr(static_cast<std::size_t>(std::max<std::int64_t>(std::ssize(text) + count, 0)));
}

std::string abbreviated(const std::string& text, std::int64_t offset, std::int64_t width) {
  const std::int64_t size = std::ssize(text);
  if (size <= width) return text;
  const auto kept = static_cast<std::size_t>(width - 3);
  offset = std::min(offset, size - (width - 3));
  if (offset <= 4) return text.substr(0, kept) + "...";
  if (offset + width - 3 < size)
    return "..." + abbreviated(text.substr(static_cast<std::size_t>(offset)), 0, width - 3);
  return "..." + text.substr(text.size() - kept);
}

Value abbreviate_both(Call& call) {
  const std::int64_t width = call.integer(1);
  return width < (call.integer(0) > 0 ? 7 : 4) ? call.str(2) : abbreviated(call.str(2), call.integer(0), width);
}

Value wrapped(std::string_view text, std::int64_t length, std::string_view newline, bool cut_words) {
  const auto width = static_cast<std::size_t>(std::max<std::int64_t>(length, 1));
  std::vector<std::string> lines;
  while (text.size() > width) {
    if (text[0] == ' ') {
      text.remove_prefix(1);
      continue;
    }
    std::size_t cut = text.rfind(' ', width);
    if (cut == std::string_view::npos) cut = cut_words ? width : text.find(' ', width);
    if (cut == std::string_view::npos) break;
    check_text_size(lines.size(), sizeof(Value));
    lines.emplace_back(text.substr(0, cut));
    text.remove_prefix(text[cut] == ' ' ? cut + 1 : cut);
  }
  lines.emplace_back(text);
  return joined(lines, newline.empty() ? "\n" : newline);
}

}  // namespace

void add_strings(Functions& functions) {
  const std::initializer_list<Definition> definitions = {
      {"hello", "", [](Call&) -> Value { return "Hello!"; }},
      {"toString", "a", [](Call& c) -> Value { return c[0].is_string() ? c[0] : Value(to_string(c[0])); }},
      {"toStrings", "a", [](Call& c) -> Value { return Value::strings(to_strings(c[0])); }},
      {"trim", "s", [](Call& c) -> Value { return trimmed(c.str(0), is_space); }},
      {"trimAll", "ss", trim_all, "trimall"},
      {"trimPrefix", "ss", [](Call& c) -> Value { return trim_affix(c, false); }},
      {"trimSuffix", "ss", [](Call& c) -> Value { return trim_affix(c, true); }},
      {"contains", "ss", [](Call& c) -> Value { return find_text(c.str(1), c.str(0)) != std::string_view::npos; }},
      {"hasPrefix", "ss", [](Call& c) -> Value { return c.str(1).starts_with(c.str(0)); }},
      {"hasSuffix", "ss", [](Call& c) -> Value { return c.str(1).ends_with(c.str(0)); }},
      {"repeat", "is", [](Call& c) -> Value { return repeated(c.str(1), c.integer(0)); }},
      {"replace", "sss", [](Call& c) -> Value { return replaced(c.str(2), c.str(0), c.str(1)); }},
      {"indent", "is", [](Call& c) -> Value { return indented(c); }},
      {"nindent", "is", [](Call& c) -> Value { return "\n" + indented(c); }},
      {"substr", "iis", substring},
      {"trunc", "is", truncate},
      {"abbrev", "is",
       [](Call& c) -> Value { return c.integer(0) < 4 ? c.str(1) : abbreviated(c.str(1), 0, c.integer(0)); }},
      {"abbrevboth", "iis", abbreviate_both},
      {"wrap", "is", [](Call& c) -> Value { return wrapped(c.str(1), c.integer(0), "", false); }},
      {"wrapWith", "iss", [](Call& c) -> Value { return wrapped(c.str(2), c.integer(0), c.str(1), true); }},
      {"quote", "a*",
       [](Call& c) -> Value { return spaced(c, [](const Value& v) { return go_quote(to_string(v)); }); }},
      {"squote", "a*",
       [](Call& c) -> Value { return spaced(c, [](const Value& v) { return "'" + go_text(v) + "'"; }); }},
      {"cat", "a*", [](Call& c) -> Value { return spaced(c, go_text); }},
      {"plural", "ssi", [](Call& c) -> Value { return c[c.integer(2) == 1 ? 0 : 1]; }},
      {"join", "sa", [](Call& c) -> Value { return joined(to_strings(c[1]), c.str(0)); }},
      {"splitList", "ss", [](Call& c) -> Value { return Value::strings(pieces_of(c.str(1), c.str(0))); }},
      {"split", "ss", [](Call& c) -> Value { return numbered_pieces(c, pieces_of(c.str(1), c.str(0))); }},
      {"splitn", "sis",
       [](Call& c) -> Value { return numbered_pieces(c, pieces_of(c.str(2), c.str(0), c.integer(1))); }},
  };
  add(functions, definitions);
}

}  // namespace crosscheck::gotemplate::sprig
