// Positions in these methods count bytes. Only `format` and the splitting methods read keyword arguments: the
// official engine ignores them elsewhere.

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/search.h"
#include "base/text.h"
#include "base/unicode.h"
#include "kcl/output/plan.h"
#include "kcl/output/text.h"
#include "kcl/stdlib/arguments.h"
#include "kcl/stdlib/format.h"
#include "kcl/stdlib/letters.h"
#include "kcl/stdlib/tables.h"

namespace crosscheck::kcl::stdlib {
namespace {

constexpr std::size_t kNotFound = std::string_view::npos;
constexpr std::string_view kAsciiSpace = " \t\n\f\r\v";

/// Pays for reading the receiver, by default one character at a time.
std::string_view self(Call& call, std::size_t bytes_per_step = kBytesDecodedPerStep) {
  const std::string_view text = call.receiver.as_string();
  call.runtime.spend(text.size() / bytes_per_step);
  return text;
}

Value positional(const Call& call, std::size_t index) { return index < call.args.size() ? call.args[index] : Value(); }

Value required_positional(const Call& call, std::size_t index) {
  if (index >= call.args.size()) fail(fmt::format("this method needs {}", count_of(index + 1, "positional argument")));
  return call.args[index];
}

bool is_boundary(std::string_view text, std::size_t position) {
  return position >= text.size() || (static_cast<unsigned char>(text[position]) & 0xC0U) != 0x80;
}

/// The arguments `(sub, start, end)`.
struct Search {
  explicit Search(Call& call, std::size_t bytes_per_step = kBytesSearchedPerStep) {
    const std::string_view text = self(call, bytes_per_step);
    const Value sought = required_positional(call, 0);
    if (!sought.is_string()) fail(fmt::format("a string can only be searched for a str, not {}", sought.type_name()));
    needle = sought.as_string();
    const auto bound = [&](std::size_t index, std::size_t fallback) {
      if (positional(call, index).is_nullish()) return fallback;
      const std::int64_t given = loose_int(call.args[index]);
      return static_cast<std::size_t>(given >= 0 ? given : std::max<std::int64_t>(given + std::ssize(text), 0));
    };
    start = bound(1, 0);
    const std::size_t end = std::min(bound(2, text.size()), text.size());
    if (start > end) return;
    if (!is_boundary(text, start) || !is_boundary(text, end)) fail("a position lies inside a character of the string");
    window = text.substr(start, end - start);
  }

  std::int64_t find(bool from_right) const {
    const std::size_t found = !window      ? kNotFound
                              : from_right ? find_last_text(*window, needle)
                                           : find_text(*window, needle);
    return found == kNotFound ? -1 : static_cast<std::int64_t>(start + found);
  }

  std::string_view needle;
  std::size_t start = 0;
  /// Nothing when the start is past the end.
  std::optional<std::string_view> window;
};

/// Where `needle` occurs without overlap, at most `limit` times (any number if negative), in the order found. An empty
/// needle occurs around every character.
std::vector<std::size_t> occurrences(const Call& call, std::string_view text, std::string_view needle,
                                     std::int64_t limit, bool from_right = false) {
  std::vector<std::size_t> found;
  const std::size_t stride = std::max<std::size_t>(needle.size(), 1);
  std::size_t position = from_right ? find_last_text(text, needle) : find_text(text, needle);
  while (position != kNotFound && std::ssize(found) != limit) {
    call.runtime.spend(1);
    if (is_boundary(text, position)) found.push_back(position);
    if (from_right && position < stride) break;
    position =
        from_right ? find_last_text(text, needle, position - stride) : find_text(text, needle, position + stride);
  }
  return found;
}

Value string_count(Call& call) {
  const Search search(call);
  return Value::integer(search.window ? std::ssize(occurrences(call, *search.window, search.needle, -1)) : 0);
}

Value string_index(Call& call, bool from_right) {
  const std::int64_t position = Search(call).find(from_right);
  if (position < 0) fail("substring not found");
  return Value::integer(position);
}

Value string_has_affix(Call& call, bool suffix) {
  const Search search(call, kBytesComparedPerStep);
  return Value::boolean(search.window &&
                        (suffix ? search.window->ends_with(search.needle) : search.window->starts_with(search.needle)));
}

Value string_remove_affix(Call& call, bool suffix) {
  std::string_view text = self(call, kBytesComparedPerStep);
  const std::string_view affix = required_positional(call, 0).string_or_empty();
  if (suffix && text.ends_with(affix)) text.remove_suffix(affix.size());
  if (!suffix && text.starts_with(affix)) text.remove_prefix(affix.size());
  return Value::borrowed(text);
}

Value string_replace(Call& call) {
  const std::string_view text = self(call, kBytesSearchedPerStep);
  const std::string_view old = required_positional(call, 0).string_or_empty();
  const std::string_view replacement = required_positional(call, 1).string_or_empty();
  const Value limit = positional(call, 2);
  const std::vector<std::size_t> found = occurrences(call, text, old, limit.is_nullish() ? -1 : loose_int(limit));
  if (found.empty()) return call.receiver;
  check_output_size(text.size() + found.size() * replacement.size());
  std::string out;
  std::size_t copied = 0;
  for (const std::size_t position : found) {
    out.append(text, copied, position - copied).append(replacement);
    copied = position + old.size();
  }
  return call.string(out.append(text, copied));
}

std::vector<std::string_view> split_at_spaces(std::string_view text, std::int64_t limit, bool from_right) {
  std::vector<std::string_view> pieces;
  while (true) {
    text = from_right ? text.substr(0, text.find_last_not_of(kAsciiSpace) + 1)
                      : text.substr(std::min(text.find_first_not_of(kAsciiSpace), text.size()));
    if (text.empty()) break;
    check_output_size(pieces.size() * sizeof(Slot));
    const std::size_t gap = from_right ? text.find_last_of(kAsciiSpace) : text.find_first_of(kAsciiSpace);
    if (gap == kNotFound || std::ssize(pieces) == limit) {
      pieces.push_back(text);
      break;
    }
    pieces.push_back(from_right ? text.substr(gap + 1) : text.substr(0, gap));
    text = from_right ? text.substr(0, gap) : text.substr(gap);
  }
  if (from_right) std::reverse(pieces.begin(), pieces.end());
  return pieces;
}

Value string_split(Call& call, bool from_right) {
  const std::string_view text = self(call, kBytesSearchedPerStep);
  const Value separator = call.arg(0, "sep").value_or(Value());
  const Value most = call.arg(1, "maxsplit").value_or(Value());
  const std::int64_t limit = most.is_nullish() ? -1 : loose_int(most);
  ListBuilder list(call);
  if (separator.is_nullish()) {
    call.runtime.spend(text.size() / kBytesDecodedPerStep);
    for (const std::string_view piece : split_at_spaces(text, limit, from_right)) list.add_borrowed(piece);
    return list.value();
  }
  std::vector<std::size_t> cuts = occurrences(call, text, separator.string_or_empty(), limit, from_right);
  if (from_right) std::reverse(cuts.begin(), cuts.end());
  std::size_t start = 0;
  for (const std::size_t cut : cuts) {
    list.add_borrowed(text.substr(start, cut - start));
    start = cut + separator.string_or_empty().size();
  }
  list.add_borrowed(text.substr(start));
  return list.value();
}

Value string_splitlines(Call& call) {
  const bool keep_ends = flag_argument(call, 0, "keepends");
  ListBuilder list(call);
  for (std::string_view rest = self(call); !rest.empty();) {
    const std::size_t end = std::min(rest.find_first_of("\r\n"), rest.size());
    const std::size_t next = std::min(end + (rest.substr(end).starts_with("\r\n") ? 2 : 1), rest.size());
    list.add_borrowed(rest.substr(0, keep_ends ? next : end));
    rest.remove_prefix(next);
  }
  return list.value();
}

Value string_strip(Call& call, bool left, bool right) {
  const std::string_view text = self(call);
  const Value set = positional(call, 0);
  call.runtime.spend(text.size() * (set.string_or_empty().size() / kBytesScannedPerStep));
  std::size_t begin = left ? kNotFound : 0;
  std::size_t end = right ? 0 : text.size();
  for (std::size_t position = 0; position < text.size();) {
    const std::size_t start = position;
    const char32_t c = next_code_point(text, position);
    if (set.is_nullish() ? is_white_space(c)
                         : has_substring(set.string_or_empty(), text.substr(start, position - start))) {
      continue;
    }
    begin = std::min(begin, start);
    end = std::max(end, position);
  }
  return Value::borrowed(begin < end ? text.substr(begin, end - begin) : "");
}

Value string_join(Call& call) {
  const std::vector<Slot> slots = iterate(call, required_positional(call, 0));
  std::string out;
  for (const Slot& slot : slots) {
    if (&slot != slots.data()) out += call.receiver.as_string();
    if (!slot.value.is_string()) pay_for_output(call.heap, slot.value);
    append_text(out, slot.value);
  }
  return call.string(out);
}

Value string_chars(Call& call) {
  ListBuilder list(call);
  for (const Slot& slot : iterate(call, call.receiver, count_code_points(self(call)))) list.add(slot);
  return list.value();
}

Value string_capitalize(Call& call) {
  const std::string_view text = self(call);
  std::string out;
  std::size_t rest = 0;
  if (!text.empty()) append_uppercase(out, next_code_point(text, rest));
  return call.string(out + lowercase(text.substr(rest)));
}

bool is_capital(char32_t c) { return is_uppercase(c) || is_titlecase(c); }

Value string_title(Call& call) {
  const std::string_view text = self(call);
  std::string out;
  bool in_word = false;
  for (std::size_t position = 0; position < text.size();) {
    const char32_t c = next_code_point(text, position);
    if (is_lowercase(c) && !in_word) {
      append_titlecase(out, c);
    } else if (is_capital(c) && in_word) {
      append_lowercase(out, c);
    } else {
      append_code_point(out, c);
    }
    in_word = is_lowercase(c) || is_capital(c);
  }
  return call.string(out);
}

template <typename Test>
bool any_character(std::string_view text, Test test) {
  for (std::size_t position = 0; position < text.size();) {
    if (test(next_code_point(text, position))) return true;
  }
  return false;
}

Value string_consists_of(Call& call, bool (*test)(char32_t)) {
  const std::string_view text = self(call);
  return Value::boolean(!text.empty() && !any_character(text, [&](char32_t c) { return !test(c); }));
}

Value string_has_case(Call& call, bool (*wanted)(char32_t), bool (*opposite)(char32_t)) {
  return Value::boolean(any_character(self(call), wanted) && !any_character(self(call), opposite));
}

Value string_istitle(Call& call) {
  bool has_word = false;
  bool in_word = false;
  const bool miscased = any_character(self(call), [&](char32_t c) {
    const bool wrong = in_word ? is_capital(c) : is_lowercase(c);
    in_word = is_capital(c) || is_lowercase(c);
    has_word = has_word || in_word;
    return wrong;
  });
  return Value::boolean(has_word && !miscased);
}

bool is_alphanumeric(char32_t c) { return is_alphabetic(c) || is_numeric(c); }

bool is_digit_or_superscript(char32_t c) {
  return std::u32string_view(U"0123456789⁰¹²³⁴⁵⁶⁷⁸⁹").find(c) != std::u32string_view::npos;
}

bool is_space_or_separator(char32_t c) { return is_white_space(c) || (c >= 0x1C && c <= 0x1F); }

constexpr std::string_view kSearchType = "(sub: str, start?: int, end?: int) -> int";
constexpr std::string_view kAffixType = "(val: str, start?: int, end?: int) -> bool";
constexpr std::string_view kSplitType = "(sep?: str, maxsplit?: int) -> [str]";

constexpr auto kStringMethods = std::to_array<LibraryEntry>({
    {{"format", format_method}, "(...) -> str"},
    {{"join", string_join}, "(iter: [any]) -> str"},
    {{"replace", string_replace}, "(old: str, new: str, count?: int) -> str"},
    {{"split", [](Call& c) { return string_split(c, false); }}, kSplitType},
    {{"rsplit", [](Call& c) { return string_split(c, true); }}, kSplitType},
    {{"splitlines", string_splitlines}, "(keepends?: bool) -> [str]"},
    {{"startswith", [](Call& c) { return string_has_affix(c, false); }}, kAffixType},
    {{"endswith", [](Call& c) { return string_has_affix(c, true); }}, kAffixType},
    {{"removeprefix", [](Call& c) { return string_remove_affix(c, false); }}, "(prefix: str) -> str"},
    {{"removesuffix", [](Call& c) { return string_remove_affix(c, true); }}, "(suffix: str) -> str"},
    {{"lower", [](Call& c) { return c.string(lowercase(self(c))); }}, "() -> str"},
    {{"upper", [](Call& c) { return c.string(uppercase(self(c))); }}, "() -> str"},
    {{"capitalize", string_capitalize}, "() -> str"},
    {{"title", string_title}, "() -> str"},
    {{"strip", [](Call& c) { return string_strip(c, true, true); }}, "(chars?: str) -> str"},
    {{"lstrip", [](Call& c) { return string_strip(c, true, false); }}, "(chars?: str) -> str"},
    {{"rstrip", [](Call& c) { return string_strip(c, false, true); }}, "(chars?: str) -> str"},
    {{"chars", string_chars}, "() -> [str]"},
    {{"count", string_count}, kSearchType},
    {{"find", [](Call& c) { return Value::integer(Search(c).find(false)); }}, kSearchType},
    {{"rfind", [](Call& c) { return Value::integer(Search(c).find(true)); }}, kSearchType},
    {{"index", [](Call& c) { return string_index(c, false); }}, kSearchType},
    {{"rindex", [](Call& c) { return string_index(c, true); }}, kSearchType},
    {{"isalpha", [](Call& c) { return string_consists_of(c, is_alphabetic); }}, "() -> bool"},
    {{"isalnum", [](Call& c) { return string_consists_of(c, is_alphanumeric); }}, "() -> bool"},
    {{"isdigit", [](Call& c) { return string_consists_of(c, is_digit_or_superscript); }}, "() -> bool"},
    {{"isspace", [](Call& c) { return string_consists_of(c, is_space_or_separator); }}, "() -> bool"},
    {{"islower", [](Call& c) { return string_has_case(c, is_lowercase, is_uppercase); }}, "() -> bool"},
    {{"isupper", [](Call& c) { return string_has_case(c, is_uppercase, is_lowercase); }}, "() -> bool"},
    {{"istitle", string_istitle}, "() -> bool"},
});

}  // namespace

Table string_methods() { return kStringMethods; }

}  // namespace crosscheck::kcl::stdlib
