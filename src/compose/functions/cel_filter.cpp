#include <fmt/core.h>

#include "compose/function_set.h"
#include "compose/functions/go_pattern.h"
#include "compose/functions/state_conditions.h"
#include "compose/objects/shape.h"

namespace crosscheck::compose {
namespace {

Response run_cel_filter(const Request& request, StepRun& run) {
  static const Shape kShape("filters: [{name: string, expression: string}]");
  kShape.check_input(request.input);
  Response response = Response::to(request);
  StateConditions conditions(request, run);
  for (const doc::Value& filter : request.input["filters"].items()) {
    const GoPattern pattern(fmt::format("^{}$", filter["name"].str()), filter["name"].place());
    const doc::Value& expression = filter["expression"];
    if (expression.is_null()) throw Error("the filter has no `expression`", filter.place());
    if (conditions.holds(expression, /*takes_dyn=*/false)) continue;
    std::erase_if(response.desired.resources, [&](const auto& entry) {
      if (!pattern.matches(entry.first)) return false;
      run.report.removals[entry.first] = {expression.place(), "this expression is false"};
      return true;
    });
  }
  return response;
}

constexpr Release kCelFilterReleases[] = {{0, 1, 1}, {0, 2, 0}};

}  // namespace

constinit const Builtin kCelFilter{"function-cel-filter", "cel.fn.crossplane.io", kCelFilterReleases, run_cel_filter};

}  // namespace crosscheck::compose
