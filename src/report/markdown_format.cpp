#include <fmt/core.h>

#include "base/encoding.h"
#include "base/text.h"
#include "report/causes.h"
#include "report/formats.h"

namespace crosscheck::report {
namespace {

std::string markdown_row(const std::vector<std::string>& cells) {
  std::string row = "|";
  for (const std::string& cell : cells) row += ' ' + escape_markdown(cell) + " |";
  return row + '\n';
}

std::string markdown_findings(const std::vector<const Finding*>& findings, const Sources& sources) {
  std::string table = "| Severity | Place | Finding | Rules |\n|---|---|---|---|\n";
  for (const Finding* finding : findings) {
    table +=
        markdown_row({std::string(finding->waived ? "waived" : severity_name(finding->severity)),
                      sources.describe(finding->origin), full_message(*finding), join(finding->rule_names(), ", ")});
  }
  return table;
}

std::string write_markdown(const Report& report, const Sources& sources, const TextStyle& /*style*/) {
  std::string text =
      fmt::format("## crosscheck: {}\n\n{}\n", report.ok ? "pass" : "fail", count_findings(report.findings));
  if (report.checked) text += '\n' + describe_checked(*report.checked) + '\n';
  if (!report.criteria.empty()) text += "\n| Criterion | Status | Detail |\n|---|---|---|\n";
  for (const Criterion& criterion : report.criteria) {
    text += markdown_row({criterion.id, std::string(status_name(criterion.status)), criterion.summary});
  }
  if (!report.targets.empty())
    text += "\n| Example | Composition | Status | Resources | Score |\n|---|---|---|---|---|\n";
  for (const Target& target : report.targets) {
    text += markdown_row({example_label(target), target.composition, status_label(target), describe_kinds(target),
                          target.score ? std::to_string(*target.score) : ""});
  }
  for (const std::string& remark : report.remarks) text += '\n' + escape_markdown(remark) + '\n';

  std::vector<const Finding*> errors;
  std::vector<const Finding*> others;
  for (const Finding* finding : by_urgency(report.findings))
    (is_failure(*finding) ? errors : others).push_back(finding);
  if (!errors.empty()) text += "\n### Errors\n\n" + markdown_findings(errors, sources);
  for (const Finding* error : errors) {
    if (!error->detail.empty()) text += '\n' + markdown_block("diff", error->detail);
  }
  if (!others.empty()) {
    text += fmt::format("\n<details><summary>{}</summary>\n\n{}\n</details>\n",
                        count_of(others.size(), "other finding"), markdown_findings(others, sources));
  }
  return text;
}

}  // namespace

std::string escape_markdown(std::string_view text) {
  std::string escaped;
  const std::string shown = printable(text);
  for (std::size_t at = 0; at < shown.size(); ++at) {
    const std::string_view c = std::string_view(shown).substr(at, 1);
    if (c == "\n") {
      escaped += "<br>";
    } else if (has_substring("<>&", c)) {
      escaped += escape_markup(c);
    } else if (c == "@") {  // a zero-width space keeps a name from notifying anyone
      escaped += "@&#8203;";
    } else {
      const bool starts_link = shown.compare(at, 3, "://") == 0;
      escaped.append(starts_link || has_substring("\\`*_[]|~#!$", c) ? "\\" : "").append(c);
    }
  }
  return escaped;
}

std::string markdown_block(std::string_view language, std::string_view content) {
  std::string fence = "```";
  while (has_substring(content, fence)) fence += fence;
  return fmt::format("{0}{1}\n{2}{3}{0}\n", fence, language, printable(content), content.ends_with('\n') ? "" : "\n");
}

constinit const Format kMarkdownFormat{"markdown", write_markdown};

}  // namespace crosscheck::report
