#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "compose/readiness.h"
#include "compose/render.h"
#include "kcl/engine.h"
#include "kcl/package/resolver.h"
#include "policy/audit.h"
#include "schema/catalog.h"
#include "validate/options.h"
#include "workspace/scope.h"

namespace crosscheck::validate {

/// The engines that one run shares between its threads, set up for one workspace.
class Session {
 public:
  /// `workspace` and `sources` must outlive it. Of two things with one name, the one nearer `focus` is
  /// used. Throws `Error` for a bad option or configuration.
  Session(const workspace::Workspace& workspace, std::filesystem::path focus, Options options, Sources& sources);

  const workspace::Workspace& workspace() const { return workspace_; }
  const std::filesystem::path& focus() const { return focus_; }
  const Options& options() const { return options_; }
  Sources& sources() const { return engine_.sources(); }
  const kcl::Engine& engine() const { return engine_; }
  const compose::Renderer& renderer() const { return renderer_; }
  const compose::ReadinessChecker& readiness() const { return readiness_; }
  const schema::Catalog& catalog() const { return catalog_; }
  const policy::Auditor& auditor() const { return auditor_; }

  /// The version that a flag or crosscheck.yaml names.
  std::optional<kcl::Version> named_kcl_version() const { return named_kcl_version_; }
  /// That, or the version of the function-kcl that is pinned nearest to `folder`.
  kcl::Version kcl_version_for(const std::filesystem::path& folder) const;

  /// For the module in `folder`, confined to the repository and its dependencies. It has no inputs yet.
  kcl::CompileRequest compile_request_for(const std::filesystem::path& folder) const;

  /// The XRD nearest to the file `near` for an object of a composite kind, or null. A repository may have two.
  const schema::Xrd* xrd_of(const doc::Value& object, const std::filesystem::path& near) const;

  /// `catalog().check`, allowing for the Crossplane that `options.xrd` may run on.
  schema::Verdict check_schema(const doc::Value& object, const schema::CheckOptions& options) const;

  /// Those with a step whose source is the module in `folder`.
  std::vector<const workspace::Document*> compositions_running(const std::filesystem::path& folder) const;

  compose::RenderInput render_input_for(const workspace::Document& xr, const workspace::Document& composition,
                                        report::Findings& notes) const;

 private:
  const workspace::Workspace& workspace_;
  std::filesystem::path focus_;
  Options options_;
  std::optional<kcl::Version> named_kcl_version_;
  compose::Release crossplane_;
  kcl::Engine engine_;
  mutable kcl::PackageResolver resolver_;
  compose::Renderer renderer_;
  compose::ReadinessChecker readiness_;
  schema::Catalog catalog_;
  policy::Auditor auditor_;
  std::map<std::string, std::vector<const workspace::Document*>> compositions_by_module_;
};

}  // namespace crosscheck::validate
