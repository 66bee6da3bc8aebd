#include "flux/shortcuts.h"

#include <algorithm>

#include "base/text.h"
#include "doc/object.h"

namespace crosscheck::flux {
namespace {

template <typename Range, typename Test>
bool any_in(const Range& range, const Test& test) {
  return std::any_of(range.begin(), range.end(), test);
}

bool has_key_beyond(const doc::Value& map, std::string_view keys) {
  return any_in(map.entries(), [&](const doc::Entry& entry) { return !has_substring(keys, ' ' + entry.key + ' '); });
}

// Whether we know all that the build holds, and it uses no key but the plainest and `more`.
bool is_plain(const Staged& staged, const std::string& more) {
  const std::string keys =
      " apiVersion kind metadata resources components namespace patches commonLabels labels commonAnnotations images "
      "replicas " +
      more;
  return !staged.unparsed && !any_in(staged.kustomizations, [&](const doc::Value& kustomization) {
    return has_key_beyond(kustomization, keys) || any_in(kustomization["patches"].items(), [](const doc::Value& patch) {
             return !patch.is_map() || has_key_beyond(patch, " patch path target ");
           });
  }) && !any_in(staged.patches, [](const Patch& patch) {
    return any_in(patch.body.items(), [](const doc::Value& operation) {
      return any_in(std::vector{"path", "from"}, [&](const char* end) {
        return operation.has(end) &&
               has_substring("  /metadata /metadata/name /kind /apiVersion ", ' ' + operation[end].str() + ' ');
      });
    });
  }) && !any_in(staged.documents, [](const doc::Value& document) {
    return doc::kind_of(document).empty() || document.has("items");
  });
}

// kustomize also knows such an object inside another.
bool holds_builtin_object(const doc::Value& value) {
  if (value.has("apiVersion") && value.has("kind")) {
    const std::string_view group = doc::group_of(doc::api_version_of(value));
    if (!has_substring(group, ".") || group.ends_with(".k8s.io")) return true;
  }
  return any_in(value.items(), holds_builtin_object) ||
         any_in(value.entries(), [](const doc::Entry& entry) { return holds_builtin_object(entry.value); });
}

}  // namespace

bool needs_builtin_schemas(const Staged& staged) {
  if (!is_plain(staged, "configMapGenerator secretGenerator generatorOptions namePrefix nameSuffix ")) return true;
  return any_in(staged.patches, [&](const Patch& patch) {
    if (holds_builtin_object(patch.body)) return true;
    if (patch.is_implied || patch.body.is_list()) return false;
    const std::string& kind = doc::kind_of(patch.target.is_null() ? patch.body : patch.target);
    return kind.empty() || any_in(kind, [](unsigned char c) { return std::isalnum(c) == 0; }) ||
           any_in(staged.documents, [&](const doc::Value& document) {
             return doc::kind_of(document) == kind && (!document.has("apiVersion") || holds_builtin_object(document));
           });
  });
}

bool can_share_a_run(const Staged& staged) {
  // A namespace is part of the name in what these refer to.
  const auto refers_across_namespaces = [](const doc::Value& document) {
    return doc::kind_of(document).ends_with("RoleBinding") || doc::kind_of(document).ends_with("WebhookConfiguration");
  };
  return is_plain(staged, "") && !staged.documents.empty() && !any_in(staged.documents, refers_across_namespaces) &&
         doc::kind_of(staged.kustomizations.back()) != "Component";
}

}  // namespace crosscheck::flux
