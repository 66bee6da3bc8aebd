#pragma once

#include <string>

#include "cli/command.h"
#include "cli/policy_options.h"
#include "validate/options.h"
#include "workspace/scope.h"

namespace crosscheck::cli {

/// The arguments of every command that checks a whole repository.
class SessionOptions {
 public:
  void declare(Options& options);

  workspace::Request request() const { return workspace::Request::parse(what_); }
  workspace::Workspace open_workspace(Sources& sources) const;
  validate::Options for_workspace(const workspace::Workspace& workspace) const;

 private:
  std::string what_;
  std::string config_file_;
  validate::Options options_;
  PolicyOptions policy_;
};

}  // namespace crosscheck::cli
