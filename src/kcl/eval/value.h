#pragma once

// KCL's run-time values. They live in the Heap of one evaluation, and are never shared between threads.
// Scalars are copied; lists and dicts are mutable and shared by reference, as in the official engine.
// Operators, equality and merging are in operators.h; documents are converted in documents.h; kcl/stdlib and
// kcl/output turn values into text.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/source.h"
#include "kcl/eval/heap.h"

namespace crosscheck::kcl {

class Dict;
class List;
struct Function;
struct Instance;
struct RuntimeType;
struct SchemaObject;

/// How deep values may nest. A program can put a dict inside itself, so every recursive walk needs this limit.
inline constexpr int kMaxValueDepth = 1000;

/// Throws LimitError when `depth` is past kMaxValueDepth.
void check_value_depth(int depth);

/// Bounds a recursive walk that allocates nothing, and so meets no other limit. Sharing can make a small heap a vast
/// tree.
class WalkLimit {
 public:
  explicit WalkLimit(Heap& heap) : heap_(heap) {}

  /// Throws LimitError past kMaxValueDepth or the limit on steps.
  void visit(int depth) {
    if (depth > kMaxValueDepth) check_value_depth(depth);
    if (++visited_ % kVisitsPerStep == 0) heap_.spend(1);
  }
  Heap& heap() const { return heap_; }
  void compare_text(std::string_view text) { heap_.spend(text.size() / kBytesComparedPerStep); }

 private:
  static constexpr std::size_t kVisitsPerStep = 4;

  Heap& heap_;
  std::size_t visited_ = 0;
};

/// A number with a suffix, such as `2Gi`.
struct Unit {
  double value = 0;
  std::int64_t raw = 0;
  std::string_view suffix;
};

class Value {
 public:
  enum class Kind : std::uint8_t {
    kUndefined,
    kNone,
    kBool,
    kInt,
    kFloat,
    kUnit,
    kString,
    kFunction,
    kList,
    kDict,
    kSchema
  };

  /// Undefined.
  constexpr Value() = default;

  static Value none() { return Value(Kind::kNone); }
  static Value boolean(bool value) { return with(Kind::kBool, &Payload::integer, std::int64_t{value ? 1 : 0}); }
  static Value integer(std::int64_t value) { return with(Kind::kInt, &Payload::integer, value); }
  static Value floating(double value) { return with(Kind::kFloat, &Payload::floating, value); }
  static Value unit(const Unit* unit) { return with(Kind::kUnit, &Payload::unit, unit); }
  static Value function(const Function* function) { return with(Kind::kFunction, &Payload::function, function); }
  static Value list(List* list) { return with(Kind::kList, &Payload::list, list); }
  static Value dict(Dict* dict) { return with(Kind::kDict, &Payload::dict, dict); }
  /// `attributes->instance` must be set.
  static Value schema(Dict* attributes) { return with(Kind::kSchema, &Payload::dict, attributes); }
  /// Copies the text.
  static Value string(Heap& heap, std::string_view text) { return borrowed(heap.copy(text)); }
  /// Does not copy: for a literal, a key, or a part of another value's text.
  static Value borrowed(std::string_view text) {
    Value value = with(Kind::kString, &Payload::text, text.data());
    value.size_ = static_cast<std::uint32_t>(text.size());
    return value;
  }

  Kind kind() const { return kind_; }
  bool is_undefined() const { return kind_ == Kind::kUndefined; }
  bool is_none() const { return kind_ == Kind::kNone; }
  /// None or Undefined.
  bool is_nullish() const { return kind_ <= Kind::kNone; }
  bool is_bool() const { return kind_ == Kind::kBool; }
  bool is_int() const { return kind_ == Kind::kInt; }
  bool is_float() const { return kind_ == Kind::kFloat; }
  /// An int or a float.
  bool is_number() const { return is_int() || is_float(); }
  bool is_unit() const { return kind_ == Kind::kUnit; }
  bool is_string() const { return kind_ == Kind::kString; }
  bool is_function() const { return kind_ == Kind::kFunction; }
  bool is_list() const { return kind_ == Kind::kList; }
  bool is_dict() const { return kind_ == Kind::kDict; }
  bool is_schema() const { return kind_ == Kind::kSchema; }
  /// A dict or a schema instance.
  bool is_config() const { return kind_ >= Kind::kDict; }
  /// A list, a dict or a schema instance.
  bool is_collection() const { return kind_ >= Kind::kList; }

  // Each of these needs a value of its kind.
  bool as_bool() const { return payload_.integer != 0; }
  std::int64_t as_int() const { return payload_.integer; }
  double as_float() const { return payload_.floating; }
  double as_number() const { return is_int() ? static_cast<double>(as_int()) : as_float(); }
  const Unit& as_unit() const { return *payload_.unit; }
  std::string_view as_string() const { return {payload_.text, size_}; }
  const Function& as_function() const { return *payload_.function; }
  List& as_list() const { return *payload_.list; }
  /// A dict, or the attributes of a schema instance.
  Dict& as_dict() const { return *payload_.dict; }

  /// The text, or "" for any other kind, which is how the official engine reads keys and most string arguments.
  std::string_view string_or_empty() const { return is_string() ? as_string() : std::string_view(); }

  bool truthy() const;
  /// `int`, `str`, `NoneType`, `UndefinedType`, `number_multiplier(1Ki)`, `function`, `type`, or a schema's name.
  std::string type_name() const;

  /// The literal, operator or call that made the value, or its place in an input document.
  Origin origin() const { return origin_; }
  Value at(Origin origin) const {
    Value copy = *this;
    copy.origin_ = origin;
    return copy;
  }

 private:
  union Payload {
    std::int64_t integer;
    double floating;
    const char* text;
    const Unit* unit;
    const Function* function;
    List* list;
    Dict* dict;
  };

  explicit Value(Kind kind) : kind_(kind) {}

  template <typename T>
  static Value with(Kind kind, T Payload::*member, T content) {
    Value value(kind);
    value.payload_.*member = content;
    return value;
  }

  Kind kind_ = Kind::kUndefined;
  std::uint32_t size_ = 0;
  Origin origin_{};
  Payload payload_{};
};

/// A list item, and where it was put into the list.
struct Slot {
  Value value;
  Origin origin;
};

class List {
 public:
  static List* make(Heap& heap, std::size_t capacity = 0);
  /// A new list with the items of both. Repeated appends to the newest list take amortised constant time.
  static List* concatenate(Heap& heap, List& left, const List& right);

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const Value& operator[](std::size_t index) const { return slots_[index].value; }
  const Slot* begin() const { return slots_; }
  const Slot* end() const { return slots_ + size_; }

  void push(Heap& heap, Slot slot) {
    if (size_ >= capacity_) {
      reallocate(heap, std::size_t{size_} * 2 + 4);
    }
    slots_[size_++] = slot;
  }
  void push(Heap& heap, Value value) { push(heap, Slot{value, value.origin()}); }
  void set(Heap& heap, std::size_t index, Slot slot);
  void insert(Heap& heap, std::size_t index, Slot slot);
  void erase(Heap& heap, std::size_t index);

 private:
  void reallocate(Heap& heap, std::size_t capacity);

  Slot* slots_ = nullptr;
  std::uint32_t size_ = 0;
  std::uint32_t capacity_ = 0;
  /// Another list reads the same slots, so they are copied before any is changed.
  bool shared_ = false;
};

/// A dict key with its hash. It does not own the text, which must outlive the evaluation if the key is stored.
class Key {
 public:
  constexpr Key() = default;
  // NOLINTNEXTLINE(google-explicit-constructor)
  constexpr Key(std::string_view text) : data_(text.data()), size_(static_cast<std::uint32_t>(text.size())) {
    for (const char c : text) {
      hash_ = (hash_ ^ static_cast<unsigned char>(c)) * 16777619U;
    }
  }
  // NOLINTNEXTLINE(google-explicit-constructor)
  constexpr Key(const char* text) : Key(std::string_view(text)) {}

  constexpr std::string_view text() const { return {data_, size_}; }
  constexpr std::uint32_t hash() const { return hash_; }
  bool operator==(const Key& other) const {
    return hash_ == other.hash_ && size_ == other.size_ && (data_ == other.data_ || text() == other.text());
  }

 private:
  const char* data_ = nullptr;
  std::uint32_t size_ = 0;
  std::uint32_t hash_ = 2166136261U;
};

/// The key that a computed value stands for. Hashing a long one takes steps.
inline Key key_of(Heap& heap, const Value& value) {
  heap.spend(value.string_or_empty().size() / kBytesScannedPerStep);
  return value.string_or_empty();
}

/// The operator that an entry was written with, which decides how it merges. kUnset merges like `:`.
enum class EntryOp : std::uint8_t { kUnset, kUnion, kOverride, kInsert };

struct Entry {
  Key key;
  Value value;
  /// The entry or assignment that set it.
  Origin origin{};
  EntryOp op = EntryOp::kUnset;
  /// Written as `key[index]`.
  bool has_index = false;
  std::int32_t index = 0;
  /// The attribute's declared type, while a schema instance is being built.
  const RuntimeType* type = nullptr;
};

/// A schema's name and package: `__main__`, or a dotted path with no `@`.
struct SchemaName {
  std::string_view name;
  std::string_view package;
};

/// Entries in the order of insertion.
class Dict {
 public:
  static Dict* make(Heap& heap, std::size_t capacity = 0);

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  Entry* begin() const { return entries_; }
  Entry* end() const { return entries_ + size_; }

  /// Null when absent. Adding an entry may move the others.
  Entry* find(const Key& key) const {
    if (table_ != nullptr) {
      return find_in_table(key);
    }
    for (Entry& entry : *this) {
      if (entry.key == key) {
        return &entry;
      }
    }
    return nullptr;
  }
  /// Undefined when absent.
  Value get(const Key& key) const {
    const Entry* entry = find(key);
    return entry != nullptr ? entry->value : Value();
  }

  /// Adds the key or replaces its value, keeping its place and operator. The key's text is not copied.
  Entry& set(Heap& heap, const Key& key, Value value, Origin origin);
  Entry& set(Heap& heap, const Key& key, Value value) { return set(heap, key, value, value.origin()); }
  /// Adds an entry whose key is absent.
  Entry& append(Heap& heap, const Entry& entry);
  /// Moves the last entry into the gap, as the official engine does.
  void swap_remove(const Key& key);
  /// A copy that shares the entries' values.
  Dict* clone(Heap& heap) const;

  /// The schema that last built or was merged into this dict (the official "potential schema"), or null.
  const SchemaName* schema_hint = nullptr;
  /// Set exactly when this holds the attributes of a schema instance.
  Instance* instance = nullptr;

 private:
  Entry* find_in_table(const Key& key) const;
  void reserve(Heap& heap, std::size_t capacity);
  void index_entry(std::uint32_t position);
  std::uint32_t* table_cell(const Key& key) const;

  Entry* entries_ = nullptr;
  std::uint32_t size_ = 0;
  std::uint32_t capacity_ = 0;
  /// Open addressing over positions plus one; only large dicts have it.
  std::uint32_t* table_ = nullptr;
  std::uint32_t table_mask_ = 0;
};

/// The arguments of a call.
struct Arguments {
  std::span<const Value> positional;
  /// Null when there are none.
  const Dict* keywords = nullptr;
};

/// What makes a dict an instance of a schema.
struct Instance {
  const SchemaName* type = nullptr;
  // The rest lets the evaluator build the instance again after a change.
  std::span<const Key> configured;
  /// For each attribute, whether it is optional. May be null.
  const Dict* optional = nullptr;
  Arguments arguments;
  Origin origin{};
};

struct Closure;
struct NativeFunction;

/// Anything that can be called. Exactly one of the three pointers is set.
struct Function {
  const NativeFunction* native = nullptr;
  const Closure* closure = nullptr;
  /// A schema or a rule.
  SchemaObject* schema = nullptr;
  /// For a method: the string or schema that it was read from.
  Value receiver;
};

/// A copy that shares no list or dict with `value`.
Value deep_copy(Heap& heap, Value value);

/// What `typeof(value, full_name)` returns.
std::string type_of(Value value, bool full_name);

}  // namespace crosscheck::kcl
