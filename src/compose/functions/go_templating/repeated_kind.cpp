#include "compose/functions/go_templating/repeated_kind.h"

#include "base/text.h"
#include "compose/objects/findings.h"

namespace crosscheck::compose {
namespace {

const report::Rule kRepeatedKindRule(
    {.id = "template/repeated-kind",
     .criterion = report::CriterionId::kRender,
     .meaning = "A template writes `kind` twice in one document, so two resources are merged into one.",
     .fix = "Put a `---` line between the resources."});

/// What stands before `offset` on its line.
std::string_view line_up_to(std::string_view text, std::size_t offset) {
  const std::string_view before = text.substr(0, offset);
  return before.substr(before.rfind('\n') + 1);
}

}  // namespace

void mark_repeated_kind(std::string_view output, doc::Value& document) {
  const Origin last = document["kind"].slot();
  if (!last || output.substr(document.origin().offset).starts_with('{')) return;
  const std::string_view indent = line_up_to(output, last.offset);
  if (!trim(indent).empty()) return;
  for (std::size_t at = output.find("kind:", document.origin().offset); at < last.offset;
       at = output.find("kind:", at + 1)) {
    if (line_up_to(output, at) != indent) continue;
    const Origin version = document["apiVersion"].slot();
    const bool starts_with_version = version.offset > at + 1 && version.offset < last.offset;
    document.set_slot(starts_with_version ? version : last);
    return;
  }
}

void report_repeated_kind(doc::Value& document, report::Findings& findings) {
  if (!document.slot()) return;
  findings.push_back(
      make_finding(kRepeatedKindRule, report::Severity::kWarning,
                   "this repeats the `kind` of its document, so it is merged into the resource before it",
                   document.slot(), "put a `---` line before it"));
  document.set_slot({});
}

}  // namespace crosscheck::compose
