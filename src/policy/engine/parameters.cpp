#include "policy/engine/parameters.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "doc/expect.h"

namespace crosscheck::policy {

Matcher::Matcher(std::string_view source, Origin where) : source_(source), negated_(source.starts_with('!')) {
  if (!source.empty()) pattern_.emplace(source.substr(negated_ ? 1 : 0), where);
}

Parameters::Parameters(doc::Value map, Origin where) : map_(std::move(map)), where_(where) {
  doc::expect_kind(map_, "`params`", doc::Kind::kMap);
}

const doc::Value& Parameters::find(std::string_view name) {
  asked_.emplace_back(name);
  for (const doc::Entry& entry : map_.entries()) {
    if (equal_ignoring_case(entry.key, name)) return entry.value;
  }
  return std::as_const(map_)[name];
}

Origin Parameters::origin_of(std::string_view name) {
  const Origin place = find(name).place();
  return place ? place : where_;
}

void Parameters::reject(std::string_view name, std::string_view problem) {
  throw Error(fmt::format("the parameter `{}` {}", name, problem), origin_of(name));
}

void Parameters::require(std::string_view name) {
  if (text(name).empty()) reject(name, "is required");
}

std::string Parameters::text(std::string_view name) {
  const doc::Value& value = find(name);
  if (!value.is_null() && !value.is_string()) reject(name, "must be a string");
  return value.str();
}

std::optional<std::int64_t> Parameters::integer(std::string_view name) {
  const doc::Value& value = find(name);
  if (value.is_null()) return std::nullopt;
  if (!value.is_int()) reject(name, "must be an integer");
  return value.as_int();
}

bool Parameters::flag(std::string_view name) {
  const doc::Value& value = find(name);
  if (!value.is_null() && !value.is_bool()) reject(name, "must be true or false");
  return value.as_bool();
}

std::vector<std::string> Parameters::texts(std::string_view name) {
  const doc::Value& value = find(name);
  std::vector<std::string> strings = value.strings();
  if (!value.is_null() && (!value.is_list() || strings.size() != value.size())) {
    reject(name, "must be a list of strings");
  }
  return strings;
}

Matcher Parameters::matcher(std::string_view name) { return {text(name), origin_of(name)}; }

std::vector<Pattern> Parameters::patterns(std::string_view name) {
  std::vector<Pattern> compiled;
  for (const std::string& source : texts(name)) compiled.emplace_back(source, origin_of(name));
  return compiled;
}

void Parameters::expect_no_others() const {
  for (const doc::Entry& entry : map_.entries()) {
    const auto is_this = [&](const std::string& name) { return equal_ignoring_case(name, entry.key); };
    if (std::any_of(asked_.begin(), asked_.end(), is_this)) continue;
    throw Error(fmt::format("the template has no parameter `{}`", entry.key), entry.value.place(),
                did_you_mean(entry.key, asked_));
  }
}

}  // namespace crosscheck::policy
