#pragma once

#include <cstddef>
#include <stop_token>
#include <string>

#include "drift/input/fleet.h"
#include "drift/input/selection.h"
#include "drift/settings.h"

namespace crosscheck::drift {

/// Each watch holds a connection, and providers bring hundreds of kinds that nobody uses. In a cluster with more
/// kinds than this, a kind is watched only once it has an object, which is looked for at each discovery.
inline constexpr std::size_t kMaxKindsWatchedWhileEmpty = 100;

/// Keeps `fleet` current with one cluster until `stop` is requested. Failures are reported to the fleet and retried;
/// after one, the kind is listed again, so no change is missed. Kinds that are installed later are picked up.
void watch_cluster(const std::string& context, const Selection& selection, const Settings& settings, Fleet& fleet,
                   const std::stop_token& stop);

}  // namespace crosscheck::drift
