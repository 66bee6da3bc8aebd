#include "checks/facts.h"

#include <fmt/core.h>
#include "base/paths.h"

namespace crosscheck::checks {

std::string stable_name(const workspace::Workspace& workspace, const std::filesystem::path& path) {
  return is_under(path, workspace.root) ? '.' + path.native().substr(workspace.root.native().size())
                                        : path.lexically_relative(workspace.root).native();
}

std::string module_ran(const workspace::Workspace& workspace, const std::filesystem::path& folder) {
  return "module " + stable_name(workspace, folder);
}

std::string composition_ran(const workspace::Workspace& workspace, const workspace::Document& composition) {
  return fmt::format("composition {} {}", stable_name(workspace, composition.path),
                     &composition - workspace.compositions.data());
}

std::string composition_has_example(const workspace::Workspace& workspace, const workspace::Document& composition) {
  return "example of " + composition_ran(workspace, composition);
}

std::string branch_taken(const Sources& sources, Origin condition, bool when_true) {
  const Origin place = sources.outermost(condition);
  return fmt::format("branch {}@{} {}", sources.name(place.file), place.offset, when_true);
}

}  // namespace crosscheck::checks
