#include <array>

#include "base/encoding.h"
#include "base/unicode.h"
#include "kcl/stdlib/arguments.h"
#include "kcl/stdlib/tables.h"

namespace crosscheck::kcl::stdlib {
namespace {

/// Padding may be missing, but line breaks and stray bits in the last character are refused.
Value decode_base64(Call& call) {
  std::string text(text_argument(call, 0, "value"));
  text.resize((text.size() + 3) / 4 * 4, '=');
  const std::optional<std::string> bytes = base64_decode(text);
  if (!bytes || base64_encode(*bytes) != text) fail("the text is not base64");
  if (!is_valid_utf8(*bytes)) fail("the decoded bytes are not UTF-8");
  return call.string(*bytes);
}

constexpr auto kBase64Module = std::to_array<LibraryEntry>({
    {{"encode", [](Call& c) { return c.string(base64_encode(text_argument(c, 0, "value"))); }},
     "(value: str, encoding?: str) -> str"},
    {{"decode", decode_base64}, "(value: str) -> str"},
});

}  // namespace

Table base64_module() { return kBase64Module; }

}  // namespace crosscheck::kcl::stdlib
