#include "policy/rules/table.h"

namespace crosscheck::policy {

const RuleTable& built_in_rules() {
  static const RuleTable kTable = [] {
    RuleTable table;
    add_privilege_rules(table);
    add_confinement_rules(table);
    add_host_rules(table);
    add_image_rules(table);
    add_resource_rules(table);
    add_probe_rules(table);
    add_scaling_rules(table);
    add_disruption_rules(table);
    add_scheduling_rules(table);
    add_job_rules(table);
    add_service_rules(table);
    add_network_policy_rules(table);
    add_role_rules(table);
    add_service_account_rules(table);
    add_environment_rules(table);
    add_credential_rules(table);
    add_metadata_rules(table);
    add_api_version_rules(table);
    add_schema_rules(table);
    add_argo_rules(table);
    return table;
  }();
  return kTable;
}

}  // namespace crosscheck::policy
