#pragma once

// Each file adds the functions of one topic.

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "gotemplate/function.h"

namespace crosscheck::gotemplate::sprig {

/// A function without state, which keeps the tables quick to compile.
struct Definition {
  std::string_view name;
  std::string_view parameters;
  Value (*run)(Call&);
  /// The `must...` twin or older spelling that does the same here.
  std::string_view other_name = {};
};

void add(Functions& functions, std::initializer_list<Definition> definitions);

void add_dates(Functions& functions);
void add_dicts(Functions& functions);
void add_encodings(Functions& functions);
void add_lists(Functions& functions);
void add_logic(Functions& functions);
void add_numbers(Functions& functions);
void add_paths(Functions& functions);
void add_random(Functions& functions);
void add_regular_expressions(Functions& functions);
void add_strings(Functions& functions);
void add_versions(Functions& functions);
void add_words(Functions& functions);

/// `deep_equal`, paid for.
bool are_deeply_equal(Execution& execution, const Value& a, const Value& b);

// Sprig's conversions, which give zero or an empty text instead of failing.
std::string to_string(const Value& value);
std::vector<std::string> to_strings(const Value& value);
std::int64_t to_int(const Value& value);
double to_float(const Value& value);

}  // namespace crosscheck::gotemplate::sprig
