#pragma once

#include <vector>

#include "compose/protocol.h"

namespace crosscheck::compose {

/// The resources in a KCL program's output, as function-kcl reads them. Throws `Error` for one that is not a map.
doc::List kcl_items(const std::vector<doc::Value>& documents);

/// Applies `items` to `response` as the input's `target` says. Two items with one key add a finding and a fatal
/// result if `duplicates_are_fatal`, and otherwise only the finding. Throws `Error` for any other fault.
void apply_kcl_items(doc::List items, const Request& request, bool duplicates_are_fatal, Response& response);

}  // namespace crosscheck::compose
