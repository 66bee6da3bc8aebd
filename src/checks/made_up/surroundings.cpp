#include "checks/made_up/surroundings.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "checks/made_up/shapes.h"
#include "checks/search/generator.h"
#include "compose/builtins.h"
#include "compose/functions/selection.h"
#include "compose/store.h"
#include "doc/json.h"
#include "doc/merge.h"
#include "doc/object.h"
#include "schema/definition.h"
#include "workspace/binding.h"
#include "workspace/near_misses.h"

namespace crosscheck::checks {
namespace {

using doc::Value;

const report::Rule kSuppliedRule(
    {.id = "render/missing-input",
     .criterion = report::CriterionId::kRender,
     .meaning = "A step fails unless the cluster has an object that the repository does not show. One was made up.",
     .fix = "Add the object to the repository, or a copy of it beside the example."});

constexpr std::string_view kEnvironmentConfig = "EnvironmentConfig";
constexpr std::size_t kMostSuppliedMatches = 10;

bool has_path(const Value& value, std::span<const doc::ReadStep> path) {
  if (path.empty() || !path[0].is_key()) return true;
  return value.has(path[0].name) && has_path(value[path[0].name], path.subspan(1));
}

std::string described(const compose::ResourceSelector& selector) {
  if (selector.name) return fmt::format("{} `{}`", selector.kind, *selector.name);
  std::vector<std::string> labels;
  for (const auto& [key, value] : selector.labels.value_or(std::map<std::string, std::string>()))
    labels.push_back(fmt::format("{}={}", key, value));
  return fmt::format("{} with the labels `{}`", selector.kind, join(labels, ","));
}

}  // namespace

analysis::Supplier Surroundings::supplier() {
  return [this](const workspace::Document& composition, const compose::RenderResult& first,
                compose::RenderInput& input) { return supply(composition, first, input); };
}

std::vector<Surroundings::Wish> Surroundings::wishes_of(const Value& step, const Value& xr) {
  std::vector<Wish> wishes;
  const compose::Builtin* builtin = compose::builtin_for_input(step["input"]);
  const bool is_environment = builtin == &compose::kEnvironmentConfigs;
  const Value& spec = step["input"]["spec"];
  if (is_environment || builtin == &compose::kExtraResources) {
    for (const Value& entry : spec[is_environment ? "environmentConfigs" : "extraResources"].items()) {
      std::optional<compose::ResourceSelector> selector =
          is_environment
              ? compose::selector_for(entry, xr, "apiextensions.crossplane.io/v1beta1", std::string(kEnvironmentConfig))
              : compose::selector_for(entry, xr, entry["apiVersion"].str(), entry["kind"].str());
      if (!selector) continue;
      const std::int64_t least = entry["selector"]["minMatch"].as_int();
      const bool is_mandatory = compose::is_reference(entry)
                                    ? spec["policy"]["resolution"] != "Optional"
                                    : least > 0 || (is_environment && entry["selector"]["mode"] != "Multiple");
      wishes.push_back({*std::move(selector), static_cast<std::size_t>(std::max<std::int64_t>(least, 1)), is_mandatory,
                        entry.place(), entry[is_environment ? "toFieldPath" : "into"].str()});
    }
  }
  for (const Value& requirement : step["requirements"]["requiredResources"].items()) {
    Wish& wish = wishes.emplace_back(
        Wish{.selector = {.api_version = requirement["apiVersion"].str(), .kind = requirement["kind"].str()},
             .origin = requirement.place(),
             .into = requirement["requirementName"].str()});
    if (requirement.has("name")) wish.selector.name = requirement["name"].str();
    if (requirement.has("namespace")) wish.selector.namespace_name = requirement["namespace"].str();
    if (!wish.selector.name) wish.selector.labels.emplace();
    for (const auto& [key, value] : requirement["matchLabels"].entries()) {
      if (wish.selector.labels) wish.selector.labels->emplace(key, value.str());
    }
  }
  return wishes;
}

// Then the step's own failure is the right thing to report.
bool Surroundings::may_be_misspelt(const Wish& wish, const compose::RenderInput& input) const {
  const compose::ResourceSelector& selector = wish.selector;
  return std::any_of(input.required_resources.begin(), input.required_resources.end(), [&](const Value& object) {
    if (doc::kind_of(object) != selector.kind || object.origin() == mark_) return false;
    if (selector.name) return workspace::is_one_slip_from(*selector.name, doc::name_of(object));
    // An XR of our own making cannot be expected to know the labels that there are.
    if (need_ == Need::kAny || !selector.labels) return false;
    const std::vector<doc::Entry>& labels = doc::labels_of(object).entries();
    return std::any_of(labels.begin(), labels.end(), [&](const doc::Entry& label) {
      return std::any_of(selector.labels->begin(), selector.labels->end(), [&](const auto& wanted) {
        return workspace::is_one_slip_from(wanted.first + '=' + wanted.second, label.key + '=' + label.value.str());
      });
    });
  });
}

Value Surroundings::environment_for(const workspace::Document& composition, const Value& known,
                                    const std::string& into) const {
  Value schema;
  for (const StepReads& step : reads_.of(composition)) {
    for (const Read& read : step.reads) {
      const bool is_optional = read.by != Read::By::kPatch && !read.path.empty() && read.path.back().is_guarded;
      if (read.of == GivenField::Of::kEnvironment && !is_optional && !has_path(known, read.path))
        widen(schema, read.path, read.by);
    }
  }
  Value data = schema.is_null() ? Value() : ValueMaker(hints_in(composition.value), variant_).full(schema, "data");
  for (const std::string_view key : split(into, '.')) {
    if (!key.empty()) data = Value(data[key]);
  }
  return data.is_map() ? data : Value::map();
}

Value Surroundings::body_for(const workspace::Document& composition, const Wish& wish) const {
  const schema::Definition* definition =
      analysis_.catalog().definition_of(wish.selector.api_version, wish.selector.kind);
  Value schema = definition != nullptr && definition->schema.has("properties") ? definition->schema : Value();
  for (const StepReads& step : reads_.of(composition)) {
    for (const Read& read : step.reads) {
      // The context has the objects in a list, under the function's key and then `into`.
      constexpr std::size_t kLead = 3;
      if (read.of == GivenField::Of::kContext && read.path.size() > kLead && read.path[1].is(wish.into))
        widen(schema, std::span(read.path).subspan(kLead), read.by);
    }
  }
  Value body = schema.is_null() ? Value() : ValueMaker({}, variant_).full(schema, "object");
  body.erase("metadata");
  return body;
}

void Surroundings::add(const Wish& wish, const Value& body, compose::RenderInput& input) {
  const compose::ResourceSelector& selector = wish.selector;
  for (std::size_t i = 0; i < std::min(wish.count, kMostSuppliedMatches); ++i) {
    Value object = body;
    object.set("apiVersion", selector.api_version);
    object.set("kind", selector.kind);
    Value& metadata = object.edit("metadata");
    metadata.set("name", selector.name.value_or(fmt::format("example-{}", objects_.size() + 1)));
    if (selector.namespace_name) metadata.set("namespace", *selector.namespace_name);
    for (const auto& [key, value] : selector.labels.value_or(std::map<std::string, std::string>()))
      metadata.edit("labels").set(key, value);
    stamp(object, mark_);
    input.required_resources.push_back(object);
    objects_.push_back(std::move(object));
  }
  if (!wish.is_mandatory) return;
  warnings_.push_back(
      {.rules = {kSuppliedRule},
       .severity = report::Severity::kWarning,
       .message = fmt::format("the repository has no {}, so one was made up; the step fails if the cluster has none",
                              described(selector)),
       .origin = wish.origin,
       .fix = selector.kind == kEnvironmentConfig
                  ? "add it, or a copy of it beside the examples"
                  : "put a copy in a file named `required-resources.yaml` beside the examples"});
}

bool Surroundings::supply(const workspace::Document& composition, const compose::RenderResult& first,
                          compose::RenderInput& input) {
  if (first.observed_xr.is_null() || (need_ == Need::kMandatory && first.status != compose::RenderStatus::kFailed))
    return false;
  const std::size_t before = objects_.size();
  try {
    compose::Store store(input.crossplane, true);
    for (const Value& object : input.required_resources) store.add(object);
    std::vector<Wish> unmet;
    Value environment = Value::map();
    for (const Value& step : workspace::pipeline_of(composition.value)) {
      if (const Value& data = step["input"]["spec"]["defaultData"]; data.is_map()) doc::deep_merge(environment, data);
      for (Wish& wish : wishes_of(step, first.observed_xr)) {
        const doc::List matches = store.select(wish.selector);
        for (const Value& match : matches) {
          if (wish.selector.kind == kEnvironmentConfig && match["data"].is_map())
            doc::deep_merge(environment, match["data"]);
        }
        if (matches.empty() && (wish.is_mandatory || need_ == Need::kAny) && !may_be_misspelt(wish, input))
          unmet.push_back(std::move(wish));
      }
    }
    for (const Wish& wish : unmet) {
      if (!store.select(wish.selector).empty()) continue;
      add(wish,
          wish.selector.kind == kEnvironmentConfig
              ? Value::map({{"data", environment_for(composition, environment, wish.into)}})
              : body_for(composition, wish),
          input);
      store.add(objects_.back());
    }
  } catch (const Error&) {
    // The render reports a malformed step, and the check of the code what cannot be loaded.
  }
  return objects_.size() > before;
}

}  // namespace crosscheck::checks
