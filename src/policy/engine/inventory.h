#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "policy/engine/object.h"

namespace crosscheck::policy {

using Objects = std::vector<const Object*>;

/// The namespaces that a lookup searches. None stands for all.
using Namespaces = std::vector<std::string_view>;

/// The result of a lookup: some of an inventory's lists, not copied.
class Candidates {
 public:
  void add(const Objects* objects) {
    if (objects != nullptr) lists_.push_back(objects);
  }

  std::size_t size() const;
  bool empty() const { return lists_.empty(); }

  /// The earliest in the input that satisfies `predicate`, or null.
  template <typename Predicate>
  const Object* first(Predicate predicate) const {
    const Object* best = nullptr;
    for (const Objects* list : lists_) {
      const auto found = std::find_if(list->begin(), list->end(), [&](const Object* one) { return predicate(*one); });
      if (found != list->end() && (best == nullptr || (*found)->position < best->position)) best = *found;
    }
    return best;
  }

  template <typename Predicate>
  bool any(Predicate predicate) const {
    return first(predicate) != nullptr;
  }

  /// In the order of the input, each once.
  Objects all() const;

 private:
  std::vector<const Objects*> lists_;
};

/// The objects that may refer to one another, indexed so that no rule has to scan them all.
/// A `kind` is one of `Kinds`; `kWorkload` and `kAnyKind` are indexed too.
class Inventory {
 public:
  Inventory(Objects objects, Tool tool, bool quirks);

  const Objects& objects() const { return objects_; }
  /// The objects as one list, for CEL.
  const doc::Value& values() const { return values_; }

  Candidates of_kind(Kinds kind, const Namespaces& namespaces) const;
  Candidates named(Kinds kind, const Namespaces& namespaces, std::string_view name) const;
  /// By `group/Kind`, or `Kind` in the core group.
  Candidates of_group_kind(std::string_view group_kind, const Namespaces& namespaces) const;

  /// Includes all that have every label of `wanted`. A workload's labels are those of its pods.
  Candidates maybe_labelled(Kinds kind, const Namespaces& namespaces, const Node& wanted) const;
  /// Includes all the budgets or network policies that select pods with these labels.
  Candidates maybe_selecting(Kinds kind, const Namespaces& namespaces, const Node& labels) const;
  /// The budgets or network policies whose `matchLabels` has at least one of these labels.
  Candidates sharing_a_label(Kinds kind, const Namespaces& namespaces, const Node& labels) const;
  /// The workloads whose own selector may have every label of `wanted`.
  Candidates maybe_selected_by(const Namespaces& namespaces, const Node& wanted) const;
  /// The autoscalers and KEDA objects whose target has this name.
  Candidates scaling(const Namespaces& namespaces, std::string_view name) const;
  /// The objects that an upstream tool trips over: budgets and network policies with no `spec` or a bad selector,
  /// and workloads whose selector is more than a set of labels.
  Candidates irregular(Kinds kind, const Namespaces& namespaces) const;

 private:
  enum class Index : char { kKind, kName, kGroupKind, kLabel, kSelectorLabel, kAnchor, kTarget, kIrregular };
  struct Key {
    Index index;
    Kinds kind;
    std::string_view first;
    std::string_view second;

    std::string text() const;
  };
  struct Bucket {
    Objects everywhere;
    std::unordered_map<std::string_view, Objects> by_namespace;
  };

  void add(const Object& object, Kinds kinds);
  void add_selector(const Object& object, Kinds kind);
  void add_anchor(const Object& object, Kinds kind);
  void insert(const Key& key, const Object& object);
  void find(const Key& key, const Namespaces& namespaces, Candidates& found) const;
  Candidates find(const Key& key, const Namespaces& namespaces) const;
  Candidates rarest(Index index, Kinds kind, const Namespaces& namespaces, const Node& wanted) const;

  Objects objects_;
  doc::Value values_;
  std::unordered_map<std::string, Bucket> buckets_;
};

/// The `matchLabels` and `matchExpressions` with which a budget, network policy or controller picks its pods.
Node pod_selector_of(const Object& object, const Node& root);

/// Those `matchLabels`, or the plain map that older controllers have in their place.
Node selector_labels_of(const Object& object, const Node& root);

}  // namespace crosscheck::policy
