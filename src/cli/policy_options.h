#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "policy/audit.h"
#include "workspace/config.h"

namespace crosscheck::cli {

/// The flags of every command that applies policy: `--upstream-quirks`, `--only`, `--skip`,
/// `--polaris-config`, `--kube-linter-config`, `--datree-config` and `--datree-policy`.
class PolicyOptions {
 public:
  void declare(Options& options);

  /// The flags, with the custom rules and the root folder of `config`.
  policy::Settings settings(const workspace::Config& config) const;

 private:
  bool upstream_quirks_ = false;
  std::vector<std::string> only_;
  std::vector<std::string> skip_;
  std::string polaris_config_;
  std::string kube_linter_config_;
  std::string datree_config_;
  std::string datree_policy_;
};

}  // namespace crosscheck::cli
