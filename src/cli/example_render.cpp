#include "cli/example_render.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "compose/partial.h"
#include "doc/object.h"

namespace crosscheck::cli {
namespace {

const analysis::RenderTree& nested_in(const analysis::RenderTree& tree, const std::string& name) {
  std::vector<std::string> keys;
  for (const analysis::RenderTree& inner : tree.nested) {
    keys.push_back(inner.key);
    if (inner.key != name && doc::name_of(inner.xr.value) != name && doc::kind_of(inner.xr.value) != name) continue;
    if (inner.problem) throw Error(inner.problem->message, inner.problem->origin, inner.problem->fix);
    return inner;
  }
  throw Error(fmt::format("the XR composes no XR called `{}`", name), tree.xr.value.place(),
              keys.empty() ? "" : "it composes " + join(keys, ", "));
}

}  // namespace

void ExampleRender::declare(Options& options) {
  options.add("--set", &choice_.assignments, "With one argument: PATH=VALUE changes a field of the XR; repeatable");
  options.add("--step", &step_, "With one argument: show what the pipeline asks for once this step has run");
  options.add("--reconcile", &reconcile_,
              "With one argument: show this reconcile, from 1 (default: the settled state)");
  options.add("--nested", &nested_, "With one argument: show the composed XR with this key, name or kind; repeatable");
  options.add("--xr", &choice_.xr_name, "With one argument: the XR's name, if the example has several");
  options.add("--composition", &choice_.composition_name, "With one argument: the composition's name, if several fit");
}

std::string_view ExampleRender::given_flag() const {
  if (!choice_.assignments.empty()) return "--set";
  if (!step_.empty()) return "--step";
  if (reconcile_ != 0) return "--reconcile";
  if (!nested_.empty()) return "--nested";
  if (!choice_.xr_name.empty()) return "--xr";
  return choice_.composition_name.empty() ? "" : "--composition";
}

int ExampleRender::run(Sources& sources, const std::string& example, const analysis::Options& options,
                       const std::function<int(const Shown&)>& show) const {
  const workspace::Request request = workspace::Request::parse(sources.files(), example);
  const analysis::Analysis analysis(sources, request, options);
  const checks::ChosenExample chosen(analysis, request, choice_);
  const analysis::RenderTree root = checks::render_example(analysis, chosen.target());
  const analysis::RenderTree* tree = &root;
  for (const std::string& name : nested_) {
    if (tree->has_rendered()) tree = &nested_in(*tree, name);
  }
  const compose::ReadinessReport& life = tree->life;
  const std::size_t index = checks::reconcile_index(life, reconcile_);
  Shown shown{life.reconciles[index].result, tree->input.crossplane, chosen.masker()};
  if (!step_.empty()) shown.result = compose::after_step(std::move(shown.result), step_, tree->composition->value);
  report::Findings& findings = shown.result.findings;
  report::append(findings, compose::unchecked_findings(shown.result, report::Severity::kError));
  report::append(findings, root.notes);
  findings.insert(findings.begin(), chosen.warnings().begin(), chosen.warnings().end());
  // The state that is shown may not be where the XR ends up.
  for (const report::Finding& finding : life.findings) {
    if (reconcile_ == 0 && !life.complete && finding.severity == report::Severity::kWarning)
      findings.push_back(finding);
  }
  return show(shown);
}

}  // namespace crosscheck::cli
