#include "checks/modules.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/file_system.h"
#include "base/text.h"
#include "checks/facts.h"
#include "checks/format.h"
#include "kcl/lint/lint.h"
#include "kcl/program/paths.h"
#include "kcl/settings.h"
#include "kcl/syntax/walk.h"
#include "kcl/testing.h"

namespace crosscheck::checks {
namespace {

const report::Rule kNeedsSettingsRule(
    {.id = "kcl/needs-settings",
     .criterion = report::CriterionId::kRun,
     .meaning =
         "The module reads `option()` values and has no settings file to supply them, so it could not be run alone.",
     .fix = "Add a `settings-example.yaml` to the module."});

// `settings-example.yaml` first, since that is the one that tests are written for.
std::vector<fs::path> settings_files_in(const analysis::Analysis& analysis, const fs::path& folder) {
  std::vector<fs::path> files = analysis.files().files_in(
      folder, [](const fs::path& name) { return is_yaml_path(name) && name.native().starts_with("settings"); });
  std::stable_partition(files.begin(), files.end(),
                        [](const fs::path& file) { return file.stem() == "settings-example"; });
  return files;
}

// Each as the list that `-Y` would give. The empty list stands for `kcl.yaml`, if there is one.
std::vector<std::vector<fs::path>> settings_choices(const analysis::Analysis& analysis, const fs::path& folder) {
  std::vector<std::vector<fs::path>> choices;
  for (const fs::path& file : settings_files_in(analysis, folder)) {
    const std::string_view text = analysis.sources().text(analysis.sources().load(file));
    const bool is_for_kcl = file.stem() == "settings-example" || has_substring(text, "kcl_options") ||
                            has_substring(text, "kcl_cli_configs");
    if (is_for_kcl) choices.push_back({file});
  }
  if (choices.empty()) choices.emplace_back();
  return choices;
}

kcl::Settings settings_in(const analysis::Analysis& analysis, const fs::path& folder,
                          const std::vector<fs::path>& files) {
  kcl::Settings settings = kcl::load_package_settings(analysis.sources(), folder, files);
  settings.run.work_dir = folder;
  return settings;
}

std::vector<const kcl::ast::Module*> files_of(const kcl::Package& package) {
  std::vector<const kcl::ast::Module*> files;
  files.reserve(package.files.size());
  for (const kcl::ProgramFile& file : package.files) files.push_back(file.module);
  return files;
}

bool reads_options(const kcl::Program& program) {
  bool found = false;
  const auto look = [&](const kcl::ast::Node& node) {
    const auto* name = node.try_as<kcl::ast::Identifier>();
    found = found || (name != nullptr && name->names.size() == 1 && name->names[0].text == "option");
    return !found;
  };
  for (const kcl::Package& package : program.packages) {
    for (const kcl::ast::Module* file : files_of(package)) kcl::ast::walk(*file, look);
  }
  return found;
}

report::Findings lint_program(const kcl::Program& program, const Sources& sources) {
  report::Findings findings;
  for (const kcl::Package& package : program.packages) {
    if (!package.external) report::append(findings, kcl::lint_code(files_of(package)));
  }
  std::erase_if(findings, [&](const report::Finding& finding) {
    return finding.origin && is_generated(sources.text(finding.origin.file));
  });
  return findings;
}

void add_compile_failure(Work& work, report::CriterionId criterion, report::Findings findings,
                         bool dependency_missing) {
  if (!dependency_missing) return work.add(criterion, std::move(findings));
  for (report::Finding& finding : findings) finding.severity = report::Severity::kWarning;
  work.add_unchecked(criterion, std::move(findings));
}

report::Finding not_read(const Refusal& refusal) {
  report::Finding finding = report::finding_from(refusal, workspace::kUnreadableRule);
  finding.severity = report::Severity::kWarning;
  return finding;
}

report::Finding needs_settings(const fs::path& folder, const report::Finding& error) {
  return {.rules = {kNeedsSettingsRule},
          .severity = report::Severity::kWarning,
          .message = fmt::format("the module in {} reads options that nothing gives it, so it stopped here: {}",
                                 display_path(folder), error.message),
          .origin = error.origin,
          .fix = "add a settings-example.yaml with `kcl_options`, or an example XR that renders it"};
}

// Some folders hold several programs, each pasted into a composition or run by name, and never run as one.
std::optional<report::Finding> as_separate_programs(const analysis::Analysis& analysis, const fs::path& folder) {
  const std::vector<fs::path> files = analysis.files().files_in(folder, kcl::is_code_file);
  if (files.size() < 2) return std::nullopt;
  kcl::CompileRequest request = analysis.compile_request_for(folder);
  for (const fs::path& file : files) {
    request.inputs = {file};
    if (!analysis.engine().compile(request).module) return std::nullopt;
  }
  return report::Finding{
      .rules = {kNeedsSettingsRule},
      .severity = report::Severity::kWarning,
      .message = fmt::format("the files in {} compile one by one but not together, so they were not run",
                             display_path(folder)),
      .origin = {analysis.sources().load(files[0]), 0},
      .fix = "name the files to run under `kcl_cli_configs` in a settings-example.yaml"};
}

void run_with(const analysis::Analysis& analysis, const fs::path& folder, const std::vector<fs::path>& settings_files,
              Work& work) {
  kcl::Settings settings = settings_in(analysis, folder, settings_files);
  if (settings.files.empty() && analysis.files().files_in(folder, kcl::is_code_file).empty())
    return;  // a library of subpackages
  kcl::CompileRequest request = analysis.compile_request_for(folder);
  request.inputs = settings.files.empty() ? std::vector{folder} : settings.files;
  request.overrides = settings.overrides;
  work.kcl_versions.insert(request.version);
  kcl::CompileResult compiled = analysis.engine().compile(request);
  if (!compiled.module && settings_files.empty() && settings.files.empty()) {
    if (std::optional<report::Finding> note = as_separate_programs(analysis, folder))
      return work.add_unchecked(report::CriterionId::kRun, {*std::move(note)});
  }
  if (!compiled.module)
    return add_compile_failure(work, report::CriterionId::kRun, std::move(compiled.findings),
                               compiled.dependency_missing);

  if (work.outcomes.empty())
    work.add(report::CriterionId::kCode, lint_program(compiled.module->program(), analysis.sources()));
  const kcl::RunResult result = compiled.module->run(settings.run);
  if (!result.error) return work.add(report::CriterionId::kRun);
  // A model of an unpinned provider refused a value, so the run is neither right nor wrong.
  if (!report::is_failure(*result.error)) return work.add_unchecked(report::CriterionId::kRun, {*result.error});
  if (settings.run.options.empty() && reads_options(compiled.module->program())) {
    return work.add_unchecked(report::CriterionId::kRun, {needs_settings(folder, *result.error)});
  }
  report::Finding error = *result.error;
  for (const fs::path& file : settings_files)
    error.related.push_back({{analysis.sources().load(file), 0}, "run with these settings"});
  work.add(report::CriterionId::kRun, {std::move(error)});
}

}  // namespace

Work run_module(const analysis::Analysis& analysis, const std::filesystem::path& folder) {
  Work work;
  try {
    for (const std::vector<fs::path>& files : settings_choices(analysis, folder))
      run_with(analysis, folder, files, work);
  } catch (const Refusal& refusal) {
    work.add_unchecked(report::CriterionId::kRun, {not_read(refusal)});
  } catch (const Error& error) {
    work.add(report::CriterionId::kRun, {report::finding_from(error, kcl::kSettingsRule)});
  }
  for (Outcome& outcome : work.outcomes) {
    if (outcome.findings.size() == 1 && outcome.findings[0].is(kNeedsSettingsRule))
      outcome.passes_if = module_ran(analysis.workspace(), folder);
  }
  return work;
}

Work test_package(const analysis::Analysis& analysis, const std::filesystem::path& module,
                  const std::filesystem::path& folder) {
  Work work;
  try {
    const bool has_own_settings =
        analysis.files().exists(folder / "kcl.yaml") || !settings_files_in(analysis, folder).empty();
    const fs::path& home = has_own_settings ? folder : module;
    const kcl::Settings settings = settings_in(analysis, home, settings_choices(analysis, home).front());
    kcl::TestReport tests =
        kcl::run_tests(analysis.engine(), folder, analysis.compile_request_for(module), {.run = settings.run});
    if (!tests.compile_findings.empty()) {
      add_compile_failure(work, report::CriterionId::kTests, std::move(tests.compile_findings),
                          tests.dependency_missing);
    }
    for (kcl::TestCaseResult& test : tests.cases) {
      if (test.error) {
        // The outermost frame of the stack is the test itself.
        const int line = analysis.sources().locate(test.origin).line;
        std::erase_if(test.error->related, [&](const Related& frame) {
          return frame.origin.file == test.origin.file && analysis.sources().locate(frame.origin).line == line;
        });
        test.error->related.push_back({test.origin, fmt::format("`{}` fails", test.name)});
      }
      work.add(report::CriterionId::kTests, test.error ? report::Findings{*test.error} : report::Findings());
    }
  } catch (const Refusal& refusal) {
    work.add_unchecked(report::CriterionId::kTests, {not_read(refusal)});
  } catch (const Error& error) {
    work.add(report::CriterionId::kTests, {report::finding_from(error, kcl::kSettingsRule)});
  }
  return work;
}

}  // namespace crosscheck::checks
