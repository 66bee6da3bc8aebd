#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analysis/composed.h"
#include "base/text.h"
#include "checks/one_example.h"
#include "compose/print.h"
#include "doc/object.h"
#include "doc/yaml.h"
#include "lsp/answers.h"
#include "report/write.h"
#include "secrets/mask.h"

namespace crosscheck::lsp {
namespace {

using doc::Value;

struct Example {
  std::string name;
  workspace::Target target;
};

// Those in the file; else those that `validate FILE` renders; else those whose composition runs it as a template.
std::vector<workspace::Target> targets_beside(const analysis::Analysis& analysis, const fs::path& file) {
  const workspace::Workspace& workspace = analysis.workspace();
  std::vector<workspace::Target> targets = workspace::narrow(workspace, {file}).targets;
  if (targets.empty()) {
    std::vector<const workspace::Document*> users;
    for (fs::path place = file; users.empty() && place.has_relative_path(); place = place.parent_path())
      users = analysis.compositions_running(place);
    for (const workspace::Document& example : workspace.examples) {
      for (workspace::Target& target : workspace::targets_of(workspace, example)) {
        if (std::count(users.begin(), users.end(), target.composition) > 0) targets.push_back(std::move(target));
      }
    }
  }
  std::erase_if(targets, [](const workspace::Target& target) { return target.composition == nullptr; });
  return targets;
}

// Each is named by its file, and by more only if that has several.
std::vector<Example> examples_beside(const Question& question) {
  std::vector<workspace::Target> targets = targets_beside(question.analysis, question.path);
  std::map<fs::path, int> uses;
  for (const workspace::Target& target : targets) ++uses[target.example->path];
  std::vector<Example> examples;
  for (workspace::Target& target : targets) {
    std::string name = target.example->path.lexically_relative(question.analysis.workspace().root);
    if (uses[target.example->path] > 1) {
      const std::string& space = doc::namespace_of(target.example->value);
      name += fmt::format(" ({}{}{} with {})", space, space.empty() ? "" : "/", doc::name_of(target.example->value),
                          doc::name_of(target.composition->value));
    }
    examples.push_back({std::move(name), std::move(target)});
  }
  return examples;
}

std::string as_comments(const analysis::Analysis& analysis, const workspace::Target& target,
                        report::Findings findings) {
  for (report::Finding& finding : findings) {
    if (!finding.input) finding.input = target.example->value.origin();
  }
  analysis.ledger().settle(findings);
  std::string comments;
  for (const report::Finding& finding : findings) {
    const std::string text = report::write_finding(finding, analysis.sources());
    for (const std::string_view line : split_lines(text)) comments += fmt::format("# {}\n", line);
  }
  return comments;
}

// What `render EXAMPLE` prints. What it says on standard error comes first, as comments.
std::string rendered(const analysis::Analysis& analysis, const workspace::Target& target) {
  try {
    const analysis::RenderTree tree = checks::render_example(analysis, target);
    const compose::RenderResult& result = tree.life.reconciles[checks::reconcile_index(tree.life, 0)].result;
    report::Findings faults = report::failures_in(result.findings);
    report::append(faults, compose::unchecked_findings(result, report::Severity::kError));
    report::append(faults, tree.notes);
    std::string comments = as_comments(analysis, target, std::move(faults));
    if (result.status != compose::RenderStatus::kRendered) return "# This does not render.\n" + comments;
    std::vector<Value> documents = compose::printed_documents(result, tree.input.crossplane);
    const Value given = analysis::composed_by(tree).contexts;
    // As in `diff`, since nobody pointed at these values.
    for (Value& document : documents)
      document = secrets::Mask({&document, &result.input_xr, &result.context, &given}).apply(document);
    return comments + doc::to_yaml_stream(documents);
  } catch (const Error& error) {
    return "# This does not render.\n" + as_comments(analysis, target, {report::finding_from(error)});
  }
}

}  // namespace

Value answer_render(const Question& question) {
  const std::vector<Example> examples = examples_beside(question);
  if (examples.empty()) return {};
  const Example* chosen = &examples.front();
  Value names = Value::list();
  for (const Example& example : examples) {
    if (example.name == question.params["example"].str()) chosen = &example;
    names.push_back(example.name);
  }
  return Value::map(
      {{"example", chosen->name}, {"examples", names}, {"yaml", rendered(question.analysis, chosen->target)}});
}

Value answer_code_lenses(const Question& question) {
  constexpr std::size_t kMostLenses = 5;
  Value lenses = Value::list();
  for (const Example& example : examples_beside(question)) {
    if (lenses.size() == kMostLenses) break;
    const Value command = Value::map({{"title", "Render " + example.name},
                                      {"command", "crosscheck.render"},
                                      {"arguments", Value::list({question.file.uri, example.name})}});
    lenses.push_back(Value::map({{"range", question.file.lines.range_of(0, 0)}, {"command", command}}));
  }
  return lenses;
}

}  // namespace crosscheck::lsp
