#include "base/base32.h"

#include <array>

#include "base/text.h"
#include "base/unicode.h"
#include "kcl/stdlib/arguments.h"
#include "kcl/stdlib/tables.h"

namespace crosscheck::kcl::stdlib {
namespace {

Value decode_base32(Call& call) {
  const std::optional<std::string> bytes = base32_decode(to_upper_ascii(text_argument(call, 0, "value")));
  if (!bytes) fail("the text is not base32");
  return is_valid_utf8(*bytes) ? call.string(*bytes) : Value::none();
}

constexpr auto kBase32Module = std::to_array<LibraryEntry>({
    {{"encode", [](Call& c) { return c.string(base32_encode(text_argument(c, 0, "value"))); }}, "(value: str) -> str"},
    {{"decode", decode_base32}, "(value: str) -> str"},
});

}  // namespace

Table base32_module() { return kBase32Module; }

}  // namespace crosscheck::kcl::stdlib
