#include "flux/tools.h"

#include <fmt/core.h>

#include "base/digest.h"
#include "base/files.h"
#include "base/text.h"
#include "flux/paths.h"

namespace crosscheck::flux {
namespace {

fs::path results_folder() { return cache_directory() / "builds-1"; }

}  // namespace

std::string digest_of(const Files& files) {
  std::string all;
  for (const auto& [path, contents] : files) all += path + '\0' + digest(Digest::kSha256, contents);
  return hex_digest(Digest::kSha256, all);
}

ProcessResult run_on_copies(const std::vector<std::string>& command, const Files& files) {
  const TemporaryFolder folder;
  for (const auto& [path, contents] : files) {
    if (leaves_source(clean_path(path))) throw Error(fmt::format("the file {} lies outside its source", path));
    folder.write(clean_path(path), contents);
  }
  const std::string none = (folder.path() / "none").string();
  ProcessResult result = run_process({.arguments = command,
                                      .directory = folder.path(),
                                      // Version managers need `HOME`, but helm must find no plugin or cluster there.
                                      .environment = {{"PATH", environment_variable("PATH")},
                                                      {"HOME", environment_variable("HOME")},
                                                      {"HELM_CACHE_HOME", none},
                                                      {"HELM_CONFIG_HOME", none},
                                                      {"HELM_DATA_HOME", none},
                                                      {"KUBECONFIG", none},
                                                      {"GIT_ALLOW_PROTOCOL", "none"},
                                                      {"GOGC", "400"}},
                                      .inherits_environment = false});
  result.err = replace_all(result.err, fs::canonical(folder.path()).string() + '/', "");
  return result;
}

CachedResult::CachedResult(const std::vector<std::string>& command, const std::string& digest) {
  std::error_code ignored;
  key_ = hex_digest(Digest::kSha256,
                    fmt::format("{} {} {} {}", join(command, "\n"), fs::file_size(command[0], ignored),
                                fs::last_write_time(command[0], ignored).time_since_epoch().count(), digest));
}

std::optional<std::string> CachedResult::read() const {
  try {
    const fs::path file = results_folder() / key_;
    std::error_code ignored;
    return fs::exists(file, ignored) ? std::optional(read_file(file)) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

void CachedResult::write(std::string_view result) const {
  try {
    // A private repository stays private here too.
    if (fs::create_directories(results_folder())) fs::permissions(results_folder(), fs::perms::owner_all);
    write_file_atomically(results_folder() / key_, result);
  } catch (const std::runtime_error&) {
    return;
  }
}

}  // namespace crosscheck::flux
