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
  for (;; std::this_thread::sleep_for(kWatchInterval)) {
    Sources sources(first.files().over(disk_store()));
    std::string stamp = workspace::repository_stamp(sources.files(), watched.root, watched.config);
    if (stamp == checked) continue;
    checked = std::move(stamp);
    try {
      check(sources);
    } catch (const Error& error) {
      print_findings({report::finding_from(error)}, sources);
    }
    print_notice("Watching for changes; Ctrl-C stops.");
  }
}

}  // namespace crosscheck::cli
