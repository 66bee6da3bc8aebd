#include <fmt/core.h>

#include "base/text.h"
#include "drift/output/wording.h"
#include "drift/output/writer.h"
#include "report/write.h"

namespace crosscheck::drift {
namespace {

class TextFormat : public Format {
 public:
  explicit TextFormat(const Style& style) : style_(style) {}

  std::string resource(const Assessment& assessment) const override {
    if (!style_.verbose && !assessment.is_noteworthy()) return {};
    std::string text =
        fmt::format("{} ({}) [{}]\n  {}\n", painted(kBold, assessment.identity.title()),
                    one_line(whereabouts(assessment)), state_name(assessment.state), headline(assessment));
    const std::string diff = assessment.comparison.unified_diff();
    for (const std::string_view line : split_lines(diff)) {
      const std::string_view color = line.starts_with('-') ? kRed : line.starts_with('+') ? kGreen : "";
      text += "    " + painted(color, line) + "\n";
    }
    for (const std::string& line : remarks(assessment, style_.verbose)) text += "    " + one_line(line) + "\n";
    return text + "\n";
  }

  std::string tail(const Summary& summary) const override {
    std::string text;
    for (const TreeNode& tree : summary.trees) text += report::printable(tree_text(tree)) + "\n";
    for (const std::string& line : summary_lines(summary)) text += one_line(line) + "\n";
    return text;
  }

 private:
  static constexpr std::string_view kBold = "\x1b[1m";
  static constexpr std::string_view kRed = "\x1b[31m";
  static constexpr std::string_view kGreen = "\x1b[32m";

  static std::string one_line(std::string_view text) { return replace_all(report::printable(text), "\n", "\\n"); }

  std::string painted(std::string_view color, std::string_view text) const {
    return style_.color && !color.empty() ? fmt::format("{}{}\x1b[0m", color, one_line(text)) : one_line(text);
  }

  Style style_;
};

}  // namespace

std::unique_ptr<Format> make_text_format(const Style& style) { return std::make_unique<TextFormat>(style); }

}  // namespace crosscheck::drift
