#include "schema/batch.h"

#include <fmt/core.h>

#include <string>
#include <unordered_map>

#include "base/files.h"
#include "base/parallel.h"
#include "doc/object.h"

namespace crosscheck::schema {
namespace {

std::string object_key(const doc::Value& object) {
  return fmt::format("{}/{}/{}/{}", doc::group_of(doc::api_version_of(object)), doc::kind_of(object),
                     doc::namespace_of(object), doc::name_of(object));
}

fs::path checkout_around(const fs::path& start) {
  std::error_code ignored;
  for (fs::path folder = fs::absolute(start).lexically_normal(); folder.has_relative_path();
       folder = folder.parent_path()) {
    if (fs::exists(folder / ".git", ignored)) return folder;
  }
  return start;
}

}  // namespace

std::vector<CheckedResource> check_resources(const Catalog& catalog, const std::vector<doc::Value>& objects,
                                             const std::vector<doc::Value>& old) {
  std::unordered_map<std::string, const doc::Value*> stored;
  for (const doc::Value& object : old) {
    if (!doc::name_of(object).empty()) stored[object_key(object)] = &object;
  }
  std::vector<CheckedResource> resources;
  std::vector<CheckOptions> options;
  for (const doc::Value& object : objects) {
    const bool composition = doc::is_kind(object, "apiextensions.crossplane.io", "Composition");
    for (const doc::Value& step : object["spec"]["pipeline"].items()) {
      if (!composition || !step["input"].is_map()) continue;
      resources.push_back({step["input"], {}});
      options.push_back({.function_input = true});
    }
    const auto earlier = stored.empty() ? stored.end() : stored.find(object_key(object));
    resources.push_back({object, {}});
    options.push_back({.composed = doc::annotations_of(object).has("crossplane.io/composition-resource-name"),
                       .old = earlier != stored.end() ? earlier->second : nullptr,
                       .check_status = true});
  }
  parallel_for(resources.size(),
               [&](size_t i) { resources[i].verdict = catalog.check(resources[i].object, options[i]); });
  return resources;
}

std::vector<Error> add_repository(Catalog& catalog, Sources& sources, const fs::path& start) {
  std::vector<Error> faults;
  const fs::path top = checkout_around(start);
  for (const fs::path& file : list_files(top, true)) {
    if (!is_yaml_path(file) || (fs::is_symlink(file) && !is_within(file, top))) continue;
    try {
      catalog.add_text(sources.load(file));
    } catch (const Error& error) {
      faults.push_back(error);
    }
  }
  return faults;
}

}  // namespace crosscheck::schema
