#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "workspace/binding.h"
#include "workspace/workspace.h"

namespace crosscheck::workspace {

/// An example and one composition to render it with.
struct Target {
  const Document* example = nullptr;
  const Document* composition = nullptr;  ///< Null if it has none; `problem` says why.
  std::optional<report::Finding> problem;
};

/// One for each composition that Crossplane might choose for it, or one without.
std::vector<Target> targets_of(const Workspace& workspace, const Document& example);

/// The part of a workspace that one run checks. It points into the workspace.
struct Scope {
  /// The file or folder that was asked for; the working directory for a name.
  std::filesystem::path path;
  std::string name;  ///< The name that was asked for, if any.
  std::vector<Target> targets;
  /// Those that were asked for and those that the targets use.
  std::vector<const Document*> compositions;
  /// Those under the path, and the compositions above with their XRDs.
  std::vector<const Document*> crossplane_objects;
  std::vector<std::filesystem::path> modules;
  std::vector<std::filesystem::path> kcl_files;
  std::vector<const Omission*> omissions;
  std::vector<const Document*> kustomizations;
  std::vector<std::filesystem::path> delivery_files;

  bool empty() const;
};

/// What the argument of `validate` means.
struct Request {
  /// `all` and a name are looked for from the working directory.
  std::filesystem::path path;
  /// Of a module, a composition, an XR kind or an example's file. Empty for all.
  std::string name;

  /// An argument that exists on disk is a path.
  static Request parse(const FileSystem& files, const std::string& argument);
};

/// Loads the configuration and discovers the repository that holds the request's path.
Workspace open_workspace(const Request& request, const std::filesystem::path& config_file, Sources& sources);

/// The examples, compositions and modules that the request names, with those that belong to them: a
/// module's compositions, a composition's examples, and the reverse. Throws `Error` for an unknown name.
Scope narrow(const Workspace& workspace, const Request& request);

}  // namespace crosscheck::workspace
