#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "doc/value.h"
#include "flux/source_tree.h"
#include "report/finding.h"
#include "report/rule.h"

namespace crosscheck::flux {

inline const report::Rule kBuildRule(
    {.id = "deliver/build",
     .criterion = report::CriterionId::kDelivery,
     .meaning = "The path of a Flux Kustomization does not build, so Flux would apply nothing.",
     .fix = "Correct what the message names; `kustomize build` shows the same fault."});
inline const report::Rule kEmptyPathRule(
    {.id = "deliver/empty-path",
     .criterion = report::CriterionId::kDelivery,
     .meaning = "A path exists but holds no manifests, so pruning removes everything.",
     .fix = "Correct the path, unless that is what you want."});
inline const report::Rule kUncheckedPathRule(
    {.id = "deliver/unchecked",
     .criterion = report::CriterionId::kDelivery,
     .meaning =
         "A path needs a remote base, a plugin, a variable or a missing `kustomize`, or you may not read an object "
         "that the plan needs.",
     .fix = "Supply what the message names."});

struct Build {
  enum class Status : std::uint8_t {
    kBuilt,
    kFailed,     ///< Flux would fail too, and so apply and prune nothing.
    kUnchecked,  ///< It needs something that we do not have or run. `objects` may hold the rest.
  };

  Status status = Status::kBuilt;
  /// Before variables are substituted. Each field has the origin of the file or patch that set it.
  std::vector<doc::Value> objects;
  /// The files of the checkout that went in, as far as it got.
  std::vector<std::filesystem::path> inputs;
  /// Of their contents and of the fields that Flux adds.
  std::string digest;
  /// Unless it was built: why. An error if it failed, else a warning.
  report::Finding problem;
  report::Findings warnings;
  /// What it asked of the files, where something records.
  std::shared_ptr<const Footprint> footprint;
};

struct BuildRequest {
  SourceTree source;
  /// Of a Flux Kustomization.
  doc::Value spec;
};

/// Builds each `spec.path` as Flux would. kustomize runs on a copy of the files that the path refers to, so it reads
/// nothing else and fetches nothing.
std::vector<Build> build_paths(const std::vector<BuildRequest>& requests);
Build build_path(const SourceTree& source, const doc::Value& spec);

/// Adds the `patches` and `images` of a Flux Kustomization or a post-renderer to a kustomization.
void add_patches_and_images(const doc::Value& spec, doc::Value& kustomization);

}  // namespace crosscheck::flux
