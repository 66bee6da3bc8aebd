#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "cel/cel.h"

namespace re2 {
class RE2;
}

namespace crosscheck::cel {

/// With the receiver.
constexpr size_t kMaxArguments = 4;

/// The arguments of a call, which have the kinds that its overload declares. Elements of lists may have any.
struct Call {
  std::span<const Value> arguments;
  /// The second argument compiled, for a function that `takes_pattern`.
  const re2::RE2* pattern = nullptr;
  Dialect dialect = Dialect::kStandard;
  /// Counts work that cannot be known beforehand towards `kMaxSteps`, and throws at the limit. May be empty.
  std::function<void(uint64_t)> work;

  const Value& operator[](size_t index) const { return arguments[index]; }
  [[nodiscard]] size_t size() const { return arguments.size(); }
};

using Function = Value (*)(const Call& call);
using CostFunction = uint64_t (*)(const Call& call, const Value& result);

struct Overload {
  bool member = false;
  bool standard_only = false;
  std::vector<TypePtr> parameters;
  TypePtr result;
  Function function = nullptr;
  /// Null for a cost of 1.
  CostFunction cost = nullptr;
};

class Library {
 public:
  static const Library& builtin();

  /// `signature` is `size(list(A)) int`, or `string::contains(string) bool` for a method. Operators are `_+_`, `!_`
  /// and `@in`. A leading `~` keeps it out of the Kubernetes dialect.
  void add(std::string_view signature, Function function, CostFunction cost = nullptr);

  /// Adds the signature once for each type, put in place of `$`.
  void add_each(std::initializer_list<std::string_view> types, std::string_view signature, Function function,
                CostFunction cost = nullptr);

  void collect(const std::string& name, Dialect dialect, std::vector<const Overload*>& found) const;

 private:
  std::unordered_map<std::string, std::vector<Overload>> functions_;
};

/// Calls the first overload that fits the arguments. Returns the result and its cost.
std::pair<Value, uint64_t> invoke(const std::vector<const Overload*>& overloads, const Call& call);

Value no_such_overload();
/// Whether the second argument of this function is a regular expression.
inline bool takes_pattern(std::string_view name) { return name == "matches" || name == "find" || name == "findAll"; }
std::shared_ptr<const re2::RE2> compile_pattern(std::string_view pattern);

/// The values of `entries` in the order of their keys.
Value sort_by_key(Value::Entries entries);
/// `left + right`, for numbers and durations.
Value add_values(const Value& left, const Value& right);

// The API server's cost model.

/// Of reading `size` characters once.
uint64_t scan_cost(uint64_t size);
uint64_t scans_first(const Call& call, const Value& result);
uint64_t scans_first_twice(const Call& call, const Value& result);
/// Of visiting every element of the first argument.
uint64_t traverses_first(const Call& call, const Value& result);
uint64_t regex_cost(uint64_t text_size, uint64_t pattern_size);
/// Of comparing each of `count` elements with each.
uint64_t pairwise_cost(uint64_t count, bool strings);

void add_operators(Library& library);
void add_conversions(Library& library);
void add_strings(Library& library);
void add_string_format(Library& library);
void add_collections(Library& library);
void add_time(Library& library);
void add_math(Library& library);
void add_network(Library& library);
void add_kubernetes(Library& library);

/// A library's own type, around a value that has `==`.
template <typename T, const std::string_view& Name>
class Wrapped final : public Opaque {
 public:
  explicit Wrapped(T content) : content_(std::move(content)) {}
  static Value wrap(T content) { return Value::opaque(std::make_shared<const Wrapped>(std::move(content))); }
  static const T& of(const Value& value) { return value.as_opaque<Wrapped>().content_; }

  [[nodiscard]] std::string_view type_name() const override { return Name; }
  [[nodiscard]] bool equals(const Opaque& other) const override {
    return content_ == static_cast<const Wrapped&>(other).content_;
  }

 private:
  T content_;
};

}  // namespace crosscheck::cel
