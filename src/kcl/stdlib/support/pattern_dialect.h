#pragma once

#include <string>
#include <string_view>

namespace crosscheck::kcl::stdlib {

/// A pattern that means the same to RE2 (if it accepts it) and to PCRE2.
struct PortablePattern {
  std::string text;
  /// It has `\w`, `\d`, `\s` or `\b`, which RE2 reads as ASCII only.
  bool has_unicode_classes = false;
};

/// Translates from Rust's dialect. Fails for what Rust refuses and the other two would accept, and throws LimitError
/// for set operations in a class, which neither has.
PortablePattern to_portable_pattern(std::string_view pattern);

}  // namespace crosscheck::kcl::stdlib
