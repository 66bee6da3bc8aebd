#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cel/formats/time.h"

namespace crosscheck::cel {

/// Limits on what an expression may build. Repeated doubling reaches them long before the cost limit.
constexpr uint64_t kMaxValueElements = 1'000'000;
constexpr uint32_t kMaxValueDepth = 500;
constexpr size_t kMaxStringBytes = size_t{16} << 20U;

enum class Kind : uint8_t {
  kNull,
  kBool,
  kInt,
  kUint,
  kDouble,
  kString,
  kBytes,
  kTimestamp,
  kDuration,
  kList,
  kMap,
  kOptional,
  kOpaque,
  kType,
  /// Errors are values, because `&&`, `||`, `all` and `exists` can absorb them.
  kError,
};

/// Thrown when evaluation cannot go on for a reason of ours, so that the result is unknown rather than an error.
struct Unsupported {
  std::string reason;
};

class List;
class Map;
class Opaque;

/// An immutable value, cheap to copy.
class Value {
 public:
  using Entries = std::vector<std::pair<Value, Value>>;

  Value() = default;
  static Value boolean(bool value) { return {Kind::kBool, value ? 1 : 0}; }
  static Value integer(int64_t value) { return {Kind::kInt, value}; }
  static Value unsigned_integer(uint64_t value) { return {Kind::kUint, static_cast<int64_t>(value)}; }
  static Value real(double value);
  static Value string(std::string text) { return owning(Kind::kString, std::move(text)); }
  /// `text` must outlive the value.
  static Value borrowed_string(std::string_view text);
  static Value bytes(std::string data) { return owning(Kind::kBytes, std::move(data)); }
  /// An error outside the years 1 to 9999.
  static Value timestamp(Timestamp time);
  static Value duration(int64_t nanoseconds) { return {Kind::kDuration, nanoseconds}; }
  static Value list(std::vector<Value> items);
  static Value list(std::shared_ptr<const List> items);
  /// Of two equal keys the later wins.
  static Value map(const Entries& entries);
  static Value map(std::shared_ptr<const Map> entries);
  static Value none() { return {Kind::kOptional, 0}; }
  static Value some(Value value);
  static Value opaque(std::shared_ptr<const Opaque> value);
  static Value type(std::string_view name) { return owning(Kind::kType, std::string(name)); }
  static Value error(std::string message) { return owning(Kind::kError, std::move(message)); }

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] bool is(Kind kind) const { return kind_ == kind; }
  [[nodiscard]] bool is_error() const { return kind_ == Kind::kError; }
  [[nodiscard]] bool is_true() const { return kind_ == Kind::kBool && bits_ != 0; }
  [[nodiscard]] bool is_false() const { return kind_ == Kind::kBool && bits_ == 0; }
  [[nodiscard]] bool is_number() const { return is(Kind::kInt) || is(Kind::kUint) || is(Kind::kDouble); }

  /// Of an int, or the nanoseconds of a duration.
  [[nodiscard]] int64_t as_int() const { return bits_; }
  [[nodiscard]] uint64_t as_uint() const { return static_cast<uint64_t>(bits_); }
  /// Of any number.
  [[nodiscard]] double as_double() const;
  /// A string, bytes, a type's name or an error's message.
  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] Timestamp as_timestamp() const { return {bits_, nanos_}; }
  [[nodiscard]] const List& as_list() const { return *static_cast<const List*>(owner_.get()); }
  [[nodiscard]] const Map& as_map() const { return *static_cast<const Map*>(owner_.get()); }
  /// What an optional holds, or null.
  [[nodiscard]] const Value* as_optional() const { return static_cast<const Value*>(owner_.get()); }
  template <typename T = Opaque>
  [[nodiscard]] const T& as_opaque() const {
    return *static_cast<const T*>(static_cast<const Opaque*>(owner_.get()));
  }

  /// The name that `type(value)` has.
  [[nodiscard]] std::string_view type_name() const;
  /// What `size()` gives; 1 for a value without a size. Costs are measured in it.
  [[nodiscard]] uint64_t size() const;
  /// Roughly how much work it is to visit all of the value.
  [[nodiscard]] uint64_t weight() const;

 private:
  Value(Kind kind, int64_t bits) : kind_(kind), bits_(bits) {}
  static Value owning(Kind kind, std::string text);
  void contain(const Value& element);

  Kind kind_ = Kind::kNull;
  uint16_t depth_ = 0;
  int32_t nanos_ = 0;
  /// A scalar, or the weight of a container.
  int64_t bits_ = 0;
  std::string_view text_;
  std::shared_ptr<const void> owner_;
};

class List {
 public:
  virtual ~List() = default;
  [[nodiscard]] virtual size_t size() const = 0;
  [[nodiscard]] virtual Value at(size_t index) const = 0;
  /// `this == other` and `this + other`. The left operand decides, since a document's lists may be sets.
  [[nodiscard]] virtual bool equals(const List& other) const;
  [[nodiscard]] virtual Value concatenate(const List& other) const;

  [[nodiscard]] std::vector<Value> items() const;
  [[nodiscard]] bool contains(const Value& value) const;
};

class Map {
 public:
  virtual ~Map() = default;
  [[nodiscard]] virtual size_t size() const = 0;
  [[nodiscard]] virtual std::optional<Value> find(const Value& key) const = 0;
  [[nodiscard]] virtual std::vector<Value> keys() const = 0;
  [[nodiscard]] virtual bool equals(const Map& other) const;
};

/// A value of a library's own type, such as an IP address.
class Opaque {
 public:
  virtual ~Opaque() = default;
  [[nodiscard]] virtual std::string_view type_name() const = 0;
  /// `other` has the same type name.
  [[nodiscard]] virtual bool equals(const Opaque& other) const = 0;
};

/// CEL's `==`: numbers compare by value across types, and other values of different types differ.
bool equals(const Value& left, const Value& right);

/// Negative, zero or positive; nothing when the two have no order, as with NaN or unlike types.
std::optional<int> compare(const Value& left, const Value& right);

/// The value as a CEL literal, for messages.
std::string to_string(const Value& value);

/// The shortest text that reads back as `value`, with an exponent where Go's `%g` has one.
std::string format_double(double value);

}  // namespace crosscheck::cel
