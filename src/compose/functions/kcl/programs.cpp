#include "compose/functions/kcl/programs.h"

#include <fmt/core.h>

#include "base/file_system.h"
#include "base/text.h"
#include "compose/functions/common.h"
#include "compose/objects/findings.h"
#include "doc/json.h"
#include "doc/object.h"
#include "kcl/program/generated.h"
#include "kcl/program/loader.h"
#include "kcl/settings.h"

namespace crosscheck::compose {
namespace {

const report::Rule kLocalModuleRule(
    {.id = "render/local-module",
     .criterion = report::CriterionId::kRender,
     .meaning = "A module in the repository ran in place of the published one that the composition names.",
     .fix = "Nothing. Publish the module before the change is deployed."});

kcl::ResolverOptions resolver_options(const Binder& binder, const ProjectModels* models,
                                      const RendererOptions& options) {
  kcl::ResolverOptions resolver{.offline = options.offline, .sources = kcl::SourceMap(options.dependency_folders)};
  resolver.find_local = [&binder](const kcl::PackageSource& source) -> std::optional<fs::path> {
    const std::optional<LocalModule> module = binder.local_dependency(source.text());
    return module ? std::optional(module->folder) : std::nullopt;
  };
  if (models != nullptr) resolver.stand_in = std::bind_front(&ProjectModels::stand_in, models);
  resolver.report_to(options.on_notice);
  return resolver;
}

kcl::FetchSettings fetch_settings(const Request& request) {
  const doc::Value& written = request.input["spec"]["credentials"];
  const std::string& insecure = doc::annotations_of(request.input)["krm.kcl.dev/allow-insecure-source"].str();
  kcl::FetchSettings settings{.credentials_url = written["url"].str(),
                              .username = written["username"].str(),
                              .password = written["password"].str(),
                              .allow_plain_http = !insecure.empty() && !equal_ignoring_case(insecure, "false")};
  const auto secret = request.credentials.find("kcl-registry");
  if (secret == request.credentials.end() || !secret->second.contains("password")) return settings;
  for (const auto& [key, value] : secret->second) {
    if (key == "url") settings.credentials_url = value;
    if (key == "username") settings.username = value;
    if (key == "password") settings.password = value;
  }
  return settings;
}

std::string_view without_v(std::string_view version) { return version.substr(version.starts_with('v') ? 1 : 0); }

void note_local_module(const std::string& source, const LocalModule& module, const fs::path& root, Origin origin,
                       report::Findings& notes) {
  const std::string folder = display_path(module.folder);
  notes.push_back(make_finding(kLocalModuleRule, report::Severity::kNote,
                               fmt::format("used the local module {} in place of {}", folder, source), origin));
  const auto oci = parse_oci_source(source);
  if (!oci || oci->tag.empty() || module.version.empty() || without_v(oci->tag) == without_v(module.version)) return;
  // A folder elsewhere was chosen as a stand-in, and its version is not this repository's to keep in step.
  const auto severity = is_under(module.folder, root) ? report::Severity::kError : report::Severity::kWarning;
  report::Finding& mismatch = notes.emplace_back(make_finding(
      kTagMismatchRule, severity,
      fmt::format("{} is pinned to {}, but {}/kcl.mod says {}: the cluster will not run the code that was checked",
                  oci->name, oci->tag, folder, module.version),
      origin, fmt::format("publish the module and pin {}", module.version)));
  if (module.version_origin) mismatch.related.push_back({module.version_origin, "the local version"});
}

/// The files that `kcl run` would take from a module.
std::vector<fs::path> entries_of(const fs::path& folder, const kcl::ModFile& mod) {
  std::vector<fs::path> entries;
  entries.reserve(mod.profile.entries.size());
  for (const std::string& entry : mod.profile.entries)
    entries.push_back(folder / replace_all(entry, "${KCL_MOD}/", ""));
  if (entries.empty()) entries.push_back(folder);
  return entries;
}

}  // namespace

KclPrograms::KclPrograms(const kcl::Engine& engine, const Binder& binder, const RendererOptions& options)
    : engine_(engine),
      binder_(binder),
      root_(normal_path(options.root)),
      models_(options.repository == nullptr
                  ? nullptr
                  : std::make_unique<ProjectModels>(engine.sources(), root_, *options.repository)),
      resolver_(engine.sources().files(), resolver_options(binder, models_.get(), options)) {}

void KclPrograms::note_local_dependencies(const std::vector<kcl::Dependency>& dependencies, Origin origin,
                                          report::Findings& notes) const {
  for (const kcl::Dependency& dependency : dependencies) {
    if (const auto module = binder_.local_dependency(dependency.source.text())) {
      note_local_module(dependency.source.text(), *module, root_, origin, notes);
    }
  }
}

fs::path KclPrograms::obtain(const BoundStep& step, const kcl::FetchSettings& settings, report::Findings& notes) {
  const StepCode& code = step.code;
  const doc::Value& source = code.source.place;
  if (source.is_null()) return code.place;
  const std::string text(trim(source.str()));
  const kcl::PackageSource parsed = kcl::parse_function_source(text).value_or(kcl::PackageSource{});
  if (code.problem) throw Unchecked(*code.problem);
  const bool is_path = parsed.kind == kcl::PackageSource::Kind::kPath;
  if (code.stand_in) note_local_module(is_path ? text : parsed.text(), *code.stand_in, root_, source.place(), notes);
  if (!code.place.empty()) return code.place;
  const kcl::LocatedPackage fetched = resolver_.fetch(parsed, step.composition_folder, settings);
  if (fetched.folder.empty()) throw Unchecked(fetched.problem, source.place(), fetched.remedy);
  return fetched.folder;
}

void KclPrograms::compile(const Request& request, const BoundStep& step, kcl::Version version, KclProgram& program) {
  const doc::Value& spec = request.input["spec"];
  const doc::Value& source = spec["source"];
  if (!spec["config"]["settings"].empty()) {
    throw Unchecked("`config.settings` names files in the function's image", spec["config"]["settings"].place(),
                    "pass the values as `params`, or run the real function with --function");
  }
  kcl::CompileRequest compile{.version = version, .overrides = spec["config"]["overrides"].strings()};
  kcl::ModuleDependencies dependencies{.extra_base = step.composition_folder, .settings = fetch_settings(request)};
  dependencies.extra =
      in_context({}, spec["dependencies"].place(), [&] { return kcl::parse_dependencies(spec["dependencies"].str()); });
  note_local_dependencies(dependencies.extra, spec["dependencies"].place(), program.notes);

  if (step.code.is_inline()) {
    compile.inline_sources = {engine_.sources().add_embedded("prog.k", source.str(), source.origin())};
  } else {
    const FileSystem& files = engine_.sources().files();
    const fs::path place = obtain(step, dependencies.settings, program.notes);
    const bool is_folder = files.is_folder(place);
    program.folder = is_folder ? place : place.parent_path();
    dependencies.module = program.folder;
    const kcl::ModFile mod =
        files.exists(program.folder / "kcl.mod") ? kcl::read_mod_file(files, program.folder) : kcl::ModFile{};
    compile.inputs = is_folder ? entries_of(place, mod) : std::vector{place};
    note_local_dependencies(mod.dependencies, source.place(), program.notes);
  }
  for (const std::string& argument : spec["config"]["arguments"].strings()) {
    program.arguments.push_back(kcl::parse_option(engine_.sources(), argument));
  }
  compile.packages = resolver_.locator(std::move(dependencies));
  kcl::CompileResult compiled = engine_.compile(compile);
  for (const report::Finding& finding : compiled.findings) {
    if (finding.is(kcl::kMissingDependencyRule) || finding.is(kcl::kUncertainModelRule))
      throw Unchecked(finding.message, finding.origin, finding.fix);
  }
  program.module = std::move(compiled.module);
  program.errors = std::move(compiled.findings);
}

const KclProgram& KclPrograms::get(const Request& request, const BoundStep& step, kcl::Version version) {
  const doc::Value& spec = request.input["spec"];
  // The place is part of the key, because findings point at the step that asked.
  const std::string key =
      fmt::format("{} {}:{} {} {} {} {}\n{}", kcl::to_string(version), step.origin.file, step.origin.offset,
                  step.code.place.string(), step.composition_folder.string(), doc::to_json(spec["dependencies"]),
                  doc::to_json(spec["config"]), spec["source"].str());
  return programs_.get(key, [&] {
    KclProgram program;
    try {
      compile(request, step, version, program);
    } catch (const Unchecked& reason) {
      program.unchecked = reason;
    } catch (const Refusal& refusal) {
      program.unchecked = Unchecked(refusal.what(), spec["source"].place(), refusal.fix);
    } catch (const Error& error) {
      program.errors = {report::finding_from(error, kFatalRule)};
    }
    return program;
  });
}

}  // namespace crosscheck::compose
