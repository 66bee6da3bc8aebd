#include <array>

#include "kcl/stdlib/arguments.h"
#include "kcl/stdlib/tables.h"

namespace crosscheck::kcl::stdlib {
namespace {

Value runtime_catch(Call& call) {
  const Value function = required(call, 0, "func");
  if (!function.is_function() || function.as_function().native != nullptr) return {};
  const std::optional<std::string> message = call.runtime.try_call(function);
  return message ? call.string(*message) : Value();
}

constexpr auto kRuntimeModule = std::to_array<LibraryEntry>({
    {{"catch", runtime_catch}, "(func: () -> any) -> str"},
});

}  // namespace

Table runtime_module() { return kRuntimeModule; }

}  // namespace crosscheck::kcl::stdlib
