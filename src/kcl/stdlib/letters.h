#pragma once

// Unicode classes and case, as Rust's standard library has them.

#include <string>
#include <string_view>

namespace crosscheck::kcl::stdlib {

bool is_alphabetic(char32_t c);
bool is_numeric(char32_t c);
bool is_lowercase(char32_t c);
bool is_uppercase(char32_t c);
bool is_titlecase(char32_t c);
bool is_white_space(char32_t c);

/// One character may become several: `ß` is `SS` in upper case and `Ss` in title case.
void append_uppercase(std::string& out, char32_t c);
void append_lowercase(std::string& out, char32_t c);
void append_titlecase(std::string& out, char32_t c);

std::string uppercase(std::string_view text);
/// A capital sigma that ends a word becomes `ς`.
std::string lowercase(std::string_view text);

}  // namespace crosscheck::kcl::stdlib
