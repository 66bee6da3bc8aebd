#include "checks/testing/rehearsal.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/footprint.h"
#include "base/paths.h"
#include "base/text.h"
#include "checks/audit.h"
#include "checks/reads/schema_reads.h"
#include "checks/render_schemas.h"
#include "checks/renders.h"
#include "checks/testing/matching.h"
#include "compose/functions/common.h"
#include "compose/functions/selection.h"
#include "compose/objects/metadata.h"
#include "compose/readiness/healthy.h"
#include "doc/json.h"
#include "doc/merge.h"
#include "doc/object.h"
#include "workspace/binding.h"

namespace crosscheck::checks {
namespace {

using compose::ComposedResource;
using doc::Value;

bool is_environment_config(const Value& object) { return doc::kind_of(object) == "EnvironmentConfig"; }

const workspace::Document& composition_for(const workspace::Workspace& workspace, const workspace::Document& xr) {
  const workspace::CompositionChoice choice = workspace::choose_compositions(workspace, xr);
  if (choice.problem) throw Error(choice.problem->message, choice.problem->origin, choice.problem->fix);
  if (choice.compositions.size() > 1) {
    throw Error(fmt::format("{} compositions fit this XR", choice.compositions.size()), xr.value.place(),
                "choose one with `composition` in the test, or with `compositionRef`");
  }
  return *choice.compositions.front();
}

const std::string& key_of(const Value& object) {
  return doc::annotations_of(object)[compose::kResourceNameAnnotation].str();
}

// Equal only for values whose findings point at the same lines.
std::string with_origins(const Value& whole) {
  std::string text = doc::to_json(whole);
  doc::for_each_value(whole, [&](const doc::Path&, const Value& value) {
    text += fmt::format(" {}:{}", value.origin().file, value.origin().offset);
  });
  return text;
}

// The EnvironmentConfigs that the steps ask for, with no data.
doc::List empty_environment_configs(const Value& composition, const Value& xr) {
  doc::List configs;
  for (const Value& step : workspace::pipeline_of(composition)) {
    for (const Value& entry : step["input"]["spec"]["environmentConfigs"].items()) {
      const auto selector =
          compose::selector_for(entry, xr, "apiextensions.crossplane.io/v1beta1", "EnvironmentConfig");
      if (!selector) continue;
      Value& config = configs.emplace_back(
          Value::map({{"apiVersion", selector->api_version}, {"kind", selector->kind}, {"data", Value::map()}}));
      config.edit("metadata").set("name", selector->name.value_or(fmt::format("test-{}", configs.size())));
      for (const auto& [key, value] : selector->labels.value_or(std::map<std::string, std::string>()))
        config.edit("metadata").edit("labels").set(key, value);
    }
  }
  return configs;
}

}  // namespace

report::Findings Rehearsal::apply(const workspace::Document& xr, const workspace::Document* composition,
                                  const Scenery& scenery) {
  const schema::Xrd* xrd = analysis_.xrd_of(xr.value, composition != nullptr ? composition->path : xr.path);
  schema::Verdict verdict =
      analysis_.check_schema(xr.value, {.old = applied_ ? &applied_->value : nullptr, .xrd = xrd});
  if (report::has_failure(verdict.findings)) {
    const workspace::CompositionChoice choice = workspace::choose_compositions(analysis_.workspace(), xr);
    if (composition == nullptr && !choice.compositions.empty()) composition = choice.compositions.front();
    if (composition != nullptr) {
      test_.composition = doc::name_of(composition->value);
      SchemaJudge(analysis_, *composition).doubt_the_xrd(verdict);
    }
    return report::failures_in(std::move(verdict.findings));
  }

  composition_ = composition != nullptr ? composition : &composition_for(analysis_.workspace(), xr);
  Recording::note(Access::Kind::kRead, composition_->path);
  test_.composition = doc::name_of(composition_->value);
  report::Findings notes;
  input_ = analysis_.render_input_for(xr, *composition_, notes);
  input_.find_replays = false;
  input_.record_coverage = record_coverage_;
  if (applied_ && xrd != nullptr) input_.xr = compose::xr_from_claim(input_.xr, xrd->document());
  applied_ = xr;
  add_scenery(scenery);
  return {};
}

void Rehearsal::add_scenery(const Scenery& scenery) {
  doc::List& objects = input_.required_resources;
  // With its own, a selector must not find the repository's too.
  if (std::any_of(scenery.required.begin(), scenery.required.end(), is_environment_config))
    std::erase_if(objects, is_environment_config);
  objects.insert(objects.end(), scenery.required.begin(), scenery.required.end());
  input_.context = scenery.context;
  if (scenery.environment.is_null()) return;

  input_.context.set(compose::kEnvironmentKey, scenery.environment);
  Value xr = input_.xr;
  if (const schema::Xrd* xrd = analysis_.xrd_of(xr, composition_->path)) {
    xr = compose::xr_from_claim(xr, xrd->document());
    xrd->apply_server_defaults(xr);
  }
  for (Value& config : empty_environment_configs(composition_->value, xr)) {
    Value wanted = Value::map({{"kind", config["kind"]}, {"metadata", config["metadata"]}});
    if (wanted["metadata"].has("labels")) wanted.edit("metadata").erase("name");
    if (!nearest_to(wanted, objects, Lists::kContain).fits()) objects.push_back(std::move(config));
  }
  for (Value& object : objects) {
    if (is_environment_config(object)) doc::deep_merge(object.edit("data"), scenery.environment);
  }
}

void Rehearsal::observe(const doc::List& objects) {
  std::optional<compose::ReadinessReport> life;
  for (const Value& object : objects) {
    if (!key_of(object).empty() && !doc::name_of(object).empty() && object.has("apiVersion") &&
        !existing_.contains(key_of(object))) {
      existing_[key_of(object)] = object;
      continue;
    }
    if (!life) life = analysis_.readiness().check(input_);
    // The reconcile that follows says why.
    if (life->first().status != compose::RenderStatus::kRendered) return;
    const ComposedResource* described = nullptr;
    for (const ComposedResource& resource : life->settled().resources) {
      const bool is_described = key_of(object).empty()
                                    ? doc::kind_of(object) == doc::kind_of(resource.object) &&
                                          mismatches(object["metadata"].is_map() ? object["metadata"] : Value::map(),
                                                     resource.object["metadata"], Lists::kContain)
                                              .empty()
                                    : key_of(object) == resource.key;
      if (!is_described) continue;
      if (described != nullptr) {
        throw Error(fmt::format("this could be `{}` or `{}`", described->key, resource.key), object.place(),
                    fmt::format("give it the annotation `{}`", compose::kResourceNameAnnotation));
      }
      described = &resource;
    }
    if (described == nullptr)
      throw Error(fmt::format("the XR composes no {} to observe", label_of(object)), object.place());
    const auto [held, is_new] = existing_.try_emplace(described->key, compose::healthy_object(*described, {}));
    if (is_new) held->second.erase("status");
    doc::deep_merge(held->second, object);
  }
}

compose::RenderInput Rehearsal::next_input() const {
  compose::RenderInput input = input_;
  for (const auto& [key, object] : existing_) input.observed_resources.push_back(object);
  if (result().xr.has("status") && !input.xr.has("status")) input.xr.set("status", result().xr["status"]);
  return input;
}

void Rehearsal::reconcile() {
  played_ = next_input();
  compose::ReadinessReport life;
  life.reconciles.push_back({played_.observed_resources, analysis_.renderer().render(played_)});
  take(std::move(life), false);
}

void Rehearsal::settle() {
  played_ = next_input();
  take(analysis_.readiness().check(played_), true);
  if (result().status != compose::RenderStatus::kRendered) return;
  if (!life_.complete) test_.fail("the render never settles", composition_->value.place());
  for (const ComposedResource& resource : result().resources) add_nested(resource);
}

const compose::RenderResult& Rehearsal::result() const {
  static const compose::RenderResult kNone;
  return life_.reconciles.empty() ? kNone : life_.reconciles.back().result;
}

void Rehearsal::take(compose::ReadinessReport life, bool is_settled) {
  is_settled_ = is_settled;
  before_ = result().resources;
  life_ = std::move(life);
  const std::vector<compose::Reconcile>& passes = life_.reconciles;
  nested_schema_errors_.clear();
  for (const compose::Reconcile& pass : passes) {
    if (&pass != &passes.back()) test_.take(pass.result);
  }
  composed_ = {.xr = applied_ ? applied_->value : Value()};
  std::map<std::string, Value> existing;
  for (const ComposedResource& resource : result().resources) {
    composed_.resources[resource.key].settled = resource.object;
    Value& held = existing[resource.key] =
        compose::healthy_object(resource, analysis_.workspace().config.observed_status);
    if (is_settled) continue;
    held.erase("status");
    if (const auto old = existing_.find(resource.key); old != existing_.end() && old->second.has("status"))
      held.set("status", old->second["status"]);
  }
  for (const ComposedResource& resource : passes.front().result.resources) {
    if (const auto kept = composed_.resources.find(resource.key); kept != composed_.resources.end())
      kept->second.first = resource.object;
  }
  if (before_.empty()) {
    for (const auto& [key, object] : existing_) before_.push_back({.key = key, .object = object});
  }
  existing_ = std::move(existing);
}

analysis::Supplier Rehearsal::scenery_supplier() const {
  return [this](const workspace::Document& /*composition*/, const compose::RenderResult& /*first*/,
                compose::RenderInput& input) {
    input.required_resources = input_.required_resources;
    input.context = input_.context;
    return true;
  };
}

analysis::RenderTree Rehearsal::outer_tree() const {
  return {.xr = applied_.value_or(workspace::Document()), .composition = composition_, .input = played_, .life = life_};
}

analysis::RenderTree Rehearsal::tree() const {
  analysis::RenderTree tree = outer_tree();
  if (!is_settled_) return tree;
  for (const ComposedResource& resource : result().resources) {
    const workspace::Document xr{resource.object, composition_->path};
    for (const workspace::Target& target : workspace::targets_of(analysis_.workspace(), xr)) {
      if (target.composition == nullptr) continue;
      tree.nested.push_back(analysis::render_tree(analysis_, target, analysis::Detail::kResources, scenery_supplier()));
      tree.nested.back().key = resource.key;
    }
  }
  return tree;
}

report::Findings Rehearsal::faults() const {
  report::Findings all;
  if (applied_) {
    CheckedRender checked =
        check_render(analysis_, ReadIndex(analysis_), nullptr,
                     analysis::render_tree(analysis_, {&*applied_, composition_}, analysis::Detail::kCoverageAndReplays,
                                           scenery_supplier()));
    for (Work* work : {&checked.renders, &checked.reads}) {
      for (Outcome& outcome : work->outcomes) report::append(all, std::move(outcome.findings));
    }
  }
  report::append(all, result().findings);
  const doc::List objects = resources();
  for (const Value& object : objects) {
    schema::Verdict verdict = analysis_.check_schema(object, {.composed = true});
    if (verdict.outcome == schema::Outcome::kNoSchema) test_.lack_schema(analysis_.catalog(), object, test_.origin);
    report::append(all, std::move(verdict.findings));
  }
  report::append(all, audit_render(analysis_, objects).findings);
  analysis_.ledger().waive(all);
  return report::merge_findings(report::failures_in(std::move(all)), analysis_.sources());
}

report::Findings Rehearsal::schema_errors() const {
  const analysis::RenderTree tree = outer_tree();
  report::Findings all = schema_errors_in(analysis_, tree, is_settled_);
  report::append(all, nested_schema_errors_);
  if (all.empty()) return all;
  // A waiver for an example holds for the tests that start from it, though the example may not show the fault.
  for (report::Finding& error : all) {
    report::prefer_input_line(error, tree.xr.value.origin());
    error.examples = {display_path(tree.xr.path)};
  }
  analysis_.ledger().waive(all);
  for (report::Finding& error : all) error.examples.clear();
  return report::failures_in(std::move(all));
}

void Rehearsal::add_nested(const ComposedResource& resource) {
  const workspace::Document xr{resource.object, composition_->path};
  for (const workspace::Target& target : workspace::targets_of(analysis_.workspace(), xr)) {
    if (target.composition == nullptr) continue;
    const Value inputs = Value::list({xr.value, Value::list(input_.required_resources), input_.context});
    const auto identity = fmt::format("{} {} {}", static_cast<const void*>(composition_),
                                      static_cast<const void*>(target.composition), with_origins(inputs));
    const NestedRender& render = nested_.get(identity, [&] {
      const analysis::RenderTree tree = analysis::render_tree(
          analysis_, target, record_coverage_ ? analysis::Detail::kCoverageAndReplays : analysis::Detail::kResources,
          scenery_supplier());
      return NestedRender{tree.life.settled(), analysis::composed_by(tree),
                          watches_schemas_ ? schema_errors_in(analysis_, tree, true) : report::Findings()};
    });
    if (!test_.take(render.settled)) continue;
    report::append(nested_schema_errors_, render.schema_errors);
    const analysis::Composed& inner = render.composed;
    if (inner.problem && report::is_failure(*inner.problem)) test_.fail_with(*inner.problem);
    if (inner.problem && !report::is_failure(*inner.problem))
      test_.leave_unchecked(inner.problem->message, test_.origin, inner.problem->fix);
    for (const auto& [key, held] : inner.resources) composed_.resources[resource.key + '/' + key] = held;
  }
}

bool Rehearsal::is_refused() const {
  if (result().status != compose::RenderStatus::kFailed || result().steps.empty() ||
      fails_whatever_the_input(analysis_, *composition_, result()))
    return false;
  const compose::StepReport& step = result().steps.back();
  if (step.builtin == &compose::kEnvironmentConfigs) return false;
  if (step.builtin == &compose::kGoTemplating) return has_substring(result().failure, "error calling fail");
  return step.builtin != &compose::kKcl ||
         std::any_of(result().findings.begin(), result().findings.end(),
                     [](const report::Finding& finding) { return finding.is_assertion; });
}

bool Rehearsal::reads_other_objects() const {
  const doc::List& steps = workspace::pipeline_of(composition_->value);
  return std::any_of(steps.begin(), steps.end(), [](const Value& step) { return step.has("requirements"); }) ||
         std::any_of(result().steps.begin(), result().steps.end(),
                     [](const compose::StepReport& step) { return step.has_asked_for_objects; });
}

Value Rehearsal::xr() const {
  Value xr = result().observed_xr;
  xr.set("status", result().xr["status"]);
  return xr;
}

doc::List Rehearsal::resources() const {
  doc::List objects;
  for (const auto& [key, resource] : composed_.resources) objects.push_back(resource.settled);
  return objects;
}

report::Findings Rehearsal::losses() const {
  report::Findings losses;
  for (const ComposedResource& old : before_) {
    const auto lose = [&](std::string_view how, Origin origin) {
      losses.push_back({.message = fmt::format("{} is {}", label_of(old.object), how),
                        .origin = origin,
                        .object = report::ObjectRef::of(old.object)});
    };
    const auto has_it = [&](const compose::Reconcile& pass) {
      return std::any_of(pass.result.resources.begin(), pass.result.resources.end(),
                         [&](const ComposedResource& now) { return now.key == old.key; });
    };
    if (!std::all_of(life_.reconciles.begin(), life_.reconciles.end(), has_it)) {
      lose("deleted", old.object.origin());
      continue;
    }
    const Value& now = composed_.resources.at(old.key).settled;
    const Value& external_name = doc::annotations_of(now)["crossplane.io/external-name"];
    const Value& old_external_name = doc::annotations_of(old.object)["crossplane.io/external-name"];
    if (!doc::is_kind(now, doc::group_of(doc::api_version_of(old.object)), doc::kind_of(old.object))) {
      lose(fmt::format("replaced by a {}", doc::kind_of(now)), now["kind"].place());
    } else if (external_name.is_string() && old_external_name.is_string() && external_name != old_external_name) {
      lose("given another external name, so it stands for another resource", external_name.place());
    } else if (report::failures_in(analysis_.check_schema(now, {.composed = true}).findings).empty()) {
      for (const report::Finding& refusal :
           report::failures_in(analysis_.check_schema(now, {.composed = true, .old = &old.object}).findings))
        lose("changed where it would have to be replaced: " + refusal.message, refusal.origin);
    }
  }
  return losses;
}

}  // namespace crosscheck::checks
