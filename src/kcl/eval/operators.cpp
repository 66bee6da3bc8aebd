#include "kcl/eval/operators.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <string>
#include <vector>

#include "base/search.h"
#include "base/unicode.h"
#include "kcl/eval/merge.h"
#include "kcl/eval/runtime_error.h"

namespace crosscheck::kcl {
namespace {

bool equal_within(const Value& left, const Value& right, WalkLimit& limit, int depth) {
  limit.visit(depth);
  if (left.kind() != right.kind())
    return left.is_number() && right.is_number() && left.as_number() == right.as_number();
  switch (left.kind()) {
    case Value::Kind::kUndefined:
    case Value::Kind::kNone:
      return true;
    case Value::Kind::kBool:
    case Value::Kind::kInt:
      return left.as_int() == right.as_int();
    case Value::Kind::kFloat:
      return left.as_float() == right.as_float();
    case Value::Kind::kUnit:
      return false;  // In the official engine, not even `1Ki == 1Ki`.
    case Value::Kind::kString:
      if (left.as_string().size() != right.as_string().size()) return false;
      limit.compare_text(left.as_string());
      return left.as_string() == right.as_string();
    case Value::Kind::kFunction:
      return left.as_function().native == right.as_function().native;  // There, all lambdas are equal.
    case Value::Kind::kList:
      return std::equal(left.as_list().begin(), left.as_list().end(), right.as_list().begin(), right.as_list().end(),
                        [&](const Slot& a, const Slot& b) { return equal_within(a.value, b.value, limit, depth + 1); });
    case Value::Kind::kDict:
    case Value::Kind::kSchema:
      break;
  }
  return left.as_dict().size() == right.as_dict().size() &&
         std::all_of(left.as_dict().begin(), left.as_dict().end(), [&](const Entry& entry) {
           limit.compare_text(entry.key.text());
           const Entry* other = right.as_dict().find(entry.key);
           return other != nullptr && equal_within(entry.value, other->value, limit, depth + 1);
         });
}

template <typename T>
bool in_order(Ordering ordering, const T& left, const T& right) {
  switch (ordering) {
    case Ordering::kLess:
      return left < right;
    case Ordering::kLessEqual:
      return left <= right;
    case Ordering::kGreater:
      return left > right;
    case Ordering::kGreaterEqual:
      break;
  }
  return left >= right;
}

bool ordered_within(Ordering ordering, Value left, Value right, WalkLimit& limit, int depth) {
  limit.visit(depth);
  limit.compare_text(left.string_or_empty());
  const auto whole = [](Value value) { return value.is_int() || value.is_bool(); };
  const auto real = [](Value value) {
    return value.is_float() ? value.as_float() : static_cast<double>(value.as_int());
  };
  if (whole(left) && whole(right)) return in_order(ordering, left.as_int(), right.as_int());
  if ((whole(left) || left.is_float()) && (whole(right) || right.is_float())) {
    return in_order(ordering, real(left), real(right));
  }
  if (left.is_string() && right.is_string()) return in_order(ordering, left.as_string(), right.as_string());
  if (left.is_list() && right.is_list()) {
    const List& a = left.as_list();
    const List& b = right.as_list();
    for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
      if (!equal_within(a[i], b[i], limit, 0)) return ordered_within(ordering, a[i], b[i], limit, depth + 1);
    }
    return in_order(ordering, a.size(), b.size());
  }
  constexpr std::array kSymbols = {"<", "<=", ">", ">="};
  fail(fmt::format("'{}' not supported between instances of '{}' and '{}'",
                   kSymbols.at(static_cast<std::size_t>(ordering)), left.type_name(), right.type_name()));
}

bool is_ascii(Heap& heap, std::string_view text) {
  heap.spend(text.size() / kBytesComparedPerStep);
  std::uint64_t seen = 0;
  for (std::uint64_t word = 0; text.size() >= sizeof(word); text.remove_prefix(sizeof(word))) {
    std::memcpy(&word, text.data(), sizeof(word));
    seen |= word;
  }
  for (const char c : text) seen |= static_cast<unsigned char>(c);
  return (seen & 0x8080808080808080U) == 0;
}

std::vector<std::string_view> characters_of(Heap& heap, std::string_view text) {
  heap.require(text.size(), sizeof(std::string_view));
  heap.spend(text.size() / kBytesDecodedPerStep);
  std::vector<std::string_view> characters;
  characters.reserve(text.size());
  for (std::size_t position = 0; position < text.size();) {
    const std::size_t start = position;
    next_code_point(text, position);
    characters.push_back(text.substr(start, position - start));
  }
  return characters;
}

/// The positions that a slice selects.
struct Stride {
  std::int64_t first = 0;
  std::int64_t step = 1;
  std::size_t count = 0;

  std::size_t operator[](std::size_t i) const {
    return static_cast<std::size_t>(first + static_cast<std::int64_t>(i) * step);
  }
};

Stride stride_of(std::size_t size, Value start, Value stop, Value step_value) {
  const auto length = static_cast<std::int64_t>(size);
  const std::int64_t step = step_value.is_int() ? std::clamp(step_value.as_int(), -length - 1, length + 1) : 1;
  if (step == 0) fail("slice step cannot be zero");
  const std::int64_t lowest = step < 0 ? -1 : 0;
  const std::int64_t highest = step < 0 ? length - 1 : length;
  const auto bound = [&](Value given, std::int64_t absent) {
    if (!given.is_int()) return absent;
    return std::clamp(given.as_int() < 0 ? given.as_int() + length : given.as_int(), lowest, highest);
  };
  const std::int64_t first = bound(start, step < 0 ? highest : lowest);
  const std::int64_t end = bound(stop, step < 0 ? lowest : highest);
  const std::int64_t distance = step < 0 ? first - end : end - first;
  return {first, step, distance > 0 ? static_cast<std::size_t>((distance - 1) / std::abs(step) + 1) : 0};
}

}  // namespace

bool equal(Heap& heap, Value left, Value right) {
  WalkLimit limit(heap);
  return equal_within(left, right, limit, 0);
}

bool ordered(Heap& heap, Ordering ordering, Value left, Value right) {
  WalkLimit limit(heap);
  return ordered_within(ordering, left, right, limit, 0);
}

bool contains(Heap& heap, Value container, Value item) {
  if (container.is_string()) {
    heap.spend(container.as_string().size() / kBytesSearchedPerStep);
    return item.is_string() && find_text(container.as_string(), item.as_string()) != std::string_view::npos;
  }
  if (container.is_list()) {
    WalkLimit limit(heap);
    return std::any_of(container.as_list().begin(), container.as_list().end(),
                       [&](const Slot& slot) { return equal_within(item, slot.value, limit, 0); });
  }
  if (container.is_config()) return container.as_dict().find(key_of(heap, item)) != nullptr;
  fail(fmt::format("argument of type '{}' is not iterable", container.type_name()));
}

std::size_t checked_index(std::int64_t index, std::size_t size, std::string_view kind) {
  const auto length = static_cast<std::int64_t>(size);
  if (index < -length || index >= length) {
    RuntimeError error(fmt::format("{} index out of range: {}", kind, index));
    error.hint = fmt::format("its length is {}", size);
    throw RuntimeError(error);
  }
  return static_cast<std::size_t>(index < 0 ? index + length : index);
}

Value subscript(Heap& heap, Value container, Value index) {
  if (container.is_config() && index.is_string()) return container.as_dict().get(key_of(heap, index));
  if (container.is_dict()) return {};
  if (container.is_list() && index.is_int()) {
    return container.as_list()[checked_index(index.as_int(), container.as_list().size(), "list")];
  }
  if (container.is_string() && index.is_int()) {
    const std::string_view text = container.as_string();
    if (is_ascii(heap, text))
      return Value::borrowed(text.substr(checked_index(index.as_int(), text.size(), "string"), 1));
    const std::vector<std::string_view> characters = characters_of(heap, text);
    return Value::borrowed(characters[checked_index(index.as_int(), characters.size(), "string")]);
  }
  fail(fmt::format("'{}' object is not subscriptable with '{}'", container.type_name(), index.type_name()));
}

Value slice(Heap& heap, Value container, Value start, Value stop, Value step) {
  if (container.is_list()) {
    const List& items = container.as_list();
    const Stride stride = stride_of(items.size(), start, stop, step);
    List* selected = List::make(heap, stride.count);
    for (std::size_t i = 0; i < stride.count; ++i) selected->push(heap, items.begin()[stride[i]]);
    return Value::list(selected);
  }
  if (!container.is_string()) fail(fmt::format("invalid slice object {}", container.type_name()));
  const std::string_view text = container.as_string();
  if (is_ascii(heap, text)) {
    const Stride stride = stride_of(text.size(), start, stop, step);
    if (stride.step == 1) return Value::borrowed(text.substr(stride[0], stride.count));
  }
  const std::vector<std::string_view> characters = characters_of(heap, text);
  const Stride stride = stride_of(characters.size(), start, stop, step);
  std::string selected;
  for (std::size_t i = 0; i < stride.count; ++i) selected += characters[stride[i]];
  return Value::string(heap, selected);
}

Value union_of(Heap& heap, Value left, Value right) { return eval::Merger(heap, {}).either(left, right); }

}  // namespace crosscheck::kcl
