#include "cli/commands.h"

namespace crosscheck::cli {

std::span<const CommandEntry> all_commands() {
  static constexpr CommandEntry kCommands[] = {
      {"validate", "Format, run, render and check a repository",
       "crosscheck validate\n"
       "crosscheck validate apis/database --watch\n"
       "crosscheck validate --changed-since origin/main --format github",
       make_validate_command},
      {"test", "Run the tests of compositions: ours, and those for up, xprin, Chainsaw and kuttl",
       "crosscheck test\n"
       "crosscheck test tests/queue.yaml --run 'large queue'",
       make_test_command},
      {"merge", "Join the JSON reports of validate --shard into the whole report",
       "crosscheck merge shard-1.json shard-2.json --format sarif=crosscheck.sarif", make_merge_command},
      {"drift", "Compare what managed resources ask for with what their providers see",
       "crosscheck drift -A\n"
       "kubectl get managed -o json | crosscheck drift -f -",
       make_drift_command},
      {"diff", "Show what a change does to the resources of every XR",
       "crosscheck diff --base HEAD\n"
       "crosscheck diff --base origin/main --fail-on destructive --format markdown",
       make_diff_command},
      {"explore", "Generate XRs to find the faults that no example shows",
       "crosscheck explore database --time 10s --save-tests", make_explore_command},
      {"render", "Render one composition, as crossplane render does",
       "crosscheck render examples/orders-db.yaml\n"
       "crosscheck render xr.yaml composition.yaml functions.yaml -e environment.yaml",
       make_render_command},
      {"why", "Say where a value came from, or why a resource is not composed or not ready",
       "crosscheck why examples/orders-db.yaml Instance spec.forProvider.instanceClass\n"
       "crosscheck why tests/queue.yaml ConfigMap data.depth --run 'a large queue'",
       make_why_command},
      {"lsp", "Serve an editor: findings as you type, completion, fixes and a live render", "crosscheck lsp --offline",
       make_lsp_command},
      {"inspect", "Count, select and find duplicates in rendered output",
       "crosscheck render examples/storefront.yaml | crosscheck inspect --kind Service", make_inspect_command},
      {"kcl run", "Run a KCL program", "crosscheck kcl run . -Y settings-example.yaml", make_kcl_run_command},
      {"kcl test", "Run the unit tests of KCL packages",
       "crosscheck kcl test ./... -Y settings-example.yaml --coverage", make_kcl_test_command},
      {"kcl fmt", "Format KCL files as the official formatter does", "crosscheck kcl fmt --check ./...",
       make_kcl_fmt_command},
      {"lint", "Apply the rules of Polaris, kube-linter and Datree to manifests",
       "crosscheck lint manifests\n"
       "helm template web ./chart | crosscheck lint - --only polaris",
       make_lint_command},
      {"explain", "Say why a rule exists, with a bad and a good example", "crosscheck explain runAsRootAllowed",
       make_explain_command},
      {"schema check", "Check resources against CRDs, XRDs and built-in schemas",
       "crosscheck schema check manifests --kubernetes-version 1.33", make_schema_check_command},
      {"schema pull", "Save the schemas of a cluster or a Crossplane package",
       "crosscheck schema pull --context prod-eu", make_schema_pull_command},
      {"schema lock", "Write the digests of a repository's providers to crosscheck.lock",
       "crosscheck schema lock --update", make_schema_lock_command},
      {"deliver plan", "Show what delivery.yaml would change, and what Flux would prune",
       "crosscheck deliver plan --checkout . --out plan.json", make_deliver_plan_command},
      {"deliver apply", "Apply delivery.yaml to its clusters", "crosscheck deliver apply --plan plan.json --wait",
       make_deliver_apply_command},
      {"deliver status", "Say whether each Kustomization is Ready on each cluster",
       "crosscheck deliver status --group prod", make_deliver_status_command},
      {"deliver destroy", "Delete the Kustomizations that delivery.yaml owns",
       "crosscheck deliver destroy apps --dry-run", make_deliver_destroy_command},
      {"deliver import", "Write delivery.yaml from Terraform, wire JSON or a cluster",
       "crosscheck deliver import terraform.tfstate -o delivery.yaml", make_deliver_import_command},
      {"deliver export", "Write delivery.yaml as Flux manifests, wire JSON or Terraform",
       "crosscheck deliver export --to flux", make_deliver_export_command},
      {"init", "Write a commented crosscheck.yaml and a CI workflow", "crosscheck init --only config",
       make_init_command},
      {"completion", "Print the completion script of a shell, or the man page", "source <(crosscheck completion bash)",
       make_completion_command},
  };
  return kCommands;
}

}  // namespace crosscheck::cli
