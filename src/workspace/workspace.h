#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "compose/local_modules.h"
#include "doc/value.h"
#include "report/finding.h"
#include "report/rule.h"
#include "schema/xrd.h"
#include "workspace/config.h"
#include "workspace/index.h"
#include "workspace/outline.h"

namespace crosscheck::workspace {

inline const report::Rule kUnreadableRule(
    {.id = "discovery/unreadable",
     .criterion = report::CriterionId::kFiles,
     .meaning = "A file or folder could not be read, so what it holds was not checked.",
     .fix = "Correct its permissions or its link, or add it to `exclude` in `crosscheck.yaml`."});

/// An object and the file that holds it.
struct Document {
  doc::Value value;
  std::filesystem::path path;
};

struct XrdDocument {
  schema::Xrd xrd;
  std::filesystem::path path;
};

/// Something that discovery could not use, or chose not to.
struct Omission {
  enum class Kind {
    kBroken,        ///< A fault of the repository.
    kUnchecked,     ///< It matters, but cannot be read as it stands.
    kNotAnExample,  ///< It has an XR's type, but is a golden, an assertion, a patch or a template.
  };
  Kind kind;
  std::filesystem::path path;
  report::Finding finding;
};

/// What a repository holds, each list in the order of its files. Paths are absolute.
struct Workspace {
  Config config;
  std::filesystem::path root;
  Sources* sources = nullptr;  ///< What it was read through.

  std::vector<Document> compositions;
  std::vector<XrdDocument> xrds;
  std::vector<Document> functions;
  /// The Functions that Crossplane would install for the `dependsOn` of a package's metadata.
  std::vector<Document> implied_functions;
  /// A template makes Functions whose names we do not know.
  bool has_templated_functions = false;
  std::vector<Document> environment_configs;
  /// Objects kept for functions to ask for, in files or folders named `extra-resources` or `required-resources`.
  std::vector<Document> required_resources;
  /// XRs and claims.
  std::vector<Document> examples;
  /// Flux Kustomizations and, if there are any, the sources, ArtifactGenerators and ConfigMaps that they may name.
  std::vector<Document> kustomizations;
  std::vector<Document> flux_objects;
  /// Files named `delivery.yaml` that list `kustomizations`.
  std::vector<std::filesystem::path> delivery_files;

  /// All that is applied for Crossplane: the objects of its own API groups, and provider configs.
  /// Patches, assertions and omissions are left out.
  std::vector<Document> crossplane_objects;
  /// The versions or ranges of Crossplane that charts and Deployments install, and those that packages ask for.
  std::vector<Document> crossplane_installs;
  std::vector<Document> crossplane_constraints;

  /// The folders with a `crossplane.yaml` or `upbound.yaml`.
  std::vector<std::filesystem::path> packages;
  std::vector<FileId> crd_files;
  std::vector<compose::LocalModule> modules;
  std::vector<std::filesystem::path> kcl_files;
  std::vector<Omission> omissions;
  /// Every document, unparsed, for those who look for other kinds.
  std::vector<Outline> outlines;
  Index index;
};

/// Reads the repository at `root`, going by each document's group and kind. A file that is broken becomes
/// an omission and hides nothing else.
Workspace discover(const std::filesystem::path& root, Config config, Sources& sources);

}  // namespace crosscheck::workspace
