#include "compose/functions/state_conditions.h"

#include <fmt/core.h>

#include "cel/plain.h"
#include "compose/objects/findings.h"

namespace crosscheck::compose {
namespace {

const std::vector<cel::Variable>& state_variables() {
  static const std::vector<cel::Variable> kVariables = [] {
    using cel::TypeKind;
    const auto map_of = [](cel::TypePtr value) {
      return cel::map_type(cel::simple_type(TypeKind::kString), std::move(value));
    };
    const cel::TypePtr structure = map_of(cel::simple_type(TypeKind::kDyn));
    const cel::TypePtr resource = cel::object_type({{"connection_details", map_of(cel::simple_type(TypeKind::kBytes))},
                                                    {"ready", cel::simple_type(TypeKind::kInt)},
                                                    {"resource", structure}});
    const cel::TypePtr state = cel::object_type({{"composite", resource}, {"resources", map_of(resource)}});
    return std::vector<cel::Variable>{{"observed", state}, {"desired", state}, {"context", structure}};
  }();
  return kVariables;
}

/// Protobuf's JSON values have no integers.
cel::Value protobuf_value(const doc::Value& value) {
  if (value.is_number()) return cel::Value::real(value.as_double());
  if (value.is_list()) {
    std::vector<cel::Value> items;
    for (const doc::Value& item : value.items()) items.push_back(protobuf_value(item));
    return cel::Value::list(std::move(items));
  }
  if (!value.is_map()) return cel::from_document(value);
  cel::Value::Entries entries;
  for (const auto& [key, inner] : value.entries())
    entries.emplace_back(cel::Value::borrowed_string(key), protobuf_value(inner));
  return cel::Value::map(entries);
}

cel::Value protobuf_struct(const doc::Value& value) {
  return value.is_map() ? protobuf_value(value) : cel::Value::map(cel::Value::Entries());
}

cel::Value resource_message(const Resource& resource) {
  cel::Value::Entries details;
  for (const auto& [key, bytes] : resource.connection_details)
    details.emplace_back(cel::Value::borrowed_string(key), cel::Value::bytes(bytes));
  return cel::message_value(
      {{"resource", protobuf_struct(resource.object), resource.object.is_map()},
       {"connection_details", cel::Value::map(details), !details.empty()},
       {"ready", cel::Value::integer(static_cast<int>(resource.ready)), resource.ready != Ready::kUnspecified}});
}

cel::Value state_message(const State& state) {
  cel::Value::Entries resources;
  for (const auto& [key, resource] : state.resources)
    resources.emplace_back(cel::Value::borrowed_string(key), resource_message(resource));
  return cel::message_value({{"composite", resource_message(state.composite), state.composite.object.is_map()},
                             {"resources", cel::Value::map(resources), !resources.empty()}});
}

}  // namespace

bool StateConditions::holds(const doc::Value& expression, bool takes_dyn) {
  const Origin place = expression.place();
  const auto unchecked = [&](std::string_view why) {
    return Unchecked(fmt::format("the CEL expression cannot be evaluated here: {}", why), place,
                     fmt::format("run the real function with --function {}=HOST:PORT", run_.report.function));
  };
  try {
    if (values_.empty())
      values_ = {state_message(request_.observed), state_message(request_.desired), protobuf_struct(request_.context)};
  } catch (const cel::Unsupported& unsupported) {
    throw unchecked(unsupported.reason);
  }
  const auto [result, type] = in_context("cannot compile the CEL expression", place, [&] {
    return cel::evaluate_plain(expression.str(), state_variables(), values_);
  });
  if (type != nullptr && type->kind != cel::TypeKind::kBool && !(takes_dyn && type->kind == cel::TypeKind::kDyn)) {
    throw Error(fmt::format("the CEL expression must be of type bool, not {}", cel::to_string(*type)), place,
                type->kind == cel::TypeKind::kDyn ? "compare it: `... == true`" : "");
  }
  if (result.outcome == cel::Outcome::kError) {
    throw Error("cannot evaluate the CEL expression: " + result.message, place,
                result.message.starts_with("no such key") ? "test for it first, with `has()` or `in`" : "");
  }
  if (result.outcome != cel::Outcome::kValue) throw unchecked(result.message);
  if (!result.value.is(cel::Kind::kBool)) throw Error("the CEL expression does not give a boolean", place);
  const bool is_true = result.value.is_true();
  if (run_.input.record_coverage)
    run_.report.coverage.insert(run_.report.coverage.end(), {{place, true, is_true}, {place, false, !is_true}});
  return is_true;
}

}  // namespace crosscheck::compose
