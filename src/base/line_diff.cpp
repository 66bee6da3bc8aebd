#include "base/line_diff.h"

#include <fmt/core.h>

#include <algorithm>
#include <dtl/dtl.hpp>
#include <vector>

namespace crosscheck {
namespace {

constexpr std::size_t kContextLines = 3;

struct DiffLine {
  char mark;
  std::string_view text;
};

std::vector<std::string_view> lines_with_endings(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

std::vector<DiffLine> edit_script(std::string_view before, std::string_view after) {
  dtl::Diff<std::string_view> diff(lines_with_endings(before), lines_with_endings(after));
  diff.compose();
  std::vector<DiffLine> script;
  for (const auto& [text, edit] : diff.getSes().getSequence()) {
    const char change = edit.type == dtl::SES_ADD ? '+' : '-';
    script.push_back({edit.type == dtl::SES_COMMON ? ' ' : change, text});
  }
  // Within one run of changes, removals come first.
  for (auto run = script.begin(); run != script.end();) {
    const auto end = std::find_if(run, script.end(), [](const DiffLine& line) { return line.mark == ' '; });
    std::stable_partition(run, end, [](const DiffLine& line) { return line.mark == '-'; });
    run = end == script.end() ? end : end + 1;
  }
  return script;
}

std::string hunk_range(std::size_t lines_before, std::size_t length) {
  if (length == 1) return std::to_string(lines_before + 1);
  return fmt::format("{},{}", length == 0 ? lines_before : lines_before + 1, length);
}

}  // namespace

std::string unified_line_diff(std::string_view before, std::string_view after, std::string_view before_name,
                              std::string_view after_name) {
  if (before == after) return {};
  const std::vector<DiffLine> script = edit_script(before, after);
  std::vector<bool> shown(script.size());
  for (std::size_t i = 0; i < script.size(); ++i) {
    if (script[i].mark == ' ') continue;
    const std::size_t end = std::min(i + kContextLines + 1, script.size());
    for (std::size_t j = i - std::min(i, kContextLines); j < end; ++j) shown[j] = true;
  }
  std::string text = fmt::format("--- {}\n+++ {}\n", before_name, after_name);
  std::size_t old_line = 0;
  std::size_t new_line = 0;
  for (std::size_t i = 0; i < script.size(); ++i, ++old_line, ++new_line) {
    if (!shown[i]) continue;
    const std::size_t old_start = old_line;
    const std::size_t new_start = new_line;
    std::string body;
    for (; i < script.size() && shown[i]; ++i) {
      old_line += script[i].mark == '+' ? 0 : 1;
      new_line += script[i].mark == '-' ? 0 : 1;
      body.append(1, script[i].mark).append(script[i].text);
      if (!body.ends_with('\n')) body += "\n\\ No newline at end of file\n";
    }
    text += fmt::format("@@ -{} +{} @@\n{}", hunk_range(old_start, old_line - old_start),
                        hunk_range(new_start, new_line - new_start), body);
  }
  return text;
}

}  // namespace crosscheck
