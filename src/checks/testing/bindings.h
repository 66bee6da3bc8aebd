#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "doc/value.h"

namespace crosscheck::checks {

/// The variables of a Chainsaw test. Of its expressions it knows a variable with its fields, a literal, and `join` and
/// `concat` of those.
class Bindings {
 public:
  void set(const std::string& name, doc::Value value) { values_[name] = std::move(value); }
  /// A list of `name` and `value`. One whose value we cannot work out is unknown from then on.
  void add(const doc::Value& list);

  struct Filled {
    doc::Value value;
    /// False if an expression that we do not know was left out.
    bool is_whole = true;
  };

  Filled filled(const doc::Value& written) const;

 private:
  /// Takes one expression from the front of `text`.
  std::optional<doc::Value> evaluate(std::string_view& text, int depth) const;
  std::optional<doc::List> evaluate_list(std::string_view& text, char end, int depth) const;

  std::map<std::string, doc::Value, std::less<>> values_;
};

}  // namespace crosscheck::checks
