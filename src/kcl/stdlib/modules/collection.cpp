#include <array>

#include "kcl/eval/operators.h"
#include "kcl/stdlib/arguments.h"
#include "kcl/stdlib/tables.h"

namespace crosscheck::kcl::stdlib {
namespace {

Value union_all(Call& call) {
  if (call.args.empty()) fail("union_all() takes at least 1 argument (0 given)");
  if (!call.args[0].is_list() || call.args[0].as_list().empty()) return Value::dict(Dict::make(call.heap));
  const List& list = call.args[0].as_list();
  Value result = deep_copy(call.heap, list[0]);
  for (std::size_t i = 1; i < list.size(); ++i) result = union_of(call.heap, result, list[i]);
  return result;
}

constexpr auto kCollectionModule = std::to_array<LibraryEntry>({
    {{"union_all", union_all}, "(num: [any]) -> any"},
});

}  // namespace

Table collection_module() { return kCollectionModule; }

}  // namespace crosscheck::kcl::stdlib
