#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/paths.h"
#include "report/report.h"
#include "workspace/scope.h"

namespace crosscheck::validate {

/// A repair that `--fix` wrote, or could not.
struct Fixed {
  fs::path file;
  int line = 0;
  std::string title;
  /// Why the file is as it was; empty if it was written.
  std::string failure;
};

/// Validates the files behind a `Sources`, and writes nothing. Throws `Error` as `validate` does.
using DryRun = std::function<report::Report(Sources&)>;

/// Applies the safe repairs of the errors that `dry_run` finds, but for those of layout. They are tried in memory
/// first, again and again, since one fault may hide the next. The result also has the names that it left wrong.
std::vector<Fixed> apply_safe_repairs(const FileSystem& files, const workspace::Request& request,
                                      const fs::path& config_file, const DryRun& dry_run);

/// Says in the report what was changed.
void tell_of(const std::vector<Fixed>& fixed, report::Report& report);

}  // namespace crosscheck::validate
