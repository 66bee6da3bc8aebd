#include "checks/search/coverage.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace crosscheck::checks {
namespace {

/// Whether it was taken, by line, column and outcome.
using FileBranches = std::map<std::tuple<int, int, bool>, bool>;

std::map<std::string, FileBranches> locate_branches(const std::vector<kcl::Branch>& branches, const Sources& sources) {
  std::map<std::string, FileBranches> files;
  for (const kcl::Branch& branch : branches) {
    const Location place = sources.locate(branch.origin);
    files[place.path][{place.line, place.column, branch.when_true}] |= branch.taken;
  }
  return files;
}

template <typename Key>
std::size_t count_taken(const std::map<Key, bool>& all) {
  return static_cast<std::size_t>(std::count_if(all.begin(), all.end(), [](const auto& one) { return one.second; }));
}

// " Never true: lines 3, 8.", or nothing if every condition has had this outcome.
std::string never_taken(const doc::Value& missed, bool when) {
  constexpr std::size_t kMostLines = 20;
  std::vector<std::string> lines;
  for (const doc::Value& branch : missed.items()) {
    std::string line = std::to_string(branch["line"].as_int());
    if (branch["when"].as_bool() == when && (lines.empty() || lines.back() != line)) lines.push_back(std::move(line));
  }
  const std::size_t all = lines.size();
  if (all == 0) return {};
  lines.resize(std::min(all, kMostLines));
  return fmt::format(" Never {}: {} {}{}.", when, all == 1 ? "line" : "lines", join(lines, ", "),
                     all > kMostLines ? fmt::format(" and {} more", all - kMostLines) : "");
}

}  // namespace

bool Coverage::add(const std::vector<kcl::Branch>& run) {
  const std::size_t before = taken_;
  for (const kcl::Branch& branch : run) {
    bool& taken = branches_[{branch.origin.file, branch.origin.offset, branch.when_true}];
    if (branch.taken && !taken) ++taken_;
    taken |= branch.taken;
  }
  return taken_ > before;
}

std::vector<kcl::Branch> Coverage::branches() const {
  std::vector<kcl::Branch> all;
  all.reserve(branches_.size());
  for (const auto& [key, taken] : branches_)
    all.push_back({{std::get<0>(key), std::get<1>(key)}, std::get<2>(key), taken});
  return all;
}

doc::Value Coverage::by_file(const Sources& sources) const {
  doc::Value rows = doc::Value::list();
  for (const auto& [path, file] : locate_branches(branches(), sources)) {
    doc::Value missed = doc::Value::list();
    for (const auto& [key, taken] : file) {
      const auto [line, column, when] = key;
      if (!taken) missed.push_back(doc::Value::map({{"line", line}, {"column", column}, {"when", when}}));
    }
    rows.push_back(doc::Value::map(
        {{"file", path}, {"branches", file.size()}, {"taken", count_taken(file)}, {"missed", std::move(missed)}}));
  }
  return rows;
}

void Coverage::describe_in(report::Report& report, const Sources& sources) const {
  doc::Value files = by_file(sources);
  for (const doc::Value& file : files.items()) {
    const std::int64_t taken = file["taken"].as_int();
    const std::int64_t total = file["branches"].as_int();
    report.remarks.push_back(fmt::format("{}: {} of {} branches taken ({}%).{}{}", file["file"].str(), taken, total,
                                         100 * taken / total, never_taken(file["missed"], true),
                                         never_taken(file["missed"], false)));
  }
  report.extra.set("coverage", std::move(files));
}

std::string Coverage::lcov(const Sources& sources) const {
  std::string text;
  for (const auto& [path, file] : locate_branches(branches(), sources)) {
    text += fmt::format("TN:\nSF:{}\n", replace_all(path, "\n", "?"));
    std::map<int, bool> lines;
    for (const auto& [key, taken] : file) {
      const auto [line, column, when] = key;
      text += fmt::format("BRDA:{},{},{},{}\n", line, column, when ? 0 : 1, taken ? 1 : 0);
      lines[line] |= taken;
    }
    text += fmt::format("BRF:{}\nBRH:{}\n", file.size(), count_taken(file));
    for (const auto& [line, reached] : lines) text += fmt::format("DA:{},{}\n", line, reached ? 1 : 0);
    text += fmt::format("LF:{}\nLH:{}\nend_of_record\n", lines.size(), count_taken(lines));
  }
  return text;
}

}  // namespace crosscheck::checks
