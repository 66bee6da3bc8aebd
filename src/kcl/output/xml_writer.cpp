#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/error.h"
#include "base/unicode.h"
#include "doc/json.h"
#include "kcl/output/plan.h"
#include "kcl/output/writers.h"

namespace crosscheck::kcl {
namespace {

bool is_xml_name(std::string_view name) {
  const auto starts = [](unsigned char c) { return std::isalpha(c) != 0 || c == '_' || c == ':' || c >= 0x80; };
  const auto continues = [&](unsigned char c) { return starts(c) || std::isdigit(c) != 0 || c == '-' || c == '.'; };
  return !name.empty() && starts(static_cast<unsigned char>(name[0])) &&
         std::all_of(name.begin(), name.end(), continues);
}

/// Escapes as Go's `xml.Escape` does.
void append_xml_text(std::string& out, std::string_view text) {
  for (const char c : text) {
    if (c == '&' || c == '<' || c == '>') {
      out += c == '&' ? "&amp;" : c == '<' ? "&lt;" : "&gt;";
    } else if (c == '"' || c == '\'') {
      out += fmt::format("&#{};", static_cast<int>(c));
    } else if (c == '\t' || c == '\n' || c == '\r') {
      out += fmt::format("&#x{:X};", static_cast<int>(c));
    } else if (static_cast<unsigned char>(c) < ' ') {
      append_code_point(out, kReplacementCharacter);
    } else {
      out += c;
    }
  }
}

void append_xml_element(std::string& out, const std::string& name, const doc::Value& value) {
  if (!is_xml_name(name)) throw Error(fmt::format("the key `{}` cannot name an XML element", name), value.place());
  out += "<" + name + ">";
  for (const auto& [key, item] : value.entries()) append_xml_element(out, key, item);
  for (const doc::Value& item : value.items()) append_xml_element(out, "item", item);
  if (!value.is_null() && !value.is_list() && !value.is_map()) append_xml_text(out, doc::to_text(value));
  out += "</" + name + ">";
  check_output_size(out.size());
}

}  // namespace

std::string write_xml(const doc::Value& document) {
  std::string out;
  append_xml_element(out, "root", document);
  return out;
}

}  // namespace crosscheck::kcl
