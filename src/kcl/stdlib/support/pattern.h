#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "kcl/eval/native.h"

namespace crosscheck::kcl::stdlib {

/// How far a pattern with look-around or back-references may backtrack in one search.
inline constexpr unsigned kMaxBacktracking = 1'000'000;

/// A regular expression in the official engine's dialect (Rust's fancy-regex), searching one text.
class Pattern {
 public:
  /// Fails for an invalid pattern. `text` must outlive this.
  Pattern(Runtime& runtime, std::string_view pattern, std::string_view text);
  ~Pattern();

  static bool is_valid(Runtime& runtime, std::string_view pattern);

  /// Looks for the first match at or after `position`.
  bool find(std::size_t position);
  /// Looks for the match after the last one. An empty match that touches it is skipped.
  bool next();

  // The last match. The first group is all of it.
  const std::vector<std::optional<std::string_view>>& groups() const { return groups_; }
  std::size_t start() const { return static_cast<std::size_t>(groups_[0]->data() - text_.data()); }
  std::size_t end() const { return start() + groups_[0]->size(); }
  /// By name or by number; empty when there is no such group.
  std::string_view named_group(std::string_view name) const;

  class Engine;

 private:
  Runtime& runtime_;
  std::string_view text_;
  std::unique_ptr<Engine> engine_;
  std::vector<std::optional<std::string_view>> groups_;
};

}  // namespace crosscheck::kcl::stdlib
