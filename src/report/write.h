#pragma once

#include <string>
#include <string_view>

#include <vector>
#include "base/source.h"
#include "report/report.h"

namespace crosscheck::report {

struct TextStyle {
  bool color = false;
  bool verbose = false;  ///< Every finding in full, however many there are.
};

struct Format {
  std::string_view name;
  /// `report` comes from a `Ledger`, which has masked it.
  std::string (*write)(const Report& report, const Sources& sources, const TextStyle& style) = nullptr;
  /// Its lines are meant as commands to a CI runner.
  bool speaks_to_runner = false;
};

std::vector<std::string> format_names();

/// Throws `Error`, listing the formats.
const Format& format_named(std::string_view name);

/// One finding in full, as the text form shows an error: message, source excerpt, related places and fix.
/// It is masked first, unless a `Ledger` has done so.
std::string write_finding(Finding finding, const Sources& sources, const TextStyle& style = {});

/// Text that is safe on a terminal: control characters but newline and tab are shown as escapes.
std::string printable(std::string_view text);

/// Text in which no CI runner finds a command: `::` at the start of a line, or `##[`, `##vso[` or `##teamcity[`
/// anywhere. One character of each becomes a `\u` escape, so JSON keeps its meaning.
std::string without_runner_commands(std::string_view text);

/// Text that Markdown shows as it is, on one line, in a table cell too.
std::string escape_markdown(std::string_view text);

/// A fenced Markdown block that no content can close early.
std::string markdown_block(std::string_view language, std::string_view content);

}  // namespace crosscheck::report
