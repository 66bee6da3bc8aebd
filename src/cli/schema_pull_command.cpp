#include <fmt/core.h>

#include "base/file_system.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "doc/load.h"
#include "report/write.h"
#include "schema/catalog.h"
#include "schema/pull.h"

namespace crosscheck::cli {
namespace {

class SchemaPullCommand : public Command {
 public:
  void declare(Options& options) override {
    options.add("PACKAGES", &packages_,
                "Crossplane packages, or files and folders of Providers, Functions, Configurations or projects");
    options.add("--cluster", &cluster_, "Pull every CRD of a cluster (the default with no packages)");
    options.add("--context", &context_, "The cluster's context (default: the current one)");
    options.add("--kubeconfig", &kubeconfig_, "The kubeconfig file");
    options.add("--cache-dir", &cache_dir_, "Where to keep the schemas");
    options.add("--offline", &offline_, "Use no network, which makes pulling an error");
  }

  int run(Sources& sources) override {
    if (offline_) throw Error("pulling schemas needs the network, and --offline forbids it");
    const fs::path cache = cache_dir_.empty() ? schema::default_schema_cache() : schema::schema_cache_in(cache_dir_);
    schema::PulledPackages pulled;
    if (!packages_.empty()) {
      pulled = schema::pull_from_packages(plan(sources), {.cache = cache, .refresh = true, .on_notice = print_notice});
    }
    if (cluster_ || !context_.empty() || packages_.empty()) {
      const net::kube::Client client(net::kube::Kubeconfig::load({.file = kubeconfig_}).connection(context_));
      pulled.definitions += schema::pull_from_cluster(client, cache);
    }
    print(report::printable(
        fmt::format("Saved {} in {}\n", count_of(pulled.definitions, "definition"), display_path(cache))));
    for (const Error& error : pulled.failures) print_findings({report::finding_from(error)}, sources);
    return pulled.failures.empty() ? kExitClean : kExitTrouble;
  }

 private:
  schema::PackagePlan plan(Sources& sources) const {
    schema::PackagePlan all;
    const auto size = [&] { return all.requests.size() + all.rewrites.size(); };
    for (const std::string& argument : packages_) {
      if (argument != "-" && !is_yaml_path(argument) && !sources.files().has_marker(normal_path(argument))) {
        all.requests.push_back(schema::PackageRequest::parse(argument, schema::Standing::kByHand));
        continue;
      }
      const std::size_t before = size();
      for (const fs::path& path : sources.files().named_manifests({argument})) {
        for (const doc::Value& object : doc::load_manifests(sources, path)) all.add(object);
      }
      if (size() == before) throw Error(fmt::format("{} names no package", argument));
    }
    return all;
  }

  std::vector<std::string> packages_;
  std::string context_;
  std::string kubeconfig_;
  std::string cache_dir_;
  bool cluster_ = false;
  bool offline_ = false;
};

}  // namespace

std::unique_ptr<Command> make_schema_pull_command() { return std::make_unique<SchemaPullCommand>(); }

}  // namespace crosscheck::cli
