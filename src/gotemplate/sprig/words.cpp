#include <algorithm>

#include "gotemplate/literals.h"
#include "gotemplate/sprig/topics.h"

namespace crosscheck::gotemplate::sprig {
namespace {

/// Replaces each character, given the one before it (a space at the start). Zero removes it.
Value recased(const Call& call, char32_t (*change)(char32_t previous, char32_t c)) {
  std::u32string out;
  char32_t previous = ' ';
  for (const char32_t c : to_runes(call.str(0))) {
    if (const char32_t changed = change(previous, c); changed != 0 || c == 0) out += changed;
    previous = c;
  }
  return from_runes(out);
}

char32_t title_case(char32_t previous, char32_t c) {
  const bool in_word =
      previous < 0x80 ? is_letter(previous) || is_digit(previous) || previous == '_' : !is_space(previous);
  return in_word ? c : to_upper(c);
}

char32_t untitle_case(char32_t previous, char32_t c) { return is_space(previous) ? to_lower(c) : c; }
char32_t swapped_case(char32_t /*previous*/, char32_t c) { return is_lower(c) ? to_upper(c) : to_lower(c); }
char32_t initial_only(char32_t previous, char32_t c) { return is_space(previous) && !is_space(c) ? c : 0; }
char32_t unless_space(char32_t /*previous*/, char32_t c) { return is_space(c) ? 0 : c; }

bool is_connector(char32_t c) { return c == '-' || c == '_' || is_space(c); }

/// Drops one connector before each word. Capitals that start a word are lowered after the first.
Value pascal_case(Call& call) {
  const std::u32string runes = to_runes(call.str(0));
  std::u32string out;
  bool in_capitals = false;
  bool seen_word = false;
  for (std::size_t i = 0; i < runes.size(); ++i) {
    const char32_t c = runes[i];
    if (is_connector(c)) {
      out += c;
    } else if (!seen_word || is_connector(runes[i - 1])) {
      if (seen_word) out.pop_back();
      out += to_upper(c);
      in_capitals = is_upper(c);
      seen_word = true;
    } else {
      in_capitals = in_capitals && is_upper(c);
      out += in_capitals ? to_lower(c) : c;
    }
  }
  if (!seen_word && !out.empty()) out += out.back();
  return from_runes(out);
}

enum class WordKind : std::uint8_t { kEnd, kNumber, kCapitalised, kLetters, kConnector, kPunctuation, kOther };

struct Word {
  WordKind kind = WordKind::kEnd;
  std::u32string_view text;
};

WordKind kind_of_rune(char32_t c) {
  if (is_connector(c)) return WordKind::kConnector;
  if (is_punctuation(c)) return WordKind::kPunctuation;
  if (is_upper(c)) return WordKind::kCapitalised;
  const bool ideograph = (c >= 0x3400 && c <= 0x9FCC) || (c >= 0x20000 && c <= 0x2B81D);
  if (is_letter(c) && !ideograph) return WordKind::kLetters;
  return is_digit(c) ? WordKind::kNumber : WordKind::kOther;
}

/// `HTTPServer2` is `HTTP`, `Server` and `2`. The list ends in a kEnd.
std::vector<Word> words_of(std::u32string_view runes) {
  std::vector<Word> words;
  while (!runes.empty()) {
    const WordKind kind = kind_of_rune(runes[0]);
    const auto is = [&](std::size_t i, WordKind wanted) {
      return i < runes.size() &&
             (wanted == WordKind::kPunctuation ? is_punctuation(runes[i]) : kind_of_rune(runes[i]) == wanted);
    };
    std::size_t end = 1;
    while (is(end, kind)) ++end;
    if (kind == WordKind::kCapitalised && end > 1 && is(end, WordKind::kLetters)) {
      --end;
    } else if (kind == WordKind::kCapitalised) {
      while (is(end, WordKind::kLetters)) ++end;
    }
    words.push_back({kind, runes.substr(0, end)});
    runes.remove_prefix(end);
  }
  words.emplace_back();
  return words;
}

/// A number joins the lower-case letters after it, or else the word before it: `http_2xx`, `bld4_floor`.
Value connected_case(Call& call, char32_t connector) {
  const std::u32string runes = to_runes(call.str(0));
  const std::vector<Word> words = words_of(runes);
  const auto separates = [](WordKind k) {
    return k == WordKind::kConnector || k == WordKind::kPunctuation || k == WordKind::kEnd;
  };
  std::u32string out;
  bool after_number = false;
  for (std::size_t i = 0; i + 1 < words.size(); ++i) {
    const WordKind kind = words[i].kind;
    const WordKind next = words[i + 1].kind;
    for (const char32_t c : words[i].text) out += kind == WordKind::kConnector ? connector : to_lower(c);
    after_number = kind == WordKind::kNumber || (after_number && kind == WordKind::kLetters);
    const bool joins = after_number ? next == WordKind::kLetters || next == WordKind::kNumber
                                    : next == WordKind::kNumber && words[i + 2].kind != WordKind::kLetters;
    if (!joins && !separates(kind) && !separates(next)) out += connector;
  }
  return from_runes(out);
}

}  // namespace

void add_words(Functions& functions) {
  const std::initializer_list<Definition> definitions = {
      {"upper", "s",
       [](Call& c) -> Value { return recased(c, [](char32_t, char32_t rune) { return to_upper(rune); }); }},
      {"lower", "s",
       [](Call& c) -> Value { return recased(c, [](char32_t, char32_t rune) { return to_lower(rune); }); }},
      {"title", "s", [](Call& c) -> Value { return recased(c, title_case); }},
      {"untitle", "s", [](Call& c) -> Value { return recased(c, untitle_case); }},
      {"swapcase", "s", [](Call& c) -> Value { return recased(c, swapped_case); }},
      {"initials", "s", [](Call& c) -> Value { return recased(c, initial_only); }},
      {"nospace", "s", [](Call& c) -> Value { return recased(c, unless_space); }},
      {"camelcase", "s", pascal_case},
      {"snakecase", "s", [](Call& c) -> Value { return connected_case(c, '_'); }},
      {"kebabcase", "s", [](Call& c) -> Value { return connected_case(c, '-'); }},
  };
  add(functions, definitions);
}

}  // namespace crosscheck::gotemplate::sprig
