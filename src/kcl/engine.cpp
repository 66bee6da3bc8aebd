#include "kcl/engine.h"

#include <fmt/core.h>

#include <cstdint>
#include <map>
#include <utility>

#include "base/carryover.h"
#include "base/error.h"
#include "base/once_cache.h"
#include "kcl/check/check.h"
#include "kcl/optional_read.h"
#include "kcl/output/result.h"
#include "kcl/program/generated.h"
#include "kcl/program/loader.h"
#include "kcl/program/parse_cache.h"
#include "kcl/program/program.h"

namespace crosscheck::kcl {

namespace {

/// All of a compilation that does not depend on the revision that asked for it.
struct CheckedProgram {
  explicit CheckedProgram(Program loaded) : program(std::move(loaded)), findings(check_program(program)) {
    dependency_missing = attribute_type_errors(program, findings);
    if (findings.empty()) executable.emplace(program);
  }

  Program program;
  report::Findings findings;
  bool dependency_missing = false;
  std::optional<Executable> executable;
};

}  // namespace

struct Module::Parts {
  const FileSystem& files;
  const Program& program;
  const Executable& executable;
  std::shared_ptr<const void> owner;
};

struct Engine::Compiled {
  struct Outcome {
    CompileResult result;
    /// The key names syntax trees by address, so they must outlive it.
    std::shared_ptr<const void> trees;
  };
  OnceCache<Outcome> by_identity;
};

namespace {

/// Equal only for programs that check and run alike.
std::string identity_of(const Program& program) {
  std::string text = fmt::format("{}{}{}", to_string(program.version), '\0', program.root.native());
  for (const std::filesystem::path& folder : program.dependency_folders) text += '\0' + folder.native();
  for (const Package& package : program.packages) {
    text += fmt::format("{}{} {}", '\0', package.external, package.path);
    for (const ProgramFile& file : package.files) {
      text += fmt::format("{}{} {}", '\0', static_cast<const void*>(file.module), file.path.native());
      for (const Import& import : file.imports) text += fmt::format("{}{} {}", '\0', import.package, import.path);
    }
  }
  return text;
}

/// One slot for each set of files that makes a main package, which an edit of any file of the program empties.
Carryover::Key carryover_key(const Program& program, const std::string& identity, ParseCache& cache) {
  const Sources& sources = cache.sources();
  Carryover::Key key{.slot = fmt::format("program {}", to_string(program.version)), .item = identity};
  for (const Package& package : program.packages) {
    for (const ProgramFile& file : package.files) {
      if (file.module == nullptr) continue;
      const FileId holder = sources.outermost({file.id, 0}).file;
      if (&package == &program.main()) key.slot += '\0' + sources.name(holder);
      key.version += fmt::format("{} ", holder);
      // A tree that was rewritten is never asked for again.
      if (file.module != cache.parse(file.id, program.version).get()) key.version += identity;
    }
  }
  return key;
}

std::vector<Related> related_places(const std::vector<RelatedPlace>& places) {
  std::vector<Related> related;
  related.reserve(places.size());
  for (const RelatedPlace& place : places) related.push_back({place.origin, place.message});
  return related;
}

report::Finding runtime_finding(const Program& program, const EvaluationError& error) {
  report::Finding finding{.rules = {kRuntimeRule},
                          .message = error.message,
                          .origin = error.origin,
                          .fix = error.hint,
                          .repairs = optional_read_repairs(program, error),
                          .related = related_places(error.related)};
  finding.is_assertion = error.is_assertion;
  for (const StackFrame& frame : error.stack) {
    if (!frame.call_site || frame.call_site == error.origin) continue;
    finding.related.push_back({frame.call_site, fmt::format("in `{}`, called here", frame.name)});
  }
  return finding;
}

report::Findings side_findings(const Evaluation& evaluation) {
  report::Findings findings;
  for (const ReplayFault& fault : evaluation.replay_faults) {
    findings.push_back({.rules = {kReplayRule},
                        .message = fault.message,
                        .origin = fault.origin,
                        .fix = fault.fix,
                        .related = related_places(fault.related)});
  }
  for (const RelatedPlace& warning : evaluation.warnings) {
    findings.push_back({.rules = {kDeprecatedRule},
                        .severity = report::Severity::kWarning,
                        .message = warning.message,
                        .origin = warning.origin});
  }
  return findings;
}

std::vector<Branch> coverage_of(const Executable& executable, const Evaluation& evaluation) {
  std::map<std::pair<FileId, std::uint32_t>, BranchCount> counts;
  for (const BranchCount& count : evaluation.branches) counts[{count.origin.file, count.origin.offset}] = count;
  std::vector<Branch> branches;
  for (const BranchPoint& point : executable.branch_points()) {
    const BranchCount& count = counts[{point.origin.file, point.origin.offset}];
    branches.push_back({point.origin, true, count.taken > 0});
    branches.push_back({point.origin, false, count.not_taken > 0});
  }
  return branches;
}

std::string result_text(const Evaluation& evaluation, const ResultOptions& options, OutputFormat format) {
  switch (format) {
    case OutputFormat::kJson:
      return result_json(evaluation, options);
    case OutputFormat::kToml:
      return result_toml(evaluation, options);
    case OutputFormat::kXml:
      return result_xml(evaluation, options);
    case OutputFormat::kYaml:
      break;
  }
  return result_yaml(evaluation, options);
}

EvaluateOptions evaluate_options(const Program& program, const FileSystem& files, const RunOptions& options) {
  EvaluateOptions result;
  result.options = options.options;
  result.settings.sandbox = options.sandbox;
  result.settings.sandbox.files = &files;
  result.settings.plan.sort_keys = options.sort_keys;
  result.settings.plan.disable_none = options.disable_none;
  result.settings.plan.show_hidden = options.show_hidden;
  result.settings.plan.include_schema_type_path = options.include_schema_type_path;
  result.settings.strict_range_check = options.strict_range_check;
  result.settings.debug = options.debug;
  result.settings.work_dir = options.work_dir.empty() ? program.root : options.work_dir;
  result.entry_point = options.entry_point;
  result.count_branches = options.record_coverage;
  result.explain_replays = options.find_replays;
  return result;
}

}  // namespace

Module::Module(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

Module::~Module() = default;

const Program& Module::program() const { return parts_->program; }

RunResult Module::run(const RunOptions& options) const {
  const EvaluateOptions settings = evaluate_options(parts_->program, parts_->files, options);
  Evaluation evaluation = evaluate(parts_->executable, settings);
  RunResult result;
  result.log = std::move(evaluation.log);
  result.prints = related_places(evaluation.prints);
  result.findings = side_findings(evaluation);
  if (options.record_coverage) result.coverage = coverage_of(parts_->executable, evaluation);
  for (report::Finding& finding : result.findings) point_at_users_code(parts_->program, finding);
  if (evaluation.error)
    attribute_error(parts_->program, result.error.emplace(runtime_finding(parts_->program, *evaluation.error)));
  if (evaluation.error || !options.entry_point.empty()) return result;

  const ResultOptions output{parts_->program.version, settings.settings.plan, options.path_selectors};
  try {
    if (options.format) {
      result.text = result_text(evaluation, output, *options.format);
    } else {
      result.documents = result_documents(evaluation, output);
      for (doc::Value& document : result.documents) point_at_users_code(parts_->program, document);
    }
  } catch (const Error& error) {
    attribute_error(parts_->program, result.error.emplace(report::finding_from(error, kRuntimeRule)));
  }
  return result;
}

Engine::Engine(Sources& sources)
    : sources_(sources), cache_(std::make_unique<ParseCache>(sources)), compiled_(std::make_unique<Compiled>()) {}

Engine::~Engine() = default;

CompileResult Engine::compile(const CompileRequest& request) const {
  LoadedProgram loaded = load_program(*cache_, request);
  if (!loaded.findings.empty()) {
    return {.findings = std::move(loaded.findings), .dependency_missing = loaded.dependency_missing};
  }
  const std::string identity = identity_of(loaded.program);
  const auto check_and_lower = [&] {
    const auto checked = carried<CheckedProgram>([&] { return carryover_key(loaded.program, identity, *cache_); },
                                                 [&] { return std::move(loaded.program); });
    Compiled::Outcome outcome{{.findings = checked->findings, .dependency_missing = checked->dependency_missing},
                              checked};
    if (checked->executable) {
      outcome.result.module = std::make_shared<Module>(std::make_unique<Module::Parts>(
          Module::Parts{sources_.files(), checked->program, *checked->executable, checked}));
    }
    return outcome;
  };
  return compiled_->by_identity.get(identity, check_and_lower).result;
}

}  // namespace crosscheck::kcl
