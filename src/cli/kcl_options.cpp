#include "cli/kcl_options.h"

#include <fmt/core.h>

#include <cstddef>
#include <optional>
#include <utility>

#include "analysis/options.h"
#include "analysis/repository_view.h"
#include "base/error.h"
#include "base/paths.h"
#include "base/text.h"
#include "cli/terminal.h"
#include "compose/project/models.h"
#include "compose/project/project.h"
#include "kcl/named_version.h"
#include "workspace/config.h"

namespace crosscheck::cli {
namespace {

struct OpenProject {
  std::unique_ptr<const compose::Repository> repository;
  std::unique_ptr<const compose::ProjectModels> models;
};

}  // namespace

void KclOptions::declare(Options& options) {
  options.add("-D,--argument", &arguments_, "NAME=VALUE for option(); the value is JSON, or else text");
  options.add("-Y,--setting", &settings_files_, "Settings files (default: the package's kcl.yaml)");
  options.add("-O,--overrides", &overrides_, "Change the program: PATH=VALUE, PATH:VALUE, PATH+=VALUE or PATH-");
  options.add("-E,--external", &externals_, "NAME=FOLDER of an external package");
  options.add("-r,--strict_range_check", &strict_range_check_, "Check numbers against 32-bit ranges");
  options.add("--kcl-version", &version_name_, "Give the results of KCL 0.12.3, 0.12.5 or 0.13 (the default)");
  options.add("--offline", &offline_, "Use only local and cached packages");
  options.add("-q,--quiet", &quiet_, "Show neither downloads nor warnings");
  options.add("-V,--vendor", &vendor_,
              "Take dependencies from the package's vendor folder, and copy missing ones there");
  options.add("--no_style", &no_style_, "Accepted as the official tool's flag; set NO_COLOR for plain errors");
}

void KclOptions::configure(Sources& sources, const fs::path& folder) {
  const workspace::Config config = workspace::load_config(sources, folder);
  version_ = kcl::named_version(version_name_.empty() ? config.kcl_version : version_name_).value_or(version_);
  kcl::ResolverOptions options{.offline = offline_, .sources = kcl::SourceMap(config.sources)};
  if (!quiet_) options.report_to(print_notice);
  const analysis::Options fetching{.offline = offline_, .on_notice = quiet_ ? nullptr : print_notice};
  options.stand_in = [&sources, config, fetching, projects = std::make_shared<OnceCache<OpenProject>>()](
                         std::string_view dependency, const fs::path& module) -> std::optional<kcl::LocatedPackage> {
    const fs::path file = compose::Project::find(sources, normal_path(module), "/").file();
    if (file.empty()) return std::nullopt;
    const OpenProject& project = projects->get(file.native(), [&] {
      OpenProject opened{analysis::view_of(sources, file.parent_path(), config, fetching)};
      opened.models = std::make_unique<compose::ProjectModels>(sources, file.parent_path(), *opened.repository);
      return opened;
    });
    return project.models->stand_in(dependency, module);
  };
  resolver_ = std::make_unique<kcl::PackageResolver>(sources.files(), std::move(options));
}

kcl::Settings KclOptions::settings(Sources& sources, const fs::path& root) const {
  std::vector<fs::path> files;
  for (const std::string& list : settings_files_) {
    for (const std::string_view file : split(list, ',')) files.emplace_back(file);
  }
  kcl::Settings flags{.overrides = overrides_};
  flags.run.strict_range_check = strict_range_check_;
  for (const std::string& argument : arguments_) flags.run.options.push_back(kcl::parse_option(sources, argument));
  for (const std::string& external : externals_) {
    const std::size_t equals = external.find('=');
    if (equals == 0 || equals == std::string::npos) {
      throw Error(fmt::format("`{}` is not an external package", external), {}, "write -E NAME=FOLDER");
    }
    flags.package_maps.emplace_back(external.substr(0, equals), external.substr(equals + 1));
  }

  kcl::Settings settings = kcl::load_package_settings(sources, root, files);
  kcl::add_settings(settings, std::move(flags));
  settings.run.sandbox.trusted = true;
  settings.run.work_dir = normal_path(".");
  return settings;
}

kcl::CompileRequest KclOptions::request(const fs::path& root, const kcl::Settings& settings) const {
  kcl::ModuleDependencies dependencies{.module = root, .vendor = vendor_};
  for (const auto& [name, folder] : settings.package_maps) {
    dependencies.external[replace_all(name, "-", "_")] = fs::absolute(folder.empty() ? "." : folder);
  }
  return {
      .version = version_, .packages = resolver_->locator(std::move(dependencies)), .overrides = settings.overrides};
}

}  // namespace crosscheck::cli
