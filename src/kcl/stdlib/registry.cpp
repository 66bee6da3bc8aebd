#include "kcl/stdlib/registry.h"

#include <array>

#include "base/text.h"
#include "kcl/eval/library.h"
#include "kcl/stdlib/tables.h"

namespace crosscheck::kcl {
namespace {

struct StandardModule {
  std::string_view name;
  stdlib::Table (*members)();
  bool Switches::*needs = nullptr;
};

constexpr auto kStandardModules = std::to_array<StandardModule>({
    {"base32", stdlib::base32_module},
    {"base64", stdlib::base64_module},
    {"collection", stdlib::collection_module},
    {"crypto", stdlib::crypto_module},
    {"datetime", stdlib::datetime_module},
    {"duration", stdlib::duration_module, &Switches::library_of_0_13},
    {"file", stdlib::file_module},
    {"json", stdlib::json_module},
    {"manifests", stdlib::manifests_module},
    {"math", stdlib::math_module},
    {"net", stdlib::net_module},
    {"regex", stdlib::regex_module},
    {"runtime", stdlib::runtime_module},
    {"template", stdlib::template_module},
    {"units", stdlib::units_module},
    {"yaml", stdlib::yaml_module},
});

bool exists_in(Version version, bool Switches::*needs) { return needs == nullptr || switches(version).*needs; }

stdlib::Table members_of(std::string_view module, Version version) {
  for (const StandardModule& candidate : kStandardModules) {
    if (candidate.name == module && exists_in(version, candidate.needs)) return candidate.members();
  }
  return {};
}

/// The first that exists, so a newer signature is listed before the one that it replaces.
const LibraryEntry* entry_in(stdlib::Table table, std::string_view name, Version version) {
  for (const LibraryEntry& entry : table) {
    if (entry.function.name == name && exists_in(version, entry.needs)) return &entry;
  }
  return nullptr;
}

std::vector<std::string> names_in(stdlib::Table table, Version version) {
  std::vector<std::string> names;
  for (const LibraryEntry& entry : table) {
    if (entry_in(table, entry.function.name, version) == &entry) names.emplace_back(entry.function.name);
  }
  return names;
}

const NativeFunction* function_of(const LibraryEntry* entry) {
  return entry != nullptr && entry->function.run != nullptr ? &entry->function : nullptr;
}

/// The first `,` or `)` outside parentheses.
std::size_t end_of_parameter(std::string_view text) {
  std::size_t end = 0;
  for (int depth = 0; depth > 0 || (text[end] != ',' && text[end] != ')'); ++end) {
    depth += text[end] == '(' ? 1 : text[end] == ')' ? -1 : 0;
  }
  return end;
}

}  // namespace

LibrarySignature LibraryEntry::signature() const {
  if (function.run == nullptr) return {.result = type, .is_function = false};
  LibrarySignature signature;
  std::string_view rest = type;
  while (rest.front() != ')') {
    rest.remove_prefix(1);
    const std::size_t end = end_of_parameter(rest);
    const std::string_view parameter = trim(rest.substr(0, end));
    rest.remove_prefix(end);
    if (parameter == "...") {
      signature.variadic = true;
    } else if (!parameter.empty()) {
      const std::size_t colon = parameter.find(':');
      const bool optional = parameter[colon - 1] == '?';
      signature.parameters.push_back(
          {parameter.substr(0, optional ? colon - 1 : colon), trim(parameter.substr(colon + 1)), optional});
    }
  }
  signature.result = rest.substr(std::string_view(") -> ").size());
  return signature;
}

const LibraryEntry* builtin_entry(std::string_view name, Version version) {
  return entry_in(stdlib::builtins(), name, version);
}

const LibraryEntry* string_method_entry(std::string_view name, Version version) {
  return entry_in(stdlib::string_methods(), name, version);
}

const LibraryEntry* module_entry(std::string_view module, std::string_view name, Version version) {
  return entry_in(members_of(module, version), name, version);
}

bool is_standard_module(std::string_view name, Version version) { return !members_of(name, version).empty(); }

std::vector<std::string> builtin_names(Version version) { return names_in(stdlib::builtins(), version); }

std::vector<std::string> string_method_names(Version version) { return names_in(stdlib::string_methods(), version); }

std::vector<std::string> standard_module_names(Version version) {
  std::vector<std::string> names;
  for (const StandardModule& module : kStandardModules) {
    if (exists_in(version, module.needs)) names.emplace_back(module.name);
  }
  return names;
}

std::vector<std::string> module_member_names(std::string_view module, Version version) {
  return names_in(members_of(module, version), version);
}

const NativeFunction* find_builtin(std::string_view name, Version version) {
  return function_of(builtin_entry(name, version));
}

const NativeFunction* find_string_method(std::string_view name, Version version) {
  return function_of(string_method_entry(name, version));
}

const NativeFunction* find_module_function(std::string_view module, std::string_view name, Version version) {
  return function_of(module_entry(module, name, version));
}

std::optional<Value> find_module_constant(std::string_view module, std::string_view name, Version /*version*/) {
  return module == "units" ? stdlib::unit_constant(name) : std::nullopt;
}

}  // namespace crosscheck::kcl
