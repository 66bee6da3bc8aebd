#include "kcl/program/paths.h"

#include <fmt/core.h>
#include <glob.h>

#include <algorithm>
#include <cstddef>
#include <set>
#include <string>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "kcl/package/mod_file.h"

namespace crosscheck::kcl {
namespace {

/// `${KCL_MOD}/rest` or `${dependency:KCL_MOD}/rest`.
struct ModulePath {
  std::string dependency;
  std::string rest;
};

std::optional<ModulePath> as_module_path(std::string_view input) {
  constexpr std::string_view kEnd = "KCL_MOD}/";
  const std::size_t end = input.find(kEnd);
  if (!input.starts_with("${") || end == std::string_view::npos) return std::nullopt;
  std::string_view dependency = input.substr(2, end - 2);
  if (dependency.ends_with(':')) dependency.remove_suffix(1);
  return ModulePath{replace_all(dependency, "-", "_"), std::string(input.substr(end + kEnd.size()))};
}

std::vector<fs::path> wildcard_matches(const fs::path& pattern) {
  std::vector<fs::path> paths;
  glob_t matches{};
  if (glob(pattern.c_str(), 0, nullptr, &matches) == 0)
    paths.assign(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  globfree(&matches);
  return paths;
}

std::vector<fs::path> files_of_input(const fs::path& input) {
  std::error_code error;
  std::vector<fs::path> files;
  for (const fs::path& path : fs::exists(input, error) ? std::vector{input} : wildcard_matches(input)) {
    if (!fs::is_directory(path, error)) {
      files.push_back(path);
      continue;
    }
    const std::size_t before = files.size();
    for (fs::path& file : kcl_files_in(path)) {
      if (!is_test_file(file)) files.push_back(std::move(file));
    }
    if (files.size() == before) throw Error(fmt::format("there is no KCL file in {}", display_path(path)));
  }
  if (files.empty()) throw Error(fmt::format("cannot find the KCL file {}", display_path(input)));
  for (fs::path& file : files) file = fs::weakly_canonical(file, error);
  return files;
}

fs::path root_above(const fs::path& folder) { return find_module_root(folder).value_or(folder); }

ImportRoot dependency_root(const std::string& name, PackageLocator* packages) {
  const std::optional<LocatedPackage> located = packages != nullptr ? packages->locate(name) : std::nullopt;
  if (!located) throw Error(fmt::format("`${{{}:KCL_MOD}}` names no dependency of this module", name));
  if (located->folder.empty()) throw Error(located->problem, {}, located->remedy);
  return {fs::weakly_canonical(located->folder), name};
}

}  // namespace

bool is_test_file(const fs::path& path) { return path.native().ends_with("_test.k"); }

std::vector<fs::path> kcl_files_in(const fs::path& folder) {
  std::vector<fs::path> files = list_files(folder, false);
  std::erase_if(files, [](const fs::path& file) { return !file.native().ends_with(".k"); });
  return files;
}

Inputs expand_inputs(const std::vector<fs::path>& inputs, PackageLocator* packages) {
  // Plain paths go first, because they decide what ${KCL_MOD} is.
  std::vector<std::vector<InputFile>> groups(inputs.size());
  std::set<fs::path> roots;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (as_module_path(inputs[i].native())) continue;
    for (fs::path& file : files_of_input(inputs[i])) {
      const bool same_folder = !groups[i].empty() && groups[i].back().path.parent_path() == file.parent_path();
      fs::path root = same_folder ? groups[i].back().root.folder : root_above(file.parent_path());
      roots.insert(root);
      groups[i].push_back({std::move(file), {std::move(root), {}}});
    }
  }

  Inputs result;
  result.root = roots.size() == 1 ? *roots.begin() : root_above(fs::current_path());
  std::set<fs::path> seen;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (const std::optional<ModulePath> path = as_module_path(inputs[i].native())) {
      const ImportRoot root =
          path->dependency.empty() ? ImportRoot{result.root, {}} : dependency_root(path->dependency, packages);
      for (fs::path& file : files_of_input(root.folder / path->rest)) groups[i].push_back({std::move(file), root});
    }
    for (InputFile& file : groups[i]) {
      if (seen.insert(file.path).second) result.files.push_back(std::move(file));
    }
  }
  return result;
}

std::optional<std::string> absolute_import_path(std::string_view written, const fs::path& file, const fs::path& root) {
  const std::size_t dots = std::min(written.find_first_not_of('.'), written.size());
  if (dots == 0) return std::string(written);
  std::vector<std::string> parts;
  for (const fs::path& part : file.parent_path().lexically_relative(root)) {
    if (part == "..") return std::nullopt;
    if (part != ".") parts.push_back(part.string());
  }
  if (dots - 1 > parts.size() || dots == written.size()) return std::nullopt;
  parts.resize(parts.size() - (dots - 1));
  parts.emplace_back(written.substr(dots));
  return join(parts, ".");
}

std::optional<fs::path> find_package_path(const fs::path& root, std::string_view dotted) {
  if (root.empty()) return std::nullopt;
  fs::path path = dotted.empty() ? root : root / replace_all(dotted, ".", "/");
  std::error_code error;
  if (fs::is_directory(path, error)) return path;
  path += ".k";
  if (fs::is_regular_file(path, error)) return path;
  return std::nullopt;
}

}  // namespace crosscheck::kcl
