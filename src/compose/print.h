#pragma once

#include <vector>

#include "compose/render.h"

namespace crosscheck::compose {

/// The `--include-...` flags of `render`.
struct PrintOptions {
  bool full_xr = false;
  bool function_results = false;
  bool context = false;
  bool connection_details = false;
};

/// The documents that `crossplane render` prints for a render that did not fail. Throws `Error` where it would.
std::vector<doc::Value> printed_documents(const RenderResult& result, Release crossplane,
                                          const PrintOptions& options = {});

}  // namespace crosscheck::compose
