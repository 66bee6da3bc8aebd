#include <fmt/core.h>

#include <algorithm>

#include "analysis/schema_sources.h"
#include "base/file_system.h"
#include "base/joined.h"
#include "base/parallel.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/report_options.h"
#include "cli/terminal.h"
#include "doc/json.h"
#include "doc/load.h"
#include "doc/yaml.h"
#include "report/write.h"
#include "schema/catalog.h"
#include "schema/results.h"
#include "schema/sources/package_set.h"
#include "workspace/crossplane_in_use.h"
#include "workspace/layout.h"

namespace crosscheck::cli {
namespace {

class SchemaCheckCommand : public Command {
 public:
  void declare(Options& options) override {
    options
        .add("EXTENSIONS", &first_,
             "CRDs, XRDs and packages: a comma list of files, folders or -. Leave out to search the repository")
        .required = true;
    options.add("RESOURCES", &second_, "What to check: a comma list of files, folders or -");
    options.add("--old", &old_, "The objects as they are now, so that rules on changes run; a comma list");
    options.add("--schema-location", &locations_, "A folder of CRDs, or a kubeconform location; repeatable");
    options.add("--kubernetes-version", &kubernetes_version_,
                "The version of the built-in kinds (default: the newest known)");
    options.add("--error-on-missing-schemas", &error_on_missing_, "Fail if a resource has no schema");
    options.add("--skip-success-results", &skip_successes_, "Do not list the valid resources");
    options.add("-o,--output", &output_, "The form of the text report, as in Crossplane").choices = {"text", "json",
                                                                                                     "yaml"};
    options.add("--cache-dir", &cache_dir_, "Where pulled and downloaded schemas are kept");
    options.add("--clean-cache", &clean_cache_, "Forget downloaded packages and schemas first");
    options.add("--update-cache", &update_cache_, "Download packages again, at the newest version that fits");
    options.add("--crossplane-image", &crossplane_image_, "A Crossplane image to take Crossplane's own CRDs from");
    options.add("--offline", &offline_, "Use no network");
    options.add("--config", &config_file_, "The crosscheck.yaml to use");
    report_options_.declare(options);
  }

  int run(Sources& sources) override {
    const std::vector<fs::path> inputs = paths_in(sources, second_.empty() ? first_ : second_);
    const std::vector<fs::path> extensions = paths_in(sources, second_.empty() ? "" : first_);
    const std::vector<fs::path> old = paths_in(sources, old_);
    const auto reads_stdin = [](const std::vector<fs::path>& paths) {
      return std::count(paths.begin(), paths.end(), "-");
    };
    if (reads_stdin(inputs) + reads_stdin(extensions) + reads_stdin(old) > 1)
      throw Error("standard input can serve only one argument");

    const workspace::Config config = workspace::load_config(sources, ".", config_file_);
    if (clean_cache_) schema::clear_downloads(cache());
    for (const std::string& location : locations_) schema::admit_location(sources.files(), location);
    locations_.insert(locations_.end(), config.schemas.begin(), config.schemas.end());
    schema::CatalogOptions settings{
        .kubernetes_version = kubernetes_version_.empty() ? config.kubernetes_version : kubernetes_version_,
        .locations = locations_,
        .cache = cache(),
        .offline = offline_,
        .refresh = update_cache_,
        .on_notice = print_notice};
    if (second_.empty()) settings.packages = [&] { return packages_of_repository(sources, config); };
    schema::Catalog catalog(sources, std::move(settings));
    const std::vector<FileId> files = parallel_map(inputs, [&](const fs::path& path) { return sources.load(path); });
    add_extensions(catalog, sources, extensions);
    if (second_.empty()) find_extensions(catalog, sources, files, config.root);
    const auto load = [&](const fs::path& path) { return doc::load_manifests(sources, path); };

    std::vector<schema::CheckedResource> resources =
        schema::check_files(catalog, sources, files, joined(parallel_map(old, load)));
    if (resources.empty()) throw Error("the input holds no resource");
    report::Ledger ledger(sources, config.waivers, report_options_.terms(sources));
    report::Report report = schema::judge_resources(resources, error_on_missing_, ledger);
    if (const std::string remark = catalog.version_remark(); !remark.empty()) report.remarks.push_back(remark);
    const std::string advice = schema::advice_on(ledger.findings(), report.remarks, sources);
    const std::string text = results_text(resources);
    const int status = report_options_.write(std::move(ledger).close(std::move(report)), sources, &text);
    print_diagnostic(advice);
    return status;
  }

 private:
  static std::vector<fs::path> paths_in(const Sources& sources, const std::string& comma_list) {
    std::vector<std::string> parts;
    for (const std::string_view part : split(comma_list, ',')) {
      if (!part.empty()) parts.emplace_back(part);
    }
    return sources.files().named_manifests(parts);
  }

  fs::path cache() const {
    return cache_dir_.empty() ? schema::default_schema_cache() : schema::schema_cache_in(cache_dir_);
  }

  void add_extensions(schema::Catalog& catalog, Sources& sources, const std::vector<fs::path>& paths) const {
    schema::PackagePlan plan;
    if (!crossplane_image_.empty())
      plan.requests.push_back(schema::PackageRequest::parse(crossplane_image_, schema::Standing::kByHand));
    for (const fs::path& path : paths) {
      for (const doc::Value& other : catalog.add_text(sources.load(path), true)) plan.add(other);
    }
    const schema::PackageFetcher fetcher(std::move(plan), {cache(), offline_, update_cache_, print_notice});
    for (schema::FetchedPackage& package :
         schema::one_version_of_each(schema::fetch_package_set(fetcher, schema::Functions::kFetched))) {
      if (!package.failure) {
        catalog.add_package(std::move(package));
      } else if (offline_) {
        print_notice(fmt::format("Skipping {}: {}", package.text(), package.failure->cause));
      } else {
        throw schema::failure_of(package);
      }
    }
  }

  static schema::PackagePlan packages_of_repository(Sources& sources, const workspace::Config& config) {
    const workspace::Workspace repository =
        workspace::discover(workspace::repository_root(sources.files(), config, config.root), config, sources);
    return analysis::catalog_options(repository, {},
                                     workspace::crossplane_in_use(repository, config.crossplane_version))
        .packages();
  }

  static void find_extensions(schema::Catalog& catalog, Sources& sources, const std::vector<FileId>& files,
                              const fs::path& root) {
    const auto skip = [&](const Error& error) {
      print_diagnostic(
          report::printable(fmt::format("{}: not used as a schema: {}\n", sources.describe(error.origin),
                                        report::Masker(sources).masked(error.what(), report::finding_from(error)))));
    };
    for (const Error& error : schema::add_definitions_among(catalog, sources, files)) skip(error);
    for (const Error& error : schema::add_repository(catalog, sources, root)) skip(error);
  }

  std::string results_text(const std::vector<schema::CheckedResource>& resources) const {
    if (output_ == "json") return doc::to_json(schema::schema_results_document(resources), {.indent = 2}) + "\n";
    return output_ == "yaml" ? doc::to_yaml(schema::schema_results_document(resources))
                             : schema::schema_results_text(resources, skip_successes_);
  }

  std::string first_;
  std::string second_;
  std::string old_;
  std::vector<std::string> locations_;
  std::string kubernetes_version_;
  std::string output_ = "text";
  std::string cache_dir_;
  std::string crossplane_image_;
  std::string config_file_;
  bool error_on_missing_ = false;
  bool skip_successes_ = false;
  bool clean_cache_ = false;
  bool update_cache_ = false;
  bool offline_ = false;
  ReportOptions report_options_;
};

}  // namespace

std::unique_ptr<Command> make_schema_check_command() { return std::make_unique<SchemaCheckCommand>(); }

}  // namespace crosscheck::cli
