#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "compose/protocol.h"

/// References and selectors, as function-environment-configs and function-extra-resources both read them.
namespace crosscheck::compose {

/// The fields of an entry that both functions share, for a `Shape`.
inline constexpr std::string_view kSelectorFields =
    "maxMatch: integer, minMatch: integer, sortByFieldPath: string, matchLabels: [{type: string, key: string, "
    "valueFromFieldPath: string, fromFieldPathPolicy: string, value: string}]";

bool is_reference(const doc::Value& entry);

/// What to ask Crossplane for. Nothing for an entry of an unknown type, or with no label left. Throws `Error`.
std::optional<ResourceSelector> selector_for(const doc::Value& entry, const doc::Value& xr, std::string api_version,
                                             std::string kind);

/// Applies `minMatch`, `sortByFieldPath` and `maxMatch`. Throws `Error`.
doc::List sorted_and_limited(doc::List matches, const doc::Value& selector);

}  // namespace crosscheck::compose
