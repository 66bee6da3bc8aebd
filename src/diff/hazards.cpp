#include "diff/hazards.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "diff/server_defaults.h"
#include "doc/json.h"
#include "doc/object.h"
#include "doc/path.h"

namespace crosscheck::diff {
namespace {

const report::Rule kRenamedObjectRule(
    {.id = "diff/renamed-object",
     .meaning = "The name or namespace of a composed resource changes, but an existing resource keeps its own.",
     .fix = "Keep the old name, or make sure that nothing refers to the new one."});
const report::Rule kDefaultClassRule(
    {.id = "diff/default-storage-class",
     .meaning = "A claim that named no storage class now names one, which must be the default that it was given.",
     .fix = "Name the class that the existing claim has."});

using report::Severity;

struct KindFields {
  std::string_view group;
  std::string_view kind;
  std::string_view paths = {};  ///< Separated by spaces.
};

// The API server enforces these in code, so no schema states them.
constexpr KindFields kImmutableFields[] = {
    {"apps", "Deployment", "spec.selector"},
    {"apps", "DaemonSet", "spec.selector"},
    {"apps", "ReplicaSet", "spec.selector"},
    {"apps", "StatefulSet", "spec.selector spec.serviceName spec.volumeClaimTemplates spec.podManagementPolicy"},
    {"batch", "Job", "spec.selector spec.template spec.completionMode"},
    {"", "PersistentVolumeClaim", "spec.accessModes spec.storageClassName spec.volumeMode spec.selector"},
    {"", "Secret", "type"},
    {"rbac.authorization.k8s.io", "RoleBinding", "roleRef"},
    {"rbac.authorization.k8s.io", "ClusterRoleBinding", "roleRef"},
    {"storage.k8s.io", "StorageClass", "provisioner parameters reclaimPolicy volumeBindingMode"},
};

constexpr KindFields kKindsWithData[] = {
    {"", "PersistentVolumeClaim"},
    {"", "PersistentVolume"},
    {"", "Namespace"},
    {"apps", "StatefulSet"},
    {"apiextensions.k8s.io", "CustomResourceDefinition"},
    {"apiextensions.crossplane.io", "CompositeResourceDefinition"},
    {"pkg.crossplane.io", "Configuration"},
    {"pkg.crossplane.io", "Provider"},
    {"postgresql.cnpg.io", "Cluster"},
    {"helm.toolkit.fluxcd.io", "HelmRelease"},
};

bool is_managed(const doc::Value& object) { return object["spec"].has("forProvider"); }

// An explicit `Delete` among the management policies wins over `deletionPolicy: Orphan`.
bool policy_deletes(const doc::Value& object) {
  const doc::Value& policies = object["spec"]["managementPolicies"];
  const auto allows = [&](const char* action) {
    return std::find(policies.items().begin(), policies.items().end(), doc::Value(action)) != policies.items().end();
  };
  return allows("Delete") || ((policies.is_null() || allows("*")) && object["spec"]["deletionPolicy"] != "Orphan");
}

report::Finding about(const doc::Value& object, const doc::Path& path, report::Finding finding) {
  finding.object = report::ObjectRef::of(object);
  finding.path = doc::to_string(path);
  finding.origin = doc::nearest_at(object, path).place();
  return finding;
}

std::string shown_or_unset(const doc::Value& value, const secrets::Mask& mask) {
  return value.is_null() ? "unset" : fmt::format("`{}`", doc::to_text(mask.apply(value)));
}

std::vector<std::string_view> immutable_paths(const doc::Value& object) {
  std::vector<std::string_view> paths;
  for (const KindFields& entry : kImmutableFields) {
    if (doc::is_kind(object, entry.group, entry.kind)) paths = split(entry.paths, ' ');
  }
  if (object["immutable"].as_bool() && doc::api_version_of(object) == "v1")
    paths.insert(paths.end(), {"data", "stringData", "binaryData", "immutable"});
  return paths;
}

void add_immutable_fields(const doc::Value& before, const doc::Value& after, report::Findings& findings) {
  for (const std::string_view name : immutable_paths(before)) {
    const doc::Path path = doc::parse_path(name);
    const auto stored_in = [&](const doc::Value& object) {
      const doc::Value* value = doc::find_at(object, path);
      return value == nullptr ? doc::Value() : without_server_defaults(*value, std::string(name));
    };
    const doc::Value was = stored_in(before);
    const doc::Value now = stored_in(after);
    // Empty parameters are not stored, so they may go. An update that adds them is refused.
    if (was == now || (name == "parameters" && was.empty() && now.is_null())) continue;
    if (name == "spec.storageClassName" && was.is_null()) {
      findings.push_back(about(after, path,
                               diff_finding(kDefaultClassRule, Severity::kWarning,
                                            "`spec.storageClassName` was unset and is immutable: the update is refused "
                                            "if the cluster gave the claim another class by default",
                                            {}, "name the class that the existing claim has")));
      continue;
    }
    findings.push_back(about(after, path,
                             diff_finding(kImmutableRule, Severity::kError,
                                          fmt::format("`{}` changes, but is immutable: the update is refused until the "
                                                      "object is deleted",
                                                      name),
                                          {})));
  }
}

}  // namespace

report::Findings removal_hazards(const std::string& how, const doc::Value& object) {
  std::string message;
  std::string fix;
  if (is_managed(object) && policy_deletes(object)) {
    message = how + ", and its policy deletes the external resource";
    fix = "to keep it, first release a change that takes `Delete` out of its `managementPolicies`";
  } else if (std::any_of(std::begin(kKindsWithData), std::end(kKindsWithData),
                         [&](const KindFields& entry) { return doc::is_kind(object, entry.group, entry.kind); })) {
    message = how + ", so it is deleted with what it holds";
  } else {
    return {};
  }
  return {about(object, {}, diff_finding(kDeletionRule, Severity::kError, message, {}, fix))};
}

report::Finding renamed_key_hazard(const std::string& old_key, const doc::Value& before, const std::string& new_key,
                                   const doc::Value& after) {
  const bool orphans = is_managed(before) && !policy_deletes(before);
  report::Finding finding = diff_finding(
      kRenamedKeyRule, orphans ? Severity::kWarning : Severity::kError,
      fmt::format("the composition key `{}` becomes `{}`, so Crossplane deletes the resource and creates another{}",
                  old_key, new_key, orphans ? "; its policy leaves the external resource behind" : ""),
      after.place(), fmt::format("keep the key `{}`", old_key));
  finding.object = report::ObjectRef::of(before);
  return finding;
}

report::Findings update_hazards(const doc::Value& before, const doc::Value& after, const schema::Catalog& catalog,
                                schema::CheckOptions options, const secrets::Mask& mask) {
  constexpr const char* kExternalName = "crossplane.io/external-name";
  report::Findings findings;
  const doc::Value& was = doc::annotations_of(before)[kExternalName];
  const doc::Value& is = doc::annotations_of(after)[kExternalName];
  if (was != is) {
    findings.push_back(about(after, {"metadata", "annotations", kExternalName},
                             diff_finding(kExternalNameRule, Severity::kError,
                                          fmt::format("the external name was {} and is {}, so it may stand for another "
                                                      "external resource and abandon its own",
                                                      shown_or_unset(was, mask), shown_or_unset(is, mask)),
                                          {})));
  }
  if (doc::name_of(before) != doc::name_of(after) || doc::namespace_of(before) != doc::namespace_of(after)) {
    findings.push_back(about(after, {"metadata", doc::name_of(before) != doc::name_of(after) ? "name" : "namespace"},
                             diff_finding(kRenamedObjectRule, Severity::kWarning,
                                          "its name or namespace changes under the same key: an existing resource "
                                          "keeps the old one, so references to the new one will not find it",
                                          {})));
  }
  add_immutable_fields(before, after, findings);
  const schema::Verdict as_new = catalog.check(after, options);
  options.old = &before;
  for (report::Finding& refusal : new_errors(catalog.check(after, options), as_new)) {
    report::Finding& finding = findings.emplace_back(diff_finding(
        kImmutableRule, Severity::kError, "the update is refused: " + mask.scrub(refusal.message), refusal.origin));
    finding.object = refusal.object;
    finding.path = std::move(refusal.path);
  }
  return findings;
}

report::Findings new_errors(const schema::Verdict& verdict, const schema::Verdict& known) {
  report::Findings errors = verdict.findings;
  std::erase_if(errors, [&](const report::Finding& error) {
    return !report::is_failure(error) ||
           std::any_of(known.findings.begin(), known.findings.end(), [&](const report::Finding& other) {
             return other.path == error.path && other.rule() == error.rule() && other.message == error.message;
           });
  });
  return errors;
}

}  // namespace crosscheck::diff
