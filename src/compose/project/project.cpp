#include "compose/project/project.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/ascii.h"
#include "base/file_system.h"
#include "base/text.h"
#include "compose/project/function_source.h"
#include "doc/load.h"

namespace crosscheck::compose {
namespace {

constexpr std::size_t kLongestFunctionName = 63;

std::string_view without_registry(std::string_view repository) {
  const std::string_view first = repository.substr(0, repository.find('/'));
  const bool is_host =
      first.size() < repository.size() && (first.find_first_of(".:") != std::string_view::npos || first == "localhost");
  return repository.substr(is_host ? first.size() + 1 : 0);
}

/// The package manager names a Function after its repository, which is the project's, `_` and the folder's name.
std::string embedded_function_name(std::string_view repository, std::string_view folder) {
  std::string name;
  for (const char c : fmt::format("{}_{}", without_registry(repository), folder).substr(0, kLongestFunctionName)) {
    if (is_lower(c) || is_digit(c)) name += c;
    if (is_one_of(c, "./:-") && !name.empty()) name += '-';
  }
  return name.substr(0, name.find_last_not_of('-') + 1);
}

std::string letters_and_digits(std::string_view text) {
  std::string kept;
  std::copy_if(text.begin(), text.end(), std::back_inserter(kept), is_alphanumeric);
  return kept;
}

bool is_template_file(const fs::path& file) { return file.extension() == ".gotmpl" || file.extension() == ".tmpl"; }

void identify_language(const FileSystem& files, EmbeddedFunction& function) {
  const fs::path& folder = function.folder;
  if (files.exists(folder / "kcl.mod") || files.exists(folder / "main.k")) {
    function.builtin = &kKcl;
    return;
  }
  if (function_source_in(files, folder)) return;
  const std::vector<fs::path> all = files.files_under(folder);
  const auto other = std::find_if_not(all.begin(), all.end(), is_template_file);
  if (std::none_of(all.begin(), all.end(), is_template_file)) {
    function.obstacle = "is not written in KCL, Go templates, Go or Python";
  } else if (other != all.end()) {
    function.obstacle = fmt::format("is not built as Go templates, because {} ends neither in .gotmpl nor in .tmpl",
                                    other->lexically_relative(folder).native());
  } else {
    function.builtin = &kGoTemplating;
  }
}

fs::path project_path(const fs::path& file, const doc::Value& spec, const char* name) {
  const std::string& configured = spec["paths"][name].str();
  return normal_path(file.parent_path() / (configured.empty() ? name : fs::path(configured).relative_path()));
}

}  // namespace

Project::Project(Sources& sources, const fs::path& file) : file_(file) {
  const doc::Value spec = doc::load_document(sources, file)["spec"];
  models_folder_ = is_upbound() ? file.parent_path() / ".up/kcl/models" : project_path(file, spec, "schemas") / "kcl";
  const fs::path folder = project_path(file, spec, "functions");
  const auto add = [&](const std::string& name, const char* obstacle) {
    functions_.push_back({.name = embedded_function_name(spec["repository"].str(), name),
                          .folder = folder / name,
                          .obstacle = obstacle});
  };
  std::set<std::string> listed;
  for (const doc::Value& function : spec["functions"].items()) {
    if (function["source"] == "Tarball") {
      add(function["tarball"]["name"].str(), "is built from a tarball");
      functions_.back().is_tarball = true;
    }
    if (function["source"] == "Directory") listed.insert(function["directory"]["name"].str());
  }
  const FileSystem& files = sources.files();
  for (const FolderEntry& entry : files.is_folder(folder) ? files.list(folder) : std::vector<FolderEntry>()) {
    if (entry.kind != FileKind::kFolder) continue;
    const bool is_built = spec["functions"].empty() || listed.contains(entry.name);
    add(entry.name, is_built ? "" : "is not built, because the project's `spec.functions` leaves it out");
  }
}

Project Project::find(Sources& sources, const fs::path& folder, const fs::path& root) {
  for (fs::path at = folder; is_under(at, root); at = at.parent_path()) {
    for (const char* name : {"crossplane-project.yaml", "upbound.yaml"}) {
      if (sources.files().is_file(at / name)) return {sources, at / name};
    }
    if (at == at.parent_path()) break;
  }
  return {};
}

bool Project::is_upbound() const { return file_.filename() == "upbound.yaml"; }

std::string_view Project::build_command() const {
  return is_upbound() ? "up project build" : "crossplane project build";
}

EmbeddedFunction Project::find_function(const FileSystem& files, std::string_view name) const {
  auto found =
      std::find_if(functions_.begin(), functions_.end(), [&](const auto& known) { return known.name == name; });
  if (found == functions_.end()) {
    found = std::find_if(functions_.begin(), functions_.end(),
                         [&](const auto& known) { return letters_and_digits(known.name) == letters_and_digits(name); });
  }
  if (found == functions_.end()) return {};
  EmbeddedFunction function = *found;
  // A team that builds its images itself still keeps their source where the project's tool would look.
  if (function.is_tarball && function_source_in(files, function.folder)) function.obstacle.clear();
  if (function.obstacle.empty()) identify_language(files, function);
  return function;
}

}  // namespace crosscheck::compose
