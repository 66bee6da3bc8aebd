#include "cli/policy_options.h"

namespace crosscheck::cli {

void PolicyOptions::declare(Options& options) {
  options.add("--upstream-quirks", &upstream_quirks_,
              "Give exactly the verdicts and score of Polaris, kube-linter and Datree, faults included");
  options.add("--only", &only_, "Run only these policy rules: ids, tool names or patterns with *");
  options.add("--skip", &skip_, "Leave out these policy rules");
  options.add("--polaris-config", &polaris_config_, "A Polaris configuration file");
  options.add("--kube-linter-config", &kube_linter_config_, "A kube-linter configuration file");
  options.add("--datree-config", &datree_config_, "A Datree policy file");
  options.add("--datree-policy", &datree_policy_, "The policy to take from that file, if not its default");
}

policy::Settings PolicyOptions::settings(const workspace::Config& config) const {
  return {.upstream_quirks = upstream_quirks_,
          .only = only_,
          .skip = skip_,
          .polaris_config = polaris_config_,
          .kube_linter_config = kube_linter_config_,
          .datree_config = datree_config_,
          .datree_policy = datree_policy_,
          .repository = config.root,
          .custom_rules = config.rules};
}

}  // namespace crosscheck::cli
