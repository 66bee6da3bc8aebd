#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "kcl/lint/bindings.h"
#include "kcl/lint/lint.h"

namespace crosscheck::kcl::lint {

/// How many aliases and selectors are followed before a value counts as unknown.
inline constexpr int kMaxAliasDepth = 200;

/// A part of the data that `option(NAME)` returns.
struct OptionPath {
  std::string_view option;
  doc::ReadPath steps;
};

/// Works out which part of an option an expression stands for.
class OptionPaths {
 public:
  explicit OptionPaths(const Bindings& bindings) : bindings_(bindings) {}

  /// Nothing unless the value is certain to be that part, or a literal that stands in when it is missing.
  std::optional<OptionPath> of(Code code);

  /// Whether `of` has met this text as such a literal.
  bool is_stand_in(std::string_view text) const { return stand_ins_.contains(text); }

 private:
  std::optional<OptionPath> follow(Code code);
  std::optional<OptionPath> of_variable(const Variable* variable);
  std::optional<OptionPath> of_alternatives(const std::vector<Code>& alternatives);
  std::optional<OptionPath> of_subscript(Code code);
  [[nodiscard]] std::optional<OptionPath> of_call(const ast::CallExpr& call) const;

  const Bindings& bindings_;
  std::unordered_map<const Variable*, std::optional<OptionPath>> known_;
  std::unordered_set<std::string_view> stand_ins_;
  int depth_ = 0;
};

}  // namespace crosscheck::kcl::lint
