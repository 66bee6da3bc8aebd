#pragma once

#include <initializer_list>
#include <string_view>

#include "cel/cel.h"
#include "policy/engine/context.h"
#include "schema/json_schema.h"

/// CEL and JSON Schema, as custom checks use them.
namespace crosscheck::policy {

/// Above the API server's limit, since an expression may look at every object of the input.
inline constexpr std::uint64_t kMaxCustomCheckCost = 100'000'000;

/// Throws `Error` at `where`.
cel::Program compile_expression(std::string_view source, std::initializer_list<std::string_view> variables,
                                Origin where);

/// Reports an evaluation that gave no value: as a fault if the expression failed, and as unchecked if we did.
void report_failed_evaluation(Context& c, const Node& part, const cel::Result& result);

/// `resourceMinimum` and `resourceMaximum`.
std::vector<schema::Keyword> quantity_keywords(bool numbers_allowed);

}  // namespace crosscheck::policy
