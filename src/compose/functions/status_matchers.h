#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compose/protocol.h"
#include "compose/releases.h"

/// The `matchers` of function-status-transformer.
namespace crosscheck::compose {

/// What the groups of `message` patterns matched.
using Captures = std::map<std::string, std::string>;

/// What function-extra-resources left in the context, under the names that matchers know. Throws `Error`.
std::map<std::string, doc::Value> matchable_extra_resources(const doc::Value& context);

/// Nothing if it does not match. Resources are tried in the order of their keys, where the real function takes any.
/// Throws `Error` for a malformed pattern.
std::optional<Captures> match_status(const doc::Value& matcher, const State& observed,
                                     const std::map<std::string, doc::Value>& extra, const Pin& pin);

}  // namespace crosscheck::compose
