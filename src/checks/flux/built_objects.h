#pragma once

#include "checks/flux/deliveries.h"
#include "checks/work.h"

namespace crosscheck::checks {

/// Judges an object that a unit applies as the cluster's API server would. An XR is left to its render.
void check_built_object(const Deliveries& deliveries, const flux::Cluster& cluster, const flux::Unit& unit,
                        const doc::Value& object, Work& work);

}  // namespace crosscheck::checks
