#pragma once

#include "policy/engine/rule.h"

namespace crosscheck::policy {

/// Every built-in rule. Made on first use.
const RuleTable& built_in_rules();

// One for each file of this folder.
void add_privilege_rules(RuleTable& table);
void add_confinement_rules(RuleTable& table);
void add_host_rules(RuleTable& table);
void add_image_rules(RuleTable& table);
void add_resource_rules(RuleTable& table);
void add_probe_rules(RuleTable& table);
void add_scaling_rules(RuleTable& table);
void add_disruption_rules(RuleTable& table);
void add_scheduling_rules(RuleTable& table);
void add_job_rules(RuleTable& table);
void add_service_rules(RuleTable& table);
void add_network_policy_rules(RuleTable& table);
void add_role_rules(RuleTable& table);
void add_service_account_rules(RuleTable& table);
void add_environment_rules(RuleTable& table);
void add_credential_rules(RuleTable& table);
void add_metadata_rules(RuleTable& table);
void add_api_version_rules(RuleTable& table);
void add_schema_rules(RuleTable& table);
void add_argo_rules(RuleTable& table);

}  // namespace crosscheck::policy
