#include <algorithm>

#include "checks/one_example.h"
#include "checks/testing/own_tests.h"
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
    options.add("EXAMPLE", &example_, "The file or the name of an example, or a file of tests").required = true;
    options.add("KIND", &question_.subject, "KIND or KIND/NAME: a composed resource, or the XR itself").required = true;
    options.add("FIELD", &question_.field, "A path such as spec.forProvider.region, or . for every field");
    options.add("--set", &choice_.assignments,
                "PATH=VALUE: change a field of the XR, as a test's `set` does; repeatable");
    options.add("--run", &test_name_, "Ask about the test with this text in its name, where it fails or ends");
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
    const std::vector<fs::path> tests = checks::own_test_files(analysis, request, !test_name_.empty());
    return tests.empty() ? explain_example(analysis, request) : explain_test(analysis, tests);
  }

 private:
  int explain_example(const analysis::Analysis& analysis, const workspace::Request& request) const {
    const checks::ChosenExample example(analysis, request, choice_);
    print_findings(example.warnings(), analysis.sources());
    if (!example.warnings().empty()) print_diagnostic("\n");
    return explain(analysis, checks::render_example(analysis, example.target()), example.masker());
  }

  int explain_test(const analysis::Analysis& analysis, const std::vector<fs::path>& files) const {
    if (!choice_.assignments.empty() || !choice_.xr_name.empty() || !choice_.composition_name.empty())
      throw Error("--set, --xr and --composition are for an example", {}, "a test gives these itself");
    const checks::PlayedTest played = checks::play_own_test(analysis, files, test_name_);
    if (played.tree) return explain(analysis, *played.tree, analysis.ledger().masker());
    print_diagnostic("crosscheck: error: the test ends before its XR is rendered\n\n");
    print_findings(played.obstacles, analysis.sources());
    return kExitFindings;
  }

  int explain(const analysis::Analysis& analysis, const analysis::RenderTree& tree, report::Masker masker) const {
    const Sources& sources = analysis.sources();
    const compose::RenderResult& asked = tree.life.reconciles[checks::reconcile_index(tree.life, reconcile_)].result;
    if (asked.status == compose::RenderStatus::kFailed) {
      print_diagnostic("crosscheck: error: the XR does not render, so it composes nothing and is not Ready\n\n");
      report::Findings findings = asked.findings;
      for (report::Finding& finding : findings) masker.mask(finding);
      print_findings(findings, sources);
      return kExitFindings;
    }
    const std::vector<why::Answer> answers = why::answer(why::Replay(analysis, tree, reconcile_), question_);
    print(format_ == "json" ? doc::to_json(why::to_document(answers, sources), {.indent = 2}) + "\n"
                            : why::to_text(answers, sources));
    const bool is_known =
        std::all_of(answers.begin(), answers.end(), [](const why::Answer& one) { return one.is_known; });
    return is_known ? kExitClean : kExitFindings;
  }

  std::string example_;
  std::string test_name_;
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
