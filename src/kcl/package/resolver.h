#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kcl/package/fetch_settings.h"
#include "kcl/package/mod_file.h"
#include "kcl/package/package_source.h"
#include "kcl/package/source_map.h"
#include "kcl/program/package_locator.h"

namespace crosscheck::kcl {

/// How many packages one module may reach through its dependencies.
inline constexpr std::size_t kMaxDependencies = 1000;

struct ResolverOptions {
  /// `--offline`: only local folders and the caches are used.
  bool offline = false;
  SourceMap sources;
  /// Asked about a remote source that `sources` lacks, before the caches: a package of the repository itself.
  std::function<std::optional<std::filesystem::path>(const PackageSource&)> find_local;
  /// Asked about a path dependency that leads to no folder, with its name and the module that declares it.
  std::function<std::optional<LocatedPackage>(std::string_view, const std::filesystem::path&)> stand_in;
  /// Told of each download as it starts, from any thread.
  std::function<void(std::string_view source)> on_download;
  /// Told when a branch or the newest version could not be looked up, so that an earlier download is used.
  std::function<void(std::string_view message)> on_warning;
  /// Reads an environment variable (empty if unset). By default, this process's.
  std::function<std::string(const char* name)> environment;

  /// Sends downloads and warnings to `notice`, a line each, if it is set.
  void report_to(const std::function<void(std::string_view)>& notice) {
    if (!notice) return;
    on_download = [notice](std::string_view source) { notice("downloading " + std::string(source)); };
    on_warning = [notice](std::string_view message) { notice("warning: " + std::string(message)); };
  }
};

/// Whose dependencies to find. Later fields win over earlier ones.
struct ModuleDependencies {
  /// The folder of the module's kcl.mod. May be empty, or have no kcl.mod.
  std::filesystem::path module;
  /// From parse_dependencies(). Their relative paths start at `extra_base`.
  std::vector<Dependency> extra;
  std::filesystem::path extra_base;
  /// `-E name=path`.
  std::map<std::string, std::filesystem::path> external;
  /// `-V`: take packages from the module's `vendor` folder, and copy there those that it lacks.
  bool vendor = false;
  FetchSettings settings;
};

/// Turns package sources into local folders. One serves a whole run, from any number of threads, and fetches each
/// source once, admitting it to `files`. Making one is free.
class PackageResolver {
 public:
  PackageResolver(const FileSystem& files, ResolverOptions options);
  PackageResolver(const PackageResolver&) = delete;
  PackageResolver& operator=(const PackageResolver&) = delete;
  ~PackageResolver();

  /// The folder of `source` (or the file, for a source that names one), from the first place that has it: the
  /// source map, `find_local`, the official tool's cache, our cache, the network. A relative path starts at `base`.
  /// Does not throw: what cannot be had comes back as a problem and a remedy.
  LocatedPackage fetch(const PackageSource& source, const std::filesystem::path& base = {},
                       const FetchSettings& settings = {});

  /// The locator to compile a module with. It reads and fetches nothing until an import asks, and must not outlive
  /// this resolver. Its `locate` throws Error when the module's own kcl.mod is malformed.
  std::shared_ptr<PackageLocator> locator(ModuleDependencies dependencies);

 private:
  class State;
  class Locator;

  std::unique_ptr<State> state_;
};

}  // namespace crosscheck::kcl
