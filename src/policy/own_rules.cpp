#include "policy/manual.h"

namespace crosscheck::policy {

std::span<const OwnRule> own_rules() {
  static constexpr OwnRule kRules[] = {
      {"policy/invalid-field",
       "A field that policy rules read has the wrong type, or is not a quantity. Kubernetes would reject the object.",
       "Correct the value; `1GB` is `1G` or `1Gi`, and `\"3\"` is `3`."},
      {"policy/unknown-rule", "A `.polaris.yaml` or `.kube-linter.yaml` in the repository names a rule that does not exist.",
       "Correct the name, or remove the entry."},
      {"policy/unknown-severity", "A Polaris configuration gives a check a severity that turns it off without saying so.",
       "Write `danger`, `warning` or `ignore`."},
      {"policy/unreadable", "A document is not valid YAML or JSON, so no rule has seen it.",
       "Correct the syntax. Render templates and decrypt files first."},
  };
  return kRules;
}

}  // namespace crosscheck::policy
