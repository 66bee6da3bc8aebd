#pragma once

#include <doctest/doctest.h>

#include "base/subprocess.h"

namespace crosscheck::test {

/// As some containers do. The system's own tool is asked, so a fault of ours cannot hide behind this.
inline bool forbids_user_namespaces() {
  const ProcessResult tried =
      run_process({.arguments = {"unshare", "--map-root-user", "--net", "--pid", "--fork", "--mount-proc", "true"}});
  WARN_MESSAGE(tried.status == 0, "There are no user namespaces here, so the sandbox is NOT tested.");
  return tried.status != 0;
}

}  // namespace crosscheck::test
