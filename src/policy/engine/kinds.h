#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace crosscheck::policy {

/// A set of the kinds that built-in rules know.
using Kinds = std::uint64_t;

inline constexpr Kinds kPod = 1ULL << 0;
inline constexpr Kinds kDeployment = 1ULL << 1;
inline constexpr Kinds kDaemonSet = 1ULL << 2;
inline constexpr Kinds kStatefulSet = 1ULL << 3;
inline constexpr Kinds kReplicaSet = 1ULL << 4;
inline constexpr Kinds kReplicationController = 1ULL << 5;
inline constexpr Kinds kJob = 1ULL << 6;
inline constexpr Kinds kCronJob = 1ULL << 7;
inline constexpr Kinds kDeploymentConfig = 1ULL << 8;
inline constexpr Kinds kService = 1ULL << 9;
inline constexpr Kinds kEndpoints = 1ULL << 10;
inline constexpr Kinds kEndpointSlice = 1ULL << 11;
inline constexpr Kinds kIngress = 1ULL << 12;
inline constexpr Kinds kNetworkPolicy = 1ULL << 13;
inline constexpr Kinds kDisruptionBudget = 1ULL << 14;
inline constexpr Kinds kAutoscaler = 1ULL << 15;
inline constexpr Kinds kScaledObject = 1ULL << 16;
inline constexpr Kinds kRole = 1ULL << 17;
inline constexpr Kinds kClusterRole = 1ULL << 18;
inline constexpr Kinds kRoleBinding = 1ULL << 19;
inline constexpr Kinds kClusterRoleBinding = 1ULL << 20;
inline constexpr Kinds kServiceAccount = 1ULL << 21;
inline constexpr Kinds kConfigMap = 1ULL << 22;
inline constexpr Kinds kSecret = 1ULL << 23;
inline constexpr Kinds kVolumeClaim = 1ULL << 24;
inline constexpr Kinds kContextConstraints = 1ULL << 25;
inline constexpr Kinds kServiceMonitor = 1ULL << 26;
inline constexpr Kinds kWorkflow = 1ULL << 27;
inline constexpr Kinds kWorkflowTemplate = 1ULL << 28;
inline constexpr Kinds kRollout = 1ULL << 29;
inline constexpr Kinds kApplication = 1ULL << 30;
inline constexpr Kinds kAppProject = 1ULL << 31;

/// Anything with a pod template, custom resources included.
inline constexpr Kinds kWorkload = 1ULL << 32;
/// What kube-linter means by the word: narrower than `kWorkload` only with upstream quirks.
inline constexpr Kinds kDeploymentLike = 1ULL << 33;
inline constexpr Kinds kAnyKind = 1ULL << 34;

inline constexpr Kinds kJobs = kJob | kCronJob;
inline constexpr Kinds kRoles = kRole | kClusterRole;
inline constexpr Kinds kBindings = kRoleBinding | kClusterRoleBinding;
/// The workloads that Datree lists.
inline constexpr Kinds kStandardWorkloads = kPod | kDeployment | kDaemonSet | kStatefulSet | kReplicaSet | kJobs;
inline constexpr Kinds kBuiltInWorkloads = kStandardWorkloads | kReplicationController | kDeploymentConfig;

/// How well an object fits one of those kinds. Each is the kind or nothing.
struct KindMatch {
  Kinds by_name = 0;
  Kinds by_group = 0;
  Kinds by_version = 0;  ///< It also has an API version that kube-linter accepts for the kind.
};

KindMatch match_kind(std::string_view api_version, std::string_view kind);

/// The kinds that a name in kube-linter's `scope.objectKinds` stands for.
std::optional<Kinds> kinds_of_scope(std::string_view name);

/// Their names, for documentation.
std::vector<std::string> kind_names(Kinds kinds);

}  // namespace crosscheck::policy
