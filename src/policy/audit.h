#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/source.h"
#include "doc/value.h"
#include "policy/score.h"
#include "report/finding.h"
#include "report/report.h"

/// The rules of Polaris, kube-linter and Datree, and users' own, applied to Kubernetes objects.
namespace crosscheck::policy {

struct Settings {
  /// Give the verdicts and the score of the upstream tools, their faults included.
  bool upstream_quirks = false;

  /// Rule ids, tool names or patterns with `*`; an entry may hold several, separated by commas.
  /// `only` also turns on rules that are off by default, unless it merely names their tool.
  std::vector<std::string> only;
  std::vector<std::string> skip;

  std::filesystem::path polaris_config;
  std::filesystem::path kube_linter_config;
  std::filesystem::path datree_config;
  /// The policy to take from `datree_config`; empty for its default one.
  std::string datree_policy;

  /// Where to look for `.polaris.yaml` and `.kube-linter.yaml`: this folder, then those above it as far
  /// as the top of its git checkout. Empty for nowhere.
  std::filesystem::path repository;

  /// The `rules` section of `crosscheck.yaml`.
  doc::Value custom_rules;
};

/// An object with what is known about the file that held it.
struct Manifest {
  doc::Value value;
  /// For kube-linter's `ignorePaths` and, with upstream quirks, its view of one folder at a time.
  std::filesystem::path file;
  /// With upstream quirks: Polaris' reader would have lost this document.
  bool lost_by_polaris = false;
};

struct Audit {
  /// One for each rule and fault, in the objects' order. What an annotation or an exemption excuses
  /// is here too, already waived.
  report::Findings findings;
  PolarisResults polaris;
  std::size_t objects = 0;  ///< How many were checked.

  /// Polaris' score, given what is now waived in `findings`.
  int score() const { return polaris.count(findings).score(); }
};

struct RuleSet;

/// Immutable once made: any number of threads may audit with one.
class Auditor {
 public:
  /// Reads the configuration files through `sources`. Throws `Error` for a bad one or an unknown rule.
  Auditor(const Settings& settings, Sources& sources);

  /// Audits objects that are deployed together, on the calling thread.
  Audit audit(const std::vector<doc::Value>& objects) const;

  /// `jobs` is as for `parallel_for`.
  Audit audit_manifests(const std::vector<Manifest>& manifests, unsigned jobs = 0) const;

  /// `polaris`, `kube-linter`, `datree` and `custom`, for those that have a rule turned on. `findings` are
  /// taken after waivers and before merging, and may include other layers'. `score` is the lowest of
  /// the audits, or none if nothing could be audited, which makes each criterion unchecked.
  std::vector<report::Criterion> criteria(const report::Findings& findings, std::optional<int> score) const;

  /// Warnings about the configuration, to be reported once.
  const report::Findings& warnings() const;
  /// Lines for `Report::remarks`, naming the configuration files that were found without being asked for.
  const std::vector<std::string>& remarks() const;

  const RuleSet& rules() const { return *rules_; }

 private:
  std::shared_ptr<const RuleSet> rules_;
};

}  // namespace crosscheck::policy
