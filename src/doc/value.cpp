#include "doc/value.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>

namespace crosscheck::doc {

// Entries in order. Small maps are searched; larger ones also keep an open-addressed index.
struct Value::Map {
  static constexpr std::size_t kLargestUnindexed = 24;

  std::vector<Entry> entries;
  std::vector<std::uint32_t> index;  ///< An entry's position plus one; 0 is a free bucket.

  std::size_t bucket_for(std::string_view key) const {
    std::size_t bucket = std::hash<std::string_view>()(key) & (index.size() - 1);
    while (index[bucket] != 0 && entries[index[bucket] - 1].key != key) bucket = (bucket + 1) & (index.size() - 1);
    return bucket;
  }

  /// `entries.size()` if the key is absent.
  std::size_t position_of(std::string_view key) const {
    if (!index.empty()) {
      const std::uint32_t found = index[bucket_for(key)];
      return found == 0 ? entries.size() : found - 1;
    }
    const auto has_key = [key](const Entry& entry) {
      return entry.key.size() == key.size() && (key.empty() || (entry.key[0] == key[0] && entry.key == key));
    };
    std::size_t position = 0;
    while (position < entries.size() && !has_key(entries[position])) ++position;
    return position;
  }

  void reindex() {
    index.clear();
    if (entries.size() <= kLargestUnindexed) return;
    index.resize(std::bit_ceil(entries.size() * 3));
    for (std::size_t i = 0; i < entries.size(); ++i)
      index[bucket_for(entries[i].key)] = static_cast<std::uint32_t>(i + 1);
  }

  Value& add(std::string_view key) {
    constexpr std::size_t kFirstCapacity = 4;
    if (entries.capacity() == 0) entries.reserve(kFirstCapacity);
    entries.push_back({std::string(key), {}});
    if (entries.size() * 2 > index.size()) {
      reindex();
    } else {
      index[bucket_for(entries.back().key)] = static_cast<std::uint32_t>(entries.size());
    }
    return entries.back().value;
  }
};

namespace {

template <typename T>
const T& empty_instance() {
  static const T kEmpty;
  return kEmpty;
}

bool has_sorted_keys(const Value& value) {
  if (value.is_list()) return std::all_of(value.items().begin(), value.items().end(), has_sorted_keys);
  if (!value.is_map()) return true;
  const std::vector<Entry>& entries = value.entries();
  return std::is_sorted(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) { return a.key < b.key; }) &&
         std::all_of(entries.begin(), entries.end(), [](const Entry& entry) { return has_sorted_keys(entry.value); });
}

}  // namespace

std::string_view kind_name(Kind kind) {
  constexpr std::string_view kNames[] = {"null", "boolean", "integer", "number", "string", "list", "map"};
  return kNames[static_cast<std::size_t>(kind)];
}

Value::Value() noexcept = default;
Value::Value(bool value) noexcept : data_(value) {}
Value::Value(int value) noexcept : data_(std::int64_t{value}) {}
Value::Value(std::int64_t value) noexcept : data_(value) {}
Value::Value(std::size_t value) noexcept : data_(static_cast<std::int64_t>(value)) {}
Value::Value(double value) noexcept : data_(value) {}
Value::Value(std::string value) noexcept : data_(std::move(value)) {}
Value::Value(std::string_view value) : data_(std::in_place_type<std::string>, value) {}
Value::Value(const char* value) : Value(std::string_view(value)) {}
// Without `flatten`, each of these reaches the variant's alternative through two or three calls.
[[gnu::flatten]] Value::Value(const Value& other) = default;
[[gnu::flatten]] Value::Value(Value&& other) noexcept
    : data_(std::move(other.data_)), origin_(other.origin_), slot_(other.slot_) {
  other.data_.emplace<std::monostate>();
}
[[gnu::flatten]] Value::~Value() = default;

// `other` may be a part of this value, so it is taken before anything is released.
Value& Value::operator=(const Value& other) { return *this = Value(other); }

[[gnu::flatten]] Value& Value::operator=(Value&& other) noexcept {
  Value taken(std::move(other));
  data_ = std::move(taken.data_);
  origin_ = taken.origin_;
  slot_ = taken.slot_;
  return *this;
}

Value Value::list(List items) {
  Value result;
  result.data_ = std::make_shared<List>(std::move(items));
  return result;
}

Value Value::map() { return map_of({}); }

Value Value::map(std::initializer_list<Entry> entries) { return map_of(entries); }

Value Value::map_of(std::vector<Entry> entries) {
  Value result;
  Map& map = result.mutable_map();
  map.entries = std::move(entries);
  map.reindex();
  return result;
}

Value Value::list_of(const std::vector<std::string>& strings) { return list(List(strings.begin(), strings.end())); }

bool Value::as_bool(bool fallback) const { return is_bool() ? *std::get_if<bool>(&data_) : fallback; }

std::int64_t Value::as_int(std::int64_t fallback) const {
  if (const auto* whole = std::get_if<std::int64_t>(&data_)) return *whole;
  const auto* number = std::get_if<double>(&data_);
  const bool is_whole = number != nullptr && std::trunc(*number) == *number && *number >= -0x1p63 && *number < 0x1p63;
  return is_whole ? static_cast<std::int64_t>(*number) : fallback;
}

double Value::as_double(double fallback) const {
  if (const auto* number = std::get_if<double>(&data_)) return *number;
  return is_int() ? static_cast<double>(as_int()) : fallback;
}

const std::string& Value::str() const {
  const auto* text = std::get_if<std::string>(&data_);
  return text != nullptr ? *text : empty_instance<std::string>();
}

const List& Value::items() const {
  const auto* list = std::get_if<std::shared_ptr<List>>(&data_);
  return list != nullptr ? **list : empty_instance<List>();
}

const std::vector<Entry>& Value::entries() const {
  const auto* map = std::get_if<std::shared_ptr<Map>>(&data_);
  return map != nullptr ? (*map)->entries : empty_instance<std::vector<Entry>>();
}

std::size_t Value::size() const { return is_list() ? items().size() : entries().size(); }

const Value* Value::find(std::string_view key) const {
  const auto* map = std::get_if<std::shared_ptr<Map>>(&data_);
  if (map == nullptr) return nullptr;
  const std::size_t position = (*map)->position_of(key);
  return position < (*map)->entries.size() ? &(*map)->entries[position].value : nullptr;
}

[[gnu::flatten]] const Value& Value::operator[](std::string_view key) const {
  const Value* found = find(key);
  return found != nullptr ? *found : empty_instance<Value>();
}

const Value& Value::at(std::size_t index) const {
  return index < items().size() ? items()[index] : empty_instance<Value>();
}

std::vector<std::string> Value::keys() const {
  std::vector<std::string> keys;
  keys.reserve(entries().size());
  for (const Entry& entry : entries()) keys.push_back(entry.key);
  return keys;
}

std::vector<std::string> Value::strings() const {
  std::vector<std::string> strings;
  for (const Value& item : items()) {
    if (item.is_string()) strings.push_back(item.str());
  }
  return strings;
}

Value::Map& Value::mutable_map() {
  if (!is_map()) data_ = std::make_shared<Map>();
  auto& map = *std::get_if<std::shared_ptr<Map>>(&data_);
  if (map.use_count() > 1) map = std::make_shared<Map>(*map);
  return *map;
}

List& Value::mutable_items() {
  if (!is_list()) data_ = std::make_shared<List>();
  auto& list = *std::get_if<std::shared_ptr<List>>(&data_);
  if (list.use_count() > 1) list = std::make_shared<List>(*list);
  return *list;
}

Value& Value::set(std::string_view key, Value value) { return edit(key) = std::move(value); }

Value& Value::edit(std::string_view key) {
  Map& map = mutable_map();
  const std::size_t position = map.position_of(key);
  return position < map.entries.size() ? map.entries[position].value : map.add(key);
}

Value* Value::find_mutable(std::string_view key) { return has(key) ? &edit(key) : nullptr; }

bool Value::erase(std::string_view key) {
  if (!has(key)) return false;
  Map& map = mutable_map();
  map.entries.erase(map.entries.begin() + static_cast<std::ptrdiff_t>(map.position_of(key)));
  map.reindex();
  return true;
}

Value& Value::push_back(Value value) { return mutable_items().emplace_back(std::move(value)); }

Value& Value::mutable_value_at(std::size_t entry_index) { return mutable_map().entries.at(entry_index).value; }

bool operator==(const Value& a, const Value& b) {
  if (a.kind() != b.kind()) return a.is_number() && b.is_number() && a.as_double() == b.as_double();
  if (a.is_list()) return a.items() == b.items();
  if (!a.is_map()) return a.data_ == b.data_;
  return a.size() == b.size() && std::all_of(a.entries().begin(), a.entries().end(), [&](const Entry& entry) {
           const Value* other = b.find(entry.key);
           return other != nullptr && entry.value == *other;
         });
}

Value with_sorted_keys(const Value& value) {
  Value sorted = value;
  if (has_sorted_keys(value)) return sorted;
  if (value.is_list()) {
    for (Value& item : sorted.mutable_items()) item = with_sorted_keys(item);
  } else {
    std::vector<const Entry*> order;
    order.reserve(value.size());
    for (const Entry& entry : value.entries()) order.push_back(&entry);
    std::sort(order.begin(), order.end(), [](const Entry* a, const Entry* b) { return a->key < b->key; });
    std::vector<Entry> entries;
    entries.reserve(order.size());
    for (const Entry* entry : order) entries.push_back({entry->key, with_sorted_keys(entry->value)});
    sorted = Value::map_of(std::move(entries));
    sorted.set_origin(value.origin());
    sorted.set_slot(value.slot());
  }
  return sorted;
}

}  // namespace crosscheck::doc
