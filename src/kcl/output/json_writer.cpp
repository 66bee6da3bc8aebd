#include <fmt/core.h>

#include <algorithm>

#include "kcl/output/numbers.h"
#include "kcl/output/plan.h"
#include "kcl/output/writers.h"

namespace crosscheck::kcl {
namespace {

struct JsonWriter {
  void node(const doc::Value& value, std::size_t depth) {
    if (value.is_string()) {
      string(value.str());
    } else if (value.is_list()) {
      out += '[';
      for (const doc::Value& item : value.items()) {
        separate(&item == value.items().data(), depth + 1);
        node(item, depth + 1);
      }
      close(value, depth, ']');
    } else if (value.is_map()) {
      out += '{';
      for (const doc::Entry& entry : value.entries()) {
        separate(&entry == value.entries().data(), depth + 1);
        string(entry.key);
        out += ": ";
        node(entry.value, depth + 1);
      }
      close(value, depth, '}');
    } else if (value.is_float()) {
      out += data_float(value.as_double(), exponent_sign);
    } else if (value.is_int()) {
      out += std::to_string(value.as_int());
    } else {
      out += value.is_null() ? "null" : value.as_bool() ? "true" : "false";
    }
  }

  void separate(bool first, std::size_t depth) {
    if (!first) out += indent > 0 ? "," : ", ";
    new_line(depth);
  }

  void close(const doc::Value& container, std::size_t depth, char bracket) {
    if (!container.empty()) new_line(depth);
    out += bracket;
  }

  void new_line(std::size_t depth) {
    if (indent == 0) return;
    check_output_size(out.size() + indent * depth);
    out += '\n';
    out.append(indent * depth, ' ');
  }

  void string(std::string_view text) {
    static constexpr std::string_view kEscaped = "\"\\\b\f\n\r\t";
    out += '"';
    for (const char c : text) {
      if (static_cast<unsigned char>(c) >= ' ' && c != '"' && c != '\\') {
        out += c;
      } else if (const std::size_t known = kEscaped.find(c); known != std::string_view::npos) {
        out += '\\';
        out += "\"\\bfnrt"[known];
      } else {
        out += fmt::format("\\u{:04x}", static_cast<int>(c));
      }
    }
    out += '"';
    check_output_size(out.size());
  }

  std::size_t indent = 0;
  bool exponent_sign = false;
  std::string out;
};

}  // namespace

std::string write_json(const doc::Value& document, Version version, std::int64_t indent) {
  JsonWriter writer{static_cast<std::size_t>(std::clamp<std::int64_t>(indent, 0, kMaxOutputBytes)),
                    switches(version).json_exponent_sign};
  writer.node(document, 0);
  return std::move(writer.out);
}

}  // namespace crosscheck::kcl
