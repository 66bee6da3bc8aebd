#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/subprocess.h"

/// Running kustomize and helm on copies of a repository's files.
namespace crosscheck::flux {

/// The work needs something that we do not fetch or run.
class CannotBuildHere : public Error {
 public:
  using Error::Error;
};

/// Contents by relative path.
using Files = std::map<std::string, std::string>;

std::string digest_of(const Files& files);

/// Runs the command in a new folder that holds only `files`, with none of our environment but `PATH` and `HOME`.
/// The folder's name is taken out of the error output.
ProcessResult run_on_copies(const std::vector<std::string>& command, const Files& files);

/// The result of a command on some files, kept in the cache. It is lost when the program changes.
class CachedResult {
 public:
  CachedResult(const std::vector<std::string>& command, const std::string& digest);

  std::optional<std::string> read() const;
  /// A cache that cannot be written only costs time.
  void write(std::string_view result) const;

 private:
  std::string key_;
};

}  // namespace crosscheck::flux
