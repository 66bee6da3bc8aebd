#pragma once

#include "lsp/snapshot.h"

/// The answers to requests about a file. Each throws `RpcError` for malformed parameters.
namespace crosscheck::lsp {

/// A request about a file that may be read, in a repository whose configuration loads.
struct Question {
  const Snapshot& snapshot;
  const Revision& revision;
  const analysis::Analysis& analysis;
  Locator& locator;
  const fs::path& path;
  const Locator::File& file;
  const doc::Value& params;
};

doc::Value answer_completion(const Question& question);
doc::Value answer_hover(const Question& question);
doc::Value answer_definition(const Question& question);
doc::Value answer_references(const Question& question);

/// For the thread that checks, once it has.
doc::Value answer_code_actions(const Question& question);
doc::Value answer_formatting(const Question& question);

/// `crosscheck/render`.
doc::Value answer_render(const Question& question);
/// One for each example that can be rendered beside the file. The editor runs its command, `crosscheck.render`.
doc::Value answer_code_lenses(const Question& question);

}  // namespace crosscheck::lsp
