#pragma once

#include <string>

#include "analysis/options.h"
#include "cli/command.h"
#include "cli/policy_options.h"
#include "workspace/scope.h"

namespace crosscheck::cli {

/// The arguments of every command that checks a whole repository.
class AnalysisOptions {
 public:
  void declare(Options& options);
  /// Without the argument that says what to check.
  void declare_flags(Options& options);

  workspace::Request request(const Sources& sources) const { return workspace::Request::parse(sources.files(), what_); }
  analysis::Options options() const;

 private:
  std::string what_;
  std::string config_file_;
  analysis::Options options_;
  PolicyOptions policy_;
};

}  // namespace crosscheck::cli
