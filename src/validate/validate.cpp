#include "validate/validate.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/files.h"
#include "base/parallel.h"
#include "base/text.h"
#include "validate/beyond_examples.h"
#include "validate/composition_code.h"
#include "validate/flux/flux_stage.h"
#include "validate/format_stage.h"
#include "validate/render_stage.h"
#include "validate/run_stage.h"
#include "workspace/layout.h"

namespace crosscheck::validate {
namespace {

using Job = std::function<Work()>;

std::vector<Work> run_jobs(const std::vector<Job>& jobs) {
  return parallel_map(jobs, [](const Job& job) { return job(); });
}

// Each folder with tests, and the module that it belongs to (itself, if there is none).
std::map<fs::path, fs::path> test_folders(const workspace::Scope& scope) {
  std::map<fs::path, fs::path> folders;
  for (const fs::path& file : scope.kcl_files) {
    if (!file.native().ends_with("_test.k")) continue;
    const auto holder = std::find_if(scope.modules.rbegin(), scope.modules.rend(),
                                     [&](const fs::path& module) { return workspace::is_under(file, module); });
    folders[file.parent_path()] = holder == scope.modules.rend() ? file.parent_path() : *holder;
  }
  return folders;
}

// A folder with no kcl.mod is run too if it has example settings.
std::vector<fs::path> runnable_folders(const workspace::Scope& scope) {
  std::set<fs::path> folders(scope.modules.begin(), scope.modules.end());
  std::set<fs::path> seen;
  for (const fs::path& file : scope.kcl_files) {
    std::error_code ignored;
    const fs::path folder = file.parent_path();
    if (seen.insert(folder).second && fs::exists(folder / "settings-example.yaml", ignored)) folders.insert(folder);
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

void list_skipped(const workspace::Scope& scope, const Sources& sources, report::Report& report) {
  doc::Value skipped = doc::Value::list();
  for (const workspace::Omission* omission : scope.omissions) {
    if (omission->kind != workspace::Omission::Kind::kNotAnExample) continue;
    const Location place = sources.locate(omission->finding.origin);
    skipped.push_back(
        doc::Value::map({{"file", place.path}, {"line", place.line}, {"reason", omission->finding.message}}));
  }
  if (!skipped.empty()) {
    report.remarks.push_back(
        fmt::format("Not taken for examples: {} of goldens, assertions, patches or templates (`skipped` in the JSON).",
                    count_of(skipped.size(), "document")));
  }
  report.extra.set("skipped", std::move(skipped));
}

// What only the renders can tell: which compositions and modules none of them reached.
void account_for_renders(const workspace::Scope& scope, const std::vector<fs::path>& modules,
                         std::vector<Work>& works) {
  std::set<fs::path> rendered_modules;
  std::set<const workspace::Document*> rendered_compositions;
  for (Work& work : works) {
    rendered_modules.merge(work.rendered_modules);
    rendered_compositions.merge(work.rendered_compositions);
  }
  for (std::size_t i = 0; i < modules.size(); ++i) {
    if (rendered_modules.contains(modules[i])) credit_rendered_module(works[i]);
  }
  for (const workspace::Document* composition : scope.compositions) {
    if (!rendered_compositions.contains(composition)) works.push_back(report_missing_example(*composition));
  }
}

}  // namespace

report::Report validate(const Session& session, const workspace::Scope& scope, const Run& run) {
  if (scope.empty()) {
    throw Error(
        fmt::format("found no composition, example XR, KCL file or Flux Kustomization in {}", scope.path.string()), {},
        "run this in a Crossplane repository, or name one: `crosscheck validate PATH`");
  }
  std::vector<Job> format_jobs;
  format_jobs.reserve(scope.kcl_files.size());
  for (const fs::path& file : scope.kcl_files)
    format_jobs.emplace_back([&] { return check_format(session, file, run.fix); });
  // Rewriting must end before anything reads the files; checking need not.
  std::vector<Work> formatted = run.fix ? run_jobs(std::exchange(format_jobs, {})) : std::vector<Work>();

  FluxResult flux = check_flux(session, scope);
  const std::vector<workspace::Target> targets =
      with_built_examples(session.workspace(), scope.targets, flux.built_xrs);
  const std::vector<fs::path> modules = runnable_folders(scope);
  const std::map<fs::path, fs::path> tests = test_folders(scope);
  std::vector<Job> jobs;
  jobs.reserve(modules.size());
  for (const fs::path& module : modules) jobs.emplace_back([&] { return run_module(session, module); });
  for (const workspace::Target& target : targets) jobs.emplace_back([&] { return check_target(session, target); });
  for (const auto& test : tests) jobs.emplace_back([&] { return test_package(session, test.second, test.first); });
  for (const workspace::Document* composition : scope.compositions) {
    jobs.emplace_back([&session, composition] { return check_composition_code(session, *composition); });
  }
  jobs.insert(jobs.end(), format_jobs.begin(), format_jobs.end());

  std::vector<Work> works = run_jobs(jobs);
  account_for_renders(scope, modules, works);
  std::move(formatted.begin(), formatted.end(), std::back_inserter(works));
  works.push_back(std::move(flux.work));
  works.push_back(report_omissions(scope));
  works.push_back(name_unreached_branches(session, works));
  if (run.changed_since != nullptr) works.push_back(explore_changes(session, scope, *run.changed_since, works));
  if (!run.snapshots.folder.empty()) works.push_back(diff::check_snapshots(session, targets, run.snapshots));
  report::Report report = judge(session, std::move(works), run.excuse);
  list_skipped(scope, session.sources(), report);
  return report;
}

}  // namespace crosscheck::validate
