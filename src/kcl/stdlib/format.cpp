#include "kcl/stdlib/format.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "base/unicode.h"
#include "kcl/output/numbers.h"
#include "kcl/output/plan.h"
#include "kcl/output/text.h"
#include "kcl/stdlib/arguments.h"

namespace crosscheck::kcl::stdlib {
namespace {

/// Rust refuses more.
constexpr std::size_t kMaxFieldWidth = 1'000'000;
constexpr std::size_t kMaxFloatPrecision = 65535;

bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

/// `[[fill]align][sign][#][0][width][grouping][.precision][type]`. An absent character is zero.
struct FormatSpec {
  explicit FormatSpec(std::string_view text) {
    const auto take = [&](std::string_view set) {
      const char c = !text.empty() && is_one_of(text[0], set) ? text[0] : '\0';
      if (c != 0) text.remove_prefix(1);
      return c;
    };
    const auto take_number = [&]() -> std::optional<std::size_t> {
      const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
      if (digits.empty()) return std::nullopt;
      text.remove_prefix(digits.size());
      const auto number = static_cast<std::size_t>(parse_int(digits).value_or(INT64_MAX));
      if (number > kMaxFieldWidth) {
        throw LimitError(fmt::format("a width or precision in a format is over the limit of {}", kMaxFieldWidth));
      }
      return number;
    };
    if (text.size() >= 2 && text[0] == '!' && is_one_of(text[1], "srab")) text.remove_prefix(2);
    std::size_t second = 0;
    if (!text.empty()) next_code_point(text, second);
    if (second < text.size() && is_one_of(text[second], "<>=^")) fill = text.substr(0, second);
    text.remove_prefix(fill.size());
    align = take("<>=^");
    sign = take("+- ");
    alternate = take("#") != 0;
    const bool zero = take("0") != 0;
    width = take_number().value_or(0);
    grouping = take(",_");
    const bool has_point = take(".") != 0;
    if (has_point) precision = take_number();
    type = take("sbcdoxXeEfFgGn%");
    if (!text.empty() || (has_point && !precision)) fail("Invalid format specifier");
    if (fill.empty() && zero && align == 0) align = '=';
    if (fill.empty()) fill = zero ? "0" : " ";
  }

  std::string_view fill;
  char align = 0;
  char sign = 0;
  bool alternate = false;
  std::size_t width = 0;
  char grouping = 0;
  std::optional<std::size_t> precision;
  char type = 0;
};

std::string padded(const FormatSpec& spec, char usual_align, const std::string& sign, std::string_view body) {
  const std::size_t size = sign.size() + count_code_points(body);
  const std::size_t missing = spec.width > size ? spec.width - size : 0;
  const char align = spec.align != 0 ? spec.align : usual_align;
  const std::size_t before = align == '<' ? 0 : align == '^' ? missing / 2 : missing;
  std::string out = align == '=' ? sign : "";
  for (std::size_t i = 0; i < before; ++i) out += spec.fill;
  out.append(align == '=' ? "" : sign).append(body);
  for (std::size_t i = before; i < missing; ++i) out += spec.fill;
  return out;
}

/// Groups whatever comes before the point, digit or not.
std::string grouped(const FormatSpec& spec, std::string digits) {
  if (spec.grouping == 0) return digits;
  if (spec.type != 0 && !is_one_of(spec.type, "boxXdnfF")) fail("Separators only valid for numbers!");
  const std::size_t size = is_one_of(spec.type, "boxX") ? 4 : 3;
  const std::size_t whole = std::min(digits.find('.'), digits.size());
  std::string out;
  for (std::size_t i = 0; i < whole; ++i) {
    if (i > 0 && (whole - i) % size == 0) out += spec.grouping;
    out += digits[i];
  }
  return out.append(digits, whole);
}

std::string signed_number(const FormatSpec& spec, bool negative, std::string_view body) {
  return padded(spec, '>', negative ? "-" : is_one_of(spec.sign, "+ ") ? std::string(1, spec.sign) : "", body);
}

[[noreturn]] void refuse_code(char code, std::string_view type) {
  fail(fmt::format("Unknown format code '{}' for object of type '{}'", code, type));
}

std::string float_digits(const FormatSpec& spec, double size) {
  const std::size_t precision = spec.precision.value_or(6);
  if (precision > kMaxFloatPrecision) fail("the precision is too large");
  if (is_one_of(spec.type, "fF")) return fmt::format("{:.{}f}", size, precision);
  if (is_one_of(spec.type, "eE")) return fmt::format("{:.{}e}", size, precision);
  if (is_one_of(spec.type, "gG")) return fmt::format("{:.{}g}", size, std::max<std::size_t>(precision, 1));
  if (spec.type == '%') return fmt::format("{:.{}f}%", size * 100, precision);
  if (spec.type != 0) refuse_code(spec.type, "float");
  if (!std::isfinite(size)) return std::isnan(size) ? "nan" : "inf";
  const ShortestDecimal decimal(size);
  if (decimal.point > -4 && decimal.point <= 16) return decimal.positional();
  return fmt::format("{}e{:+03}", decimal.mantissa(), decimal.point - 1);
}

std::string format_float(const FormatSpec& spec, double number) {
  const std::string digits = float_digits(spec, std::fabs(number));
  return signed_number(spec, std::signbit(number) && !std::isnan(number),
                       grouped(spec, is_one_of(spec.type, "EFG") ? to_upper_ascii(digits) : digits));
}

/// With a float's type code, the engine signs and groups the number twice: `{:.1f}` of -3 is `--3.0`.
std::string format_int(const FormatSpec& spec, std::int64_t number) {
  if (is_one_of(spec.type, "scgG")) refuse_code(spec.type, "int");
  const std::uint64_t size = number < 0 ? 0 - static_cast<std::uint64_t>(number) : static_cast<std::uint64_t>(number);
  const bool has_radix = is_one_of(spec.type, "boxX");
  const std::string digits = has_radix ? fmt::format(fmt::runtime(std::string("{:") + spec.type + "}"), size)
                             : is_one_of(spec.type, "eEfF%") ? format_float(spec, static_cast<double>(number))
                                                             : std::to_string(size);
  const std::string prefix = has_radix && spec.alternate ? std::string{'0', spec.type == 'X' ? 'x' : spec.type} : "";
  return signed_number(spec, number < 0, prefix + grouped(spec, digits));
}

std::string format_string(const FormatSpec& spec, std::string_view text) {
  if (spec.type != 0 && spec.type != 's') fail("Unknown format code for object of type 'str'");
  if (spec.sign != 0) fail("Sign not allowed in string format specifier");
  if (spec.alternate) fail("Alternate form (#) not allowed in string format specifier");
  if (spec.align == '=') fail("'=' alignment not allowed in string format specifier");
  std::size_t end = 0;
  for (std::size_t kept = 0; end < text.size() && kept != spec.precision; ++kept) next_code_point(text, end);
  return padded(spec, '<', "", text.substr(0, end));
}

class FieldFormatter {
 public:
  explicit FieldFormatter(const Call& call) : call_(call) {}

  /// `field` is what stands between the braces.
  void append(std::string& out, std::string_view field) {
    const std::size_t colon = std::min(field.find(':'), field.size());
    const std::string_view spec = field.substr(std::min(colon + 1, field.size()));
    const Value value = resolve(field.substr(0, std::min(colon, field.find('!'))));
    const std::size_t size_before = out.size();
    if (value.is_int()) {
      out += spec.empty() ? std::to_string(value.as_int()) : format_int(FormatSpec(spec), value.as_int());
    } else if (value.is_float()) {
      out += format_float(FormatSpec(spec), value.as_float());
    } else if (value.is_string() && !spec.empty() && switches(call_.runtime.version()).formats_strings) {
      out += format_string(FormatSpec(spec), value.as_string());
    } else {
      append_text(out, for_output(call_, value));
    }
    check_output_size(out.size());
    if (!spec.empty()) call_.runtime.spend((out.size() - size_before) / kBytesDecodedPerStep);
  }

 private:
  static std::optional<std::size_t> index_in(std::string_view text) {
    const std::optional<std::int64_t> index = text.starts_with('-') ? std::nullopt : parse_int(text);
    return index ? std::optional(static_cast<std::size_t>(*index)) : std::nullopt;
  }

  Value argument(std::string_view name) {
    const std::optional<std::size_t> index = name.empty() ? std::optional(next_automatic_++) : index_in(name);
    if (!index) {
      const std::optional<Value> value = call_.kwarg(name);
      if (!value) fail(fmt::format("keyword argument '{}' not found", name));
      return *value;
    }
    if (!name.empty() && next_automatic_ != 0) {
      fail("cannot switch from automatic field numbering to manual field specification");
    }
    if (*index >= call_.args.size()) fail("argument tuple index out of range");
    return call_.args[*index];
  }

  /// `0.name[1]`
  Value resolve(std::string_view path) {
    std::size_t position = std::min(path.find_first_of(".["), path.size());
    Value value = argument(path.substr(0, position));
    while (position < path.size()) {
      const bool bracket = path[position] == '[';
      const std::size_t end = std::min(path.find_first_of(bracket ? "]" : ".[", position + 1), path.size());
      const std::string_view key = path.substr(position + 1, end - position - 1);
      if (key.empty() || (bracket ? end == path.size() : path[position] != '.')) {
        fail(fmt::format("'{}' is not a valid field of a format", path));
      }
      const std::optional<std::size_t> index = bracket ? index_in(key) : std::nullopt;
      const Entry* entry = !index && value.is_config() ? value.as_dict().find(key) : nullptr;
      if (entry == nullptr && !(index && value.is_list() && *index < value.as_list().size())) {
        fail(fmt::format("the field '{}' of a format finds nothing at '{}'", path, key));
      }
      value = entry != nullptr ? entry->value : value.as_list()[*index];
      position = bracket ? end + 1 : end;
    }
    return value;
  }

  const Call& call_;
  std::size_t next_automatic_ = 0;
};

/// The `}` that closes the field opened at `open`. One pair of braces may stand inside.
std::size_t end_of_field(std::string_view text, std::size_t open) {
  int depth = 0;
  for (std::size_t i = open; text[open] == '{' && i < text.size() && depth <= 2; ++i) {
    if (text[i] == '{') ++depth;
    if (text[i] == '}' && --depth == 0) return i;
  }
  fail("format error: a brace is not matched; write {{ or }} for the brace itself");
}

}  // namespace

Value format_method(Call& call) {
  const std::string_view text = call.receiver.as_string();
  call.runtime.spend(text.size() / kBytesDecodedPerStep);
  FieldFormatter fields(call);
  std::string out;
  std::size_t position = 0;
  for (std::size_t brace = 0; (brace = text.find_first_of("{}", position)) != std::string_view::npos;) {
    out += text.substr(position, brace - position);
    if (brace + 1 < text.size() && text[brace + 1] == text[brace]) {
      out += text[brace];
      position = brace + 2;
    } else {
      position = end_of_field(text, brace) + 1;
      fields.append(out, text.substr(brace + 1, position - brace - 2));
    }
  }
  return call.string(out.append(text, position));
}

}  // namespace crosscheck::kcl::stdlib
