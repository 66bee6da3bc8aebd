#include "compose/composed.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/digest.h"
#include "base/text.h"
#include "compose/objects/duplicates.h"
#include "compose/objects/findings.h"
#include "compose/objects/go_values.h"
#include "compose/objects/metadata.h"
#include "doc/object.h"
#include "kube/names.h"

namespace crosscheck::compose {
namespace {

const report::Rule kDroppedMetadataRule(
    {.id = "render/dropped-metadata",
     .criterion = report::CriterionId::kRender,
     .meaning =
         "A label or annotation is not a string, so Crossplane drops all of that resource's labels or annotations.",
     .fix = "Quote the value, or convert it to a string."});
const report::Rule kMisspeltAnnotationRule(
    {.id = "render/misspelt-annotation",
     .criterion = report::CriterionId::kRender,
     .meaning = "An annotation is nearly one that function-kcl or function-go-templating reads, so it has no effect.",
     .fix = "Correct the spelling."});
const report::Rule kNotAnObjectRule({.id = "render/not-an-object",
                                     .criterion = report::CriterionId::kRender,
                                     .meaning = "A composed resource lacks an `apiVersion` or a `kind`.",
                                     .fix = "Add both, or leave it out of the output."});

using doc::Value;

void check_name(const std::string& key, const Value& object) {
  const std::string& name = doc::name_of(object);
  const bool is_rbac = doc::group_of(doc::api_version_of(object)) == "rbac.authorization.k8s.io";
  if (!kube::dns_subdomain_fault(is_rbac ? replace_all(name, ":", "") : name)) return;
  throw Error(fmt::format("cannot apply composed resource {} because it has an invalid name {}. Must be a valid RFC "
                          "1123 subdomain name.",
                          go_quote(key), go_quote(name)),
              object["metadata"]["name"].place(), "use only lower-case letters, digits, `-` and `.`");
}

void add_controller(Value& object, const Value& xr) {
  const std::string& uid = xr["metadata"]["uid"].str();
  if (const Value& other = controller_of(object); other.is_map() && other["uid"].str() != uid) {
    throw Error(fmt::format("{} is already controlled by {} {} (UID {})", doc::name_of(object), other["kind"].str(),
                            other["name"].str(), other["uid"].str()),
                // The reference may be a copy of the XR's own, which no code of this composition wrote.
                other.place() == controller_of(xr).place() ? object.origin() : other.place(),
                "do not copy the XR's metadata; with function-kcl, use `target: Default` to write its status");
  }
  Value reference = placed_at(Value::map({{"apiVersion", doc::api_version_of(xr)},
                                          {"kind", doc::kind_of(xr)},
                                          {"name", doc::name_of(xr)},
                                          {"uid", uid},
                                          {"controller", true},
                                          {"blockOwnerDeletion", true}}),
                              object.origin());
  Value& owners = object.edit("metadata").edit("ownerReferences");
  for (Value& owner : owners.mutable_items()) {
    if (owner["uid"].str() != uid) continue;
    owner = std::move(reference);
    return;
  }
  owners.push_back(std::move(reference));
}

void add_claim_labels(Value& object, const Value& xr, Release crossplane) {
  std::string_view name = label_of(xr, kClaimNameLabel);
  std::string_view claim_namespace = label_of(xr, kClaimNamespaceLabel);
  if (crossplane < Release{2, 0, 0}) {
    name = xr["spec"]["claimRef"]["name"].str();
    claim_namespace = xr["spec"]["claimRef"]["namespace"].str();
  } else if (crossplane < Release{2, 2, 0}) {
    return;
  }
  if (name.empty() || claim_namespace.empty()) return;
  add_to_metadata(object, "labels", kClaimNameLabel, name);
  add_to_metadata(object, "labels", kClaimNamespaceLabel, claim_namespace);
}

void add_crossplane_metadata(Value& object, const std::string& key, const Value& xr, Release crossplane) {
  const std::string& root = label_of(xr, kCompositeLabel);
  const std::string& prefix = root.empty() || crossplane < Release{2, 2, 0} ? doc::name_of(xr) : root;
  const bool nameless = doc::name_of(object).empty() && object["metadata"]["generateName"].str().empty();
  if (nameless || crossplane < Release{2, 0, 0}) set_metadata(object, "generateName", prefix + "-");
  if (!doc::namespace_of(xr).empty() && crossplane >= Release{2, 1, 0}) {
    set_metadata(object, "namespace", doc::namespace_of(xr));
  }
  if (!key.empty() || !runs_reconciler(crossplane))
    add_to_metadata(object, "annotations", kResourceNameAnnotation, key);
  add_to_metadata(object, "labels", kCompositeLabel, prefix);
  add_claim_labels(object, xr, crossplane);
  add_controller(object, xr);
  if (!runs_reconciler(crossplane)) return;
  if (doc::name_of(object).empty()) {
    set_metadata(object, "name",
                 child_name(object["metadata"]["generateName"].str(), xr["metadata"]["uid"].str(), key));
  }
}

/// The function's annotation of which `key` has one half right and the other nearly; or empty.
std::string annotation_meant_by(std::string_view key) {
  const std::size_t slash = key.find('/');
  if (slash == std::string_view::npos) return {};
  const std::string_view prefix = key.substr(0, slash);
  const std::string_view name = key.substr(slash + 1);
  for (const std::string_view known :
       {kKclReadyAnnotation, kKclNameAnnotation, kTemplateReadyAnnotation, kTemplateNameAnnotation}) {
    const std::string_view known_prefix = known.substr(0, known.find('/'));
    const std::string_view known_name = known.substr(known.find('/') + 1);
    if (key != known && ((prefix == known_prefix && closest_match(name, {std::string(known_name)})) ||
                         (name == known_name && closest_match(prefix, {std::string(known_prefix)}))))
      return std::string(known);
  }
  return {};
}

std::string advice_on_non_string(std::string_view map_name, const doc::Entry& entry) {
  if (!entry.value.is_map() || entry.value.empty()) return "quote the value, or convert it to a string";
  std::string key = entry.key;
  for (const Value* inner = &entry.value; inner->is_map() && !inner->empty(); inner = &inner->entries()[0].value)
    key.append(".").append(inner->entries()[0].key);
  return fmt::format(
      "if the key is `{0}`, its dots need brackets in a field path, `metadata.{1}[{0}]`, and quotes in KCL", key,
      map_name);
}

/// Faults that `crossplane render` passes over in silence.
void report_silent_faults(const std::string& key, const Value& object, report::Findings& findings) {
  if (doc::api_version_of(object).empty() || doc::kind_of(object).empty()) {
    findings.push_back(make_finding(kNotAnObjectRule, report::Severity::kError,
                                    fmt::format("composed resource `{}` lacks an apiVersion or a kind", key),
                                    object.place(), "a cluster refuses it; add both, or leave it out of the output"));
  }
  for (const char* map_name : {"labels", "annotations"}) {
    const doc::Entry* entry = first_non_string(object["metadata"][map_name]);
    if (entry == nullptr) continue;
    // Alone it is only ignored. Sound entries beside it are lost, and taken off a resource that has them.
    const auto& entries = object["metadata"][map_name].entries();
    const bool loses_others =
        std::any_of(entries.begin(), entries.end(), [](const doc::Entry& other) { return other.value.is_string(); });
    findings.push_back(make_finding(
        kDroppedMetadataRule, loses_others ? report::Severity::kError : report::Severity::kWarning,
        fmt::format("`{}` is not a string, so Crossplane drops all of the resource's {}", entry->key, map_name),
        entry->value.place(), advice_on_non_string(map_name, *entry)));
  }
  for (const auto& [name, value] : doc::annotations_of(object).entries()) {
    const std::string meant = annotation_meant_by(name);
    if (meant.empty()) continue;
    findings.push_back(make_finding(kMisspeltAnnotationRule, report::Severity::kWarning,
                                    fmt::format("no function reads the annotation `{}`", name), value.place(),
                                    fmt::format("did you mean `{}`?", meant)));
  }
}

void report_duplicate_objects(RenderResult& result) {
  std::map<std::string, const Value*> seen;
  for (const ComposedResource& resource : result.resources) {
    const Value& object = resource.object;
    if (doc::name_of(object).empty()) continue;
    const auto [entry, is_new] =
        seen.try_emplace(fmt::format("{} {} {} {}", doc::group_of(doc::api_version_of(object)), doc::kind_of(object),
                                     doc::namespace_of(object), doc::name_of(object)),
                         &object);
    if (is_new) continue;
    const Origin a = entry->second->place();
    const Origin b = object.place();
    const bool in_order = a.file != b.file || a.offset <= b.offset;
    result.findings.push_back(in_order ? duplicate_object(*entry->second, object)
                                       : duplicate_object(object, *entry->second));
  }
}

}  // namespace

std::string child_name(std::string prefix, std::string_view owner_uid, std::string_view key) {
  constexpr std::size_t kHashLength = 12;
  constexpr std::size_t kMaxPrefixLength = 63 - kHashLength;
  if (!prefix.empty() && !prefix.ends_with('-')) prefix += '-';
  if (prefix.size() > kMaxPrefixLength) {
    prefix.resize(kMaxPrefixLength);
    prefix.back() = '-';
  }
  return prefix + hex_digest(Digest::kSha256, fmt::format("{}{}", owner_uid, key)).substr(0, kHashLength);
}

std::vector<Result> finish_composed(const State& desired, const Observation& seen, const RenderInput& input,
                                    RenderResult& result) {
  const Value& xr = seen.state.composite.object;
  std::vector<Result> warnings;
  for (ComposedResource& resource : result.resources) {
    Value& object = resource.object = desired.resources.at(resource.key).object;
    const std::size_t first_fault = result.findings.size();
    report_silent_faults(resource.key, object, result.findings);
    if (const auto observed = seen.state.resources.find(resource.key); observed != seen.state.resources.end()) {
      for (const char* field : {"namespace", "name", "generateName"}) {
        set_metadata(object, field, observed->second.object["metadata"][field]);
      }
    }
    const std::string& wanted = doc::namespace_of(object);
    if (!wanted.empty() && !doc::namespace_of(xr).empty() && wanted != doc::namespace_of(xr)) {
      warnings.push_back(
          {.severity = Result::Severity::kWarning,
           .message = fmt::format("cannot create composed resource {} in namespace {}, using XR namespace {} instead",
                                  go_quote(resource.key), go_quote(wanted), go_quote(doc::namespace_of(xr))),
           .reason = "NamespaceOverridden",
           .origin = object["metadata"]["namespace"].place()});
    }
    add_crossplane_metadata(object, resource.key, xr, input.crossplane);
    // Only now has it the name that it has in later reconciles, which find the same fault.
    for (std::size_t i = first_fault; i < result.findings.size(); ++i) {
      if (result.findings[i].is(kDroppedMetadataRule)) result.findings[i].object = report::ObjectRef::of(object);
    }
    const bool awaits_variable = !input.imitate_cli && has_substring(doc::name_of(object), "${");
    if (runs_reconciler(input.crossplane) && !awaits_variable) check_name(resource.key, object);
  }
  report_duplicate_objects(result);
  return warnings;
}

}  // namespace crosscheck::compose
