#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "policy/engine/context.h"

/// Numbers of pods, for the rules on scaling and on disruption.
namespace crosscheck::policy {

/// A count of pods, or a share of them.
struct PodCount {
  std::int64_t number = 0;
  bool percent = false;

  /// Reads `3` or `25%`.
  static std::optional<PodCount> parse(std::string_view text);
  /// An integer or a percentage. A number in quotes is neither.
  static std::optional<PodCount> of(const Node& field);

  /// A percentage is rounded up.
  std::int64_t out_of(std::int64_t total) const;
};

/// What the object asks for or defaults to, if it is a workload that has replicas.
std::optional<std::int64_t> replicas_of(const Object& object);

/// The fewest replicas that an autoscaler or a KEDA object allows.
std::int64_t minimum_replicas_of(const Object& autoscaler);

}  // namespace crosscheck::policy
