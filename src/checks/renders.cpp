#include "checks/renders.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <span>

#include "base/file_system.h"
#include "base/text.h"
#include "checks/acceptance.h"
#include "checks/audit.h"
#include "checks/blame.h"
#include "checks/facts.h"
#include "checks/misplaced_fields.h"
#include "checks/reads/read_repairs.h"
#include "checks/reads/schema_reads.h"
#include "checks/reconcile/apply.h"
#include "checks/reconcile/claims.h"
#include "checks/reconcile/reconcile.h"
#include "checks/references/references.h"
#include "checks/render_schemas.h"
#include "checks/rendered_reads.h"
#include "checks/repairs/sure_repairs.h"
#include "checks/unknown_kinds.h"
#include "doc/object.h"
#include "doc/path.h"
#include "kcl/engine.h"
#include "schema/manifest.h"
#include "schema/violation.h"

namespace crosscheck::checks {
namespace {

void lower_to(report::Severity most, report::Findings& findings) {
  for (report::Finding& finding : findings) finding.severity = std::min(finding.severity, most);
}

bool has_variable(const doc::Value& value) {
  return has_substring(value.str(), "${") || std::any_of(value.items().begin(), value.items().end(), has_variable) ||
         std::any_of(value.entries().begin(), value.entries().end(), [](const doc::Entry& entry) {
           return has_substring(entry.key, "${") || has_variable(entry.value);
         });
}

bool holds_variable(const doc::Value& object, const std::string& path) {
  try {
    const doc::Value* value = doc::find_at(object, doc::parse_path(path));
    return value != nullptr && has_substring(value->str(), "${");
  } catch (const Error&) {
    return false;
  }
}

// Flux fills in `${name}` before the cluster sees the field, so what we have is not its value.
void excuse_variables(const std::vector<doc::Value>& objects, report::Findings& findings) {
  if (findings.empty()) return;
  const auto key_of = [](const report::ObjectRef& ref) {
    return std::array{ref.name, ref.kind, ref.namespace_name, ref.api_version};
  };
  std::map<std::array<std::string, 4>, const doc::Value*> with_variables;
  for (const doc::Value& object : objects) {
    if (has_variable(object)) with_variables.emplace(key_of(report::ObjectRef::of(object)), &object);
  }
  if (with_variables.empty()) return;
  for (report::Finding& finding : findings) {
    const bool is_in_key = has_substring(finding.path, "${");
    if (!finding.object || (finding.is(schema::kUnknownFieldRule) && !is_in_key)) continue;
    const auto object = with_variables.find(key_of(*finding.object));
    if (object == with_variables.end() || !(is_in_key || holds_variable(*object->second, finding.path))) continue;
    finding.severity = report::Severity::kNote;
    finding.message = "not checked, as it holds a variable: " + finding.message;
  }
}

// What `crossplane render` would hand to the policy tools.
std::vector<doc::Value> printed_objects(const compose::RenderResult& result) {
  std::vector<doc::Value> objects;
  if (!result.xr.is_null()) objects.push_back(result.xr);
  for (const compose::ComposedResource& resource : result.resources) objects.push_back(resource.object);
  return objects;
}

doc::Value readiness_row(const compose::ResourceReadiness& row) {
  return doc::Value::map({{"key", row.key},
                          {"object", row.object.label()},
                          {"round", row.round},
                          {"how", compose::to_string(row.how)},
                          {"step", row.step}});
}

// Adds the facts of which compositions and modules ran.
void note_code_run_by(const workspace::Workspace& workspace, const analysis::RenderTree& tree, bool is_example,
                      Work& work) {
  if (tree.composition == nullptr) return;
  const std::string ran = composition_ran(workspace, *tree.composition);
  work.compositions[ran] |= tree.has_rendered();
  if (is_example) work.shows.insert(composition_has_example(workspace, *tree.composition));
  // The failure of a made-up XR may not be reported, so it cannot stand for what the check of the code finds.
  if (is_example || tree.has_rendered()) work.shows.insert(ran);
  for (const compose::StepReport& step : tree.life.first().steps) {
    if (step.unchecked.empty() && !step.kcl_module.empty() && (is_example || tree.has_rendered()))
      work.shows.insert(module_ran(workspace, step.kcl_module));
  }
  for (const analysis::RenderTree& inner : tree.nested) note_code_run_by(workspace, inner, is_example, work);
}

// A step that failed only for want of an earlier one's output has no remedy of its own.
bool is_follow_on(const compose::RenderResult& result, Origin origin) {
  const auto first = std::find_if(result.steps.begin(), result.steps.end(),
                                  [](const compose::StepReport& step) { return !step.unchecked.empty(); });
  return first != result.steps.end() &&
         std::any_of(first + 1, result.steps.end(), [&](const compose::StepReport& step) {
           return step.origin == origin && step.origin != first->origin && step.remedy.empty();
         });
}

void add_unchecked_steps(const analysis::RenderTree& tree, std::vector<Unseen>& unseen) {
  if (tree.composition == nullptr) return;
  for (const compose::StepReport& step : tree.life.first().steps) {
    if (!step.unchecked.empty() && !is_follow_on(tree.life.first(), step.origin))
      unseen.push_back(
          {.step = step.name, .composition = doc::name_of(tree.composition->value), .origin = step.origin});
  }
  for (const analysis::RenderTree& inner : tree.nested) add_unchecked_steps(inner, unseen);
}

class TargetChecker {
 public:
  TargetChecker(const analysis::Analysis& analysis, const workspace::Document& example)
      : analysis_(analysis), example_(example) {}

  Work check(const analysis::RenderTree& tree, bool is_example) && {
    work_.target = {.example = display_path(example_.path)};
    work_.target->extra.set("object", report::ObjectRef::of(example_.value).label());
    if (tree.composition != nullptr) work_.target->composition = doc::name_of(tree.composition->value);
    const World world(tree);
    note_code_run_by(analysis_.workspace(), tree, is_example, work_);
    work_.shows.merge(objects_composed_in(world));
    if (is_example) check_example_schema(tree.composition);
    check_tree(tree);
    for (Outcome& outcome : check_references(analysis_, world)) work_.outcomes.push_back(std::move(outcome));
    work_.claims = claims_of(analysis_, tree, world);
    for (Claim& claim : work_.claims) claim.finding.examples = {work_.target->example};
    for (Outcome& outcome : work_.outcomes) {
      for (report::Finding& finding : outcome.findings) {
        blame(analysis_, tree, example_, is_example, finding);
        finding.examples = {work_.target->example};
      }
    }
    return std::move(work_);
  }

  report::Findings schema_errors(const analysis::RenderTree& tree, bool is_settled) && {
    check_schemas_only(tree, is_settled);
    report::Findings errors;
    for (Outcome& outcome : work_.outcomes) report::append(errors, report::failures_in(std::move(outcome.findings)));
    std::erase_if(errors, [](const report::Finding& error) { return error.is(schema::kMissingSchemaRule); });
    return errors;
  }

 private:
  void check_schemas_only(const analysis::RenderTree& tree, bool is_settled) {
    if (!tree.has_rendered()) return;
    chain_.push_back(tree.composition);
    const auto excuse_status = [&](schema::Verdict& verdict) {
      for (std::size_t i = 0; i < verdict.violations.size(); ++i) {
        const schema::Violation& violation = verdict.violations[i];
        if (violation.fault == schema::Fault::kRequired || !is_independent_of_status(Life(analysis_, tree), violation))
          verdict.findings[i].severity = report::Severity::kNote;
      }
    };
    std::map<std::string_view, const doc::Value*> at_first;
    for (const compose::ComposedResource& resource : tree.life.first().resources) {
      at_first[resource.key] = &resource.object;
      check_first_schema(tree, resource, is_settled ? Excuse() : excuse_status);
    }
    for (const compose::ComposedResource& resource : tree.life.settled().resources) {
      if (const auto first = at_first.find(resource.key); first == at_first.end()) {
        check_late_schema(tree.life, resource);
      } else if (*first->second != resource.object) {
        check_schema(resource.object, {.composed = true}, true, excuse_status);
      }
    }
    for (const analysis::RenderTree& inner : tree.nested) check_schemas_only(inner, true);
    chain_.pop_back();
  }

  void add_unrendered(report::Finding why) {
    const std::vector<Unseen> unseen = {{.origin = why.origin}};
    work_.outcomes.push_back(
        {report::CriterionId::kRender, why.severity == report::Severity::kError, {std::move(why)}});
    for (const report::CriterionId skipped : {report::CriterionId::kDuplicates, report::CriterionId::kPolicy})
      work_.outcomes.push_back({.criterion = skipped, .checked = false, .unseen = unseen});
  }

  /// Lowers the faults that a resource owes to the moment at which it was rendered.
  using Excuse = std::function<void(schema::Verdict&)>;

  void check_first_schema(const analysis::RenderTree& tree, const compose::ComposedResource& resource,
                          const Excuse& excuse = {}) {
    const bool is_final = tree.life.first().status == compose::RenderStatus::kRendered;
    check_schema(resource.object, {.composed = true}, is_final, [&](schema::Verdict& verdict) {
      if (excuse) excuse(verdict);
      excuse_awaited_fields(tree, resource.key, verdict);
    });
  }

  void check_late_schema(const compose::ReadinessReport& life, const compose::ComposedResource& resource) {
    check_schema(resource.object, {.composed = true}, true,
                 [&](schema::Verdict& verdict) { excuse_missing_provider_data(life, verdict); });
  }

  void check_example_schema(const workspace::Document* composition) {
    const doc::Value& xr = example_.value;
    check_schema(xr, {}, true, [&](schema::Verdict& verdict) {
      const schema::Xrd* xrd = verdict.violations.empty() ? nullptr : analysis_.xrd_of(xr, example_.path);
      const schema::Definition* definition = xrd == nullptr ? nullptr : analysis_.definition_of(xr, xrd);
      if (definition == nullptr) return;
      mark_sure_repairs(xr, *definition, verdict);
      advise_on_misplaced_fields(*definition, verdict);
      if (composition != nullptr) SchemaJudge(analysis_, *composition).doubt_the_xrd(verdict);
    });
  }

  void check_schema(const doc::Value& object, schema::CheckOptions options, bool is_final, const Excuse& excuse = {}) {
    if (const std::optional<doc::Value> manifest = schema::manifest_in(object))
      check_schema(*manifest, {.wrapper = &object}, is_final, excuse);
    options.xrd = analysis_.xrd_of(object, (chain_.empty() ? &example_ : chain_.back())->path);
    schema::Verdict verdict = analysis_.check_schema(object, options);
    // The provider tries a manifest again until it has its values, and `template/no-value` says whether it ever will.
    for (std::size_t i = 0; options.wrapper != nullptr && i < verdict.violations.size(); ++i) {
      if (has_substring(doc::nearest_at(object, verdict.violations[i].path).str(), "<no value>"))
        verdict.findings[i].severity = report::Severity::kNote;
    }
    if (!chain_.empty()) repair_patched_fields(verdict, analysis_.sources());
    if (options.composed) excuse_dropped_fields(chain_.back()->value, verdict);
    if (excuse) excuse(verdict);
    // With the XR's scope known, `check_scopes` says more.
    if (options.composed && analysis_.xrd_of(chain_.back()->value["spec"]["compositeTypeRef"], chain_.back()->path))
      std::erase_if(verdict.findings, [](const report::Finding& finding) { return finding.is(schema::kScopeRule); });
    excuse_variables({object}, verdict.findings);
    for (std::size_t i = 0; !is_final && i < verdict.findings.size(); ++i) {
      // A team that accepts a step takes the other steps' fields as they are. The step may still add what is missing.
      report::Finding& finding = verdict.findings[i];
      const std::string& rule = finding.rule().text();
      const bool may_be_added =
          rule == "schema/required" || rule == "schema/cel" || rule == "schema/combination" || rule == "schema/invalid";
      if (!are_steps_accepted_ || may_be_added)
        finding.severity = std::min(finding.severity, report::Severity::kWarning);
    }
    if (verdict.outcome == schema::Outcome::kNoSchema)
      return add_without_schema(analysis_, object, std::move(verdict.findings), work_);
    ++work_.with_schema;
    work_.outcomes.push_back({report::CriterionId::kSchema, is_final && verdict.outcome != schema::Outcome::kUnchecked,
                              std::move(verdict.findings)});
  }

  void file_render_findings(const analysis::RenderTree& tree) {
    using report::CriterionId;
    const compose::RenderResult& first = tree.life.first();
    std::vector<Outcome> outcomes;
    if (tree.has_rendered()) outcomes.push_back({CriterionId::kReadiness, tree.life.complete});
    // A fatal duplicate is filed under its own criterion, but the example did not render either.
    outcomes.push_back({.criterion = CriterionId::kRender,
                        .checked = tree.has_rendered(),
                        .failed = first.status == compose::RenderStatus::kFailed,
                        .rests_on_input = first.status == compose::RenderStatus::kFailed &&
                                          !fails_whatever_the_input(analysis_, tree)});
    outcomes.push_back({CriterionId::kDuplicates, tree.has_rendered()});
    report::Findings findings = first.findings;
    for (report::Finding& step : compose::unchecked_findings(first, report::Severity::kWarning)) {
      if (!is_follow_on(first, step.origin)) findings.push_back(std::move(step));
    }
    report::append(findings, tree.life.findings);
    if (tree.has_rendered()) report::append(findings, check_reconciles(analysis_, tree));
    report::append(findings, check_default_composition(analysis_, *tree.composition));
    for (report::Finding& finding : findings) {
      const CriterionId criterion = finding.rule().criterion().value_or(CriterionId::kRender);
      auto outcome = std::find_if(outcomes.begin(), outcomes.end(),
                                  [&](const Outcome& one) { return one.criterion == criterion; });
      if (outcome == outcomes.end()) outcome = outcomes.insert(outcome, {criterion});
      outcome->findings.push_back(std::move(finding));
    }
    std::move(outcomes.begin(), outcomes.end(), std::back_inserter(work_.outcomes));
  }

  void record_steps(const compose::RenderResult& result) {
    for (const compose::StepReport& step : result.steps) {
      if (!step.unchecked.empty() || !step.kcl_version) continue;
      work_.kcl_versions.insert(*step.kcl_version);
      for (const kcl::Branch& branch : step.coverage) work_.branches.emplace_back(*step.kcl_version, branch);
      if (chain_.size() == 1) work_.target->extra.set("kclVersion", kcl::to_string(*step.kcl_version));
    }
  }

  // The upstream tools see one render and no more.
  bool audits_beyond_first_render() const { return !analysis_.options().policy.upstream_quirks; }

  policy::Audit audit_policy(const compose::RenderResult& result) const {
    const std::vector<doc::Value> objects = printed_objects(result);
    policy::Audit audit = audit_render(analysis_, objects);
    excuse_variables(objects, audit.findings);
    return audit;
  }

  // After an unchecked step the resources may be unfinished, so their faults are only warnings.
  void check_resources(const analysis::RenderTree& tree) {
    const compose::RenderResult& result = tree.life.first();
    const bool is_final = result.status == compose::RenderStatus::kRendered;
    for (const compose::ComposedResource& resource : result.resources) {
      if (chain_.size() == 1) ++work_.target->kinds[doc::kind_of(resource.object)];
      check_first_schema(tree, resource);
    }
    if (chain_.size() > 1 && !audits_beyond_first_render()) return;
    policy::Audit audit = audit_policy(result);
    if (!is_final) lower_to(report::Severity::kWarning, audit.findings);
    work_.outcomes.push_back({report::CriterionId::kPolicy, is_final, std::move(audit.findings),
                              is_final ? std::optional(audit.polaris) : std::nullopt});
  }

  // The resources that appear only once others are healthy. The score stays that of the first render.
  void check_late_resources(const compose::ReadinessReport& readiness) {
    std::vector<report::ObjectRef> late;
    for (std::size_t i = 0; i < readiness.resources.size(); ++i) {
      const compose::ResourceReadiness& row = readiness.resources[i];
      if (chain_.size() == 1) {
        work_.target->extra.edit("readiness").push_back(readiness_row(row));
        ++work_.ways_to_ready[std::string(compose::to_string(row.how))];
      }
      if (row.round == 0) continue;
      late.push_back(row.object);
      check_late_schema(readiness, readiness.settled().resources[i]);
    }
    if (late.empty() || !audits_beyond_first_render()) return;
    report::Findings findings = audit_policy(readiness.settled()).findings;
    std::erase_if(findings, [&](const report::Finding& finding) {
      return std::find(late.begin(), late.end(), finding.object) == late.end();
    });
    work_.add(report::CriterionId::kPolicy, std::move(findings));
  }

  void name_what_is_unseen(const analysis::RenderTree& tree, std::size_t first_outcome) {
    const std::string& composition = doc::name_of(tree.composition->value);
    for (Outcome& outcome : std::span(work_.outcomes).subspan(first_outcome)) {
      if (outcome.checked) continue;
      for (Unseen& unseen : outcome.unseen) unseen.composition = composition;
      if (!outcome.unseen.empty()) continue;
      if (tree.has_rendered()) {
        for (const report::Finding& finding : outcome.findings)
          outcome.unseen.push_back({.composition = composition, .origin = finding.origin});
      }
      if (outcome.unseen.empty()) outcome.unseen = unseen_in(tree);
    }
  }

  void check_tree(const analysis::RenderTree& tree) {
    if (tree.problem) return add_unrendered(*tree.problem);
    chain_.push_back(tree.composition);
    const std::size_t first_outcome = work_.outcomes.size();
    are_steps_accepted_ =
        !tree.has_rendered() && is_accepted(analysis_.workspace().config, analysis_.sources(), unseen_in(tree));
    const compose::RenderResult& first = tree.life.first();
    const bool reads_environment =
        std::any_of(first.steps.begin(), first.steps.end(),
                    [](const compose::StepReport& step) { return step.builtin == &compose::kEnvironmentConfigs; });
    if (reads_environment) work_.add(report::CriterionId::kNone, tree.notes);
    record_steps(first);
    if (tree.has_rendered()) record_steps(tree.life.settled());
    file_render_findings(tree);
    if (first.status == compose::RenderStatus::kFailed) {
      work_.add_unchecked(report::CriterionId::kPolicy);
      work_.add_unchecked(report::CriterionId::kSchema);
    } else {
      check_resources(tree);
    }
    check_late_resources(tree.life);
    name_what_is_unseen(tree, first_outcome);
    for (const analysis::RenderTree& inner : tree.nested) check_tree(inner);
    chain_.pop_back();
  }

  const analysis::Analysis& analysis_;
  const workspace::Document& example_;
  Work work_;
  bool are_steps_accepted_ = false;
  std::vector<const workspace::Document*> chain_;  ///< The compositions being checked, outermost first.
};

}  // namespace

CheckedRender check_render(const analysis::Analysis& analysis, const ReadIndex& reads,
                           const workspace::Document* example, analysis::RenderTree tree) {
  Work renders = TargetChecker(analysis, example != nullptr ? *example : tree.xr).check(tree, example != nullptr);
  Work read = check_rendered_reads(analysis, reads, tree);
  return {std::move(tree), std::move(renders), std::move(read)};
}

report::Findings schema_errors_in(const analysis::Analysis& analysis, const analysis::RenderTree& tree,
                                  bool is_settled) {
  return TargetChecker(analysis, tree.xr).schema_errors(tree, is_settled);
}

bool fails_whatever_the_input(const analysis::Analysis& analysis, const analysis::RenderTree& tree) {
  return tree.composition != nullptr && fails_whatever_the_input(analysis, *tree.composition, tree.life.first());
}

bool fails_whatever_the_input(const analysis::Analysis& analysis, const workspace::Document& composition,
                              const compose::RenderResult& result) {
  if (result.status != compose::RenderStatus::kFailed) return false;
  const std::vector<compose::StepReport>& steps = result.steps;
  const compose::BoundComposition& bound = analysis.steps_of(composition);
  if (steps.empty() || steps.size() > bound.size()) return false;
  const compose::StepReport& step = steps.back();
  // A template from the environment may be another for another XR.
  const bool is_unparsed = step.builtin == &compose::kGoTemplating && step.joined_template == nullptr &&
                           step.input["source"] != "Environment";
  return bound[steps.size() - 1].fault.has_value() || is_unparsed ||
         (step.builtin == &compose::kKcl && !step.kcl_program) ||
         (step.builtin == &compose::kPatchAndTransform && has_substring(result.failure, "invalid Function input"));
}

std::vector<Unseen> unseen_in(const analysis::RenderTree& tree) {
  std::vector<Unseen> unseen;
  add_unchecked_steps(tree, unseen);
  if (!unseen.empty()) return unseen;
  if (tree.composition == nullptr) return {{.origin = tree.xr.value.place()}};
  const doc::Value& name = tree.composition->value["metadata"]["name"];
  return {{.composition = name.str(), .origin = name.place()}};
}

}  // namespace crosscheck::checks
