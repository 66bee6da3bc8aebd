#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "base/text.h"
#include "base/unicode.h"
#include "report/baseline.h"
#include "report/causes.h"
#include "report/formats.h"
#include "report/masker.h"

namespace crosscheck::report {
namespace {

constexpr std::string_view kBold = "1";
constexpr std::string_view kDim = "2";
constexpr std::string_view kRed = "1;31";
constexpr std::string_view kGreen = "1;32";
constexpr std::string_view kYellow = "1;33";
constexpr std::string_view kBlue = "1;34";

// What the default report may take. The criteria and the remarks fit in the rest of 200 lines.
constexpr std::size_t kLinesForErrorsInFull = 80;
constexpr std::size_t kLinesForErrors = 110;
constexpr std::size_t kLinesForFindings = 140;
constexpr std::size_t kMostBlockLines = 20;
constexpr std::size_t kMostRelated = 6;
constexpr std::size_t kMostTargets = 20;

// Users' text cannot start a line, where a CI runner would take it for a command.
std::string one_line(std::string_view text) { return replace_all(printable(text), "\n", "\\n"); }

class TextWriter {
 public:
  TextWriter(const Sources& sources, const TextStyle& style) : sources_(sources), style_(style) {}

  std::string take() { return std::move(text_); }

  void write_in_full(const CauseGroup& cause) {
    const Finding& finding = *cause.front();
    const std::size_t first_break = std::min(finding.message.find('\n'), finding.message.size());
    const std::string_view message = finding.message;
    text_ += fmt::format("{}: {}{}\n", label_of(finding), paint(kBold, printable(message.substr(0, first_break))),
                         rules_of(finding));
    if (first_break < message.size()) write_block(message.substr(first_break + 1));
    if (finding.origin)
      text_ += fmt::format("  {} {}\n", paint(kBlue, "-->"), one_line(sources_.describe(finding.origin)));
    if (finding.excerpt && finding.detail.empty())
      write_excerpt(*finding.excerpt, sources_.locate(finding.origin).line);
    write_block(finding.detail);
    write_remark("in", subject_of(cause));
    for (const Related& related : std::span(finding.related).first(at_most(kMostRelated, finding.related.size()))) {
      const std::string place = sources_.describe(related.origin);
      write_remark("see", place.empty() ? related.message : fmt::format("{}: {}", place, related.message));
    }
    write_remark("also", one_line(other_places(cause)));
    write_remark("fix", finding.fix);
    write_remark("waived", finding.waiver_reason);
  }

  void write_briefly(const CauseGroup& cause) {
    const Finding& finding = *cause.front();
    const std::string place = one_line(sources_.describe(finding.origin));
    const std::string objects = one_line(objects_of(cause));
    text_ += fmt::format("{}: {}{}{}{}\n", label_of(finding), place.empty() ? "" : place + ": ",
                         objects.empty() ? "" : objects + ": ", one_line(finding.message), rules_of(finding));
    if (!finding.related.empty() && !finding.related.back().origin)
      write_remark("see", one_line(finding.related.back().message));
    write_remark("also", one_line(other_places(cause)));
    write_remark(finding.waived ? "reason" : "fix", finding.waived ? finding.waiver_reason : finding.fix);
  }

  void write_findings(const Findings& findings) {
    Findings left_out;
    bool follows_full_entry = false;
    for (const CauseGroup& cause : group_by_cause(findings, sources_, !style_.verbose)) {
      // A baseline does not accept what is unchecked, so the cause must still show.
      if (cause[0]->waiver_reason == kBaselineReason && !style_.verbose && !explains_a_gap(*cause[0])) continue;
      const bool is_error = is_failure(*cause[0]);
      if (style_.verbose || (is_error && lines() < kLinesForErrorsInFull)) {
        start_section();
        write_in_full(cause);
        follows_full_entry = true;
      } else if (lines() < (is_error ? kLinesForErrors : kLinesForFindings)) {
        if (std::exchange(follows_full_entry, false)) start_section();
        write_briefly(cause);
      } else {
        left_out.push_back({.severity = cause[0]->severity, .waived = cause[0]->waived});
        left_out.resize(left_out.size() + cause.size() - 1, left_out.back());
      }
    }
    if (left_out.empty()) return;
    start_section();
    text_ += fmt::format("{} not shown ({}): `--verbose` shows all.\n",
                         count_of(left_out.size(), "more finding is", "more findings are"), count_findings(left_out));
  }

  void write_targets(std::vector<Target> targets) {
    const std::size_t count = targets.size();
    if (count > kMostTargets && !style_.verbose) {
      std::stable_sort(targets.begin(), targets.end(),
                       [](const Target& a, const Target& b) { return a.status > b.status; });
      targets.resize(kMostTargets);
    }
    std::vector<std::vector<std::string>> rows;
    for (const Target& target : targets) {
      std::size_t resources = 0;
      for (const auto& [kind, number] : target.kinds) resources += number;
      rows.push_back({status_label(target), example_label(target), target.composition,
                      resources == 0 ? "" : count_of(resources, "resource"),
                      target.score ? fmt::format("score {}", *target.score) : ""});
    }
    write_table(rows);
    if (count > targets.size())
      text_ += fmt::format("  and {} more, none worse: `--verbose` shows all.\n", count - targets.size());
  }

  void write_criteria(const std::vector<Criterion>& criteria) {
    std::vector<std::vector<std::string>> rows;
    rows.reserve(criteria.size());
    for (const Criterion& criterion : criteria) {
      if (!criterion.is_idle)
        rows.push_back({std::string(status_name(criterion.status)), criterion.id, criterion.summary});
    }
    write_table(rows);
  }

  void write_verdict(const Report& report) {
    start_section();
    for (const std::string& remark : report.remarks) text_ += one_line(remark) + '\n';
    const auto unchecked =
        std::count_if(report.criteria.begin(), report.criteria.end(),
                      [](const Criterion& criterion) { return criterion.status == Status::kUnchecked; });
    text_ += fmt::format("{}: {}{}{}\n", report.ok ? paint(kGreen, "PASS") : paint(kRed, "FAIL"),
                         count_findings(report.findings),
                         unchecked == 0 ? "" : ", " + count_of(unchecked, "criterion", "criteria") + " unchecked",
                         report.checked ? ". " + describe_checked(*report.checked) : "");
  }

 private:
  std::string paint(std::string_view code, std::string_view text) const {
    return style_.color ? fmt::format("\x1b[{}m{}\x1b[0m", code, text) : std::string(text);
  }

  std::string label_of(const Finding& finding) const {
    constexpr std::string_view kColors[] = {kBlue, kYellow, kRed};
    if (finding.waived) return paint(kDim, "waived");
    return paint(kColors[static_cast<std::size_t>(finding.severity)], severity_name(finding.severity));
  }

  std::string rules_of(const Finding& finding) const {
    return finding.rules.empty() ? "" : ' ' + paint(kDim, '[' + one_line(join(finding.rule_names(), ", ")) + ']');
  }

  static std::string objects_of(const CauseGroup& cause) {
    std::vector<std::string> labels;
    for (const Finding* finding : cause) {
      if (finding->object && finding->origin == cause[0]->origin) labels.push_back(finding->object->label());
    }
    labels.erase(std::unique(labels.begin(), labels.end()), labels.end());
    return first_few(labels);
  }

  std::string subject_of(const CauseGroup& cause) const {
    std::vector<std::string> parts = {objects_of(cause)};
    if (!has_substring(cause[0]->message, cause[0]->path)) parts.push_back(cause[0]->path);
    std::vector<std::string> examples;
    for (const Finding* finding : cause) {
      if (finding->origin == cause[0]->origin)
        examples.insert(examples.end(), finding->examples.begin(), finding->examples.end());
    }
    std::sort(examples.begin(), examples.end());
    examples.erase(std::unique(examples.begin(), examples.end()), examples.end());
    std::erase(examples, sources_.locate(cause[0]->origin).path);
    if (!examples.empty()) parts.push_back("the render of " + first_few(examples));
    std::erase(parts, "");
    return join(parts, ", ");
  }

  // The places of a cause after its first.
  std::string other_places(const CauseGroup& cause) const {
    std::vector<std::string> places;
    Origin last = sources_.outermost(cause[0]->origin);
    for (const Finding* finding : cause) {
      const Origin origin = sources_.outermost(finding->origin);
      if (origin != std::exchange(last, origin)) places.push_back(sources_.describe(origin));
    }
    return places.empty() ? "" : fmt::format("{} more like it: {}", places.size(), first_few(places));
  }

  std::size_t lines() {
    lines_ +=
        static_cast<std::size_t>(std::count(text_.begin() + static_cast<std::ptrdiff_t>(counted_), text_.end(), '\n'));
    counted_ = text_.size();
    return lines_;
  }

  std::size_t at_most(std::size_t limit, std::size_t count) const {
    return style_.verbose ? count : std::min(limit, count);
  }

  void start_section() {
    if (!text_.empty()) text_ += '\n';
  }

  void write_remark(std::string_view label, std::string_view remark) {
    if (remark.empty()) return;
    const std::size_t first_break = std::min(remark.find('\n'), remark.size());
    text_ +=
        fmt::format("  {} {}\n", paint(kBlue, fmt::format("{}:", label)), printable(remark.substr(0, first_break)));
    if (first_break < remark.size()) write_block(remark.substr(first_break + 1));
  }

  void write_block(std::string_view block) {
    const std::vector<std::string_view> lines = split_lines(block);
    const std::size_t shown = at_most(kMostBlockLines, lines.size());
    for (const std::string_view line : std::span(lines).first(shown))
      text_ += fmt::format("   {} {}\n", paint(kBlue, "|"), printable(line));
    if (shown < lines.size())
      text_ += fmt::format("   {} ... {} with `--verbose`\n", paint(kBlue, "|"),
                           count_of(lines.size() - shown, "more line"));
  }

  // Long lines are cut to a window around the column.
  void write_excerpt(const Excerpt& excerpt, int line_number) {
    constexpr int kBefore = 80;
    constexpr int kWidth = 140;
    const std::string_view line = excerpt.line;
    if (trim(line).empty()) return;
    const int first = excerpt.column > kWidth ? excerpt.column - kBefore : 1;
    std::string shown = first > 1 ? "..." : "";
    std::size_t caret = 0;
    std::size_t at = 0;
    for (int column = 1; at < line.size() && column <= first + kWidth; ++column) {
      const std::size_t start = at;
      const char32_t c = next_code_point(line, at);
      if (column >= first) shown += c == '\t' ? " " : printable(line.substr(start, at - start));
      if (column == excerpt.column - 1) caret = count_code_points(shown);
    }
    if (at < line.size()) shown += "...";
    const std::string gutter = fmt::format("{:>4} |", line_number);
    text_ += fmt::format("{} {}\n", paint(kBlue, gutter), shown);
    text_ += fmt::format("{} {}{}\n", paint(kBlue, std::string(gutter.size() - 1, ' ') + '|'), std::string(caret, ' '),
                         paint(kRed, "^"));
  }

  // The first column is a status.
  void write_table(std::vector<std::vector<std::string>> rows) {
    if (rows.empty()) return;
    start_section();
    std::vector<std::size_t> widths(rows[0].size());
    for (auto& row : rows) {
      for (std::size_t i = 0; i < row.size(); ++i) {
        row[i] = one_line(row[i]);
        widths[i] = std::max(widths[i], count_code_points(row[i]));
      }
    }
    for (const auto& row : rows) {
      const std::string_view failing_color = row[0] == status_name(Status::kFail) ? kRed : kYellow;
      std::string line;
      for (std::size_t i = 0; i < row.size(); ++i) {
        line += i == 0 ? paint(row[0] == status_name(Status::kPass) ? kGreen : failing_color, row[0]) : row[i];
        if (widths[i] > 0) line.append(widths[i] - count_code_points(row[i]) + 2, ' ');
      }
      text_ += fmt::format("  {}\n", trim(line));
    }
  }

  const Sources& sources_;
  TextStyle style_;
  std::string text_;
  std::size_t lines_ = 0;
  std::size_t counted_ = 0;  ///< How much of the text `lines_` covers.
};

std::string write_text(const Report& report, const Sources& sources, const TextStyle& style) {
  TextWriter writer(sources, style);
  writer.write_findings(report.findings);
  writer.write_targets(report.targets);
  writer.write_criteria(report.criteria);
  writer.write_verdict(report);
  return writer.take();
}

}  // namespace

std::string write_finding(Finding finding, const Sources& sources, const TextStyle& style) {
  Masker(sources).mask(finding);
  TextWriter writer(sources, {.color = style.color, .verbose = true});
  writer.write_in_full({&finding});
  return writer.take();
}

constinit const Format kTextFormat{"text", write_text};

}  // namespace crosscheck::report
