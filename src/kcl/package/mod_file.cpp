#include "kcl/package/mod_file.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "kcl/package/toml_reader.h"

namespace crosscheck::kcl {
namespace {

PackageSource registry_package(const std::string& name, const std::string& version) {
  return {.kind = PackageSource::Kind::kOci, .location = "oci:" + name, .tag = version};
}

PackageSource declared_git_source(const TomlReader& toml, const toml::table& fields, const char* url_key,
                                  const char* tag_key) {
  PackageSource source{.kind = PackageSource::Kind::kGit,
                       .location = toml.text(fields, url_key),
                       .tag = toml.text(fields, tag_key),
                       .branch = toml.text(fields, "branch"),
                       .commit = toml.text(fields, "commit")};
  if (source.location.starts_with("git://")) source.location.replace(0, 3, "https");
  if (source.tag.size() + source.branch.size() + source.commit.size() != source.reference().size()) {
    toml.fail(fields, "give only one of `tag`, `branch` and `commit`");
  }
  return source;
}

PackageSource declared_oci_source(const TomlReader& toml, const toml::table& fields, const char* tag_key) {
  std::string url = toml.text(fields, "oci");
  if (url.empty()) url = "oci://" + toml.text(fields, "reg") + "/" + toml.text(fields, "repo");
  if (!url.starts_with("oci://")) toml.fail(fields, "`oci` must start with oci://");
  PackageSource source;
  try {
    source = *parse_package_url(url);
  } catch (const Error& error) {
    toml.fail(fields, error.what());
  }
  if (fields.contains(tag_key) && source.digest.empty()) source.tag = toml.text(fields, tag_key);
  return source;
}

PackageSource declared_source(const TomlReader& toml, const std::string& name, const toml::node& node) {
  if (node.is_string()) return registry_package(name, node.as_string()->get());
  if (!node.is_table())
    toml.fail(node, fmt::format("the dependency `{}` must be a version in quotes, or a table", name));
  const toml::table& fields = *node.as_table();
  const std::string version = toml.text(fields, "version");
  std::string package = toml.text(fields, "package");
  if (package.empty() && !version.empty()) package = name;
  PackageSource source;
  if (fields.contains("path")) {
    source.location = toml.text(fields, "path");
  } else if (fields.contains("git")) {
    source = declared_git_source(toml, fields, "git", "tag");
  } else if (fields.contains("oci") || fields.contains("repo")) {
    source = declared_oci_source(toml, fields, "tag");
  } else if (!package.empty()) {
    return registry_package(package, version);
  } else {
    toml.fail(node, fmt::format("the dependency `{}` needs `path`, `git`, `oci` or `version`", name));
  }
  source.package = package;
  source.version = version;
  return source;
}

std::vector<Dependency> declared_dependencies(const TomlReader& toml) {
  std::vector<Dependency> dependencies;
  for (const auto& [key, node] : toml.table("dependencies")) {
    const std::string name(key.str());
    dependencies.push_back({name, declared_source(toml, name, node), toml.line_of(node)});
  }
  return dependencies;
}

}  // namespace

ModFile parse_mod_file(std::string_view text, std::string_view name) {
  const TomlReader toml(text, name);
  const toml::table& package = toml.table("package");
  const toml::table& profile = toml.table("profile");
  return {.name = toml.text(package, "name"),
          .version = toml.text(package, "version"),
          .edition = toml.text(package, "edition"),
          .dependencies = declared_dependencies(toml),
          .profile = {.entries = toml.texts(profile, "entries"),
                      .disable_none = toml.flag(profile, "disable_none"),
                      .sort_keys = toml.flag(profile, "sort_keys"),
                      .selectors = toml.texts(profile, "selectors"),
                      .overrides = toml.texts(profile, "overrides"),
                      .arguments = toml.texts(profile, "arguments")}};
}

ModFile read_mod_file(const FileSystem& files, const fs::path& folder) {
  const fs::path file = folder / "kcl.mod";
  return parse_mod_file(files.read_text(file), display_path(file));
}

std::vector<Dependency> parse_dependencies(std::string_view text) {
  if (trim(text).empty()) return {};
  return declared_dependencies(TomlReader(fmt::format("[dependencies]\n{}", text), "dependencies", 1));
}

std::vector<LockedDependency> read_lock_file(const FileSystem& files, const fs::path& folder) {
  const fs::path file = folder / "kcl.mod.lock";
  if (!files.is_file(file)) return {};
  const TomlReader toml(files.read_text(file), display_path(file));
  std::vector<LockedDependency> locked;
  for (const auto& [key, node] : toml.table("dependencies")) {
    const std::string name(key.str());
    if (!node.is_table()) toml.fail(node, fmt::format("the entry for `{}` must be a table", name));
    const toml::table& fields = *node.as_table();
    PackageSource source;
    if (fields.contains("url")) {
      source = declared_git_source(toml, fields, "url", "git_tag");
      source.package = toml.text(fields, "package");
    } else if (fields.contains("repo")) {
      source = declared_oci_source(toml, fields, "oci_tag");
    }
    // The entry of a path dependency does not say where that is.
    if (!source.location.empty()) locked.push_back({{name, source, toml.line_of(node)}, toml.text(fields, "sum")});
  }
  return locked;
}

std::optional<fs::path> find_module_root(const FileSystem& files, const fs::path& path) {
  for (fs::path folder = normal_path(path);; folder = folder.parent_path()) {
    if (files.is_file(folder / "kcl.mod")) return folder;
    if (folder == folder.parent_path()) return std::nullopt;
  }
}

}  // namespace crosscheck::kcl
