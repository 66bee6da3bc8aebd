#include "validate/beyond_examples.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "base/text.h"
#include "base/unicode.h"
#include "kcl/lint/branches.h"
#include "kcl/program/parse_cache.h"
#include "validate/explore/explore.h"
#include "workspace/layout.h"

namespace crosscheck::validate {
namespace {

// A line is new if its file has it more often than the base's, so moved lines are not.
bool is_new_line(Origin origin, const Sources& sources, const diff::BaseTree& base) {
  const Location place = sources.locate(origin);
  if (place.path.empty()) return false;
  const auto copies_in = [line = trim(place.line_text)](std::string_view text) {
    const std::vector<std::string_view> lines = split_lines(text);
    return std::count_if(lines.begin(), lines.end(), [&](std::string_view other) { return trim(other) == line; });
  };
  std::error_code ignored;
  const fs::path old = base.to_base(workspace::normal_path(place.path));
  return !fs::is_regular_file(old, ignored) ||
         copies_in(sources.text(sources.outermost(origin).file)) > copies_in(decode_text(read_file(old)));
}

bool is_already_found(const report::Finding& finding, const std::vector<Work>& works, const Sources& sources) {
  for (const Work& work : works) {
    for (const Outcome& outcome : work.outcomes) {
      const auto is_same = [&](const report::Finding& other) {
        return other.rules[0] == finding.rules[0] &&
               sources.outermost(other.origin) == sources.outermost(finding.origin);
      };
      if (std::any_of(outcome.findings.begin(), outcome.findings.end(), is_same)) return true;
    }
  }
  return false;
}

}  // namespace

Work name_unreached_branches(const Session& session, const std::vector<Work>& works) {
  std::map<FileId, kcl::Version> files;
  std::map<std::tuple<FileId, std::uint32_t, bool>, bool> taken;
  for (const Work& work : works) {
    for (const auto& [version, branch] : work.branches) {
      files.emplace(branch.origin.file, version);
      taken[{branch.origin.file, branch.origin.offset, branch.when_true}] |= branch.taken;
    }
  }
  report::Findings notes;
  for (const auto& [file, version] : files) {
    for (const kcl::ComposingBranch& branch :
         kcl::find_composing_branches(*session.engine().parse_cache().parse(file, version))) {
      const auto way = taken.find({file, branch.condition.offset, branch.when_true});
      // If neither way was taken, an outer branch is the one to name.
      if (way == taken.end() || way->second || !taken[{file, branch.condition.offset, !branch.when_true}]) continue;
      notes.push_back({.rules = {"render/unreached-branch"},
                       .severity = report::Severity::kNote,
                       .message = fmt::format("no example makes this {}, so {} that it composes is not checked",
                                              branch.when_true ? "true" : "false",
                                              branch.kind.empty() ? "the resource" : "the " + branch.kind),
                       .origin = branch.condition,
                       .fix = "add an example that does, or run `crosscheck explore`"});
    }
  }
  Work work;
  work.add(Check::kNone, std::move(notes));
  return work;
}

Work explore_changes(const Session& session, const workspace::Scope& scope, const diff::BaseTree& base,
                     const std::vector<Work>& works) {
  Work work;
  if (scope.compositions.empty()) return work;
  const Sources& sources = session.sources();
  report::Report explored = explore::explore(session, scope, {.runs = kRunsForChangedCode}).report;
  std::erase_if(explored.findings, [&](const report::Finding& finding) {
    const bool is_changed = is_new_line(finding.origin, sources, base) ||
                            std::any_of(finding.related.begin(), finding.related.end(), [&](const Related& related) {
                              return is_new_line(related.origin, sources, base);
                            });
    return !is_changed || is_already_found(finding, works, sources);
  });
  const bool is_complete =
      std::none_of(explored.targets.begin(), explored.targets.end(),
                   [](const report::Target& target) { return target.status == report::Status::kUnchecked; });
  work.outcomes.push_back({Check::kExplore, is_complete, std::move(explored.findings)});
  return work;
}

}  // namespace crosscheck::validate
