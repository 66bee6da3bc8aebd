#include "diff/diff.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "base/file_system.h"
#include "base/parallel.h"
#include "checks/flux/kustomizations.h"
#include "diff/clusters.h"
#include "diff/definitions.h"
#include "diff/hazards.h"
#include "diff/modules.h"
#include "diff/pairs.h"
#include "diff/resources.h"
#include "doc/object.h"
#include "secrets/secret_text.h"
#include "workspace/broken_definitions.h"
#include "workspace/layout.h"

namespace crosscheck::diff {
namespace {

const report::Rule kBrokenRenderRule({.id = "diff/broken-render",
                                      .meaning = "An XR renders at the base revision and fails in the working tree.",
                                      .fix = "Correct the fault; `crosscheck validate` shows it in full."});
const report::Rule kBrokenXrRule(
    {.id = "diff/broken-xr",
     .meaning = "The new XRD refuses an XR as it was at the base revision, or as a cluster has it.",
     .fix = "Keep accepting it, or change the XR in an earlier release."});

/// The XRs of one revision, as they are written.
struct Side {
  workspace::Scope scope;
  /// All of them, so that an XR that moves into or out of the scope is still paired.
  std::vector<workspace::Target> targets;
  bool knows_name = true;

  Side(const analysis::Analysis& analysis, const workspace::Request& request) {
    try {
      scope = workspace::narrow(analysis.workspace(), request);
    } catch (const Error&) {
      knows_name = false;
    }
    for (const workspace::Document& example : analysis.workspace().examples) {
      for (workspace::Target& target : workspace::targets_of(analysis.workspace(), example))
        targets.push_back(std::move(target));
    }
  }

  // What Flux builds from a file, on either side, takes its place. Otherwise an XR that is only dropped from a
  // kustomization would seem to stay.
  void leave_to_flux(const std::vector<DeliveredXr>& delivered) {
    std::erase_if(targets, [&](const workspace::Target& target) {
      const workspace::Document& written = *target.example;
      const auto is_built_from_it = [&](const std::optional<checks::BuiltXr>& built) {
        return built && (built->value.origin() == written.value.origin() ||
                         (built->path == written.path && doc::kind_of(built->value) == doc::kind_of(written.value)));
      };
      return std::any_of(delivered.begin(), delivered.end(), [&](const DeliveredXr& xr) {
        return is_built_from_it(xr.before) || is_built_from_it(xr.after);
      });
    });
  }

  bool covers(const std::optional<workspace::Target>& target) const {
    return target && std::any_of(scope.targets.begin(), scope.targets.end(), [&](const workspace::Target& asked) {
             return asked.example->path == target->example->path && asked.composition == target->composition;
           });
  }
};

std::vector<workspace::Target> targets_if_any(const analysis::Analysis& side,
                                              const std::optional<checks::BuiltXr>& xr) {
  return xr ? xr->targets(side.workspace()) : std::vector<workspace::Target>();
}

struct PairOutcome {
  XrChange change;
  report::Findings findings;
  std::set<const workspace::Document*> rendered;
};

schema::CheckOptions with_own_xrd(const analysis::Analysis& side, const workspace::Document& xr) {
  return {.xrd = side.xrd_of(xr.value, xr.path)};
}

// What the API server says to the XR itself: as it exists, and as an update.
void add_xr_hazards(const analysis::Analysis& base, const analysis::Analysis& head, const workspace::Document& before,
                    const workspace::Document& after, report::Findings& findings) {
  const doc::Value& xr = before.value;
  const secrets::Mask mask({&after.value, &xr});
  const schema::CheckOptions options = with_own_xrd(head, after);
  if (xr != after.value) report::append(findings, update_hazards(xr, after.value, head.catalog(), options, mask));
  for (const report::Finding& error :
       new_errors(head.check_schema(xr, options), base.check_schema(xr, with_own_xrd(base, before)))) {
    report::Finding& finding = findings.emplace_back(
        diff_finding(kBrokenXrRule, report::Severity::kError,
                     "the new XRD refuses this XR as it exists: " + mask.scrub(error.message), error.origin));
    finding.object = report::ObjectRef::of(xr);
    finding.path = error.path;
  }
}

analysis::Composed composed_in(const analysis::Analysis& side, const std::optional<workspace::Target>& target) {
  if (!target) return {};
  const workspace::Document& xr = *target->example;
  if (const report::Finding* fault = workspace::fault_of_xrd_for(side.workspace(), xr))
    return {.xr = xr.value, .problem = report::Finding{.message = "its XRD cannot be read", .origin = fault->origin}};
  return analysis::composed_by(analysis::render_tree(side, *target, analysis::Detail::kResources));
}

PairOutcome compare_pair(const analysis::Analysis& base, const analysis::Analysis& head, const TargetPair& pair) {
  const analysis::Composed before = composed_in(base, pair.before);
  const analysis::Composed after = composed_in(head, pair.after);
  const secrets::Mask mask({&after.xr, &before.xr});
  PairOutcome outcome{.change = {.xr = report::ObjectRef::of(pair.after ? after.xr : before.xr),
                                 .source = pair.source,
                                 .compared = !before.problem && !after.problem},
                      .rendered = after.compositions};
  report::Findings& findings = outcome.findings;
  if (outcome.change.compared) {
    outcome.change.resources = compare_resources(before, after, head.catalog(), findings);
  } else {
    const report::Finding& problem = after.problem ? *after.problem : *before.problem;
    findings.push_back(not_compared(
        fmt::format("it does not render {}: {}", after.problem ? "in the working tree" : "at the base revision",
                    mask.scrub(problem.message)),
        problem.origin));
    findings.back().object = outcome.change.xr;
    if (after.problem && !before.problem && report::is_failure(problem)) {
      findings.push_back(diff_finding(kBrokenRenderRule, report::Severity::kError, "the change makes its render fail",
                                      problem.origin));
      findings.back().object = outcome.change.xr;
    }
  }
  if (pair.before && pair.after) add_xr_hazards(base, head, *pair.before->example, *pair.after->example, findings);
  for (report::Finding& finding : findings) finding.examples = {pair.source};
  return outcome;
}

// The XRDs of the compositions in scope, and those under its path.
void add_definition_changes(const analysis::Analysis& base, const analysis::Analysis& head,
                            const workspace::Scope& base_scope, bool by_path, report::Findings& findings) {
  for (const workspace::XrdDocument& was : base.workspace().xrds) {
    const auto is_composed = [&](const workspace::Document* composition) {
      return was.xrd.defines(composition->value["spec"]["compositeTypeRef"]);
    };
    if (!(by_path && is_under(was.path, base_scope.path)) &&
        std::none_of(base_scope.compositions.begin(), base_scope.compositions.end(), is_composed))
      continue;
    const doc::Value type = doc::Value::map(
        {{"apiVersion", was.xrd.group() + '/' + was.xrd.referenceable_version()}, {"kind", was.xrd.kind()}});
    if (const workspace::XrdDocument* is = workspace::xrd_for(head.workspace(), type, was.path)) {
      report::append(findings, compare_definitions(was.xrd, is->xrd));
    } else if (workspace::broken_xrds(head.workspace(), was.xrd.kind()).empty()) {
      findings.push_back(diff_finding(kDeletionRule, report::Severity::kError,
                                      fmt::format("the XRD is removed, which deletes every {}", was.xrd.kind()),
                                      was.xrd.document().place()));
      findings.back().object = report::ObjectRef::of(was.xrd.document());
    }
  }
}

// What may hide an XR. A file that does so on both sides is named once.
void add_unread_files(const Side& side, std::set<fs::path>& named, report::Findings& findings) {
  for (const workspace::Omission* omission : side.scope.omissions) {
    if (omission->kind != workspace::Omission::Kind::kNotAnExample && named.insert(omission->path).second)
      findings.push_back(not_compared(secrets::scrub_parse_error(omission->finding.message), omission->finding.origin));
  }
}

void add_absent_files(const analysis::Revision& revision, const analysis::Analysis& head, report::Findings& findings) {
  for (const fs::path& path : revision.tree().absent()) {
    const FileSystem& files = head.files();
    const bool matters = is_manifest_path(path) || path.extension() == ".k" || path.filename() == "kcl.mod" ||
                         (files.is_folder(path) && !files.list(path).empty());
    if (matters && is_under(path, files.real_path(head.workspace().root))) {
      findings.push_back(not_compared(
          fmt::format("{} was not read at the base revision: it is a submodule, too large, or not in this clone",
                      display_path(path))));
    }
  }
}

}  // namespace

Result compare_revisions(const analysis::Revision& revision, const analysis::Analysis& head,
                         const workspace::Request& request, const std::vector<ExistingXr>& existing) {
  const analysis::Analysis& base = revision.analysis();
  Side was(base, request);
  Side is(head, request);
  if (!was.knows_name && !is.knows_name) workspace::narrow(head.workspace(), request);  // throws, with a suggestion
  ClusterComparison delivered;
  if (checks::has_flux(was.scope) || checks::has_flux(is.scope)) delivered = compare_clusters(base, head, request.path);
  for (Side* side : {&was, &is}) side->leave_to_flux(delivered.xrs);
  std::vector<TargetPair> pairs = pair_targets(was.targets, is.targets);
  std::erase_if(pairs, [&](const TargetPair& pair) { return !was.covers(pair.before) && !is.covers(pair.after); });
  std::set<const workspace::Document*> rendered;
  for (const DeliveredXr& xr : delivered.xrs) {
    for (TargetPair& pair : pair_targets(targets_if_any(base, xr.before), targets_if_any(head, xr.after)))
      pairs.push_back(std::move(pair));
    for (const auto& [written, built] : xr.after ? xr.after->compositions : checks::RebuiltCompositions())
      rendered.insert(written);
  }
  std::deque<workspace::Document> outside;
  for (const ExistingXr& xr : existing) {
    const auto targets_in = [&](const analysis::Analysis& side) {
      return workspace::targets_of(side.workspace(),
                                   outside.emplace_back(workspace::Document{xr.value, side.focus() / "-"}));
    };
    for (TargetPair& pair : pair_targets(targets_in(base), targets_in(head))) {
      pair.source = xr.source;
      pairs.push_back(std::move(pair));
    }
  }
  if (pairs.empty() && delivered.clusters.empty() && was.scope.compositions.empty() && is.scope.compositions.empty())
    throw Error(
        fmt::format("found no XR, composition or Flux Kustomization in {} on either side", request.path.string()));

  Result result{.revision = revision.name(),
                .commit = revision.tree().commit(),
                .clusters = std::move(delivered.clusters),
                .findings = std::move(delivered.findings)};
  for (PairOutcome& outcome :
       parallel_map(pairs, [&](const TargetPair& pair) { return compare_pair(base, head, pair); })) {
    result.xrs.push_back(std::move(outcome.change));
    report::append(result.findings, std::move(outcome.findings));
    rendered.merge(outcome.rendered);
  }
  add_definition_changes(base, head, was.scope, request.name.empty(), result.findings);
  report::append(result.findings, compare_code(base, head, is.scope, rendered));
  std::set<fs::path> named;
  for (const Side* side : {&is, &was}) add_unread_files(*side, named, result.findings);
  add_absent_files(revision, head, result.findings);
  head.ledger().settle(result.findings);
  return result;
}

}  // namespace crosscheck::diff
