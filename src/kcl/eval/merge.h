#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "kcl/eval/heap.h"
#include "kcl/eval/value.h"

namespace crosscheck::kcl::eval {

/// Runs a schema's body again, so that attributes which depend on merged ones follow them.
class InstanceRebuilder {
 public:
  /// A new instance, configured with the attributes of `instance` that `configured` names.
  virtual Value rebuild(Value instance, std::span<const Key> configured) = 0;

 protected:
  ~InstanceRebuilder() = default;
};

struct MergeRules {
  /// Whether two different scalars under one `:` key are an error, rather than the later winning.
  bool conflicts_fail = true;
  /// When null, merged instances keep their attributes as merged.
  InstanceRebuilder* rebuilder = nullptr;
};

/// KCL's union: the `|` operator, and what each entry of a config does to the entries before it.
/// Targets change in place, and so does everything that shares a list or dict with them.
class Merger {
 public:
  Merger(Heap& heap, MergeRules rules) : heap_(heap), rules_(rules), limit_(heap) {}

  /// `left | right`. `left` is copied first.
  Value either(Value left, Value right);
  /// Applies one entry by its operator.
  void merge_entry(Dict& target, const Entry& delta);
  /// Applies every entry of `delta`.
  void merge_entries(Dict& target, const Dict& delta);

 private:
  Value merge(Value target, Value delta);
  void merge_lists(List& target, const List& delta);
  Value merge_instance(Value target, Value delta);
  void unite_entry(Dict& target, Entry& existing, const Entry& delta);
  void apply_at_index(Value list, const Entry& delta);
  void insert_items(Entry& existing, const Entry& delta);
  void require_agreement(Value existing, Origin where, const Entry& delta);

  Heap& heap_;
  MergeRules rules_;
  WalkLimit limit_;
  int depth_ = 0;
};

/// A short spelling for messages: numbers in full, `[...]`, `{...}`, and no text, which may be a secret.
std::string sketch(Value value);

}  // namespace crosscheck::kcl::eval
