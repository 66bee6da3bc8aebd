#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "analysis/manifests.h"
#include "analysis/options.h"
#include "base/file_system.h"
#include "base/once_cache.h"
#include "compose/readiness.h"
#include "compose/render.h"
#include "compose/repository.h"
#include "kcl/engine.h"
#include "policy/audit.h"
#include "report/ledger.h"
#include "schema/catalog.h"
#include "workspace/crossplane_in_use.h"
#include "workspace/scope.h"

namespace crosscheck::analysis {

/// One revision of a repository, with its settings and the engines that all threads share. It never changes: after an
/// edit, make another.
class Analysis {
 public:
  /// Of the repository that holds the request's path. `sources` must outlive it. Throws `Error` for a bad option or
  /// configuration.
  Analysis(Sources& sources, const workspace::Request& request, const Options& options);

  /// Of two things with one name, the one nearer `focus` is used.
  Analysis(workspace::Workspace workspace, std::filesystem::path focus, Options options);

  const workspace::Workspace& workspace() const { return workspace_; }
  const std::filesystem::path& focus() const { return focus_; }
  const Options& options() const { return options_; }
  Sources& sources() const { return engine_.sources(); }
  const FileSystem& files() const { return sources().files(); }
  const kcl::Engine& engine() const { return engine_; }
  const compose::Renderer& renderer() const { return renderer_; }
  const compose::ReadinessChecker& readiness() const { return readiness_; }
  const schema::Catalog& catalog() const { return catalog_; }
  const Manifests& manifests() const { return manifests_; }
  /// Throws `Error` for a bad configuration of the rules.
  const policy::Auditor& auditor() const;

  /// With the waivers of this revision.
  report::Ledger ledger(report::Terms terms = {}) const;

  /// The release that the cluster runs, as far as the settings and the repository show it.
  const workspace::CrossplaneInUse& crossplane() const { return crossplane_in_use_; }

  /// The version that a flag or crosscheck.yaml names.
  std::optional<kcl::Version> named_kcl_version() const { return named_kcl_version_; }
  /// That, or the version of the function-kcl that is pinned nearest to `folder`.
  kcl::Version kcl_version_for(const std::filesystem::path& folder) const;

  /// For the module in `folder`. It has no inputs yet.
  kcl::CompileRequest compile_request_for(const std::filesystem::path& folder) const;

  /// The XRD nearest to the file `near` for an object of a composite kind, or null. A repository may have two.
  const schema::Xrd* xrd_of(const doc::Value& object, const std::filesystem::path& near) const;
  /// The kind of an object, by its `xrd` if it has one, or else by the catalogue; null if it has no schema.
  const schema::Definition* definition_of(const doc::Value& object, const schema::Xrd* xrd) const;

  /// `catalog().check`, allowing for the Crossplane that `options.xrd` may run on.
  schema::Verdict check_schema(const doc::Value& object, const schema::CheckOptions& options) const;

  const compose::BoundComposition& steps_of(const workspace::Document& composition) const;

  /// Those with a step whose code is this folder or file.
  std::vector<const workspace::Document*> compositions_running(const std::filesystem::path& place) const;

  compose::RenderInput render_input_for(const workspace::Document& xr, const workspace::Document& composition,
                                        report::Findings& notes) const;

 private:
  workspace::CrossplaneInUse crossplane_in_use_;
  const workspace::Workspace workspace_;
  std::filesystem::path focus_;
  Options options_;
  std::optional<kcl::Version> named_kcl_version_;
  /// Only a named release changes what is rendered, so that snapshots do not depend on a guess.
  compose::Release crossplane_;
  kcl::Engine engine_;
  std::unique_ptr<const compose::Repository> view_;
  compose::Renderer renderer_;
  compose::ReadinessChecker readiness_;
  schema::Catalog catalog_;
  Manifests manifests_{workspace_};
  Once<policy::Auditor> auditor_;
  OnceCache<compose::BoundComposition, const workspace::Document*> steps_;
  Once<std::map<std::string, std::vector<const workspace::Document*>>> compositions_by_place_;
};

}  // namespace crosscheck::analysis
