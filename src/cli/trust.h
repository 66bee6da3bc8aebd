#pragma once

#include <string>
#include <vector>

#include "base/file_system.h"
#include "cli/command.h"

namespace crosscheck::cli {

/// A command's options, and `--allow-read` if it reads a repository that is not trusted.
class Declared {
 public:
  explicit Declared(Command& command);
  Declared(const Declared&) = delete;
  Declared& operator=(const Declared&) = delete;

  const Options& options() const { return options_; }

  /// Once the arguments are parsed: confines `files` to what they name and allow.
  void confine(FileSystem& files) const;

 private:
  bool is_trusted_;
  Options options_;
  std::vector<std::string> allowed_;
};

/// `--allow-functions`, which `CROSSCHECK_ALLOW_FUNCTIONS=1` gives too.
void declare_function_consent(Options& options, bool& is_allowed);

}  // namespace crosscheck::cli
