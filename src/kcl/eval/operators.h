#pragma once

// KCL's operators on values. They fail() on operands that the official engine refuses.

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "kcl/eval/heap.h"
#include "kcl/eval/value.h"

namespace crosscheck::kcl {

/// `==`, and also `is`.
bool equal(Heap& heap, Value left, Value right);

enum class Ordering : std::uint8_t { kLess, kLessEqual, kGreater, kGreaterEqual };
/// `<`, `<=`, `>` and `>=`.
bool ordered(Heap& heap, Ordering ordering, Value left, Value right);

/// `item in container`.
bool contains(Heap& heap, Value container, Value item);

enum class Arithmetic : std::uint8_t {
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kFloorDivide,
  kModulo,
  kPower,
  kShiftLeft,
  kShiftRight,
  kBitAnd,
  kBitXor
};
/// With `narrow` (strict range checks), results must fit 32 bits.
Value arithmetic(Heap& heap, Arithmetic op, Value left, Value right, bool narrow = false);

/// The position that `index` names, counting from the end when negative. `kind` is "list" or "string".
std::size_t checked_index(std::int64_t index, std::size_t size, std::string_view kind);

/// `container[index]`.
Value subscript(Heap& heap, Value container, Value index);
/// `container[start:stop:step]`; a bound that is not an int is absent.
Value slice(Heap& heap, Value container, Value start, Value stop, Value step);

/// `left | right` as native functions see it: schema instances are not built again. Neither operand is changed.
Value union_of(Heap& heap, Value left, Value right);

}  // namespace crosscheck::kcl
