#include "kcl/stdlib/letters.h"

#include <utf8proc.h>

#include <array>

#include "base/unicode.h"

namespace crosscheck::kcl::stdlib {
namespace {

utf8proc_int32_t code_of(char32_t c) { return static_cast<utf8proc_int32_t>(c); }

utf8proc_category_t category_of(char32_t c) { return utf8proc_category(code_of(c)); }

bool is_cased(char32_t c) { return is_lowercase(c) || is_uppercase(c) || is_titlecase(c); }

/// Characters whose capital form is several characters are those that fold to several.
void append_capital(std::string& out, char32_t c, bool title) {
  std::array<utf8proc_int32_t, 4> folded{code_of(c)};
  const bool expands = c >= 0x80 && category_of(c) == UTF8PROC_CATEGORY_LL;
  const utf8proc_ssize_t count =
      expands ? utf8proc_decompose_char(code_of(c), folded.data(), folded.size(), UTF8PROC_CASEFOLD, nullptr) : 1;
  if (count <= 1) folded[0] = code_of(c);
  for (std::size_t i = 0; i == 0 || static_cast<utf8proc_ssize_t>(i) < count; ++i) {
    const utf8proc_int32_t part = folded.at(i);
    append_code_point(out, static_cast<char32_t>(!title   ? utf8proc_toupper(part)
                                                 : i == 0 ? utf8proc_totitle(part)
                                                          : part));
  }
}

}  // namespace

bool is_alphabetic(char32_t c) {
  const utf8proc_category_t category = category_of(c);
  return (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO) || category == UTF8PROC_CATEGORY_NL ||
         category == UTF8PROC_CATEGORY_MC || is_cased(c);
}

bool is_numeric(char32_t c) { return category_of(c) >= UTF8PROC_CATEGORY_ND && category_of(c) <= UTF8PROC_CATEGORY_NO; }

bool is_lowercase(char32_t c) {
  return category_of(c) == UTF8PROC_CATEGORY_LL || utf8proc_islower(code_of(c)) != 0 || c == U'ª' || c == U'º';
}

bool is_uppercase(char32_t c) { return category_of(c) == UTF8PROC_CATEGORY_LU || utf8proc_isupper(code_of(c)) != 0; }

bool is_titlecase(char32_t c) { return category_of(c) == UTF8PROC_CATEGORY_LT; }

bool is_white_space(char32_t c) {
  return (c >= '\t' && c <= '\r') || c == 0x85 ||
         (category_of(c) >= UTF8PROC_CATEGORY_ZS && category_of(c) <= UTF8PROC_CATEGORY_ZP);
}

void append_uppercase(std::string& out, char32_t c) { append_capital(out, c, false); }

void append_titlecase(std::string& out, char32_t c) { append_capital(out, c, true); }

void append_lowercase(std::string& out, char32_t c) {
  append_code_point(out, static_cast<char32_t>(utf8proc_tolower(code_of(c))));
  if (c == U'İ') append_code_point(out, U'\u0307');
}

std::string uppercase(std::string_view text) {
  std::string out;
  for (std::size_t position = 0; position < text.size();) append_uppercase(out, next_code_point(text, position));
  return out;
}

std::string lowercase(std::string_view text) {
  std::string out;
  char32_t previous = 0;
  for (std::size_t position = 0; position < text.size();) {
    const char32_t c = next_code_point(text, position);
    std::size_t ahead = position;
    const bool final_sigma =
        c == U'Σ' && is_cased(previous) && (ahead == text.size() || !is_cased(next_code_point(text, ahead)));
    append_lowercase(out, final_sigma ? U'ς' : c);
    previous = c;
  }
  return out;
}

}  // namespace crosscheck::kcl::stdlib
