#pragma once

#include <filesystem>
#include <string_view>

#include "analysis/analysis.h"
#include "base/once_cache.h"

namespace crosscheck::checks {

/// The objects that the tests of one file give, written out or by path. Everything here throws `Error`, at the test's
/// line if no other is at fault. Safe to share between threads.
class TestInputs {
 public:
  /// Paths start at `folder`.
  TestInputs(const analysis::Analysis& analysis, std::filesystem::path file, std::filesystem::path folder)
      : analysis_(analysis), file_(std::move(file)), folder_(std::move(folder)) {}

  const std::filesystem::path& file() const { return file_; }
  const std::filesystem::path& folder() const { return folder_; }

  /// `given` is an object, the path of a file or of a folder, a list of those, or null.
  doc::List all(const doc::Value& given, std::string_view what) const;

  /// The first of those that has `kind`. With no kind, the one XR among them.
  workspace::Document one(const doc::Value& given, std::string_view what, std::string_view kind = {}) const;

 private:
  const analysis::Analysis& analysis_;
  std::filesystem::path file_;
  std::filesystem::path folder_;
  OnceCache<doc::List> loaded_;
};

}  // namespace crosscheck::checks
