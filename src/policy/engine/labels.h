#pragma once

#include <string_view>

#include "policy/engine/node.h"

/// Labels and selectors, as Kubernetes defines them.
namespace crosscheck::policy {

bool is_label_key(std::string_view text);
bool is_label_value(std::string_view text);

/// Whether every key and value of a map is fit for a label.
bool are_valid_labels(const Node& labels);

/// Whether the API server would accept this `matchLabels` and `matchExpressions`.
bool is_valid_selector(const Node& selector);

/// Whether a selector has no requirement at all, and so selects everything.
bool is_empty_selector(const Node& selector);

/// Whether `labels` has every entry of `wanted`.
bool has_labels(const Node& labels, const Node& wanted);

/// An absent selector counts as an empty one.
bool selects(const Node& selector, const Node& labels);

}  // namespace crosscheck::policy
