#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "analysis/analysis.h"
#include "base/carryover.h"
#include "validate/editing.h"

namespace crosscheck::lsp {

/// What the revisions of one folder hand on to each other. An origin means the same to all of them, so the text of
/// each edit stays until the lineage is replaced.
class Lineage {
 public:
  explicit Lineage(const FileSystem& trust) : files_(trust.over(disk_store())) {}

  /// Whether it holds so much more text than one revision needs that a new start is cheaper.
  bool is_worn() const;

 private:
  friend class Revision;

  std::shared_ptr<FileSystem> files_over(std::shared_ptr<const FileStore> store) const;
  void note_check(const FileSystem& files);

  Sources texts_;
  Carryover carryover_;
  validate::JobMemory memory_;

  mutable std::mutex mutex_;
  /// With the packages that were fetched so far, which the remembered jobs have read.
  std::shared_ptr<const FileSystem> files_;
  FileId counted_ = 0;
  std::size_t bytes_ = 0;
  std::size_t first_bytes_ = 0;
};

/// One folder at one moment. Nothing is read until it is asked for. Safe to share between threads.
class Revision {
 public:
  /// A thread needs one for as long as it uses a revision.
  class Visit {
   public:
    explicit Visit(const Revision& revision) : use_(&revision.lineage_->carryover_) {}

   private:
    Carryover::Use use_;
    Recording recording_;
  };

  Revision(fs::path folder, std::shared_ptr<Lineage> lineage, std::shared_ptr<const FileStore> store,
           analysis::Options options);

  const fs::path& folder() const { return folder_; }
  Sources& sources() const { return *sources_; }

  /// Null if the configuration is at fault.
  const analysis::Analysis* analysis() const;

  /// Those of `validate`, or else the fault that ends it. Null if it was stopped. Only one thread at a time may check
  /// the revisions of a lineage.
  const report::Findings* check(const validate::Editing& editing, const fs::path& baseline);
  /// Null before a check has ended. For the thread that checks.
  const report::Findings* findings() const { return findings_ ? &*findings_ : nullptr; }

 private:
  struct Opened {
    std::unique_ptr<const analysis::Analysis> analysis;
    std::optional<Error> fault;
  };

  const Opened& opened() const;

  fs::path folder_;
  std::shared_ptr<Lineage> lineage_;
  std::unique_ptr<Sources> sources_;
  analysis::Options options_;
  Once<Opened> opened_;
  std::optional<report::Findings> findings_;
};

}  // namespace crosscheck::lsp
