#include "compose/functions/patch/transforms.h"

#include <fmt/core.h>
#include <re2/re2.h>
#include <utf8proc.h>
#include <zlib.h>

#include <cmath>
#include <limits>

#include "base/digest.h"
#include "base/encoding.h"
#include "base/quantity.h"
#include "base/text.h"
#include "base/unicode.h"
#include "compose/functions/patch/input.h"
#include "compose/functions/patch/tracing.h"
#include "compose/objects/findings.h"
#include "compose/objects/go_values.h"
#include "doc/json.h"
#include "gotemplate/function.h"

namespace crosscheck::compose {
namespace {

using doc::Value;

std::string formatted(std::string_view format, const Value& value) {
  return gotemplate::go_sprintf(format, std::span<const Value>(&value, 1));
}

std::string go_type(const Value& value) { return formatted("%T", value); }

std::string go_json(const Value& value) { return doc::to_json(value, {.sort_keys = true, .escape_html = true}); }

/// Go's `int64(f)` on x86-64.
std::int64_t truncated(const Value& number) {
  if (number.is_int()) return number.as_int();
  const double value = number.as_double();
  return std::abs(value) < 0x1p63 ? static_cast<std::int64_t>(value) : std::numeric_limits<std::int64_t>::min();
}

Value math_transform(const Value& math, const Value& input) {
  if (!input.is_number()) {
    throw Error(fmt::format("input is required to be a number for math transformer, got {}", go_type(input)));
  }
  const std::string& type = math["type"].str();
  if (type == "ClampMin") return truncated(input) < math["clampMin"].as_int() ? math["clampMin"] : input;
  if (type == "ClampMax") return truncated(input) > math["clampMax"].as_int() ? math["clampMax"] : input;
  if (input.is_float()) return input.as_double() * math["multiply"].as_double();
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(input.as_int()) *
                                   static_cast<std::uint64_t>(math["multiply"].as_int()));
}

Value map_transform(const Value& pairs, const Value& input) {
  if (!input.is_string()) throw Error(fmt::format("type {} is not supported for map transform", go_type(input)));
  const Value* result = pairs.find(input.str());
  if (result == nullptr) {
    const std::optional<std::string> near = closest_match(input.str(), pairs.keys());
    throw Error(fmt::format("key {} is not found in map", input.str()), {},
                near ? fmt::format("the map has `{}`, so correct that key or the value", *near) : "");
  }
  if (result->is_null()) throw Error(fmt::format("value for key {} is not valid JSON", input.str()), result->place());
  return with_float_numbers(*result);
}

Value match_transform(const Value& match, const Value& input) {
  for (const Value& pattern : match["patterns"].items()) {
    if (pattern["type"].str().empty())
      throw Error("unsupported pattern type ''", pattern.place(), "add `type: literal`");
    if (!input.is_string()) throw Error(fmt::format("unsupported input type '{}'", go_type(input)));
    const bool matches = pattern["type"].str() == "literal"
                             ? input.str() == pattern["literal"].str()
                             : RE2::PartialMatch(input.str(), RE2(pattern["regexp"].str(), RE2::Quiet));
    if (matches) return with_float_numbers(pattern["result"]);
  }
  if (match["fallbackTo"].str() != "Input") return with_float_numbers(match["fallbackValue"]);
  if (!match["fallbackValue"].is_null()) throw Error("cannot set both a fallback value and the fallback to input flag");
  return input;
}

std::string with_case(std::string_view text, bool upper) {
  std::string result;
  for (std::size_t position = 0; position < text.size();) {
    const auto letter = static_cast<utf8proc_int32_t>(next_code_point(text, position));
    // Go has no capital for the sharp s.
    const bool unchanged = letter == 0xDF;
    append_code_point(result, static_cast<char32_t>(unchanged ? letter
                                                    : upper   ? utf8proc_toupper(letter)
                                                              : utf8proc_tolower(letter)));
  }
  return result;
}

std::string convert_string(const std::string& conversion, const Value& input) {
  const std::string text = formatted("%v", input);
  if (conversion == "ToUpper" || conversion == "ToLower") return with_case(text, conversion == "ToUpper");
  if (conversion == "ToJson") return go_json(input);
  if (conversion == "ToBase64") return base64_encode(text);
  if (conversion == "FromBase64") {
    if (auto bytes = base64_decode(text)) return std::move(*bytes);
    throw Error("string is not valid base64");
  }
  const std::string hashed = input.is_string() ? text : go_json(input);
  if (conversion == "ToSha1") return hex_digest(Digest::kSha1, hashed);
  if (conversion == "ToSha256") return hex_digest(Digest::kSha256, hashed);
  if (conversion == "ToSha512") return hex_digest(Digest::kSha512, hashed);
  if (conversion == "ToAdler32") {
    return std::to_string(adler32_z(1, reinterpret_cast<const Bytef*>(hashed.data()), hashed.size()));
  }
  throw Error(fmt::format("type {} is not supported for string convert", conversion));
}

std::string regexp_group(const Value& regexp, const std::string& text) {
  const RE2 pattern(regexp["match"].str(), RE2::Quiet);
  const std::int64_t group = regexp["group"].as_int();
  if (group >= 0 && group <= pattern.NumberOfCapturingGroups()) {
    std::vector<re2::StringPiece> groups(static_cast<std::size_t>(group) + 1);
    if (pattern.Match(text, 0, text.size(), RE2::UNANCHORED, groups.data(), static_cast<int>(groups.size()))) {
      return {groups.back().begin(), groups.back().end()};
    }
  }
  throw Error(fmt::format("regexp {} had no matches for group {}", go_quote(regexp["match"].str()), group));
}

std::string joined(const Value& input, const std::string& separator) {
  if (!input.is_list()) throw Error("could not parse input array");
  gotemplate::check_text_size(input.size(), separator.size());
  std::string text;
  for (const Value& item : input.items()) text += formatted("%v", item) + separator;
  // Upstream removes one byte of the last separator, however long that is.
  if (!separator.empty() && !text.empty()) text.pop_back();
  return text;
}

std::string string_transform(const Value& settings, const Value& input) {
  const std::string& type = settings["type"].str();
  if (type == "Format") return formatted(settings["fmt"].str(), input);
  if (type == "Convert") return convert_string(settings["convert"].str(), input);
  if (type == "Join") return joined(input, settings["join"]["separator"].str());
  const std::string text = formatted("%v", input);
  if (type == "Regexp") return regexp_group(settings["regexp"], text);
  if (type == "Replace") {
    const std::string& search = settings["replace"]["search"].str();
    const std::string& replacement = settings["replace"]["replace"].str();
    gotemplate::check_text_size(text.size() / search.size(), replacement.size());
    return replace_all(text, search, replacement);
  }
  const std::string& affix = settings["trim"].str();
  if (type == "TrimPrefix") return text.substr(text.starts_with(affix) ? affix.size() : 0);
  return text.substr(0, text.size() - (text.ends_with(affix) ? affix.size() : 0));
}

std::optional<Value> parsed_as(std::string_view type, std::string_view text) {
  if (type == "bool") {
    for (const char* word : {"1", "t", "T", "true", "TRUE", "True"}) {
      if (text == word) return Value(true);
    }
    for (const char* word : {"0", "f", "F", "false", "FALSE", "False"}) {
      if (text == word) return Value(false);
    }
    return std::nullopt;
  }
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  if (type == "int64") {
    const auto number = parse_int(text);
    return number ? std::optional(Value(*number)) : std::nullopt;
  }
  const auto number = parse_double(text);
  return number && std::isfinite(*number) ? std::optional(Value(*number)) : std::nullopt;
}

std::optional<Value> convert_from_string(std::string_view to, std::string_view format, const std::string& text) {
  std::optional<Value> result;
  if (format == "none" && to != "object" && to != "array") {
    result = parsed_as(to, text);
  } else if (format == "quantity" && to == "float64") {
    if (const auto quantity = Quantity::parse(text)) result = quantity->to_double();
  } else if (format == "json" && (to == "object" || to == "array")) {
    const auto json = doc::try_parse_json(text);
    if (json && (json->is_null() || (to == "object" ? json->is_map() : json->is_list())))
      result = with_float_numbers(*json);
  } else {
    return std::nullopt;
  }
  if (!result) throw Error(fmt::format("the string cannot be read as {}", format == "quantity" ? "a quantity" : to));
  return result;
}

Value convert_transform(const Value& convert, const Value& input) {
  if (input.is_null() || input.is_list() || input.is_map()) throw Error("invalid input type " + go_type(input));
  const std::string from = go_type(input);
  const std::string to = convert["toType"].str() == "int" ? "int64" : convert["toType"].str();
  const std::string format = convert["format"].is_null() ? "none" : convert["format"].str();
  if (from == to) return input;
  if (input.is_string()) {
    if (auto result = convert_from_string(to, format, input.str())) return std::move(*result);
  } else if (format == "none") {
    const Value number = input.is_bool() ? Value(input.as_bool() ? 1 : 0) : input;
    if (to == "bool") return number.as_double() == 1;
    if (to == "int64") return truncated(number);
    if (to == "float64") return number.as_double();
    if (to == "string")
      return input.is_float() ? gotemplate::go_format_float(input.as_double(), 'f', -1) : doc::to_text(input);
  }
  throw Error(fmt::format("conversion from {} to {} is not supported with format {}", from, to, format));
}

Value apply_transform(const Value& transform, const Value& input) {
  const std::string& type = transform["type"].str();
  const Value& settings = transform[type];
  if (type == "math") return math_transform(settings, input);
  if (type == "map") return map_transform(settings, input);
  if (type == "match") return match_transform(settings, input);
  if (type == "convert") return convert_transform(settings, input);
  const std::string text = string_transform(settings, input);
  gotemplate::check_text_size(text.size());
  return text;
}

}  // namespace

void check_pattern(const Value& pattern) {
  const RE2 compiled(pattern.str(), RE2::Quiet);
  if (!compiled.ok()) throw Error("invalid regexp: " + compiled.error(), pattern.place());
}

Value apply_transforms(const doc::List& transforms, Value value) {
  for (std::size_t i = 0; i < transforms.size(); ++i) {
    const Value& transform = transforms[i];
    check_transform(transform);
    Value result = in_context(
        fmt::format("transform at index {} returned error: {} transform could not resolve", i, transform["type"].str()),
        transform.place(), [&] { return apply_transform(transform, value); });
    if (doc::Trace* trace = doc::Trace::current()) result = traced_transform(*trace, transform, value, result);
    value = std::move(result);
  }
  return value;
}

}  // namespace crosscheck::compose
