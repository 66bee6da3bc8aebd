#include <algorithm>

#include "kcl/eval/machine/machine.h"
#include "kcl/eval/operators.h"

namespace crosscheck::kcl::eval {
namespace {

/// Unwinding after an error is far slower than a step.
constexpr std::size_t kStepsPerCaughtError = 1000;

std::string_view called_name(const Expr& callee) {
  if (callee.kind == Expr::Kind::kVariable) return callee.as<VariableExpr>().name->key.text();
  if (callee.kind == Expr::Kind::kPackageMember) return callee.as<PackageMemberExpr>().name->key.text();
  if (callee.kind == Expr::Kind::kAttribute) return callee.as<AttributeExpr>().name->key.text();
  return "lambda";
}

}  // namespace

Value Machine::call(const CallExpr& expr) {
  const Value function = evaluate(*expr.callee);
  const Arguments arguments = evaluate(expr.arguments);
  position_ = expr.origin;
  const std::size_t outer_locals = locals_.suspend();
  const Value result = invoke(function, arguments, called_name(*expr.callee));
  locals_.resume(outer_locals);
  return result;
}

Value Machine::call(Value function, std::span<const Value> arguments) {
  return invoke(function, {heap_.copy(arguments.data(), arguments.size())}, "lambda");
}

Arguments Machine::evaluate(const ArgumentList& list) {
  auto* values = heap_.array<Value>(list.positional.size());
  for (std::size_t i = 0; i < list.positional.size(); ++i) new (values + i) Value(evaluate(*list.positional[i]));
  Dict* keywords = list.keywords.empty() ? nullptr : Dict::make(heap_, list.keywords.size());
  for (const Keyword& keyword : list.keywords) {
    const Value value = evaluate(*keyword.value);
    keywords->set(heap_, keyword.name->key, value);
  }
  return {{values, list.positional.size()}, keywords};
}

Value Machine::invoke(Value function, const Arguments& arguments, std::string_view name) {
  // Calling anything else is no error in the official engine, which is why `d.get("k")` is silently Undefined.
  if (!function.is_function()) return {};
  const Function& callee = function.as_function();
  if (callee.native != nullptr) return call_native(callee, arguments);
  if (callee.closure != nullptr) return call_lambda(*callee.closure, arguments, name);
  return construct(*callee.schema, *Dict::make(heap_), arguments);
}

Value Machine::call_native(const Function& function, const Arguments& arguments) {
  if (function.native == &kInstancesMethod) return instances_of(function.receiver, arguments);
  check_stack();
  Call call{*this, heap_, function.receiver, arguments.positional, arguments.keywords, position_};
  const auto& pinned = code_.volatile_functions;
  if (experiment_.pins != nullptr && std::find(pinned.begin(), pinned.end(), function.native) != pinned.end()) {
    return call_pinned(*function.native, call);
  }
  return function.native->run(call);
}

Value Machine::call_pinned(const NativeFunction& function, Call& call) {
  List* given = List::make(heap_);
  for (const Value& argument : call.args) given->push(heap_, argument);
  if (call.kwargs != nullptr) given->push(heap_, Value::dict(call.kwargs->clone(heap_)));
  PinnedCalls& pins = *experiment_.pins;
  spend(pins.answers.size() / 4);
  for (const PinnedCalls::Answer& answer : pins.answers) {
    if (answer.function == &function && equal(heap_, answer.arguments, Value::list(given))) {
      return deep_copy(heap_, answer.result);
    }
  }
  const Value result = function.run(call);
  pins.answers.push_back({&function, deep_copy(heap_, Value::list(given)), deep_copy(heap_, result)});
  return result;
}

Value Machine::make_lambda(const LambdaExpr& expr) {
  Construction* self = nullptr;
  if (const Construction* instance = context_.instance) {
    self = heap_.make<Construction>(instance->schema, instance->attributes, instance->config);
  }
  const Closure* closure = heap_.make<Closure>(&expr, context_.package, self, capture(), scopes().level() + 1);
  return Value::function(heap_.make<Function>(nullptr, closure));
}

Value Machine::call_lambda(const Closure& closure, const Arguments& arguments, std::string_view name) {
  refuse_if_hidden_by_attribute();
  push_frame(name);
  const Context outer = context_;
  enter_package(*closure.package);
  if (closure.self != nullptr) enter_instance(*closure.self);
  if (scopes().level() >= closure.level) {
    context_.covered_from = closure.level;
    context_.covered_to = scopes().level();
  }
  context_.lambda = &closure;
  context_.lambda_is_innermost = true;
  scopes().enter();
  bind_parameters(closure.code->parameters, arguments, true);
  Value result = execute(closure.code->body);
  if (closure.code->result != nullptr) result = conform(result, *closure.code->result);
  scopes().leave();
  context_ = outer;
  pop_frame();
  return result;
}

void Machine::bind_parameters(std::span<const Parameter> parameters, const Arguments& arguments, bool check_types) {
  const Origin call_site = position_;
  const auto checked = [&](const Parameter& parameter, Value value) {
    position_ = call_site;
    return check_types && parameter.type != nullptr ? conform(value, *parameter.type) : value;
  };
  // Every default is evaluated, even one that an argument replaces.
  for (const Parameter& parameter : parameters) {
    scopes().bind(*parameter.name, checked(parameter, evaluate_or(parameter.default_value, Value::none())));
    if (switches_.parameters_are_local) {
      locals_.remove_parameter(*parameter.name);
    } else {
      locals_.remove_loop_variable(*parameter.name);
    }
  }
  const auto pass = [&](const Parameter& parameter, Value value) {
    if (switches_.parameters_are_local) locals_.add_parameter(*parameter.name);
    scopes().bind(*parameter.name, value);
  };
  for (std::size_t i = 0; i < std::min(parameters.size(), arguments.positional.size()); ++i) {
    pass(parameters[i], checked(parameters[i], arguments.positional[i]));
  }
  if (arguments.keywords == nullptr) return;
  for (const Parameter& parameter : parameters) {
    if (const Entry* keyword = arguments.keywords->find(parameter.name->key)) {
      pass(parameter, switches_.checks_keyword_arguments ? checked(parameter, keyword->value) : keyword->value);
    }
  }
}

std::optional<std::string> Machine::try_call(Value function) {
  if (!function.is_function() || function.as_function().native != nullptr) return std::nullopt;
  const Context context = context_;
  const LocalNames locals = locals_;
  const std::size_t frames = frames_.size();
  const Origin position = position_;
  std::vector<std::uint32_t> levels;
  levels.reserve(packages_.size());
  for (const auto& package : packages_) levels.push_back(package != nullptr ? package->scopes.level() : kGlobalLevel);
  try {
    invoke(function, {}, "lambda");
    return std::nullopt;
  } catch (const RuntimeError& error) {
    for (std::size_t i = 0; i < packages_.size(); ++i) {
      while (packages_[i] != nullptr && packages_[i]->scopes.level() > levels[i]) packages_[i]->scopes.leave();
    }
    context_ = context;
    locals_ = locals;
    frames_.resize(frames);
    position_ = position;
    reassigning_ = false;
    spend(kStepsPerCaughtError);
    return error.what();
  }
}

std::string Machine::parameter_type(Value function, std::size_t index) {
  const Closure* closure = function.is_function() ? function.as_function().closure : nullptr;
  if (closure == nullptr || index >= closure->code->parameters.size()) return "";
  const RuntimeType* type = closure->code->parameters[index].type;
  return type != nullptr ? std::string(type->text) : "";
}

}  // namespace crosscheck::kcl::eval
