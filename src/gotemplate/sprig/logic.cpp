#include <algorithm>

#include "base/error.h"
#include "gotemplate/sprig/topics.h"

namespace crosscheck::gotemplate::sprig {
namespace {

const Value* first_with_truth(const Call& call, bool truth) {
  const auto found =
      std::find_if(call.args.begin(), call.args.end(), [&](const Value& v) { return v.truthy() == truth; });
  return found != call.args.end() ? &*found : nullptr;
}

Value coalesce(Call& call) {
  const Value* found = first_with_truth(call, true);
  return found != nullptr ? *found : Value();
}

std::string kind_name(const Value& value) {
  if (value.is_absent()) return "invalid";
  if (value.is_list() || value.is_bytes()) return "slice";
  if (value.is_object()) return value.type_name().starts_with('*') ? "ptr" : "struct";
  return value.is_map() ? "map" : value.type_name();
}

}  // namespace

void add_logic(Functions& functions) {
  const std::initializer_list<Definition> definitions = {
      {"default", "aa*", [](Call& c) -> Value { return c.args.size() > 1 && c[1].truthy() ? c[1] : c[0]; }},
      {"empty", "a", [](Call& c) -> Value { return !c[0].truthy(); }},
      {"coalesce", "a*", coalesce},
      {"all", "a*", [](Call& c) -> Value { return first_with_truth(c, false) == nullptr; }},
      {"any", "a*", [](Call& c) -> Value { return first_with_truth(c, true) != nullptr; }},
      {"ternary", "aab", [](Call& c) -> Value { return c[c[2].as_bool() ? 0 : 1]; }},
      {"fail", "s", [](Call& c) -> Value { throw Error(c.str(0)); }},
      {"deepEqual", "aa", [](Call& c) -> Value { return are_deeply_equal(c.execution, c[0], c[1]); }},
      {"typeOf", "a", [](Call& c) -> Value { return c[0].type_name(); }},
      {"typeIs", "sa", [](Call& c) -> Value { return c.str(0) == c[1].type_name(); }},
      {"typeIsLike", "sa",
       [](Call& c) -> Value { return c.str(0) == c[1].type_name() || "*" + c.str(0) == c[1].type_name(); }},
      {"kindOf", "a", [](Call& c) -> Value { return kind_name(c[0]); }},
      {"kindIs", "sa", [](Call& c) -> Value { return c.str(0) == kind_name(c[1]); }},
  };
  add(functions, definitions);
}

}  // namespace crosscheck::gotemplate::sprig
