// Kubernetes' YAML writer is a Go port of libyaml's emitter, so only the order of keys and the
// choice of each scalar's style are made here.

#include <fmt/core.h>
#include <yaml.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include "base/encoding.h"
#include "base/text.h"
#include "base/unicode.h"
#include "doc/json.h"
#include "doc/yaml.h"
#include "doc/yaml_block.h"

namespace crosscheck::doc {
namespace {

bool is_digit_char(char c) { return c >= '0' && c <= '9'; }

bool is_letter_char(char c) {
  return std::isalpha(static_cast<unsigned char>(c)) != 0 || static_cast<unsigned char>(c) >= 0x80;
}

// At the first difference, letters come after everything else and runs of digits compare by value.
bool key_precedes(std::string_view a, std::string_view b) {
  const std::size_t at = std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin();
  if (at == a.size() || at == b.size()) return a.size() < b.size();
  const bool by_byte = static_cast<unsigned char>(a[at]) < static_cast<unsigned char>(b[at]);
  if (is_letter_char(a[at]) != is_letter_char(b[at])) return is_letter_char(b[at]);
  if (is_letter_char(a[at])) return by_byte;
  bool inside_number = false;
  for (std::size_t i = at; i > 0 && is_digit_char(a[i - 1]); --i) inside_number |= a[i - 1] != '0';
  const auto number_and_end = [&](std::string_view key) {
    std::pair<std::uint64_t, std::size_t> run(inside_number && (a[at] == '0' || b[at] == '0') ? 1 : 0, at);
    for (; run.second < key.size() && is_digit_char(key[run.second]); ++run.second) {
      run.first = run.first * 10 + (key[run.second] - '0');
    }
    return run;
  };
  return number_and_end(a) == number_and_end(b) ? by_byte : number_and_end(a) < number_and_end(b);
}

// Reads digit runs and separators off the front of a text.
class ShapeScanner {
 public:
  explicit ShapeScanner(std::string_view text) : rest_(text) {}

  bool number(std::size_t fewest, std::size_t most, std::int64_t lowest, std::int64_t highest) {
    const std::string_view digits = rest_.substr(0, std::min(most, rest_.find_first_not_of("0123456789")));
    rest_.remove_prefix(digits.size());
    const std::int64_t value = parse_int(digits).value_or(-1);
    return digits.size() >= fewest && value >= lowest && value <= highest;
  }
  bool one_of(std::string_view characters) {
    if (rest_.empty() || characters.find(rest_[0]) == std::string_view::npos) return false;
    rest_.remove_prefix(1);
    return true;
  }
  void skip(std::string_view characters) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(characters), rest_.size()));
  }
  bool at_end() const { return rest_.empty(); }

 private:
  std::string_view rest_;
};

bool looks_like_timestamp(std::string_view text) {
  ShapeScanner scan(text);
  if (!(scan.number(4, 4, 0, 9999) && scan.one_of("-") && scan.number(1, 2, 1, 12) && scan.one_of("-") &&
        scan.number(1, 2, 1, 31))) {
    return false;
  }
  if (scan.at_end()) return true;
  const bool needs_zone = scan.one_of("Tt");
  if (!((needs_zone || scan.one_of(" ")) && scan.number(1, 2, 0, 23) && scan.one_of(":") && scan.number(1, 2, 0, 59) &&
        scan.one_of(":") && scan.number(1, 2, 0, 59))) {
    return false;
  }
  if (scan.one_of(".,")) scan.skip("0123456789");
  const bool has_zone = scan.one_of("Z") ||
                        (scan.one_of("+-") && scan.number(2, 2, 0, 24) && scan.one_of(":") && scan.number(2, 2, 0, 60));
  return has_zone == needs_zone && scan.at_end();
}

// `1:30`, which YAML 1.1 reads as 90.
bool looks_sexagesimal(std::string_view text) {
  ShapeScanner scan(text);
  scan.one_of("+-");
  if (!scan.one_of("0123456789")) return false;
  scan.skip("0123456789_");
  if (!scan.one_of(":")) return false;
  do {
    if (!scan.number(1, 2, 0, 59)) return false;
  } while (scan.one_of(":"));
  if (scan.one_of(".")) scan.skip("0123456789_");
  return scan.at_end();
}

std::string format_yaml_float(double number) {
  if (std::isnan(number)) return ".nan";
  if (std::isinf(number)) return number > 0 ? ".inf" : "-.inf";
  char digits[64];
  const double magnitude = std::abs(number);
  const bool is_whole = std::trunc(number) == number && number >= -0x1p63 && number < 0x1p64;
  const bool is_fixed = is_whole || (magnitude >= 1e-4 && magnitude < 1e6);
  const auto format = is_fixed ? std::chars_format::fixed : std::chars_format::scientific;
  return {digits, std::to_chars(std::begin(digits), std::end(digits), number == 0 ? 0.0 : number, format).ptr};
}

class YamlWriter {
 public:
  YamlWriter(std::string& output, const YamlStyle& style) : style_(style) {
    yaml_emitter_initialize(&emitter_);
    yaml_emitter_set_unicode(&emitter_, 1);
    yaml_emitter_set_width(&emitter_, style.fold_long_lines ? 80 : -1);
    yaml_emitter_set_output(
        &emitter_,
        [](void* text, unsigned char* bytes, std::size_t size) {
          static_cast<std::string*>(text)->append(reinterpret_cast<const char*>(bytes), size);
          return 1;
        },
        &output);
  }
  ~YamlWriter() { yaml_emitter_delete(&emitter_); }
  YamlWriter(const YamlWriter&) = delete;
  YamlWriter& operator=(const YamlWriter&) = delete;

  // The stream is never ended, since libyaml would add `...` after some documents.
  void write_document(const Value& value) {
    emit(yaml_stream_start_event_initialize(&event_, YAML_UTF8_ENCODING));
    emit(yaml_document_start_event_initialize(&event_, nullptr, nullptr, nullptr, 1));
    write(value);
    emit(yaml_document_end_event_initialize(&event_, 1));
  }

 private:
  void emit(int initialized) {
    if (initialized == 0 || yaml_emitter_emit(&emitter_, &event_) == 0) {
      throw Error(
          fmt::format("cannot write YAML: {}", emitter_.problem == nullptr ? "out of memory" : emitter_.problem));
    }
  }

  void write_scalar(const std::string& text, yaml_scalar_style_t style = YAML_PLAIN_SCALAR_STYLE,
                    const char* tag = nullptr) {
    const int implicit = tag == nullptr ? 1 : 0;
    emit(yaml_scalar_event_initialize(&event_, nullptr, reinterpret_cast<const yaml_char_t*>(tag),
                                      reinterpret_cast<const yaml_char_t*>(text.data()), static_cast<int>(text.size()),
                                      implicit, implicit, style));
  }

  void write_string(const std::string& text) {
    if (!is_valid_utf8(text))
      return write_scalar(base64_encode(text), YAML_PLAIN_SCALAR_STYLE, "tag:yaml.org,2002:binary");
    if (has_substring(text, "\n")) return write_scalar(text, YAML_LITERAL_SCALAR_STYLE);
    write_scalar(text, reads_back_as_string(text) ? YAML_PLAIN_SCALAR_STYLE : YAML_DOUBLE_QUOTED_SCALAR_STYLE);
  }

  void write_map(const Value& map) {
    emit(yaml_mapping_start_event_initialize(&event_, nullptr, nullptr, 1, YAML_BLOCK_MAPPING_STYLE));
    for (const Entry* entry : in_writing_order(map, style_)) {
      write_string(entry->key);
      write(entry->value);
    }
    emit(yaml_mapping_end_event_initialize(&event_));
  }

  void write(const Value& value) {
    switch (value.kind()) {
      default:
        return write_scalar(non_string_text(value));
      case Kind::kString:
        return write_string(value.str());
      case Kind::kMap:
        return write_map(value);
      case Kind::kList:
        emit(yaml_sequence_start_event_initialize(&event_, nullptr, nullptr, 1, YAML_BLOCK_SEQUENCE_STYLE));
        for (const Value& item : value.items()) write(item);
        emit(yaml_sequence_end_event_initialize(&event_));
    }
  }

  YamlStyle style_;
  yaml_emitter_t emitter_{};
  yaml_event_t event_{};
};

}  // namespace

bool reads_back_as_string(std::string_view text) {
  if (plain_scalar_is_string(text)) return true;
  return text != "<<" && resolve_plain_scalar(text).is_string() && !looks_like_timestamp(text) &&
         !looks_sexagesimal(text);
}

std::string non_string_text(const Value& scalar) {
  return scalar.is_float() ? format_yaml_float(scalar.as_double()) : to_text(scalar);
}

std::vector<const Entry*> in_writing_order(const Value& map, const YamlStyle& style) {
  std::vector<const Entry*> order;
  order.reserve(map.size());
  for (const Entry& entry : map.entries()) order.push_back(&entry);
  const auto precedes = [](const Entry* a, const Entry* b) { return key_precedes(a->key, b->key); };
  if (style.sort_keys && !std::is_sorted(order.begin(), order.end(), precedes)) {
    std::stable_sort(order.begin(), order.end(), precedes);
  }
  return order;
}

bool yaml_key_less(std::string_view a, std::string_view b) { return key_precedes(a, b); }

std::string write_with_libyaml(const Value& value, const YamlStyle& style) {
  std::string text;
  YamlWriter(text, style).write_document(value);
  return text;
}

std::string to_yaml(const Value& value, const YamlStyle& style) {
  std::optional<std::string> text = try_write_block_yaml(value, style);
  return text ? *std::move(text) : write_with_libyaml(value, style);
}

std::string to_yaml_stream(const std::vector<Value>& documents, const YamlStyle& style) {
  std::string text;
  for (const Value& document : documents) text.append("---\n").append(to_yaml(document, style));
  return text;
}

}  // namespace crosscheck::doc
