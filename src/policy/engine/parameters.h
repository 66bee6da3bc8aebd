#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "doc/value.h"
#include "policy/engine/pattern.h"

namespace crosscheck::policy {

/// kube-linter's test of one string: a pattern, negated by a leading `!`. The empty one matches everything.
class Matcher {
 public:
  Matcher(std::string_view source, Origin where);

  bool matches(std::string_view text) const { return !pattern_ || pattern_->matches(text) != negated_; }
  const std::string& source() const { return source_; }

 private:
  std::string source_;
  std::optional<Pattern> pattern_;
  bool negated_ = false;
};

/// The `params` of a kube-linter check. Names ignore case. Each reader throws `Error` for a value of another type.
class Parameters {
 public:
  /// `where` is shown for a parameter that is missing.
  Parameters(doc::Value map, Origin where);

  std::string text(std::string_view name);
  std::optional<std::int64_t> integer(std::string_view name);
  bool flag(std::string_view name);
  std::vector<std::string> texts(std::string_view name);
  Matcher matcher(std::string_view name);
  std::vector<Pattern> patterns(std::string_view name);

  /// Throws unless it is a string that is not empty.
  void require(std::string_view name);
  /// Throws `Error` at that parameter.
  [[noreturn]] void reject(std::string_view name, std::string_view problem);
  Origin origin_of(std::string_view name);

  /// Throws for a parameter that nothing has asked for.
  void expect_no_others() const;

 private:
  const doc::Value& find(std::string_view name);

  doc::Value map_;
  Origin where_;
  std::vector<std::string> asked_;
};

}  // namespace crosscheck::policy
