#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "net/kube/kubeconfig.h"

namespace crosscheck::net::kube {

struct ExecCredential {
  std::string token;
  std::string client_certificate;
  std::string client_key;
  std::optional<std::chrono::sys_seconds> expiry;
};

/// Runs the plugin without a terminal. Throws Error, which never quotes the plugin's standard output.
ExecCredential run_exec_plugin(const ExecPlugin& plugin);

}  // namespace crosscheck::net::kube
