#include <fmt/core.h>

#include "base/encoding.h"
#include "base/text.h"
#include "base/unicode.h"
#include "gotemplate/literals.h"
#include "gotemplate/printf.h"
#include "gotemplate/tree.h"

namespace crosscheck::gotemplate {
namespace {

bool is_basic(const Value& value) { return value.is_bool() || value.is_int() || value.is_float() || value.is_string(); }

[[noreturn]] void refuse_comparison(const Value& a, const Value& b) {
  const bool numbers = (a.is_int() && b.is_float()) || (a.is_float() && b.is_int());
  throw Error(fmt::format("incompatible types for comparison: {} and {}", a.type_name(), b.type_name()), {},
              numbers ? "convert one with `int` or `float64`" : "");
}

bool are_equal(const Value& a, const Value& b) {
  const auto is_nil = [](const Value& value) { return value.is_absent() || value.is_nil_collection(); };
  if (!a.is_absent() && !b.is_absent() && a.kind() != b.kind()) refuse_comparison(a, b);
  if (is_nil(a) || is_nil(b)) return is_nil(a) && is_nil(b);
  if (!is_basic(a) && !a.is_object()) throw Error(fmt::format("non-comparable type {}", a.type_name()));
  return a.is_int() ? a.as_int() == b.as_int() : deep_equal(a, b);
}

bool is_less(const Value& a, const Value& b) {
  if (is_basic(a) && is_basic(b) && a.kind() != b.kind()) refuse_comparison(a, b);
  if (!is_basic(a) || !is_basic(b) || a.is_bool()) throw Error("invalid type for comparison");
  return a.as_int() < b.as_int() || a.as_float() < b.as_float() || a.str() < b.str();
}

bool is_at_most(const Value& a, const Value& b) { return is_less(a, b) || are_equal(a, b); }

Value equals_any(Call& call) {
  if (call.args.size() < 2) throw Error("missing argument for comparison");
  for (const Value& other : call.args.subspan(1)) {
    if (are_equal(call[0], other)) return true;
  }
  return false;
}

bool is_sequence(const Value& value) { return value.is_list() || value.is_string() || value.is_bytes(); }

/// Below `limit`.
std::size_t position_in(const Value& index, std::size_t limit) {
  if (!index.is_int()) throw Error(fmt::format("cannot index slice/array with type {}", index.type_name()));
  const auto position = static_cast<std::size_t>(index.as_int());
  if (position >= limit) throw Error(fmt::format("index out of range: {}", index.as_int()));
  return position;
}

Value index_into(Call& call) {
  Value item = call[0];
  if (item.is_absent()) throw Error("index of untyped nil");
  for (const Value& index : call.args.subspan(1)) {
    if (item.is_absent()) throw Error("index of nil pointer");
    if (item.is_map()) {
      if (!index.is_string()) throw Error(fmt::format("value has type {}; should be string", index.type_name()));
      const Value found = item.get(index.str());
      item = !found.is_missing() ? found : item.element() == Element::kString ? Value("") : Value::nil();
    } else if (is_sequence(item)) {
      const std::size_t position = position_in(index, item.size());
      item = item.is_list() ? Value(item.items()[position])
                            : Value::integer(static_cast<unsigned char>(item.str()[position]), IntType::kByte);
    } else {
      throw Error(fmt::format("can't index item of type {}", item.type_name()));
    }
  }
  return item;
}

Value slice_of(Call& call) {
  const Value& whole = call[0];
  if (!is_sequence(whole)) throw Error(fmt::format("can't slice item of type {}", whole.type_name()));
  if (call.args.size() > (whole.is_string() ? 3U : 4U)) throw Error("too many slice indexes");
  const std::size_t start = call.args.size() > 1 ? position_in(call[1], whole.size() + 1) : 0;
  const std::size_t end = call.args.size() > 2 ? position_in(call[2], whole.size() + 1) : whole.size();
  if (start > end) throw Error(fmt::format("invalid slice index: {} > {}", start, end));
  if (whole.is_list())
    return Value::list(List(whole.items().data() + start, whole.items().data() + end), whole.element());
  std::string part = whole.str().substr(start, end - start);
  return whole.is_string() ? Value(std::move(part)) : Value::bytes(std::move(part));
}

Value length_of(Call& call) {
  if (!is_sequence(call[0]) && !call[0].is_map()) throw Error(fmt::format("len of type {}", call[0].type_name()));
  return Value::integer(static_cast<std::int64_t>(call[0].size()));
}

/// `fmt.Sprint` puts a space between two operands when neither is a string.
std::string printed(std::span<const Value> values, bool always_space) {
  std::string out;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (i > 0 && (always_space || (!values[i - 1].is_string() && !values[i].is_string()))) out += ' ';
    out += go_text(values[i]);
    check_text_size(out.size());
  }
  return out;
}

std::string text_to_escape(const Call& call) {
  List values(call.args.begin(), call.args.end());
  for (Value& value : values) {
    if (value.is_absent()) value = "<no value>";
  }
  return printed(values, false);
}

Value escape_html(Call& call) {
  std::string out;
  for (const char c : text_to_escape(call)) {
    if (c == '"' || c == '\'') {
      out += fmt::format("&#{};", static_cast<int>(c));
    } else if (c == '&' || c == '<' || c == '>' || c == 0) {
      out += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : "\uFFFD";
    } else {
      out += c;
    }
  }
  return out;
}

Value escape_javascript(Call& call) {
  std::string out;
  for (const char32_t c : to_runes(text_to_escape(call))) {
    if (c == '\\' || c == '\'' || c == '"') out += '\\';
    if (c == '<' || c == '>' || c == '&' || c == '=' || (!is_printable(c) && c != 0x7F)) {
      out += fmt::format("\\u{:04X}", static_cast<unsigned>(c));
    } else {
      append_code_point(out, c);
    }
  }
  return out;
}

}  // namespace

const Functions& builtin_functions() {
  static const Functions functions = {
      {"not", {"a", [](Call& c) { return !c[0].truthy(); }}},
      {"eq", {"aa*", equals_any}},
      {"ne", {"aa", [](Call& c) { return !are_equal(c[0], c[1]); }}},
      {"lt", {"aa", [](Call& c) { return is_less(c[0], c[1]); }}},
      {"le", {"aa", [](Call& c) { return is_at_most(c[0], c[1]); }}},
      {"gt", {"aa", [](Call& c) { return !is_at_most(c[0], c[1]); }}},
      {"ge", {"aa", [](Call& c) { return !is_less(c[0], c[1]); }}},
      {"index", {"aa*", index_into}},
      {"slice", {"aa*", slice_of}},
      {"len", {"a", length_of}},
      {"print", {"a*", [](Call& c) { return printed(c.args, false); }}},
      {"println", {"a*", [](Call& c) { return printed(c.args, true) + "\n"; }}},
      {"printf", {"sa*", [](Call& c) { return go_sprintf(c.str(0), c.args.subspan(1)); }}},
      {"html", {"a*", escape_html}},
      {"js", {"a*", escape_javascript}},
      {"urlquery", {"a*", [](Call& c) { return replace_all(percent_encode(text_to_escape(c)), "%20", "+"); }}},
      // No value here is ever a function.
      {"call", {"aa*", [](Call& c) -> Value { throw Error("non-function of type " + c[0].type_name()); }}},
  };
  return functions;
}

}  // namespace crosscheck::gotemplate
