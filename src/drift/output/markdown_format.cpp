#include <fmt/core.h>

#include "drift/output/wording.h"
#include "drift/output/writer.h"
#include "report/write.h"

namespace crosscheck::drift {
namespace {

using report::escape_markdown;

class MarkdownFormat : public Format {
 public:
  explicit MarkdownFormat(const Style& style) : style_(style) {}

  std::string head() const override { return "## Drift\n\n"; }

  std::string resource(const Assessment& assessment) const override {
    if (!style_.verbose && !assessment.is_noteworthy()) return {};
    std::string text =
        fmt::format("### {}: {}\n\n{}\n\n{}\n\n", escape_markdown(assessment.identity.title()), verdict_of(assessment),
                    escape_markdown(whereabouts(assessment)), headline(assessment));
    const std::string diff = assessment.comparison.unified_diff();
    if (!diff.empty()) text += report::markdown_block("diff", diff) + "\n";
    const std::vector<std::string> lines = remarks(assessment, style_.verbose);
    for (const std::string& line : lines) text += "- " + escape_markdown(line) + "\n";
    return lines.empty() ? text : text + "\n";
  }

  std::string tail(const Summary& summary) const override {
    std::string text = "### Summary\n\n";
    for (const TreeNode& tree : summary.trees) text += report::markdown_block("text", tree_text(tree)) + "\n";
    for (const std::string& line : summary_lines(summary)) text += "- " + escape_markdown(line) + "\n";
    for (const Problem& problem : summary.problems) {
      text += "- **Not read:** " + escape_markdown(problem.where + ": " + problem.message) + "\n";
    }
    return text;
  }

 private:
  Style style_;
};

}  // namespace

std::unique_ptr<Format> make_markdown_format(const Style& style) { return std::make_unique<MarkdownFormat>(style); }

}  // namespace crosscheck::drift
