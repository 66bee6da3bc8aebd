#include "cli/watch.h"

#include <chrono>
#include <thread>

#include "base/file_system.h"
#include "cli/terminal.h"
#include "workspace/layout.h"

namespace crosscheck::cli {

void watch(const AnalysisOptions& analysis, Sources& first, const std::function<void(Sources&)>& check) {
  constexpr std::chrono::milliseconds kWatchInterval{200};
  const workspace::Workspace watched =
      workspace::open_workspace(analysis.request(first), analysis.options().config_file, first);
  std::string checked = "nothing yet";
  // Templates and the inputs of tests may have any name.
  std::vector<fs::path> read;
  const auto stamp_of_read = [&](const FileSystem& files) {
    std::string stamp;
    for (const fs::path& file : read) stamp += files.stamp(file);
    return stamp;
  };
  for (;; std::this_thread::sleep_for(kWatchInterval)) {
    Sources sources(first.files().over(disk_store()));
    const std::string stamp = workspace::repository_stamp(sources.files(), watched.root, watched.config);
    if (stamp + stamp_of_read(sources.files()) == checked) continue;
    try {
      check(sources);
    } catch (const Error& error) {
      print_findings({report::finding_from(error)}, sources);
    }
    read.clear();
    for (const FileId file : sources.loaded()) read.push_back(sources.path(file));
    checked = stamp + stamp_of_read(sources.files());
    print_notice("Watching for changes; Ctrl-C stops.");
  }
}

}  // namespace crosscheck::cli
