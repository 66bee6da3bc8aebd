#include "checks/one_example.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "checks/made_up/mark.h"
#include "checks/made_up/surroundings.h"
#include "checks/misplaced_fields.h"
#include "checks/testing/suites.h"
#include "checks/xr_changes.h"
#include "doc/object.h"
#include "schema/xrd.h"
#include "workspace/broken_definitions.h"

namespace crosscheck::checks {
namespace {

/// Keeps the targets that have the name, and requires that they then agree on the document.
void settle_on(std::vector<workspace::Target>& targets, const workspace::Document* workspace::Target::*member,
               const std::string& name, std::string_view noun, std::string_view flag) {
  std::vector<const workspace::Document*> offered;
  for (const workspace::Target& target : targets) {
    if (std::find(offered.begin(), offered.end(), target.*member) == offered.end()) offered.push_back(target.*member);
  }
  std::erase_if(targets, [&](const workspace::Target& target) {
    return !name.empty() && doc::name_of((target.*member)->value) != name;
  });
  const auto is_other = [&](const workspace::Target& target) { return target.*member != targets.front().*member; };
  if (!targets.empty() && std::none_of(targets.begin(), targets.end(), is_other)) return;
  Error error(targets.empty() ? fmt::format("no {} here is named `{}`", noun, name)
                              : fmt::format("more than one {} fits", noun),
              {}, fmt::format("name one with {}", flag));
  for (const workspace::Document* document : offered)
    error.related.push_back({document->value.place(), doc::name_of(document->value)});
  throw error;
}

Error error_of(const report::Finding& fault) { return Error(fault.message, fault.origin, fault.fix); }

workspace::Target with_one_composition(std::vector<workspace::Target> targets, const ExampleChoice& choice) {
  if (const workspace::Target& first = targets.front(); first.composition == nullptr)
    throw error_of(first.problem.value_or(report::Finding{.message = "the XR has no composition"}));
  settle_on(targets, &workspace::Target::composition, choice.composition_name, "composition", "--composition");
  return targets.front();
}

report::Findings refusals_as_warnings(report::Findings findings, const doc::Value& xr) {
  findings = report::failures_in(std::move(findings));
  for (report::Finding& finding : findings) {
    finding.severity = report::Severity::kWarning;
    finding.input = xr.origin();
  }
  return findings;
}

Error no_example(const analysis::Analysis& analysis, const workspace::Request& request) {
  for (const workspace::Omission& omission : analysis.workspace().omissions) {
    if (omission.path == request.path) return error_of(omission.finding);
  }
  return Error(fmt::format("`{}` has no XR or claim that a composition of this repository is for",
                           request.name.empty() ? request.path.filename().string() : request.name),
               {}, "name the file of an example; `crosscheck validate` lists them");
}

report::Findings refusals_of(const analysis::Analysis& analysis, const workspace::Document& xr) {
  const schema::Xrd* xrd = analysis.xrd_of(xr.value, xr.path);
  if (xrd == nullptr) return {};
  schema::Verdict verdict = analysis.check_schema(xr.value, {.xrd = xrd});
  if (const schema::Definition* definition = analysis.definition_of(xr.value, xrd))
    advise_on_misplaced_fields(*definition, verdict);
  analysis.ledger().waive(verdict.findings);
  return refusals_as_warnings(std::move(verdict.findings), xr.value);
}

workspace::Target choose_example(const analysis::Analysis& analysis, const workspace::Request& request,
                                 const ExampleChoice& choice) {
  std::vector<workspace::Target> targets = workspace::narrow(analysis.workspace(), request).targets;
  // A file or a name may also stand for a composition, and so for all of its examples.
  const auto is_named = [&](const workspace::Target& target) {
    return target.example->path == request.path || target.example->path.stem() == request.name;
  };
  if (std::any_of(targets.begin(), targets.end(), is_named)) std::erase_if(targets, std::not_fn(is_named));
  if (targets.empty()) throw no_example(analysis, request);
  settle_on(targets, &workspace::Target::example, choice.xr_name, "XR", "--xr, or give its file");
  const workspace::Document& example = *targets.front().example;
  if (const report::Finding* fault = workspace::fault_of_xrd_for(analysis.workspace(), example)) throw error_of(*fault);
  if (targets.front().composition == nullptr) {
    const auto broken = workspace::broken_compositions(analysis.workspace(), doc::kind_of(example.value));
    if (!broken.empty()) throw error_of(broken.front()->finding);
  }
  return with_one_composition(std::move(targets), choice);
}

}  // namespace

ChosenExample::ChosenExample(const analysis::Analysis& analysis, const workspace::Request& request,
                             const ExampleChoice& choice)
    : target_(choose_example(analysis, request, choice)), xr_(*target_.example), masker_(analysis.ledger().masker()) {
  const doc::Value set = parse_assignments(choice.assignments, analysis.sources());
  masker_.add_input(xr_.value.origin());
  for (const doc::Entry& entry : set.entries()) masker_.add_input(entry.value.slot());
  XrChanges changes(analysis);
  changes.apply(set, xr_);
  // It may now select another composition.
  if (!choice.assignments.empty())
    target_ = with_one_composition(workspace::targets_of(analysis.workspace(), xr_), choice);
  warnings_ = refusals_of(analysis, xr_);
  changes.blame(warnings_, xr_);
  for (report::Finding& warning : warnings_) masker_.mask(warning);
}

analysis::RenderTree render_example(const analysis::Analysis& analysis, const workspace::Target& target) {
  const ReadIndex reads(analysis);
  const Origin mark = Mark(analysis.sources()).free();
  Surroundings surroundings(analysis, reads, Surroundings::Need::kMandatory, Variant::kFirst, mark);
  analysis::RenderTree tree =
      analysis::render_tree(analysis, target, analysis::Detail::kResources, surroundings.supplier());
  report::append(tree.notes, surroundings.warnings());
  // Such a file may hold a Function or an object that the render went without.
  for (const workspace::Omission& omission : analysis.workspace().omissions) {
    if (omission.kind == workspace::Omission::Kind::kBroken)
      tree.notes.emplace_back(omission.finding).severity = report::Severity::kWarning;
  }
  return tree;
}

report::Findings warnings_about(const compose::RenderInput& input, const workspace::Config& config, Sources& sources) {
  if (!input.xrd.is_map()) return {};
  try {
    const schema::Xrd xrd(input.xrd);
    if (!xrd.defines(input.xr)) return {};
    report::Findings findings = schema::Catalog(sources, {.offline = true}).check(input.xr, {.xrd = &xrd}).findings;
    report::Ledger(sources, config.waivers).waive(findings);
    return refusals_as_warnings(std::move(findings), input.xr);
  } catch (const Error&) {
    // The render says what is wrong with the XRD.
    return {};
  }
}

std::vector<fs::path> own_test_files(const analysis::Analysis& analysis, const workspace::Request& request,
                                     bool by_name) {
  const std::vector<workspace::Document>& examples = analysis.workspace().examples;
  const auto is_in_file = [&](const workspace::Document& example) { return example.path == request.path; };
  if (!by_name &&
      (!analysis.files().is_file(request.path) || std::any_of(examples.begin(), examples.end(), is_in_file)))
    return {};
  std::vector<fs::path> files;
  for (const TestSuite& suite : find_test_suites(analysis, workspace::narrow(analysis.workspace(), request))) {
    if (suite.place == request.path && suite.format == TestSuite::Format::kOwn) return {suite.place};
    if (suite.place == request.path && analysis.files().is_file(suite.place))
      throw Error("only a test of `kind: Tests` can be explained", {},
                  "name its XR's file, and change that with --set");
    if (by_name && suite.format == TestSuite::Format::kOwn) files.push_back(suite.place);
  }
  if (by_name && files.empty()) throw Error("there is no file of `kind: Tests` here", {}, "name the test's file");
  return files;
}

bool is_made_up(const Sources& sources, Origin origin) {
  return origin && sources.name(origin.file) == Mark::kSourceName;
}

std::size_t reconcile_index(const compose::ReadinessReport& life, std::int64_t number) {
  const std::size_t count = life.reconciles.size();
  if (number == 0) return count - (&life.settled() == &life.reconciles.back().result ? 1 : 2);
  if (number < 0 || static_cast<std::size_t>(number) > count) {
    throw Error(fmt::format("there is no reconcile {}: this XR has {}", number, count_of(count, "reconcile")), {},
                "they count from 1");
  }
  return static_cast<std::size_t>(number) - 1;
}

}  // namespace crosscheck::checks
