#include "validate/validate.h"

#include <fmt/core.h>

#include "base/parallel.h"
#include "checks/testing/suites.h"
#include "validate/fix.h"
#include "validate/former_run.h"
#include "validate/gather.h"
#include "validate/shards/record.h"
#include "validate/verdict.h"

#include <algorithm>

namespace crosscheck::validate {
namespace {

void check_run(const Run& run, const report::Terms& terms) {
  if (run.update_snapshots && run.snapshots.empty()) throw Error("--update-snapshots needs --snapshots DIR");
  if (!run.shard) return;
  if (terms.baseline && terms.baseline->is_learning())
    throw Error("a shard cannot write the baseline of the whole run", {},
                "give --write-baseline to `crosscheck merge`");
  if (run.fix || run.update_snapshots || !run.save_examples.empty())
    throw Error("--shard cannot be used with --fix, --save-examples or --update-snapshots", {}, "run those unsharded");
}

report::Report shard_report(const analysis::Analysis& analysis, const ShardRun& run, Evidence evidence,
                            report::Terms terms) {
  const doc::Value record = shards::make_record(run, terms, evidence, analysis.workspace());
  const bool is_part = run.shard.count > 1;
  report::Report report = (is_part ? judge_part : judge)(std::move(evidence), analysis.sources(), std::move(terms));
  report.extra.set("partial", is_part);
  report.extra.set("shard", record);
  if (!is_part) return report;
  const std::string name = shards::name_of(run.shard);
  report.remarks.push_back(
      fmt::format("This is only {}. The verdict is that of `crosscheck merge` on the JSON reports of all.", name));
  // It is added after the verdict, since it does not fail the part.
  report.criteria.push_back({"shards", report::Status::kUnchecked, fmt::format("this is only {}", name)});
  return report;
}

// Each takes a tenth of a large run, and neither can be spread over the cores.
report::Report judge_while_freeing(Evidence evidence, const Sources& sources, report::Terms terms,
                                   std::unique_ptr<const analysis::Analysis> spent) {
  report::Report report;
  parallel_for(2, [&](std::size_t task) {
    if (task == 0) {
      report = judge(std::move(evidence), sources, std::move(terms));
    } else {
      spent.reset();
    }
  });
  return report;
}

report::Report validate_once(Sources& sources, const workspace::Request& request, const analysis::Options& options,
                             const Run& run, report::Terms terms) {
  auto owner = std::make_unique<const analysis::Analysis>(sources, request, options);
  const analysis::Analysis& analysis = *owner;
  const workspace::Scope scope = workspace::narrow(analysis.workspace(), request);
  const auto has_tests = [&] {
    const std::vector<checks::TestSuite> suites = checks::find_test_suites(analysis, scope);
    return std::any_of(suites.begin(), suites.end(),
                       [&](const checks::TestSuite& suite) { return is_under(suite.place, scope.path); });
  };
  if (scope.empty() && !has_tests()) {
    throw Error(
        fmt::format("found no composition, example XR, KCL file or Flux Kustomization in {}", scope.path.string()), {},
        "run this in a Crossplane repository, or name one: `crosscheck validate PATH`");
  }
  std::optional<Changes> changes;
  if (!run.changed_since.empty()) changes.emplace(analysis, run.changed_since, terms);
  const bool is_whole = request.name.empty() && is_under(analysis.workspace().root, scope.path);
  const Gathering how{.fix = run.fix,
                      .snapshots = {run.snapshots, run.update_snapshots, is_whole},
                      .save_examples = run.save_examples,
                      .allow_hooks = run.allow_hooks,
                      .shard = run.shard ? run.shard->shard : Shard(),
                      .is_recorded = run.shard.has_value(),
                      .changes = changes ? &*changes : nullptr};
  Evidence evidence = gather(analysis, scope, how);
  if (changes) compare_with_former_run(evidence, sources, request, how);
  if (!run.shard) {
    changes.reset();
    return judge_while_freeing(std::move(evidence), sources, std::move(terms), std::move(owner));
  }
  ShardRun shard = *run.shard;
  if (changes) shard.flags["--changed-since"] += changes->base().tree().commit();
  return shard_report(analysis, shard, std::move(evidence), std::move(terms));
}

}  // namespace

report::Report validate(Sources& sources, const workspace::Request& request, const analysis::Options& options,
                        const Run& run, report::Terms terms) {
  check_run(run, terms);
  if (!run.fix) return validate_once(sources, request, options, run, std::move(terms));
  // What a baseline accepts is left alone, as what is waived is.
  const report::Terms dry_terms = terms.baseline && terms.baseline->is_learning() ? report::Terms() : terms;
  const std::vector<Fixed> fixed =
      apply_safe_repairs(sources.files(), request, options.config_file, [&](Sources& changed) {
        return validate_once(changed, request, options, {.changed_since = run.changed_since}, dry_terms);
      });
  report::Report report = validate_once(sources, request, options, run, std::move(terms));
  tell_of(fixed, report);
  return report;
}

report::Report merge(Sources& sources, const std::vector<std::filesystem::path>& reports, std::string_view program,
                     MergeTerms given) {
  shards::Whole whole = shards::join_reports(reports, program, sources);
  report::Terms& terms = whole.terms;
  terms.gate.fail_on = given.fail_on.value_or(terms.gate.fail_on);
  terms.gate.allow_unchecked |= given.allow_unchecked;
  if (given.baseline) terms.baseline = std::move(given.baseline);
  return judge(std::move(whole.evidence), sources, std::move(terms));
}

}  // namespace crosscheck::validate
