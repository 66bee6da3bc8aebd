#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "policy/audit.h"
#include "policy/engine/kinds.h"
#include "policy/engine/node.h"

namespace crosscheck::policy {

/// Where a rule comes from; `kCustom` is `crosscheck.yaml`.
enum class Tool : std::uint8_t { kPolaris, kKubeLinter, kDatree, kCustom };

inline constexpr std::array kTools = {Tool::kPolaris, Tool::kKubeLinter, Tool::kDatree, Tool::kCustom};

/// The first part of its rules' ids.
std::string_view tool_name(Tool tool);

/// The pods that an object makes.
struct Workload {
  Node metadata;
  Node spec;
  Node pod_template;  ///< The parent of those two.
  bool found = false;
};

/// One object of an audit, and what each tool takes it for.
struct Object {
  Node root;
  const Manifest* manifest = nullptr;  ///< The document that holds it.
  std::size_t position = 0;            ///< Among the objects of the audit.
  std::string_view api_version;
  std::string_view kind;
  std::string_view name;
  std::string_view namespace_name;
  KindMatch match;
  Workload workload;

  /// Nothing for a tool that does not see the object.
  std::array<Kinds, kTools.size()> kinds{};
  /// The manifest inside a provider-kubernetes `Object`, which is audited as an object of its own.
  const doc::Value* wrapped = nullptr;
  /// Others may refer to it, but it is not ours to judge: it is only observed.
  bool only_observed = false;

  Kinds kinds_for(Tool tool) const { return kinds[static_cast<std::size_t>(tool)]; }
  void hide_from(Tool tool) { kinds[static_cast<std::size_t>(tool)] = 0; }
};

/// The objects of these manifests, with the items of `List`s and the manifests of provider-kubernetes `Object`s.
std::vector<Object> collect_objects(const std::vector<Manifest>& manifests, bool quirks);

/// The pods of a built-in workload, found where its kind keeps them.
Workload built_in_workload(const Node& root, Kinds kind);

/// The pods of anything that has `containers` at the end of a chain of `jobTemplate`, `spec` and `template`.
Workload workload_by_shape(const Node& root);

/// The view that `tool` has of the object's pods, starting from `root`.
Workload workload_for(Tool tool, bool quirks, const Object& object, const Node& root);

}  // namespace crosscheck::policy
