#include "checks/search/trial.h"

#include <fmt/core.h>

#include <algorithm>

#include <utility>
#include "base/file_system.h"
#include "checks/audit.h"
#include "checks/reads/no_value.h"
#include "checks/reconcile/reconcile.h"
#include "checks/references/references.h"
#include "checks/rendered_reads.h"
#include "checks/search/generator.h"
#include "checks/search/random.h"
#include "compose/readiness/healthy.h"
#include "doc/object.h"
#include "report/report.h"
#include "schema/manifest.h"

namespace crosscheck::checks {
namespace {

doc::List observed_after(const compose::RenderResult& result, const Case& tried, const doc::Value& rules) {
  doc::List objects;
  for (const compose::ComposedResource& resource : result.resources) {
    Observed state = tried.observed;
    if (state == Observed::kPartial) state = static_cast<Observed>(Random::for_text(tried.mix, resource.key).below(3));
    if (state == Observed::kAbsent) continue;
    objects.push_back(compose::healthy_object(resource, rules));
    if (state == Observed::kCreated) objects.back().erase("status");
  }
  return objects;
}

FaultKind kind_of_render_error(const report::Finding& finding) {
  if (finding.rule().criterion() == report::CriterionId::kDuplicates || finding.is(kcl::kReplayRule))
    return FaultKind::kDuplicate;
  return finding.is_assertion ? FaultKind::kRejection : FaultKind::kRender;
}

// A replayed statement adds its resources twice from one place: that is one fault, not one for each resource.
report::Findings with_repeats_under_replay(const report::Findings& findings) {
  const auto replay = std::find_if(findings.begin(), findings.end(), [](const report::Finding& finding) {
    return finding.is(kcl::kReplayRule) && report::is_failure(finding);
  });
  if (replay == findings.end()) return findings;
  report::Findings kept = {*replay};
  for (const report::Finding& finding : findings) {
    if (&finding == &*replay) continue;
    if (finding.is(compose::kDuplicateKeyRule) && !finding.related.empty() &&
        finding.related[0].origin == finding.origin) {
      kept[0].rules = {replay->rules[0], finding.rules[0]};
      kept[0].related.push_back({finding.origin, finding.message});
    } else {
      kept.push_back(finding);
    }
  }
  return kept;
}

// The values on the way to the finding's field, outermost first.
std::vector<const doc::Value*> way_to_field(const report::Finding& finding, const compose::RenderResult& result) {
  std::vector<const doc::Value*> way;
  for (const compose::ComposedResource& resource : result.resources) {
    if (way.empty() && finding.object == report::ObjectRef::of(resource.object)) way.push_back(&resource.object);
  }
  if (way.empty() || finding.path.empty()) return way;
  try {
    for (const doc::PathSegment& segment : doc::parse_path(finding.path)) {
      const doc::Value* next = doc::find_at(*way.back(), {segment});
      if (next == nullptr) break;
      way.push_back(next);
    }
  } catch (const Error&) {
    way.resize(1);
  }
  return way;
}

// Without indices and quoted keys, which vary with the XR.
std::string general_path(std::string_view path) {
  std::string general;
  bool inside = false;
  for (const char c : path) {
    if (c == '[' || c == ']') inside = c == '[';
    if (!inside && c != ']') general += c;
  }
  return general;
}

}  // namespace

std::string_view to_string(Observed observed) {
  constexpr std::string_view kNames[] = {"absent", "created", "healthy", "partial"};
  return kNames[static_cast<std::size_t>(observed)];
}

Bench::Bench(const analysis::Analysis& analysis, const workspace::Document& model,
             const workspace::Document& composition, const schema::Xrd& xrd)
    : analysis_(analysis),
      ledger_(analysis.ledger()),
      xrd_(xrd),
      composition_(composition),
      reads_(analysis),
      example_(display_path(model.path)),
      xr_file_(analysis.sources().add("generated XR", "\n")) {
  report::Findings ignored;
  input_ = analysis.render_input_for(model, composition, ignored);
  input_.xrd = xrd.document();
  input_.record_coverage = true;
}

schema::Verdict Bench::admit(const doc::Value& xr) const { return analysis_.check_schema(xr, {.xrd = &xrd_}); }

Trial Bench::run(const Case& tried, std::optional<FaultKind> only) const {
  Trial trial;
  compose::RenderInput input = input_;
  input.xr = tried.xr;
  input.find_replays = !only || only == FaultKind::kDuplicate;
  stamp(input.xr, {xr_file_, 0});
  const doc::Value input_xr = input.xr;
  const auto cluster = [&](const compose::RenderResult& last, compose::RenderInput& next) {
    doc::List observed = observed_after(last, tried, analysis_.workspace().config.observed_status);
    return observed.size() != std::exchange(next.observed_resources, observed).size();
  };
  std::vector<compose::Reconcile> passes = compose::reconcile(analysis_.renderer(), input, cluster, kMaxObservedRounds);
  for (const compose::Reconcile& pass : passes) {
    const std::size_t known = trial.faults.size();
    check_render(pass.result, only, trial);
    for (std::size_t i = known; i < trial.faults.size(); ++i) trial.faults[i].observed = pass.observed;
  }
  if (!only || only == FaultKind::kRender) check_no_values(passes.front().result, trial);
  if (tried.observed == Observed::kHealthy && passes.back().result.status == compose::RenderStatus::kRendered &&
      (!only || only == FaultKind::kReconcile))
    check_as_an_example(input_xr, trial);
  trial.first = std::move(passes.front().result);
  return trial;
}

void Bench::check_render(const compose::RenderResult& result, std::optional<FaultKind> only, Trial& trial) const {
  for (const compose::StepReport& step : result.steps) {
    trial.coverage.insert(trial.coverage.end(), step.coverage.begin(), step.coverage.end());
  }
  report::append(trial.unchecked, compose::unchecked_findings(result, report::Severity::kWarning));
  if (result.status == compose::RenderStatus::kUnchecked) return;
  for (const report::Finding& finding : with_repeats_under_replay(result.findings)) {
    // A stale pin is the same for every XR, and `validate` reports it.
    if (!report::is_failure(finding) || finding.is(compose::kTagMismatchRule)) continue;
    add_fault(kind_of_render_error(finding), finding, result, trial);
  }
  if (result.status != compose::RenderStatus::kRendered) return;
  if (!only || only == FaultKind::kSchema) check_schemas(result, trial);
  if (!only || only == FaultKind::kPolicy || only == FaultKind::kRequested) check_policies(result, trial);
}

report::Findings Bench::unwaived_errors(report::Findings findings) const {
  findings = report::failures_in(std::move(findings));
  for (report::Finding& finding : findings) finding.examples = {example_};
  ledger_.waive(findings);
  std::erase_if(findings, [](const report::Finding& finding) { return finding.waived; });
  return findings;
}

void Bench::check_schema(const doc::Value& object, schema::CheckOptions options, const compose::RenderResult& result,
                         Trial& trial) const {
  options.xrd = analysis_.xrd_of(object, composition_.path);
  schema::Verdict verdict = analysis_.check_schema(object, options);
  if (verdict.outcome == schema::Outcome::kNoSchema) {
    trial.without_schema.push_back(fmt::format("{} {}", doc::api_version_of(object), doc::kind_of(object)));
    if (analysis_.options().error_on_missing_schemas) {
      verdict.findings.push_back(schema::missing_schema_finding(object, report::Severity::kError));
    }
  }
  if (verdict.outcome == schema::Outcome::kUnchecked) report::append(trial.unchecked, verdict.findings);
  for (report::Finding& finding : unwaived_errors(std::move(verdict.findings))) {
    add_fault(FaultKind::kSchema, std::move(finding), result, trial);
  }
  if (const std::optional<doc::Value> manifest = schema::manifest_in(object))
    check_schema(*manifest, {.wrapper = &object}, result, trial);
}

void Bench::check_schemas(const compose::RenderResult& result, Trial& trial) const {
  for (const compose::ComposedResource& resource : result.resources)
    check_schema(resource.object, {.composed = true}, result, trial);
}

// What only the whole life of an XR shows.
void Bench::check_as_an_example(const doc::Value& xr, Trial& trial) const {
  compose::RenderInput input = input_;
  input.xr = xr;
  input.find_replays = input.record_coverage = false;
  analysis::RenderTree tree{.xr = {xr, composition_.path},
                            .composition = &composition_,
                            .input = input,
                            .life = analysis_.readiness().check(input)};
  if (!tree.has_rendered()) return;
  report::Findings findings = check_reconciles(analysis_, tree);
  for (const report::Finding& finding : tree.life.findings) {
    if (finding.rule().criterion() == report::CriterionId::kReadiness) findings.push_back(finding);
  }
  for (Outcome& outcome : check_references(analysis_, World(tree)))
    report::append(findings, std::move(outcome.findings));
  for (Outcome& outcome : check_rendered_reads(analysis_, reads_, tree).outcomes)
    report::append(findings, std::move(outcome.findings));
  for (report::Finding& finding : unwaived_errors(std::move(findings))) {
    if (finding.rule().text() != "template/no-value")
      add_fault(FaultKind::kReconcile, std::move(finding), tree.life.settled(), trial);
  }
}

void Bench::check_no_values(const compose::RenderResult& first, Trial& trial) const {
  std::vector<const StepReads*> templates;
  for (std::size_t i = 0; first.status == compose::RenderStatus::kRendered && i < first.steps.size(); ++i) {
    if (first.steps[i].joined_template != nullptr) templates.push_back(&reads_.of(composition_, i, first.steps[i]));
  }
  if (templates.empty()) return;
  for (report::Finding& finding : unwaived_errors(find_no_values(input_, first, first, templates, {})))
    add_fault(FaultKind::kRender, std::move(finding), first, trial);
}

void Bench::check_policies(const compose::RenderResult& result, Trial& trial) const {
  doc::List objects;
  for (const compose::ComposedResource& resource : result.resources) objects.push_back(resource.object);
  report::Findings errors = unwaived_errors(audit_render(analysis_, objects).findings);
  for (report::Finding& finding : report::merge_findings(std::move(errors), analysis_.sources())) {
    const bool requested = finding.value_origin.file == xr_file_ || finding.origin.file == xr_file_;
    add_fault(requested ? FaultKind::kRequested : FaultKind::kPolicy, std::move(finding), result, trial);
  }
}

void Bench::add_fault(FaultKind kind, report::Finding finding, const compose::RenderResult& result,
                      Trial& trial) const {
  std::string path = general_path(finding.path);
  if (!finding.origin || finding.origin.file == xr_file_) {
    // A generated XR has no line to edit: show the code that copies the value.
    finding.origin = input_.composition.place();
    for (const doc::Value* value : way_to_field(finding, result)) {
      if (value->place() && value->place().file != xr_file_) finding.origin = value->place();
    }
    path.clear();
  }
  finding.value_origin = finding.input = {};
  std::erase_if(finding.related, [&](const Related& related) { return related.origin.file == xr_file_; });
  finding.examples = {example_};
  std::string identity =
      fmt::format("{} {} {} {}", analysis_.sources().describe(finding.origin), static_cast<int>(kind),
                  finding.concern.empty() ? finding.rule().text() : finding.concern, path);
  if (std::any_of(trial.faults.begin(), trial.faults.end(),
                  [&](const Fault& fault) { return fault.identity == identity; })) {
    return;
  }
  trial.faults.push_back({kind, std::move(identity), std::move(finding), {}});
}

}  // namespace crosscheck::checks
