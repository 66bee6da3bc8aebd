// CEL: parse, check, estimate and evaluate, as a typed Kubernetes rule and as an unchecked standard expression.

#include "fuzz/target.h"

#include <optional>

#include "base/error.h"
#include "cel/cel.h"
#include "doc/json.h"

namespace crosscheck::fuzz {
namespace {

using cel::TypeKind;

constexpr std::uint64_t kSmallCostLimit = 5000;

cel::TypePtr type_of_self() {
  const cel::TypePtr text = cel::simple_type(TypeKind::kString);
  const cel::TypePtr whole = cel::simple_type(TypeKind::kInt);
  return cel::object_type({{"d", cel::simple_type(TypeKind::kDuration)},
                           {"l", cel::list_type(whole, cel::ListKind::kSet)},
                           {"m", cel::map_type(text, cel::simple_type(TypeKind::kDyn))},
                           {"n", whole},
                           {"o", cel::list_type(cel::object_type({{"k", text}}), cel::ListKind::kKeyed, {"k"})},
                           {"s", text},
                           {"t", cel::simple_type(TypeKind::kTimestamp)}});
}

void try_expression(std::string_view source, const cel::Environment& environment) {
  static const doc::Value self = doc::parse_json(
      R"({"d": "1h", "l": [3, 1], "m": {"a": 1.5, "b": [null]}, "n": 3, "o": [{"k": "a"}, {}], "s": "héllo",
          "t": "2024-02-29T12:00:00Z"})");
  std::optional<cel::Program> program;
  try {
    program = cel::Program::compile(source, environment);
  } catch (const Error&) {
    return;
  }
  if (environment.check_types) {
    const auto cost_at = [&](std::uint64_t size) {
      return program->estimate_cost([&](auto /*path*/) { return size; });
    };
    require(cost_at(4) <= cost_at(4000), "larger data is never estimated to cost less");
  }
  const cel::Result result =
      program->evaluate({cel::from_document(self, *environment.variables[0].type)}, kSmallCostLimit);
  if (result.outcome != cel::Outcome::kValue) return;
  require(result.cost <= kSmallCostLimit, "there is no value past the cost limit");
  require(!result.value.is_error(), "an error is never given as a value");
  cel::to_string(result.value);
}

}  // namespace

void try_input(std::string_view input) {
  static const cel::Environment rule{.dialect = cel::Dialect::kKubernetes, .variables = {{"self", type_of_self()}}};
  static const cel::Environment unchecked{.variables = {{"self"}}, .check_types = false};
  try_expression(input, rule);
  try_expression(input, unchecked);
}

}  // namespace crosscheck::fuzz
