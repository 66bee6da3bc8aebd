#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/quantity.h"
#include "doc/path.h"
#include "doc/value.h"

namespace crosscheck::policy {

class Children;

/// The steps that the nodes of one object have taken. Paths are built from it only for faults.
class Trail {
  friend class Node;
  struct Step {
    std::string_view key;
    const doc::Value* nearest;  ///< The value stepped to or, if there is none, the last one on the way.
    std::uint32_t parent;
    std::uint32_t index;
  };
  std::vector<Step> steps_;
};

/// A field of an object, which need not exist. Reading never fails, whatever the object holds.
/// A node keeps views of the keys that led to it, so they must outlive it.
class Node {
 public:
  Node() = default;
  /// A node to read only: it has no path and no place.
  explicit Node(const doc::Value& value) : value_(&value) {}
  /// The root of an object whose fields can be reported.
  Node(const doc::Value& root, Trail& trail);

  Node operator[](std::string_view key) const;
  /// Several keys at once: `at("spec.template")`.
  Node at(std::string_view dotted_keys) const;
  /// The last field on the path that exists. The path need not outlive it.
  Node deepest_along(const doc::Path& path) const;
  /// The item or entry at a position below `size()`.
  Node child(std::size_t position) const;
  /// None unless it is a list.
  Children items() const;
  /// None unless it is a map.
  Children entries() const;

  /// The key is there, even if its value is null.
  bool exists() const { return value_ != nullptr; }
  bool is_set() const { return exists() && !value_->is_null(); }
  /// The way to it led through something that is not a map, such as a null.
  bool is_blocked() const { return blocked_; }

  /// Null if it does not exist.
  const doc::Value& value() const;
  bool is_map() const { return exists() && value_->is_map(); }
  bool is_list() const { return exists() && value_->is_list(); }
  bool is_string() const { return exists() && value_->is_string(); }
  bool is_number() const { return exists() && value_->is_number(); }
  bool is_integer() const;
  bool is(bool wanted) const { return exists() && value_->is_bool() && value_->as_bool() == wanted; }
  bool is_one_of(std::initializer_list<std::string_view> texts) const;
  bool is_below(double bound) const { return is_number() && value_->as_double() < bound; }
  /// Whether it is a list with one of these strings in it.
  bool holds(std::initializer_list<std::string_view> texts) const;

  std::string_view text() const { return exists() ? std::string_view(value_->str()) : std::string_view(); }
  std::int64_t integer(std::int64_t fallback = 0) const { return exists() ? value_->as_int(fallback) : fallback; }
  std::optional<Quantity> quantity() const;
  std::size_t size() const { return exists() ? value_->size() : 0; }
  /// The key that led here; empty for a list item.
  std::string_view key() const { return key_; }
  /// As text for a message.
  std::string shown() const;

  doc::Path path() const;
  /// The value itself or the nearest one that encloses it.
  const doc::Value& nearest() const;

 private:
  Node step(const doc::Value* value, std::string_view key, std::uint32_t index) const;

  const doc::Value* value_ = nullptr;
  Trail* trail_ = nullptr;
  std::string_view key_;
  std::uint32_t step_ = 0;
  bool blocked_ = false;
};

/// The items of a list or the entries of a map.
class Children {
 public:
  struct Iterator {
    const Node* parent;
    std::size_t position;

    Node operator*() const { return parent->child(position); }
    void operator++() { ++position; }
    bool operator!=(const Iterator& other) const { return position != other.position; }
  };

  Children(const Node& parent, std::size_t size) : parent_(parent), size_(size) {}

  Iterator begin() const { return {&parent_, 0}; }
  Iterator end() const { return {&parent_, size_}; }

  template <typename Predicate>
  bool any(Predicate predicate) const {
    for (std::size_t i = 0; i < size_; ++i) {
      if (predicate(parent_.child(i))) return true;
    }
    return false;
  }

  template <typename Predicate>
  bool all(Predicate predicate) const {
    return !any([&](const Node& node) { return !predicate(node); });
  }

 private:
  Node parent_;
  std::size_t size_;
};

}  // namespace crosscheck::policy
