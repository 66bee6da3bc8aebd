#pragma once

// The names and static types of the standard library, for the type checker. The evaluator finds the functions
// themselves through kcl/eval/library.h.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kcl/eval/native.h"
#include "kcl/version.h"

namespace crosscheck::kcl {

struct LibraryParameter {
  std::string_view name;
  /// As KCL writes types: `int | float`, `[any]`, `{str:any}`, `(any, any) -> any`.
  std::string_view type;
  bool has_default = false;
};

struct LibrarySignature {
  std::vector<LibraryParameter> parameters;
  std::string_view result;
  /// Takes any further positional and keyword arguments.
  bool variadic = false;
  /// False for a constant, whose type is `result`.
  bool is_function = true;
};

/// A built-in, a string method or a member of a standard module.
struct LibraryEntry {
  /// `run` is null for a constant.
  NativeFunction function;
  /// `(name: type, optional?: type, ...) -> type`, or a constant's type.
  std::string_view type;
  /// The switch that must be on for it to exist; null if every version has it.
  bool Switches::*needs = nullptr;

  /// `type`, taken apart.
  LibrarySignature signature() const;
};

/// Each is null when that version has no such name.
const LibraryEntry* builtin_entry(std::string_view name, Version version);
const LibraryEntry* string_method_entry(std::string_view name, Version version);
/// `units.NumberMultiplier` is a type, and is not found here.
const LibraryEntry* module_entry(std::string_view module, std::string_view name, Version version);

bool is_standard_module(std::string_view name, Version version);

/// For suggestions.
std::vector<std::string> builtin_names(Version version);
std::vector<std::string> string_method_names(Version version);
std::vector<std::string> standard_module_names(Version version);
std::vector<std::string> module_member_names(std::string_view module, Version version);

}  // namespace crosscheck::kcl
