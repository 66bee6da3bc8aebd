#include "cli/docs/page.h"

#include <algorithm>
#include <cctype>
#include <span>

#include "base/text.h"

namespace crosscheck::test::docs {
namespace {

std::string anchor_of(std::string_view heading) {
  std::string anchor;
  for (const char c : to_lower_ascii(trim(heading.substr(heading.find(' '))))) {
    if (c == ' ') anchor += '-';
    if (c == '-' || c == '_' || std::isalnum(static_cast<unsigned char>(c)) != 0) anchor += c;
  }
  return anchor;
}

void read_prose(Page& page, int number, std::string_view line) {
  if (line.starts_with('#') && has_substring(line, "# ")) page.anchors.insert(anchor_of(line));
  const std::vector<std::string_view> pieces = split(line, '`');
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    if (i % 2 == 1) {
      page.inline_code.push_back({number, replace_all(pieces[i], "\\|", "|")});
      continue;
    }
    for (std::size_t at = pieces[i].find("]("); at != std::string_view::npos; at = pieces[i].find("](", at + 2)) {
      const std::string_view rest = pieces[i].substr(at + 2);
      page.link_targets.push_back({number, std::string(rest.substr(0, rest.find(')')))});
    }
  }
}

std::string comment_text(std::string_view line) {
  if (!line.starts_with("<!--") || !line.ends_with("-->")) return {};
  return std::string(trim(line.substr(4, line.size() - 7)));
}

/// Words, with each unquoted `|`, `&`, `;` and parenthesis as the word `;`. A comment is left out.
std::vector<std::string> shell_words(std::string_view command) {
  std::vector<std::string> words(1);
  char quote = 0;
  for (const char c : command) {
    if (quote != 0 || c == '"' || c == '\'') {
      quote = quote == 0 ? c : (quote == c ? '\0' : quote);
      words.back() += c;
    } else if (c == '#' && words.back().empty()) {
      break;
    } else if (has_substring("|&;()", {&c, 1})) {
      words.insert(words.end(), {";", ""});
    } else if (has_substring(" \n\\", {&c, 1})) {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  std::erase(words, "");
  return words;
}

bool line_shows(std::string_view shown, std::string_view line) {
  const std::size_t gap = shown.find("...");
  if (gap == std::string_view::npos) return shown == line;
  if (!line.starts_with(shown.substr(0, gap))) return false;
  for (std::size_t at = gap; at <= line.size(); ++at) {
    if (line_shows(shown.substr(gap + 3), line.substr(at))) return true;
  }
  return false;
}

bool lines_show(std::span<const std::string> shown, std::span<const std::string_view> lines) {
  if (shown.empty()) return lines.empty();
  if (shown[0] != "...") {
    return !lines.empty() && line_shows(shown[0], lines[0]) && lines_show(shown.subspan(1), lines.subspan(1));
  }
  for (std::size_t skipped = 0; skipped <= lines.size(); ++skipped) {
    if (lines_show(shown.subspan(1), lines.subspan(skipped))) return true;
  }
  return false;
}

}  // namespace

Page parse_page(std::string name, std::string_view text) {
  Page page{.name = std::move(name)};
  const std::vector<std::string_view> lines = split_lines(text);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const int number = static_cast<int>(i) + 1;
    if (!trim(lines[i]).starts_with("```")) {
      read_prose(page, number, lines[i]);
      continue;
    }
    const std::size_t indent = lines[i].find('`');
    Block block{number, std::string(trim(lines[i]).substr(3)), i > 0 ? comment_text(trim(lines[i - 1])) : ""};
    while (++i < lines.size() && trim(lines[i]) != "```") {
      block.lines.emplace_back(lines[i].substr(std::min(indent, lines[i].size())));
    }
    page.blocks.push_back(std::move(block));
  }
  return page;
}

std::vector<ShellCommand> commands_of(const Block& block) {
  const bool has_prompts = block.language == "console";
  if (!has_prompts && block.language != "sh" && block.language != "bash" && block.language != "shell") return {};
  std::vector<ShellCommand> commands;
  int number = block.line;
  for (const std::string& line : block.lines) {
    ++number;
    if (!commands.empty() && commands.back().shown.empty() && commands.back().text.ends_with('\\')) {
      commands.back().text += '\n' + line;
    } else if (!has_prompts || line.starts_with("$ ")) {
      commands.push_back({number, line.substr(has_prompts ? 2 : 0)});
    } else if (!commands.empty()) {
      commands.back().shown.push_back(line);
    }
  }
  for (ShellCommand& command : commands) {
    constexpr std::string_view kStatus = "# exit ";
    if (const std::size_t at = command.text.rfind(kStatus); at != std::string::npos) {
      command.status = static_cast<int>(parse_int(command.text.substr(at + kStatus.size(), 1)).value_or(-1));
    }
    while (!command.shown.empty() && command.shown.back().empty()) command.shown.pop_back();
  }
  return commands;
}

std::vector<std::vector<std::string>> crosscheck_calls(std::string_view command) {
  std::vector<std::vector<std::string>> calls;
  bool at_program = true;
  bool in_call = false;
  for (const std::string& word : shell_words(command)) {
    if (word == ";") {
      at_program = true;
      in_call = false;
    } else if (in_call) {
      calls.back().push_back(word);
    } else if (at_program && (word == "crosscheck" || word == "build/crosscheck")) {
      calls.emplace_back();
      in_call = true;
    } else {
      at_program = at_program && (word == "kubectl" || has_substring(word, "="));
    }
  }
  return calls;
}

bool shows(const std::vector<std::string>& shown, std::string_view output) {
  std::vector<std::string_view> lines = split_lines(output);
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  return lines_show(shown, lines);
}

}  // namespace crosscheck::test::docs
