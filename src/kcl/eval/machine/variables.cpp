// Reading and writing names. Which rule applies depends on what is running, not on where the code is written.

#include <fmt/core.h>

#include "kcl/eval/machine/machine.h"
#include "kcl/eval/operators.h"

namespace crosscheck::kcl::eval {

Value Machine::load(const Name& name) {
  PackageState& package = *context_.package;
  if (locals_.is_local(name)) return look_up(name, package);
  if (context_.instance == nullptr) {
    const Binding* binding = package.scopes.find(name);
    if (binding == nullptr) return look_up(name, package);
    return binding->level <= kGlobalLevel ? read_global(name, visible_value(*binding)) : visible_value(*binding);
  }
  if (context_.lambda != nullptr) return load_in_lambda_and_instance(name);
  const Value value = read_attribute(name);
  return value.is_undefined() && switches_.schemas_see_later_globals ? read_global(name, value) : value;
}

Value Machine::load_in_lambda_and_instance(const Name& name) {
  const Binding* binding = scopes().find(name);
  if (binding == nullptr || binding->level <= kGlobalLevel) return read_attribute(name);
  const Value in_scope = binding->level == scopes().level() ? visible_value(*binding) : Value();
  if (context_.lambda_is_innermost && !in_scope.is_undefined()) return in_scope;
  const Name* outer = std::exchange(context_.hidden_by_attribute, &name);
  const Value attribute = read_attribute(name);
  context_.hidden_by_attribute = outer;
  if (!attribute.is_undefined()) return attribute;
  if (!in_scope.is_undefined()) return in_scope;
  const Value* captured = context_.lambda->find(name);
  return captured != nullptr ? *captured : Value();
}

void Machine::refuse_if_hidden_by_attribute() const {
  if (context_.hidden_by_attribute == nullptr) return;
  RuntimeError error("RefCell already borrowed");
  error.headline =
      fmt::format("KCL aborts here: a lambda's variable `{}` has the name of an attribute that is not yet set",
                  context_.hidden_by_attribute->key.text());
  error.hint = "rename the lambda's variable";
  throw RuntimeError(error);
}

Value Machine::look_up(const Name& name, PackageState& package) {
  if (const Binding* binding = package.scopes.find(name)) return visible_value(*binding);
  const Value* captured = context_.lambda != nullptr ? context_.lambda->find(name) : nullptr;
  return captured != nullptr ? *captured : name.builtin;
}

/// The binding's value, unless the running lambda captured that name and did not make the binding itself.
Value Machine::visible_value(const Binding& binding) const {
  const Closure* lambda = context_.lambda;
  if (lambda == nullptr || lambda->captured.empty()) return binding.value;
  const bool covered = context_.covered_from <= binding.level && binding.level <= context_.covered_to;
  if (binding.level >= lambda->level && !covered) return binding.value;
  if (switches_.parameters_are_local && locals_.is_local(*binding.name)) return binding.value;
  const Value* captured = lambda->find(*binding.name);
  return captured != nullptr ? *captured : binding.value;
}

std::span<const Captured> Machine::capture() {
  const std::span<const Binding> inner = scopes().from_level(kGlobalLevel + 1);
  const std::span<const Captured> inherited =
      context_.lambda != nullptr ? context_.lambda->captured : std::span<const Captured>();
  spend((inner.size() + inherited.size()) / 4);
  std::vector<Captured> captured;
  for (const Binding& binding : inner) {
    if (binding.name->read && scopes().find(*binding.name) == &binding)
      captured.push_back({binding.name, binding.value});
  }
  for (const Captured& variable : inherited) {
    const Binding* binding = scopes().find(*variable.name);
    if (binding == nullptr || binding->level <= kGlobalLevel) captured.push_back(variable);
  }
  return heap_.copy(captured.data(), captured.size());
}

void Machine::store(const Name& name, Value value, Origin origin) {
  if (scopes().level() == kGlobalLevel) {
    store_global(name, value);
    return;
  }
  if (context_.lambda != nullptr && !scopes().in_schema_body()) {
    scopes().bind(name, value);
    return;
  }
  bool is_attribute = context_.instance != nullptr && !locals_.is_local(name);
  if (is_attribute && switches_.schemas_see_later_globals && context_.lambda == nullptr && context_.replay != nullptr) {
    is_attribute = context_.instance->attributes->find(name.key) != nullptr;
  }
  if (is_attribute) {
    assign_attribute(name, &value, origin);
  } else if (scopes().bind(name, value)) {
    // A global that is replayed from inside a config or a loop lands here, in a scope that is about to end.
    refresh_global(name, value);
  }
}

void Machine::store(const Target& target, Value value) {
  if (target.path.empty()) {
    store(*target.name, value, target.origin);
    return;
  }
  const Value object = follow(load(*target.name), target.path.first(target.path.size() - 1));
  const Target::Step& last = target.path.back();
  const Value index = evaluate_or(last.index, {});
  position_ = target.origin;
  if (last.member != nullptr) {
    set_member(object, last.member->key, value, target.origin);
  } else if (object.is_list() && index.is_int()) {
    List& list = object.as_list();
    list.set(heap_, checked_index(index.as_int(), list.size(), "list"), {value, target.origin});
  } else if (object.is_dict() && index.is_string()) {
    object.as_dict().set(heap_, key_of(heap_, index), value, target.origin);
  } else if (object.is_schema() && index.is_string()) {
    fail(fmt::format("an attribute of a schema cannot be set with [\"{0}\"]: write .{0}", index.as_string()));
  } else {
    fail(fmt::format("'{}' object is not subscriptable with '{}'", object.type_name(), index.type_name()));
  }
  if (scopes().level() > kGlobalLevel && context_.instance != nullptr && context_.lambda == nullptr &&
      !locals_.is_local(*target.name)) {
    assign_attribute(*target.name, nullptr, target.origin);
  }
}

Value Machine::follow(Value object, std::span<const Target::Step> path) {
  for (const Target::Step& step : path) {
    object = step.member != nullptr ? attribute(object, *step.member) : subscript(heap_, object, evaluate(*step.index));
  }
  return object;
}

void Machine::set_member(Value object, const Key& key, Value value, Origin origin) {
  if (!object.is_config()) {
    fail(fmt::format("cannot set the attribute '{}' of a value of type {}", key.text(), object.type_name()));
  }
  Dict& attributes = object.as_dict();
  const bool existed = attributes.find(key) != nullptr;
  attributes.set(heap_, key, value, origin);
  if (object.is_dict()) return;
  Instance& instance = *attributes.instance;
  if (switches_.instances_keep_arguments && existed && context_.instance == nullptr &&
      !instance.arguments.positional.empty()) {
    return;
  }
  std::vector<Key> configured(instance.configured.begin(), instance.configured.end());
  configured.push_back(key);
  const Dict& rebuilt = rebuild(object, configured).as_dict();
  instance.configured = rebuilt.instance->configured;
  attributes.schema_hint = rebuilt.schema_hint;
  for (const Entry& entry : rebuilt) attributes.set(heap_, entry.key, entry.value) = entry;
}

}  // namespace crosscheck::kcl::eval
