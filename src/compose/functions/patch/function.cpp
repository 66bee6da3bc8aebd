#include <fmt/core.h>

#include "base/encoding.h"
#include "base/text.h"
#include "compose/function_set.h"
#include "compose/functions/patch/coverage.h"
#include "compose/functions/patch/input.h"
#include "compose/functions/patch/patches.h"
#include "compose/objects/duplicates.h"
#include "compose/objects/field_path.h"
#include "compose/objects/findings.h"
#include "compose/objects/go_values.h"
#include "compose/objects/metadata.h"
#include "compose/resources_mode.h"
#include "doc/json.h"
#include "doc/object.h"

namespace crosscheck::compose {
namespace {

using doc::Value;

bool passes_check(const Value& check, const Value& object) {
  const std::string& type = check["type"].str();
  if (type == "None") return true;
  if (type == "MatchCondition") {
    const Value& condition = doc::condition_of(object, check["matchCondition"]["type"].str());
    const std::string status = condition.is_map() ? condition["status"].str() : object.has("status") ? "Unknown" : "";
    return status == check["matchCondition"]["status"].str();
  }
  const std::string& path = check["fieldPath"].str();
  const Value* value = find_field(object, parse_field_path(path));
  if (value == nullptr || type == "NonEmpty") return value != nullptr;
  if (type == "MatchString") {
    if (!value->is_string()) throw Error(path + ": not a string");
    return *value == check["matchString"];
  }
  if (type == "MatchInteger") {
    if (!value->is_int()) throw Error(path + ": not a (int64) number");
    return *value == check["matchInteger"];
  }
  if (!value->is_bool()) throw Error(path + ": not a bool");
  return value->as_bool() == (type == "MatchTrue");
}

bool is_ready(const doc::List& checks, const Value& object) {
  if (checks.empty()) return doc::condition_of(object, "Ready")["status"].str() == "True";
  for (std::size_t i = 0; i < checks.size(); ++i) {
    const std::string context = fmt::format("cannot run readiness check at index {}", i);
    if (!in_context(context, checks[i].place(), [&] { return passes_check(checks[i], object); })) return false;
  }
  return true;
}

std::optional<std::string> connection_detail(const Value& detail, const Resource& observed) {
  const std::string& type = detail["type"].str();
  if (type == "FromValue") return detail["value"].str();
  if (type == "FromConnectionSecretKey") {
    const auto found = observed.connection_details.find(detail["fromConnectionSecretKey"].str());
    return found == observed.connection_details.end() ? std::nullopt : std::optional(found->second);
  }
  try {
    const Value& value = field_at(observed.object, detail["fromFieldPath"].str());
    return value.is_string() ? value.str() : doc::to_json(value, {.sort_keys = true, .escape_html = true});
  } catch (const Error&) {
    return std::nullopt;  // The field may appear later.
  }
}

class PatchRun {
 public:
  PatchRun(const Request& request, const Pin& pin, bool resources_mode, PatchCoverage& coverage)
      : request_(request),
        pin_(pin),
        resources_mode_(resources_mode),
        coverage_(coverage),
        response_(Response::to(request)),
        observed_xr_(as_seen(request.observed.composite.object)),
        environment_(as_seen(request.context[kEnvironmentKey])) {
    for (const char* field : {"apiVersion", "kind"}) xr().object.set(field, observed_xr_[field]);
    xr().ready = Ready::kUnspecified;
    name_environment(environment_);
  }

  Response run() && {
    const Value& input = request_.input;
    patch_environment(input["environment"]["patches"].items());
    for (const Value& resource : input["resources"].items()) compose(resource);
    if (!resources_mode_ && observed_xr_["spec"].has("crossplane") && !xr().connection_details.empty()) {
      compose_connection_secret(input["writeConnectionSecretToRef"]);
    }
    response_.context.set(kEnvironmentKey, environment_);
    return std::move(response_);
  }

 private:
  Resource& xr() { return response_.desired.composite; }

  Value as_seen(const Value& value) const { return resources_mode_ ? value : with_float_numbers(value); }

  void apply(const Value& patch, const Value& source, Value& target) const {
    try {
      apply_patch(patch, source, target);
    } catch (const FieldNotFound& missing) {
      coverage_.skipped(patch, missing.what());
      throw;
    }
    coverage_.applied(patch);
  }

  void patch_into_environment(const Value& patch, const Value& source) {
    apply(patch, source, environment_);
    // The function passes each patched object through JSON.
    environment_ = with_wire_numbers(environment_);
  }

  void warn(const std::string& context, const Error& error) {
    response_.results.push_back({.severity = Result::Severity::kWarning,
                                 .message = context.empty() ? error.what() : context + ": " + error.what(),
                                 .origin = error.origin});
  }

  void patch_environment(const doc::List& patches) {
    for (std::size_t i = 0; i < patches.size(); ++i) {
      const Value& patch = patches[i];
      const std::string_view type = patch_type(patch);
      try {
        in_context(fmt::format("cannot apply the \"{}\" environment patch at index {}", type, i), patch.place(), [&] {
          if (has_substring(type, "FromComposite") || has_substring(type, "ToEnvironment")) {
            patch_into_environment(patch, observed_xr_);
          } else {
            apply(patch, environment_, xr().object);
          }
        });
      } catch (const FieldNotFound&) {
        if (is_required(patch)) throw;
        if (!pin_.predates({0, 3, 0}))
          pin_.require({0, 4, 0}, "way to skip an environment patch whose field is absent", patch.place());
      }
    }
  }

  /// The patch as the pinned release applies it.
  Value as_released(Value patch) {
    constexpr Release kFirstToMerge{0, 8, 0};
    if (!pin_.predates(kFirstToMerge) || !patch_type(patch).starts_with("Combine") || !merge_rules_of(patch))
      return patch;
    response_.findings.push_back(pin_.shortfall(kFirstToMerge, "ignores `policy.toFieldPath` of a Combine patch",
                                                patch["policy"]["toFieldPath"].place()));
    patch.edit("policy").erase("toFieldPath");
    return patch;
  }

  Value starting_object(const Value& resource) {
    const std::string name = go_quote(resource["name"].str());
    const Value& base = resource["base"];
    if (base.is_null()) {
      const auto earlier = response_.desired.resources.find(resource["name"].str());
      if (earlier != response_.desired.resources.end()) return earlier->second.object;
      throw Error(fmt::format("composed resource {} has no base template, and was not produced by a previous Function "
                              "in the pipeline",
                              name),
                  resource.place());
    }
    if (doc::kind_of(base).empty()) {
      throw Error(fmt::format("cannot parse base template of composed resource {}: Object 'Kind' is missing", name),
                  base.place());
    }
    const auto [first, is_new] = bases_.try_emplace(resource["name"].str(), base);
    if (!is_new) response_.findings.push_back(duplicate_key(first->first, first->second, base, "name"));
    return base;
  }

  void read_observed(const Value& resource, const Resource& observed, const Value& seen, Resource& desired) {
    for (const char* field : {"namespace", "name"}) set_metadata(desired.object, field, seen["metadata"][field]);
    for (const Value& detail : resource["connectionDetails"].items()) {
      if (auto value = connection_detail(detail, observed))
        xr().connection_details[detail["name"].str()] = std::move(*value);
    }
    try {
      if (is_ready(resource["readinessChecks"].items(), seen)) desired.ready = Ready::kTrue;
      desired.ready_origin = (resource.has("readinessChecks") ? resource["readinessChecks"] : resource).place();
    } catch (const Error& error) {
      warn("cannot check readiness of composed resource " + go_quote(resource["name"].str()), error);
    }
  }

  /// `seen` is null if the resource does not exist yet.
  void patch_resource(const Value& patch, const Value& seen, Value& desired) {
    const std::string_view type = patch_type(patch);
    const bool environment = has_substring(type, "Environment");
    if (has_substring(type, "From")) {
      apply(patch, environment ? environment_ : observed_xr_, desired);
    } else if (seen.is_map() && environment) {
      patch_into_environment(patch, seen);
    } else if (seen.is_map()) {
      apply(patch, seen, xr().object);
    } else {
      coverage_.skipped(patch, "the resource does not exist yet");
    }
  }

  void compose(const Value& resource) {
    const std::string& key = resource["name"].str();
    Resource desired{.object = starting_object(resource), .key_origin = resource["name"].place()};
    Value seen;
    if (const auto observed = request_.observed.resources.find(key); observed != request_.observed.resources.end()) {
      seen = as_seen(observed->second.object);
      read_observed(resource, observed->second, seen, desired);
    }
    const doc::List patches = expanded_patches(resource, request_.input["patchSets"]);
    for (std::size_t i = 0; i < patches.size(); ++i) {
      const Value& patch = patches[i];
      const auto which = [&] { return fmt::format("\"{}\" patch at index {}", patch_type(patch), i); };
      const auto failure = [&] { return fmt::format("cannot render composed resource {} {}", go_quote(key), which()); };
      try {
        in_context({}, patch.place(), [&] { patch_resource(as_released(patch), seen, desired.object); });
      } catch (const FieldNotFound& missing) {
        if (!is_required(patch)) continue;
        if (seen.is_map()) {
          warn(failure() + ": ignoring 'policy.fromFieldPath: Required' because 'to' resource already exists", missing);
          continue;
        }
        warn(fmt::format(
                 "not adding new composed resource {} to desired state because {} has 'policy.fromFieldPath: Required'",
                 go_quote(key), which()),
             missing);
        response_.results.back().holds_resource_back = true;
        if (!pin_.predates({0, 8, 0})) xr().ready = Ready::kFalse;
        return;
      } catch (const Error& error) {
        throw Error(failure() + ": " + error.what(), error.origin, error.fix);
      }
    }
    response_.desired.resources[key] = std::move(desired);
  }

  Value connection_secret_reference(const Value& configured) const {
    Value reference = observed_xr_["spec"]["writeConnectionSecretToRef"];
    if (!reference.is_map()) reference = configured;
    if (reference["name"].str().empty() && reference["namespace"].str().empty()) {
      reference = Value::map(
          {{"name", doc::name_of(observed_xr_) + "-connection"}, {"namespace", doc::namespace_of(observed_xr_)}});
    }
    for (const Value& patch : configured["patches"].items()) {
      const bool plain = patch_type(patch) == "FromCompositeFieldPath";
      if (!plain && patch_type(patch) != "CombineFromComposite") {
        throw Error(fmt::format("unsupported patch type {} for the connection secret", patch_type(patch)),
                    patch.place());
      }
      try {
        in_context("cannot apply connection secret patches", patch.place(),
                   [&] { apply(patch, observed_xr_, reference); });
      } catch (const Error&) {
        if (!plain || is_required(patch)) throw;
      }
    }
    return reference;
  }

  void compose_connection_secret(const Value& configured) {
    if (constexpr Release kFirstWithSecret{0, 10, 0}; pin_.predates(kFirstWithSecret)) {
      for (const Value& resource : request_.input["resources"].items()) {
        if (resource["connectionDetails"].empty()) continue;
        response_.findings.push_back(pin_.shortfall(kFirstWithSecret,
                                                    "makes no Secret of the `connectionDetails` of a Crossplane 2 XR",
                                                    resource["connectionDetails"].place()));
        break;
      }
      return;
    }
    const Value reference = connection_secret_reference(configured);
    Value secret =
        Value::map({{"apiVersion", "v1"}, {"kind", "Secret"}, {"type", "connection.crossplane.io/v1alpha1"}});
    for (const char* field : {"name", "namespace"}) set_metadata(secret, field, reference[field]);
    for (const auto& [name, bytes] : xr().connection_details) secret.edit("data").set(name, base64_encode(bytes));
    response_.desired.resources[doc::name_of(observed_xr_) + "-connection-secret"] = {.object = std::move(secret),
                                                                                      .ready = Ready::kTrue};
  }

  const Request& request_;
  const Pin& pin_;
  bool resources_mode_;
  PatchCoverage& coverage_;
  Response response_;
  Value observed_xr_;
  Value environment_;
  std::map<std::string, Value> bases_;
};

Response run_patch_and_transform(const Request& request, StepRun& run) {
  // It then stands in for Crossplane's own older engine, which saw whole numbers as integers and published connection
  // details itself.
  const bool resources_mode = is_resources_mode(run.input.composition);
  const Pin pin = resources_mode ? Pin() : run.step.pin;
  in_context("invalid Function input", {}, [&] { check_patch_input(request.input, pin); });
  PatchCoverage coverage(request.input, run.input.record_coverage ? &run.report.coverage : nullptr);
  return PatchRun(request, pin, resources_mode, coverage).run();
}

constexpr Release kPatchReleases[] = {{0, 3, 0}, {0, 4, 0}, {0, 5, 0}, {0, 6, 0},
                                      {0, 7, 0}, {0, 8, 2}, {0, 9, 3}, {0, 10, 8}};

}  // namespace

constinit const Builtin kPatchAndTransform{"function-patch-and-transform", "pt.fn.crossplane.io", kPatchReleases,
                                           run_patch_and_transform};

}  // namespace crosscheck::compose
