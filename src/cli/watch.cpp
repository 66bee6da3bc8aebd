#include "cli/watch.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <thread>

#include "base/file_system.h"
#include "base/footprint.h"
#include "cli/terminal.h"
#include "workspace/layout.h"

namespace crosscheck::cli {
namespace {

/// What a round read, and how that stood. Templates, the inputs of tests and a function's files may have any name.
using WatchedStamps = std::map<Access, std::string>;

std::string watched_stamp(const FileSystem& files, const Access& access) {
  return access.kind == Access::Kind::kRead ? files.stamp(access.path) : files.answer(access);
}

}  // namespace

void watch(const AnalysisOptions& analysis, Sources& first, const std::function<void(Sources&)>& check) {
  constexpr std::chrono::milliseconds kWatchInterval{200};
  const workspace::Workspace watched =
      workspace::open_workspace(analysis.request(first), analysis.options().config_file, first);
  // Only native code is changed by a new file of any name.
  const bool watches_folders = analysis.options().sandboxes.is_allowed;
  std::string checked = "nothing yet";
  WatchedStamps stamps;
  for (;; std::this_thread::sleep_for(kWatchInterval)) {
    Sources sources(first.files().over(disk_store()));
    const FileSystem& files = sources.files();
    // Taken before the round, so that a save during it starts another.
    const std::string stamp = workspace::repository_stamp(files, watched.root, watched.config);
    WatchedStamps before = stamps;
    for (auto& [access, known] : before) known = watched_stamp(files, access);
    const auto is_same = [&](const auto& entry) { return stamps.at(entry.first) == entry.second; };
    if (stamp == checked && std::all_of(before.begin(), before.end(), is_same)) continue;
    std::set<Access> accesses;
    {
      Recording recording;
      try {
        check(sources);
      } catch (const Error& error) {
        print_findings({report::finding_from(error)}, sources);
      }
      accesses = all_accesses(*recording.footprint());
    }
    for (const FileId file : sources.loaded()) accesses.insert({Access::Kind::kRead, sources.path(file)});
    checked = stamp;
    stamps.clear();
    for (const Access& access : accesses) {
      if (access.kind != Access::Kind::kRead && !(access.kind == Access::Kind::kList && watches_folders)) continue;
      const auto known = before.find(access);
      stamps[access] = known != before.end() ? known->second : watched_stamp(files, access);
    }
    print_notice("Watching for changes; Ctrl-C stops.");
  }
}

}  // namespace crosscheck::cli
