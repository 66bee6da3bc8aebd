#include "why/asking.h"

#include <fmt/core.h>

#include "checks/one_example.h"
#include "support/xrd_text.h"

namespace crosscheck::test {
namespace {

std::string indented(std::string_view text, std::size_t width) {
  std::string result;
  for (const std::string_view line : split_lines(text)) result += fmt::format("{:{}}{}\n", "", width, line);
  return result;
}

constexpr const char* kAskedFields = R"(status: {type: object, x-kubernetes-preserve-unknown-fields: true}
spec:
  type: object
  x-kubernetes-preserve-unknown-fields: true
  properties: {size: {type: string, default: small}})";

}  // namespace

Asking::Asking(std::string_view spec) {
  folder.write("crosscheck.yaml", "version: 1\n");
  folder.write("xr.yaml", "apiVersion: example.org/v1\nkind: App\nmetadata: {name: shop, namespace: team}\nspec:\n" +
                              indented(spec, 2));
  for (const std::string name : {"App", "Part"}) {
    folder.write(name + "-xrd.yaml", xrd_text("example.org", name, kAskedFields));
  }
  std::string functions;
  for (const char* name :
       {"kcl", "go-templating", "patch-and-transform", "auto-ready", "environment-configs", "python"}) {
    functions += fmt::format(
        "---\napiVersion: pkg.crossplane.io/v1\nkind: Function\nmetadata: {{name: {0}}}\n"
        "spec: {{package: xpkg.crossplane.io/crossplane-contrib/function-{0}}}\n",
        name);
  }
  folder.write("functions.yaml", functions);
}

void Asking::step(const std::string& name, const std::string& function, std::string_view type,
                  std::string_view fields) {
  std::string& pipeline = pipelines_[kind];
  pipeline += fmt::format("    - step: {}\n      functionRef: {{name: {}}}\n", name, function);
  if (!type.empty()) {
    const std::size_t slash = type.rfind('/');
    pipeline += fmt::format("      input:\n        apiVersion: {}\n        kind: {}\n{}", type.substr(0, slash),
                            type.substr(slash + 1), indented(fields, 8));
  }
  folder.write(kind + ".yaml",
               fmt::format("apiVersion: apiextensions.crossplane.io/v1\nkind: Composition\nmetadata: {{name: {}}}\n"
                           "spec:\n  compositeTypeRef: {{apiVersion: example.org/v1, kind: {}}}\n"
                           "  mode: Pipeline\n  pipeline:\n{}",
                           to_lower_ascii(kind), kind, pipeline));
}

void Asking::kcl(const std::string& name, std::string_view code, std::string_view target) {
  folder.write(name + "/main.k", code);
  step(name, "kcl", "krm.kcl.dev/v1alpha1/KCLInput", fmt::format("spec: {{source: ./{}, target: {}}}", name, target));
}

void Asking::go_template(const std::string& name, std::string_view text) {
  folder.write(name + "/main.tmpl", text);
  step(name, "go-templating", "gotemplating.fn.crossplane.io/v1beta1/GoTemplate",
       fmt::format("source: FileSystem\nfileSystem: {{dirPath: ./{}}}", name));
}

std::vector<why::Answer> Asking::ask(const std::string& subject, const std::string& field, int reconcile) {
  sources_.emplace();
  const workspace::Request request{folder.path() / "xr.yaml"};
  const analysis::Analysis analysis(*sources_, request, {.offline = true});
  const analysis::RenderTree tree =
      checks::render_example(analysis, checks::ChosenExample(analysis, request, {}).target());
  REQUIRE_MESSAGE(tree.life.first().status != compose::RenderStatus::kFailed, tree.life.first().failure);
  return answers_ = why::answer(why::Replay(analysis, tree, reconcile), {subject, field});
}

std::string Asking::outline(const why::Hop& hop) const {
  const fs::path file = sources_->path(sources_->outermost(hop.place).file).lexically_relative(folder.path());
  std::string text = fmt::format("{}@{}:{}", hop.kind, file.string(), sources_->locate(hop.place).line);
  for (const why::Hop& cause : hop.because) text += " {" + outline(cause) + "}";
  std::vector<std::string> sources;
  sources.reserve(hop.from.size());
  for (const why::Hop& source : hop.from) sources.push_back(outline(source));
  if (sources.empty()) return text;
  return text + " < " + (sources.size() == 1 ? sources.front() : "(" + join(sources, ", ") + ")");
}

std::string Asking::chain(const std::string& subject, const std::string& field, int reconcile) {
  const why::Answer answer = ask(subject, field, reconcile).at(0);
  REQUIRE_MESSAGE(!answer.reasons.at(0).hops.empty(), text());
  return outline(answer.reasons.at(0).hops.at(0));
}

}  // namespace crosscheck::test
