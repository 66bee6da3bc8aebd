#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "doc/value.h"

namespace crosscheck::checks {

/// By the name of a field, a value that the composition is known to take for it.
using Hints = std::map<std::string, doc::Value, std::less<>>;

/// Two makings of one shape differ in every value that is ours, and in none that a schema or the code gives.
enum class Variant : std::uint8_t { kFirst, kSecond };

/// Makes the values that a person would write for the fields of a schema. It does not evaluate CEL.
class ValueMaker {
 public:
  explicit ValueMaker(Hints hints = {}, Variant variant = Variant::kFirst)
      : hints_(std::move(hints)), variant_(variant) {}

  /// With only the fields that are required and have no default.
  doc::Value least(const doc::Value& schema, std::string_view name) const;
  /// With every field, and each switch on.
  doc::Value full(const doc::Value& schema, std::string_view name) const;

  /// What this maker gives in place of `value`, which a maker of the first variant made.
  doc::Value remade(const doc::Value& value, const doc::Value& schema, std::string_view name,
                    std::size_t nth = 0) const;

 private:
  /// `nth` tells the items of a list apart.
  doc::Value make(const doc::Value& schema, std::string_view name, bool is_full, std::size_t depth, std::size_t nth,
                  std::size_t& budget) const;
  doc::Value scalar(const doc::Value& schema, std::string_view name, bool is_full, std::size_t nth) const;
  std::string map_key(std::size_t nth) const;

  Hints hints_;
  Variant variant_;
};

}  // namespace crosscheck::checks
