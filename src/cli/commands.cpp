#include "cli/commands.h"

namespace crosscheck::cli {

std::span<const CommandEntry> all_commands() {
  static constexpr CommandEntry kCommands[] = {
      {"validate", "Format, run, render and check a repository", make_validate_command},
      {"test", "Run the tests of compositions: ours, and those for up, xprin, Chainsaw and kuttl", make_test_command},
      {"merge", "Join the JSON reports of validate --shard into the whole report", make_merge_command},
      {"drift", "Compare what managed resources ask for with what their providers see", make_drift_command},
      {"diff", "Show what a change does to the resources of every XR", make_diff_command},
      {"explore", "Generate XRs to find the faults that no example shows", make_explore_command},
      {"render", "Render one composition, as crossplane render does", make_render_command},
      {"why", "Say where a value came from, or why a resource is not composed or not ready", make_why_command},
      {"inspect", "Count, select and find duplicates in rendered output", make_inspect_command},
      {"kcl run", "Run a KCL program", make_kcl_run_command},
      {"kcl test", "Run the unit tests of KCL packages", make_kcl_test_command},
      {"kcl fmt", "Format KCL files as the official formatter does", make_kcl_fmt_command},
      {"lint", "Apply the rules of Polaris, kube-linter and Datree to manifests", make_lint_command},
      {"explain", "Say why a rule exists, with a bad and a good example", make_explain_command},
      {"schema check", "Check resources against CRDs, XRDs and built-in schemas", make_schema_check_command},
      {"schema pull", "Save the schemas of a cluster or a Crossplane package", make_schema_pull_command},
      {"schema lock", "Write the digests of a repository's providers to crosscheck.lock", make_schema_lock_command},
      {"deliver plan", "Show what delivery.yaml would change, and what Flux would prune", make_deliver_plan_command},
      {"deliver apply", "Apply delivery.yaml to its clusters", make_deliver_apply_command},
      {"deliver status", "Say whether each Kustomization is Ready on each cluster", make_deliver_status_command},
      {"deliver destroy", "Delete the Kustomizations that delivery.yaml owns", make_deliver_destroy_command},
      {"deliver import", "Write delivery.yaml from Terraform, wire JSON or a cluster", make_deliver_import_command},
      {"deliver export", "Write delivery.yaml as Flux manifests, wire JSON or Terraform", make_deliver_export_command},
      {"init", "Write a commented crosscheck.yaml and a CI workflow", make_init_command},
      {"completion", "Print the completion script of a shell, or the man page", make_completion_command},
  };
  return kCommands;
}

}  // namespace crosscheck::cli
