#include "workspace/broken_xrds.h"

#include <fmt/core.h>

#include "base/text.h"

namespace crosscheck::workspace {

std::vector<const Omission*> broken_xrds(const Workspace& workspace, std::string_view kind) {
  std::vector<const Omission*> found;
  for (const Omission& omission : workspace.omissions) {
    const Origin fault = omission.finding.origin;
    if (omission.kind != Omission::Kind::kBroken || !fault) continue;
    const std::string_view text = workspace.sources->text(fault.file);
    if (has_substring(text, "kind: CompositeResourceDefinition") && has_substring(text, fmt::format("kind: {}", kind)))
      found.push_back(&omission);
  }
  return found;
}

}  // namespace crosscheck::workspace
