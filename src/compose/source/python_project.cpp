#include "compose/source/python_project.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/file_system.h"
#include "base/text.h"
#include "kcl/package/toml_reader.h"

namespace crosscheck::compose {
namespace {

constexpr const char* kPythonSdk = "crossplane-function-sdk-python";
constexpr const char* kSdkPythonVersions = ">=3.11";

std::string normal_package_name(std::string_view name) {
  return replace_all(replace_all(to_lower_ascii(name), "_", "-"), ".", "-");
}

Error missing_models(const fs::path& folder) {
  return Error(fmt::format("it needs {}, which is not there", display_path(folder)), {},
               "generate that with your project's tool, or commit it");
}

class PyprojectReader {
 public:
  explicit PyprojectReader(const FileSystem& files) : files_(files) {}

  PythonProgram read_server(const fs::path& folder) && {
    find_workspace(folder);
    const kcl::TomlReader toml = open_toml(folder / "pyproject.toml");
    const toml::table& project = toml.table("project");
    program_.python_versions = toml.text(project, "requires-python");
    const toml::table& scripts = toml.table(project, "scripts");
    program_.entry = toml.text(scripts, scripts.size() == 1 ? scripts.cbegin()->first.str() : "function");
    if (!has_substring(program_.entry, ":")) program_.entry = "function.main:cli";
    if (!project.contains("dependencies") && !files_.is_file(folder / "requirements.txt"))
      throw Error("its pyproject.toml has no `project.dependencies`");
    add_package(folder);
    read_lock((workspace_.empty() ? folder : workspace_) / "uv.lock");
    return std::move(program_);
  }

  PythonProgram read_module(const fs::path& folder) && {
    program_ = {
        .python_versions = kSdkPythonVersions, .requirements = {kPythonSdk}, .folders = {folder}, .entry = "module"};
    if (const auto link = files_.link_target(folder / "model"); link && !files_.exists(folder / "model"))
      throw missing_models(normal_path(folder / *link));
    add_requirements_file(folder);
    return std::move(program_);
  }

 private:
  kcl::TomlReader open_toml(const fs::path& file) const { return {files_.read_text(file), display_path(file)}; }

  static const toml::table& uv_table(const kcl::TomlReader& toml, std::string_view key) {
    return toml.table(toml.table(toml.table("tool"), "uv"), key);
  }

  void add_package(const fs::path& folder) {
    if (std::find(program_.folders.begin(), program_.folders.end(), folder) != program_.folders.end()) return;
    files_.require(folder);
    if (!files_.is_folder(folder)) throw missing_models(folder);
    program_.folders.push_back(folder);
    if (!files_.is_file(folder / "pyproject.toml")) return;
    const kcl::TomlReader toml = open_toml(folder / "pyproject.toml");
    if (!toml.table("project").contains("dependencies")) add_requirements_file(folder);
    const std::map<std::string, fs::path> local = local_sources(toml, folder);
    for (const std::string& requirement : toml.texts(toml.table("project"), "dependencies"))
      add_requirement(requirement, folder, local);
  }

  void add_requirements_file(const fs::path& folder) {
    if (!files_.is_file(folder / "requirements.txt")) return;
    // To pip, a lone carriage return ends a line too.
    std::string text = replace_all(with_unix_line_ends(files_.read_text(folder / "requirements.txt")), "\r", "\n");
    text = replace_all(text, "\\\n", " ");
    for (std::string_view line : split_lines(text)) {
      line = trim(line.substr(0, std::min(line.find('#'), line.find(" --hash"))));
      if (!line.empty()) add_requirement(std::string(line), folder, {});
    }
  }

  void add_requirement(const std::string& requirement, const fs::path& folder,
                       const std::map<std::string, fs::path>& local) {
    const RE2 by_path(R"(\s*(?:[\w.-]+\s*(?:\[[^\]]*\])?\s*@\s*(?:file:|\{root:uri\}/)|-e\s+)?(\.[^\s;]*)\s*)");
    const RE2 by_name(R"(\s*([[:alnum:]][\w.-]*)[ \t]*(?:\[[\w ,.-]*\])?[\w .,*+!<>=~()-]*(?:;[\w .,*+!<>=~()'"-]*)?)");
    std::string part;
    if (RE2::FullMatch(requirement, by_path, &part)) return add_package(normal_path(folder / part));
    if (!RE2::FullMatch(requirement, by_name, &part))
      throw Error(fmt::format("it requires `{}`, which is neither a folder of the repository nor a name with versions",
                              requirement));
    const std::string name = normal_package_name(part);
    for (const auto* sources : {&local, &std::as_const(workspace_sources_)}) {
      const auto found = sources->find(name);
      if (found == sources->end()) continue;
      if (found->second.empty()) throw Error(fmt::format("it takes `{}` from git, a URL or an index of its own", part));
      return add_package(found->second);
    }
    program_.requirements.emplace(trim(requirement));
  }

  /// uv's sources by name. One that is no folder has the empty path: its name may be a stranger's on the usual index.
  std::map<std::string, fs::path> local_sources(const kcl::TomlReader& toml, const fs::path& folder) const {
    std::map<std::string, fs::path> folders;
    for (const auto& [key, node] : uv_table(toml, "sources")) {
      const std::string name = normal_package_name(key.str());
      fs::path& place = folders[name];
      if (!node.is_table()) continue;
      if (const std::string path = toml.text(*node.as_table(), "path"); !path.empty())
        place = normal_path(folder / path);
      if (!toml.flag(*node.as_table(), "workspace").value_or(false)) continue;
      const auto member = members_.find(name);
      if (member == members_.end())
        throw Error(fmt::format("it needs `{}`, which no member of its uv workspace is", name), {},
                    missing_models({}).fix);
      place = member->second;
    }
    return folders;
  }

  void find_workspace(const fs::path& member) {
    for (fs::path at = member; files_.is_folder(at) && at.has_relative_path(); at = at.parent_path()) {
      if (!files_.is_file(at / "pyproject.toml")) continue;
      const kcl::TomlReader toml = open_toml(at / "pyproject.toml");
      if (uv_table(toml, "workspace").empty()) continue;
      workspace_ = at;
      add_members(at, {});
      for (const std::string& pattern : toml.texts(uv_table(toml, "workspace"), "members")) add_members(at, pattern);
      workspace_sources_ = local_sources(toml, at);
      return;
    }
  }

  void add_members(const fs::path& folder, std::string_view pattern) {
    if (pattern.empty()) {
      if (!files_.is_file(folder / "pyproject.toml")) return;
      const kcl::TomlReader toml = open_toml(folder / "pyproject.toml");
      members_.emplace(normal_package_name(toml.text(toml.table("project"), "name")), folder);
      return;
    }
    const std::string_view first = pattern.substr(0, pattern.find('/'));
    const std::string_view rest = pattern.substr(std::min(first.size() + 1, pattern.size()));
    if (first == "." || first == "..") return add_members(normal_path(folder / first), rest);
    for (const FolderEntry& entry : files_.list(folder)) {
      if (entry.kind == FileKind::kFolder && !entry.is_link && matches_wildcard(first, entry.name))
        add_members(folder / entry.name, rest);
    }
  }

  void read_lock(const fs::path& file) {
    if (!files_.is_file(file)) return;
    const kcl::TomlReader toml = open_toml(file);
    const toml::array* packages = toml.root()["package"].as_array();
    if (packages == nullptr) return;
    const RE2 plain(R"([[:alnum:]][\w.-]*==[\w.+!]+)");
    std::map<std::string, std::vector<std::string>> pins;
    for (const toml::node& node : *packages) {
      const toml::table* package = node.as_table();
      if (package == nullptr || !toml.table(*package, "source").contains("registry")) continue;
      const std::string name = toml.text(*package, "name");
      pins[name].push_back(fmt::format("{}=={}", name, toml.text(*package, "version")));
    }
    for (const auto& [name, versions] : pins) {
      // With several, the version depends on the Python.
      if (versions.size() == 1 && RE2::FullMatch(versions[0], plain)) program_.constraints.insert(versions[0]);
    }
  }

  const FileSystem& files_;
  PythonProgram program_;
  fs::path workspace_;
  std::map<std::string, fs::path> members_;
  std::map<std::string, fs::path> workspace_sources_;
};

}  // namespace

PythonProgram read_python_project(const FileSystem& files, const FunctionSource& source) {
  return source.layout == FunctionSource::Layout::kPythonModule ? PyprojectReader(files).read_module(source.folder)
                                                                : PyprojectReader(files).read_server(source.folder);
}

std::optional<PythonProgram> script_runtime_of(Release release) {
  const auto image = [](const char* python, const char* sdk, std::set<std::string> others, const char* entry) {
    others.insert(fmt::format("{}=={}", kPythonSdk, sdk));
    return PythonProgram{
        .python_versions = fmt::format("=={}.*", python), .requirements = std::move(others), .entry = entry};
  };
  if (release == Release{0, 1, 0}) return image("3.11", "0.6.0", {"click==8.1.8", "grpcio==1.71.0"}, "plain-script");
  if (release == Release{0, 2, 0}) return image("3.11", "0.9.0", {"click==8.2.1", "grpcio==1.74.0"}, "plain-script");
  if (release == Release{0, 3, 0}) return image("3.11", "0.10.0", {"click==8.3.1", "grpcio==1.76.0"}, "plain-script");
  if (release == Release{0, 4, 0})
    return image("3.13", "0.11.0", {"click==8.3.1", "grpcio==1.76.0", "aioboto3==15.5.0"}, "script");
  if (release == Release{0, 5, 0}) return image("3.13", "0.14.0", {"click==8.4.1", "aioboto3==15.5.0"}, "script");
  return std::nullopt;
}

PythonProgram any_script_runtime() {
  return {.python_versions = kSdkPythonVersions, .requirements = {kPythonSdk}, .entry = "script"};
}

}  // namespace crosscheck::compose
