#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "doc/value.h"

/// Strict readers for configuration files. Each throws an `Error` at the offending line; `what` names
/// the value in that message.
namespace crosscheck::doc {

/// Requires a map (or null) with no keys but these, suggesting the nearest one.
void expect_keys(const Value& map, std::string_view what, const std::vector<std::string>& known);

/// Requires the kind, unless the value is null.
const Value& expect_kind(const Value& value, std::string_view what, Kind kind);

/// `map[key]`, which must be a string that is not empty.
const std::string& required_string(const Value& map, std::string_view what, std::string_view key);
std::string optional_string(const Value& map, std::string_view key, std::string_view fallback = {});
bool optional_bool(const Value& map, std::string_view key, bool fallback);

/// `map[key]` as a list of strings; one string is a list of one.
std::vector<std::string> optional_strings(const Value& map, std::string_view key);

}  // namespace crosscheck::doc
