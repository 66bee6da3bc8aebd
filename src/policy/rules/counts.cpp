#include "policy/rules/counts.h"

#include <algorithm>
#include <limits>

#include "base/text.h"

namespace crosscheck::policy {
namespace {

/// Kubernetes keeps counts in 32 bits, and so a product of two fits in 64.
std::int64_t as_count(std::int64_t number) {
  return std::clamp<std::int64_t>(number, std::numeric_limits<std::int32_t>::min(),
                                  std::numeric_limits<std::int32_t>::max());
}

}  // namespace

std::optional<PodCount> PodCount::parse(std::string_view text) {
  const bool percent = text.ends_with('%');
  const std::optional<std::int64_t> number = parse_int(text.substr(0, text.size() - (percent ? 1 : 0)));
  return number ? std::optional(PodCount{*number, percent}) : std::nullopt;
}

std::optional<PodCount> PodCount::of(const Node& field) {
  if (field.is_integer()) return PodCount{field.integer(), false};
  return field.text().ends_with('%') ? parse(field.text()) : std::nullopt;
}

std::int64_t PodCount::out_of(std::int64_t total) const {
  return percent ? (as_count(number) * as_count(total) + 99) / 100 : number;
}

std::optional<std::int64_t> replicas_of(const Object& object) {
  constexpr Kinds kReplicated =
      kDeployment | kStatefulSet | kReplicaSet | kReplicationController | kDeploymentConfig | kRollout;
  if ((object.match.by_group & kReplicated) == 0) return std::nullopt;
  return object.root.at("spec.replicas").integer(object.match.by_group == kDeploymentConfig ? 0 : 1);
}

std::int64_t minimum_replicas_of(const Object& autoscaler) {
  const Node spec = autoscaler.root["spec"];
  if (autoscaler.match.by_name == kScaledObject) return std::max<std::int64_t>(spec["minReplicaCount"].integer(), 1);
  return spec["minReplicas"].integer(1);
}

}  // namespace crosscheck::policy
