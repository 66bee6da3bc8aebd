#include "report/json_rows.h"

#include <fmt/core.h>

#include "base/free_memory.h"
#include "base/text.h"
#include "doc/json.h"

namespace crosscheck::report {

std::string json_with_rows(const doc::Value& root, std::string_view key, int depth, const Findings& findings,
                           const std::function<doc::Value(const Finding&)>& row_of) {
  constexpr int kIndent = 2;
  // Pages that stay untouched cost nothing, and a string that grows holds its text twice.
  constexpr std::size_t kAmpleRowBytes = 1024;
  const std::string frame = doc::to_json(root, {.indent = kIndent});
  const std::string key_line = fmt::format("\n{:{}}", "", depth * kIndent);
  const std::string row_line = key_line + std::string(kIndent, ' ');
  // No string of JSON has a line break in it, so this is the list itself.
  const std::string opening = fmt::format("{}\"{}\": [", key_line, key);
  const std::size_t inside = frame.find(opening) + opening.size();
  constexpr std::size_t kManyFindings = 10'000;
  if (findings.size() > kManyFindings) release_free_memory();
  std::string text;
  text.reserve(frame.size() + findings.size() * kAmpleRowBytes);
  text.append(frame, 0, inside);
  for (const Finding& finding : findings) {
    const doc::Value row = row_of(finding);
    if (row.is_null()) continue;
    if (text.size() > inside) text += ',';
    const std::string lines = doc::to_json(row, {.indent = kIndent});
    for (const std::string_view line : split(lines, '\n')) text.append(row_line).append(line);
  }
  if (text.size() > inside) text += key_line;
  text.append(frame, inside) += '\n';
  return text;
}

}  // namespace crosscheck::report
