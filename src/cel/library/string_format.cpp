#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/encoding.h"
#include "base/text.h"
#include "cel/library/library.h"

namespace crosscheck::cel {
namespace {

constexpr int64_t kMaxFormatPrecision = 1000;

std::optional<std::string> special_double(const Value& value) {
  if (!value.is(Kind::kDouble) || std::isfinite(value.as_double())) return std::nullopt;
  if (std::isnan(value.as_double())) return "NaN";
  return value.as_double() < 0 ? "-Infinity" : "Infinity";
}

/// `%s`. Kubernetes has an older version of the extension, which writes the elements of lists and maps as literals.
std::string describe_argument(const Value& value, Dialect dialect, bool nested) {
  if (const std::optional<std::string> special = special_double(value)) return *special;
  const bool literal = nested && dialect == Dialect::kKubernetes;
  std::vector<std::string> parts;
  switch (value.kind()) {
    case Kind::kUint:
      return std::to_string(value.as_uint());
    case Kind::kDouble:
      return literal ? fmt::format("{:.6f}", value.as_double()) : to_string(value);
    case Kind::kString:
    case Kind::kBytes:
      return literal ? to_string(value) : std::string(value.text());
    case Kind::kTimestamp:
      return literal ? to_string(value) : format_timestamp(value.as_timestamp());
    case Kind::kDuration:
      return literal ? to_string(value) : format_seconds(value.as_int());
    case Kind::kList:
      for (const Value& item : value.as_list().items()) parts.push_back(describe_argument(item, dialect, true));
      return "[" + join(parts, ", ") + "]";
    case Kind::kMap:
      for (const Value& key : value.as_map().keys()) {
        parts.push_back(describe_argument(key, dialect, true) + (dialect == Dialect::kKubernetes ? ":" : ": ") +
                        describe_argument(value.as_map().find(key).value_or(Value()), dialect, true));
      }
      std::sort(parts.begin(), parts.end());
      return "{" + join(parts, ", ") + "}";
    default:
      return to_string(value);
  }
}

template <typename T>
std::optional<std::string> format_integer(char verb, T number) {
  if (std::string_view("dboxX").find(verb) == std::string_view::npos) return std::nullopt;
  return fmt::format(fmt::runtime(std::string("{:") + verb + "}"), number);
}

std::optional<std::string> format_argument(char verb, int64_t precision, const Value& value, Dialect dialect) {
  if (verb == 's') return describe_argument(value, dialect, false);
  if ((verb == 'f' || verb == 'e' || verb == 'd') && special_double(value)) return special_double(value);
  if ((verb == 'f' || verb == 'e') && value.is_number()) {
    return verb == 'f' ? fmt::format("{:.{}f}", value.as_double(), precision)
                       : fmt::format("{:.{}e}", value.as_double(), precision);
  }
  if ((verb == 'x' || verb == 'X') && (value.is(Kind::kString) || value.is(Kind::kBytes))) {
    return verb == 'x' ? to_hex(value.text()) : to_upper_ascii(to_hex(value.text()));
  }
  if (value.is(Kind::kInt) || (verb == 'b' && value.is(Kind::kBool))) return format_integer(verb, value.as_int());
  return value.is(Kind::kUint) ? format_integer(verb, value.as_uint()) : std::nullopt;
}

Value format_text(const Call& call) {
  const std::string_view text = call[0].text();
  const List& arguments = call[1].as_list();
  std::string result;
  size_t next = 0;
  for (size_t i = 0; i < text.size() && result.size() <= kMaxStringBytes; ++i) {
    if (text[i] != '%' || text.substr(++i, 1) == "%") {
      result += text[i];
      continue;
    }
    std::optional<int64_t> precision = 6;
    if (text.substr(i, 1) == ".") {
      const size_t end = std::min(text.find_first_not_of("0123456789", i + 1), text.size());
      precision = parse_int(text.substr(i + 1, end - i - 1));
      i = end;
    }
    if (i == text.size() || !precision || *precision > kMaxFormatPrecision)
      return Value::error("could not parse formatting clause");
    if (next == arguments.size()) return Value::error(fmt::format("index {} out of range", next));
    const Value argument = arguments.at(next++);
    const std::optional<std::string> formatted = format_argument(text[i], *precision, argument, call.dialect);
    if (!formatted)
      return Value::error(fmt::format("cannot format a value of type {} with %{}", argument.type_name(), text[i]));
    result += *formatted;
  }
  return Value::string(std::move(result));
}

}  // namespace

void add_string_format(Library& library) { library.add("string::format(list(dyn)) string", format_text, scans_first); }

}  // namespace crosscheck::cel
