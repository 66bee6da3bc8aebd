// Forward references. A read of a global is meant to give its final value. Until the engine believes that it has that
// value, the read runs the global's last assignment out of turn, which may run the one before, and so on.

#include <algorithm>

#include "kcl/eval/machine/machine.h"

namespace crosscheck::kcl::eval {
namespace {

/// Irregular reads past this many are not recorded: the first few explain the rest.
constexpr std::size_t kMaxIrregularReads = 10'000;

bool same_object(const Value& a, const Value& b) {
  if (a.kind() != b.kind()) return false;
  if (a.is_list()) return &a.as_list() == &b.as_list();
  if (a.is_config()) return &a.as_dict() == &b.as_dict();
  if (a.is_string())
    return a.as_string().data() == b.as_string().data() && a.as_string().size() == b.as_string().size();
  if (a.is_float()) return a.as_float() == b.as_float();
  if (a.is_function()) return &a.as_function() == &b.as_function();
  if (a.is_unit()) return &a.as_unit() == &b.as_unit();
  return a.is_nullish() || a.as_int() == b.as_int();
}

}  // namespace

Value Machine::read_global(const Name& name, Value current) {
  PackageState& package = *context_.package;
  if (package.global_positions[name.id] == 0) return current;
  const std::size_t position = package.global_positions[name.id] - 1;
  const Global& global = package.code->globals[position];
  const Settling& state = package.globals[position];
  if (&name == context_.target && (state.replay_depth == 0 || global.setters.size() == 1)) return current;

  const bool all_passed = switches_.passed_globals_are_settled && state.replay_depth == 0 && state.assignments != 0 &&
                          global.setters.back().outermost->order <= package.outermost_position;
  const bool cured = experiment_.cure_all || experiment_.cured == &global;
  if (cured && state.replay_depth == 0) {
    if (all_passed || global.setters.back().assignment->order <= package.position) return current;
    if (!context_.curing) return read_cured_global(position, current);
  }

  std::vector<IrregularRead>* reads = context_.open_global_replays == 0 ? experiment_.reads : nullptr;
  if (reads != nullptr && reads->size() >= kMaxIrregularReads) reads = nullptr;
  if (state.settled) {
    if (reads != nullptr && !same_object(state.final_value, current)) reads->push_back({&global, position_});
    return state.final_value;
  }
  if (all_passed) return current;
  if (reads != nullptr) reads->push_back({&global, position_});
  const Value value = replay_global(position, current);
  if (reads != nullptr && reads->back().replayed.empty()) reads->pop_back();
  return value;
}

Value Machine::read_cured_global(std::size_t position, Value current) {
  PackageState& package = *context_.package;
  const std::span<const Binding> live = package.scopes.from_level(0);
  spend(live.size() / 4);
  const std::vector<Binding> bindings(live.begin(), live.end());
  const std::vector<Settling> globals = package.globals;
  const std::vector<Value> bare_values = bare_values_;
  const LocalNames locals = locals_;
  const Stmt* last_statement = last_statement_;
  package.globals[position].settled = false;
  context_.curing = true;
  const Value value = replay_global(position, current);
  context_.curing = false;
  package.scopes.restore(bindings);
  std::copy(globals.begin(), globals.end(), package.globals.begin());
  bare_values_ = bare_values;
  locals_ = locals;
  last_statement_ = last_statement;
  return value;
}

Value Machine::replay_global(std::size_t position, Value current) {
  PackageState& package = *context_.package;
  const Global& global = package.code->globals[position];
  Settling& state = package.globals[position];
  const std::uint32_t depth = state.replay_depth++;
  if (depth >= global.setters.size()) return current;
  ++context_.open_global_replays;
  replay(global.setters[global.setters.size() - 1 - depth]);
  --context_.open_global_replays;
  state.replay_depth = depth;
  state.settled = state.by_replay = true;
  state.final_value = look_up(*global.name, package);
  return state.final_value;
}

void Machine::replay(const Setter& setter) {
  push_frame("");
  Replay running{&setter};
  Replay* outer = std::exchange(context_.replay, &running);
  execute(*setter.outermost);
  context_.replay = outer;
  pop_frame();
}

void Machine::store_global(const Name& name, Value value) {
  PackageState& package = *context_.package;
  package.scopes.bind(name, value);
  if (package.global_positions[name.id] == 0) return;
  const std::size_t position = package.global_positions[name.id] - 1;
  const std::vector<Setter>& setters = package.code->globals[position].setters;
  count_assignment(package.globals[position], setters.size(), setters.back(), value);
  refresh_global(name, value);
}

/// A variable is settled by as many assignments as it has, or by its last one, provided that no other statement
/// (in a lambda, say) has started since.
void Machine::count_assignment(Settling& state, std::size_t setters, const Setter& last, Value value) const {
  if (state.replay_depth != 0) return;
  if ((++state.assignments >= setters || last_statement_ == last.assignment) && !state.settled) {
    state.settled = true;
    state.final_value = value;
  }
}

void Machine::refresh_global(const Name& name, Value value) {
  PackageState& package = *context_.package;
  if (!reassigning_ || !switches_.reassignment_refreshes_globals || package.global_positions[name.id] == 0) return;
  const std::size_t position = package.global_positions[name.id] - 1;
  Settling& state = package.globals[position];
  const bool is_last =
      state.replay_depth == 0 && last_statement_ == package.code->globals[position].setters.back().assignment;
  if (state.by_replay && !is_last) return;
  state.settled = true;
  state.final_value = value;
}

/// The value that `statement` gave when a forward reference ran it, if it need not be evaluated again.
const Value* Machine::settled_by_replay(const AssignStmt& statement) const {
  if (!switches_.sole_assignment_runs_once || !statement.is_global || statement.targets.size() != 1) return nullptr;
  const Target& target = statement.targets[0];
  const PackageState& package = *context_.package;
  if (!target.path.empty() || package.global_positions[target.name->id] == 0) return nullptr;
  const std::size_t position = package.global_positions[target.name->id] - 1;
  const Settling& state = package.globals[position];
  if (!state.by_replay || state.replay_depth != 0 || package.code->globals[position].setters.size() != 1)
    return nullptr;
  return &state.final_value;
}

}  // namespace crosscheck::kcl::eval
