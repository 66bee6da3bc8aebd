#include "compose/project/kcl_literals.h"

#include <fmt/core.h>

#include <vector>

#include "base/ascii.h"
#include "base/error.h"
#include "base/text.h"

namespace crosscheck::compose {
namespace {

std::string kcl_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    const bool is_special = is_one_of(c, "\"\\") || static_cast<unsigned char>(c) < ' ';
    quoted += is_special ? fmt::format("\\x{:02x}", static_cast<int>(c)) : std::string(1, c);
  }
  quoted += '"';
  // No escape keeps `${` from starting an interpolation, so the text is cut there.
  return has_substring(text, "${") ? "(" + replace_all(quoted, "${", R"($" + "{)") + ")" : quoted;
}

}  // namespace

std::string kcl_literal(const doc::Value& value) {
  if (value.is_null()) return "None";
  if (value.is_bool()) return value.as_bool() ? "True" : "False";
  if (value.is_string()) return kcl_string(value.str());
  if (value.is_int()) return std::to_string(value.as_int());
  if (value.is_float()) return fmt::format("{}", value.as_double());
  std::vector<std::string> parts;
  for (const doc::Value& item : value.items()) parts.push_back(kcl_literal(item));
  for (const auto& [key, entry] : value.entries()) parts.push_back(kcl_string(key) + ": " + kcl_literal(entry));
  return value.is_list() ? "[" + join(parts, ", ") + "]" : "{" + join(parts, ", ") + "}";
}

bool is_kcl_identifier(std::string_view name) {
  return consists_of(name, [](char c) { return is_alphanumeric(c) || c == '_'; }) && !is_digit(name[0]);
}

std::string kcl_attribute(std::string_view name) {
  if (has_substring(name, "${")) throw Error(fmt::format("KCL cannot have an attribute named `{}`", name));
  // Any name may have the sign that a keyword needs.
  return is_kcl_identifier(name) ? "$" + std::string(name) : kcl_string(name);
}

}  // namespace crosscheck::compose
