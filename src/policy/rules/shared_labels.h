#pragma once

#include <algorithm>

#include "doc/yaml.h"
#include "policy/engine/node.h"

namespace crosscheck::policy {

/// How many of a pod's labels Polaris finds in a `matchLabels`. It pastes each value, unquoted, into a
/// YAML schema, so one that reads as a number, a boolean or null is never found.
inline std::size_t labels_shared_for_polaris(const Node& pod_labels, const Node& match_labels) {
  const auto& labels = pod_labels.value().entries();
  return static_cast<std::size_t>(std::count_if(labels.begin(), labels.end(), [&](const doc::Entry& label) {
    const doc::Value& wanted = match_labels.value()[label.key];
    return wanted.is_string() && wanted == label.value && doc::resolve_plain_scalar(wanted.str()).is_string();
  }));
}

}  // namespace crosscheck::policy
