#pragma once

#include <string>
#include <string_view>

#include "base/source.h"
#include "report/report.h"

namespace crosscheck::report {

enum class Format { kText, kJson, kSarif, kJunit, kGithub, kMarkdown };

/// Throws `Error`, listing the formats.
Format parse_format(std::string_view name);

struct TextStyle {
  bool color = false;
  bool verbose = false;  ///< Warnings and notes get a source excerpt too.
};

std::string write_report(const Report& report, Format format, const Sources& sources, const TextStyle& style = {});

/// One finding in full, as the text form shows an error: message, source excerpt, related places and fix.
std::string write_finding(const Finding& finding, const Sources& sources, const TextStyle& style = {});

/// Text that is safe on a terminal: control characters but newline and tab are shown as escapes.
std::string printable(std::string_view text);

/// Text that Markdown shows as it is, on one line, in a table cell too.
std::string escape_markdown(std::string_view text);

/// A fenced Markdown block that no content can close early.
std::string markdown_block(std::string_view language, std::string_view content);

}  // namespace crosscheck::report
