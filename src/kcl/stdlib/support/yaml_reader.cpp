#include <fmt/core.h>
#include <yaml.h>

#include <cmath>
#include <map>

#include "base/text.h"
#include "kcl/output/numbers.h"
#include "kcl/stdlib/arguments.h"
#include "kcl/stdlib/support/readers.h"

namespace crosscheck::kcl::stdlib {
namespace {

std::string_view yaml_text(const yaml_char_t* text) {
  return text != nullptr ? reinterpret_cast<const char*>(text) : "";
}

std::string_view without_sign(std::string_view text) {
  return text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
}

bool is_zero_padded(std::string_view text) {
  text = without_sign(text);
  return text.size() > 1 && text[0] == '0' && text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::optional<Value> yaml_null(std::string_view text) {
  return text == "null" || text == "Null" || text == "NULL" || text == "~" ? std::optional(Value::none())
                                                                           : std::nullopt;
}

std::optional<Value> yaml_bool(std::string_view text) {
  if (text == "true" || text == "True" || text == "TRUE") return Value::boolean(true);
  if (text == "false" || text == "False" || text == "FALSE") return Value::boolean(false);
  return std::nullopt;
}

std::optional<Value> yaml_int(std::string_view text) {
  std::string_view digits = without_sign(text);
  const int base = digits.starts_with("0x") ? 16 : digits.starts_with("0o") ? 8 : digits.starts_with("0b") ? 2 : 10;
  if (base != 10) digits.remove_prefix(2);
  if (is_zero_padded(text) || digits.starts_with('-')) return std::nullopt;
  const std::optional<std::int64_t> number = parse_int((text.starts_with('-') ? "-" : "") + std::string(digits), base);
  return number ? std::optional(Value::integer(*number)) : std::nullopt;
}

/// Infinities and NaN do not survive the engine's trip through JSON.
std::optional<Value> yaml_float(std::string_view text, bool through_json) {
  const std::string_view size = without_sign(text);
  if (size == ".inf" || size == ".Inf" || size == ".INF" || text == ".nan" || text == ".NaN" || text == ".NAN") {
    return Value::none();
  }
  const std::optional<double> number = parse_rust_float(text);
  if (!number || !std::isfinite(*number)) return std::nullopt;
  return Value::floating(through_json ? reread_float(*number) : *number);
}

class YamlReader {
 public:
  YamlReader(const Call& call, std::string_view text, bool through_json) : call_(call), through_json_(through_json) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_encoding(&parser_, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text.empty() ? "" : text.data()),
                                 text.size());
  }
  YamlReader(const YamlReader&) = delete;
  YamlReader& operator=(const YamlReader&) = delete;
  ~YamlReader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  Value documents() {
    ListBuilder documents(call_);
    advance();
    while (advance() == YAML_DOCUMENT_START_EVENT) {
      anchors_.clear();
      advance();
      documents.add(node(0));
      advance();
    }
    if (documents.size() == 0) documents.add(Value::none());
    return documents.value();
  }

 private:
  [[noreturn]] static void refuse(std::string_view problem, const yaml_mark_t& mark) {
    fail(fmt::format("{} at line {} column {}", problem, mark.line + 1, mark.column + 1));
  }

  yaml_event_type_t advance() {
    yaml_event_delete(&event_);
    constexpr std::size_t kStepsPerEvent = 10;
    call_.runtime.spend(kStepsPerEvent);
    if (yaml_parser_parse(&parser_, &event_) == 0) {
      refuse(parser_.problem != nullptr ? parser_.problem : "invalid YAML", parser_.problem_mark);
    }
    return event_.type;
  }

  Value node(int depth) {
    if (event_.type == YAML_ALIAS_EVENT) {
      const auto anchor = anchors_.find(yaml_text(event_.data.alias.anchor));
      if (anchor == anchors_.end()) refuse("unknown anchor", event_.start_mark);
      return deep_copy(call_.heap, anchor->second);
    }
    const bool is_scalar = event_.type == YAML_SCALAR_EVENT;
    const bool is_list = event_.type == YAML_SEQUENCE_START_EVENT;
    const auto& data = event_.data;
    const std::string anchor(yaml_text(is_scalar ? data.scalar.anchor
                                       : is_list ? data.sequence_start.anchor
                                                 : data.mapping_start.anchor));
    const std::string_view tag = yaml_text(is_scalar ? data.scalar.tag
                                           : is_list ? data.sequence_start.tag
                                                     : data.mapping_start.tag);
    if (tag.starts_with('!')) refuse(fmt::format("KCL cannot read the tag {}", tag), event_.start_mark);
    if (!is_scalar && depth > kMaxDecodedDepth) refuse("recursion limit exceeded", event_.start_mark);
    const Value value = (is_scalar ? scalar(tag) : is_list ? list(depth) : map(depth)).at(call_.origin);
    if (!anchor.empty()) anchors_[anchor] = value;
    return value;
  }

  std::string_view scalar_text() const {
    return {reinterpret_cast<const char*>(event_.data.scalar.value), event_.data.scalar.length};
  }

  Value scalar(std::string_view tag) const {
    const std::string_view text = scalar_text();
    if (tag.empty()) return event_.data.scalar.style == YAML_PLAIN_SCALAR_STYLE ? plain(text) : call_.string(text);
    const std::optional<Value> value = tag == YAML_BOOL_TAG    ? yaml_bool(text)
                                       : tag == YAML_INT_TAG   ? yaml_int(text)
                                       : tag == YAML_FLOAT_TAG ? yaml_float(text, through_json_)
                                       : tag == YAML_NULL_TAG  ? yaml_null(text)
                                                               : call_.string(text);
    if (!value) refuse("the value does not fit its tag", event_.start_mark);
    return *value;
  }

  Value plain(std::string_view text) const {
    std::optional<Value> value = text.empty() ? Value::none() : yaml_null(text);
    if (!value) value = yaml_bool(text);
    if (!value) value = yaml_int(text);
    if (!value && !is_zero_padded(text)) value = yaml_float(text, through_json_);
    return value ? *value : call_.string(text);
  }

  Value list(int depth) {
    ListBuilder items(call_);
    while (advance() != YAML_SEQUENCE_END_EVENT) items.add(node(depth + 1));
    return items.value();
  }

  Value map(int depth) {
    Dict* dict = Dict::make(call_.heap);
    while (advance() != YAML_MAPPING_END_EVENT) {
      const std::string_view name = key(depth + 1);
      advance();
      const Value value = node(depth + 1);
      dict->set(call_.heap, name, value).op = EntryOp::kUnion;
    }
    return Value::dict(dict);
  }

  /// A scalar key is its text, whatever it looks like.
  std::string_view key(int depth) {
    const bool is_scalar = event_.type == YAML_SCALAR_EVENT;
    const Value value = node(depth);
    if (value.is_string()) return value.as_string();
    if (!is_scalar) refuse("a key must be a string", event_.start_mark);
    return call_.heap.copy(scalar_text());
  }

  const Call& call_;
  bool through_json_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::map<std::string, Value, std::less<>> anchors_;
};

}  // namespace

Value read_yaml(const Call& call, std::string_view text, bool through_json) {
  return YamlReader(call, text, through_json).documents();
}

}  // namespace crosscheck::kcl::stdlib
