#pragma once

#include "checks/history/replay.h"

/// The values that Crossplane's reconciler writes, which no engine traces.
namespace crosscheck::checks::history {

/// Gives `xr` the uid and the label that the reconciler would add, as `seen` has them, each with its history.
void add_reconciler_fields(doc::Trace& trace, const doc::Value& seen, doc::Value& xr);

/// Gives a history to each value of the pass's result that its last step did not ask for.
void explain_additions(const Replay& replay, doc::Trace& trace, Pass& pass);

/// What the steps that ran asked for in the end.
const compose::State& final_state(const compose::RenderResult& result);

}  // namespace crosscheck::checks::history
