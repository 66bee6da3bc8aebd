#include "kcl/eval/value.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "kcl/eval/runtime_error.h"

namespace crosscheck::kcl {
namespace {

/// Up to this many entries, comparing hashes one by one is faster than a table.
constexpr std::size_t kMaxScannedEntries = 16;
constexpr std::size_t kSlotsMovedPerStep = 8;

Value copy_value(Heap& heap, Value value, int depth) {
  check_value_depth(depth);
  if (value.is_list()) {
    List* copy = List::make(heap, value.as_list().size());
    for (const Slot& slot : value.as_list()) {
      copy->push(heap, slot.value.is_collection() ? Slot{copy_value(heap, slot.value, depth + 1), slot.origin} : slot);
    }
    return Value::list(copy).at(value.origin());
  }
  Dict* copy = value.as_dict().clone(heap);
  for (Entry& entry : *copy) {
    if (entry.value.is_collection()) entry.value = copy_value(heap, entry.value, depth + 1);
    if (entry.op == EntryOp::kUnset) entry.op = EntryOp::kUnion;
  }
  if (value.is_dict()) return Value::dict(copy).at(value.origin());
  copy->instance = heap.make<Instance>(*value.as_dict().instance);
  return Value::schema(copy).at(value.origin());
}

}  // namespace

void fail(const std::string& message) { throw RuntimeError(message); }

void check_value_depth(int depth) {
  if (depth > kMaxValueDepth) {
    throw LimitError(fmt::format("a value contains itself, or nests deeper than the limit of {}", kMaxValueDepth));
  }
}

bool Value::truthy() const {
  switch (kind_) {
    case Kind::kUndefined:
    case Kind::kNone:
      return false;
    case Kind::kBool:
    case Kind::kInt:
      return as_int() != 0;
    case Kind::kFloat:
      return as_float() != 0;
    case Kind::kUnit:
      return as_unit().value != 0;
    case Kind::kString:
      return size_ != 0;
    case Kind::kFunction:
      return true;
    case Kind::kList:
      return !as_list().empty();
    case Kind::kDict:
    case Kind::kSchema:
      break;
  }
  return !as_dict().empty();
}

std::string Value::type_name() const {
  switch (kind_) {
    case Kind::kUndefined:
      return "UndefinedType";
    case Kind::kNone:
      return "NoneType";
    case Kind::kBool:
      return "bool";
    case Kind::kInt:
      return "int";
    case Kind::kFloat:
      return "float";
    case Kind::kUnit:
      return fmt::format("number_multiplier({}{})", as_unit().raw, as_unit().suffix);
    case Kind::kString:
      return "str";
    case Kind::kFunction:
      return as_function().schema != nullptr ? "type" : "function";
    case Kind::kList:
      return "list";
    case Kind::kDict:
      return "dict";
    case Kind::kSchema:
      break;
  }
  return std::string(as_dict().instance->type->name);
}

std::string type_of(Value value, bool full_name) {
  if (value.is_none()) return "None";
  if (value.is_schema() && full_name) {
    const SchemaName& type = *value.as_dict().instance->type;
    if (type.package != "__main__") return fmt::format("{}.{}", type.package, type.name);
  }
  return value.type_name();
}

Value deep_copy(Heap& heap, Value value) { return value.is_collection() ? copy_value(heap, value, 0) : value; }

List* List::make(Heap& heap, std::size_t capacity) {
  List* list = heap.make<List>();
  if (capacity != 0) list->reallocate(heap, capacity);
  return list;
}

List* List::concatenate(Heap& heap, List& left, const List& right) {
  const std::size_t size = left.size() + right.size();
  List* joined = heap.make<List>(left);
  if (size <= left.capacity_) {
    // The new list takes over the spare slots; the old one will never read or write them.
    left.capacity_ = 0;
    left.shared_ = joined->shared_ = true;
  } else {
    joined->reallocate(heap, size + size / 2);
  }
  std::copy(right.begin(), right.end(), joined->slots_ + joined->size_);
  joined->size_ = static_cast<std::uint32_t>(size);
  return joined;
}

void List::set(Heap& heap, std::size_t index, Slot slot) {
  if (shared_) reallocate(heap, size_);
  slots_[index] = slot;
}

void List::insert(Heap& heap, std::size_t index, Slot slot) {
  if (shared_ && index < size_) reallocate(heap, size() + 1);
  heap.spend((size_ - index) / kSlotsMovedPerStep);
  push(heap, slot);
  std::rotate(slots_ + index, slots_ + size_ - 1, slots_ + size_);
}

void List::erase(Heap& heap, std::size_t index) {
  if (shared_) reallocate(heap, size_);
  heap.spend((size_ - index) / kSlotsMovedPerStep);
  std::copy(slots_ + index + 1, slots_ + size_, slots_ + index);
  --size_;
}

void List::reallocate(Heap& heap, std::size_t capacity) {
  if (capacity > UINT16_MAX) heap.require(capacity, sizeof(Slot));
  Slot* slots = heap.array<Slot>(capacity);
  std::uninitialized_copy_n(slots_, size_, slots);
  slots_ = slots;
  capacity_ = static_cast<std::uint32_t>(capacity);
  shared_ = false;
}

Dict* Dict::make(Heap& heap, std::size_t capacity) {
  Dict* dict = heap.make<Dict>();
  if (capacity != 0) dict->reserve(heap, capacity);
  return dict;
}

Entry& Dict::set(Heap& heap, const Key& key, Value value, Origin origin) {
  if (Entry* entry = find(key)) {
    entry->value = value;
    entry->origin = origin;
    return *entry;
  }
  return append(heap, Entry{key, value, origin});
}

Entry& Dict::append(Heap& heap, const Entry& entry) {
  if (size_ == capacity_) reserve(heap, std::max<std::size_t>(size() * 2, 4));
  entries_[size_] = entry;
  if (table_ != nullptr) index_entry(size_);
  return entries_[size_++];
}

void Dict::swap_remove(const Key& key) {
  Entry* entry = find(key);
  if (entry == nullptr) return;
  const Entry last = entries_[size_ - 1];
  if (table_ != nullptr) {
    std::uint32_t* cell = table_cell(key);
    *table_cell(last.key) = *cell;
    *cell = 0;
    *entry = last;
    // Entries that probed past the freed cell are placed again, or they could not be found.
    for (auto at = static_cast<std::uint32_t>(cell - table_ + 1) & table_mask_; table_[at] != 0;
         at = (at + 1) & table_mask_) {
      index_entry(std::exchange(table_[at], 0) - 1);
    }
  }
  *entry = last;
  --size_;
}

Dict* Dict::clone(Heap& heap) const {
  Dict* copy = heap.make<Dict>();
  copy->schema_hint = schema_hint;
  copy->entries_ = heap.copy(entries_, size_).data();
  copy->size_ = copy->capacity_ = size_;
  if (table_ != nullptr) {
    copy->table_ = heap.copy(table_, std::size_t{table_mask_} + 1).data();
    copy->table_mask_ = table_mask_;
  }
  return copy;
}

Entry* Dict::find_in_table(const Key& key) const {
  const std::uint32_t cell = *table_cell(key);
  return cell != 0 ? entries_ + cell - 1 : nullptr;
}

std::uint32_t* Dict::table_cell(const Key& key) const {
  std::uint32_t at = key.hash() & table_mask_;
  while (table_[at] != 0 && !(entries_[table_[at] - 1].key == key)) at = (at + 1) & table_mask_;
  return table_ + at;
}

void Dict::index_entry(std::uint32_t position) { *table_cell(entries_[position].key) = position + 1; }

void Dict::reserve(Heap& heap, std::size_t capacity) {
  if (capacity > UINT16_MAX) heap.require(capacity, sizeof(Entry));
  auto* entries = heap.array<Entry>(capacity);
  std::uninitialized_copy_n(entries_, size_, entries);
  entries_ = entries;
  capacity_ = static_cast<std::uint32_t>(capacity);
  table_ = nullptr;
  if (capacity <= kMaxScannedEntries) return;
  const std::size_t cells = std::bit_ceil(capacity * 2);
  table_ = heap.array<std::uint32_t>(cells);
  table_mask_ = static_cast<std::uint32_t>(cells - 1);
  std::fill_n(table_, cells, 0U);
  for (std::uint32_t position = 0; position < size_; ++position) index_entry(position);
}

}  // namespace crosscheck::kcl
