#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

/// The Kustomization of Tanzu Mission Control, between its Terraform form and its model. Terraform values are JSON
/// text, in which a block is a list of one map. Functions throw `std::runtime_error` for text that is not JSON
/// or a value of the wrong type.
namespace crosscheck::deliver {

struct Source {
  std::string name;
  std::string namespace_name;
  /// Ours, not Terraform's. Empty means `GitRepository`.
  std::string kind;
};

/// The spec of a cluster's Kustomization.
struct Spec {
  std::optional<Source> source;
  std::string path;
  bool prune = false;
  std::string interval;
  std::string target_namespace;
};

/// The spec of a cluster group's.
struct GroupSpec {
  std::optional<Spec> atomic_spec;
};

struct Meta {
  std::string description;
  std::map<std::string, std::string> labels;
  std::map<std::string, std::string> annotations;
};

/// Nothing for an empty text, `null`, `[]` or `[null]`. Missing keys stay zero: defaults are the schema's business.
std::optional<Spec> construct_cluster_spec(std::string_view spec_block);
std::optional<GroupSpec> construct_group_spec(std::string_view spec_block);
Meta construct_meta(std::string_view meta_block);

/// `null` for no spec. Otherwise one map with `path`, `prune`, `interval`, `target_namespace`, and `source` if set.
std::string flatten_cluster_spec(const std::optional<Spec>& spec);
std::string flatten_group_spec(const std::optional<GroupSpec>& spec);

/// From the `status` of the wire JSON: `{"state": ...}` or `{"phase": ...}`, or `null` if it does not say.
std::string flatten_cluster_status(std::string_view status);
std::string flatten_group_status(std::string_view status);

/// Paths compare as text. Intervals compare as Go durations, or as text if either is not one.
bool has_spec_changed(const Spec& before, const Spec& after);

}  // namespace crosscheck::deliver
