#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "compose/binder.h"
#include "compose/render.h"
#include "kcl/version.h"
#include "report/finding.h"
#include "workspace/workspace.h"

/// What goes with an XR. Where a repository has several candidates, the nearest file wins.
namespace crosscheck::workspace {

/// The XRD of an XR or a claim, or of a `compositeTypeRef`. Null if there is none.
const XrdDocument* xrd_for(const Workspace& workspace, const doc::Value& typed, const std::filesystem::path& near);

struct CompositionChoice {
  /// Several if nothing decides between them, since Crossplane might then take any.
  std::vector<const Document*> compositions;
  /// When there is none: why. It is an error if the XR asks for one that is not among those of its kind.
  std::optional<report::Finding> problem;
};

/// By the XRD's enforced composition, the XR's reference, its selector, the XRD's default, then nearness.
CompositionChoice choose_compositions(const Workspace& workspace, const Document& xr);

/// Of the goldens that hold one composition, the first stands for all.
std::vector<const Document*> without_generated_twins(const Workspace& workspace,
                                                     std::vector<const Document*> compositions);

/// Everything that a render of `xr` needs. Choices between EnvironmentConfigs of one name are added to `notes`.
compose::RenderInput render_input_for(const Workspace& workspace, const Document& xr, const Document& composition,
                                      report::Findings& notes);

/// The version of KCL in the function-kcl that is declared nearest to `path`.
kcl::Version kcl_version_near(const Workspace& workspace, const std::filesystem::path& path);

/// Finds the local files for a function's source. Modules under `preferred` are tried before the rest.
compose::SourceHook local_sources_of(const Workspace& workspace, std::filesystem::path preferred);

/// The steps of its pipeline, or those that stand for the Resources mode.
doc::List pipeline_of(const doc::Value& composition);

/// What each step runs, with the Functions nearest to the composition.
compose::BoundComposition bind_composition(const Workspace& workspace, const compose::Binder& binder,
                                           const Document& composition);

/// The folder of the innermost Crossplane package that holds `path`; empty if none does.
std::filesystem::path package_of(const Workspace& workspace, const std::filesystem::path& path);

}  // namespace crosscheck::workspace
