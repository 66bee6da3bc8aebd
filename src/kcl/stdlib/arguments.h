#pragma once

// Reading arguments as the official engine does. It trusts the type checker, so an argument whose type was not known
// statically is mostly read as "" or 0 rather than refused.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kcl/eval/native.h"
#include "kcl/eval/runtime_error.h"

namespace crosscheck::kcl::stdlib {

/// Fails when it was not given.
Value required(const Call& call, std::size_t index, std::string_view name);
/// Pays for reading the text once.
std::string_view text_argument(const Call& call, std::size_t index, std::string_view name);
/// Fails unless it is an int. With no fallback it is required.
std::int64_t int_argument(const Call& call, std::size_t index, std::string_view name,
                          std::optional<std::int64_t> fallback = std::nullopt);
/// Fails unless it is a list.
const List& list_argument(const Call& call, std::size_t index, std::string_view name);
/// False when it was not given.
bool flag_argument(const Call& call, std::size_t index, std::string_view name);

/// A number of any kind without its fraction; 0 for anything else.
std::int64_t loose_int(Value value);
/// Rust's `as i64`: clamped, and 0 for NaN.
std::int64_t saturate(double number);

/// A list's items, a dict's keys or a string's characters, up to `limit` of them.
std::vector<Slot> iterate(const Call& call, Value iterable, std::size_t limit = SIZE_MAX);

/// `value`, after paying for making text or data of it.
Value for_output(const Call& call, Value value);

/// A list that the call made.
class ListBuilder {
 public:
  explicit ListBuilder(const Call& call, std::size_t capacity = 0)
      : call_(call), list_(List::make(call.heap, capacity)) {}

  void add(Slot slot) { list_->push(call_.heap, slot); }
  void add(Value value) { list_->push(call_.heap, value.origin() ? value : value.at(call_.origin)); }
  /// Does not copy: for a part of another value's text.
  void add_borrowed(std::string_view text) { add(Value::borrowed(text)); }
  std::size_t size() const { return list_->size(); }
  Value value() const { return Value::list(list_).at(call_.origin); }

 private:
  const Call& call_;
  List* list_;
};

}  // namespace crosscheck::kcl::stdlib
