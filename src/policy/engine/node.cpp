#include "policy/engine/node.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/text.h"
#include "doc/json.h"

namespace crosscheck::policy {
namespace {

constexpr std::uint32_t kNotAnIndex = std::numeric_limits<std::uint32_t>::max();

}  // namespace

Node::Node(const doc::Value& root, Trail& trail) : value_(&root), trail_(&trail) {
  trail.steps_.clear();
  trail.steps_.push_back({{}, &root, 0, kNotAnIndex});
}

Node Node::step(const doc::Value* value, std::string_view key, std::uint32_t index) const {
  Node next;
  next.value_ = value;
  next.key_ = key;
  if (trail_ != nullptr) {
    auto& steps = trail_->steps_;
    next.trail_ = trail_;
    next.step_ = static_cast<std::uint32_t>(steps.size());
    steps.push_back({key, value != nullptr ? value : steps[step_].nearest, step_, index});
  }
  return next;
}

Node Node::operator[](std::string_view key) const {
  Node next = step(exists() ? value_->find(key) : nullptr, key, kNotAnIndex);
  next.blocked_ = blocked_ || (exists() && !value_->is_map());
  return next;
}

Node Node::at(std::string_view dotted_keys) const {
  Node node = *this;
  for (std::size_t dot = dotted_keys.find('.'); dot != std::string_view::npos; dot = dotted_keys.find('.')) {
    node = node[dotted_keys.substr(0, dot)];
    dotted_keys.remove_prefix(dot + 1);
  }
  return node[dotted_keys];
}

Node Node::deepest_along(const doc::Path& path) const {
  Node node = *this;
  for (const doc::PathSegment& segment : path) {
    const auto& entries = node.value().entries();
    const auto entry =
        std::find_if(entries.begin(), entries.end(), [&](const auto& one) { return one.key == segment.key; });
    const std::size_t position = segment.index.value_or(static_cast<std::size_t>(entry - entries.begin()));
    if (node.is_list() != segment.index.has_value() || position >= node.size()) break;
    node = node.child(position);
  }
  return node;
}

Node Node::child(std::size_t position) const {
  if (is_list()) return step(&value_->items()[position], {}, static_cast<std::uint32_t>(position));
  const doc::Entry& entry = value_->entries()[position];
  return step(&entry.value, entry.key, kNotAnIndex);
}

Children Node::items() const { return {*this, is_list() ? size() : 0}; }

Children Node::entries() const { return {*this, is_map() ? size() : 0}; }

const doc::Value& Node::value() const {
  static const doc::Value kNull;
  return exists() ? *value_ : kNull;
}

bool Node::is_integer() const { return is_number() && std::trunc(value_->as_double()) == value_->as_double(); }

bool Node::is_one_of(std::initializer_list<std::string_view> texts) const {
  return is_string() && std::find(texts.begin(), texts.end(), text()) != texts.end();
}

bool Node::holds(std::initializer_list<std::string_view> texts) const {
  const doc::List& list = value().items();
  return std::any_of(list.begin(), list.end(), [&](const doc::Value& item) { return Node(item).is_one_of(texts); });
}

std::optional<Quantity> Node::quantity() const {
  if (is_number()) return Quantity::parse(doc::to_text(*value_));
  return is_string() ? Quantity::parse(trim(text())) : std::nullopt;
}

std::string Node::shown() const { return exists() ? doc::to_json(*value_) : "unset"; }

doc::Path Node::path() const {
  doc::Path path;
  for (std::uint32_t at = step_; at != 0; at = trail_->steps_[at].parent) {
    const Trail::Step& taken = trail_->steps_[at];
    if (taken.index == kNotAnIndex) {
      path.emplace_back(taken.key);
    } else {
      path.emplace_back(std::size_t{taken.index});
    }
  }
  std::reverse(path.begin(), path.end());
  return path;
}

const doc::Value& Node::nearest() const { return trail_ != nullptr ? *trail_->steps_[step_].nearest : value(); }

}  // namespace crosscheck::policy
