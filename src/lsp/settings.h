#pragma once

#include <memory>

#include "analysis/options.h"
#include "base/file_system.h"

namespace crosscheck::lsp {

/// What the command line says. Neither the editor's messages nor the repository can change it.
struct Settings {
  /// Every revision has its trust.
  std::shared_ptr<const FileSystem> files;
  analysis::Options options;
  fs::path baseline;
  /// Only for the check that follows a save.
  bool allow_hooks = false;
};

}  // namespace crosscheck::lsp
