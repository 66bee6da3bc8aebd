#include "policy/config/languages.h"

namespace crosscheck::policy {
namespace {

schema::Keyword quantity_bound(std::string_view name, bool is_minimum, bool numbers_allowed) {
  return {std::string(name), [=](const doc::Value& argument) -> schema::KeywordCheck {
            const std::optional<Quantity> bound = Node(argument).quantity();
            if (!bound) throw Error(fmt::format("`{}` must be a quantity", name), argument.place());
            return [=, shown = Node(argument).shown()](const doc::Value& value) -> std::optional<std::string> {
              const std::optional<Quantity> amount = Node(value).quantity();
              if (!amount) return "must be a quantity";
              if (!value.is_string() && !numbers_allowed) return "must be a quantity in quotes";
              if (is_minimum ? *amount >= *bound : *amount <= *bound) return std::nullopt;
              return fmt::format("must be at {} {}", is_minimum ? "least" : "most", shown);
            };
          }};
}

}  // namespace

cel::Program compile_expression(std::string_view source, std::initializer_list<std::string_view> variables,
                                Origin where) {
  cel::Environment environment;
  for (const std::string_view name : variables) environment.variables.push_back({std::string(name)});
  try {
    return cel::Program::compile(source, environment);
  } catch (const Error& error) {
    throw Error(fmt::format("the CEL expression does not compile: {}", error.what()), where, error.fix);
  }
}

void report_failed_evaluation(Context& c, const Node& part, const cel::Result& result) {
  if (result.outcome == cel::Outcome::kError) {
    c.fail(part, "makes the expression fail: {}", result.message);
  } else {
    c.fail(part, "could not be checked: {}", result.message).as(kUncheckedConcern);
  }
}

std::vector<schema::Keyword> quantity_keywords(bool numbers_allowed) {
  return {quantity_bound("resourceMinimum", true, numbers_allowed),
          quantity_bound("resourceMaximum", false, numbers_allowed)};
}

}  // namespace crosscheck::policy
