// The types of plain scalars, as Kubernetes' Go parser resolves them.

#include <algorithm>
#include <charconv>
#include <limits>

#include "base/text.h"
#include "doc/yaml.h"
#include "doc/yaml_block.h"

namespace crosscheck::doc {
namespace {

constexpr std::size_t kLongestWord = 5;

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), text) != words.end();
}

std::optional<Value> resolve_word(std::string_view text, bool yaml_1_1) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (is_one_of(text, {"", "~", "null", "Null", "NULL"})) return Value();
  if (is_one_of(text, {"true", "True", "TRUE"})) return Value(true);
  if (is_one_of(text, {"false", "False", "FALSE"})) return Value(false);
  if (yaml_1_1 && is_one_of(text, {"y", "Y", "yes", "Yes", "YES", "on", "On", "ON"})) return Value(true);
  if (yaml_1_1 && is_one_of(text, {"n", "N", "no", "No", "NO", "off", "Off", "OFF"})) return Value(false);
  if (is_one_of(text, {".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF"})) return Value(kInfinity);
  if (is_one_of(text, {"-.inf", "-.Inf", "-.INF"})) return Value(-kInfinity);
  if (is_one_of(text, {".nan", ".NaN", ".NAN"})) return Value(std::numeric_limits<double>::quiet_NaN());
  return std::nullopt;
}

std::optional<Value> resolve_integer(std::string_view digits, bool negative, bool yaml_1_1) {
  int base = 10;
  if (digits.size() > 1 && digits[0] == '0') {
    const std::size_t prefix = std::string_view("bBoOxX").find(digits[1]);
    constexpr int kBases[] = {2, 8, 16};
    if (prefix != std::string_view::npos) {
      base = kBases[prefix / 2];
      digits.remove_prefix(2);
    } else if (yaml_1_1) {
      base = 8;
    }
  }
  std::uint64_t magnitude = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), magnitude, base);
  if (error != std::errc() || end != digits.data() + digits.size()) return std::nullopt;
  constexpr std::uint64_t kLargest = std::numeric_limits<std::int64_t>::max();
  if (magnitude > kLargest + (negative ? 1 : 0)) return Value(static_cast<double>(magnitude) * (negative ? -1 : 1));
  return Value(static_cast<std::int64_t>(negative ? 0 - magnitude : magnitude));
}

std::optional<Value> resolve_number(std::string_view text, bool yaml_1_1) {
  std::string without_separators;
  if (yaml_1_1 && text[0] != '.' && has_substring(text, "_")) {
    without_separators = replace_all(text, "_", "");
    text = without_separators;
  }
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text.empty() || (text[0] != '.' && (text[0] < '0' || text[0] > '9'))) return std::nullopt;
  if (std::optional<Value> whole = resolve_integer(text, negative, yaml_1_1)) return whole;
  const std::optional<double> number = parse_double(text);
  if (!number) return std::nullopt;
  return Value(negative ? -*number : *number);
}

}  // namespace

bool plain_scalar_is_string(std::string_view text) {
  if (text.empty() || text[0] < 'A') return false;
  switch (text[0] | 0x20) {
    case 'f':
      return text.size() != kLongestWord;
    case 'n':
      return text.size() > 4 || text == "name";
    case 'o':
    case 'y':
      return text.size() > 3;
    case 't':
      return text.size() != 4 || text == "type";
    default:
      return text[0] != '~';
  }
}

Value resolve_plain_scalar(std::string_view text, bool yaml_1_1) {
  if (plain_scalar_is_string(text)) return text;
  if (text.empty() || (text.size() <= kLongestWord && (text[0] < '0' || text[0] > '9'))) {
    if (std::optional<Value> word = resolve_word(text, yaml_1_1)) return *std::move(word);
  }
  if ((text[0] >= '0' && text[0] <= '9') || text[0] == '-' || text[0] == '+' || text[0] == '.') {
    if (std::optional<Value> number = resolve_number(text, yaml_1_1)) return *std::move(number);
  }
  return text;
}

}  // namespace crosscheck::doc
