#include "checks/testing/bindings.h"

#include <algorithm>
#include <cctype>

#include "base/error.h"
#include "base/text.h"
#include "doc/json.h"

namespace crosscheck::checks {
namespace {

using doc::Value;

constexpr int kDeepestExpression = 16;

bool is_expression(std::string_view text) { return text.starts_with('(') && text.ends_with(')'); }

bool take(std::string_view& text, char sign) {
  text = trim(text);
  if (!text.starts_with(sign)) return false;
  text.remove_prefix(1);
  return true;
}

std::string_view take_word(std::string_view& text) {
  const auto* end = std::find_if(text.begin(), text.end(),
                                 [](char c) { return std::isalnum(static_cast<unsigned char>(c)) == 0 && c != '_'; });
  const std::string_view word(text.begin(), end);
  text.remove_prefix(word.size());
  return word;
}

std::optional<std::string_view> take_until(std::string_view& text, char sign) {
  const std::size_t end = text.find(sign);
  if (end == std::string_view::npos) return std::nullopt;
  const std::string_view inside = text.substr(0, end);
  text.remove_prefix(end + 1);
  return inside;
}

std::optional<Value> call(std::string_view function, const doc::List& arguments) {
  if (arguments.size() != 2 || !arguments[0].is_string()) return std::nullopt;
  if (function == "concat" && arguments[1].is_string()) return arguments[0].str() + arguments[1].str();
  const std::vector<std::string> parts = arguments[1].strings();
  if (function == "join" && arguments[1].is_list() && parts.size() == arguments[1].size())
    return join(parts, arguments[0].str());
  return std::nullopt;
}

}  // namespace

void Bindings::add(const Value& list) {
  for (const Value& binding : list.items()) {
    const Filled value = filled(binding["value"]);
    values_.erase(binding["name"].str());
    if (value.is_whole) set(binding["name"].str(), value.value);
  }
}

std::optional<doc::List> Bindings::evaluate_list(std::string_view& text, char end, int depth) const {
  doc::List items;
  do {
    std::optional<Value> item = evaluate(text, depth + 1);
    if (!item) return std::nullopt;
    items.push_back(*std::move(item));
  } while (take(text, ','));
  return take(text, end) ? std::optional(items) : std::nullopt;
}

std::optional<Value> Bindings::evaluate(std::string_view& text, int depth) const {
  if (depth > kDeepestExpression) return std::nullopt;
  if (take(text, '\'')) {
    const auto literal = take_until(text, '\'');
    return literal ? std::optional(Value(*literal)) : std::nullopt;
  }
  if (take(text, '`')) {
    const auto literal = take_until(text, '`');
    try {
      return literal ? std::optional(doc::parse_json(*literal)) : std::nullopt;
    } catch (const Error&) {
      return std::nullopt;
    }
  }
  if (take(text, '[')) {
    auto items = evaluate_list(text, ']', depth);
    return items ? std::optional(Value::list(*std::move(items))) : std::nullopt;
  }
  if (take(text, '$')) {
    const auto variable = values_.find(take_word(text));
    if (variable == values_.end()) return std::nullopt;
    const Value* value = &variable->second;
    while (value != nullptr && take(text, '.')) value = value->find(take_word(text));
    return value == nullptr ? std::nullopt : std::optional(*value);
  }
  const std::string_view function = take_word(text);
  if (!take(text, '(')) return std::nullopt;
  const auto arguments = evaluate_list(text, ')', depth);
  return arguments ? call(function, *arguments) : std::nullopt;
}

Bindings::Filled Bindings::filled(const Value& written) const {
  Filled result{written};
  if (is_expression(written.str())) {
    std::string_view text = std::string_view(written.str()).substr(1, written.str().size() - 2);
    const std::optional<Value> value = evaluate(text, 0);
    result.is_whole = value && trim(text).empty();
    result.value = value && result.is_whole ? *value : Value();
    result.value.set_origin(written.origin());
    result.value.set_slot(written.slot());
  }
  for (std::size_t i = 0; i < written.items().size(); ++i) {
    Filled item = filled(written.at(i));
    result.is_whole &= item.is_whole;
    // A list that lost a scalar cannot be compared by position.
    if (!item.is_whole && item.value.is_null()) return {{}, false};
    result.value.mutable_items()[i] = std::move(item.value);
  }
  for (const auto& [key, value] : written.entries()) {
    Filled entry = key.starts_with('(') || key.starts_with('~') ? Filled{{}, false} : filled(value);
    result.is_whole &= entry.is_whole;
    if (!entry.is_whole && entry.value.is_null()) {
      result.value.erase(key);
    } else {
      result.value.set(key, std::move(entry.value));
    }
  }
  return result;
}

}  // namespace crosscheck::checks
