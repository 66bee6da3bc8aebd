#include "compose/project/function_source.h"

#include <map>

#include "base/file_system.h"
#include "compose/builtins.h"
#include "doc/object.h"

namespace crosscheck::compose {

std::optional<FunctionSource> function_source_in(const FileSystem& files, const fs::path& folder) {
  using enum FunctionSource::Layout;
  if (files.is_file(folder / "pyproject.toml") && files.is_folder(folder / "function"))
    return FunctionSource{kPythonServer, folder};
  if (files.is_file(folder / "go.mod")) return FunctionSource{kGo, folder};
  if (files.is_file(folder / "main.py")) return FunctionSource{kPythonModule, folder};
  return std::nullopt;
}

std::optional<FunctionSource> find_function_source(Sources& sources, const std::vector<doc::Value>& packages,
                                                   std::string_view name, const doc::Value& declared) {
  const std::string& package = declared["spec"]["package"].str();
  const std::string_view wanted = package.empty() ? name : package_name(package);
  // Copies of a template often keep its name, so the folder's counts too.
  std::map<fs::path, FunctionSource> by_name;
  std::map<fs::path, FunctionSource> by_folder;
  for (const doc::Value& metadata : packages) {
    if (!doc::is_kind(metadata, kPackageMetadataGroup, "Function")) continue;
    fs::path folder = sources.path(metadata.origin().file).parent_path();
    if (folder.filename() == "package") folder = folder.parent_path();
    const bool is_named = doc::name_of(metadata) == wanted;
    if (!is_named && folder.filename() != wanted) continue;
    const std::optional<FunctionSource> source = function_source_in(sources.files(), folder);
    if (source && source->layout != FunctionSource::Layout::kPythonModule)
      (is_named ? by_name : by_folder).emplace(folder, *source);
  }
  const auto& found = by_name.empty() ? by_folder : by_name;
  return found.size() == 1 ? std::optional(found.begin()->second) : std::nullopt;
}

}  // namespace crosscheck::compose
