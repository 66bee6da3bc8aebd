// The built-in functions with their small languages. The input has a pipeline's `inputs`, the XR's `spec`, and the
// `observed` and `required` objects.

#include "fuzz/target.h"

#include "compose/render.h"
#include "fuzz/files.h"
#include "kcl/engine.h"

namespace crosscheck::fuzz {
namespace {

compose::RenderInput render_input_of(const doc::Value& given) {
  static const compose::RenderInput kStart{
      .xr = document_in("{apiVersion: example.org/v1, kind: App, metadata: {name: app}}"),
      .composition = document_in(R"(
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: apps}
spec: {compositeTypeRef: {apiVersion: example.org/v1, kind: App}, mode: Pipeline})"),
      .record_coverage = true};
  compose::RenderInput input = kStart;
  input.xr.set("spec", given["spec"]);
  input.observed_resources = given["observed"].items();
  input.required_resources = given["required"].items();
  doc::Value& pipeline = input.composition.edit("spec").edit("pipeline");
  for (const doc::Value& step : given["inputs"].items()) {
    const std::string name = "step-" + std::to_string(pipeline.size());
    pipeline.push_back(
        doc::Value::map({{"step", name}, {"functionRef", doc::Value::map({{"name", name}})}, {"input", step}}));
  }
  return input;
}

}  // namespace

void try_input(std::string_view input) {
  isolate_process();
  Sources sources(checkout_of({}));
  const doc::Value given = document_in(input, sources.add("input.yaml", std::string(input)));
  const kcl::Engine engine(sources);
  const compose::RenderResult result =
      compose::Renderer(engine, {.root = kTop, .offline = true}).render(render_input_of(given));
  if (result.status != compose::RenderStatus::kFailed) return;
  require(report::has_failure(result.findings) && result.resources.empty(), "a failure has an error and no resources");
  for (const report::Finding& finding : result.findings) sources.locate(finding.origin);
}

}  // namespace crosscheck::fuzz
