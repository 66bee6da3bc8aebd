#include "analysis/image_lock.h"

#include <fmt/core.h>

#include "analysis/schema_sources.h"
#include "compose/remote/function_images.h"

namespace crosscheck::analysis {

packages::Releases locked_images(const workspace::Workspace& workspace, const Options& options) {
  if (!options.sandboxes.is_allowed) return {};
  return packages::Lock::load(*workspace.sources, lock_file_of(workspace)).section(compose::kFunctionLockSection);
}

std::vector<Error> lock_images(const workspace::Workspace& workspace, const Options& options, bool update,
                               packages::Lock& lock) {
  const packages::Releases former = lock.section(compose::kFunctionLockSection);
  packages::Releases releases;
  std::vector<Error> failures;
  for (const auto* functions : {&workspace.functions, &workspace.implied_functions}) {
    for (const workspace::Document& function : *functions) {
      const auto name = compose::ImageName::of(function.value);
      if (name.package.empty() || releases.contains(name.text())) continue;
      const auto held = former.find(name.text());
      if (held != former.end()) releases.insert(*held);
      try {
        if (update || held == former.end())
          releases[name.text()] = compose::resolve_function_image(name, options.offline);
      } catch (const Error& error) {
        failures.emplace_back(fmt::format("cannot get {}: {}", name.text(), error.what()),
                              function.value["spec"]["package"].place(), error.fix);
      }
    }
  }
  lock.set_section(std::string(compose::kFunctionLockSection), std::move(releases));
  return failures;
}

}  // namespace crosscheck::analysis
