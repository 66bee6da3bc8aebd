#include "gotemplate/printf.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/encoding.h"
#include "base/text.h"
#include "base/unicode.h"
#include "gotemplate/function.h"
#include "gotemplate/literals.h"

namespace crosscheck::gotemplate {
namespace {

/// Go refuses a larger width or precision.
constexpr int kMaxFieldSize = 1'000'000;

struct Verb {
  char32_t letter = 'v';
  bool plus = false;
  bool minus = false;
  bool sharp = false;
  bool space = false;
  bool zero = false;
  int width = 0;
  /// Negative when there is none.
  int precision = -1;

  bool among(std::u32string_view letters) const { return letters.find(letter) != std::u32string_view::npos; }
  bool is_plain_decimal() const {
    return (letter == 'v' || letter == 'd') && !plus && !space && width == 0 && precision < 0;
  }
  /// `%#v`
  bool is_go_syntax() const { return sharp && letter == 'v'; }
};

std::string quoted_with(std::string_view text, char quote, bool ascii_only) {
  static constexpr std::u32string_view kControls = U"\a\b\f\n\r\t\v";
  std::string out(1, quote);
  for (std::size_t position = 0; position < text.size();) {
    const std::size_t start = position;
    const char32_t c = next_code_point(text, position);
    const auto code = static_cast<unsigned>(c);
    if (c == kReplacementCharacter && position - start != 3) {
      out += "\\x" + to_hex(text.substr(start, 1));
      position = start + 1;
    } else if (c == '\\' || c == static_cast<char32_t>(quote)) {
      out += {'\\', static_cast<char>(c)};
    } else if (is_printable(c) && (c < 0x80 || !ascii_only)) {
      append_code_point(out, c);
    } else if (const std::size_t known = kControls.find(c); known != std::u32string_view::npos) {
      out += {'\\', "abfnrtv"[known]};
    } else {
      out += c < 0x80      ? fmt::format("\\x{:02x}", code)
             : c <= 0xFFFF ? fmt::format("\\u{:04x}", code)
                           : fmt::format("\\U{:08x}", code);
    }
  }
  return out + quote;
}

/// Writes one operand.
class Printer {
 public:
  Printer(std::string& out, const Verb& verb) : out_(out), verb_(verb) {}

  void print(const Value& value, int depth = 0) {
    check_value_depth(depth);
    check_text_size(out_.size() + ++values_ * sizeof(Value));
    if (verb_.letter == 'T') return pad(value.type_name());
    if (!try_print(value, depth)) {
      out_ += "%!" + from_runes({&verb_.letter, 1}) + "(" + (value.is_absent() ? "" : value.type_name() + "=");
      Verb plain = verb_;
      plain.letter = 'v';
      Printer(out_, plain).print(value, depth);
      out_ += ')';
    }
  }

 private:
  bool try_print(const Value& value, int depth) {
    if (value.is_absent() && depth > 0) {
      out_ += verb_.is_go_syntax() ? "interface {}(nil)" : "<nil>";
    } else if (value.is_absent() || value.is_bool()) {
      if (!verb_.among(value.is_bool() ? U"vt" : U"v")) return false;
      pad(value.is_absent() ? "<nil>" : value.as_bool() ? "true" : "false");
    } else if (value.is_int()) {
      return integer(value.as_int());
    } else if (value.is_float()) {
      return floating(value.as_float());
    } else if (value.is_object()) {
      return string(value.as_object()->text());
    } else if (value.is_string() || (value.is_bytes() && verb_.among(U"sqxX"))) {
      return string(value.str());
    } else {
      collection(value, depth);
    }
    return true;
  }

  void collection(const Value& value, int depth) {
    const bool syntax = verb_.is_go_syntax();
    out_ += syntax ? value.type_name() + "{" : value.is_map() ? "map[" : "[";
    std::string_view separator;
    const auto item = [&](const Value& inner) {
      out_ += std::exchange(separator, syntax ? ", " : " ");
      print(inner, depth + 1);
    };
    for (const char byte : value.str()) item(Value::integer(static_cast<unsigned char>(byte), IntType::kByte));
    for (const Value& inner : value.items()) item(inner);
    for (const auto& [key, inner] : value.entries()) {
      item(key);
      out_ += ':';
      print(inner, depth + 1);
    }
    out_ += syntax ? '}' : ']';
  }

  void pad(std::string_view text, bool may_use_zeros = true) {
    const auto width = static_cast<std::size_t>(verb_.width);
    const std::size_t missing = width == 0 ? 0 : width - std::min(width, count_code_points(text));
    if (!verb_.minus) out_.append(missing, verb_.zero && may_use_zeros ? '0' : ' ');
    out_ += text;
    if (verb_.minus) out_.append(missing, ' ');
  }

  std::string sign(bool negative) const {
    return negative ? "-" : verb_.plus && verb_.letter != 'v' ? "+" : verb_.space ? " " : "";
  }

  /// Zeros go between the sign and the digits.
  void pad_number(const std::string& sign, std::string_view prefix, const std::string& digits, int least_digits) {
    if (least_digits < 0 && verb_.zero && !verb_.minus) least_digits = verb_.width - static_cast<int>(sign.size());
    const auto zeros = static_cast<std::size_t>(std::max(least_digits - static_cast<int>(digits.size()), 0));
    pad(sign + std::string(prefix) + std::string(zeros, '0') + digits, false);
  }

  bool integer(std::int64_t number) {
    if (verb_.is_plain_decimal()) {
      out_ += std::to_string(number);
    } else if (verb_.among(U"cq")) {
      const bool valid = number >= 0 && number <= 0x10FFFF && (number < 0xD800 || number >= 0xE000);
      const std::string character =
          from_runes(std::u32string(1, valid ? static_cast<char32_t>(number) : kReplacementCharacter));
      pad(verb_.letter == 'c' ? character : quoted_with(character, '\'', verb_.plus));
    } else if (verb_.letter == 'U') {
      pad(fmt::format("U+{:04X}", static_cast<std::uint64_t>(number)), false);
    } else if (verb_.among(U"vdboOxX")) {
      const std::uint64_t size =
          number < 0 ? 0 - static_cast<std::uint64_t>(number) : static_cast<std::uint64_t>(number);
      const char code = verb_.letter == 'v' ? 'd' : verb_.letter == 'O' ? 'o' : static_cast<char>(verb_.letter);
      const bool empty = size == 0 && verb_.precision == 0;
      const std::string digits = empty ? "" : fmt::format(fmt::runtime(std::string("{:") + code + "}"), size);
      const std::string prefix = verb_.letter == 'O'           ? "0o"
                                 : !verb_.sharp || code == 'd' ? ""
                                 : code == 'o'                 ? (size == 0 ? "" : "0")
                                                               : std::string{'0', code};
      pad_number(sign(number < 0), prefix, digits, verb_.precision);
    } else {
      return false;
    }
    return true;
  }

  bool floating(double number) {
    if (!verb_.among(U"veEfFgG")) return false;
    if (!std::isfinite(number)) {
      pad(go_format_float(number, 'g', -1), false);
      return true;
    }
    const char format = verb_.among(U"eE") ? 'e' : verb_.among(U"fF") ? 'f' : 'g';
    const std::string digits =
        go_format_float(std::fabs(number), format, verb_.precision < 0 && format != 'g' ? 6 : verb_.precision);
    pad_number(sign(std::signbit(number)), "", verb_.among(U"EG") ? to_upper_ascii(digits) : digits, -1);
    return true;
  }

  bool string(std::string_view text) {
    if (!verb_.among(U"vsqxX")) return false;
    if (verb_.among(U"xX")) {
      std::string digits;
      for (const char byte :
           text.substr(0, verb_.precision < 0 ? text.size() : static_cast<std::size_t>(verb_.precision))) {
        if (verb_.space && !digits.empty()) digits += ' ';
        if (verb_.sharp && (verb_.space || digits.empty())) digits += "0x";
        digits += to_hex({&byte, 1});
      }
      pad(verb_.letter == 'X' ? to_upper_ascii(digits) : digits);
      return true;
    }
    std::size_t end = verb_.precision < 0 ? text.size() : 0;
    for (int kept = 0; kept < verb_.precision && end < text.size(); ++kept) next_code_point(text, end);
    text = text.substr(0, end);
    const auto needs_escape = [](unsigned char c) { return c == '`' || c == 0x7F || (c < ' ' && c != '\t'); };
    if (verb_.letter == 'q' && verb_.sharp && std::none_of(text.begin(), text.end(), needs_escape)) {
      pad(fmt::format("`{}`", text));
    } else if (verb_.letter == 'q' || verb_.is_go_syntax()) {
      pad(go_quote(text, verb_.plus));
    } else {
      pad(text);
    }
    return true;
  }

  std::string& out_;
  const Verb& verb_;
  /// Each counts towards the size as it would in memory, since printing it is slower than copying its text.
  std::size_t values_ = 0;
};

class FormatReader {
 public:
  FormatReader(std::string_view format, std::span<const Value> arguments) : rest_(format), arguments_(arguments) {}

  std::string run() {
    for (std::size_t percent = 0; (percent = rest_.find('%')) != std::string_view::npos;) {
      out_ += rest_.substr(0, percent);
      rest_.remove_prefix(percent + 1);
      directive();
    }
    out_ += rest_;
    if (!reordered_ && next_ < arguments_.size()) {
      std::vector<std::string> extra;
      for (const Value& value : arguments_.subspan(next_)) {
        extra.push_back((value.is_absent() ? "" : value.type_name() + "=") + go_text(value));
      }
      out_ += "%!(EXTRA " + join(extra, ", ") + ")";
    }
    return std::move(out_);
  }

 private:
  bool take(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void directive() {
    Verb verb;
    const std::string_view flags = rest_.substr(0, rest_.find_first_not_of("+-# 0"));
    rest_.remove_prefix(flags.size());
    verb.plus = has_substring(flags, "+");
    verb.minus = has_substring(flags, "-");
    verb.sharp = has_substring(flags, "#");
    verb.space = has_substring(flags, " ");
    verb.zero = has_substring(flags, "0");
    good_index_ = true;
    const int width = size("%!(BADWIDTH)").value_or(0);
    verb.minus = verb.minus || width < 0;
    verb.width = std::abs(width);
    if (take('.')) verb.precision = size("%!(BADPREC)").value_or(-1);
    argument_index();
    if (rest_.empty()) {
      out_ += "%!(NOVERB)";
      return;
    }
    std::size_t length = 0;
    verb.letter = next_code_point(rest_, length);
    if (verb.letter == '%') {
      out_ += '%';
    } else if (!good_index_ || next_ >= arguments_.size()) {
      out_ += fmt::format("%!{}({})", rest_.substr(0, length), good_index_ ? "MISSING" : "BADINDEX");
    } else {
      Printer(out_, verb).print(arguments_[next_++]);
    }
    rest_.remove_prefix(length);
  }

  /// `[2]`
  void argument_index() {
    if (!take('[')) return;
    reordered_ = true;
    const std::size_t close = may_close_ ? rest_.find(']') : std::string_view::npos;
    may_close_ = close != std::string_view::npos;
    const std::int64_t index = close == std::string_view::npos ? 0 : parse_int(rest_.substr(0, close)).value_or(0);
    rest_.remove_prefix(close + 1);
    if (index < 1 || index > std::ssize(arguments_)) {
      good_index_ = false;
    } else {
      next_ = static_cast<std::size_t>(index - 1);
    }
  }

  /// A width or a precision: digits (0 for none), or `*` for the next argument.
  std::optional<int> size(std::string_view complaint) {
    argument_index();
    std::optional<std::int64_t> number;
    if (take('*')) {
      const Value given = next_ < arguments_.size() ? arguments_[next_++] : Value();
      if (given.is_int()) number = given.as_int();
    } else {
      const std::string_view digits = rest_.substr(0, rest_.find_first_not_of("0123456789"));
      rest_.remove_prefix(digits.size());
      number = digits.empty() ? 0 : parse_int(digits);
    }
    if (number && *number >= -kMaxFieldSize && *number <= kMaxFieldSize) return static_cast<int>(*number);
    out_ += complaint;
    return std::nullopt;
  }

  std::string_view rest_;
  std::span<const Value> arguments_;
  std::string out_;
  std::size_t next_ = 0;
  bool reordered_ = false;
  bool good_index_ = true;
  /// Saves searching the whole rest again for each `[`.
  bool may_close_ = true;
};

}  // namespace

std::string go_sprintf(std::string_view format, std::span<const Value> arguments) {
  return FormatReader(format, arguments).run();
}

std::string go_sprintf(std::string_view format, std::span<const doc::Value> arguments) {
  return go_sprintf(format, List(arguments.begin(), arguments.end()));
}

std::string go_text(const Value& value) {
  if (value.is_string()) return value.str();
  std::string out;
  Printer(out, {}).print(value);
  return out;
}

std::string go_quote(std::string_view text, bool ascii_only) { return quoted_with(text, '"', ascii_only); }

std::string go_format_float(double number, char format, int precision) {
  if (!std::isfinite(number)) return std::isnan(number) ? "NaN" : number < 0 ? "-Inf" : "+Inf";
  if (precision >= 0) return fmt::format(fmt::runtime(std::string("{:.{}") + format + "}"), number, precision);
  std::array<char, 32> buffer{};
  std::string text(buffer.data(),
                   std::to_chars(buffer.begin(), buffer.end(), number, std::chars_format::scientific).ptr);
  const std::size_t mark = text.find('e');
  const int exponent = std::stoi(text.substr(mark + 1));
  if (format == 'e' || (format == 'g' && (exponent < -4 || exponent >= 6))) return text;
  const std::string sign = std::signbit(number) ? "-" : "";
  std::string digits = replace_all(text.substr(sign.size(), mark - sign.size()), ".", "");
  if (exponent < 0) return sign + "0." + std::string(static_cast<std::size_t>(-exponent) - 1, '0') + digits;
  const std::size_t whole = static_cast<std::size_t>(exponent) + 1;
  return sign + (whole < digits.size() ? digits.insert(whole, ".") : digits.append(whole - digits.size(), '0'));
}

}  // namespace crosscheck::gotemplate
