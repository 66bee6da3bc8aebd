#include "validate/editing.h"

#include "validate/gather.h"
#include "validate/verdict.h"

namespace crosscheck::validate {

std::optional<report::Report> validate_again(const analysis::Analysis& analysis, JobMemory& memory,
                                             const Editing& editing, report::Terms terms) {
  const Recording recording;
  const workspace::Scope scope = workspace::narrow(analysis.workspace(), {analysis.focus()});
  Recall recall(memory, analysis);
  try {
    return judge(gather(analysis, scope, {.allow_hooks = editing.allow_hooks, .recall = &recall, .stop = editing.stop}),
                 analysis.sources(), std::move(terms));
  } catch (const Stopped&) {
    return std::nullopt;
  }
}

}  // namespace crosscheck::validate
