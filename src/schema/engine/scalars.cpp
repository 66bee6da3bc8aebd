#include "schema/engine/scalars.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/encoding.h"
#include "base/quantity.h"
#include "base/text.h"
#include "base/unicode.h"
#include "cel/formats/time.h"
#include "doc/json.h"

namespace crosscheck::schema {
namespace {

struct TypeName {
  Types type;
  std::string_view json;
  std::string_view prose;
};

constexpr std::array<TypeName, 7> kTypeNames = {{
    {kBooleanType, "boolean", "a boolean"},
    {kIntegerType, "integer", "an integer"},
    {kNumberType, "number", "a number"},
    {kStringType, "string", "a string"},
    {kArrayType, "array", "a list"},
    {kObjectType, "object", "a map"},
    {kNullType, "null", "null"},
}};

std::string name_types(Types types, std::string_view TypeName::*spelling, std::string_view separator) {
  std::vector<std::string> names;
  for (const TypeName& name : kTypeNames) {
    if ((types & name.type) != 0) names.emplace_back(name.*spelling);
  }
  return join(names, separator);
}

/// Clients send `2.0` as `2`.
bool is_whole(const doc::Value& value) {
  return value.is_int() || (value.is_float() && static_cast<double>(value.as_int()) == value.as_double());
}

/// The API server's test, which forgives a tiny excess over a positive integer, but no shortfall.
bool is_nearly_whole(double number) {
  constexpr double kLargestExact = 9007199254740991;
  const double whole = std::trunc(number);
  return std::fabs(number) <= kLargestExact &&
         (number == whole || (whole > 0 && (number - whole) / (number + whole) < 1e-9));
}

Types type_of(const doc::Value& value) {
  switch (value.kind()) {
    case doc::Kind::kNull:
      return kNullType;
    case doc::Kind::kBool:
      return kBooleanType;
    case doc::Kind::kString:
      return kStringType;
    case doc::Kind::kList:
      return kArrayType;
    case doc::Kind::kMap:
      return kObjectType;
    default:
      return is_whole(value) ? kIntegerType : kNumberType;
  }
}

report::Conversion conversion_for(const doc::Value& value, const Node& node) {
  using enum report::Conversion;
  if (node.allows(kStringType) && (value.is_number() || value.is_bool())) return kToString;
  if (node.allows(kIntegerType | kNumberType) && parse_double(value.str()))
    return node.allows(kNumberType) ? kToNumber : kToInteger;
  return node.allows(kBooleanType) && (value.str() == "true" || value.str() == "false") ? kToBoolean : kNone;
}

/// A fault that the API server words as `PATH in body should ...`.
Violation& refuse(const Subject& subject, Fault fault, const std::string& message, const std::string& server_words,
                  Collector& out) {
  Violation& violation = out.add(
      fault, subject.at, subject.value, message,
      fmt::format("Invalid value: {}: {} in body {}", out.show(subject.value), subject.at.text(), server_words));
  violation.rule_origin = subject.node.origin;
  return violation;
}

void check_go_string(const Subject& subject, Collector& out) {
  const std::string& text = subject.value.str();
  const GoType type = subject.node.go_type;
  if (type == GoType::kQuantity && !Quantity::parse(trim(text))) {
    out.invalid(Fault::kQuantity, subject.at, subject.value,
                fmt::format("must be a quantity, not {}", out.show(subject.value)))
        .fix = "write a number with a suffix such as `m`, `k`, `M`, `G`, `Ki`, `Mi` or `Gi`";
  } else if (type == GoType::kBytes && !base64_decode(text)) {
    out.invalid(Fault::kFormat, subject.at, subject.value, "must be base64").lacks_encoding = true;
  } else if (type == GoType::kTime && !cel::parse_timestamp(text)) {
    out.invalid(Fault::kFormat, subject.at, subject.value, "must be a time such as `2024-01-31T09:00:00Z`");
  }
}

/// The sign of `value - limit`. The API server cuts the limit to a whole number when the value is one.
int compare_to_limit(const Subject& subject, double limit) {
  if (subject.dialect == Dialect::kCustomResource && is_whole(subject.value)) limit = std::trunc(limit);
  const auto sign = [](auto a, auto b) { return static_cast<int>(a > b) - static_cast<int>(a < b); };
  const double rounded = subject.value.as_double();
  if (!subject.value.is_int() || rounded != limit) return sign(rounded, limit);
  // Large integers share a double, and `long double` is no wider on every machine.
  return limit >= 0x1p63 ? -1 : sign(subject.value.as_int(), static_cast<std::int64_t>(limit));
}

bool is_multiple(const Subject& subject, double factor) {
  const doc::Value whole_factor(subject.dialect == Dialect::kCustomResource ? std::trunc(factor) : factor);
  if (is_whole(subject.value) && is_whole(whole_factor)) {
    return whole_factor.as_int() > 0 && subject.value.as_int() % whole_factor.as_int() == 0;
  }
  if (subject.dialect == Dialect::kCustomResource) {
    return factor > 0 &&
           is_nearly_whole(factor < 1 ? 1 / factor * subject.value.as_double() : subject.value.as_double() / factor);
  }
  const double quotient = subject.value.as_double() / factor;
  return factor > 0 && std::fabs(quotient - std::round(quotient)) <= 1e-9 * std::fabs(quotient);
}

void check_bound(const Subject& subject, const Bound& bound, int wrong_side, Collector& out) {
  const int side = compare_to_limit(subject, bound.limit);
  if (side != wrong_side && (side != 0 || !bound.exclusive)) return;
  const std::string words = fmt::format("be {} than {}{}", wrong_side < 0 ? "greater" : "less",
                                        bound.exclusive ? "" : "or equal to ", doc::format_json_number(bound.limit));
  refuse(subject, Fault::kRange, fmt::format("must {}, not {}", words, out.show(subject.value)), "should " + words,
         out);
}

}  // namespace

bool check_type(const Subject& subject, Collector& out) {
  const auto& [value, node, at, dialect] = subject;
  const Types actual = type_of(value);
  if (node.allows(actual == kIntegerType ? kIntegerType | kNumberType : actual) || (value.is_null() && node.nullable))
    return true;
  if (dialect == Dialect::kCustomResource) {
    // Two faults of the API server, kept so that we refuse nothing that it accepts.
    const bool has_text_format = node.format_check != nullptr && !node.allows(kIntegerType | kNumberType);
    if (has_text_format && (value.is_list() || value.is_string())) return true;
    if (value.is_float() && node.allows(kIntegerType) && is_nearly_whole(value.as_double())) return true;
  }
  const std::string found = name_types(actual, &TypeName::prose, "");
  const bool scalar = !value.is_null() && !value.is_list() && !value.is_map() && !out.conceals();
  Violation& violation = out.add(
      Fault::kType, at, value,
      fmt::format("must be {}, not {}", name_types(node.types, &TypeName::prose, " or "),
                  scalar ? found + " (" + out.show(value) + ")" : found),
      fmt::format(R"(Invalid value: "{0}": {1} in body must be of type {2}: "{0}")",
                  name_types(actual, &TypeName::json, ""), at.text(), name_types(node.types, &TypeName::json, ",")));
  violation.conversion = conversion_for(value, node);
  if (violation.conversion != report::Conversion::kNone)
    violation.fix = value.is_string() ? "remove the quotes" : "put it in quotes";
  violation.rule_origin = node.origin;
  return false;
}

void check_choices(const Subject& subject, Collector& out) {
  const doc::Value& value = subject.value;
  // Go cannot tell an empty string from an absent one.
  if (subject.dialect == Dialect::kBuiltin && value.str().empty()) return;
  // For the API server null is in no enum, not even one that lists it.
  const bool eligible = !value.is_null() || subject.dialect == Dialect::kJsonSchema;
  for (const doc::Value& choices : subject.node.choices) {
    if (eligible && std::find(choices.items().begin(), choices.items().end(), value) != choices.items().end()) continue;
    std::vector<std::string> shown;
    std::vector<std::string> quoted;
    for (const doc::Value& choice : choices.items()) {
      shown.push_back(doc::to_json(choice));
      quoted.push_back(doc::to_json(doc::to_text(choice)));
    }
    Violation& violation = out.add(
        Fault::kEnum, subject.at, value,
        fmt::format("must be {}{}, not {}", shown.size() > 1 ? "one of " : "", join(shown, ", "), out.show(value)),
        fmt::format("Unsupported value: {}: supported values: {}", out.show(value), join(quoted, ", ")));
    violation.fix = did_you_mean(value.str(), choices.strings());
    violation.rule_origin = subject.node.origin;
  }
}

void check_string(const Subject& subject, Collector& out) {
  const Node& node = subject.node;
  const std::string& text = subject.value.str();
  if (node.go_type != GoType::kPlain) check_go_string(subject, out);
  const bool bounded = node.length.min > 0 || node.length.max < static_cast<int64_t>(text.size());
  const auto length = bounded ? static_cast<int64_t>(count_code_points(text)) : 0;
  if (length > node.length.max) {
    out.add(Fault::kTooLarge, subject.at, subject.value,
            fmt::format("must have at most {} characters, not {}", node.length.max, length),
            fmt::format("Too long: may not be more than {} bytes", node.length.max))
        .rule_origin = node.origin;
  } else if (length < node.length.min) {
    refuse(subject, Fault::kRange,
           fmt::format("must have at least {}, not {}", count_of(static_cast<size_t>(node.length.min), "character"),
                       length),
           fmt::format("should be at least {} chars long", node.length.min), out);
  } else if (node.pattern && !node.pattern->search(text)) {
    refuse(subject, Fault::kPattern,
           fmt::format("must match `{}`, which {} does not", node.pattern->text(), out.show(subject.value)),
           fmt::format("should match '{}'", node.pattern->text()), out);
  }
  if (node.format_check != nullptr && !node.format_check(text)) {
    refuse(subject, Fault::kFormat,
           fmt::format("must have the format `{}`, which {} does not", node.format, out.show(subject.value)),
           fmt::format("must be of type {}: {}", node.format, out.show(subject.value)), out);
  }
}

void check_number(const Subject& subject, Collector& out) {
  const Node& node = subject.node;
  if (node.go_type == GoType::kInt32) {
    check_bound(subject, {INT32_MIN}, -1, out);
    check_bound(subject, {INT32_MAX}, 1, out);
  }
  for (const Bound& bound : node.minimums) check_bound(subject, bound, -1, out);
  for (const Bound& bound : node.maximums) check_bound(subject, bound, 1, out);
  if (node.multiple_of && !is_multiple(subject, *node.multiple_of)) {
    const std::string words = "be a multiple of " + doc::format_json_number(*node.multiple_of);
    refuse(subject, Fault::kRange, "must " + words, "should " + words, out);
  }
}

void check_count(const Subject& subject, Collector& out) {
  const bool list = subject.value.is_list();
  const SizeRange& range = list ? subject.node.item_count : subject.node.property_count;
  const auto count = static_cast<int64_t>(subject.value.size());
  const auto amount = [&](int64_t limit, std::string_view noun) {
    return count_of(static_cast<size_t>(limit), list ? "item" : noun);
  };
  if (count > range.max) {
    out.add(Fault::kTooLarge, subject.at, subject.value,
            fmt::format("must have at most {}, not {}", amount(range.max, "field"), count),
            fmt::format("Too many: {}: must have at most {}", count, amount(range.max, "item")))
        .rule_origin = subject.node.origin;
  } else if (count < range.min) {
    out.add(Fault::kRange, subject.at, subject.value,
            fmt::format("must have at least {}, not {}", amount(range.min, "field"), count),
            fmt::format("Invalid value: {}: {} in body should have at least {} {}", count, subject.at.text(), range.min,
                        list ? "items" : "properties"))
        .rule_origin = subject.node.origin;
  }
}

}  // namespace crosscheck::schema
