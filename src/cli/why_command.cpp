#include <algorithm>

#include "checks/one_example.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "cli/trust.h"
#include "doc/json.h"
#include "why/why.h"

namespace crosscheck::cli {
namespace {

class WhyCommand : public Command {
 public:
  void declare(Options& options) override {
    options.add("EXAMPLE", &example_, "The file or the name of an example").required = true;
    options.add("KIND", &question_.subject, "KIND or KIND/NAME: a composed resource, or the XR itself").required = true;
    options.add("FIELD", &question_.field, "A path such as spec.forProvider.region, or . for every field");
    options.add("--reconcile", &reconcile_, "Ask about this reconcile, from 1 (default: the settled state)");
    options.add("--xr", &choice_.xr_name, "The XR's name, if the example has several");
    options.add("--composition", &choice_.composition_name, "The composition's name, if several fit");
    options.add("--format", &format_, "text or json").choices = {"text", "json"};
    options.add("--config", &config_file_, "The configuration (default: the nearest crosscheck.yaml)");
    options.add("--kcl-version", &options_.kcl_version,
                "0.12.3, 0.12.5 or 0.13 (default: that of the pinned function-kcl)");
    options.add("--crossplane-version", &options_.crossplane_version, "Render as this Crossplane does");
    options.add("--schema-location", &options_.schema_locations,
                "A folder of CRDs or a kubeconform catalogue; repeatable");
    options.add("--function", &options_.functions, "NAME=HOST:PORT or NAME=exec:PROGRAM for a function; repeatable");
    declare_function_consent(options, options_.sandboxes.is_allowed);
    options.add("--offline", &options_.offline, "Use no network: only local and cached packages and schemas");
  }

  int run(Sources& sources) override {
    options_.config_file = config_file_;
    options_.on_notice = print_notice;
    const workspace::Request request = workspace::Request::parse(sources.files(), example_);
    const analysis::Analysis analysis(sources, request, options_);
    const analysis::RenderTree tree =
        checks::render_example(analysis, checks::choose_example(analysis, request, choice_));
    const compose::RenderResult& asked = tree.life.reconciles[checks::reconcile_index(tree.life, reconcile_)].result;
    if (asked.status == compose::RenderStatus::kFailed) {
      print_diagnostic("crosscheck: error: the XR does not render, so it composes nothing and is not Ready\n\n");
      print_findings(asked.findings, sources);
      return kExitFindings;
    }
    const std::vector<why::Answer> answers = why::answer(why::Replay(analysis, tree, reconcile_), question_);
    print(format_ == "json" ? doc::to_json(why::to_document(answers, sources), {.indent = 2}) + "\n"
                            : why::to_text(answers, sources));
    const bool is_known =
        std::all_of(answers.begin(), answers.end(), [](const why::Answer& one) { return one.is_known; });
    return is_known ? kExitClean : kExitFindings;
  }

 private:
  std::string example_;
  why::Question question_;
  checks::ExampleChoice choice_;
  std::int64_t reconcile_ = 0;
  std::string format_ = "text";
  std::string config_file_;
  analysis::Options options_;
};

}  // namespace

std::unique_ptr<Command> make_why_command() { return std::make_unique<WhyCommand>(); }

}  // namespace crosscheck::cli
