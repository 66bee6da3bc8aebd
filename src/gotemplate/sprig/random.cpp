#include <algorithm>

#include "base/encoding.h"
#include "base/error.h"
#include "base/uuid.h"
#include "gotemplate/literals.h"
#include "gotemplate/sprig/topics.h"

namespace crosscheck::gotemplate::sprig {
namespace {

/// Bytes from the ranges, each given by its first and last.
std::string random_text(Call& call, std::string_view ranges) {
  std::string alphabet;
  for (std::size_t i = 0; i < ranges.size(); i += 2) {
    for (int c = static_cast<unsigned char>(ranges[i]); c <= static_cast<unsigned char>(ranges[i + 1]); ++c) {
      alphabet += static_cast<char>(c);
    }
  }
  const auto count = static_cast<std::size_t>(std::max<std::int64_t>(call.integer(0), 0));
  check_text_size(count);
  std::string text(count, ' ');
  for (char& c : text) c = alphabet[call.execution.random() % alphabet.size()];
  return text;
}

Value random_integer(Call& call) {
  if (call.integer(1) <= call.integer(0)) throw Error("the upper bound must be above the lower one");
  const auto least = static_cast<std::uint64_t>(call.integer(0));
  const std::uint64_t span = static_cast<std::uint64_t>(call.integer(1)) - least;
  return Value::integer(static_cast<std::int64_t>(least + call.execution.random() % span));
}

Value shuffled(Call& call) {
  std::u32string runes = to_runes(call.str(0));
  for (std::size_t i = runes.size(); i > 1; --i) std::swap(runes[i - 1], runes[call.execution.random() % i]);
  return from_runes(runes);
}

Value random_uuid(Call& call) {
  const std::uint64_t high = call.execution.random();
  return uuid_from_bits(high, call.execution.random());
}

}  // namespace

void add_random(Functions& functions) {
  const std::initializer_list<Definition> definitions = {
      {"randAlphaNum", "i", [](Call& c) -> Value { return random_text(c, "09AZaz"); }},
      {"randAlpha", "i", [](Call& c) -> Value { return random_text(c, "AZaz"); }},
      {"randNumeric", "i", [](Call& c) -> Value { return random_text(c, "09"); }},
      {"randAscii", "i", [](Call& c) -> Value { return random_text(c, " ~"); }},
      {"randBytes", "i",
       [](Call& c) -> Value {
         return base64_encode(random_text(c, {"\0\xFF", 2}));
       }},
      {"randInt", "ii", random_integer},
      {"shuffle", "s", shuffled},
      {"uuidv4", "", random_uuid},
  };
  add(functions, definitions);
}

}  // namespace crosscheck::gotemplate::sprig
