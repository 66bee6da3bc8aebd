#pragma once

#include <doctest/doctest.h>

#include <ostream>  // doctest prints strings through it
#include <string>

#include "base/error.h"
#include "base/text.h"
#include "doc/json.h"
#include "doc/yaml.h"

/// Lets doctest show documents in a failed comparison.
template <>
struct doctest::StringMaker<crosscheck::doc::Value> {
  static String convert(const crosscheck::doc::Value& value) { return crosscheck::doc::to_json(value).c_str(); }
};

/// Checks that `text` holds `part`, and shows the text if not.
#define CHECK_CONTAINS(text, part)                                              \
  do {                                                                          \
    const std::string checked_text(text);                                       \
    CHECK_MESSAGE(crosscheck::has_substring(checked_text, part), checked_text); \
  } while (false)

namespace crosscheck::test {

inline doc::Value yaml(std::string_view text) { return doc::parse_yaml_document(text); }

/// The `Error` that `action` throws; one that says so if it throws none.
template <typename Action>
Error error_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  return Error("(nothing was thrown)");
}

}  // namespace crosscheck::test
