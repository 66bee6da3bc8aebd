#include "compose/binder.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/file_system.h"
#include "base/text.h"
#include "compose/objects/go_values.h"
#include "compose/repository.h"
#include "compose/resources_mode.h"
#include "doc/object.h"

namespace crosscheck::compose {
namespace {

constexpr Release kEmbeddedKclRelease{0, 12, 1};
constexpr Release kEmbeddedKclReleaseOfUp{0, 11, 2};
/// Where a project's tool puts an embedded function's folder.
constexpr std::string_view kEmbeddedCodePath = "/src";

doc::Value declared_function(const std::vector<doc::Value>& functions, std::string_view name) {
  for (const doc::Value& function : functions) {
    if (doc::name_of(function) == name) return function;
  }
  return {};
}

Error undeclared_function(const doc::Value& name, const std::vector<doc::Value>& functions) {
  std::vector<std::string> names;
  names.reserve(functions.size());
  for (const doc::Value& function : functions) names.push_back(doc::name_of(function));
  return Error(fmt::format("unknown Function {} - does it exist in your Functions file?", go_quote(name.str())),
               name.place(), did_you_mean(name.str(), names));
}

// Functions do not look at the `apiVersion` of their input, so one that has a slip in it works.
const Builtin* builtin_suggested_by(std::string_view name, const doc::Value& input) {
  if (input.is_null()) return name.ends_with("auto-ready") ? &kAutoReady : nullptr;
  const auto* const named = std::find_if(kBuiltins.begin(), kBuiltins.end(),
                                         [&](const Builtin* builtin) { return name.ends_with(builtin->name); });
  return named == kBuiltins.end() ? nullptr : *named;
}

bool is_published_upstream(std::string_view package) {
  const std::vector<std::string_view> segments = split(package, '/');
  return segments.size() < 2 ||
         is_any_of(segments[segments.size() - 2], {"crossplane-contrib", "crossplane", "upbound"});
}

bool has_foreign_input(const doc::Value& input) {
  const std::string_view group = doc::group_of(doc::api_version_of(input));
  return has_substring(group, ".") && builtin_for_input(input) == nullptr && !group.ends_with("crossplane.io") &&
         !group.ends_with("kcl.dev");
}

// A path on a function's own file system is looked for from the composition's folder, from the root, and as written.
fs::path find_in_repository(const FileSystem& files, const fs::path& written, const fs::path& folder,
                            const fs::path& root) {
  const fs::path relative = written.relative_path();
  for (const fs::path& candidate : {folder / written, folder / relative, root / relative, written}) {
    if (files.exists(candidate)) return normal_path(candidate);
  }
  // An absolute path is most likely the image's, so that its absence here is no refusal.
  if (written.is_relative()) files.require(folder / written);
  return {};
}

}  // namespace

Binder::Binder(Sources& sources, const fs::path& root, SourceHook local_source, const Repository* repository)
    : sources_(sources), root_(normal_path(root)), local_source_(std::move(local_source)), repository_(repository) {}

void Binder::choose_function(const doc::Value& step, const doc::Value& composition,
                             const std::vector<doc::Value>& functions, BoundStep& bound) const {
  const doc::Value& name = step["functionRef"]["name"];
  const std::string& package = bound.declared["spec"]["package"].str();
  const fs::path& folder = bound.composition_folder;
  const auto find_source = [&]() -> std::optional<FunctionSource> {
    if (repository_ == nullptr) return std::nullopt;
    return find_function_source(sources_, repository_->objects("Function", kPackageMetadataGroup, folder), name.str(),
                                bound.declared);
  };
  bound.builtin = builtin_for_package(package);
  // It is most likely a mirror's copy, but a team's own function may have the same name.
  if (bound.builtin != nullptr && !is_published_upstream(package)) {
    bound.source = find_source();
    if (bound.source || has_foreign_input(step["input"])) {
      bound.builtin = nullptr;
      return;
    }
  }
  if (bound.builtin != nullptr) {
    bound.pin = Pin(*bound.builtin, bound.declared);
    return;
  }
  const Project& project = projects_.get(folder.native(), [&] { return Project::find(sources_, folder, root_); });
  if (EmbeddedFunction function = project.find_function(sources_.files(), name.str()); !function.name.empty()) {
    bound.builtin = function.builtin;
    if (bound.builtin == &kKcl)
      bound.pin = Pin(kKcl, project.is_upbound() ? kEmbeddedKclReleaseOfUp : kEmbeddedKclRelease);
    if (bound.builtin != nullptr) bound.code.place = function.folder;
    if (bound.builtin == nullptr && function.obstacle.empty())
      bound.source = function_source_in(sources_.files(), function.folder);
    bound.embedded = std::move(function);
    return;
  }
  const bool is_unknown = bound.declared.is_map() || (functions.empty() && builtin_for_input(step["input"]) == nullptr);
  if (is_unknown) bound.source = find_source();
  if (bound.source) return;
  if (bound.declared.is_map()) return;
  if (!functions.empty() && !is_resources_mode(composition)) throw undeclared_function(name, functions);
  bound.builtin = builtin_for_input(step["input"]);
  if (bound.builtin != nullptr) return;
  bound.builtin = builtin_suggested_by(name.str(), step["input"]);
  bound.is_assumed = bound.builtin != nullptr;
}

Binder::Located Binder::locate(const std::string& source, const Builtin& language,
                               const fs::path& composition_folder) const {
  const std::string remedy = "map it to a folder under `sources` in crosscheck.yaml";
  const FileSystem& files = sources_.files();
  try {
    const LocalSource local = local_source_ ? local_source_(source) : LocalSource{};
    if (!local.problem.empty()) return {.problem = Unchecked(local.problem, {}, remedy)};
    if (local.module) {
      files.require(local.module->folder);
      return {local.module->folder, local.module};
    }
    const bool is_kcl = &language == &kKcl;
    if (is_kcl && !source.starts_with('/') && !source.starts_with('.')) return {};
    if (fs::path found = find_in_repository(files, source, composition_folder, root_); !found.empty()) {
      files.require(found);
      return {std::move(found)};
    }
    return {.problem = Unchecked(fmt::format("{} is a {} in the function's image, and is not in this repository",
                                             source, is_kcl ? "path" : "folder"),
                                 {}, remedy)};
  } catch (const Error& error) {
    return {.problem = Unchecked(error.what(), {}, error.fix)};
  }
}

void Binder::find_mounted_code(BoundStep& bound) const {
  StepCode& code = bound.code;
  if (repository_ == nullptr || code.language != &kGoTemplating) return;
  const doc::Value& path = code.source.place;
  const std::string key = fmt::format("{}:{} {}:{} {}", path.place().file, path.place().offset,
                                      bound.declared.place().file, bound.declared.place().offset, path.str());
  const std::optional<MountedFiles>& mounted = mounts_.get(key, [&] {
    return find_mounted_files(sources_, *repository_, bound.declared, path, bound.composition_folder / "-");
  });
  if (!mounted || (mounted->is_elsewhere && !code.problem)) return;
  code.place.clear();
  code.mounted = mounted->files;
  code.fault = mounted->fault;
  code.problem = mounted->problem;
}

void Binder::find_code(const doc::Value& input, BoundStep& bound) const {
  const Builtin* language = bound.builtin != nullptr ? bound.builtin : builtin_for_input(input);
  if (language == nullptr || language->source_of == nullptr) return;
  StepCode& code = bound.code;
  code.language = language;
  code.source = language->source_of(input);
  // An embedded function's own code runs only if the input names no other.
  if (code.is_inline() || (language == &kGoTemplating && !input["source"].str().empty())) code.place.clear();
  const std::string source(trim(code.source.place.str()));
  if (source.empty()) return;
  if (const fs::path inside = fs::path(source).lexically_normal();
      bound.embedded && is_under(inside, kEmbeddedCodePath)) {
    const fs::path place = normal_path(bound.embedded->folder / inside.lexically_relative(kEmbeddedCodePath));
    if (sources_.files().exists(place)) {
      code.place = place;
      return;
    }
  }
  const Located& located =
      places_.get(fmt::format("{}\n{}\n{}", language->name, bound.composition_folder.native(), source),
                  [&] { return locate(source, *language, bound.composition_folder); });
  code.place = located.place;
  code.stand_in = located.stand_in;
  code.problem = located.problem;
  if (code.problem) code.problem->origin = code.source.place.place();
  if (!code.stand_in) find_mounted_code(bound);
}

BoundStep Binder::bind(const doc::Value& step, const doc::Value& composition,
                       const std::vector<doc::Value>& functions) const {
  const Origin written = sources_.outermost(composition.origin());
  BoundStep bound{.origin = step.place(),
                  .composition_folder = written ? sources_.path(written.file).parent_path() : root_,
                  .declared = declared_function(functions, step["functionRef"]["name"].str())};
  try {
    choose_function(step, composition, functions, bound);
  } catch (const Error& error) {
    bound.fault = error;
  }
  find_code(step["input"], bound);
  return bound;
}

BoundComposition Binder::bind(const doc::Value& composition, const std::vector<doc::Value>& functions) const {
  BoundComposition steps;
  for (const doc::Value& step : composition["spec"]["pipeline"].items())
    steps.push_back(bind(step, composition, functions));
  return steps;
}

std::optional<LocalModule> Binder::local_dependency(std::string_view source) const {
  const std::optional<OciSource> oci = parse_oci_source(source);
  if (!oci || !local_source_) return std::nullopt;
  std::optional<LocalModule> module = local_source_(source).module;
  return module && module->name == oci->name ? module : std::nullopt;
}

}  // namespace crosscheck::compose
