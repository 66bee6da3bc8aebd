#pragma once

// A parsed template.

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "gotemplate/template.h"

namespace crosscheck::gotemplate {

struct Pipeline;

struct Operand {
  /// kAnd and kOr are Go's two functions that stop at the first deciding argument.
  enum class Kind : std::uint8_t { kConstant, kNil, kDot, kVariable, kFunction, kAnd, kOr, kPipeline };

  Kind kind = Kind::kConstant;
  std::uint32_t offset = 0;
  /// As written, up to any fields.
  std::string_view text;
  Value constant;
  const Function* function = nullptr;
  std::unique_ptr<Pipeline> pipeline;
  std::vector<std::string_view> fields;
};

/// What is called or read, then its arguments.
using Command = std::vector<Operand>;

struct Pipeline {
  std::vector<std::string_view> variables;
  /// `=` and not `:=`.
  bool assigns = false;
  std::vector<Command> commands;
};

struct Node;
using Body = std::vector<Node>;

struct Branch {
  Pipeline condition;
  /// Where the condition starts, and its place in `Parts::conditions`.
  std::uint32_t offset = 0;
  std::uint32_t index = 0;
  Body body;
};

struct Node {
  enum class Kind : std::uint8_t { kText, kAction, kIf, kWith, kRange, kTemplate, kBreak, kContinue };

  Kind kind = Kind::kText;
  std::uint32_t offset = 0;
  /// The text, or the name of the template to call.
  std::string text;
  /// Of an action or a call.
  Pipeline pipeline;
  /// One, and one more for each `else if` or `else with`.
  std::vector<Branch> branches;
  Body otherwise;
};

struct Template::Parts {
  /// Operands point into it.
  std::string source;
  FileId file = 0;
  Options options;
  /// The text itself is here too, under `options.name`.
  std::map<std::string, Body, std::less<>> templates;
  /// The offset of each branch.
  std::vector<std::uint32_t> conditions;
};

/// Go's own functions, but for `and` and `or`.
const Functions& builtin_functions();

}  // namespace crosscheck::gotemplate
