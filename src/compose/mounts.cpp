#include "compose/mounts.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/file_system.h"
#include "base/text.h"
#include "compose/config_maps.h"
#include "doc/object.h"

namespace crosscheck::compose {
namespace {

using doc::Value;

fs::path container_path(const std::string& written) { return normal_path(fs::path("/") / written); }

const Value& pod_of(const Value& runtime_config) {
  return runtime_config["spec"]["deploymentTemplate"]["spec"]["template"]["spec"];
}

const Value& item_named(const Value& list, std::string_view name) {
  return list.at(std::find_if(list.items().begin(), list.items().end(),
                              [&](const Value& item) { return item["name"].str() == name; }) -
                 list.items().begin());
}

/// The mounts at, above and under `path`, the outermost first.
doc::List mounts_around(const Value& runtime_config, const fs::path& path) {
  const auto place_of = [](const Value& mount) { return container_path(mount["mountPath"].str()); };
  doc::List mounts = item_named(pod_of(runtime_config)["containers"], "package-runtime")["volumeMounts"].items();
  std::erase_if(mounts, [&](const Value& mount) {
    return mount["mountPath"].str().empty() || (!is_under(path, place_of(mount)) && !is_under(place_of(mount), path));
  });
  std::stable_sort(mounts.begin(), mounts.end(),
                   [&](const Value& a, const Value& b) { return place_of(a) < place_of(b); });
  return mounts;
}

/// An ImageConfig wins over the Function's own reference, and the longest prefix over the others.
std::string runtime_config_name(const Repository& repository, const Value& function, const fs::path& near) {
  std::string name = function["spec"]["runtimeConfigRef"]["name"].str();
  std::size_t longest = 0;
  for (const Value& config : repository.objects("ImageConfig", "configRef", near)) {
    const std::string& named = config["spec"]["runtime"]["configRef"]["name"].str();
    for (const Value& match : config["spec"]["matchImages"].items()) {
      const std::string& prefix = match["prefix"].str();
      if (named.empty() || prefix.size() <= longest || !function["spec"]["package"].str().starts_with(prefix)) continue;
      longest = prefix.size();
      name = named;
    }
  }
  return name.empty() ? "default" : name;
}

/// The files of a container, as far as some mounts make them.
class ContainerFiles {
 public:
  ContainerFiles(Sources& sources, const Repository& repository, const fs::path& near)
      : sources_(sources), repository_(repository), near_(near) {}

  /// Throws `Error`.
  void mount(const Value& mount, const Value& volume) {
    const fs::path place = container_path(mount["mountPath"].str());
    std::erase_if(files_, [&](const auto& hidden) { return is_under(hidden.first, place); });
    doc::List parts = volume["projected"]["sources"].items();
    if (parts.empty()) parts = {volume};
    for (const Value& part : parts) {
      if (!part["configMap"].is_map() || mount.has("subPathExpr")) {
        throw MountedFromElsewhere(fmt::format("{} is mounted from something other than a ConfigMap", place.native()));
      }
      add_config_map(part["configMap"], place, container_path(mount["subPath"].str()));
    }
  }

  MountedFiles at(const Value& written) const {
    const fs::path path = container_path(written.str());
    MountedFiles found;
    std::vector<std::string> others;
    for (const auto& [place, file] : files_) {
      const fs::path relative = place.lexically_relative(path);
      const auto is_hidden = [](const fs::path& name) { return name != "." && name.native().starts_with('.'); };
      if (!is_under(place, path) || std::any_of(relative.begin(), relative.end(), is_hidden)) {
        others.push_back(place.native());
      } else {
        found.files.push_back(file);
        if (const auto link = links_.find(place); link != links_.end() && !is_under(path, link->second)) {
          return {
              .fault = Error(
                  fmt::format("cannot read the templates: {} is a link to a folder, which the function reads as a file",
                              link->second.native()),
                  written.place(), "give each of the volume's `items` a `path` with no folder in it")};
        }
      }
    }
    if (!found.files.empty()) return found;
    const std::string message = fmt::format("the ConfigMap that is mounted there puts no file at {}", path.native());
    std::string fix = did_you_mean(path.native(), others);
    if (fix.empty()) fix = "add the file to the ConfigMap";
    if (may_have_more_) return {.problem = Unchecked(message + ", unless an overlay adds it", written.place(), fix)};
    found.fault = Error("cannot read the templates: " + message, written.place(), fix);
    found.fault->related = config_maps_;
    return found;
  }

 private:
  void add_config_map(const Value& reference, const fs::path& place, const fs::path& sub_path) {
    const ConfigMapFiles config_map = find_config_map(sources_, repository_, reference["name"].str(), near_);
    config_maps_.push_back({config_map.origin, "the ConfigMap"});
    may_have_more_ |= config_map.has_variants;
    const auto add = [&](const std::string& name, FileId file) {
      const fs::path inside = container_path(name);
      if (!is_under(inside, sub_path)) return;
      const fs::path mounted = normal_path(place / inside.lexically_relative(sub_path));
      files_[mounted] = file;
      if (sub_path == "/" && inside.parent_path() != "/") links_[mounted] = place / *inside.relative_path().begin();
    };
    for (const auto& [key, file] : config_map.files) {
      if (reference["items"].empty()) add(key, file);
      for (const Value& item : reference["items"].items()) {
        if (item["key"] == key) add(item["path"].str(), file);
      }
    }
    for (const Value& item : reference["items"].items()) {
      if (config_map.files.contains(item["key"].str()) || reference["optional"].as_bool()) continue;
      throw Error(fmt::format("the function cannot start while the ConfigMap `{}` has no key `{}`",
                              reference["name"].str(), item["key"].str()),
                  item["key"].place(), "add the key, or remove the item");
    }
  }

  Sources& sources_;
  const Repository& repository_;
  const fs::path& near_;
  std::map<fs::path, FileId> files_;
  /// The kubelet makes a link of each name at the top of a volume. This has it for the files that are in folders.
  std::map<fs::path, fs::path> links_;
  std::vector<Related> config_maps_;
  bool may_have_more_ = false;
};

}  // namespace

std::optional<MountedFiles> find_mounted_files(Sources& sources, const Repository& repository, const Value& function,
                                               const Value& path, const fs::path& near) {
  const std::vector<Value> configs = repository.objects("DeploymentRuntimeConfig", "volumeMounts", near);
  const std::string name = configs.empty() || function.is_null() ? "" : runtime_config_name(repository, function, near);
  for (const Value& config : configs) {
    const doc::List mounts = mounts_around(config, container_path(path.str()));
    if (mounts.empty() || (!name.empty() && doc::name_of(config) != name)) continue;
    ContainerFiles files(sources, repository, near);
    try {
      for (const Value& mount : mounts) files.mount(mount, item_named(pod_of(config)["volumes"], mount["name"].str()));
    } catch (const Error& error) {
      return MountedFiles{.problem = Unchecked(error.what(), error.origin ? error.origin : path.place(), error.fix),
                          .is_elsewhere = dynamic_cast<const MountedFromElsewhere*>(&error) != nullptr};
    }
    return files.at(path);
  }
  return std::nullopt;
}

}  // namespace crosscheck::compose
