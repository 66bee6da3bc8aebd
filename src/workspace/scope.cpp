#include "workspace/scope.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/file_system.h"
#include "base/text.h"
#include "doc/load.h"
#include "doc/object.h"
#include "workspace/layout.h"

namespace crosscheck::workspace {
namespace {

class Narrower {
 public:
  Narrower(const Workspace& workspace, const Request& request)
      : workspace_(workspace),
        request_(request),
        binder_(*workspace.sources, workspace.root, local_sources_of(workspace, request.path)) {
    scope_.path = request.path;
    scope_.name = request.name;
  }

  Scope run() && {
    for (const compose::LocalModule& module : workspace_.modules) {
      if (is_asked_for(module)) asked_modules_.insert(module.folder);
    }
    for (const Document& composition : workspace_.compositions) {
      if (is_asked_for(composition)) compositions_.insert(&composition);
    }
    choose_users_of_native_code();
    choose_targets();
    choose_compositions_to_check();
    choose_kcl();
    choose_crossplane_objects();
    for (const Omission& omission : workspace_.omissions) {
      // A broken file may be the very one that a name stands for.
      if (is_in_path(omission.path) && (request_.name.empty() || omission.kind == Omission::Kind::kBroken)) {
        scope_.omissions.push_back(&omission);
      }
    }
    for (const Document& kustomization : workspace_.kustomizations) {
      if (request_.name.empty() && is_in_path(kustomization.path)) scope_.kustomizations.push_back(&kustomization);
    }
    for (const fs::path& file : workspace_.delivery_files) {
      if (request_.name.empty() && is_in_path(file)) scope_.delivery_files.push_back(file);
    }
    if (!request_.name.empty() && scope_.targets.empty() && compositions_.empty() && scope_.modules.empty())
      fail_on_name();
    return std::move(scope_);
  }

 private:
  bool is_in_path(const fs::path& path) const { return is_under(path, request_.path); }

  // Remembers the names that were offered, for a suggestion.
  bool is_named(const std::vector<std::string>& names) {
    if (request_.name.empty()) return true;
    offered_names_.insert(offered_names_.end(), names.begin(), names.end());
    return std::any_of(names.begin(), names.end(),
                       [&](const std::string& name) { return equal_ignoring_case(name, request_.name); });
  }

  bool is_asked_for(const compose::LocalModule& module) {
    const bool holds_path = request_.path.extension() == ".k" && is_under(request_.path, module.folder);
    return (is_in_path(module.folder) || holds_path) && is_named({module.name, module.folder.filename().string()});
  }

  // A module beside a composition with inline code is where that code is written.
  std::vector<fs::path> modules_used_by(const Document& composition) const {
    std::vector<fs::path> folders;
    for (const compose::BoundStep& step : bind_composition(workspace_, binder_, composition)) {
      if (step.code.language != &compose::kKcl) continue;
      const bool is_inline = step.code.is_inline();
      const fs::path module = step.code.place.extension() == ".k" ? step.code.place.parent_path() : step.code.place;
      for (const std::size_t i : workspace_.index.modules_beside(is_inline ? composition.path.parent_path() : module)) {
        const fs::path& folder = workspace_.modules[i].folder;
        if (is_inline || folder == module) folders.push_back(folder);
      }
    }
    return folders;
  }

  // Go or Python that is in no function's folder may be a library of any.
  void choose_users_of_native_code() {
    const FileSystem& files = workspace_.sources->files();
    const fs::path& path = request_.path;
    if (!request_.name.empty() || path == workspace_.root) return;
    const NameFilter is_code = [](const fs::path& file) {
      return is_any_of(file.extension().native(), {".go", ".py"}) ||
             is_any_of(file.filename().native(), {"go.mod", "pyproject.toml"});
    };
    const bool is_native = files.is_folder(path) ? !files.files_in(path, is_code).empty() : is_code(path);
    std::vector<doc::Value> packages;
    for (const Outline& outline : workspace_.outlines) {
      if (outline.kind != "Function" || !has_substring(outline.chunk.text, compose::kPackageMetadataGroup)) continue;
      for (doc::Value& package : doc::read_manifests(outline.chunk, outline.file).values)
        packages.push_back(std::move(package));
    }
    std::set<const Document*> sure;
    std::set<const Document*> possible;
    for (const Document& composition : workspace_.compositions) {
      const compose::BoundComposition steps = bind_composition(workspace_, binder_, composition);
      for (std::size_t i = 0; i < steps.size(); ++i) {
        const std::string& name = composition.value["spec"]["pipeline"].at(i)["functionRef"]["name"].str();
        const std::optional<compose::FunctionSource> source =
            steps[i].embedded ? steps[i].source
                              : compose::find_function_source(*workspace_.sources, packages, name, steps[i].declared);
        if (!source) continue;
        if (is_native) possible.insert(&composition);
        if (is_in_path(source->folder) || (is_native && is_under(path, source->folder))) sure.insert(&composition);
      }
    }
    compositions_.merge(sure.empty() ? possible : sure);
  }

  bool is_asked_for(const Document& composition) {
    const doc::Value& type = composition.value["spec"]["compositeTypeRef"];
    const XrdDocument* definition = xrd_for(workspace_, type, composition.path);
    const bool is_here = is_in_path(composition.path) || (definition != nullptr && definition->path == request_.path);
    if (is_here && is_named({doc::name_of(composition.value), doc::kind_of(type)})) return true;
    const std::vector<fs::path> used = modules_used_by(composition);
    return std::any_of(used.begin(), used.end(),
                       [&](const fs::path& module) { return asked_modules_.contains(module); });
  }

  // A composition is tried with its examples under the path or, if it has none there, with all that it has.
  void choose_targets() {
    std::vector<Target> all;
    std::set<const Document*> has_example_here;
    for (const Document& example : workspace_.examples) {
      for (Target& target : targets_of(workspace_, example)) {
        if (is_in_path(example.path)) has_example_here.insert(target.composition);
        all.push_back(std::move(target));
      }
    }
    const std::set<const Document*> asked = compositions_;
    for (Target& target : all) {
      const Document& example = *target.example;
      const bool is_here = is_in_path(example.path);
      const bool is_asked = is_here && is_named({example.path.stem().string(), doc::kind_of(example.value)});
      if (!is_asked &&
          !(asked.contains(target.composition) && (is_here || !has_example_here.contains(target.composition))))
        continue;
      if (target.composition != nullptr) compositions_.insert(target.composition);
      scope_.targets.push_back(std::move(target));
    }
  }

  void choose_compositions_to_check() {
    std::set<const Document*> used;
    for (const Target& target : scope_.targets) used.insert(target.composition);
    std::vector<const Document*> all(compositions_.begin(), compositions_.end());
    std::stable_partition(all.begin(), all.end(),
                          [&](const Document* composition) { return used.contains(composition); });
    all = without_generated_twins(workspace_, std::move(all));
    used.insert(all.begin(), all.end());
    std::erase_if(compositions_, [&](const Document* composition) { return !used.contains(composition); });
    scope_.compositions.assign(compositions_.begin(), compositions_.end());
  }

  void choose_crossplane_objects() {
    std::set<std::pair<FileId, std::uint32_t>> used;
    const auto key_of = [](const doc::Value& object) {
      return std::pair(object.origin().file, object.origin().offset);
    };
    for (const Document* composition : compositions_) {
      used.insert(key_of(composition->value));
      const doc::Value& type = composition->value["spec"]["compositeTypeRef"];
      if (const XrdDocument* definition = xrd_for(workspace_, type, composition->path))
        used.insert(key_of(definition->xrd.document()));
    }
    for (const Document& object : workspace_.crossplane_objects) {
      if ((request_.name.empty() && is_in_path(object.path)) || used.contains(key_of(object.value)))
        scope_.crossplane_objects.push_back(&object);
    }
  }

  void choose_kcl() {
    std::set<fs::path> modules = asked_modules_;
    for (const Document* composition : compositions_) {
      if (modules.size() == workspace_.modules.size()) break;
      for (fs::path& module : modules_used_by(*composition)) modules.insert(std::move(module));
    }
    for (const fs::path& file : workspace_.kcl_files) {
      fs::path folder = file.parent_path();
      while (!modules.contains(folder) && folder != folder.parent_path()) folder = folder.parent_path();
      if (modules.contains(folder) || (request_.name.empty() && is_in_path(file))) scope_.kcl_files.push_back(file);
    }
    scope_.modules.assign(modules.begin(), modules.end());
  }

  [[noreturn]] void fail_on_name() const {
    const std::string suggestion = did_you_mean(request_.name, offered_names_);
    throw Error(fmt::format("no path, module, composition, kind or example is named `{}`", request_.name), {},
                suggestion.empty() ? "run `crosscheck validate` to see what there is" : suggestion);
  }

  const Workspace& workspace_;
  const Request& request_;
  compose::Binder binder_;
  Scope scope_;
  std::set<fs::path> asked_modules_;
  std::set<const Document*> compositions_;  ///< They point into one vector, so this is its order.
  std::vector<std::string> offered_names_;
};

}  // namespace

std::vector<Target> targets_of(const Workspace& workspace, const Document& example) {
  CompositionChoice choice = choose_compositions(workspace, example);
  if (choice.compositions.empty()) return {{&example, nullptr, std::move(choice.problem)}};
  std::vector<Target> targets;
  targets.reserve(choice.compositions.size());
  for (const Document* composition : choice.compositions) targets.push_back({&example, composition});
  return targets;
}

bool Scope::empty() const {
  const auto matters = [](const Omission* omission) { return omission->kind != Omission::Kind::kNotAnExample; };
  return targets.empty() && compositions.empty() && crossplane_objects.empty() && kcl_files.empty() &&
         kustomizations.empty() && delivery_files.empty() && std::none_of(omissions.begin(), omissions.end(), matters);
}

Request Request::parse(const FileSystem& files, const std::string& argument) {
  if (argument.empty() || argument == "all") return {normal_path(".")};
  if (files.has_marker(normal_path(argument))) return {normal_path(argument)};
  if (has_substring(argument, "/")) throw Error(fmt::format("{} does not exist", argument));
  return {normal_path("."), argument};
}

Workspace open_workspace(const Request& request, const std::filesystem::path& config_file, Sources& sources) {
  const FileSystem& files = sources.files();
  files.admit(request.path);
  const Config config = load_config(sources, request.path, config_file);
  files.require(request.path);
  const fs::path root = repository_root(files, config, request.path);
  const bool is_marked = (config.file != 0 && root == config.root) || files.git_top(root);
  if (is_marked || request.path == normal_path(".")) return discover(root, config, sources);

  // Nothing marks the top of this repository, so it is the nearest folder that has what a render needs.
  constexpr int kMostLevelsUp = 2;
  const bool is_folder = files.is_folder(request.path);
  fs::path folder = is_folder ? request.path : request.path.parent_path();
  const int levels = is_folder && !files.exists(folder / "kcl.mod") ? 0 : kMostLevelsUp;
  Workspace first = discover(folder, config, sources);
  const auto can_render = [](const Workspace& found) { return !found.compositions.empty() && !found.examples.empty(); };
  if (can_render(first)) return first;
  if (root == normal_path(".")) return discover(root, config, sources);
  for (int level = 0;
       level < levels && folder.parent_path() != fs::temp_directory_path() && folder.parent_path() != "/"; ++level) {
    folder = folder.parent_path();
    if (Workspace wider = discover(folder, config, sources); can_render(wider)) return wider;
  }
  return first;
}

Scope narrow(const Workspace& workspace, const Request& request) { return Narrower(workspace, request).run(); }

}  // namespace crosscheck::workspace
