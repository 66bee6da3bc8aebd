#pragma once

#include <string>
#include <vector>

#include "base/source.h"
#include "cli/command.h"
#include "compose/render.h"

namespace crosscheck::cli {

/// The files and values that `render` is given, under the flags of `crossplane render`.
class RenderInputs {
 public:
  void declare(Options& options);

  const std::string& xr_path() const { return xr_; }
  const std::string& composition_path() const { return composition_; }
  /// Whether anything but the positional arguments was given.
  bool has_flags() const;

  /// Throws `Error` for a file that cannot be read or holds the wrong thing.
  compose::RenderInput load(Sources& sources) const;

 private:
  std::vector<doc::Value> load_functions(Sources& sources) const;
  doc::Value load_context(Sources& sources) const;

  std::string xr_;
  std::string composition_;
  std::string functions_;
  std::string xrd_;
  std::string schemas_;
  std::vector<std::string> observed_;
  std::vector<std::string> required_;
  std::vector<std::string> extra_;
  std::vector<std::string> connection_secrets_;
  std::vector<std::string> credentials_;
  std::vector<std::string> context_files_;
  std::vector<std::string> context_values_;
  std::vector<std::string> annotations_;
};

}  // namespace crosscheck::cli
