#include "inspect/inspect.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "base/text.h"
#include "compose/objects/metadata.h"
#include "compose/render.h"
#include "doc/object.h"

namespace crosscheck::inspect {
namespace {

const std::string& composition_key_of(const doc::Value& object) {
  const doc::Value& annotations = doc::annotations_of(object);
  const std::string& rendered = annotations[compose::kResourceNameAnnotation].str();
  return rendered.empty() ? annotations[compose::kKclNameAnnotation].str() : rendered;
}

// As `Kind/namespace/name`; empty for an object that no composite owns.
std::string owner_of(const doc::Value& object) {
  for (const doc::Value& owner : object["metadata"]["ownerReferences"].items()) {
    if (owner["controller"].as_bool()) {
      return fmt::format("{}/{}/{}", owner["kind"].str(), doc::namespace_of(object), owner["name"].str());
    }
  }
  return {};
}

// A render keeps readiness only in the XR's condition, whose message names three resources at most.
void read_readiness_from_owner(const doc::Value& condition, ObjectReadiness& row) {
  constexpr std::string_view kPrefix = "Unready resources: ";
  const std::string& message = condition["message"].str();
  if (condition["status"].str() == "True") {
    row.ready = "True";
    row.evidence = "its composite is ready";
  } else if (message.starts_with(kPrefix)) {
    const std::string listed = ", " + replace_all(message.substr(kPrefix.size()), ", and ", ", ") + ", ";
    if (has_substring(listed, ", " + row.key + ", ")) {
      row.ready = "False";
      row.evidence = "its composite lists it as unready";
    } else if (!message.ends_with(" more")) {
      row.ready = "True";
      row.evidence = "its composite does not list it as unready";
    } else {
      row.evidence = "its composite's list of unready resources is cut short";
    }
  }
}

}  // namespace

std::vector<doc::Value> rendered_objects(const std::vector<doc::Value>& documents) {
  std::vector<doc::Value> objects;
  for (const doc::Value& document : documents) {
    if (doc::kind_of(document).empty() && document["items"].is_list()) {
      objects.insert(objects.end(), document["items"].items().begin(), document["items"].items().end());
    } else if (doc::group_of(doc::api_version_of(document)) != "render.crossplane.io") {
      objects.push_back(document);
    }
  }
  for (const doc::Value& object : objects) {
    if (doc::kind_of(object).empty()) throw Error("this is not a Kubernetes object: it has no `kind`", object.place());
  }
  return objects;
}

std::vector<doc::Value> select_objects(const std::vector<doc::Value>& objects, const std::vector<std::string>& kinds,
                                       const std::vector<std::string>& names) {
  std::vector<doc::Value> selected;
  for (const doc::Value& object : objects) {
    const report::ObjectRef ref = report::ObjectRef::of(object);
    const auto is_its_kind = [&](const std::string& kind) { return equal_ignoring_case(kind, ref.kind); };
    const auto is_its_name = [&](const std::string& name) {
      return matches_wildcard(name, ref.name) || matches_wildcard(name, composition_key_of(object));
    };
    if ((kinds.empty() || std::any_of(kinds.begin(), kinds.end(), is_its_kind)) &&
        (names.empty() || std::any_of(names.begin(), names.end(), is_its_name))) {
      selected.push_back(object);
    }
  }
  return selected;
}

std::map<std::string, int> count_by_kind(const std::vector<doc::Value>& objects) {
  std::map<std::string, int> counts;
  for (const doc::Value& object : objects) ++counts[doc::kind_of(object)];
  return counts;
}

std::vector<ObjectReadiness> list_readiness(const std::vector<doc::Value>& objects,
                                            const std::vector<doc::Value>& all) {
  std::unordered_map<std::string, const doc::Value*> conditions;
  for (const doc::Value& object : all) {
    const std::string id =
        fmt::format("{}/{}/{}", doc::kind_of(object), doc::namespace_of(object), doc::name_of(object));
    conditions[id] = &doc::condition_of(object, "Ready");
  }
  std::vector<ObjectReadiness> rows;
  for (const doc::Value& object : objects) {
    ObjectReadiness row{report::ObjectRef::of(object), composition_key_of(object), "Unknown", "nothing here says"};
    const std::string& mark = doc::annotations_of(object)[compose::kKclReadyAnnotation].str();
    if (const doc::Value& own = doc::condition_of(object, "Ready"); own["status"].is_string()) {
      row.ready = own["status"].str();
      row.evidence = "its Ready condition";
    } else if (mark == "True" || mark == "False") {
      row.ready = mark;
      row.evidence = "annotation krm.kcl.dev/ready";
    } else if (const auto owner = conditions.find(owner_of(object)); owner != conditions.end()) {
      read_readiness_from_owner(*owner->second, row);
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

report::Findings find_duplicate_objects(const std::vector<doc::Value>& objects) {
  report::Findings findings;
  std::unordered_map<std::string, const doc::Value*> seen;
  const auto is_repeated = [&](const doc::Value& object, const std::string& identity, const report::Rule& rule,
                               const std::string& message) {
    const auto [first, is_new] = seen.try_emplace(std::string(rule.page().id) + identity, &object);
    if (is_new) return false;
    findings.push_back({.rules = {rule},
                        .message = message,
                        .origin = object.place(),
                        .related = {{first->second->place(), "the first one"}},
                        .object = report::ObjectRef::of(object)});
    return true;
  };
  for (const doc::Value& object : objects) {
    const report::ObjectRef ref = report::ObjectRef::of(object);
    const std::string identity =
        fmt::format("\n{}\n{}\n{}\n{}", doc::group_of(ref.api_version), ref.kind, ref.namespace_name, ref.name);
    if (!doc::name_of(object).empty() &&
        is_repeated(object, identity, compose::kDuplicateObjectRule, fmt::format("{} appears twice", ref.label()))) {
      continue;
    }
    if (const std::string& key = composition_key_of(object); !key.empty()) {
      is_repeated(object, fmt::format("\n{}\n{}", owner_of(object), key), compose::kDuplicateKeyRule,
                  fmt::format("two resources have the composition key `{}`", key));
    }
  }
  return findings;
}

}  // namespace crosscheck::inspect
