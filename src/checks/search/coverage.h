#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "kcl/engine.h"
#include "report/report.h"

namespace crosscheck::checks {

/// The branches of some code and patches, and which of them any run took.
class Coverage {
 public:
  /// Whether it took a branch that nothing had taken.
  bool add(const std::vector<kcl::Branch>& run);

  std::vector<kcl::Branch> branches() const;
  std::size_t total() const { return branches_.size(); }
  std::size_t taken() const { return taken_; }

  /// `{file, branches, taken, missed: [{line, column, when}]}` for each file, in order.
  doc::Value by_file(const Sources& sources) const;
  /// Adds that as `coverage`, and a remark for each file.
  void describe_in(report::Report& report, const Sources& sources) const;
  /// As an LCOV tracefile, in which a count is 0 or 1 and only lines with a condition appear.
  std::string lcov(const Sources& sources) const;

 private:
  std::map<std::tuple<FileId, std::uint32_t, bool>, bool> branches_;
  std::size_t taken_ = 0;
};

}  // namespace crosscheck::checks
