#pragma once

#include <functional>
#include <string>
#include <vector>

#include <filesystem>
#include "compose/crossplane_version.h"
#include "compose/sandboxes.h"
#include "kcl/version.h"
#include "policy/audit.h"

namespace crosscheck::analysis {

/// How to check a workspace. Empty fields fall back on crosscheck.yaml.
struct Options {
  /// Empty for the nearest crosscheck.yaml.
  std::filesystem::path config_file;
  std::string kcl_version;
  std::string crossplane_version;
  std::string kubernetes_version;
  std::vector<std::string> schema_locations;
  bool error_on_missing_schemas = false;
  /// Its repository and its custom rules come from crosscheck.yaml.
  policy::Settings policy;
  /// `--function` values. Only the command line may give them, since they can start a program.
  std::vector<std::string> functions;
  compose::Sandboxes sandboxes;
  /// `NAME=VALUE`, for Flux's variables.
  std::vector<std::string> variables;
  bool verify = false;
  bool offline = false;
  /// Told of downloads, from any thread.
  std::function<void(std::string_view)> on_notice;
};

}  // namespace crosscheck::analysis
