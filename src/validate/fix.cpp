#include "validate/fix.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "base/text.h"
#include "checks/repairs/own_files.h"
#include "checks/repairs/repairs.h"
#include "doc/rename.h"
#include "kcl/format/format.h"
#include "report/masker.h"
#include "workspace/layout.h"

namespace crosscheck::validate {
namespace {

/// How many times the repository is validated before anything is written.
constexpr int kMostTrials = 50;

using Texts = std::map<fs::path, std::string>;
using Line = std::pair<fs::path, int>;

/// A validation of the checkout with some files changed.
struct Trial {
  std::unique_ptr<Sources> sources;
  fs::path root;
  report::Findings failures;
  report::Findings warnings;
  bool has_verdict = false;

  Line line_of(Origin origin) const {
    return origin ? Line(sources->path(sources->outermost(origin).file), sources->locate(origin).line) : Line();
  }
};

/// The safe repair of one wrong name.
struct Correction {
  std::string title;
  Edit edit;
  Line line;

  std::string key() const { return line.first.native() + '\n' + title; }
};

// The format check rewrites its files itself, after these repairs.
bool is_of_layout(const report::Finding& finding) {
  return !finding.rules.empty() && finding.rule().criterion() == report::CriterionId::kFormat;
}

const Repair* safe_repair_of(const report::Finding& finding) {
  if (is_of_layout(finding)) return nullptr;
  return finding.repairs.size() == 1 && finding.repairs[0].is_safe && finding.repairs[0].edits.size() == 1
             ? finding.repairs.data()
             : nullptr;
}

std::string_view without_quotes(std::string_view word) {
  word.remove_prefix(std::min(word.find_first_not_of("\\\"'"), word.size()));
  return word.substr(0, word.find_last_not_of("\\\"'") + 1);
}

std::size_t count_whole_words(std::string_view text, std::string_view word) {
  const auto is_in_word = [&](std::size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  std::size_t count = 0;
  for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1))
    count += is_in_word(at - 1) || is_in_word(at + word.size()) ? 0 : 1;
  return count;
}

// A name that is written twice may be meant, and its definition be what is wrong, missing or out of scope.
bool is_written_once(const Edit& edit, const Sources& sources) {
  std::size_t count = 0;
  for (const FileId file : sources.loaded())
    count += count_whole_words(sources.text(file), without_quotes(edit.former));
  return count == 1;
}

std::vector<Correction> corrections_in(const Trial& trial) {
  std::vector<Correction> corrections;
  std::set<std::string> seen;
  for (const report::Finding& finding : trial.failures) {
    const Repair* repair = safe_repair_of(finding);
    if (repair == nullptr) continue;
    Correction correction{repair->title, repair->edits[0], trial.line_of(repair->edits[0].origin)};
    if (seen.insert(correction.title).second && is_written_once(correction.edit, *trial.sources))
      corrections.push_back(std::move(correction));
  }
  return corrections;
}

// Two wrong names for one right one would make a key twice.
bool conflict(const Edit& a, const Edit& b) {
  const bool overlap =
      a.origin.offset < b.origin.offset + b.former.size() && b.origin.offset < a.origin.offset + a.former.size();
  return a.origin.file == b.origin.file && (overlap || without_quotes(a.text) == without_quotes(b.text));
}

/// Why a finding's repair is not one to try; empty if it is.
std::string doubt_about(const report::Finding& finding, const Sources& sources) {
  if (finding.repairs.empty())
    return fmt::format("`{}` is there already, or cannot be written in its place", doc::name_offered_by(finding.fix));
  if (!report::is_failure(finding)) return "it is only a warning, so it may work as it is";
  const Edit& edit = finding.repairs[0].edits.at(0);
  const std::string_view former = without_quotes(edit.former);
  const std::string name(without_quotes(edit.text));
  const bool is_renaming = finding.repairs[0].is_renaming;
  if (is_renaming && finding.repairs.size() > 1)
    return fmt::format("`{}` is near to `{}` too", former, without_quotes(finding.repairs[1].edits.at(0).text));
  if (is_renaming && !doc::is_sure_slip(former, {name}))
    return fmt::format("`{}` may be another word, and no slip", former);
  const bool is_safe = safe_repair_of(finding) != nullptr;
  // The type checker calls no repair of a name safe once it has met the name twice.
  if ((is_safe || (!finding.rules.empty() && finding.rule().text().starts_with("kcl/"))) && is_renaming &&
      !is_written_once(edit, sources))
    return fmt::format("`{}` is written more than once, so its definition may be what is wrong", former);
  return is_safe ? "" : "a repair of this kind may change what is meant, so a person must accept it";
}

class Fixer {
 public:
  Fixer(const FileSystem& files, const workspace::Request& request, const fs::path& config_file, const DryRun& dry_run)
      : files_(files), request_(request), config_file_(config_file), dry_run_(dry_run) {}

  std::vector<Fixed> fix() && {
    Trial last = run_with({});
    for (int trials = 1; trials < kMostTrials; ++trials) {
      const std::vector<Correction> chosen = choose(last);
      if (chosen.empty()) break;
      Texts texts = texts_after(chosen, last);
      Trial next = run_with(texts);
      if (reject_unproven(chosen, last, next)) continue;
      for (const Correction& correction : chosen) note(correction, last);
      texts_ = std::move(texts);
      last = std::move(next);
    }
    // With no report, nothing could say what was changed.
    if (!last.has_verdict) return {};
    for (const auto& [file, text] : texts_) write(file, text);
    note_held_back(last);
    std::stable_sort(fixed_.begin(), fixed_.end(), [](const Fixed& a, const Fixed& b) {
      return std::tie(a.file, a.line) < std::tie(b.file, b.line);
    });
    return std::move(fixed_);
  }

 private:
  Trial run_with(const Texts& texts) const {
    Texts by_real_path;
    for (const auto& [file, text] : texts) by_real_path[files_.real_path(file)] = text;
    Trial trial{std::make_unique<Sources>(files_.over(buffer_store(std::move(by_real_path))))};
    Sources& sources = *trial.sources;
    try {
      trial.root = workspace::repository_root(
          sources.files(), workspace::load_config(sources, request_.path, config_file_), request_.path);
      for (report::Finding& finding : dry_run_(sources).findings) {
        if (finding.waived || finding.severity == report::Severity::kNote) continue;
        (report::is_failure(finding) ? trial.failures : trial.warnings).push_back(std::move(finding));
      }
      trial.has_verdict = true;
    } catch (const Error& error) {
      report::Masker(sources).mask(trial.failures.emplace_back(report::finding_from(error)));
      if (trial.root.empty()) trial.root = root_without_config(trial.line_of(error.origin).first);
    }
    return trial;
  }

  fs::path root_without_config(const fs::path& broken) const {
    const fs::path start = normal_path(request_.path);
    if (std::optional<fs::path> top = files_.git_top(start)) return *std::move(top);
    return !broken.empty() && is_under(start, broken.parent_path()) ? broken.parent_path() : start;
  }

  std::vector<Correction> choose(const Trial& trial) const {
    const std::vector<Correction> all = corrections_in(trial);
    std::vector<Correction> chosen;
    for (const Correction& correction : all) {
      const auto is_rival = [&](const Correction& other) {
        return &other != &correction && conflict(correction.edit, other.edit);
      };
      if (!rejected_.contains(correction.key()) && std::none_of(all.begin(), all.end(), is_rival) &&
          !checks::changes_in_repository({.edits = {correction.edit}}, *trial.sources, trial.root).empty())
        chosen.push_back(correction);
    }
    return chosen;
  }

  Texts texts_after(const std::vector<Correction>& chosen, const Trial& trial) const {
    Repair all;
    for (const Correction& correction : chosen) all.edits.push_back(correction.edit);
    Texts texts = texts_;
    for (const report::FileChange& change : report::changes_of(all, *trial.sources))
      texts[change.path] = report::replaced(trial.sources->text(change.file), change.replacements);
    return texts;
  }

  // A guess that leaves an error on its line is no longer sure, unless that error was there or comes of another slip.
  bool reject_unproven(const std::vector<Correction>& chosen, const Trial& before, const Trial& after) {
    std::set<std::pair<Line, std::string>> known;
    for (const report::Finding& finding : before.failures)
      known.emplace(before.line_of(finding.origin), finding.message);
    std::set<std::string_view> names_to_come;
    for (const report::Finding& finding : after.failures) {
      if (const Repair* repair = safe_repair_of(finding)) names_to_come.insert(without_quotes(repair->edits[0].text));
    }
    std::set<Line> spoilt;
    for (const report::Finding& finding : after.failures) {
      const Line line = after.line_of(finding.origin);
      const bool may_go = finding.is(kcl::kFormatRule) || safe_repair_of(finding) != nullptr ||
                          names_to_come.contains(split(finding.path, '.').back());
      if (!may_go && !known.contains({line, finding.message})) spoilt.insert(line);
    }
    const std::size_t count = rejected_.size();
    for (const Correction& correction : chosen) {
      if ((before.has_verdict && !after.has_verdict) || spoilt.contains(correction.line))
        rejected_.insert(correction.key());
    }
    return rejected_.size() > count;
  }

  void note(const Correction& correction, const Trial& trial) {
    const FileId file = correction.edit.origin.file;
    originals_.try_emplace(trial.sources->path(file), trial.sources->text(file));
    fixed_.push_back({correction.line.first, correction.line.second, correction.title});
    writer_ = trial.sources->files().over(disk_store());
  }

  std::string why_not_applied(const report::Finding& finding, const Trial& trial,
                              const std::vector<Correction>& all) const {
    if (std::string doubt = doubt_about(finding, *trial.sources); !doubt.empty()) return doubt;
    const Repair& repair = finding.repairs[0];
    const Correction correction{repair.title, repair.edits[0], trial.line_of(repair.edits[0].origin)};
    if (checks::changes_in_repository(repair, *trial.sources, trial.root).empty()) {
      const std::string_view place =
          checks::why_not_editable(trial.sources->files(), trial.root, correction.line.first);
      return fmt::format("the file is {}", place.empty() ? "generated" : place);
    }
    for (const Correction& other : all) {
      if (other.title != correction.title && conflict(correction.edit, other.edit))
        return fmt::format("it clashes with the repair on line {}", other.line.second);
    }
    if (rejected_.contains(correction.key())) return "with it there would be a new error";
    return fmt::format("--fix stops after {} rounds; run it again", kMostTrials);
  }

  void note_held_back(const Trial& trial) {
    const std::vector<Correction> all = corrections_in(trial);
    std::set<std::pair<Line, std::string>> seen;
    for (const report::Findings* findings : {&trial.failures, &trial.warnings}) {
      for (const report::Finding& finding : *findings) {
        const bool has_repair = !finding.repairs.empty();
        const bool has_hint = report::is_failure(finding) && !doc::name_offered_by(finding.fix).empty();
        if (is_of_layout(finding) || (!has_repair && !has_hint)) continue;
        const Line line = trial.line_of(has_repair ? finding.repairs[0].edits.at(0).origin : finding.origin);
        const std::string title = has_repair ? finding.repairs[0].title : "";
        if (line.second != 0 && seen.emplace(line, title).second)
          fixed_.push_back({line.first, line.second, title, why_not_applied(finding, trial, all)});
      }
    }
  }

  void write(const fs::path& file, std::string_view text) {
    try {
      if (writer_->read_text(file) != originals_.at(file)) throw Error("the file has changed meanwhile");
      checks::rewrite_text(*writer_, file, text);
    } catch (const Error& error) {
      for (Fixed& fixed : fixed_) {
        if (fixed.file == file) fixed.failure = error.what();
      }
    }
  }

  const FileSystem& files_;
  const workspace::Request& request_;
  const fs::path& config_file_;
  const DryRun& dry_run_;
  /// The disk, with the checkout that the trials found.
  std::shared_ptr<const FileSystem> writer_;
  Texts originals_;
  Texts texts_;
  std::set<std::string> rejected_;
  std::vector<Fixed> fixed_;
};

}  // namespace

std::vector<Fixed> apply_safe_repairs(const FileSystem& files, const workspace::Request& request,
                                      const fs::path& config_file, const DryRun& dry_run) {
  return Fixer(files, request, config_file, dry_run).fix();
}

void tell_of(const std::vector<Fixed>& fixed, report::Report& report) {
  constexpr std::size_t kMostReasonsShown = 10;
  doc::Value rows = doc::Value::list();
  doc::Value held = doc::Value::list();
  for (const auto& [file, line, title, failure] : fixed) {
    const std::string name = display_path(file);
    doc::Value row = doc::Value::map({{"file", name}, {"line", line}, {"title", title}});
    if (failure.empty()) {
      report.remarks.push_back(fmt::format("Fixed {}:{}: {}", name, line, title));
      rows.push_back(std::move(row));
      continue;
    }
    if (held.size() < kMostReasonsShown) {
      report.remarks.push_back(
          fmt::format("Not fixed {}:{}: {}{}", name, line, title.empty() ? "" : title + ": ", failure));
    }
    row.set("reason", failure);
    held.push_back(std::move(row));
  }
  if (held.size() > kMostReasonsShown)
    report.remarks.push_back(
        fmt::format("Not fixed: {} more (`notFixed` in the JSON has each).", held.size() - kMostReasonsShown));
  report.extra.set("fixed", std::move(rows));
  report.extra.set("notFixed", std::move(held));
}

}  // namespace crosscheck::validate
