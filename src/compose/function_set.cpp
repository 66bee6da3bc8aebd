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
const report::Rule kFunctionSourceRule(
    {.id = "render/function-source",
     .criterion = report::CriterionId::kRender,
     .meaning = "A function's source in the repository is checked, while a cluster runs a package that is built apart.",
     .fix = "Publish the function, and pin that version, before compositions rely on a change to it."});
const report::Rule kNotVerifiedRule(
    {.id = "render/not-verified",
     .criterion = report::CriterionId::kRender,
     .meaning = "`--verify` had no address for a step's real function, so that step was not compared.",
     .fix = "Start the function and give its address, as the message shows."});

std::string how_to_run(std::string_view name) {
  return fmt::format("run it with --function {0}=HOST:PORT or --function {0}=exec:PROGRAM", name);
}

std::string how_to_run_source(const FunctionSource& source) {
  return fmt::format("pass --allow-functions to run {} in a sandbox", display_path(source.folder));
}

Unchecked no_package(const doc::Value& name) {
  return Unchecked(fmt::format("nothing says which package function `{}` is", name.str()), name.place(),
                   "declare a Function of that name with its `spec.package`, or " + how_to_run(name.str()));
}

Unchecked not_built_in(const doc::Value& step, const BoundStep& bound) {
  const doc::Value& name = step["functionRef"]["name"];
  const std::string& package = bound.declared["spec"]["package"].str();
  if (bound.source || runs_python_script(step, bound.declared)) {
    const bool is_go = bound.source && bound.source->layout == FunctionSource::Layout::kGo;
    return Unchecked(
        fmt::format("function `{}` is not built in: it runs {} of this repository", name.str(),
                    is_go ? "Go" : "Python"),
        name.place(),
        fmt::format("{}, or {}",
                    bound.source ? how_to_run_source(*bound.source) : "pass --allow-functions to run it in a sandbox",
                    how_to_run(name.str())));
  }
  if (bound.declared.is_map() && package.empty()) return no_package(name);
  return Unchecked(
      fmt::format("function `{}`{} is not built in", name.str(), package.empty() ? "" : " (" + package + ")"),
      name.place(),
      (package.empty() ? "" : "pass --allow-functions to run its image in a sandbox, or ") + how_to_run(name.str()));
}

void note_stand_in(const BoundStep& bound, const doc::Value& name, report::Findings& findings) {
  const doc::Value& package = bound.declared["spec"]["package"];
  const bool is_built_apart = bound.embedded ? bound.embedded->is_tarball : !package.str().empty();
  if (!bound.source || !is_built_apart) return;
  findings.push_back(
      make_finding(kFunctionSourceRule, report::Severity::kNote,
                   fmt::format("{} stands in for {}", display_path(bound.source->folder),
                               bound.embedded ? "its tarball" : package.str()),
                   bound.embedded ? name.place() : package.place(),
                   bound.embedded ? "" : fmt::format("to run the package, pass --function {}=image", name.str())));
}

}  // namespace

FunctionSet::FunctionSet(const kcl::Engine& engine, RendererOptions given)
    : options(std::move(given)),
      binder(engine.sources(), options.root, options.local_source, options.repository),
      kcl_programs(engine, binder, options),
      go_templates(engine.sources()),
      remote_(options),
      from_source_(engine.sources(), options) {}

Function FunctionSet::find_native(const doc::Value& step, const BoundStep& bound) {
  const bool may_run = options.sandboxes.is_allowed;
  if (bound.source && may_run) return from_source_.function(*bound.source);
  if (Function server = remote_.from_annotations(bound.declared)) {
    if (!bound.source) return server;
    return [server = std::move(server), remedy = how_to_run_source(*bound.source)](const Request& request) {
      try {
        return server(request);
      } catch (Unchecked& silence) {
        silence.fix = fmt::format("{}, or {}", remedy, silence.fix);
        throw;
      }
    };
  }
  if (bound.embedded || !may_run) return nullptr;
  Function image = remote_.from_image(bound.declared);
  return runs_python_script(step, bound.declared) ? from_source_.scripts(bound.declared, std::move(image)) : image;
}

StepFunction FunctionSet::resolve(const doc::Value& step, const RenderInput& input, StepReport& report,
                                  report::Findings& findings) {
  const doc::Value& name = step["functionRef"]["name"];
  Function flagged = remote_.from_flag(name.str());
  if (flagged && !options.verify) return {.run = std::move(flagged)};

  BoundStep bound = binder.bind(step, input.composition, input.functions);
  if (!flagged && bound.fault) throw Error(*bound.fault);
  if (remote_.is_image_asked_for(name.str())) {
    flagged = remote_.from_image(bound.declared);
    if (!flagged) throw no_package(name);
    if (!options.verify) return {.run = std::move(flagged)};
  }
  if (!flagged && bound.embedded && !bound.embedded->obstacle.empty()) {
    throw Unchecked(
        fmt::format("the embedded function in {} {}", display_path(bound.embedded->folder), bound.embedded->obstacle),
        name.place(), how_to_run(name.str()));
  }
  if (bound.embedded && bound.embedded->name != name.str() && bound.declared.is_null()) {
    findings.push_back(make_finding(kEmbeddedNameRule, report::Severity::kWarning,
                                    fmt::format("the project's Function for {} is not named `{}`",
                                                display_path(bound.embedded->folder), name.str()),
                                    name.place(), fmt::format("write `{}`", bound.embedded->name)));
  }
  const bool is_flagged = flagged != nullptr;
  Function real = std::move(flagged);
  if (!real && (bound.builtin == nullptr || options.verify)) real = find_native(step, bound);
  if (bound.builtin == nullptr) {
    if (!real) throw not_built_in(step, bound);
    if (!is_flagged && options.sandboxes.is_allowed) note_stand_in(bound, name, findings);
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
