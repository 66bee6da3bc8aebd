// Not toml++, whose tables cannot keep the order of their keys.

#include <algorithm>
#include <cctype>

#include "base/error.h"
#include "base/text.h"
#include "kcl/output/plan.h"
#include "kcl/output/writers.h"

namespace crosscheck::kcl {
namespace {

/// JSON's scalars are TOML's too, but for an unescaped DEL.
std::string toml_scalar(const doc::Value& value) {
  return replace_all(write_json(value, kLatestVersion), "\x7F", "\\u007f");
}

std::string toml_key(const std::string& key) {
  const auto bare = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  return !key.empty() && std::all_of(key.begin(), key.end(), bare) ? key : toml_scalar(key);
}

std::string toml_inline(const doc::Value& value) {
  if (value.is_null()) throw Error("TOML cannot have None in a list", value.place(), "use --disable_none");
  std::vector<std::string> parts;
  for (const doc::Value& item : value.items()) parts.push_back(toml_inline(item));
  for (const auto& [key, item] : value.entries()) {
    if (!item.is_null()) parts.push_back(toml_key(key) + " = " + toml_inline(item));
  }
  if (value.is_list()) return "[" + join(parts, ", ") + "]";
  return value.is_map() ? "{" + join(parts, ", ") + "}" : toml_scalar(value);
}

bool is_table_array(const doc::Value& value) {
  const doc::List& items = value.items();
  return !items.empty() && std::all_of(items.begin(), items.end(), [](const doc::Value& v) { return v.is_map(); });
}

void append_toml_table(std::string& out, const doc::Value& table, const std::string& prefix) {
  for (const auto& [key, value] : table.entries()) {
    if (value.is_null() || value.is_map() || is_table_array(value)) continue;
    out += toml_key(key) + " = " + toml_inline(value) + "\n";
  }
  const auto section = [&](const std::string& header, const std::string& path, const doc::Value& inner) {
    out += (out.empty() ? "" : "\n") + header + "\n";
    check_output_size(out.size());
    append_toml_table(out, inner, path + ".");
  };
  for (const auto& [key, value] : table.entries()) {
    const std::string path = prefix + toml_key(key);
    if (value.is_map()) section("[" + path + "]", path, value);
    if (!is_table_array(value)) continue;
    for (const doc::Value& item : value.items()) section("[[" + path + "]]", path, item);
  }
}

}  // namespace

std::string write_toml(const doc::Value& document) {
  if (!document.is_map()) throw Error("only a dict can be written as TOML", document.place());
  std::string out;
  append_toml_table(out, document, "");
  return out;
}

}  // namespace crosscheck::kcl
