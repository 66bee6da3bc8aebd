#include "checks/format.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/file_system.h"
#include "base/line_diff.h"
#include "base/text.h"
#include "checks/repairs/layout_repair.h"
#include "checks/repairs/own_files.h"
#include "kcl/format/format.h"
#include "kcl/lint/lint.h"
#include "kcl/program/loader.h"
#include "kcl/program/parse_cache.h"

namespace crosscheck::checks {
namespace {

// The text itself if it counts as formatted.
std::string formatted_text(const analysis::Analysis& analysis, const fs::path& path, FileId file,
                           std::string_view text) {
  // git may check a file out with CRLF, which is no fault of its format.
  if (const std::string unix_text = with_unix_line_ends(text); unix_text != text && !has_substring(unix_text, "\r")) {
    const std::string formatted = formatted_text(analysis, path, file, unix_text);
    return formatted == unix_text ? std::string(text) : replace_all(formatted, "\n", "\r\n");
  }
  const kcl::IndentStyle style = kcl::indent_style_for(analysis.files(), path);
  if (!analysis.named_kcl_version() && kcl::is_formatted_by_any_version(text, style)) return std::string(text);
  return kcl::format_source(file, text, analysis.kcl_version_for(path.parent_path()), style);
}

bool rewrite_if_needed(const analysis::Analysis& analysis, const fs::path& path) {
  const std::string text = analysis.files().read_text(path);
  if (is_generated(text)) return false;
  std::string formatted;
  try {
    formatted = formatted_text(analysis, path, 0, text);
  } catch (const Error&) {
    return false;  // the check that follows says why
  }
  if (formatted != text) rewrite_text(analysis.files(), path, formatted);
  return formatted != text;
}

void add_format_finding(FileId file, std::string_view text, std::string_view formatted, const Sources& sources,
                        report::Findings& findings) {
  const std::string& name = sources.name(file);
  const std::string diff = unified_line_diff(text, formatted, name, name + " (formatted)");
  const auto same = static_cast<std::size_t>(
      std::mismatch(text.begin(), text.end(), formatted.begin(), formatted.end()).first - text.begin());
  const auto blank_lines = std::find_if(findings.begin(), findings.end(), [](const report::Finding& finding) {
    return finding.is(kcl::kTrailingBlankLinesRule);
  });
  if (blank_lines != findings.end() && trim(text.substr(same)).empty()) {  // that finding is the whole story
    blank_lines->severity = report::Severity::kError;
    blank_lines->detail = diff;
    blank_lines->repairs = layout_repairs(file, text, formatted);
    return;
  }
  findings.push_back({.rules = {kcl::kFormatRule},
                      .message = "this file is not formatted",
                      .origin = {file, static_cast<std::uint32_t>(same)},
                      .fix = "run `crosscheck validate --fix`",
                      .repairs = layout_repairs(file, text, formatted),
                      .detail = diff});
}

report::Findings syntax_findings(const kcl::ast::Module& module) {
  report::Findings findings;
  for (const kcl::ast::SyntaxError& error : module.errors) {
    findings.push_back(
        {.rules = {kcl::kSyntaxRule}, .message = error.message, .origin = module.origin_at(error.begin)});
  }
  return findings;
}

}  // namespace

bool is_generated(std::string_view text) {
  constexpr std::size_t kHeadLength = 400;
  const std::string head = to_lower_ascii(text.substr(0, kHeadLength));
  return (head.starts_with('#') || head.starts_with("\"\"\"")) && has_substring(head, "generated") &&
         has_substring(head, "do not edit");
}

Work check_format(const analysis::Analysis& analysis, const std::filesystem::path& file, bool fix) {
  Work work;
  try {
    const auto obstacle = [&] { return why_not_editable(analysis.files(), analysis.workspace().root, file); };
    const bool was_rewritten = fix && obstacle().empty() && rewrite_if_needed(analysis, file);
    const FileId id = analysis.sources().load(file);
    const std::string_view text = analysis.sources().text(id);
    const auto module = analysis.engine().parse_cache().parse(id, analysis.kcl_version_for(file.parent_path()));
    if (!module->errors.empty()) {
      work.add_unchecked(report::CriterionId::kFormat, syntax_findings(*module));
      return work;
    }
    if (is_generated(text)) return work;
    report::Findings findings = kcl::lint_layout(*module);
    if (!kcl::is_formatted(*module, text, kcl::indent_style_for(analysis.files(), file))) {
      const std::string formatted = formatted_text(analysis, file, id, text);
      if (formatted != text) add_format_finding(id, text, formatted, analysis.sources(), findings);
    }
    for (report::Finding& finding : findings) {
      if (finding.repairs.empty() && !finding.is(kcl::kFormatRule)) continue;
      const std::string_view why = obstacle();
      if (why.empty()) continue;
      finding.fix = fmt::format("format it where it comes from: `--fix` writes no file that is {}", why);
      finding.repairs.clear();
    }
    if (was_rewritten) {
      findings.push_back({.rules = {kcl::kFormatRule},
                          .severity = report::Severity::kNote,
                          .message = "reformatted",
                          .origin = {id, 0}});
    }
    work.add(report::CriterionId::kFormat, std::move(findings));
  } catch (const Error& error) {
    report::Finding finding = report::finding_from(error, kcl::kFormatRule);
    finding.severity = report::Severity::kWarning;
    work.add_unchecked(report::CriterionId::kFormat, {std::move(finding)});
  }
  return work;
}

}  // namespace crosscheck::checks
