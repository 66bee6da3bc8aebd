#include <fmt/core.h>

#include "kcl/eval/machine/machine.h"

namespace crosscheck::kcl::eval {
namespace {

constexpr std::size_t kMaxRecordedReplays = 1000;

bool assigns(const Stmt& statement) {
  return statement.kind == Stmt::Kind::kAssign || statement.kind == Stmt::Kind::kAugment ||
         statement.kind == Stmt::Kind::kUnification;
}

}  // namespace

Value Machine::execute(Block block) {
  Value last;
  for (const Stmt* statement : block) last = execute(*statement);
  return last;
}

Value Machine::execute(const Stmt& statement) {
  Replay* replay = context_.replay;
  if (replay != nullptr && replay->finished) return {};
  spend(1);
  position_ = statement.origin;
  last_statement_ = &statement;
  if (statement.is_global && context_.open_global_replays == 0) {
    context_.package->position = statement.order;
  } else if (statement.is_global && experiment_.reads != nullptr && !experiment_.reads->empty() && assigns(statement)) {
    std::vector<const Stmt*>& replayed = experiment_.reads->back().replayed;
    if (replayed.size() < kMaxRecordedReplays) replayed.push_back(&statement);
  }
  const Value value = tracer_ ? dispatch_traced(statement) : dispatch(statement);
  if (replay != nullptr && replay->setter->assignment == &statement && replay->setter->side != Setter::Side::kNone) {
    replay->finished = true;
  }
  return value;
}

Value Machine::dispatch(const Stmt& statement) {
  switch (statement.kind) {
    case Stmt::Kind::kExpression: {
      Value value;
      for (const Expr* expr : statement.as<ExpressionStmt>().values) {
        value = evaluate(*expr);
        if (expr->kind != Expr::Kind::kCall) add_bare_value(value, expr->kind == Expr::Kind::kInstance);
      }
      return value;
    }
    case Stmt::Kind::kUnification:
      return unify(statement.as<UnificationStmt>());
    case Stmt::Kind::kAssign:
      return assign(statement.as<AssignStmt>());
    case Stmt::Kind::kAugment:
      return augment(statement.as<AugmentStmt>());
    case Stmt::Kind::kAssert:
      verify(statement.as<AssertStmt>().check, true);
      break;
    case Stmt::Kind::kIf:
      branch(statement.as<IfStmt>());
      break;
    case Stmt::Kind::kImport:
      load_package(statement.as<ImportStmt>().package);
      break;
    case Stmt::Kind::kAttribute:
      return declare_attribute(statement.as<AttributeStmt>());
    case Stmt::Kind::kSchema:
      return define(statement.as<SchemaStmt>());
    case Stmt::Kind::kNothing:
      break;
  }
  return {};
}

Value Machine::assign(const AssignStmt& statement) {
  locals_.clear();
  if (const Value* known = settled_by_replay(statement)) {
    store(statement.targets[0], *known);
    return *known;
  }
  const Name* outer_target = std::exchange(context_.target, statement.targets.back().name);
  Value value = evaluate(*statement.value);
  position_ = statement.origin;
  if (statement.type != nullptr) value = conform(value, *statement.type);
  if (tracer_) value = tracer_->assigned(statement.targets.front(), value, statement.reads_target);
  const bool copies = switches_.assignment_copies || statement.targets.size() > 1;
  for (const Target& target : statement.targets) {
    reassigning_ = statement.reads_target;
    store(target, copies ? deep_copy(heap_, value) : value);
    reassigning_ = false;
  }
  context_.target = outer_target;
  return value;
}

Value Machine::augment(const AugmentStmt& statement) {
  const Name* outer_target = std::exchange(context_.target, statement.target.name);
  const Value right = evaluate(*statement.value);
  position_ = statement.origin;
  const Value left = follow(load(*statement.target.name), statement.target.path);
  position_ = statement.origin;
  Value value = apply(statement.op, left, right);
  if (!value.origin()) value = value.at(statement.origin);
  if (tracer_) value = tracer_->augmented(statement, left, right, value);
  reassigning_ = true;
  store(statement.target, value);
  reassigning_ = false;
  context_.target = outer_target;
  return value;
}

Value Machine::unify(const UnificationStmt& statement) {
  locals_.clear();
  const Name* outer_target = std::exchange(context_.target, statement.target.name);
  const Value right = evaluate(*statement.value);
  position_ = statement.origin;
  const Value value = unite(load(*statement.target.name), right);
  store(statement.target, value);
  context_.target = outer_target;
  return value;
}

void Machine::branch(const IfStmt& statement) {
  const bool taken = holds(statement.condition);
  if (const Replay* replay = context_.replay) {
    // A replay runs only the side that holds its assignment; old versions do so in every `if` that it reaches.
    const Setter& setter = *replay->setter;
    const bool limited = !switches_.replay_limits_outer_if_only || last_statement_ == setter.outermost;
    if (limited && setter.side == (taken ? Setter::Side::kOtherwise : Setter::Side::kThen)) return;
  }
  execute(taken ? statement.then : statement.otherwise);
}

void Machine::verify(const Check& check, bool is_assert) {
  if (check.guard != nullptr && !evaluate(*check.guard).truthy()) return;
  const bool passed = evaluate(*check.test).truthy();
  const std::string_view message = evaluate_or(check.message, {}).string_or_empty();
  if (passed) return;
  RuntimeError error{std::string(message)};
  error.origin = check.test->origin;
  error.is_assertion = is_assert;
  const std::string_view condition = check.source.substr(0, check.source.find('\n'));
  error.headline =
      fmt::format("{} failed: {}", is_assert ? "assertion" : "check", message.empty() ? condition : message);
  throw RuntimeError(error);
}

}  // namespace crosscheck::kcl::eval
