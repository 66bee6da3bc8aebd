#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "base/source.h"
#include "cli/command.h"
#include "kcl/engine.h"
#include "kcl/package/resolver.h"
#include "kcl/settings.h"

namespace crosscheck::cli {

/// The flags that `kcl run` and `kcl test` share.
class KclOptions {
 public:
  void declare(Options& options);

  /// Reads the crosscheck.yaml that applies to `folder`. Call it before the others.
  void configure(Sources& sources, const std::filesystem::path& folder);

  kcl::PackageResolver& resolver() const { return *resolver_; }

  /// The settings of the package in `root`, with the flags laid over them.
  kcl::Settings settings(Sources& sources, const std::filesystem::path& root) const;

  /// A request without inputs.
  kcl::CompileRequest request(const std::filesystem::path& root, const kcl::Settings& settings) const;

  bool quiet() const { return quiet_; }

 private:
  std::vector<std::string> arguments_;
  std::vector<std::string> settings_files_;
  std::vector<std::string> overrides_;
  std::vector<std::string> externals_;
  std::string version_name_;
  bool strict_range_check_ = false;
  bool offline_ = false;
  bool quiet_ = false;
  bool vendor_ = false;
  bool no_style_ = false;

  kcl::Version version_ = kcl::kLatestVersion;
  std::unique_ptr<kcl::PackageResolver> resolver_;
};

}  // namespace crosscheck::cli
