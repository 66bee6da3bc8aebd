#include "report/write.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "base/unicode.h"
#include "report/formats.h"

namespace crosscheck::report {

std::vector<std::string> format_names() {
  std::vector<std::string> names;
  names.reserve(kFormats.size());
  for (const Format* format : kFormats) names.emplace_back(format->name);
  return names;
}

const Format& format_named(std::string_view name) {
  for (const Format* format : kFormats) {
    if (format->name == name) return *format;
  }
  throw Error(fmt::format("unknown format `{}`", name), {}, "the formats are " + join(format_names(), ", "));
}

std::string without_runner_commands(std::string_view text) {
  std::string safe;
  std::size_t copied = 0;
  bool is_line_start = true;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const auto follows = [&](std::string_view mark) { return equal_ignoring_case(text.substr(at, mark.size()), mark); };
    if ((c == ':' && is_line_start && follows("::")) ||
        (c == '#' && (follows("##[") || follows("##vso[") || follows("##teamcity[")))) {
      safe.append(text.substr(copied, at - copied)).append(c == ':' ? "\\u003a" : "\\u0023");
      copied = at + 1;
    }
    // A runner trims all of Unicode's white space.
    is_line_start = c == '\n' || c == '\r' || (is_line_start && (c <= ' ' || (c & 0x80) != 0));
  }
  return safe.append(text.substr(copied));
}

std::string printable(std::string_view text) {
  std::string shown;
  shown.reserve(text.size());
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t start = at;
    while (at < text.size() && ((text[at] >= ' ' && text[at] <= '~') || text[at] == '\n')) ++at;
    shown += text.substr(start, at - start);
    if (at == text.size()) break;
    const char32_t c = next_code_point(text, at);
    const bool is_control = (c < ' ' && c != '\n' && c != '\t') || (c >= 0x7F && c < 0xA0);
    const bool reorders_text = (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
    if (is_control || reorders_text || c == 0xFFFE || c == 0xFFFF) {
      shown += fmt::format("\\u{:04x}", static_cast<unsigned>(c));
    } else {
      append_code_point(shown, c);
    }
  }
  return shown;
}

std::string full_message(const Finding& finding) {
  std::string text = finding.object ? fmt::format("{}: {}", finding.object->label(), finding.message) : finding.message;
  if (!finding.fix.empty()) text += "\nFix: " + finding.fix;
  if (finding.waived) text += "\nWaived: " + finding.waiver_reason;
  return text;
}

std::string count_findings(const Findings& findings) {
  std::size_t errors = 0;
  std::size_t warnings = 0;
  std::size_t waived = 0;
  for (const Finding& finding : findings) {
    waived += finding.waived ? 1 : 0;
    errors += is_failure(finding) ? 1 : 0;
    warnings += !finding.waived && finding.severity == Severity::kWarning ? 1 : 0;
  }
  const std::string text = count_of(errors, "error") + ", " + count_of(warnings, "warning");
  return waived == 0 ? text : fmt::format("{}, {} waived", text, waived);
}

std::string first_few(const std::vector<std::string>& items) {
  constexpr std::size_t kShown = 3;
  if (items.size() <= kShown + 1) return join(items, ", ");
  return fmt::format("{} and {} more", join({items.begin(), items.begin() + kShown}, ", "), items.size() - kShown);
}

std::string status_label(const Target& target) {
  return std::string(target.is_skipped ? "skipped" : status_name(target.status));
}

std::string example_label(const Target& target) {
  if (!target.test.empty()) return fmt::format("{}: {}", target.example, target.test);
  if (!target.example.empty()) return target.example;
  return target.is_made_up ? "(made up)" : "(no example)";
}

std::string describe_checked(const Checked& checked) {
  return fmt::format("Rendered {} of {}; {} of {} had a schema.", checked.compositions_rendered,
                     count_of(checked.compositions, "composition"), checked.objects_with_schema,
                     count_of(checked.objects, "object"));
}

std::string describe_kinds(const Target& target) {
  std::vector<std::string> parts;
  parts.reserve(target.kinds.size());
  for (const auto& [kind, count] : target.kinds) parts.push_back(fmt::format("{} {}", count, kind));
  return join(parts, ", ");
}

}  // namespace crosscheck::report
