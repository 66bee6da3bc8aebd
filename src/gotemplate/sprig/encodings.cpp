#include <fmt/core.h>

#include <algorithm>

#include "base/base32.h"
#include "base/digest.h"
#include "base/encoding.h"
#include "base/error.h"
#include "doc/json.h"
#include "gotemplate/sprig/topics.h"

namespace crosscheck::gotemplate::sprig {
namespace {

/// Sprig returns the decoder's complaint as the result.
Value complaint(std::string_view name, std::string_view text, std::string_view alphabet, std::size_t group) {
  std::size_t bad = text.find_first_not_of(alphabet);
  if (bad == std::string_view::npos) bad = text.size() - text.size() % group;
  return fmt::format("illegal {} data at input byte {}", name, bad);
}

Value decode_base64(Call& call) {
  if (std::optional<std::string> bytes = base64_decode(call.str(0))) return std::move(*bytes);
  return complaint("base64", call.str(0), "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/\r\n", 4);
}

Value decode_base32(Call& call) {
  std::optional<std::string> bytes = base32_decode(call.str(0));
  if (bytes && call.str(0).size() % 8 == 0) return std::move(*bytes);
  return complaint("base32", call.str(0), "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", 8);
}

Value adler32(Call& call) {
  constexpr std::uint32_t kModulus = 65521;
  std::uint32_t low = 1;
  std::uint32_t high = 0;
  for (const char byte : call.str(0)) {
    low = (low + static_cast<unsigned char>(byte)) % kModulus;
    high = (high + low) % kModulus;
  }
  return std::to_string(high << 16U | low);
}

Value encode_json(const Call& call, int indent, bool escape_html) {
  return doc::to_json(call[0].to_document(), {.indent = indent, .escape_html = escape_html});
}

/// Go reads every JSON number as a float.
Value with_float_numbers(Execution& execution, const doc::Value& json) {
  execution.spend(4);
  if (json.is_number()) return json.as_double();
  List items;
  Map entries;
  for (const doc::Value& item : json.items()) items.push_back(with_float_numbers(execution, item));
  for (const auto& [key, item] : json.entries()) entries.emplace(key, with_float_numbers(execution, item));
  return json.is_list() ? Value::list(std::move(items)) : json.is_map() ? Value::map(std::move(entries)) : Value(json);
}

/// The parsed document takes memory before any of it is converted.
const std::string& json_to_decode(const Call& call) {
  call.execution.spend(call.str(0).size() / 2);
  return call.str(0);
}

Value decode_json_or_nothing(Call& call) {
  return with_float_numbers(call.execution, doc::try_parse_json(json_to_decode(call)).value_or(doc::Value()));
}

}  // namespace

void add_encodings(Functions& functions) {
  const std::initializer_list<Definition> definitions = {
      {"b64enc", "s", [](Call& c) -> Value { return base64_encode(c.str(0)); }},
      {"b64dec", "s", decode_base64},
      {"b32enc", "s", [](Call& c) -> Value { return base32_encode(c.str(0)); }},
      {"b32dec", "s", decode_base32},
      {"sha1sum", "s", [](Call& c) -> Value { return hex_digest(Digest::kSha1, c.str(0)); }},
      {"sha256sum", "s", [](Call& c) -> Value { return hex_digest(Digest::kSha256, c.str(0)); }},
      {"sha512sum", "s", [](Call& c) -> Value { return hex_digest(Digest::kSha512, c.str(0)); }},
      {"adler32sum", "s", adler32},
      {"toJson", "a", [](Call& c) -> Value { return encode_json(c, 0, true); }, "mustToJson"},
      {"toPrettyJson", "a", [](Call& c) -> Value { return encode_json(c, 2, true); }, "mustToPrettyJson"},
      {"toRawJson", "a", [](Call& c) -> Value { return encode_json(c, 0, false); }, "mustToRawJson"},
      {"fromJson", "s", decode_json_or_nothing},
      {"mustFromJson", "s",
       [](Call& c) -> Value { return with_float_numbers(c.execution, doc::parse_json(json_to_decode(c))); }},
  };
  add(functions, definitions);
}

}  // namespace crosscheck::gotemplate::sprig
