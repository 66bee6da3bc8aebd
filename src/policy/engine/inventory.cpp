#include "policy/engine/inventory.h"

#include <bit>

#include "doc/object.h"
#include "policy/engine/labels.h"

namespace crosscheck::policy {
namespace {

constexpr Kinds kSelectsPods = kDisruptionBudget | kNetworkPolicy;

bool is_set_based(const Node& selector) { return selector["matchExpressions"].size() > 0; }

}  // namespace

std::size_t Candidates::size() const {
  std::size_t total = 0;
  for (const Objects* list : lists_) total += list->size();
  return total;
}

Objects Candidates::all() const {
  Objects objects;
  for (const Objects* list : lists_) objects.insert(objects.end(), list->begin(), list->end());
  std::sort(objects.begin(), objects.end(), [](const Object* a, const Object* b) { return a->position < b->position; });
  objects.erase(std::unique(objects.begin(), objects.end()), objects.end());
  return objects;
}

Node pod_selector_of(const Object& object, const Node& root) {
  if (object.match.by_name == kNetworkPolicy) return root.at("spec.podSelector");
  return root.at(object.match.by_name == kCronJob ? "spec.jobTemplate.spec.selector" : "spec.selector");
}

Node selector_labels_of(const Object& object, const Node& root) {
  const Node selector = pod_selector_of(object, root);
  return (object.match.by_name & (kDeploymentConfig | kReplicationController)) != 0 ? selector
                                                                                    : selector["matchLabels"];
}

std::string Inventory::Key::text() const {
  std::string text{static_cast<char>(index), static_cast<char>(std::countr_zero(kind))};
  return text.append(first).append(1, '\0').append(second);
}

Inventory::Inventory(Objects objects, Tool tool, bool quirks) : objects_(std::move(objects)) {
  const auto kinds_of = [&](const Object& object) {
    // Polaris picks the objects to check by kind alone, but looks others up by group too.
    if (!quirks || tool != Tool::kPolaris) return object.kinds_for(tool);
    const std::string_view group = doc::group_of(object.api_version);
    return group == "extensions" || object.api_version.empty() ? Kinds{0} : object.match.by_group;
  };
  doc::List values;
  for (const Object* object : objects_) {
    add(*object, kinds_of(*object));
    values.push_back(object->root.value());
  }
  values_ = doc::Value::list(std::move(values));
  for (const Object* object : objects_) {
    if (const Kinds kind = kinds_of(*object) & kSelectsPods; kind != 0) add_anchor(*object, kind);
  }
}

void Inventory::add(const Object& object, Kinds kinds) {
  insert({Index::kGroupKind, 0, doc::group_of(object.api_version), object.kind}, object);
  for (const Kinds kind : {kinds & object.match.by_name, kinds & kWorkload, kinds & kAnyKind}) {
    if (kind == 0) continue;
    insert({Index::kKind, kind}, object);
    insert({Index::kName, kind, object.name}, object);
    if ((kind & (kWorkload | kService | kClusterRole | kEndpointSlice)) != 0) {
      const Node metadata = kind == kWorkload ? object.workload.metadata : object.root["metadata"];
      for (const Node label : metadata["labels"].entries()) {
        insert({Index::kLabel, kind, label.key(), label.text()}, object);
      }
    }
    if ((kind & (kWorkload | kSelectsPods)) != 0) add_selector(object, kind);
    if ((kind & (kAutoscaler | kScaledObject)) != 0) {
      insert({Index::kTarget, 0, object.root.at("spec.scaleTargetRef.name").text()}, object);
    }
  }
}

void Inventory::add_selector(const Object& object, Kinds kind) {
  for (const Node label : selector_labels_of(object, object.root).entries()) {
    insert({Index::kSelectorLabel, kind, label.key(), label.text()}, object);
  }
  const Node selector = pod_selector_of(object, object.root);
  if (!is_valid_selector(selector) || (kind == kWorkload ? is_set_based(selector) : !object.root["spec"].exists())) {
    insert({Index::kIrregular, kind}, object);
  }
}

// A selector is filed under the one of its labels that fewest others use, so that a label which
// every pod has does not make every selector a candidate.
void Inventory::add_anchor(const Object& object, Kinds kind) {
  Key anchor{Index::kAnchor, kind};
  std::size_t fewest = objects_.size() + 1;
  for (const Node label : selector_labels_of(object, object.root).entries()) {
    const std::size_t users = find({Index::kSelectorLabel, kind, label.key(), label.text()}, {}).size();
    if (users >= fewest) continue;
    fewest = users;
    anchor = {Index::kAnchor, kind, label.key(), label.text()};
  }
  insert(anchor, object);
}

void Inventory::insert(const Key& key, const Object& object) {
  Bucket& bucket = buckets_[key.text()];
  bucket.everywhere.push_back(&object);
  bucket.by_namespace[object.namespace_name].push_back(&object);
}

void Inventory::find(const Key& key, const Namespaces& namespaces, Candidates& found) const {
  const auto bucket = buckets_.find(key.text());
  if (bucket == buckets_.end()) return;
  if (namespaces.empty()) found.add(&bucket->second.everywhere);
  for (const std::string_view name : namespaces) {
    const auto list = bucket->second.by_namespace.find(name);
    if (list != bucket->second.by_namespace.end()) found.add(&list->second);
  }
}

Candidates Inventory::find(const Key& key, const Namespaces& namespaces) const {
  Candidates found;
  find(key, namespaces, found);
  return found;
}

Candidates Inventory::rarest(Index index, Kinds kind, const Namespaces& namespaces, const Node& wanted) const {
  Candidates fewest = of_kind(kind, namespaces);
  for (const doc::Entry& label : wanted.value().entries()) {
    Candidates found = find({index, kind, label.key, label.value.str()}, namespaces);
    if (found.size() < fewest.size()) fewest = std::move(found);
  }
  return fewest;
}

Candidates Inventory::of_kind(Kinds kind, const Namespaces& namespaces) const {
  return find({Index::kKind, kind}, namespaces);
}

Candidates Inventory::named(Kinds kind, const Namespaces& namespaces, std::string_view name) const {
  return find({Index::kName, kind, name}, namespaces);
}

Candidates Inventory::of_group_kind(std::string_view group_kind, const Namespaces& namespaces) const {
  // `group/Kind` splits as `group/version` does.
  return find({Index::kGroupKind, 0, doc::group_of(group_kind), doc::version_of(group_kind)}, namespaces);
}

Candidates Inventory::maybe_labelled(Kinds kind, const Namespaces& namespaces, const Node& wanted) const {
  return rarest(Index::kLabel, kind, namespaces, wanted);
}

Candidates Inventory::maybe_selected_by(const Namespaces& namespaces, const Node& wanted) const {
  return rarest(Index::kSelectorLabel, kWorkload, namespaces, wanted);
}

Candidates Inventory::maybe_selecting(Kinds kind, const Namespaces& namespaces, const Node& labels) const {
  Candidates found = find({Index::kAnchor, kind}, namespaces);
  for (const doc::Entry& label : labels.value().entries()) {
    find({Index::kAnchor, kind, label.key, label.value.str()}, namespaces, found);
  }
  return found;
}

Candidates Inventory::sharing_a_label(Kinds kind, const Namespaces& namespaces, const Node& labels) const {
  Candidates found;
  for (const doc::Entry& label : labels.value().entries()) {
    find({Index::kSelectorLabel, kind, label.key, label.value.str()}, namespaces, found);
  }
  return found;
}

Candidates Inventory::scaling(const Namespaces& namespaces, std::string_view name) const {
  return find({Index::kTarget, 0, name}, namespaces);
}

Candidates Inventory::irregular(Kinds kind, const Namespaces& namespaces) const {
  return find({Index::kIrregular, kind}, namespaces);
}

}  // namespace crosscheck::policy
