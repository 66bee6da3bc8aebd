#include "checks/reads/read_repairs.h"

#include <algorithm>
#include <cctype>

#include "doc/rename.h"
#include "report/file_changes.h"

namespace crosscheck::checks {
namespace {

std::size_t find_whole_name(std::string_view line, std::string_view name, std::size_t from) {
  const auto is_in_name = [&](std::size_t at) {
    return at < line.size() &&
           (std::isalnum(static_cast<unsigned char>(line[at])) != 0 || line[at] == '_' || line[at] == '$');
  };
  std::size_t at = line.find(name, from);
  while (at != std::string_view::npos && (is_in_name(at - 1) || is_in_name(at + name.size())))
    at = line.find(name, at + 1);
  return at;
}

}  // namespace

std::vector<Repair> repairs_of_step(std::span<const doc::ReadStep> steps, std::string_view name,
                                    const Sources& sources) {
  const doc::ReadStep& wrong = steps.back();
  if (!wrong.origin || wrong.name.empty() || name.empty()) return {};
  const std::string_view text = sources.text(wrong.origin.file);
  const std::string_view rest = text.substr(std::min<std::size_t>(wrong.origin.offset, text.size()));
  const std::string_view line = rest.substr(0, rest.find('\n'));
  // The steps of a field path share one origin.
  std::size_t end = 0;
  for (const doc::ReadStep& step : steps) {
    if (step.origin != wrong.origin || !step.is_key()) continue;
    const std::size_t at = find_whole_name(line, step.name, end);
    if (at == std::string_view::npos) return {};
    end = at + step.name.size();
  }
  const std::size_t at = end - wrong.name.size();
  const bool is_quoted =
      at > 0 && end < line.size() && line[at - 1] == line[end] && (line[end] == '"' || line[end] == '\'');
  if (!doc::is_as_plain(name, is_quoted ? "-./" : wrong.name)) return {};
  return {doc::renaming({wrong.origin.file, static_cast<std::uint32_t>(wrong.origin.offset + at)}, wrong.name, name)};
}

std::vector<Repair> repairs_of_gap(const Gap& gap, const doc::ReadPath& path, const Sources& sources) {
  if (gap.likeness < Gap::Likeness::kSimilar) return {};
  return repairs_of_step(std::span(path).first(gap.step + 1), doc::name_offered_by(gap.fix), sources);
}

void repair_patched_fields(schema::Verdict& verdict, const Sources& sources) {
  const auto applies = [&](const Repair& repair) { return report::in_outermost_files(repair, sources).has_value(); };
  for (std::size_t i = 0; i < verdict.violations.size(); ++i) {
    const schema::Violation& violation = verdict.violations[i];
    report::Finding& finding = verdict.findings[i];
    if (violation.fault != schema::Fault::kUnknownField || finding.repairs.empty() ||
        std::any_of(finding.repairs.begin(), finding.repairs.end(), applies))
      continue;
    doc::ReadPath written;
    for (const doc::PathSegment& segment : violation.path) {
      if (!segment.index) written.push_back({.name = segment.key, .origin = finding.origin});
    }
    finding.repairs = repairs_of_step(written, doc::name_offered_by(violation.fix), sources);
  }
}

}  // namespace crosscheck::checks
