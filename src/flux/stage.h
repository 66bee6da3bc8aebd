#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "doc/value.h"
#include "flux/origins.h"
#include "flux/source_tree.h"
#include "flux/tools.h"

namespace crosscheck::flux {

/// How many files and folders one build may take from its source.
inline constexpr std::size_t kMaxBuildFiles = 100'000;

/// The part of a source that one build refers to. kustomize sees nothing else.
struct Staged {
  /// The folder to build.
  std::string path;
  Files files;
  /// Where those came from.
  std::vector<fs::path> inputs;
  /// With their origins: each kustomization, the objects of its resources, and its patches in the order of their use.
  std::vector<doc::Value> kustomizations;
  std::vector<doc::Value> documents;
  std::vector<Patch> patches;
  /// The first manifest or patch that is not YAML. kustomize decides whether that matters.
  std::optional<Error> unparsed;
  /// The first remote base. All of them are left out.
  std::optional<Error> remote_base;
};

/// Adds the patches in a string of a kustomization.
void add_inline_patch(Sources& sources, const doc::Value& text, const doc::Value& target, Staged& staged);

/// Follows the references of a kustomization through a source.
class Stager {
 public:
  Stager(const SourceTree& source, Staged& staged) : source_(source), staged_(staged) {}

  /// The kustomization of a folder: its own, or the one that Flux generates for a folder without.
  doc::Value kustomization_of(const std::string& folder) const;

  /// Puts `kustomization` into `folder`, and copies all that it refers to. Throws `Error` for a path that is
  /// missing or leads out of the source, and `CannotBuildHere`.
  void add(const std::string& folder, doc::Value kustomization);

 private:
  std::optional<fs::path> kustomization_file(const std::string& folder) const;
  std::vector<doc::Value> read_documents(const fs::path& file) const;
  std::vector<doc::Value> try_documents(const std::string& folder, const std::string& reference);
  void collect_manifests(const std::string& folder, const std::string& relative, doc::Value& resources) const;
  bool is_remote(const std::string& folder, const std::string& reference) const;
  void add_resources(const std::string& folder, doc::Value& references);
  void add_reference(const std::string& folder, const std::string& reference, Origin place);
  void add_files_named_in(const std::string& folder, const doc::Value& settings);
  void add_plugin(const std::string& folder, const doc::Value& reference);
  void add_generated(const std::string& folder, const doc::Value& kustomization);
  void add_patches(const std::string& folder, const doc::Value& kustomization);

  const SourceTree& source_;
  Staged& staged_;
  std::set<std::string> seen_;
};

}  // namespace crosscheck::flux
