#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "base/source.h"
#include "doc/value.h"
#include "report/waiver.h"

namespace crosscheck::workspace {

/// An entry of `unchecked`: it accepts that what matches every part given is not checked. Each part may use `*`.
struct Acceptance {
  std::string kind;  ///< `Kind` or `GROUP/Kind`.
  std::string step;
  std::string composition;
  std::string path;  ///< A path glob, relative to the file.
  std::string reason;
};

/// `crosscheck.yaml`. Sections kept as `doc::Value` are parsed, strictly, by the layer that uses them.
struct Config {
  std::filesystem::path root;  ///< The file's folder; with no file, where the search began. Absolute.
  FileId file = 0;             ///< 0 if there is none.

  std::string kcl_version;
  std::string crossplane_version;
  std::string kubernetes_version;
  std::vector<report::Waiver> waivers;
  std::vector<Acceptance> unchecked;
  /// Path globs, relative to `root`, that discovery leaves alone.
  std::vector<std::string> exclude;
  /// A KCL source or dependency (`oci://...`, a git URL, a package name) and the absolute folder that stands in for it.
  std::map<std::string, std::filesystem::path> sources;
  /// Folders of CRDs (made absolute) and kubeconform locations.
  std::vector<std::string> schemas;
  /// Files of EnvironmentConfigs that win over others of the same name. Absolute.
  std::vector<std::filesystem::path> environment_configs;
  /// Flux substitution variables.
  std::map<std::string, std::string> variables;

  doc::Value rules;
  doc::Value drift;
  doc::Value cluster_groups;
  doc::Value observed_status;
};

/// Reads `explicit_file` if it is not empty; else the `crosscheck.yaml` in `start` or the nearest folder
/// above it, stopping at the top of a git checkout; else returns the defaults. The checkout, or else the file's
/// folder, becomes readable. Throws `Error`.
Config load_config(Sources& sources, const std::filesystem::path& start = ".",
                   const std::filesystem::path& explicit_file = {});

}  // namespace crosscheck::workspace
