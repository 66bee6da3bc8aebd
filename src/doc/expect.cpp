#include "doc/expect.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "doc/rename.h"

namespace crosscheck::doc {
namespace {

std::string with_article(Kind kind) {
  if (kind == Kind::kNull) return "null";
  return fmt::format("{} {}", kind == Kind::kInt ? "an" : "a", kind_name(kind));
}

const Value& expect_field(const Value& map, std::string_view key, Kind kind) {
  return expect_kind(map[key], fmt::format("`{}`", key), kind);
}

}  // namespace

void expect_keys(const Value& map, std::string_view what, const std::vector<std::string>& known) {
  for (const Entry& entry : expect_kind(map, what, Kind::kMap).entries()) {
    if (std::find(known.begin(), known.end(), entry.key) != known.end()) continue;
    const std::string suggestion = did_you_mean(entry.key, known);
    Error error(fmt::format("unknown key `{}` in {}", entry.key, what), entry.value.place(),
                suggestion.empty() ? "the keys are " + join(known, ", ") : suggestion);
    if (const std::string_view meant = name_offered_by(suggestion); !map.has(meant))
      error.repairs = renamings(entry.value.slot(), entry.key, meant, is_sure_slip(entry.key, known));
    if (const std::string rival = rival_name(entry.key, known); !error.repairs.empty() && !map.has(rival)) {
      for (Repair& other : renamings(entry.value.slot(), entry.key, rival)) error.repairs.push_back(std::move(other));
    }
    throw Error(error);
  }
}

const Value& expect_kind(const Value& value, std::string_view what, Kind kind) {
  if (value.is_null() || value.kind() == kind || (kind == Kind::kFloat && value.is_int())) return value;
  const bool needs_quotes = kind == Kind::kString && (value.is_number() || value.is_bool());
  throw Error(fmt::format("{} must be {}, not {}", what, with_article(kind), with_article(value.kind())), value.place(),
              needs_quotes ? "put it in quotes" : "");
}

const std::string& required_string(const Value& map, std::string_view what, std::string_view key) {
  const Value& value = expect_field(map, key, Kind::kString);
  if (trim(value.str()).empty()) {
    throw Error(fmt::format("{} needs `{}`", what, key), map.has(key) ? value.place() : map.place());
  }
  return value.str();
}

std::string optional_string(const Value& map, std::string_view key, std::string_view fallback) {
  const Value& value = expect_field(map, key, Kind::kString);
  return value.is_null() ? std::string(fallback) : value.str();
}

bool optional_bool(const Value& map, std::string_view key, bool fallback) {
  return expect_field(map, key, Kind::kBool).as_bool(fallback);
}

std::vector<std::string> optional_strings(const Value& map, std::string_view key) {
  if (map[key].is_string()) return {map[key].str()};
  const Value& list = expect_field(map, key, Kind::kList);
  for (const Value& item : list.items()) expect_kind(item, fmt::format("an item of `{}`", key), Kind::kString);
  return list.strings();
}

}  // namespace crosscheck::doc
