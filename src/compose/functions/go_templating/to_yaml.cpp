#include "compose/functions/go_templating/to_yaml.h"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "base/text.h"
#include "doc/yaml.h"
#include "gotemplate/function.h"
#include "gotemplate/printf.h"

namespace crosscheck::compose {
namespace {

constexpr std::size_t kGoYamlIndent = 4;
constexpr std::size_t kLongestSimpleKey = 128;

bool fits_literal_block(std::string_view text) {
  const auto is_special = [](unsigned char c) {
    return (c < 0x20 && c != '\n' && c != '\t') || c == 0x7f || c >= 0xf0;
  };
  return has_substring(text, "\n") && !text.ends_with(' ') && !has_substring(text, " \n") &&
         std::none_of(text.begin(), text.end(), is_special);
}

/// Both versions of Go's encoder quote a one-line string alike.
std::string quoted_if_needed(const std::string& text) {
  std::string yaml = doc::to_yaml(text, {.fold_long_lines = false});
  yaml.pop_back();
  return yaml;
}

/// Kubernetes' order, except that after a digit a letter comes first.
bool go_key_less(std::string_view a, std::string_view b) {
  const auto [x, y] = std::mismatch(a.begin(), a.end(), b.begin(), b.end());
  const auto is_letter = [](char c) { return std::isalpha(static_cast<unsigned char>(c)) != 0; };
  const bool after_digit = x != a.begin() && x[-1] >= '0' && x[-1] <= '9';
  if (after_digit && x != a.end() && y != b.end() && is_letter(*x) != is_letter(*y)) return is_letter(*x);
  return doc::yaml_key_less(a, b);
}

class GoYamlWriter {
 public:
  std::string write(const gotemplate::Value& value) && {
    write_value(value, Parent::kNone, 0, 0);
    return std::move(text_);
  }

 private:
  enum class Parent : std::uint8_t { kNone, kMap, kList };

  /// The line so far ends after the parent's `key:` or `-`. `indent` is the parent's.
  void write_value(const gotemplate::Value& value, Parent parent, std::size_t indent, int depth) {
    gotemplate::check_value_depth(depth);
    gotemplate::check_text_size(text_.size());
    const bool is_condition = value.is_object() && value.type_name() == kConditionTypeName;
    if ((value.is_object() && !is_condition) || value.is_bytes()) {
      write_value(plain_form(value), parent, indent, depth + 1);
      return;
    }
    const std::size_t inner = parent == Parent::kNone   ? 0
                              : parent == Parent::kList ? indent + 2
                                                        : (indent / kGoYamlIndent + 1) * kGoYamlIndent;
    const bool is_block = is_condition || ((value.is_map() || value.is_list()) && value.size() > 0);
    if (parent == Parent::kMap && is_block) {
      text_ += '\n' + std::string(inner, ' ');
    } else if (parent != Parent::kNone) {
      text_ += ' ';
    }
    if (!is_block) {
      write_scalar(value, parent == Parent::kNone ? kGoYamlIndent : inner);
    } else if (is_condition) {
      write_condition(*value.as_object(), inner, depth);
    } else if (value.is_map()) {
      write_map(value, inner, depth);
    } else {
      for (const gotemplate::Value& item : value.items()) {
        if (&item != &value.items().front()) text_.append(inner, ' ');
        text_ += '-';
        write_value(item, Parent::kList, inner, depth + 1);
      }
    }
  }

  static gotemplate::Value plain_form(const gotemplate::Value& value) {
    if (value.is_object()) return {value.to_document()};
    gotemplate::List bytes;
    for (const unsigned char byte : value.str()) bytes.push_back(gotemplate::Value::integer(byte));
    return gotemplate::Value::list(std::move(bytes));
  }

  /// A struct without YAML tags is written field by field, in lower case.
  void write_condition(const gotemplate::Object& condition, std::size_t indent, int depth) {
    for (const std::string_view field :
         {"Type", "Status", "LastTransitionTime", "Reason", "Message", "ObservedGeneration"}) {
      gotemplate::Value value = condition.member(field, {}).value_or(gotemplate::Value());
      if (field == "LastTransitionTime" && value.str().empty()) value = "0001-01-01T00:00:00Z";
      text_.append(field == "Type" ? 0 : indent, ' ').append(to_lower_ascii(field)).append(":");
      write_value(value, Parent::kMap, indent, depth + 1);
    }
  }

  void write_map(const gotemplate::Value& map, std::size_t indent, int depth) {
    std::vector<std::string> keys;
    for (const auto& entry : map.entries()) keys.push_back(entry.first);
    std::stable_sort(keys.begin(), keys.end(), go_key_less);
    for (const std::string& key : keys) {
      if (&key != &keys.front()) text_.append(indent, ' ');
      if (key.size() > kLongestSimpleKey || has_substring(key, "\n")) {
        text_ += '?';
        write_value(key, Parent::kMap, indent, depth + 1);
        text_.append(indent, ' ');
      } else {
        text_ += quoted_if_needed(key);
      }
      text_ += ':';
      write_value(map.get(key), Parent::kMap, indent, depth + 1);
    }
  }

  void write_scalar(const gotemplate::Value& value, std::size_t indent) {
    if (value.is_string() && fits_literal_block(value.str())) {
      write_literal(value.str(), indent);
      return;
    }
    if (value.is_string()) {
      text_ += quoted_if_needed(value.str());
    } else if (value.is_float()) {
      const double number = value.as_float();
      text_ += std::isnan(number)   ? ".nan"
               : std::isinf(number) ? (number > 0 ? ".inf" : "-.inf")
                                    : gotemplate::go_format_float(number, 'g', -1);
    } else {
      text_ += value.is_absent() ? "null" : value.is_map() ? "{}" : value.is_list() ? "[]" : gotemplate::go_text(value);
    }
    text_ += '\n';
  }

  void write_literal(std::string_view text, std::size_t indent) {
    text_ += '|';
    if (text.starts_with(' ') || text.starts_with('\n')) text_ += std::to_string(kGoYamlIndent);
    text_ += !text.ends_with('\n') ? "-" : text == "\n" || text.ends_with("\n\n") ? "+" : "";
    text_ += '\n';
    // The encoder takes a first line break for the end of the header's line.
    if (text.starts_with('\n')) text.remove_prefix(1);
    for (const std::string_view line : split_lines(text)) {
      if (!line.empty()) text_.append(indent, ' ').append(line);
      text_ += '\n';
    }
  }

  std::string text_;
};

}  // namespace

std::string to_go_yaml(const gotemplate::Value& value) { return GoYamlWriter().write(value); }

}  // namespace crosscheck::compose
