#include <fmt/core.h>

#include <algorithm>

#include <array>
#include "base/ascii.h"
#include "base/encoding.h"
#include "base/text.h"
#include "compose/function_set.h"
#include "compose/functions/kcl/items.h"
#include "compose/objects/findings.h"
#include "compose/objects/shape.h"
#include "kcl/program/generated.h"

namespace crosscheck::compose {
namespace {

const report::Rule kOlderKclRule(
    {.id = "render/older-kcl",
     .criterion = report::CriterionId::kRender,
     .meaning = "The pinned function-kcl has an older KCL than any that crosscheck reproduces, so results may differ.",
     .fix = "Upgrade the function, or compare with `--verify`."});
const report::Rule kUnknownTargetRule(
    {.id = "render/unknown-target",
     .criterion = report::CriterionId::kRender,
     .meaning = "function-kcl does not know the `target`, and takes it for `Default`.",
     .fix = "Correct the spelling."});

using doc::Value;

constexpr std::string_view kRunFailure = "failed to run kcl function pipelines: ";
constexpr std::string_view kItemFailure =
    "cannot process xr and state with the pipeline output in *v1.RunFunctionResponse: ";

/// `$NAME` or `${NAME}`, which `envsubst` and Flux replace.
bool is_placeholder(std::string_view text) {
  if (!text.starts_with('$')) return false;
  const std::string_view name =
      text.starts_with("${") && text.ends_with('}') ? text.substr(2, text.size() - 3) : text.substr(1);
  return consists_of(name, [](char c) { return is_alphanumeric(c) || c == '_'; });
}

void check_kcl_input(const Value& input, const BoundStep& step) {
  static const Shape kShape(R"(
    spec: {source: string, target: string, dependencies: string, params: map, resources: [{name: string, base: map}],
           credentials: {url: string, username: string, password: string},
           config: {arguments: [string], settings: [string], overrides: [string], pathSelectors: [string],
                    vendor: boolean, sortKeys: boolean, showHidden: boolean, disableNone: boolean, debug: boolean,
                    strictRangeCheck: boolean}})");
  kShape.check_input(input);
  const Value& spec = input["spec"];
  for (const char* field : {"config", "credentials", "dependencies"}) step.pin.require_field({0, 9, 0}, spec, field);
  if (spec["source"].str().empty() && step.code.place.empty()) {
    if (!step.pin.predates({0, 10, 10}) && step.declared["spec"].has("runtimeConfigRef")) {
      throw Unchecked("with no `source`, the function runs the default source of its runtime configuration",
                      spec.place(), "name the `source`, or run the real function with --function");
    }
    throw Error("invalid function input: spec.source: Required value: kcl source cannot be empty", spec.place());
  }
  for (const std::string_view line : split_lines(spec["source"].str())) {
    if (!line.starts_with('$') || !is_placeholder(trim(line))) continue;
    throw Unchecked(fmt::format("its code waits for the placeholder `{}`", trim(line)), spec["source"].place(),
                    "check the output of the build that fills it in");
  }
  if (spec["target"].str() != "PatchResources") return;
  if (spec["resources"].empty()) throw Error("PatchResources target requires at least one resource", spec.place());
  for (const Value& resource : spec["resources"].items()) {
    if (resource["name"].str().empty() || resource["base"].is_null()) {
      throw Error("each of `resources` needs a name and a base", resource.place());
    }
  }
}

Value observed_param(const State& observed) {
  Value all = Value::map();
  for (const auto& [key, resource] : observed.resources) {
    Value details = resource.connection_details.empty() ? Value::map() : Value();
    for (const auto& [name, bytes] : resource.connection_details) details.set(name, base64_encode(bytes));
    all.set(key, Value::map({{"Resource", resource.object}, {"ConnectionDetails", std::move(details)}}));
  }
  return all;
}

Value desired_param(const State& desired) {
  Value all = Value::map();
  for (const auto& [key, resource] : desired.resources) {
    const char* ready = resource.ready == Ready::kTrue    ? "True"
                        : resource.ready == Ready::kFalse ? "False"
                                                          : "Unspecified";
    all.set(key, Value::map({{"Resource", resource.object}, {"Ready", ready}}));
  }
  return all;
}

Value matches_param(const Matches& matches) {
  Value all = Value::map();
  for (const auto& [key, objects] : matches) {
    Value& list = all.set(key, Value::list());
    for (const Value& object : objects) list.push_back(Value::map({{"Resource", object}}));
  }
  return all;
}

Value params_of(const Request& request, const Value& desired_xr, const BoundStep& step) {
  Value params = request.input["spec"]["params"];
  params.set("oxr", request.observed.composite.object);
  params.set("dxr", desired_xr);
  params.set("ocds", observed_param(request.observed));
  params.set("dcds", desired_param(request.desired));
  const auto supply = [&](std::string_view name, Value value) {
    if (!step.pin.predates(first_release_with_param(name))) params.set(name, std::move(value));
  };
  supply("ctx", request.context);
  supply("extraResources", matches_param(request.extra_resources));
  supply("requiredResources", matches_param(request.required_resources));
  return doc::with_sorted_keys(params);
}

/// One release has a shortcut for inline code that forgets them.
bool drops_arguments(const Value& input, const BoundStep& step) {
  const Value& config = input["spec"]["config"];
  return step.code.is_inline() && !config["arguments"].empty() && !config["vendor"].as_bool() &&
         !step.pin.predates({0, 12, 2}) && step.pin.predates({0, 12, 3});
}

kcl::RunOptions run_options(const Request& request, const BoundStep& step, const KclProgram& program,
                            const Value& params) {
  const Value& config = request.input["spec"]["config"];
  Value function_config = request.input;
  function_config.set("apiVersion", "krm.kcl.dev/v1alpha1");
  function_config.set("kind", "KCLRun");
  function_config.edit("spec").set("params", params);

  kcl::RunOptions options;
  if (!drops_arguments(request.input, step)) options.options = program.arguments;
  options.options.push_back({"resource_list", Value::map({{"apiVersion", "config.kubernetes.io/v1"},
                                                          {"functionConfig", std::move(function_config)},
                                                          {"items", Value::list()},
                                                          {"kind", "ResourceList"}})});
  options.options.push_back({"items", Value::list()});
  options.options.push_back({"params", params});
  // The real function hands over its container's environment. The user's is not ours to give.
  options.options.push_back({"PATH", ""});
  options.options.push_back({"env", Value::map()});
  options.path_selectors = config["pathSelectors"].strings();
  options.disable_none = config["disableNone"].as_bool();
  options.sort_keys = config["sortKeys"].as_bool();
  options.show_hidden = config["showHidden"].as_bool();
  options.strict_range_check = config["strictRangeCheck"].as_bool();
  options.debug = config["debug"].as_bool();
  return options;
}

report::Findings step_notes(const Request& request, const BoundStep& step, kcl::Version version,
                            const KclProgram& program) {
  report::Findings notes = program.notes;
  const Pin& pin = step.pin;
  if (pin.tagged() && *pin.tagged() < Release{0, 12, 0} && version == kcl::Version::k0_12_3) {
    notes.push_back(make_finding(kOlderKclRule, report::Severity::kNote,
                                 pin.label() + " has an older KCL than 0.12.3, which stands in for it", step.origin));
  }
  if (constexpr Release kFirst{0, 11, 6}; pin.predates(kFirst) && request.credentials.contains("kcl-registry"))
    notes.push_back(pin.shortfall(kFirst, "ignores the credential `kcl-registry`", step.origin));
  if (drops_arguments(request.input, step)) {
    notes.push_back(make_finding(kNotInReleaseRule, report::Severity::kWarning,
                                 pin.label() + " ignores `config.arguments` when the source is inline",
                                 request.input["spec"]["config"]["arguments"].place(),
                                 "pass the values under `params`, and read them from `option(\"params\")`"));
  }
  const Value& target = request.input["spec"]["target"];
  const std::vector<std::string> targets = {"Default", "Resources", "PatchDesired", "PatchResources", "XR"};
  if (!target.str().empty() && std::find(targets.begin(), targets.end(), target.str()) == targets.end()) {
    notes.push_back(make_finding(kUnknownTargetRule, report::Severity::kWarning,
                                 fmt::format("function-kcl takes the unknown target `{}` for `Default`", target.str()),
                                 target.place(), did_you_mean(target.str(), targets)));
  }
  return notes;
}

Response failed_with(std::string_view prefix, report::Findings errors, report::Findings others) {
  std::string message = std::string(prefix) + (errors.empty() ? "" : errors.front().message);
  report::append(errors, std::move(others));
  return Response::failure(std::move(message), std::move(errors));
}

Response run_kcl(const Request& request, StepRun& run) {
  const BoundStep& step = run.step;
  StepReport& report = run.report;
  report.kcl_version = run.shared.options.kcl_version.value_or(kcl_version_of(step.pin.tagged()));
  check_kcl_input(request.input, step);
  const KclProgram& program = run.shared.kcl_programs.get(request, step, *report.kcl_version);
  if (program.unchecked) throw Unchecked(*program.unchecked);
  report.kcl_module = program.folder;
  report.kcl_program = program.module;
  Response response = Response::to(request);
  response.findings = step_notes(request, step, *report.kcl_version, program);
  if (!program.module) return failed_with(kRunFailure, program.errors, std::move(response.findings));

  Resource& xr = response.desired.composite;
  for (const char* field : {"apiVersion", "kind"}) xr.object.set(field, request.observed.composite.object[field]);
  xr.ready = Ready::kUnspecified;
  kcl::RunOptions options = run_options(request, step, program, params_of(request, xr.object, step));
  options.work_dir = program.folder.empty() ? step.composition_folder : program.folder;
  options.find_replays = run.input.find_replays;
  options.record_coverage = run.input.record_coverage;
  kcl::RunResult ran = program.module->run(options);
  report.coverage = std::move(ran.coverage);
  report.prints = std::move(ran.prints);
  report::append(response.findings, std::move(ran.findings));
  if (ran.error && ran.error->is(kcl::kUncertainModelRule))
    throw Unchecked(ran.error->message, ran.error->origin, ran.error->fix);
  if (ran.error) return failed_with(kRunFailure, {std::move(*ran.error)}, std::move(response.findings));

  try {
    apply_kcl_items(kcl_items(ran.documents), request, step.pin, response);
  } catch (const Error& error) {
    if (dynamic_cast<const UnknownName*>(&error) != nullptr && step.pin.is_newer_than_known()) throw;
    return failed_with(kItemFailure, {report::finding_from(error, kFatalRule)}, std::move(response.findings));
  }
  // A statement that ran twice does no harm if all that it repeats is let through.
  std::optional<report::Severity> worst_duplicate;
  for (const report::Finding& finding : response.findings) {
    if (finding.is(kDuplicateKeyRule))
      worst_duplicate = std::max(finding.severity, worst_duplicate.value_or(finding.severity));
  }
  for (report::Finding& finding : response.findings) {
    if (finding.is(kcl::kReplayRule) && worst_duplicate)
      finding.severity = std::min(finding.severity, *worst_duplicate);
  }
  for (Result& result : response.results) {
    if (result.severity == Result::Severity::kFatal) result.message.insert(0, kItemFailure);
  }
  return response;
}

Builtin::Source kcl_source(const Value& input) {
  constexpr std::array<std::string_view, 9> kPlaces = {
      "oci://", "/", ".", "http://", "https://", "git::", "github.com", "gitlab.com/", "bitbucket.org/"};
  const Value& source = input["spec"]["source"];
  const auto starts = [&](std::string_view place) { return source.str().starts_with(place); };
  if (std::any_of(kPlaces.begin(), kPlaces.end(), starts)) return {.place = source};
  return {.inline_code = source};
}

constexpr Release kKclReleases[] = {{0, 8, 0}, {0, 9, 4}, {0, 10, 10}, {0, 11, 6}, {0, 12, 3}};

}  // namespace

Release first_release_with_param(std::string_view name) {
  if (name == "requiredResources") return {0, 12, 2};
  if (name == "extraResources") return {0, 10, 1};
  return name == "ctx" ? Release{0, 5, 0} : Release{};
}

constinit const Builtin kKcl{"function-kcl", "krm.kcl.dev", kKclReleases, run_kcl, kcl_source};

}  // namespace crosscheck::compose
