#include <fmt/core.h>

#include <algorithm>

#include "analysis/options.h"
#include "analysis/repository_view.h"
#include "base/duration.h"
#include "base/file_system.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/example_render.h"
#include "cli/render_inputs.h"
#include "cli/terminal.h"
#include "cli/trust.h"
#include "compose/print.h"
#include "compose/render.h"
#include "doc/yaml.h"
#include "kcl/named_version.h"
#include "report/masker.h"
#include "report/write.h"
#include "workspace/layout.h"
#include "workspace/single_render.h"

namespace crosscheck::cli {
namespace {

class RenderCommand : public Command {
 public:
  void declare(Options& options) override {
    inputs_.declare(options);
    example_.declare(options);
    options.add("-r,--include-function-results", &print_.function_results, "Print what the functions said, as Results");
    options.add("-c,--include-context", &print_.context, "Print the final context");
    options.add("-x,--include-full-xr", &print_.full_xr, "Print the XR with its spec and metadata");
    options.add("--include-connection-details", &print_.connection_details,
                "Print the XR's connection details, unmasked");
    options.add("--crossplane-version", &crossplane_version_,
                "Print what this Crossplane would, such as v2.2 (default: the latest)");
    options.add("--kcl-version", &kcl_version_, "0.12.3, 0.12.5 or 0.13 (default: that of the pinned function-kcl)");
    options.add("--function", &function_flags_, "NAME=HOST:PORT or NAME=exec:PROGRAM: run this function over gRPC");
    declare_function_consent(options, sandboxes_.is_allowed);
    options.add("--verify", &verify_, "Run each built-in step through the real function too, and report differences");
    options.add("--timeout", &timeout_, "How long to wait for a remote function (default: 1m)");
    options.add("--schema-location", &schema_locations_,
                "A folder of CRDs to generate a project's KCL models from; repeatable");
    options.add("--offline", &offline_, "Use no network");
    options.add("--config", &config_file_, "The crosscheck.yaml to use (default: the nearest above the composition)");
    options.add("--verbose", &verbose_, "Say what ran each step");
    options.add("--crossplane-image", &image_, "Only its tag is used, as --crossplane-version");
    for (const char* flag : {"--crossplane-binary", "--crossplane-docker-network", "-f,--project-file", "--cache-dir",
                             "--max-concurrency"}) {
      options.add(flag, &ignored_, "Accepted for `crossplane render`'s sake, and ignored");
    }
  }

  int run(Sources& sources) override {
    if (inputs_.composition_path().empty()) return run_example(sources);
    if (const std::string_view flag = example_.given_flag(); !flag.empty())
      throw Error(fmt::format("{} is for `render` with one argument", flag), {}, "give only the example");
    const fs::path composition = normal_path(inputs_.composition_path());
    const workspace::Config config = workspace::load_config(sources, composition.parent_path(), config_file_);
    const fs::path root = workspace::repository_root(sources.files(), config, composition);
    sources.files().add_checkout(root);
    compose::RenderInput input = inputs_.load(sources);
    input.crossplane = crossplane_release(config);
    input.imitate_cli = true;

    const auto repository = analysis::view_of(
        sources, root, config, {.schema_locations = schema_locations_, .offline = offline_, .on_notice = print_notice});
    compose::RenderResult result =
        workspace::render_single(input, renderer_options(root, *repository), config, sources);
    workspace::judge_as_upstream(result);
    const report::Findings refusals = checks::warnings_about(input, config, sources);
    result.findings.insert(result.findings.begin(), refusals.begin(), refusals.end());
    return finish(std::move(result), input.crossplane, report::Masker(sources, {input.xr.origin()}), sources);
  }

 private:
  int run_example(Sources& sources) const {
    if (inputs_.has_flags()) {
      throw Error("with one argument, `render` finds the XRD, the Functions and required resources by itself", {},
                  "to give them yourself, name the composition too");
    }
    const analysis::Options options{.config_file = config_file_,
                                    .kcl_version = kcl_version_,
                                    .crossplane_version = crossplane_version_,
                                    .schema_locations = schema_locations_,
                                    .functions = function_flags_,
                                    .sandboxes = sandboxes_,
                                    .verify = verify_,
                                    .offline = offline_,
                                    .on_notice = print_notice};
    return example_.run(sources, inputs_.xr_path(), options, [&](const ExampleRender::Shown& shown) {
      return finish(shown.result, shown.crossplane, shown.masker, sources);
    });
  }

  static void show_prints(const compose::RenderResult& result, report::Masker& masker, const Sources& sources) {
    for (const compose::StepReport& step : result.steps) {
      for (const Related& printed : step.prints) {
        const Location place = sources.locate(printed.origin);
        const std::string text = masker.masked(printed.message, {.origin = printed.origin});
        for (const std::string_view line : split_lines(text))
          print_notice(fmt::format("{}:{}: {}", place.path, place.line, line));
      }
    }
  }

  compose::Release crossplane_release(const workspace::Config& config) const {
    if (!crossplane_version_.empty()) return compose::parse_crossplane_version(crossplane_version_);
    return compose::pinned_release(image_).value_or(compose::parse_crossplane_version(config.crossplane_version));
  }

  compose::RendererOptions renderer_options(const fs::path& root, const compose::Repository& repository) const {
    compose::RendererOptions options{.root = root,
                                     .repository = &repository,
                                     .kcl_version = kcl::named_version(kcl_version_),
                                     .function_flags = function_flags_,
                                     .sandboxes = sandboxes_,
                                     .verify = verify_,
                                     .offline = offline_,
                                     .any_development_host = true,
                                     .on_notice = print_notice};
    const auto timeout = parse_duration(timeout_);
    if (!timeout || timeout->count() <= 0)
      throw Error(fmt::format("--timeout takes a duration such as 30s, not `{}`", timeout_));
    options.timeout = std::chrono::ceil<std::chrono::milliseconds>(*timeout);
    return options;
  }

  static void describe_steps(const compose::RenderResult& result) {
    for (const compose::StepReport& step : result.steps) {
      std::string how = step.builtin != nullptr ? fmt::format("built-in {}", step.builtin->name) : step.function;
      if (step.kcl_version) how += fmt::format(", KCL {}", kcl::to_string(*step.kcl_version));
      print_diagnostic(report::printable(fmt::format("step {}: {}\n", step.name, how)));
    }
  }

  int finish(compose::RenderResult result, compose::Release crossplane, report::Masker masker,
             const Sources& sources) const {
    if (verbose_) describe_steps(result);
    show_prints(result, masker, sources);
    for (report::Finding& finding : result.findings) masker.mask(finding);
    if (result.status == compose::RenderStatus::kFailed) {
      std::string failure = masker.masked(result.failure, {});
      for (const report::Finding& finding : report::failures_in(result.findings))
        failure = masker.masked(failure, finding);
      print_diagnostic(
          report::printable(fmt::format("crosscheck: error: cannot render composite resource: {}\n\n", failure)));
      print_findings(result.findings, sources);
      return kExitFindings;
    }
    if (result.status == compose::RenderStatus::kUnchecked) {
      print_findings(result.findings, sources);
      return kExitTrouble;
    }
    print_verbatim(doc::to_yaml_stream(compose::printed_documents(result, crossplane, print_)));
    print_findings(result.findings, sources);
    if (report::has_failure(result.findings)) return kExitFindings;
    if (!verify_) return kExitClean;
    const auto verified =
        std::count_if(result.steps.begin(), result.steps.end(), [](const auto& step) { return step.verified; });
    if (verified == 0)
      throw Error("--verify compared nothing", {},
                  "pass --allow-functions, or give the real functions with --function NAME=HOST:PORT");
    print_diagnostic(fmt::format("Verified {} of {} steps against the real functions: no difference.\n", verified,
                                 result.steps.size()));
    return kExitClean;
  }

  RenderInputs inputs_;
  ExampleRender example_;
  compose::PrintOptions print_;
  std::string crossplane_version_;
  std::string image_;
  std::string kcl_version_;
  std::string timeout_ = "1m";
  std::string config_file_;
  std::string ignored_;
  std::vector<std::string> function_flags_;
  compose::Sandboxes sandboxes_;
  std::vector<std::string> schema_locations_;
  bool verify_ = false;
  bool offline_ = false;
  bool verbose_ = false;
};

}  // namespace

std::unique_ptr<Command> make_render_command() { return std::make_unique<RenderCommand>(); }

}  // namespace crosscheck::cli
