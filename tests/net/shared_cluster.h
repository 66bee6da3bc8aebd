#pragma once

#include "support/cluster.h"

namespace crosscheck::test {

/// Started by the first test that asks for it.
inline Cluster& shared_cluster() {
  static Cluster cluster;
  return cluster;
}

}  // namespace crosscheck::test
