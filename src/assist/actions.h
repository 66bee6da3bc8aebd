#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "assist/code.h"
#include "doc/value.h"

/// A Go template's actions, found without parsing, so that it need not be whole.
namespace crosscheck::assist {

struct Delimiters {
  /// Those of a step's input, which may be null.
  explicit Delimiters(const doc::Value& input);

  std::string left = "{{";
  std::string right = "}}";
};

struct Action {
  /// With its delimiters. One that is not closed ends with its line.
  Span span;
  bool is_closed = true;
  bool is_comment = false;
  std::string_view first_word;
  /// Without their quotes.
  std::vector<Span> strings;
  /// With their `$`.
  std::vector<Span> variables;
  /// How many parentheses are open at its end.
  int open_parentheses = 0;

  bool opens_block() const;
};

std::vector<Action> actions_in(std::string_view text, const Delimiters& delimiters);

/// The text as YAML, with each byte in its place: an action in a scalar becomes a word, and any other becomes spaces.
std::string without_actions(std::string_view text, const std::vector<Action>& actions);

struct VariableUse {
  Span span;
  /// Empty if it has none.
  Span declaration;
};

struct TemplateVariables {
  std::vector<VariableUse> uses;
  /// The declarations that are in force at the offset that was asked about, innermost first.
  std::vector<Span> visible;
};

TemplateVariables variables_in(std::string_view text, const std::vector<Action>& actions, std::size_t offset);

}  // namespace crosscheck::assist
