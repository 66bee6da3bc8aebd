#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "policy/engine/inventory.h"
#include "policy/engine/object.h"
#include "schema/violation.h"

namespace crosscheck::policy {

/// The concern of a fault that only says that a rule could not be evaluated.
inline constexpr std::string_view kUncheckedConcern = "unchecked";

/// What a check objects to.
struct Fault {
  Node field;
  std::string message;
  /// Set when the fault is not the one that the rule's own concern describes.
  std::string_view concern;
  std::string fix;
  std::vector<Related> related;

  /// Files it under another concern, whose advice applies unless `advice` is given.
  Fault& as(std::string_view other_concern, std::string_view advice = {});
  /// Shows a field of another object beside it.
  Fault& see(const Node& other_field, std::string note);
};

/// The parts of an object at every depth, which is where Datree looks.
struct Nested {
  struct Spec {
    Node node;      ///< The value of a key named `spec`.
    bool standard;  ///< The map that holds it has no `kind`, or that of a standard workload.
    bool in_job;
  };
  std::vector<Node> maps;
  std::vector<Spec> specs;
  std::vector<Node> strings;  ///< Those long enough to hold a credential, outside any Secret.
};

/// What a check sees of one object, and where it reports.
class Context {
 public:
  Context(const Object& subject, Trail& trail, bool upstream_quirks);

  const Object& object;
  const bool quirks;
  const Node root;

  // The engine sets these for each call of a check.
  Tool tool = Tool::kCustom;
  const Inventory* inventory = nullptr;
  Workload workload;
  Node pod;        ///< The pod spec being checked, or the one that holds the container.
  Node container;  ///< Absent unless a container is being checked.
  bool in_job = false;
  std::vector<Fault> faults;
  /// A check clears this to say that it has no verdict on what it was given.
  bool applies = true;

  /// Whether the object is one of these kinds, as far as the rule's tool can tell.
  bool is(Kinds kinds) const { return (object.kinds_for(tool) & kinds) != 0; }
  Node pod_labels() const { return workload.metadata["labels"]; }
  /// The namespaces in which the object finds what it refers to.
  Namespaces namespaces() const;
  const Nested& nested();

  /// Reports a field. When a container is being checked, the message continues `container "name" `.
  template <typename... Args>
  Fault& fail(const Node& field, fmt::format_string<Args...> message, Args&&... args) {
    return add_fault(field, fmt::vformat(message, fmt::make_format_args(args...)));
  }

  /// Reports each violation of a schema at its field below `part`.
  void fail_each(const Node& part, const schema::Violations& violations);

  // Datree's rules are JSON Schemas over the raw document. To them a null is a value like any other, and
  // nothing is required of what is not a map. These read a field that way if `is_raw`, else as Kubernetes does.
  bool is_raw() const { return quirks && tool == Tool::kDatree; }
  bool has(const Node& field) const { return is_raw() ? field.exists() : field.is_set(); }
  bool lacks(const Node& field) const { return !has(field) && !is_excused(field); }
  /// Whether a field that must be written out as `wanted` is not.
  bool is_not(const Node& field, bool wanted) const { return !field.is(wanted) && !is_excused(field); }
  bool is_excused(const Node& field) const { return is_raw() && field.is_blocked(); }
  /// Whether a key that must not be there is. A schema that forbids a key also rejects what is not a map.
  bool has_forbidden(const Node& parent, std::string_view key) const;
  /// The items of a list. If `is_raw`, anything else in its place is a fault.
  Children list(const Node& field);

 private:
  Fault& add_fault(const Node& field, std::string message);

  std::optional<Nested> nested_;
};

/// A pod's init containers, containers and ephemeral containers.
std::vector<Node> all_containers(const Node& pod);

/// The container's own `securityContext` field if it is set or the pod's is not; else the pod's.
Node effective_security_field(const Node& pod, const Node& container, std::string_view dotted_keys);

}  // namespace crosscheck::policy
