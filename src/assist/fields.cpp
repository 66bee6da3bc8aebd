#include "assist/fields.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "assist/environment.h"
#include "assist/requests.h"
#include "assist/step_code.h"
#include "doc/object.h"
#include "schema/definition.h"
#include "schema/sources/descriptions.h"

namespace crosscheck::assist {
namespace {

/// More than any real code gives one name, and it keeps the alternatives of alternatives from multiplying.
constexpr std::size_t kMostAlternatives = 64;
constexpr int kMostReferencesFollowed = 16;

Field root_field(const OwnSchema& schema, std::string owner) {
  return {.owner = std::move(owner), .node = &schema.compiled->root(), .written = schema.written};
}

const schema::Node* without_references(const schema::Node* node) {
  for (int i = 0;
       i < kMostReferencesFollowed && node != nullptr && node->general && node->general->reference != nullptr; ++i)
    node = node->general->reference;
  return node;
}

bool has_type(const doc::Value& object) {
  return !doc::api_version_of(object).empty() && !doc::kind_of(object).empty();
}

bool lacks_schema(const Field& object) { return object.node == &any_object_schema().compiled->root(); }

bool leaves_fields_open(const Field& field) {
  return field.node == nullptr || field.node->embedded_resource || field.node->properties.empty();
}

// The schema that Crossplane derives for an XR keeps the descriptions of its fields, but not those of the three above.
void restore_descriptions(doc::Value& derived, const schema::Xrd& xrd, std::string_view version) {
  for (const doc::Value& listed : xrd.document()["spec"]["versions"].items()) {
    if (listed["name"] != version) continue;
    const doc::Value& authored = listed["schema"]["openAPIV3Schema"];
    derived.set("description", authored["description"]);
    for (const char* name : {"spec", "status"})
      derived.edit("properties").edit(name).set("description", authored["properties"][name]["description"]);
  }
}

}  // namespace

bool Field::has_parts() const {
  if (node == nullptr) return content.is_map() || content.is_list();
  return (node->types & (schema::kObjectType | schema::kArrayType)) != 0 || !node->properties.empty();
}

void add_fields(Fields& fields, Fields more) {
  for (Field& field : more) {
    const auto is_same = [&](const Field& known) {
      return known.node == field.node && known.path == field.path && known.origin() == field.origin() &&
             known.composition == field.composition && known.resource_key == field.resource_key;
    };
    if (fields.size() < kMostAlternatives && std::none_of(fields.begin(), fields.end(), is_same))
      fields.push_back(std::move(field));
  }
}

const doc::Value& FieldFinder::written_schema(const schema::Definition& definition) {
  // Only what was downloaded has no origin.
  if (definition.origin || definition.schema.is_null()) return definition.schema;
  const auto [known, is_new] = described_.try_emplace(&definition);
  if (is_new) known->second = schema::with_descriptions(schema::default_schema_cache(), definition.schema);
  return known->second;
}

Fields FieldFinder::object(const doc::Value& typed, const fs::path& near) {
  if (!has_type(typed)) return {};
  Field root = root_field(any_object_schema(), doc::kind_of(typed));
  root.content = typed;
  try {
    const schema::Xrd* xrd = analysis_.xrd_of(typed, near);
    if (const schema::Definition* definition = analysis_.definition_of(typed, xrd)) {
      root.node = without_references(&definition->root());
      root.written = written_schema(*definition);
      if (xrd != nullptr) restore_descriptions(root.written, *xrd, definition->version);
    }
  } catch (const Error&) {
    return {root};  // The checks say what is wrong with the schema.
  }
  return {root};
}

Fields FieldFinder::map_at(Fields place, const doc::Value& typed) {
  return has_type(typed) && std::all_of(place.begin(), place.end(), leaves_fields_open) ? object(typed) : place;
}

Fields FieldFinder::request(Language language, const Compositions& compositions) {
  Field root = root_field(language == Language::kKcl ? kcl_params_schema() : template_data_schema(), "");
  if (compositions.empty()) return {root};
  Fields roots;
  for (const workspace::Document* composition : compositions) {
    root.composition = composition;
    add_fields(roots, {root});
  }
  return roots;
}

Fields FieldFinder::given(const checks::GivenField& field, const workspace::Document& composition) {
  switch (field.of) {
    case checks::GivenField::Of::kXr:
      return xr_of(composition);
    case checks::GivenField::Of::kEnvironment:
      return environment_of(composition);
    case checks::GivenField::Of::kResource:
      return has_type(field.base) ? object(field.base) : resource_of(composition, field.resource.name);
    default:
      return {};
  }
}

Fields FieldFinder::xr_of(const workspace::Document& composition) {
  Fields roots = object(composition.value["spec"]["compositeTypeRef"], composition.path);
  if (!std::all_of(roots.begin(), roots.end(), lacks_schema)) return roots;
  // The XRD is elsewhere, or does not parse just now.
  roots.clear();
  for (const workspace::Target& target : targets_with(analysis_, {&composition}))
    add_fields(roots, {{.owner = doc::kind_of(target.example->value), .content = target.example->value}});
  return roots;
}

Fields FieldFinder::environment_of(const workspace::Document& composition) const {
  Fields layers;
  for (doc::Value& data : environment_layers(analysis_, composition))
    layers.push_back({.owner = "the environment", .content = std::move(data)});
  return layers;
}

const std::vector<Composed>& FieldFinder::composed(const workspace::Document& composition) {
  const auto [known, is_new] = composed_.try_emplace(&composition);
  if (is_new) known->second = composed_by(analysis_, composition);
  return known->second;
}

Fields FieldFinder::resource_of(const workspace::Document& composition, const std::string& key) {
  Fields objects;
  if (key.empty()) return objects;
  for (const Composed& resource : composed(composition)) {
    if (may_be_same_key(resource.key, key)) add_fields(objects, object(resource.object));
  }
  return objects;
}

const schema::Node* FieldFinder::object_metadata() const {
  const schema::Definition* built_in = analysis_.catalog().definition_of("v1", "ConfigMap");
  return built_in == nullptr ? nullptr : built_in->root().property("metadata");
}

Fields FieldFinder::resolved(Field field) {
  const std::string& holds = field.written["x-holds"].str();
  Fields held;
  if (field.composition != nullptr && holds == "xr") held = xr_of(*field.composition);
  if (field.composition != nullptr && holds == "environment") held = environment_of(*field.composition);
  if (field.composition != nullptr && holds == "resource") held = resource_of(*field.composition, field.resource_key);
  // Such as the manifest of a provider-kubernetes Object.
  if (holds.empty() && field.node != nullptr && leaves_fields_open(field)) held = object(field.content);
  std::erase_if(held, lacks_schema);
  for (Field& one : held) {
    one.name = field.name;
    if (!one.written["description"].is_string()) one.written.set("description", field.written["description"]);
  }
  return held.empty() ? Fields{std::move(field)} : held;
}

Fields FieldFinder::part_of(const Field& holder, const doc::ReadStep& step) {
  Field field{.owner = holder.owner,
              .path = step.is_key() ? doc::child_path(holder.path, step.name) : holder.path + "[]",
              .content = step.is_key() ? holder.content[step.name] : holder.content.at(0),
              .composition = holder.composition,
              .resource_key = holder.written["x-holds"] == "resources" ? step.name : holder.resource_key};
  if (holder.node == nullptr) {
    if ((!step.is_key() || step.name.starts_with(kComputedStart)) && holder.content.is_map() && !holder.content.empty())
      field.content = holder.content.entries().front().value;
    field.name = step.name;
    return field.content.is_null() && !holder.content.has(step.name) ? Fields() : Fields{std::move(field)};
  }
  const schema::Node& around = *holder.node;
  if (const schema::Node* named = step.is_key() ? around.property(step.name) : nullptr) {
    field.name = step.name;
    field.node = named;
    field.written = holder.written["properties"][step.name];
    field.is_required = std::count(around.required.begin(), around.required.end(), step.name) > 0;
  } else if (around.items != nullptr && !step.is_key()) {
    field.node = around.items;
    field.written = holder.written["items"];
  } else if (around.additional != nullptr && !around.additional->forbidden) {
    field.node = around.additional;
    field.written = holder.written["additionalProperties"];
  }
  const bool is_whole_object = holder.path.empty() || holder.written["properties"].has("apiVersion");
  if (step.is("metadata") && is_whole_object && around.property("kind") != nullptr) {
    field.name = step.name;
    field.node = object_metadata();
  }
  field.node = without_references(field.node);
  return field.node == nullptr ? Fields() : resolved(std::move(field));
}

Fields FieldFinder::part(const Fields& holders, const doc::ReadStep& step) {
  Fields found;
  for (const Field& holder : holders) add_fields(found, part_of(holder, step));
  return found;
}

Fields FieldFinder::part(Fields holders, std::span<const doc::ReadStep> path) {
  for (const doc::ReadStep& step : path) holders = part(holders, step);
  return holders;
}

Fields FieldFinder::parts(const Fields& holders) {
  Fields found;
  for (const Field& holder : holders) {
    std::vector<std::string> names = holder.node == nullptr ? holder.content.keys() : holder.node->property_names();
    if (holder.composition != nullptr && holder.written["x-holds"] == "resources") {
      for (const Composed& resource : composed(*holder.composition)) {
        if (!resource.key.starts_with(kComputedStart)) names.push_back(resource.key);
      }
    }
    for (const std::string& name : names) {
      for (Field& field : part_of(holder, key_step(name))) {
        field.name = name;
        found.push_back(std::move(field));
      }
    }
  }
  return found;
}

}  // namespace crosscheck::assist
