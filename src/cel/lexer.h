#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace crosscheck::cel {

enum class TokenKind : uint8_t { kEnd, kSymbol, kName, kQuotedName, kInt, kUint, kDouble, kString, kBytes };

struct Token {
  TokenKind kind = TokenKind::kEnd;
  size_t offset = 0;
  /// The spelling; for strings, bytes and quoted names, the contents with escapes resolved.
  std::string text;
};

/// The tokens of `source`, ending with `kEnd`. Throws `SourceFault`.
std::vector<Token> tokenize(std::string_view source);

}  // namespace crosscheck::cel
