#include <fmt/core.h>

#include "analysis/image_lock.h"
#include "analysis/schema_lock.h"
#include "analysis/schema_sources.h"
#include "base/file_system.h"
#include "base/text.h"
#include "checks/flux/deliveries.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "cli/trust.h"
#include "compose/remote/function_images.h"
#include "report/write.h"
#include "schema/packages.h"
#include "workspace/scope.h"

namespace crosscheck::cli {
namespace {

class SchemaLockCommand : public Command {
 public:
  void declare(Options& options) override {
    options.add_path("PATH", &path_, "A path in the repository (default: the working directory)");
    options.add("--update", &update_, "Resolve every version again, in place of keeping what is locked");
    options.add("--var", &options_.variables, "NAME=VALUE for a Flux variable; repeatable");
    options.add("--config", &config_file_, "The configuration (default: the nearest crosscheck.yaml)");
    options.add("--offline", &options_.offline, "Use no network: lock what is cached");
    declare_function_consent(options, options_.sandboxes.is_allowed);
  }

  int run(Sources& sources) override {
    if (!sources.files().exists(path_)) throw Error(fmt::format("{} does not exist", path_));
    const workspace::Workspace workspace =
        workspace::open_workspace(workspace::Request::parse(sources.files(), path_), config_file_, sources);
    options_.on_notice = print_notice;
    analysis::LockedSchemas locked = analysis::lock_schemas(workspace, options_, update_);
    for (Error& failure : checks::lock_charts(workspace, options_, update_, locked.lock))
      locked.failures.push_back(std::move(failure));
    if (options_.sandboxes.is_allowed) {
      for (Error& failure : analysis::lock_images(workspace, options_, update_, locked.lock))
        locked.failures.push_back(std::move(failure));
    }
    const std::size_t count = locked.lock.section(compose::kFunctionLockSection).size() +
                              locked.lock.section(schema::kSchemaLockSection).size() +
                              locked.lock.section(analysis::kChartLockSection).size();
    const fs::path file = analysis::lock_file_of(workspace);
    sources.files().write(file, locked.lock.text());
    print(report::printable(fmt::format("Locked {} in {}\n", count_of(count, "package"), display_path(file))));
    for (const Error& error : locked.failures) print_findings({report::finding_from(error)}, sources);
    return locked.failures.empty() ? kExitClean : kExitTrouble;
  }

 private:
  std::string path_ = ".";
  std::string config_file_;
  analysis::Options options_;
  bool update_ = false;
};

}  // namespace

std::unique_ptr<Command> make_schema_lock_command() { return std::make_unique<SchemaLockCommand>(); }

}  // namespace crosscheck::cli
