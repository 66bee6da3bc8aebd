#pragma once

#include <filesystem>
#include <string>

#include "workspace/workspace.h"

/// What one job shows and another's result depends on; see `validate::Evidence`.
namespace crosscheck::checks {

/// The path within the repository, which is the same wherever that is checked out.
std::string stable_name(const workspace::Workspace& workspace, const std::filesystem::path& path);

std::string module_ran(const workspace::Workspace& workspace, const std::filesystem::path& folder);
std::string composition_ran(const workspace::Workspace& workspace, const workspace::Document& composition);
std::string composition_has_example(const workspace::Workspace& workspace, const workspace::Document& composition);
std::string branch_taken(const Sources& sources, Origin condition, bool when_true);
inline constexpr const char* kSnapshotNotRendered = "a snapshot was not rendered";

}  // namespace crosscheck::checks
