#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "analysis/analysis.h"
#include "base/once_cache.h"
#include "checks/work.h"

namespace crosscheck::validate {

/// What the jobs of earlier revisions found, and what each asked of the files. Those revisions and the next must use
/// one `Carryover`, so that an origin means the same to all. For one run at a time.
class JobMemory {
 private:
  friend class Recall;

  struct Job {
    /// Each with a hash of its answer.
    std::vector<std::pair<Access, std::size_t>> accesses;
    std::vector<checks::Work> works;
  };

  /// The jobs of revisions that agree in all that a job may use without asking for it.
  struct Setting {
    std::string digest;
    std::map<std::string, std::shared_ptr<const Job>> jobs;
  };

  /// The latest first. Typing breaks a document and mends it again, so the one before is worth keeping.
  std::vector<Setting> settings_;
};

/// One run's use of a `JobMemory`. Safe to share between threads.
class Recall {
 public:
  /// `analysis` must do nothing outside a `Recording`, and its files must give the same answers throughout.
  Recall(JobMemory& memory, const analysis::Analysis& analysis);

  /// What the job found before, if every question that it put to the files still has the same answer.
  std::optional<std::vector<checks::Work>> find(const std::string& key) const;
  void keep(const std::string& key, const Footprint& footprint, std::vector<checks::Work> works);

 private:
  std::size_t answer_to(const Access& access) const;
  std::string digest_of_setting() const;

  const analysis::Analysis& analysis_;
  OnceCache<std::size_t, Access> answers_;
  mutable std::mutex mutex_;
  JobMemory::Setting* setting_ = nullptr;
};

}  // namespace crosscheck::validate
