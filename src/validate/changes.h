#pragma once

#include <memory>
#include <string>

#include "analysis/revision.h"
#include "base/once_cache.h"

namespace crosscheck::validate {

/// What decides which jobs there are, and what goes with what.
doc::Value outline_of(const analysis::Analysis& analysis);

/// The reads of the files that any job may use without reading them: those of discovery, and of the policy's settings.
std::shared_ptr<const Footprint> shared_inputs(const analysis::Analysis& analysis);

/// What differs between the working tree and a revision, for `--changed-since`. A job is affected if a question that
/// it put to the files has another answer at the revision. Safe to share between threads.
class Changes {
 public:
  /// `head` must outlive it, and must so far have done nothing outside a `Recording`. Throws `Error` if there is no
  /// such revision.
  Changes(const analysis::Analysis& head, std::string revision, const report::Terms& terms);

  const analysis::Revision& base() const { return base_; }

  bool affects(const Footprint& footprint) const;

  /// Whether its file has the line more often than at the revision, so that a moved line is not new.
  bool is_new_line(Origin origin) const;

 private:
  bool differs(const Access& access) const;
  bool shared_inputs_differ(const report::Terms& terms) const;

  const analysis::Analysis& head_;
  analysis::Revision base_;
  OnceCache<bool, Access> accesses_;
  OnceCache<bool, std::shared_ptr<const Footprint>> parts_;
  bool affects_everything_ = false;
};

}  // namespace crosscheck::validate
