#pragma once

// As much of Markdown as it takes to check a manual. docs/contributing.md has the conventions.

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace crosscheck::test::docs {

/// Some text, and its line in the page.
struct Passage {
  int line = 0;
  std::string text;
};

/// A fenced block.
struct Block {
  int line = 0;
  std::string language;
  /// The text of an HTML comment on the line above.
  std::string marker;
  std::vector<std::string> lines;
};

struct Page {
  std::string name;
  std::vector<Block> blocks;
  std::vector<Passage> inline_code;
  std::vector<Passage> link_targets;
  /// Of the headings, as GitHub makes them.
  std::set<std::string> anchors;
};

Page parse_page(std::string name, std::string_view text);

struct ShellCommand {
  int line = 0;
  std::string text;
  /// From a closing `# exit N`.
  int status = 0;
  /// In a `console` block, the lines below it.
  std::vector<std::string> shown;
};

/// The commands of a shell or `console` block; none for any other.
std::vector<ShellCommand> commands_of(const Block& block);

/// The arguments of each call of crosscheck in a command line.
std::vector<std::vector<std::string>> crosscheck_calls(std::string_view command);

/// Whether `output` is the shown lines. A line `...` stands for any lines, and `...` within a line for any text.
bool shows(const std::vector<std::string>& shown, std::string_view output);

}  // namespace crosscheck::test::docs
