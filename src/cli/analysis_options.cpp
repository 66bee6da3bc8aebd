#include "cli/analysis_options.h"

#include "cli/terminal.h"
#include "cli/trust.h"

namespace crosscheck::cli {

void AnalysisOptions::declare(Options& options) {
  options.add("WHAT", &what_, "A path, the name of a module, composition, kind or example, or all (the default)");
  declare_flags(options);
}

void AnalysisOptions::declare_flags(Options& options) {
  options.add("--config", &config_file_, "The configuration (default: the nearest crosscheck.yaml)");
  options.add("--kcl-version", &options_.kcl_version,
              "0.12.3, 0.12.5 or 0.13 (default: that of the pinned function-kcl)");
  options.add("--crossplane-version", &options_.crossplane_version,
              "Judge and render as this Crossplane does (default: what the repository shows)");
  options.add("--kubernetes-version", &options_.kubernetes_version,
              "Check built-in kinds for this Kubernetes (default: the newest)");
  options.add("--schema-location", &options_.schema_locations,
              "A folder of CRDs or a kubeconform catalogue; repeatable");
  options.add("--error-on-missing-schemas", &options_.error_on_missing_schemas, "Fail on an object that has no schema");
  options.add("--function", &options_.functions, "NAME=HOST:PORT or NAME=exec:PROGRAM for a function; repeatable");
  declare_function_consent(options, options_.sandboxes.is_allowed);
  options.add("--var", &options_.variables, "NAME=VALUE for a Flux variable; repeatable");
  options.add("--verify", &options_.verify, "Run each built-in step through the real function too, and compare");
  options.add("--offline", &options_.offline, "Use no network: only local and cached packages and schemas");
  policy_.declare(options);
}

analysis::Options AnalysisOptions::options() const {
  analysis::Options options = options_;
  options.config_file = config_file_;
  options.policy = policy_.settings({});
  options.on_notice = print_notice;
  return options;
}

}  // namespace crosscheck::cli
