#include "compose/function_set.h"

#include <fmt/core.h>

#include "base/paths.h"
#include "compose/objects/findings.h"

namespace crosscheck::compose {
namespace {

const report::Rule kAssumedFunctionRule(
    {.id = "render/assumed-function",
     .criterion = report::CriterionId::kRender,
     .meaning =
         "No Function is declared for a step, and its input does not say which it is, so it was known by its name.",
     .fix = "Add the Function's manifest to the repository."});
const report::Rule kEmbeddedNameRule({.id = "render/embedded-name",
                                      .criterion = report::CriterionId::kRender,
                                      .meaning = "A step names a project's own function with other punctuation than "
                                                 "the package manager does, so a cluster will not find it.",
                                      .fix = "Use the name that the message gives."});
const report::Rule kNotVerifiedRule(
    {.id = "render/not-verified",
     .criterion = report::CriterionId::kRender,
     .meaning = "`--verify` had no address for a step's real function, so that step was not compared.",
     .fix = "Start the function and give its address, as the message shows."});

std::string how_to_run(std::string_view name) {
  return fmt::format("run it with --function {0}=HOST:PORT or --function {0}=exec:PROGRAM", name);
}

Unchecked not_built_in(const BoundStep& bound, const doc::Value& name) {
  const std::string& package = bound.declared["spec"]["package"].str();
  if (bound.declared.is_map() && package.empty()) {
    return Unchecked(fmt::format("nothing says which package function `{}` is", name.str()), name.place(),
                     "declare a Function of that name with its `spec.package`, or " + how_to_run(name.str()));
  }
  return Unchecked(
      fmt::format("function `{}`{} is not built in", name.str(), package.empty() ? "" : " (" + package + ")"),
      name.place(),
      (package.empty() ? "" : "pass --allow-functions to run its image in a sandbox, or ") + how_to_run(name.str()));
}

}  // namespace

FunctionSet::FunctionSet(const kcl::Engine& engine, RendererOptions given)
    : options(std::move(given)),
      binder(engine.sources(), options.root, options.local_source, options.repository),
      kcl_programs(engine, binder, options),
      go_templates(engine.sources()),
      remote_(options) {}

StepFunction FunctionSet::resolve(const doc::Value& step, const RenderInput& input, StepReport& report,
                                  report::Findings& findings) {
  const doc::Value& name = step["functionRef"]["name"];
  Function flagged = remote_.from_flag(name.str());
  if (flagged && !options.verify) return {.run = std::move(flagged)};

  BoundStep bound = binder.bind(step, input.composition, input.functions);
  if (!flagged && bound.fault) throw Error(*bound.fault);
  if (!flagged && bound.embedded && bound.builtin == nullptr) {
    throw Unchecked(
        fmt::format("the embedded function in {} {}", display_path(bound.embedded->folder), bound.embedded->obstacle),
        name.place(), how_to_run(name.str()));
  }
  Function real = std::move(flagged);
  if (!real && (bound.builtin == nullptr || options.verify)) real = remote_.from_annotations(bound.declared);
  if (!real && !bound.embedded && (bound.builtin == nullptr || options.verify))
    real = remote_.from_image(bound.declared);
  if (bound.builtin == nullptr) {
    if (!real) throw not_built_in(bound, name);
    return {.run = std::move(real)};
  }
  if (bound.is_assumed) {
    findings.push_back(
        make_finding(kAssumedFunctionRule, report::Severity::kNote,
                     fmt::format("no Function is declared and the step has {}, so `{}` was taken for {}",
                                 step["input"].is_null() ? "no input" : "an input of an unknown `apiVersion`",
                                 name.str(), bound.builtin->name),
                     name.place()));
  }
  if (bound.embedded && bound.embedded->name != name.str() && bound.declared.is_null()) {
    findings.push_back(make_finding(kEmbeddedNameRule, report::Severity::kWarning,
                                    fmt::format("the project's Function for {} is not named `{}`",
                                                display_path(bound.embedded->folder), name.str()),
                                    name.place(), fmt::format("write `{}`", bound.embedded->name)));
  }
  if (options.verify && !real) {
    findings.push_back(
        make_finding(kNotVerifiedRule, report::Severity::kWarning,
                     fmt::format("step `{}` was not verified: the real `{}` has no address", report.name, name.str()),
                     report.origin, "pass --allow-functions, or " + how_to_run(name.str())));
  }
  if (std::optional<report::Finding> remark = bound.pin.approximation()) findings.push_back(*std::move(remark));
  report.builtin = bound.builtin;
  const auto run = [this, bound = std::move(bound), &input, &report](const Request& request) {
    StepRun context{bound, input, report, *this};
    try {
      return bound.builtin->run(request, context);
    } catch (const UnknownName& error) {
      if (!bound.pin.is_newer_than_known()) throw;
      throw Unchecked(fmt::format("{}, unless it is new in {}", error.what(), bound.pin.label()), error.origin,
                      error.fix.empty() ? how_to_run(report.function) : error.fix);
    }
  };
  return {.run = run, .real = std::move(real)};
}

}  // namespace crosscheck::compose
