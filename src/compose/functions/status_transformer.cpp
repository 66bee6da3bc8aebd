#include <fmt/core.h>

#include <set>

#include "compose/function_set.h"
#include "compose/functions/status_matchers.h"
#include "compose/objects/findings.h"
#include "compose/objects/shape.h"
#include "gotemplate/template.h"
#include "gotemplate/tree.h"

namespace crosscheck::compose {
namespace {

const report::Rule kStatusHookRule(
    {.id = "render/status-hook",
     .criterion = report::CriterionId::kRender,
     .meaning = "function-status-transformer cannot use a part of its input. It says so only in a condition of the XR.",
     .fix = "Correct what the message names."});

constexpr const char* kTransformationSuccess = "StatusTransformationSuccess";

void check_hooks(const doc::Value& input, const Pin& pin) {
  static const Shape kShape(R"(
    statusConditionHooks:
      - matchers:
          - {name: string, type: string, includeCompositeAsResource: boolean, includeExtraResources: boolean,
             resources: [{name: string}], conditions: [{type: string, status: string, reason: string, message: string}]}
        setConditions:
          - {target: string, force: boolean, condition: {type: string, status: string, reason: string, message: string}}
        createEvents: [{target: string, event: {type: string, reason: string, message: string}}])");
  kShape.check_input(input);
  for (const doc::Value& hook : input["statusConditionHooks"].items()) {
    for (const doc::Value& matcher : hook["matchers"].items()) {
      pin.require_field({0, 4, 0}, matcher, "includeCompositeAsResource");
      pin.require_field({0, 5, 0}, matcher, "includeExtraResources");
    }
  }
}

/// The groups are a map of strings, in which `index` finds an empty one for an absent key.
gotemplate::Options message_options() {
  const auto index = [](gotemplate::Call& call) {
    const gotemplate::Value found = gotemplate::builtin_functions().at("index").run(call);
    return found.is_absent() ? gotemplate::Value("") : found;
  };
  return {.functions = std::make_shared<const gotemplate::Functions>(gotemplate::Functions{{"index", {"aa*", index}}})};
}

/// A message is a template only if a pattern had a group.
std::string hook_message(const doc::Value& message, const Captures& captures) {
  if (captures.empty()) return message.str();
  doc::Value data = doc::Value::map();
  for (const auto& [name, text] : captures) data.set(name, text);
  try {
    const auto parsed = in_context("cannot parse template", {},
                                   [&] { return gotemplate::Template::parse(message.str(), 0, message_options()); });
    return in_context("cannot execute template", {}, [&] { return parsed.execute(data).text; });
  } catch (const gotemplate::UnsupportedError& error) {
    throw Unchecked(error.what(), message.place());
  } catch (const Error& error) {
    throw Error(error.what(), message.place(), error.fix);
  }
}

class StatusTransformer {
 public:
  StatusTransformer(const Request& request, const Pin& pin)
      : request_(request), pin_(pin), response_(Response::to(request)) {}

  Response run() && {
    if (!attempt("InputFailure", "cannot get Function input from *v1.RunFunctionRequest", request_.input,
                 [&] { check_hooks(request_.input, pin_); }))
      return std::move(response_);
    const doc::List& hooks = request_.input["statusConditionHooks"].items();
    for (std::size_t i = 0; i < hooks.size() && !has_stopped_; ++i) {
      if (const std::optional<Captures> captures = match(hooks[i], i)) act(hooks[i], i, *captures);
    }
    if (response_.findings.empty()) response_.conditions.push_back({kTransformationSuccess, "True", "Available"});
    return std::move(response_);
  }

 private:
  /// The function is never fatal: a fault becomes a condition.
  template <typename Work>
  bool attempt(const char* reason, const std::string& context, const doc::Value& entry, const Work& work) {
    try {
      work();
      return true;
    } catch (const Unchecked&) {
      throw;
    } catch (const Error& error) {
      if (dynamic_cast<const UnknownName*>(&error) != nullptr && pin_.is_newer_than_known()) throw;
      response_.conditions.push_back(
          {kTransformationSuccess, "False", reason, fmt::format("{}: {}", context, error.what())});
      report::Finding& finding = response_.findings.emplace_back(report::finding_from(error, kStatusHookRule));
      finding.severity = report::Severity::kWarning;
      if (!finding.origin) finding.origin = entry.place();
      return false;
    }
  }

  std::optional<Captures> match(const doc::Value& hook, std::size_t index) {
    const doc::List& matchers = hook["matchers"].items();
    if (matchers.empty()) return std::nullopt;
    Captures all;
    for (std::size_t i = 0; i < matchers.size(); ++i) {
      const doc::Value& wants_extra = matchers[i]["includeExtraResources"];
      has_stopped_ = wants_extra.as_bool() && !attempt("InputFailure", "cannot load extra-resources", wants_extra,
                                                       [&] { extra_ = matchable_extra_resources(request_.context); });
      if (has_stopped_) return std::nullopt;
      std::optional<Captures> captures;
      attempt("MatchFailure",
              fmt::format("cannot match resources, statusConditionHookIndex: {}, matchConditionIndex: {}", index, i),
              matchers[i], [&] { captures = match_status(matchers[i], request_.observed, extra_, pin_); });
      if (!captures) return std::nullopt;
      for (const auto& [name, text] : *captures) all[name] = text;
    }
    return all;
  }

  void act(const doc::Value& hook, std::size_t index, const Captures& captures) {
    const doc::List& setters = hook["setConditions"].items();
    for (std::size_t i = 0; i < setters.size(); ++i) {
      attempt("SetConditionFailure",
              fmt::format("cannot set condition, statusConditionHookIndex: {}, setConditionIndex: {}", index, i),
              setters[i], [&] { add_condition(setters[i], captures); });
    }
    const doc::List& events = hook["createEvents"].items();
    for (std::size_t i = 0; i < events.size(); ++i) {
      attempt("SetConditionFailure",
              fmt::format("cannot create event, statusConditionHookIndex: {}, createEventIndex: {}", index, i),
              events[i], [&] { add_event(events[i], captures); });
    }
  }

  void add_condition(const doc::Value& setter, const Captures& captures) {
    const doc::Value& fields = setter["condition"];
    const std::string& type = fields["type"].str();
    if (types_set_.contains(type) && !setter["force"].as_bool()) return;
    const std::string& status = fields["status"].str();
    response_.conditions.push_back({.type = type,
                                    .status = status == "True" || status == "False" ? status : "Unknown",
                                    .reason = fields["reason"].str(),
                                    .message = hook_message(fields["message"], captures),
                                    .for_claim = setter["target"] == "CompositeAndClaim"});
    types_set_.insert(type);
  }

  void add_event(const doc::Value& entry, const Captures& captures) {
    const doc::Value& fields = entry["event"];
    const doc::Value& type = fields["type"];
    if (type.is_string() && type != "Normal" && type != "Warning")
      throw Error(fmt::format("invalid type {}, must be one of [Normal, Warning]", type.str()), type.place());
    response_.results.push_back({.severity = type == "Warning" ? Result::Severity::kWarning : Result::Severity::kNormal,
                                 .message = hook_message(fields["message"], captures),
                                 .reason = fields["reason"].str(),
                                 .for_claim = entry["target"] == "CompositeAndClaim",
                                 .origin = fields.place()});
  }

  const Request& request_;
  const Pin& pin_;
  Response response_;
  std::map<std::string, doc::Value> extra_;
  std::set<std::string> types_set_;
  bool has_stopped_ = false;
};

Response run_status_transformer(const Request& request, StepRun& run) {
  return StatusTransformer(request, run.step.pin).run();
}

constexpr Release kStatusTransformerReleases[] = {{0, 1, 0}, {0, 2, 0}, {0, 3, 0}, {0, 4, 1}, {0, 5, 1}};

}  // namespace

constinit const Builtin kStatusTransformer{"function-status-transformer",
                                           "function-status-transformer.fn.crossplane.io", kStatusTransformerReleases,
                                           run_status_transformer};

}  // namespace crosscheck::compose
