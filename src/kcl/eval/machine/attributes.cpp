// The attributes of an instance under construction. Like globals, they can be read before they are assigned.

#include <algorithm>

#include "kcl/eval/machine/machine.h"

namespace crosscheck::kcl::eval {

const Layout& Machine::layout_of(SchemaObject& schema) {
  if (schema.layout != nullptr) return *schema.layout;
  check_stack();
  Dict* blank = Dict::make(heap_, schema.code->setters.size());
  std::vector<std::pair<std::size_t, Layout::Writer>> placed;
  const auto add = [&](const Layout::Writer& writer) {
    spend(1);
    const Setter& setter = *writer.setter;
    const Entry* entry = blank->find(setter.name->key);
    if (entry == nullptr) entry = &blank->append(heap_, Entry{setter.name->key, {}, setter.assignment->origin});
    heap_.require(placed.size(), 4 * sizeof(placed[0]));
    placed.emplace_back(static_cast<std::size_t>(entry - blank->begin()), writer);
  };
  const auto inherit = [&](SchemaObject& other) {
    for (const auto writers : layout_of(other).writers) std::for_each(writers.begin(), writers.end(), add);
  };
  if (schema.base != nullptr) inherit(*schema.base);
  for (const Setter& setter : schema.code->setters) add({&setter, &schema});
  for (SchemaObject* mixin : schema.mixins) inherit(*mixin);

  if (placed.size() > blank->size()) {
    std::stable_sort(placed.begin(), placed.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  }
  auto* writers = heap_.array<Layout::Writer>(placed.size());
  auto* groups = heap_.array<std::span<const Layout::Writer>>(blank->size());
  for (std::size_t i = 0, first = 0; i < placed.size(); ++i) {
    writers[i] = placed[i].second;
    if (placed[i].first != placed[first].first) first = i;
    groups[placed[i].first] = {writers + first, i - first + 1};
  }
  schema.layout = heap_.make<Layout>(blank, std::span(groups, blank->size()));
  return *schema.layout;
}

Value Machine::declare_attribute(const AttributeStmt& statement) {
  if (context_.instance == nullptr) fail("an attribute can only be declared in a schema");
  locals_.clear();
  const Name* outer_target = std::exchange(context_.target, statement.name);
  run_decorators(statement.decorators, *statement.name, false);
  Dict& attributes = *context_.instance->attributes;
  const Dict& config = *context_.instance->config;
  const Key& key = statement.name->key;
  Entry* entry = attributes.find(key);
  if (entry == nullptr) entry = &attributes.append(heap_, Entry{key, {}, statement.origin});
  entry->type = statement.type;

  const Entry* configured = config.find(key);
  const bool replaced = configured != nullptr && configured->op == EntryOp::kOverride && !configured->has_index;
  if (statement.default_value != nullptr && !replaced) {
    Value value = evaluate(*statement.default_value);
    position_ = statement.origin;
    if (statement.unites) value = unite(attributes.get(key), value);
    if (configured != nullptr && switches_.merges_before_converting) {
      attributes.set(heap_, key, value, statement.origin).op = EntryOp::kOverride;
    } else {
      override_attribute(attributes, key, value, statement.origin);
    }
  }
  if (configured != nullptr) apply_configured(attributes, config, key);
  settle_attribute(*statement.name);
  context_.target = outer_target;
  return Value::dict(&attributes);
}

/// After `name = value` in a schema's body, or with no value after `name.member = ...`. The config still wins.
void Machine::assign_attribute(const Name& name, const Value* value, Origin origin) {
  Dict& attributes = *context_.instance->attributes;
  const Dict& config = *context_.instance->config;
  if (value != nullptr) override_attribute(attributes, name.key, *value, origin);
  apply_configured(attributes, config, name.key);
  settle_attribute(name);
}

void Machine::override_attribute(Dict& attributes, const Key& key, Value value, Origin origin) {
  const Entry* entry = attributes.find(key);
  if (entry != nullptr && entry->type != nullptr) value = conform(value, *entry->type);
  attributes.set(heap_, key, value, origin).op = EntryOp::kOverride;
  attributes.schema_hint = nullptr;
}

void Machine::apply_configured(Dict& attributes, const Dict& config, const Key& key) {
  const Entry* configured = config.find(key);
  if (configured == nullptr) return;
  Entry delta = *configured;
  if (delta.op == EntryOp::kUnset) delta.op = EntryOp::kUnion;
  attributes.schema_hint = config.schema_hint;
  Merger(heap_, {.conflicts_fail = false, .rebuilder = this}).merge_entry(attributes, delta);
  const Entry merged = *attributes.find(key);
  if (merged.type != nullptr) attributes.set(heap_, key, conform(merged.value, *merged.type), merged.origin);
}

void Machine::settle_attribute(const Name& name) {
  const Construction& instance = *context_.instance;
  const Entry* slot = instance.layout != nullptr ? instance.layout->blank->find(name.key) : nullptr;
  if (slot == nullptr) return;
  const auto position = static_cast<std::size_t>(slot - instance.layout->blank->begin());
  const std::span<const Layout::Writer> writers = instance.layout->writers[position];
  count_assignment(instance.settling[position], writers.size(), *writers.back().setter,
                   instance.attributes->get(name.key));
}

/// The attribute's final value, or else the variable of that name.
Value Machine::read_attribute(const Name& name) {
  Construction& instance = *context_.instance;
  const Entry* entry = instance.attributes->find(name.key);
  const Value current = entry != nullptr ? entry->value : look_up(name, *context_.package);
  const Entry* slot = instance.layout != nullptr ? instance.layout->blank->find(name.key) : nullptr;
  if (slot == nullptr) return current;
  const auto position = static_cast<std::size_t>(slot - instance.layout->blank->begin());
  const std::span<const Layout::Writer> writers = instance.layout->writers[position];
  Settling& state = instance.settling[position];
  if (&name == context_.target && (state.replay_depth == 0 || writers.size() == 1)) return current;
  if (state.settled) return state.final_value;
  const std::uint32_t depth = state.replay_depth++;
  if (depth >= writers.size()) return current;

  for (std::size_t left = writers.size() - depth; left-- > 0; ++state.replay_depth) {
    const Layout::Writer& writer = writers[left];
    if (switches_.mixins_run_once) note_mixin_replay(instance, *writer.owner);
    const Context outer = context_;
    enter_package(*writer.owner->package);
    scopes().enter();
    replay(*writer.setter);
    scopes().leave();
    context_ = outer;
    if (!switches_.attribute_replay_goes_back || !instance.attributes->get(name.key).is_undefined()) break;
  }
  state.replay_depth = depth;
  state.settled = true;
  state.final_value = instance.attributes->get(name.key);
  return state.final_value;
}

void Machine::note_mixin_replay(Construction& instance, const SchemaObject& owner) {
  const std::span<SchemaObject* const> mixins = instance.schema->mixins;
  const auto found = std::find(mixins.begin(), mixins.end(), &owner);
  if (found == mixins.end()) return;
  if (instance.mixins_replayed == nullptr) {
    const std::size_t count = instance.schema->code->mixins.size();
    instance.mixins_replayed = heap_.array<std::uint32_t>(count);
    std::fill_n(instance.mixins_replayed, count, 0U);
  }
  ++instance.mixins_replayed[found - mixins.begin()];
}

}  // namespace crosscheck::kcl::eval
