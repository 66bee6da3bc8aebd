// Defining schemas and rules, and building instances: base, body, mixins, undeclared keys, then checks.

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "kcl/eval/machine/machine.h"

namespace crosscheck::kcl::eval {
namespace {

SchemaObject* schema_in(Value value) { return value.is_function() ? value.as_function().schema : nullptr; }
SchemaObject* unless_rule(SchemaObject* schema) {
  return schema != nullptr && schema->code->is_rule ? nullptr : schema;
}

}  // namespace

Value Machine::define(const SchemaStmt& statement) {
  auto* schema = heap_.make<SchemaObject>(&statement, context_.package);
  if (!statement.is_rule) {
    if (statement.base != nullptr) schema->base = unless_rule(schema_named(*statement.base));
    std::vector<SchemaObject*> mixins;
    for (const Expr* name : statement.mixins) {
      if (SchemaObject* mixin = unless_rule(schema_named(*name))) mixins.push_back(mixin);
    }
    schema->mixins = heap_.copy(mixins.data(), mixins.size());
    schemas_[statement.id->index] = schema;
  }
  const Value value = Value::function(heap_.make<Function>(nullptr, nullptr, schema)).at(statement.origin);
  if (Binding* binding = scopes().find(*statement.name)) {
    binding->value = value;
  } else {
    scopes().bind(*statement.name, value);
  }
  return value;
}

SchemaObject* Machine::schema_named(const Expr& name) {
  const Origin position = position_;
  SchemaObject* schema = schema_in(evaluate(name));
  position_ = position;
  return schema;
}

/// Like schema_named, but attributes and replays play no part.
SchemaObject* Machine::declared_schema(const Expr& name) {
  if (name.kind != Expr::Kind::kVariable) return unless_rule(schema_named(name));
  return unless_rule(schema_in(look_up(*name.as<VariableExpr>().name, *context_.package)));
}

Value Machine::instance_literal(const InstanceExpr& expr) {
  ++context_.open_instance_literals;
  const Value config = evaluate(*expr.config);
  const Value type = evaluate(*expr.schema);
  const Arguments arguments = evaluate(expr.arguments);
  position_ = expr.origin;
  Value result;
  if (SchemaObject* schema = schema_in(type)) {
    result = construct(*schema, config.as_dict(), arguments);
  } else if (!type.is_function() || type.as_function().closure == nullptr) {
    result = unite(type, config);  // `instance {...}` is `instance | {...}`.
  }
  --context_.open_instance_literals;
  return result;
}

Value Machine::instantiate(Value schema, Value config) {
  if (schema_in(schema) == nullptr || !config.is_config()) fail("expected a schema and a dict");
  return construct(*schema_in(schema), config.as_dict(), {});
}

Value Machine::construct(SchemaObject& schema, const Dict& config, const Arguments& arguments) {
  const Origin origin = position_;
  push_frame(schema.code->name->key.text());
  const Context outer = context_;
  enter_package(*schema.package);
  auto* instance = heap_.make<Construction>(&schema, Dict::make(heap_), &config, Dict::make(heap_), origin);
  const Value result = schema.code->is_rule ? run_rule(*instance, arguments) : run_schema(*instance, arguments);
  context_ = outer;
  pop_frame();
  return result.at(origin);
}

void Machine::enter_instance(Construction& instance) {
  refuse_if_hidden_by_attribute();
  context_.instance = &instance;
  context_.lambda_is_innermost = false;
  ++context_.open_instances;
}

Value Machine::run_schema(Construction& instance, const Arguments& arguments) {
  SchemaObject& schema = *instance.schema;
  const SchemaStmt& code = *schema.code;
  if (instance.outermost) {
    instance.layout = &layout_of(schema);
    const std::size_t count = instance.layout->writers.size();
    instance.settling = heap_.array<Settling>(count);
    std::uninitialized_fill_n(instance.settling, count, Settling());
    *instance.attributes = *instance.layout->blank->clone(heap_);
  }
  Dict& attributes = *instance.attributes;
  if (code.base != nullptr) run_inherited(declared_schema(*code.base), instance, arguments);

  enter_instance(instance);
  scopes().enter(true);
  bind_parameters(code.parameters, arguments, instance.outermost || !switches_.checks_keyword_arguments);
  execute(code.body);
  run_decorators(code.decorators, *code.name, true);
  attributes.schema_hint = code.id;
  run_mixins(instance, arguments);
  note_optional_attributes(instance);
  Value result = Value::dict(&attributes);
  if (instance.outermost) {
    result = finish(instance, attributes, arguments);
  } else {
    record_instance(schema, attributes, arguments);
  }
  scopes().leave();
  return result;
}

/// Runs a base or a mixin on the attributes of `from`. What it learns about their final values does not come back.
void Machine::run_inherited(SchemaObject* schema, const Construction& from, const Arguments& arguments) {
  constexpr std::size_t kStepsPerAncestor = 8;
  if (schema == nullptr) return;
  spend(kStepsPerAncestor);
  push_frame("");
  const Context outer = context_;
  enter_package(*schema->package);
  if (schema->shared == nullptr) schema->shared = heap_.make<Construction>(schema);
  Construction shared = from;
  shared.schema = schema;
  shared.outermost = false;
  shared.mixins_replayed = schema->shared->mixins_replayed;
  shared.settling = heap_.copy(from.settling, from.layout->writers.size()).data();
  *schema->shared = shared;
  run_schema(*schema->shared, arguments);
  context_ = outer;
  pop_frame();
}

void Machine::run_mixins(Construction& instance, const Arguments& arguments) {
  const Exprs names = instance.schema->code->mixins;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (instance.mixins_replayed != nullptr && instance.mixins_replayed[i] != 0) {
      --instance.mixins_replayed[i];
    } else {
      run_inherited(declared_schema(*names[i]), instance, arguments);
    }
  }
}

void Machine::note_optional_attributes(Construction& instance) {
  SchemaObject& schema = *instance.schema;
  if (schema.own_optional == nullptr) {
    schema.own_optional = Dict::make(heap_, schema.code->attributes.size());
    for (const AttributeStmt* attribute : schema.code->attributes) {
      schema.own_optional->set(heap_, attribute->name->key, Value::boolean(attribute->optional), attribute->origin);
    }
  }
  if (instance.outermost && instance.optional->empty()) {
    instance.optional = schema.own_optional;
    return;
  }
  for (const Entry& entry : *schema.own_optional) instance.optional->set(heap_, entry.key, entry.value, entry.origin);
}

Value Machine::finish(Construction& instance, Dict& attributes, const Arguments& arguments) {
  const SchemaObject& schema = *instance.schema;
  const IndexSignature* signature = schema.code->index_signature;
  const Name* key_name = signature != nullptr ? signature->key : nullptr;
  const Dict& config = *instance.config;
  position_ = instance.origin;
  if (key_name == nullptr) {
    add_undeclared(instance, attributes);
  } else {
    // With `[name: str]: T`, the checks run once for each undeclared key, which they see as `name`.
    for (std::size_t i = 0; i < config.size(); ++i) {
      const Key key = config.begin()[i].key;
      const Entry* declared = attributes.find(key);
      if (declared != nullptr && declared->type != nullptr) continue;
      attributes.set(heap_, key_name->key, Value::borrowed(key.text()).at(config.begin()[i].origin));
      add_undeclared(instance, attributes);
      run_checks(schema);
    }
    attributes.swap_remove(key_name->key);
  }
  record_instance(schema, attributes, arguments);

  auto* configured = heap_.array<Key>(config.size());
  for (std::size_t i = 0; i < config.size(); ++i) new (configured + i) Key(config.begin()[i].key);
  Dict* finished = attributes.clone(heap_);
  finished->instance = heap_.make<Instance>(schema.code->id, std::span<const Key>(configured, config.size()),
                                            instance.optional, arguments, instance.origin);
  const Value result = Value::schema(finished);
  // An inner instance may still be completed by a merge, so only the outermost has its attributes required.
  if (context_.open_instances <= 1 && context_.open_instance_literals <= 1) require_attributes(heap_, result);
  if (key_name == nullptr) run_checks(schema);
  return result;
}

void Machine::add_undeclared(const Construction& instance, Dict& attributes) {
  const SchemaStmt& code = *instance.schema->code;
  const IndexSignature* signature = code.index_signature;
  const Value fallback = signature != nullptr ? evaluate_or(signature->default_value, {}) : Value();
  const Dict& config = *instance.config;
  spend(config.size() / 4);
  for (std::size_t i = 0; i < config.size(); ++i) {
    const Entry entry = config.begin()[i];
    if (attributes.find(entry.key) != nullptr) continue;
    if (signature == nullptr) {
      RuntimeError error(fmt::format("No attribute named '{}' in the schema '{}'", entry.key.text(), code.id->name));
      error.hint = did_you_mean(entry.key.text(), keys_of(attributes));
      if (entry.origin) error.related.push_back({"it is set here", entry.origin});
      throw RuntimeError(error);
    }
    const Entry* current = attributes.find(signature->key != nullptr ? signature->key->key : Key(""));
    if (current != nullptr && !(current->value.is_string() && current->value.as_string() == entry.key.text())) continue;
    attributes.append(heap_, Entry{entry.key, deep_copy(heap_, fallback), entry.origin, EntryOp::kOverride});
    attributes.schema_hint = nullptr;
    const EntryOp op = entry.op == EntryOp::kUnset ? EntryOp::kUnion : entry.op;
    Merger(heap_, {.conflicts_fail = false}).merge_entry(attributes, Entry{entry.key, entry.value, entry.origin, op});
    position_ = instance.origin;
    const Value value = conform(attributes.get(entry.key), *signature->type);
    attributes.set(heap_, entry.key, value, entry.origin);
  }
}

/// The checks of a schema's bases, its own, then its mixins'; or those of a rule's parents, then its own.
void Machine::run_checks(const SchemaObject& schema) {
  const SchemaStmt& code = *schema.code;
  const auto run_other = [&](const Expr& name) {
    const SchemaObject* other = schema_named(name);
    if (other == nullptr || other->code->is_rule != code.is_rule) return;
    push_frame("");
    const Context outer = context_;
    enter_package(*other->package);
    run_checks(*other);
    context_ = outer;
    pop_frame();
  };
  if (code.is_rule) {
    for (const Expr* parent : code.mixins) run_other(*parent);
  } else if (code.base != nullptr) {
    run_other(*code.base);
  }
  for (const Check& check : code.checks) verify(check, false);
  if (code.is_rule) return;
  for (const Expr* mixin : code.mixins) run_other(*mixin);
}

Value Machine::run_rule(Construction& instance, const Arguments& arguments) {
  const SchemaStmt& code = *instance.schema->code;
  Value result = Value::dict(instance.attributes);
  if (SchemaObject* host = code.base != nullptr ? unless_rule(schema_named(*code.base)) : nullptr) {
    const Context outer = context_;
    enter_package(*host->package);
    auto* hosted = heap_.make<Construction>(instance);
    hosted->schema = host;
    result = run_schema(*hosted, arguments);
    context_ = outer;
  }
  enter_instance(instance);
  scopes().enter();
  bind_parameters(code.parameters, arguments, true);
  run_decorators(code.decorators, *code.name, true);
  run_checks(*instance.schema);
  scopes().leave();
  return result;
}

void Machine::run_decorators(std::span<const Decorator> decorators, const Name& subject, bool is_schema) {
  for (const Decorator& decorator : decorators) {
    const Dict* keywords = evaluate(decorator.arguments).keywords;
    if (decorator.name == "info") continue;
    if (decorator.name != "deprecated") fail(fmt::format("Unknown decorator {}", decorator.name));
    if (!is_schema && context_.instance->config->find(subject.key) == nullptr) continue;
    const Dict& given = keywords != nullptr ? *keywords : *Dict::make(heap_);
    const std::string_view since = given.get("version").string_or_empty();
    const std::string_view reason = given.get("reason").string_or_empty();
    const std::string message =
        fmt::format("{} was deprecated {}{}{}{}", subject.key.text(), since.empty() ? "" : "since version ", since,
                    reason.empty() ? "" : ", ", reason);
    const Origin origin = context_.instance->origin;
    if (given.find("strict") == nullptr || given.get("strict").truthy()) {
      if (origin) position_ = origin;
      fail(message);
    }
    const auto same = [&](const RelatedPlace& other) { return other.origin == origin && other.message == message; };
    spend(out_.warnings.size() / 4);
    if (std::none_of(out_.warnings.begin(), out_.warnings.end(), same)) out_.warnings.push_back({message, origin});
  }
}

Value Machine::rebuild(Value instance, std::span<const Key> configured) {
  const Dict& attributes = instance.as_dict();
  SchemaObject* schema = schema_of(attributes.instance->type);
  if (schema == nullptr) return instance;
  Dict* config = Dict::make(heap_, configured.size());
  config->schema_hint = attributes.schema_hint;
  for (const Key& key : configured) {
    const Entry* entry = attributes.find(key);
    if (entry == nullptr || config->find(key) != nullptr) continue;
    config->append(heap_, *entry).op = EntryOp::kOverride;
  }
  const Arguments arguments = attributes.instance->arguments;
  return construct(*schema, *config, arguments);
}

void Machine::record_instance(const SchemaObject& schema, Dict& attributes, const Arguments& arguments) {
  if (!code_.lists_instances) return;
  instances_.push_back({schema.code->id, context_.calling_package, Value::dict(&attributes).at(position_),
                        switches_.instances_keep_arguments ? arguments : Arguments()});
}

Value Machine::instances_of(Value schema, const Arguments& arguments) {
  List* found = List::make(heap_);
  const SchemaObject* wanted = schema_in(schema);
  if (wanted == nullptr) return Value::list(found);
  const bool everywhere = !arguments.positional.empty()
                              ? arguments.positional[0].truthy()
                              : arguments.keywords != nullptr && arguments.keywords->get("full_pkg").truthy();
  spend(instances_.size() / 4);
  std::vector<const PackageState*> packages;
  for (const RecordedInstance& recorded : instances_) {
    if (recorded.type != wanted->code->id || (!everywhere && recorded.made_in->index != 0)) continue;
    if (std::find(packages.begin(), packages.end(), recorded.made_in) == packages.end())
      packages.push_back(recorded.made_in);
  }
  for (const PackageState* package : packages) {
    for (const RecordedInstance& recorded : instances_) {
      if (recorded.type != wanted->code->id || recorded.made_in != package) continue;
      Dict* attributes = recorded.attributes.as_dict().clone(heap_);
      const SchemaName* type = attributes->schema_hint != nullptr ? attributes->schema_hint : recorded.type;
      attributes->instance = heap_.make<Instance>(type);
      attributes->instance->arguments = recorded.arguments;
      found->push(heap_, Value::schema(attributes).at(recorded.attributes.origin()));
    }
  }
  return Value::list(found);
}

}  // namespace crosscheck::kcl::eval
