#include "validate/gather.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "base/digest.h"
#include "base/parallel.h"
#include "base/text.h"
#include "checks/acceptance.h"
#include "checks/branches.h"
#include "checks/composition_code.h"
#include "checks/crossplane_objects.h"
#include "checks/facts.h"
#include "checks/flux/deliveries.h"
#include "checks/flux/kustomizations.h"
#include "checks/format.h"
#include "checks/loose_kcl.h"
#include "checks/made_up/made_up.h"
#include "checks/modules.h"
#include "checks/search/survey.h"
#include "checks/testing/suites.h"
#include "checks/unknown_kinds.h"
#include "doc/object.h"

namespace crosscheck::validate {
namespace {

using checks::Work;
using report::CriterionId;
using Works = std::vector<Work>;

// Each folder with tests, and the module that it belongs to (itself, if there is none).
std::map<fs::path, fs::path> test_folders(const workspace::Scope& scope) {
  const std::set<std::string> modules(scope.modules.begin(), scope.modules.end());
  std::map<fs::path, fs::path> folders;
  for (const fs::path& file : scope.kcl_files) {
    if (!file.native().ends_with("_test.k")) continue;
    fs::path holder = file.parent_path();
    while (!modules.contains(holder.native()) && holder.has_relative_path()) holder = holder.parent_path();
    folders[file.parent_path()] = modules.contains(holder.native()) ? holder : file.parent_path();
  }
  return folders;
}

// A folder with no kcl.mod is run too if it has example settings.
std::vector<fs::path> runnable_folders(const FileSystem& files, const workspace::Scope& scope) {
  std::set<fs::path> folders(scope.modules.begin(), scope.modules.end());
  std::set<fs::path> seen;
  for (const fs::path& file : scope.kcl_files) {
    const fs::path folder = file.parent_path();
    if (seen.insert(folder).second && !files.find_yaml_file(folder / "settings-example").empty())
      folders.insert(folder);
  }
  return {folders.begin(), folders.end()};
}

Work report_omissions(const workspace::Scope& scope) {
  using Kind = workspace::Omission::Kind;
  Work work;
  for (const workspace::Omission* omission : scope.omissions) {
    if (omission->kind != Kind::kNotAnExample) {
      Recording::note(Access::Kind::kRead, omission->path);
      work.outcomes.push_back({CriterionId::kFiles, omission->kind == Kind::kBroken, {omission->finding}});
    }
  }
  return work;
}

doc::Value list_skipped(const workspace::Scope& scope, const Sources& sources) {
  doc::Value skipped = doc::Value::list();
  for (const workspace::Omission* omission : scope.omissions) {
    if (omission->kind != workspace::Omission::Kind::kNotAnExample) continue;
    const Location place = sources.locate(omission->finding.origin);
    skipped.push_back(
        doc::Value::map({{"file", place.path}, {"line", place.line}, {"reason", omission->finding.message}}));
  }
  return skipped;
}

// Only the faults that involve a new line are kept.
Works explore_changes(const analysis::Analysis& analysis, const workspace::Scope& scope,
                      const workspace::Document& composition, const Changes& changes) {
  const checks::SurveyPlan plan{.runs = kRunsForChangedCode};
  const Recording first_render;
  checks::start_search(analysis, composition, scope, plan.seed);
  if (!changes.affects(*first_render.footprint())) return {};
  const checks::Surveyed found = std::move(
      checks::survey(analysis, {.path = scope.path, .targets = scope.targets, .compositions = {&composition}}, plan)
          .front());
  report::Findings findings;
  for (const checks::FoundFault& fault : found.faults) findings.push_back(fault.finding);
  report::append(findings, found.unread_fields);
  report::append(findings, found.gaps);
  std::erase_if(findings, [&](const report::Finding& finding) {
    return !changes.is_new_line(finding.origin) &&
           std::none_of(finding.related.begin(), finding.related.end(),
                        [&](const Related& related) { return changes.is_new_line(related.origin); });
  });
  return {{.outcomes = {{CriterionId::kExplore, found.gaps.empty(), std::move(findings)}}, .only_new = true}};
}

/// Lists the jobs of the whole run, which every shard does alike, and runs those of one shard.
class Gatherer {
 public:
  Gatherer(const analysis::Analysis& analysis, const workspace::Scope& scope, const Gathering& how)
      : analysis_(analysis), scope_(scope), how_(how), ledger_(analysis.ledger()) {}

  Evidence gather() && {
    evidence_.gates = policy::gates_of(analysis_.auditor().rules());
    // Rewriting must end before anything reads the files; checking need not.
    if (how_.fix) {
      add_format_jobs();
      run_jobs();
    }
    build_flux();
    if (!how_.snapshots.folder.empty()) snapshots_.emplace(analysis_, targets_, how_.snapshots);
    for (const workspace::Document* object : scope_.crossplane_objects)
      add("admit", *object, [this, object] { return Works{checks::check_crossplane_object(analysis_, *object)}; });
    add_code_jobs();
    if (!how_.fix) add_format_jobs();
    add_made_up_jobs();
    add(kFluxJob, [this] { return check_flux(); });
    add(kFilesJob, [this] { return Works{report_omissions(scope_)}; });
    run_jobs();
    if (how_.changes != nullptr) explore();
    if (snapshots_) deal_with_stale_snapshots();
    add(kConfigurationJob, [this] {
      return Works{{.outcomes = {{CriterionId::kNone, true, analysis_.auditor().warnings()},
                                 {CriterionId::kNone, true, checks::find_misspelt_rule_kinds(analysis_)}}}};
    });
    run_jobs();
    for (Work& note : checks::name_unreached_branches(analysis_, evidence_.works)) {
      settle(note);
      keep(std::move(note), job_count_);
    }
    describe_run();
    return std::move(evidence_);
  }

 private:
  static constexpr const char* kFluxJob = "flux";
  static constexpr const char* kFilesJob = "files";
  static constexpr const char* kConfigurationJob = "configuration";

  struct Job {
    std::size_t position;
    std::function<Works()> run;
    /// Its key in the `Recall`; empty if it always runs.
    std::string remembered_as;
  };

  // `key` names the job, and so chooses its shard, whatever else the repository holds.
  void add(const std::string& key, std::function<Works()> job, std::string_view variant = {}) {
    if (how_.shard.owns(key)) jobs_.push_back({job_count_, std::move(job), memory_key(key, variant)});
    ++job_count_;
    plan_ = plan_ * 31 + stable_hash(key);
  }

  // Two jobs may have one key. Those of the files and the configuration only repeat what the analysis holds.
  std::string memory_key(const std::string& key, std::string_view variant) {
    if (how_.recall == nullptr || key == kFilesJob || key == kConfigurationJob) return {};
    return fmt::format("{} {} {}", key, variant, ++uses_of_key_[key]);
  }

  std::string key_of(std::string_view stage, const fs::path& path) const {
    return fmt::format("{} {}", stage, checks::stable_name(analysis_.workspace(), path));
  }

  void add(std::string_view stage, const workspace::Document& document, std::function<Works()> job,
           std::string_view variant = {}) {
    add(key_of(fmt::format("{} {}/{}", stage, doc::namespace_of(document.value), doc::name_of(document.value)),
               document.path),
        std::move(job), variant);
  }

  // The XRs that Flux builds are examples, so a shard cannot list the jobs without them.
  void build_flux() {
    std::optional<Recording> recording;
    if (how_.changes != nullptr || how_.recall != nullptr) flux_footprint_ = recording.emplace().footprint();
    if (checks::has_flux(scope_) && (!analysis_.workspace().xrds.empty() || how_.shard.owns(kFluxJob)))
      built_xrs_ = checks::built_xrs(deliveries_.emplace(analysis_), scope_);
    targets_ = checks::with_built_examples(analysis_.workspace(), scope_.targets, built_xrs_);
  }

  Works check_flux() const {
    if (!deliveries_) return {};
    Recording::note(flux_footprint_);
    Works works;
    for (checks::UnitWork& unit : checks::check_flux(*deliveries_, scope_)) {
      unit.work.is_unaffected = how_.changes != nullptr && unit.footprint && !how_.changes->affects(*unit.footprint);
      works.push_back(std::move(unit.work));
    }
    return works;
  }

  void add_format_jobs() {
    for (const fs::path& file : scope_.kcl_files) {
      add(key_of("format", file), [this, &file] {
        const bool fix =
            how_.fix && (how_.changes == nullptr || how_.changes->affects({{{Access::Kind::kRead, file}}}));
        return Works{checks::check_format(analysis_, file, fix)};
      });
    }
  }

  void add_code_jobs() {
    const std::vector<fs::path> modules = runnable_folders(analysis_.files(), scope_);
    for (const fs::path& module : modules)
      add(key_of("run", module), [this, module] { return Works{checks::run_module(analysis_, module)}; });
    for (const auto& loose : checks::loose_kcl(analysis_, scope_.kcl_files, modules))
      add(key_of("compile", loose.first),
          [this, loose] { return Works{checks::compile_loose_kcl(analysis_, loose.second)}; });
    for (std::size_t i = 0; i < targets_.size(); ++i)
      add(
          "render", *targets_[i].example, [this, i] { return check_target(i); }, is_built(targets_[i]) ? "built" : "");
    for (const auto& test : test_folders(scope_))
      add(key_of("test", test.first),
          [this, test] { return Works{checks::test_package(analysis_, test.second, test.first)}; });
    for (const checks::TestSuite& suite : checks::find_test_suites(analysis_, scope_))
      add(key_of("suite", suite.place), [this, suite] { return run_suite(suite); });
    for (const workspace::Document* composition : scope_.compositions)
      add("code", *composition,
          [this, composition] { return checks::check_composition_code(analysis_, reads_, *composition); });
  }

  bool is_built(const workspace::Target& target) const {
    return std::any_of(built_xrs_.begin(), built_xrs_.end(),
                       [&](const workspace::Document& xr) { return &xr == target.example; });
  }

  Works check_target(std::size_t index) const {
    const workspace::Target& target = targets_[index];
    if (is_built(target)) Recording::note(flux_footprint_);
    checks::CheckedRender checked = checks::check_example(analysis_, reads_, target);
    Works works;
    works.push_back(std::move(checked.renders));
    works.push_back(std::move(checked.reads));
    if (snapshots_) works.push_back(snapshots_->check(index, checked.tree));
    return works;
  }

  Works run_suite(const checks::TestSuite& suite) const {
    Work work;
    const checks::TestOptions options{.allow_hooks = how_.allow_hooks, .check_schemas = true};
    for (checks::TestResult& test : checks::run_test_suite(analysis_, scope_, suite, options))
      work.outcomes.push_back(std::move(test.outcome));
    return {std::move(work)};
  }

  void add_made_up_jobs() {
    std::set<const workspace::Document*> with_example;
    for (const workspace::Target& target : targets_) with_example.insert(target.composition);
    for (const checks::BuiltXr& xr : built_xrs_) {
      for (const auto& [written, built] : xr.compositions) with_example.insert(written);
    }
    for (const workspace::Document* composition : scope_.compositions) {
      if (with_example.contains(composition)) continue;
      add("example", *composition, [this, composition] {
        checks::MadeUpCheck made = checks::check_without_example(analysis_, reads_, *composition);
        if (!how_.save_examples.empty())
          made.work.add(CriterionId::kNone,
                        checks::save_example(analysis_, how_.save_examples, *composition, made.example));
        return Works{std::move(made.work)};
      });
    }
  }

  // A search uses every core itself.
  void explore() {
    for (const workspace::Document* composition : scope_.compositions) {
      add("explore", *composition,
          [this, composition] { return explore_changes(analysis_, scope_, *composition, *how_.changes); });
      run_jobs();
    }
  }

  void deal_with_stale_snapshots() {
    if (!how_.snapshots.update) return add("snapshots", [this] { return Works{snapshots_->report_stale()}; });
    if (how_.shard.count > 1 || evidence_.facts.contains(checks::kSnapshotNotRendered)) return;
    for (const fs::path& file : snapshots_->stale_files()) analysis_.files().remove(file);
  }

  Works run_job(const Job& job) const {
    if (how_.changes == nullptr) return job.run();
    const Recording recording;
    Works works = job.run();
    const bool is_affected = how_.changes->affects(*recording.footprint());
    for (Work& work : works) work.is_unaffected |= !is_affected;
    return works;
  }

  void settle(Work& work) {
    for (checks::Outcome& outcome : work.outcomes) {
      checks::accept_unchecked(analysis_.workspace().config, analysis_.sources(), outcome);
      ledger_.settle(outcome.findings);
    }
    for (checks::Claim& claim : work.claims) {
      report::Findings one = {std::move(claim.finding)};
      // Few become findings, so they are masked only if they are to be written down.
      if (how_.is_recorded) {
        ledger_.settle(one);
      } else {
        ledger_.waive(one);
      }
      claim.finding = std::move(one.front());
    }
  }

  void keep(Work work, std::size_t position) {
    work.position = position;
    evidence_.facts.merge(work.shows);
    if (!work.outcomes.empty() || !work.kcl_versions.empty()) evidence_.works.push_back(std::move(work));
  }

  void run_jobs() {
    std::mutex ledger_mutex;
    const auto run_and_settle = [&](const Job& job) {
      Works works = run_job(job);
      // Masking takes time, so it goes on while other jobs run.
      const std::lock_guard lock(ledger_mutex);
      for (Work& work : works) settle(work);
      return works;
    };
    std::vector<Works> all = parallel_map(jobs_, [&](const Job& job) {
      if (how_.stop.stop_requested()) throw Stopped();
      if (job.remembered_as.empty()) return run_and_settle(job);
      if (std::optional<Works> known = how_.recall->find(job.remembered_as)) return *std::move(known);
      const Recording recording;
      Works works = run_and_settle(job);
      how_.recall->keep(job.remembered_as, *recording.footprint(), works);
      return works;
    });
    for (std::size_t i = 0; i < all.size(); ++i) {
      for (Work& work : all[i]) keep(std::move(work), jobs_[i].position);
    }
    jobs_.clear();
  }

  void describe_run() {
    evidence_.plan = fmt::format("{} jobs, {:016x}", job_count_, plan_);
    evidence_.examples = targets_.size();
    if (how_.changes != nullptr) evidence_.changed_since = how_.changes->base().name();
    evidence_.skipped = list_skipped(scope_, analysis_.sources());
    std::vector<std::string>& remarks = evidence_.remarks;
    if (!scope_.crossplane_objects.empty()) remarks.push_back(analysis_.crossplane().remark);
    if (std::string remark = analysis_.catalog().version_remark(); !remark.empty())
      remarks.push_back(std::move(remark));
    remarks.insert(remarks.end(), analysis_.auditor().remarks().begin(), analysis_.auditor().remarks().end());
    if (evidence_.skipped.empty()) return;
    remarks.push_back(fmt::format(
        "Passed over: {} of goldens, assertions, patches, templates or invalid fixtures (`skipped` in the JSON).",
        count_of(evidence_.skipped.size(), "document")));
  }

  const analysis::Analysis& analysis_;
  const workspace::Scope& scope_;
  const Gathering& how_;
  report::Ledger ledger_;
  checks::ReadIndex reads_{analysis_};
  std::optional<checks::Deliveries> deliveries_;
  std::vector<checks::BuiltXr> built_xrs_;
  std::shared_ptr<const Footprint> flux_footprint_;
  std::vector<workspace::Target> targets_;
  std::optional<checks::Snapshots> snapshots_;
  std::vector<Job> jobs_;  ///< Those of this shard that have not run yet.
  std::size_t job_count_ = 0;
  std::map<std::string, int> uses_of_key_;
  std::uint64_t plan_ = 0;
  Evidence evidence_;
};

}  // namespace

Evidence gather(const analysis::Analysis& analysis, const workspace::Scope& scope, const Gathering& how) {
  return Gatherer(analysis, scope, how).gather();
}

}  // namespace crosscheck::validate
