#include "workspace/broken_definitions.h"

#include <fmt/core.h>

#include "base/text.h"
#include "doc/object.h"
#include "workspace/binding.h"

namespace crosscheck::workspace {

namespace {

std::vector<const Omission*> broken_files_with(const Workspace& workspace, std::string_view mark,
                                               std::string_view kind) {
  std::vector<const Omission*> found;
  for (const Omission& omission : workspace.omissions) {
    const Origin fault = omission.finding.origin;
    if (omission.kind != Omission::Kind::kBroken || !fault) continue;
    const std::string_view text = workspace.sources->text(fault.file);
    if (has_substring(text, mark) && has_substring(text, kind)) found.push_back(&omission);
  }
  return found;
}

}  // namespace

std::vector<const Omission*> broken_xrds(const Workspace& workspace, std::string_view kind) {
  return broken_files_with(workspace, "kind: CompositeResourceDefinition", fmt::format("kind: {}", kind));
}

std::vector<const Omission*> broken_compositions(const Workspace& workspace, std::string_view kind) {
  return broken_files_with(workspace, "compositeTypeRef", kind);
}

const report::Finding* fault_of_xrd_for(const Workspace& workspace, const Document& xr) {
  if (xrd_for(workspace, xr.value, xr.path) != nullptr) return nullptr;
  const std::vector<const Omission*> broken = broken_xrds(workspace, doc::kind_of(xr.value));
  return broken.empty() ? nullptr : &broken.front()->finding;
}

}  // namespace crosscheck::workspace
