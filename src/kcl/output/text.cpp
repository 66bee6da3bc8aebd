#include "kcl/output/text.h"

#include <cmath>

#include "base/text.h"
#include "kcl/eval/library.h"
#include "kcl/output/numbers.h"
#include "kcl/output/plan.h"
#include "kcl/output/writers.h"

namespace crosscheck::kcl {
namespace {

/// Not always readable back: `a'` is `'a''`.
void append_quoted(std::string& out, std::string_view text) {
  const char quote = has_substring(text, "\"") ? '"' : '\'';
  out += quote;
  out += has_substring(text, "'") ? replace_all(text, "\"", "\\\"") : std::string(text);
  out += quote;
}

std::string float_text(double number) {
  if (std::isnan(number)) return "NaN.0";
  if (std::isinf(number)) return number < 0 ? "-inf.0" : "inf.0";
  return ShortestDecimal(number).positional();
}

std::string scalar_text(const Value& value) {
  if (value.is_int()) return std::to_string(value.as_int());
  if (value.is_bool()) return value.as_bool() ? "True" : "False";
  if (value.is_float()) return float_text(value.as_float());
  if (value.is_unit()) return std::to_string(value.as_unit().raw) + std::string(value.as_unit().suffix);
  return value.is_none() ? "None" : value.is_function() ? "function" : "Undefined";
}

void append_nested(std::string& out, const Value& value, int depth) {
  check_value_depth(depth);
  check_output_size(out.size());
  if (value.is_string()) {
    out += value.as_string();
  } else if (value.is_list()) {
    out += '[';
    for (const Slot& slot : value.as_list()) {
      if (&slot != value.as_list().begin()) out += ", ";
      append_nested(out, slot.value, depth + 1);
    }
    out += ']';
  } else if (value.is_config()) {
    out += '{';
    for (const Entry& entry : value.as_dict()) {
      if (&entry != value.as_dict().begin()) out += ", ";
      append_quoted(out, entry.key.text());
      out += ": ";
      if (entry.value.is_string()) {
        append_quoted(out, entry.value.as_string());
        check_output_size(out.size());
      } else {
        append_nested(out, entry.value, depth + 1);
      }
    }
    out += '}';
  } else {
    out += scalar_text(value);
  }
}

}  // namespace

void append_text(std::string& out, Value value) { append_nested(out, value, 0); }

std::string to_text(Value value) {
  std::string out;
  append_text(out, value);
  return out;
}

std::string interpolated_text(Value value, Version /*version*/) { return to_text(value); }

std::string interpolated_json(Value value, Version version) { return write_json(plan(value, {}), version); }

std::string interpolated_yaml(Value value, Version /*version*/) { return write_yaml(value, {.reread_floats = true}); }

}  // namespace crosscheck::kcl
