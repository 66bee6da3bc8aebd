#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "policy/audit.h"
#include "policy/engine/rule_set.h"

/// From settings and configuration files to a set of rules. Everything here throws `Error` at the offending line.
namespace crosscheck::policy {

RuleSet make_rule_set(const Settings& settings, Sources& sources);

/// One tool's configuration file.
struct ConfigFile {
  doc::Value root;
  std::filesystem::path path;
  /// It was found in the repository, not asked for, and may be meant for another version of the tool.
  bool discovered = false;
};

void apply_polaris_config(const ConfigFile& file, RuleSet& rule_set);
void apply_kube_linter_config(const ConfigFile& file, RuleSet& rule_set);
void apply_datree_config(const ConfigFile& file, std::string_view policy_name, RuleSet& rule_set);

/// The `rules` section of `crosscheck.yaml`.
void add_custom_rules(const doc::Value& section, RuleSet& rule_set);

/// The exemptions of Polaris' default configuration.
std::vector<Exemption> shipped_polaris_exemptions();

/// Null if there is none.
Rule* find_rule(RuleSet& rule_set, Tool tool, std::string_view name);

/// An error, or a warning if the file was discovered.
void report_unknown_rule(RuleSet& rule_set, const ConfigFile& file, Tool tool, std::string_view name, Origin where);

}  // namespace crosscheck::policy
