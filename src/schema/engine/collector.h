#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "schema/violation.h"

namespace crosscheck::schema {

/// The way from the root to the value being checked. It lives on the stack, and becomes a path only on a fault.
class Trail {
 public:
  Trail() = default;
  /// The result refers to this trail and to `key`.
  Trail operator/(std::string_view key) const { return {this, key, kNoIndex}; }
  Trail operator/(std::size_t index) const { return {this, {}, index}; }
  doc::Path path() const;
  std::string text() const { return doc::to_string(path()); }

 private:
  static constexpr std::size_t kNoIndex = SIZE_MAX;
  Trail(const Trail* parent, std::string_view key, std::size_t index) : parent_(parent), key_(key), index_(index) {}

  const Trail* parent_ = nullptr;
  std::string_view key_;
  std::size_t index_ = kNoIndex;
};

/// Gathers the violations of one object.
class Collector {
 public:
  /// With `conceal`, no message shows a value.
  explicit Collector(bool conceal = false) : conceal_(conceal) {}

  /// The reference lasts until the next call.
  Violation& add(Fault fault, const Trail& at, const doc::Value& value, std::string message,
                 std::string server_detail = {});
  /// The API server's `Invalid value: VALUE: message`.
  Violation& invalid(Fault fault, const Trail& at, const doc::Value& value, const std::string& message);
  Violation& missing(const Trail& parent, const doc::Value& map, std::string_view field);
  void unknown_field(const Trail& parent, const doc::Entry& entry, const std::vector<std::string>& known);

  /// The value as JSON, shortened.
  std::string show(const doc::Value& value) const;
  bool conceals() const { return conceal_; }

  Violations violations;

 private:
  bool conceal_;
};

}  // namespace crosscheck::schema
