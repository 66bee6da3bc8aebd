#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "kcl/eval/code/code.h"
#include "kcl/eval/value.h"

namespace crosscheck::kcl::eval {

/// Level 0 holds a package's schemas, level 1 its globals, and the rest its running configs, loops and calls.
inline constexpr std::uint32_t kGlobalLevel = 1;

struct Binding {
  const Name* name = nullptr;
  Value value;
  std::uint32_t level = 0;
  /// The position, plus one, of the binding that this one hides.
  std::uint32_t hidden = 0;
};

/// The variables of one package. The official engine scopes them dynamically (a lambda sees its caller's scopes),
/// so they form one stack, and each name points at its innermost binding.
class Scopes {
 public:
  explicit Scopes(std::span<std::uint32_t> innermost) : innermost_(innermost) { enter(); }

  std::uint32_t level() const { return static_cast<std::uint32_t>(marks_.size() - 1); }
  bool in_schema_body() const { return marks_.back().is_schema_body; }

  void enter(bool is_schema_body = false) { marks_.push_back({bindings_.size(), is_schema_body}); }
  void leave() {
    truncate(marks_.back().first);
    marks_.pop_back();
  }

  /// Null when the name is unbound. Binding another name may move the result.
  Binding* find(const Name& name) {
    const std::uint32_t position = innermost_[name.id];
    return position != 0 ? &bindings_[position - 1] : nullptr;
  }

  /// Sets the name in the innermost scope, and returns whether it was already there.
  bool bind(const Name& name, Value value) {
    Binding* binding = find(name);
    if (binding != nullptr && binding->level == level()) {
      binding->value = value;
      return true;
    }
    bindings_.push_back({&name, value, level(), innermost_[name.id]});
    innermost_[name.id] = static_cast<std::uint32_t>(bindings_.size());
    return false;
  }

  /// The bindings at `level` and above.
  std::span<const Binding> from_level(std::uint32_t level) const {
    return level < marks_.size() ? std::span(bindings_).subspan(marks_[level].first) : std::span<const Binding>();
  }

  /// Goes back to an earlier `from_level(0)`, taken with the same scopes open.
  void restore(const std::vector<Binding>& earlier) {
    truncate(earlier.size());
    bindings_ = earlier;
  }

 private:
  struct Mark {
    std::size_t first = 0;
    bool is_schema_body = false;
  };

  void truncate(std::size_t size) {
    for (; bindings_.size() > size; bindings_.pop_back())
      innermost_[bindings_.back().name->id] = bindings_.back().hidden;
  }

  /// By Name::id: a position in bindings_, plus one.
  std::span<std::uint32_t> innermost_;
  std::vector<Binding> bindings_;
  std::vector<Mark> marks_;
};

/// The official engine's set of "local variables": running loop variables and, in newer versions, parameters.
/// They are read without regard to schemas or replays. It is not scoped: any assignment empties it.
class LocalNames {
 public:
  bool is_local(const Name& name) const { return has(name, &Mark::local); }
  bool is_loop_variable(const Name& name) const { return has(name, &Mark::loop); }

  void add_parameter(const Name& name) { mark(name).local = true; }
  void add_loop_variable(const Name& name) { mark(name) = {&name, true, true}; }
  void remove_parameter(const Name& name) { mark(name).local = false; }
  void remove_loop_variable(const Name& name) { mark(name) = {&name}; }
  void clear() { marks_.resize(base_); }

  /// Hides the caller's names. Pass the result to `resume`.
  std::size_t suspend() { return std::exchange(base_, marks_.size()); }
  void resume(std::size_t base) {
    clear();
    base_ = base;
  }

 private:
  struct Mark {
    const Name* name = nullptr;
    bool local = false;
    bool loop = false;
  };

  bool has(const Name& name, bool Mark::*flag) const {
    for (std::size_t i = base_; i < marks_.size(); ++i) {
      if (marks_[i].name == &name) return marks_[i].*flag;
    }
    return false;
  }

  Mark& mark(const Name& name) {
    for (std::size_t i = base_; i < marks_.size(); ++i) {
      if (marks_[i].name == &name) return marks_[i];
    }
    return marks_.emplace_back(Mark{&name});
  }

  std::vector<Mark> marks_;
  std::size_t base_ = 0;
};

}  // namespace crosscheck::kcl::eval
