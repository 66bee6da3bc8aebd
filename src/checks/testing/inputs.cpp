#include "checks/testing/inputs.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/file_system.h"
#include "base/paths.h"
#include "doc/object.h"
#include "workspace/binding.h"
#include "workspace/render_objects.h"

namespace crosscheck::checks {

doc::List TestInputs::all(const doc::Value& given, std::string_view what) const {
  if (given.is_map()) return {given};
  doc::List objects;
  if (given.is_list() || given.is_null()) {
    for (const doc::Value& item : given.items()) {
      for (doc::Value& object : all(item, what)) objects.push_back(std::move(object));
    }
    return objects;
  }
  if (given.str().empty()) throw Error(fmt::format("{} takes objects or paths", what), given.place());
  const fs::path path = normal_path(folder_ / given.str());
  try {
    return loaded_.get(path.native(), [&] {
      const FileSystem& files = analysis_.files();
      files.require(path);
      for (const fs::path& file : files.is_folder(path) ? files.files_in(path, is_yaml_path) : std::vector{path}) {
        for (doc::Value& object : workspace::read_render_objects(analysis_.sources(), analysis_.sources().load(file)))
          objects.push_back(std::move(object));
      }
      return objects;
    });
  } catch (const Error& error) {
    throw Error(error.what(), error.origin ? error.origin : given.place(), error.fix);
  }
}

workspace::Document TestInputs::one(const doc::Value& given, std::string_view what, std::string_view kind) const {
  doc::List objects = all(given, what);
  const fs::path path = given.is_string() ? normal_path(folder_ / given.str()) : file_;
  if (!kind.empty() || objects.size() > 1) {
    std::erase_if(objects, [&](const doc::Value& object) {
      if (!kind.empty()) return doc::kind_of(object) != kind;
      const workspace::Workspace& workspace = analysis_.workspace();
      return workspace::xrd_for(workspace, object, path) == nullptr &&
             workspace.index.compositions_of(doc::group_of(doc::api_version_of(object)), doc::kind_of(object)).empty();
    });
  }
  if (objects.empty() || (kind.empty() && objects.size() > 1))
    throw Error(fmt::format("{} must give one {}, not {}", what, kind.empty() ? "XR" : kind, objects.size()),
                given.place());
  return {objects.front(), path};
}

}  // namespace crosscheck::checks
