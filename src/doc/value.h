#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/source.h"

namespace crosscheck::doc {

enum class Kind : std::uint8_t { kNull, kBool, kInt, kFloat, kString, kList, kMap };

/// `null`, `boolean`, `integer`, `number`, `string`, `list` or `map`.
std::string_view kind_name(Kind kind);

class Value;
struct Entry;
using List = std::vector<Value>;

/// A JSON or YAML value that remembers where it came from.
///
/// Copies are cheap and independent: lists and maps are shared until one side changes them, so any
/// number of threads may read or copy one value. Maps keep their order. Readers never throw: asked
/// for the wrong kind they give null, an empty range or the fallback, so `v["spec"]["name"].str()` is safe.
class Value {
 public:
  Value() noexcept;
  Value(bool value) noexcept;
  Value(int value) noexcept;
  Value(std::int64_t value) noexcept;
  Value(std::size_t value) noexcept;
  Value(double value) noexcept;
  Value(std::string value) noexcept;
  Value(std::string_view value);
  Value(const char* value);
  Value(const void*) = delete;  // or any pointer would become a bool
  Value(const Value& other);
  Value(Value&& other) noexcept;
  Value& operator=(const Value& other);
  Value& operator=(Value&& other) noexcept;
  ~Value();

  static Value list(List items = {});
  static Value map();
  static Value map(std::initializer_list<Entry> entries);
  /// The keys must differ.
  static Value map_of(std::vector<Entry> entries);
  static Value list_of(const std::vector<std::string>& strings);

  Kind kind() const { return static_cast<Kind>(data_.index()); }
  bool is_null() const { return kind() == Kind::kNull; }
  bool is_bool() const { return kind() == Kind::kBool; }
  bool is_int() const { return kind() == Kind::kInt; }
  bool is_float() const { return kind() == Kind::kFloat; }
  bool is_number() const { return is_int() || is_float(); }
  bool is_string() const { return kind() == Kind::kString; }
  bool is_list() const { return kind() == Kind::kList; }
  bool is_map() const { return kind() == Kind::kMap; }

  bool as_bool(bool fallback = false) const;
  /// An integer, or a float that is whole.
  std::int64_t as_int(std::int64_t fallback = 0) const;
  double as_double(double fallback = 0) const;
  const std::string& str() const;
  const List& items() const;
  const std::vector<Entry>& entries() const;

  /// The number of items or entries; 0 for a scalar.
  std::size_t size() const;
  bool empty() const { return size() == 0; }

  const Value* find(std::string_view key) const;
  bool has(std::string_view key) const { return find(key) != nullptr; }
  const Value& operator[](std::string_view key) const;
  const Value& at(std::size_t index) const;
  std::vector<std::string> keys() const;
  /// The items that are strings.
  std::vector<std::string> strings() const;

  /// Writers turn a value of another kind into an empty map or list first. A reference that they
  /// return lasts until the container next changes or is copied.
  Value& set(std::string_view key, Value value);
  /// The entry's value, added as null if absent: `v.edit("metadata").set("name", "web")`.
  Value& edit(std::string_view key);
  Value* find_mutable(std::string_view key);
  bool erase(std::string_view key);
  Value& push_back(Value value);
  List& mutable_items();
  /// Change values through this, never keys.
  Value& mutable_value_at(std::size_t entry_index);

  /// Where the value was written: the scalar, or the start of the list or map literal.
  Origin origin() const { return origin_; }
  /// Where it was put into its parent: the map key or the list slot. One object appended twice has one
  /// origin and two slots.
  Origin slot() const { return slot_; }
  /// The best single place to show: the slot, else the origin.
  Origin place() const { return slot_ ? slot_ : origin_; }
  void set_origin(Origin origin) { origin_ = origin; }
  void set_slot(Origin slot) { slot_ = slot; }

  /// Deep equality. Origins and key order do not count, and 1 equals 1.0.
  friend bool operator==(const Value& a, const Value& b);

 private:
  struct Map;
  Map& mutable_map();

  std::variant<std::monostate, bool, std::int64_t, double, std::string, std::shared_ptr<List>, std::shared_ptr<Map>>
      data_;
  Origin origin_;
  Origin slot_;
};

struct Entry {
  std::string key;
  Value value;
};

/// The same value with the keys of every map in byte order.
Value with_sorted_keys(const Value& value);

}  // namespace crosscheck::doc
