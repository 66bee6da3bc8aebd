#include "compose/pipeline.h"

#include <fmt/core.h>

#include <map>

#include "compose/function_set.h"
#include "compose/objects/findings.h"
#include "compose/objects/go_values.h"
#include "compose/objects/metadata.h"
#include "compose/remote/verify.h"
#include "doc/object.h"
#include "report/formats.h"

namespace crosscheck::compose {
namespace {

const report::Rule kStepRule({.id = "render/step",
                              .criterion = report::CriterionId::kRender,
                              .meaning = "A step of the pipeline failed.",
                              .fix = "Correct its input or its code, at the line shown."});

ResourceSelector declared_selector(const doc::Value& requirement) {
  ResourceSelector selector{.api_version = requirement["apiVersion"].str(), .kind = requirement["kind"].str()};
  if (requirement["name"].is_string()) {
    selector.name = requirement["name"].str();
  } else if (!requirement["matchLabels"].empty()) {
    selector.labels.emplace();
    for (const auto& [key, value] : requirement["matchLabels"].entries()) (*selector.labels)[key] = value.str();
  }
  if (requirement["namespace"].is_string()) selector.namespace_name = requirement["namespace"].str();
  return selector;
}

/// A function's reply, with what it threw as a fatal result.
Response call_function(const Function& function, const Request& request) {
  try {
    return function(request);
  } catch (const Unchecked&) {
    throw;
  } catch (const Error& error) {
    return Response::failure(error.what(), {report::finding_from(error, kFatalRule)});
  }
}

class PipelineRun {
 public:
  PipelineRun(const RenderInput& input, const Observation& seen, FunctionSet& functions, RenderResult& result)
      : input_(input), seen_(seen), functions_(functions), result_(result) {
    result_.context = input.context.is_map() ? with_wire_numbers(input.context) : doc::Value::map();
  }

  /// Returns whether to go on.
  bool run_step(const doc::Value& step) {
    StepReport& report = result_.steps.emplace_back();
    report.name = step["step"].str();
    report.function = step["functionRef"]["name"].str();
    report.origin = step.place();
    report.input = step["input"];
    report.context = result_.context;
    try {
      const StepFunction function = functions_.resolve(step, input_, report, result_.findings);
      const Request request = first_request(step);
      Response response = call_until_settled(function.run, request, /*is_opaque=*/report.builtin == nullptr);
      if (function.real) verify(function.real, request, response, report);
      return accept(std::move(response), report);
    } catch (const Unchecked& reason) {
      report.unchecked = reason.what();
      report.remedy = reason.fix;
      if (reason.origin) report.origin = reason.origin;
      result_.status = RenderStatus::kUnchecked;
      return true;
    } catch (const Error& error) {
      fail(report, fmt::format("cannot run pipeline step {}: {}", go_quote(report.name), error.what()),
           {report::finding_from(error, kStepRule)});
      return false;
    }
  }

  PipelineOutput finish() && {
    for (auto& [key, history] : histories_) result_.resources.push_back(std::move(history));
    return std::move(output_);
  }

 private:
  Request first_request(const doc::Value& step) const {
    Request request{.observed = seen_.state,
                    .desired = output_.desired,
                    .input = with_wire_numbers(step["input"]),
                    .context = result_.context.is_map() ? result_.context : doc::Value::map()};
    request.observed.composite.object = seen_.shown_xr;
    for (const doc::Value& credential : step["credentials"].items()) {
      if (credential["source"].str() != "Secret" || !credential["secretRef"].is_map()) continue;
      request.credentials[credential["name"].str()] = secret_data_of(credential_secret(credential["secretRef"]));
    }
    for (const doc::Value& requirement : step["requirements"]["requiredResources"].items()) {
      request.required_resources[requirement["requirementName"].str()] =
          seen_.store.select(declared_selector(requirement));
    }
    for (const doc::Value& requirement : step["requirements"]["requiredSchemas"].items()) {
      request.required_schemas[requirement["requirementName"].str()] =
          find_openapi_schema(input_.openapi_documents, {requirement["apiVersion"].str(), requirement["kind"].str()});
    }
    return request;
  }

  const doc::Value& credential_secret(const doc::Value& reference) const {
    const std::string& name = reference["name"].str();
    const std::string& secret_namespace = reference["namespace"].str();
    for (const doc::Value& secret : input_.credentials) {
      if (doc::name_of(secret) == name && doc::namespace_of(secret) == secret_namespace) return secret;
    }
    if (const doc::Value* secret = seen_.store.find_secret(secret_namespace, name)) return *secret;
    const std::string message = fmt::format("cannot get credentials: secret {} not found", go_quote(name));
    const std::string fix = "pass the Secret to `crosscheck render` with --function-credentials";
    if (input_.imitate_cli) throw Error(message, reference.place(), fix);
    throw Unchecked(message, reference.place(), fix);
  }

  // A cluster may hold what the repository does not, and nothing tells us whether that is why it failed.
  void excuse_missing_objects(const Result& fatal, const Requirements& asked) const {
    std::vector<std::string> missing;
    for (const auto* selectors : {&asked.resources, &asked.extra_resources}) {
      for (const auto& [key, wanted] : *selectors) {
        if (seen_.store.select(wanted).empty())
          missing.push_back(wanted.kind + (wanted.name ? '/' + *wanted.name : ""));
      }
    }
    if (missing.empty()) return;
    throw Unchecked(fmt::format("it asks for {}, which this repository does not supply, and then fails: {}",
                                report::first_few(missing), fatal.message),
                    {}, "add a manifest of what it needs beside the example");
  }

  Response call_until_settled(const Function& function, const Request& first, bool is_opaque = false) const {
    Response response = call_function(function, first);
    Requirements answered;
    for (int round = 0; response.fatal() == nullptr && response.requirements != answered; ++round) {
      if (round == kMaxRequirementRounds) {
        throw Error(fmt::format("requirements didn't stabilize after the maximum number of iterations ({})",
                                kMaxRequirementRounds));
      }
      answered = response.requirements;
      Request request = first;
      request.context = response.context;
      for (const auto& [key, wanted] : answered.extra_resources)
        request.extra_resources[key] = seen_.store.select(wanted);
      for (const auto& [key, wanted] : answered.resources) request.required_resources[key] = seen_.store.select(wanted);
      for (const auto& [key, wanted] : answered.schemas) {
        request.required_schemas[key] = find_openapi_schema(input_.openapi_documents, wanted);
      }
      response = call_function(function, request);
      if (is_opaque && !input_.imitate_cli && response.fatal() != nullptr)
        excuse_missing_objects(*response.fatal(), answered);
    }
    return response;
  }

  void verify(const Function& real, const Request& request, const Response& ours, StepReport& report) {
    try {
      report::append(result_.findings, differences_from_real(ours, call_until_settled(real, request), report));
      report.verified = true;
    } catch (const Error& error) {
      result_.findings.push_back(make_finding(
          kVerifyRule, report::Severity::kError,
          fmt::format("step `{}` could not be verified: {}", report.name, error.what()), report.origin, error.fix));
    }
  }

  bool accept(Response response, StepReport& report) {
    report.has_asked_for_objects = response.requirements != Requirements();
    if (const Result* fatal = response.fatal()) {
      if (!report::has_failure(response.findings)) {
        response.findings.push_back(make_finding(kFatalRule, report::Severity::kError, fatal->message, fatal->origin));
      }
      fail(report, fmt::format("pipeline step {} returned a fatal result: {}", go_quote(report.name), fatal->message),
           std::move(response.findings));
      return false;
    }
    report::append(result_.findings, std::move(response.findings));
    for (Result& result : response.results) {
      result.step = report.name;
      if (!result.origin) result.origin = report.origin;
      result_.results.push_back(std::move(result));
    }
    output_.conditions.insert(output_.conditions.end(), response.conditions.begin(), response.conditions.end());
    output_.desired = std::move(response.desired);
    output_.desired.composite.object = with_wire_numbers(output_.desired.composite.object);
    result_.context = with_wire_numbers(response.context);
    std::erase_if(histories_, [&](const auto& history) { return !output_.desired.resources.contains(history.first); });
    for (auto& [key, resource] : output_.desired.resources) {
      resource.object = placed_at(with_wire_numbers(resource.object), report.origin);
      record(key, resource, report);
    }
    report.desired = output_.desired;
    return true;
  }

  void record(const std::string& key, const Resource& resource, const StepReport& report) {
    ComposedResource& history =
        histories_.try_emplace(key, ComposedResource{.key = key, .step = report.name}).first->second;
    if (!history.key_origin) history.key_origin = resource.key_origin;
    if (history.ready == resource.ready) return;
    history.ready = resource.ready;
    history.ready_step = resource.ready == Ready::kUnspecified ? "" : report.name;
    history.ready_origin = resource.ready_origin ? resource.ready_origin : report.origin;
  }

  void fail(StepReport& report, std::string failure, report::Findings findings) {
    if (result_.status == RenderStatus::kUnchecked) {
      // It may have failed only for want of what the unchecked step would have given it.
      report.unchecked = "it failed without the output of an earlier step that is unchecked: " + failure;
      return;
    }
    result_.status = RenderStatus::kFailed;
    result_.failure = std::move(failure);
    for (report::Finding& finding : findings) {
      if (!finding.origin) finding.origin = report.origin;
    }
    report::append(result_.findings, std::move(findings));
  }

  const RenderInput& input_;
  const Observation& seen_;
  FunctionSet& functions_;
  RenderResult& result_;
  PipelineOutput output_;
  std::map<std::string, ComposedResource> histories_;
};

}  // namespace

PipelineOutput run_pipeline(const doc::List& steps, const RenderInput& input, const Observation& seen,
                            FunctionSet& functions, RenderResult& result) {
  PipelineRun run(input, seen, functions, result);
  for (const doc::Value& step : steps) {
    if (!run.run_step(step)) break;
  }
  return std::move(run).finish();
}

}  // namespace crosscheck::compose
