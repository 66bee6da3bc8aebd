#include <array>

#include "kcl/output/plan.h"
#include "kcl/output/writers.h"
#include "kcl/stdlib/arguments.h"
#include "kcl/stdlib/support/readers.h"
#include "kcl/stdlib/support/sandbox.h"
#include "kcl/stdlib/tables.h"

namespace crosscheck::kcl::stdlib {
namespace {

/// The options start at the position `first`.
std::string encoded_json(const Call& call, std::size_t first) {
  const DataFilter filter{.sort_keys = flag_argument(call, first, "sort_keys"),
                          .drop_private = flag_argument(call, first + 2, "ignore_private"),
                          .drop_none = flag_argument(call, first + 3, "ignore_none")};
  return write_json(plan(for_output(call, required(call, 0, "data")), filter), call.runtime.version(),
                    int_argument(call, first + 1, "indent", 0));
}

Value json_dump_to_file(Call& call) {
  write_program_file(call, text_argument(call, 1, "filename"), encoded_json(call, 2));
  return {};
}

Value json_validate(Call& call) {
  const std::string_view text = text_argument(call, 0, "value");
  try {
    read_json(call, text);
  } catch (const RuntimeError&) {
    return Value::boolean(false);
  }
  return Value::boolean(true);
}

/// RFC 7396. `target` is a copy, and is changed.
Value merge_patch(Heap& heap, Value target, Value patch, int depth) {
  check_value_depth(depth);
  if (!patch.is_config()) return deep_copy(heap, patch);
  if (!target.is_config()) target = Value::dict(Dict::make(heap)).at(patch.origin());
  Dict& dict = target.as_dict();
  heap.spend(patch.as_dict().size());
  for (const Entry& entry : patch.as_dict()) {
    if (entry.value.is_nullish()) {
      dict.swap_remove(entry.key);
    } else {
      dict.set(heap, entry.key, merge_patch(heap, dict.get(entry.key), entry.value, depth + 1), entry.origin);
    }
  }
  return target;
}

Value json_merge(Call& call) {
  return merge_patch(call.heap, deep_copy(call.heap, required(call, 0, "src")), required(call, 1, "patch"), 0);
}

constexpr auto kJsonModule = std::to_array<LibraryEntry>({
    {{"encode", [](Call& c) { return c.string(encoded_json(c, 1)); }},
     "(data: any, sort_keys?: bool, indent?: int, ignore_private?: bool, ignore_none?: bool) -> str"},
    {{"decode", [](Call& c) { return read_json(c, text_argument(c, 0, "value")); }}, "(value: str) -> any"},
    {{"dump_to_file", json_dump_to_file},
     "(data: any, filename: str, sort_keys?: bool, indent?: int, ignore_private?: bool, ignore_none?: bool) -> str"},
    {{"validate", json_validate}, "(value: str) -> bool"},
    {{"merge", json_merge}, "(src: any, patch: any) -> any", &Switches::library_of_0_12_5},
});

}  // namespace

Table json_module() { return kJsonModule; }

}  // namespace crosscheck::kcl::stdlib
