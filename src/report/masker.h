#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/source.h"
#include "report/finding.h"
#include "secrets/source_lines.h"

namespace crosscheck::report {

/// Takes the secrets out of findings before any writer sees them. For one thread.
class Masker {
 public:
  /// `inputs` are documents whose secrets any message may repeat.
  explicit Masker(const Sources& sources, std::vector<Origin> inputs = {})
      : sources_(sources), inputs_(std::move(inputs)) {}

  void add_input(Origin input) { inputs_.push_back(input); }

  /// Masks the message, the fix, the detail and the related messages, and gives it its excerpt. Does so only once.
  void mask(Finding& finding);

  /// `text` without the secrets of the documents that `about` points into.
  std::string masked(std::string_view text, const Finding& about);

  /// The same for lines of source, or a diff of them.
  std::string masked_lines(std::string_view lines, const Finding& about);

 private:
  using Parts = std::vector<std::string_view>;

  struct Known {
    Parts secrets;
    /// Those that no other text has by chance.
    std::set<std::string_view> telling;
  };

  secrets::Syntax syntax_of(FileId file) const;
  const Known& secrets_around(Origin outermost);
  Parts secrets_on(std::string_view line, Origin outermost);
  Parts copies_in(std::string_view text, const Finding& about);
  Excerpt excerpt_of(const Finding& finding);

  const Sources& sources_;
  std::vector<Origin> inputs_;
  std::map<FileId, std::vector<std::uint32_t>> document_starts_;
  std::map<std::pair<FileId, std::uint32_t>, Known> documents_;
};

}  // namespace crosscheck::report
