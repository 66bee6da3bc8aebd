#include "cel/value.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <map>

#include "base/unicode.h"

namespace crosscheck::cel {
namespace {

constexpr int64_t kFirstSecond = -62135596800;
constexpr int64_t kLastSecond = 253402300799;
constexpr uint64_t kBytesPerWeight = 64;

class BuiltList final : public List {
 public:
  explicit BuiltList(std::vector<Value> items) : items_(std::move(items)) {}
  [[nodiscard]] size_t size() const override { return items_.size(); }
  [[nodiscard]] Value at(size_t index) const override { return items_[index]; }

 private:
  std::vector<Value> items_;
};

// Numbers of all three types share one order, so that 1, 1u and 1.0 find the same entry.
struct KeyOrder {
  static Kind rank(const Value& key) { return key.is_number() ? Kind::kInt : key.kind(); }
  bool operator()(const Value& left, const Value& right) const {
    return rank(left) != rank(right) ? rank(left) < rank(right) : compare(left, right).value_or(0) < 0;
  }
};

class BuiltMap final : public Map {
 public:
  explicit BuiltMap(const Value::Entries& entries) {
    for (const auto& [key, value] : entries) {
      if (entries_.insert_or_assign(key, value).second) keys_.push_back(key);
    }
  }
  [[nodiscard]] size_t size() const override { return keys_.size(); }
  [[nodiscard]] std::vector<Value> keys() const override { return keys_; }
  [[nodiscard]] std::optional<Value> find(const Value& key) const override {
    const auto found = entries_.find(key);
    if (found == entries_.end() || !cel::equals(found->first, key)) return std::nullopt;
    return found->second;
  }

 private:
  std::map<Value, Value, KeyOrder> entries_;
  std::vector<Value> keys_;
};

template <typename T>
int three_way(const T& left, const T& right) {
  return static_cast<int>(right < left) - static_cast<int>(left < right);
}

std::optional<int> compare_numbers(const Value& left, const Value& right) {
  if (left.is(Kind::kDouble) || right.is(Kind::kDouble)) {
    if (std::isnan(left.as_double()) || std::isnan(right.as_double())) return std::nullopt;
    return three_way(left.as_double(), right.as_double());
  }
  const bool left_negative = left.is(Kind::kInt) && left.as_int() < 0;
  const bool right_negative = right.is(Kind::kInt) && right.as_int() < 0;
  if (left_negative != right_negative) return left_negative ? -1 : 1;
  return three_way(left.as_uint(), right.as_uint());
}

}  // namespace

Value Value::real(double value) { return {Kind::kDouble, std::bit_cast<int64_t>(value)}; }

Value Value::owning(Kind kind, std::string text) {
  if (text.size() > kMaxStringBytes) throw Unsupported{"the expression builds a string of more than 16 MiB"};
  auto owner = std::make_shared<const std::string>(std::move(text));
  Value value(kind, 0);
  value.text_ = *owner;
  value.owner_ = std::move(owner);
  return value;
}

Value Value::borrowed_string(std::string_view text) {
  Value value(Kind::kString, 0);
  value.text_ = text;
  return value;
}

Value Value::timestamp(Timestamp time) {
  if (time.seconds < kFirstSecond || time.seconds > kLastSecond) return error("timestamp overflow");
  Value value(Kind::kTimestamp, time.seconds);
  value.nanos_ = time.nanos;
  return value;
}

void Value::contain(const Value& element) {
  bits_ += static_cast<int64_t>(element.weight());
  depth_ = std::max(depth_, static_cast<uint16_t>(element.depth_ + 1));
  if (as_uint() > kMaxValueElements) throw Unsupported{"the expression builds a value that is too large"};
  if (depth_ > kMaxValueDepth) throw Unsupported{"the expression builds a value that is nested too deeply"};
}

Value Value::list(std::vector<Value> items) {
  Value value(Kind::kList, 0);
  for (const Value& item : items) value.contain(item);
  value.owner_ = std::shared_ptr<const List>(std::make_shared<const BuiltList>(std::move(items)));
  return value;
}

Value Value::list(std::shared_ptr<const List> items) {
  Value value(Kind::kList, static_cast<int64_t>(items->size()));
  value.owner_ = std::move(items);
  return value;
}

Value Value::map(const Entries& entries) {
  Value value(Kind::kMap, 0);
  for (const auto& entry : entries) value.contain(entry.second);
  value.owner_ = std::shared_ptr<const Map>(std::make_shared<const BuiltMap>(entries));
  return value;
}

Value Value::map(std::shared_ptr<const Map> entries) {
  Value value(Kind::kMap, static_cast<int64_t>(entries->size()));
  value.owner_ = std::move(entries);
  return value;
}

Value Value::some(Value value) {
  Value optional(Kind::kOptional, 0);
  optional.contain(value);
  optional.owner_ = std::make_shared<const Value>(std::move(value));
  return optional;
}

Value Value::opaque(std::shared_ptr<const Opaque> value) {
  Value result(Kind::kOpaque, 0);
  result.owner_ = std::move(value);
  return result;
}

double Value::as_double() const {
  if (is(Kind::kInt)) return static_cast<double>(as_int());
  return is(Kind::kUint) ? static_cast<double>(as_uint()) : std::bit_cast<double>(bits_);
}

std::string_view Value::type_name() const {
  // In the order of Kind.
  static constexpr std::array<std::string_view, 15> kNames = {"null_type",
                                                              "bool",
                                                              "int",
                                                              "uint",
                                                              "double",
                                                              "string",
                                                              "bytes",
                                                              "google.protobuf.Timestamp",
                                                              "google.protobuf.Duration",
                                                              "list",
                                                              "map",
                                                              "optional_type",
                                                              "",
                                                              "type",
                                                              "error"};
  return is(Kind::kOpaque) ? as_opaque().type_name() : kNames[static_cast<size_t>(kind_)];
}

uint64_t Value::size() const {
  switch (kind_) {
    case Kind::kString:
      return count_code_points(text_);
    case Kind::kBytes:
      return text_.size();
    case Kind::kList:
      return as_list().size();
    case Kind::kMap:
      return as_map().size();
    case Kind::kOptional:
      return as_optional() != nullptr ? as_optional()->size() : 1;
    default:
      return 1;
  }
}

uint64_t Value::weight() const {
  const bool container = is(Kind::kList) || is(Kind::kMap) || is(Kind::kOptional);
  return 1 + (container ? as_uint() : text_.size() / kBytesPerWeight);
}

std::vector<Value> List::items() const {
  std::vector<Value> all;
  all.reserve(size());
  for (size_t i = 0; i < size(); ++i) all.push_back(at(i));
  return all;
}

bool List::contains(const Value& value) const {
  for (size_t i = 0; i < size(); ++i) {
    if (cel::equals(at(i), value)) return true;
  }
  return false;
}

bool List::equals(const List& other) const {
  if (size() != other.size()) return false;
  for (size_t i = 0; i < size(); ++i) {
    if (!cel::equals(at(i), other.at(i))) return false;
  }
  return true;
}

Value List::concatenate(const List& other) const {
  std::vector<Value> all = items();
  for (size_t i = 0; i < other.size(); ++i) all.push_back(other.at(i));
  return Value::list(std::move(all));
}

bool Map::equals(const Map& other) const {
  if (size() != other.size()) return false;
  const std::vector<Value> all = keys();
  return std::all_of(all.begin(), all.end(), [&](const Value& key) {
    const std::optional<Value> ours = find(key);
    const std::optional<Value> theirs = other.find(key);
    return ours && theirs && cel::equals(*ours, *theirs);
  });
}

bool equals(const Value& left, const Value& right) {
  if (left.is_number() && right.is_number()) return compare_numbers(left, right) == 0;
  if (left.kind() != right.kind()) return false;
  switch (left.kind()) {
    case Kind::kNull:
      return true;
    case Kind::kString:
    case Kind::kType:
      return left.text() == right.text();
    case Kind::kList:
      return left.as_list().equals(right.as_list());
    case Kind::kMap:
      return left.as_map().equals(right.as_map());
    case Kind::kOptional:
      if (left.as_optional() == nullptr || right.as_optional() == nullptr)
        return left.as_optional() == right.as_optional();
      return equals(*left.as_optional(), *right.as_optional());
    case Kind::kOpaque:
      return left.type_name() == right.type_name() && left.as_opaque().equals(right.as_opaque());
    default:
      return compare(left, right) == 0;
  }
}

std::optional<int> compare(const Value& left, const Value& right) {
  if (left.is_number() && right.is_number()) return compare_numbers(left, right);
  if (left.kind() != right.kind()) return std::nullopt;
  switch (left.kind()) {
    case Kind::kBool:
    case Kind::kDuration:
      return three_way(left.as_int(), right.as_int());
    case Kind::kString:
    case Kind::kBytes:
      return three_way(left.text().compare(right.text()), 0);
    case Kind::kTimestamp:
      return three_way(left.as_timestamp(), right.as_timestamp());
    default:
      return std::nullopt;
  }
}

std::string format_double(double value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value < 0 ? "-Inf" : "+Inf";
  const double magnitude = std::fabs(value);
  const bool exponent = magnitude != 0 && (magnitude < 1e-4 || magnitude >= 1e6);
  std::array<char, 48> buffer{};
  const auto written = std::to_chars(buffer.data(), buffer.data() + buffer.size(), value,
                                     exponent ? std::chars_format::scientific : std::chars_format::fixed);
  return {buffer.data(), written.ptr};
}

std::string to_string(const Value& value) {
  std::string text;
  const auto append = [&](const std::string& part) { text += (text.empty() ? "" : ", ") + part; };
  switch (value.kind()) {
    case Kind::kNull:
      return "null";
    case Kind::kBool:
      return value.is_true() ? "true" : "false";
    case Kind::kInt:
      return std::to_string(value.as_int());
    case Kind::kUint:
      return std::to_string(value.as_uint()) + "u";
    case Kind::kDouble:
      return format_double(value.as_double());
    case Kind::kString:
      return fmt::format("\"{}\"", value.text());
    case Kind::kBytes:
      return fmt::format("b\"{}\"", value.text());
    case Kind::kTimestamp:
      return fmt::format("timestamp(\"{}\")", format_timestamp(value.as_timestamp()));
    case Kind::kDuration:
      return fmt::format("duration(\"{}\")", format_seconds(value.as_int()));
    case Kind::kList:
      for (const Value& item : value.as_list().items()) append(to_string(item));
      return "[" + text + "]";
    case Kind::kMap:
      for (const Value& key : value.as_map().keys())
        append(to_string(key) + ": " + to_string(value.as_map().find(key).value_or(Value())));
      return "{" + text + "}";
    case Kind::kOptional:
      return value.as_optional() != nullptr ? "optional.of(" + to_string(*value.as_optional()) + ")"
                                            : "optional.none()";
    case Kind::kOpaque:
      return std::string(value.type_name());
    default:
      return std::string(value.text());
  }
}

}  // namespace crosscheck::cel
