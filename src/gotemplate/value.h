#pragma once

// The values of a running template. They are not documents because Go's maps are shared by reference (`set` and
// `merge` change them in place) and because Go tells apart types that a document does not.

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/source.h"
#include "doc/value.h"

namespace crosscheck::gotemplate {

/// How deep values may nest. A template can put a map inside itself, so every recursive walk checks this.
inline constexpr int kMaxValueDepth = 500;

/// Throws `Error` when `depth` is past kMaxValueDepth.
void check_value_depth(int depth);

class Object;
class Value;
using List = std::vector<Value>;
/// In byte order, which is how Go ranges over a map and prints it.
using Map = std::map<std::string, Value, std::less<>>;

/// A function that takes an `int` refuses an `int64`, so the two are kept apart.
enum class IntType : std::uint8_t { kInt, kInt64, kByte };
/// The element type of a list or map.
enum class Element : std::uint8_t { kAny, kString, kInt, kList };

class Value {
 public:
  /// kMissing is Go's invalid value, printed as `<no value>`; kNil is a nil interface inside a list or map.
  enum class Kind : std::uint8_t { kMissing, kNil, kBool, kInt, kFloat, kString, kBytes, kList, kMap, kObject };

  Value() = default;
  Value(bool value) : kind_(Kind::kBool), integer_(value ? 1 : 0) {}
  Value(double value) : kind_(Kind::kFloat), floating_(value) {}
  Value(std::string value);
  Value(std::string_view value) : Value(std::string(value)) {}
  Value(const char* value) : Value(std::string(value)) {}
  Value(const void*) = delete;  // or any pointer would become a bool
  /// A deep copy, with origins.
  Value(const doc::Value& document, IntType integers = IntType::kInt64);

  static Value nil();
  static Value integer(std::int64_t value, IntType type = IntType::kInt);
  static Value int64(std::int64_t value) { return integer(value, IntType::kInt64); }
  /// A `[]byte`.
  static Value bytes(std::string content);
  static Value list(List items, Element element = Element::kAny);
  static Value strings(const std::vector<std::string>& items);
  static Value map(Map entries = {}, Element element = Element::kAny);
  /// Go's nil slice and nil map: empty, but `null` in JSON.
  static Value nil_list();
  static Value nil_map();
  static Value object(const std::shared_ptr<const Object>& object);
  /// A Go struct with these fields, in this order. `encoded` is what JSON makes of it.
  static Value record(std::string type_name, std::vector<std::pair<std::string, Value>> fields, doc::Value encoded);

  Kind kind() const { return kind_; }
  bool is_missing() const { return kind_ == Kind::kMissing; }
  /// Missing or nil.
  bool is_absent() const { return kind_ <= Kind::kNil; }
  bool is_bool() const { return kind_ == Kind::kBool; }
  bool is_int() const { return kind_ == Kind::kInt; }
  bool is_float() const { return kind_ == Kind::kFloat; }
  bool is_string() const { return kind_ == Kind::kString; }
  bool is_bytes() const { return kind_ == Kind::kBytes; }
  bool is_list() const { return kind_ == Kind::kList; }
  bool is_map() const { return kind_ == Kind::kMap; }
  bool is_object() const { return kind_ == Kind::kObject; }
  bool is_nil_collection() const { return (is_list() || is_map()) && shared_ == nullptr; }

  // Asked for the wrong kind, readers give zero or an empty range.
  bool as_bool() const { return is_bool() && integer_ != 0; }
  std::int64_t as_int() const { return is_int() ? integer_ : 0; }
  double as_float() const { return is_float() ? floating_ : 0; }
  /// A string or bytes.
  const std::string& str() const;
  const List& items() const;
  const Map& entries() const;
  /// Missing when there is no such key.
  Value get(std::string_view key) const;
  const Object* as_object() const;
  /// Go's `len`.
  std::size_t size() const;
  IntType int_type() const { return static_cast<IntType>(subtype_); }
  Element element() const { return static_cast<Element>(subtype_); }

  /// As `if` sees it.
  bool truthy() const;
  /// As `%T` prints it.
  std::string type_name() const;
  /// What JSON would make of it: keys in byte order, bytes in base64.
  doc::Value to_document() const;

  /// Its place in the input, if it came from there unchanged.
  Origin origin() const { return origin_; }
  Value at(Origin origin) const {
    Value copy = *this;
    copy.origin_ = origin;
    return copy;
  }

 private:
  friend class Execution;
  void adopt(Value& child);
  Map& mutable_entries() const { return *static_cast<Map*>(shared_.get()); }

  Kind kind_ = Kind::kMissing;
  std::uint8_t subtype_ = 0;
  /// How deep it nested when it was made, which bounds the recursion of its destructor.
  std::uint16_t depth_ = 0;
  Origin origin_{};
  union {
    std::int64_t integer_ = 0;
    double floating_;
  };
  std::shared_ptr<void> shared_;
};

/// A Go value with fields or methods, such as a time.
class Object {
 public:
  virtual ~Object() = default;
  virtual std::string type_name() const = 0;
  /// As `%v` prints it.
  virtual std::string text() const = 0;
  virtual doc::Value to_document() const = 0;
  /// A field, or the result of a method. Nothing when it has neither.
  virtual std::optional<Value> member(std::string_view name, std::span<const Value> arguments) const = 0;
};

/// Go's `reflect.DeepEqual`. Adds the steps that it took to `steps`, if given.
bool deep_equal(const Value& a, const Value& b, std::size_t* steps = nullptr);

}  // namespace crosscheck::gotemplate
