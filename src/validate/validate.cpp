#include "validate/validate.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/digest.h"
#include "base/files.h"
#include "base/parallel.h"
#include "base/saved_files.h"
#include "base/text.h"
#include "doc/object.h"
#include "report/waiver.h"
#include "validate/beyond_examples.h"
#include "validate/composition_code.h"
#include "validate/facts.h"
#include "validate/flux/flux_stage.h"
#include "validate/format_stage.h"
#include "validate/render_stage.h"
#include "validate/run_stage.h"
#include "workspace/layout.h"

namespace crosscheck::validate {
namespace {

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
std::vector<fs::path> runnable_folders(const workspace::Scope& scope) {
  std::set<fs::path> folders(scope.modules.begin(), scope.modules.end());
  std::set<fs::path> seen;
  for (const fs::path& file : scope.kcl_files) {
    const fs::path folder = file.parent_path();
    if (seen.insert(folder).second && !find_yaml_file(folder / "settings-example").empty()) folders.insert(folder);
  }
  return {folders.begin(), folders.end()};
}

Work report_omissions(const workspace::Scope& scope) {
  using Kind = workspace::Omission::Kind;
  Work work;
  for (const workspace::Omission* omission : scope.omissions) {
    if (omission->kind != Kind::kNotAnExample) {
      work.outcomes.push_back({Check::kFiles, omission->kind == Kind::kBroken, {omission->finding}});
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

/// Lists the jobs of the whole run, which every shard does alike, and runs those of one shard.
class Gatherer {
 public:
  Gatherer(const Session& session, const workspace::Scope& scope, const Run& run, Shard shard)
      : session_(session), scope_(scope), run_(run), shard_(shard) {}

  Evidence gather() && {
    // Rewriting must end before anything reads the files; checking need not.
    if (run_.fix) {
      add_format_jobs();
      run_jobs();
    }
    // The XRs that Flux builds are examples, so a shard cannot list the jobs without them.
    const bool needs_flux = !session_.workspace().xrds.empty() || shard_.owns(kFluxJob);
    FluxResult flux = needs_flux ? check_flux(session_, scope_) : FluxResult();
    targets_ = with_built_examples(session_.workspace(), scope_.targets, flux.built_xrs);

    add_code_jobs();
    if (!run_.fix) add_format_jobs();
    for (const workspace::Document* composition : scope_.compositions)
      add("example", *composition, [this, composition] { return report_missing_example(session_, *composition); });
    add(kFluxJob, [&flux] { return std::move(flux.work); });
    add("files", [this] { return report_omissions(scope_); });
    run_jobs();
    if (run_.changed_since != nullptr) explore();
    if (!run_.snapshots.folder.empty()) check_snapshots();
    add("configuration", [this] { return Work{.outcomes = {{Check::kNone, true, session_.auditor().warnings()}}}; });
    run_jobs();
    for (Work& note : name_unreached_branches(session_, evidence_.works)) {
      note.position = job_count_;
      keep(waived(std::move(note)));
    }
    describe_run();
    return std::move(evidence_);
  }

 private:
  static constexpr const char* kFluxJob = "flux";

  struct Job {
    std::size_t position;
    std::function<Work()> run;
  };

  // `key` names the job, and so chooses its shard, whatever else the repository holds.
  void add(const std::string& key, std::function<Work()> job) {
    if (shard_.owns(key)) jobs_.push_back({job_count_, std::move(job)});
    ++job_count_;
    plan_ = plan_ * 31 + stable_hash(key);
  }

  void add(std::string_view stage, const fs::path& path, std::function<Work()> job) {
    add(fmt::format("{} {}", stage, stable_name(session_.workspace(), path)), std::move(job));
  }

  void add(std::string_view stage, const workspace::Document& document, std::function<Work()> job) {
    add(fmt::format("{} {}/{}", stage, doc::namespace_of(document.value), doc::name_of(document.value)), document.path,
        std::move(job));
  }

  void add_format_jobs() {
    for (const fs::path& file : scope_.kcl_files)
      add("format", file, [this, &file] { return check_format(session_, file, run_.fix); });
  }

  void add_code_jobs() {
    for (const fs::path& module : runnable_folders(scope_))
      add("run", module, [this, module] { return run_module(session_, module); });
    for (const workspace::Target& target : targets_)
      add("render", *target.example, [this, &target] { return check_target(session_, target); });
    for (const auto& test : test_folders(scope_))
      add("test", test.first, [this, test] { return test_package(session_, test.second, test.first); });
    for (const workspace::Document* composition : scope_.compositions)
      add("code", *composition, [this, composition] { return check_composition_code(session_, *composition); });
  }

  // A search uses every core itself.
  void explore() {
    for (const workspace::Document* composition : scope_.compositions) {
      add("explore", *composition,
          [this, composition] { return explore_changes(session_, scope_, *composition, *run_.changed_since); });
      run_jobs();
    }
  }

  void check_snapshots() {
    const diff::Snapshots snapshots(session_, targets_, run_.snapshots);
    // In the shard of the render, which has compiled the code.
    for (std::size_t i = 0; i < targets_.size(); ++i)
      add("render", *targets_[i].example, [&snapshots, i] { return snapshots.check(i); });
    if (!run_.snapshots.update) add("snapshots", [&snapshots] { return snapshots.report_stale(); });
    run_jobs();
    if (!run_.snapshots.update || shard_.count > 1 || evidence_.facts.contains(kSnapshotNotRendered)) return;
    for (const fs::path& file : snapshots.stale_files()) fs::remove(file);
  }

  Work waived(Work work) const {
    for (Outcome& outcome : work.outcomes)
      report::apply_waivers(session_.workspace().config.waivers, outcome.findings, session_.sources());
    return work;
  }

  void keep(Work work) {
    evidence_.facts.merge(work.shows);
    if (!work.outcomes.empty() || !work.kcl_versions.empty()) evidence_.works.push_back(std::move(work));
  }

  void run_jobs() {
    std::vector<Work> works = parallel_map(jobs_, [this](const Job& job) { return waived(job.run()); });
    for (std::size_t i = 0; i < works.size(); ++i) {
      works[i].position = jobs_[i].position;
      keep(std::move(works[i]));
    }
    jobs_.clear();
  }

  void describe_run() {
    evidence_.plan = fmt::format("{} jobs, {:016x}", job_count_, plan_);
    evidence_.gates = policy::gates_of(session_.auditor().rules());
    evidence_.skipped = list_skipped(scope_, session_.sources());
    std::vector<std::string>& remarks = evidence_.remarks;
    if (std::string remark = session_.catalog().version_remark(); !remark.empty()) remarks.push_back(std::move(remark));
    remarks.insert(remarks.end(), session_.auditor().remarks().begin(), session_.auditor().remarks().end());
    if (evidence_.skipped.empty()) return;
    remarks.push_back(
        fmt::format("Not taken for examples: {} of goldens, assertions, patches or templates (`skipped` in the JSON).",
                    count_of(evidence_.skipped.size(), "document")));
  }

  const Session& session_;
  const workspace::Scope& scope_;
  const Run& run_;
  Shard shard_;
  std::vector<workspace::Target> targets_;
  std::vector<Job> jobs_;  ///< Those of this shard that have not run yet.
  std::size_t job_count_ = 0;
  std::uint64_t plan_ = 0;
  Evidence evidence_;
};

}  // namespace

Evidence gather(const Session& session, const workspace::Scope& scope, const Run& run, Shard shard) {
  if (scope.empty()) {
    throw Error(
        fmt::format("found no composition, example XR, KCL file or Flux Kustomization in {}", scope.path.string()), {},
        "run this in a Crossplane repository, or name one: `crosscheck validate PATH`");
  }
  return Gatherer(session, scope, run, shard).gather();
}

report::Report validate(const Session& session, const workspace::Scope& scope, const Run& run) {
  return judge(gather(session, scope, run), session.sources(), run.excuse);
}

}  // namespace crosscheck::validate
