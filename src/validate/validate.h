#pragma once

#include "base/shard.h"
#include "report/report.h"
#include "validate/diff/base_tree.h"
#include "validate/diff/snapshots.h"
#include "validate/session.h"
#include "validate/verdict.h"
#include "workspace/scope.h"

namespace crosscheck::validate {

struct Run {
  /// Rewrite the files that are not formatted, then check them.
  bool fix = false;
  Excuse excuse;
  diff::SnapshotOptions snapshots;
  /// If set, the lines that this revision lacks are explored too.
  const diff::BaseTree* changed_since = nullptr;
};

/// The four stages over `scope`, or one shard's jobs of them. Throws `Error` if the scope is empty.
Evidence gather(const Session& session, const workspace::Scope& scope, const Run& run, Shard shard = {});

/// Gathers and judges. The findings are not yet merged.
report::Report validate(const Session& session, const workspace::Scope& scope, const Run& run = {});

}  // namespace crosscheck::validate
