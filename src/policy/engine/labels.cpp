#include "policy/engine/labels.h"

#include <algorithm>

#include "base/text.h"

namespace crosscheck::policy {
namespace {

constexpr std::size_t kMaxLabelLength = 63;
constexpr std::size_t kMaxLabelPrefixLength = 253;

bool is_lower_or_digit(char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'); }

bool is_letter_or_digit(char c) { return is_lower_or_digit(c) || (c >= 'A' && c <= 'Z'); }

bool is_prefix_part(std::string_view part) {
  return !part.empty() && part.front() != '-' && part.back() != '-' &&
         std::all_of(part.begin(), part.end(), [](char c) { return is_lower_or_digit(c) || c == '-'; });
}

bool is_valid_expression(const Node& expression) {
  const Node values = expression["values"];
  const Node operation = expression["operator"];
  const bool fits =
      values.size() > 0 ? operation.is_one_of({"In", "NotIn"}) : operation.is_one_of({"Exists", "DoesNotExist"});
  return fits && is_label_key(expression["key"].text()) &&
         values.items().all([](const Node& value) { return is_label_value(value.text()); });
}

bool expression_holds(const Node& expression, const Node& labels) {
  const Node label = labels[expression["key"].text()];
  const std::string_view operation = expression["operator"].text();
  if (operation == "Exists") return label.exists();
  if (operation == "DoesNotExist") return !label.exists();
  const bool listed = label.exists() && expression["values"].holds({label.text()});
  return operation == "In" ? listed : operation == "NotIn" && !listed;
}

}  // namespace

bool is_label_value(std::string_view text) {
  if (text.empty()) return true;
  return text.size() <= kMaxLabelLength && is_letter_or_digit(text.front()) && is_letter_or_digit(text.back()) &&
         std::all_of(text.begin(), text.end(),
                     [](char c) { return is_letter_or_digit(c) || c == '-' || c == '_' || c == '.'; });
}

bool is_label_key(std::string_view text) {
  if (const std::size_t slash = text.find('/'); slash != std::string_view::npos) {
    const auto parts = split(text.substr(0, slash), '.');
    if (slash > kMaxLabelPrefixLength || !std::all_of(parts.begin(), parts.end(), is_prefix_part)) return false;
    text.remove_prefix(slash + 1);
  }
  return !text.empty() && is_label_value(text);
}

bool are_valid_labels(const Node& labels) {
  return labels.entries().all(
      [](const Node& label) { return is_label_key(label.key()) && is_label_value(label.text()); });
}

bool is_valid_selector(const Node& selector) {
  return are_valid_labels(selector["matchLabels"]) && selector["matchExpressions"].items().all(is_valid_expression);
}

bool is_empty_selector(const Node& selector) {
  return selector["matchLabels"].size() == 0 && selector["matchExpressions"].size() == 0;
}

bool has_labels(const Node& labels, const Node& wanted) {
  const auto& entries = wanted.value().entries();
  return std::all_of(entries.begin(), entries.end(), [&](const doc::Entry& entry) {
    const doc::Value* label = labels.value().find(entry.key);
    return label != nullptr && label->str() == entry.value.str();
  });
}

bool selects(const Node& selector, const Node& labels) {
  // Without their trails: one selector may be tried on every object.
  const Node bare_selector(selector.value());
  const Node bare_labels(labels.value());
  return has_labels(bare_labels, bare_selector["matchLabels"]) &&
         bare_selector["matchExpressions"].items().all(
             [&](const Node& expression) { return expression_holds(expression, bare_labels); });
}

}  // namespace crosscheck::policy
