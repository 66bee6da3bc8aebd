#include "kcl/eval/machine/tracer.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "doc/probe.h"
#include "kcl/eval/machine/machine.h"

namespace crosscheck::kcl::eval {
namespace {

doc::Glimpse glimpse_of(Value value) {
  if (value.is_list()) return doc::Glimpse::of_list(value.as_list().size());
  if (value.is_config()) return doc::Glimpse::of_map(value.as_dict().size());
  if (value.is_string()) return doc::Value(value.as_string());
  if (value.is_bool()) return doc::Value(value.as_bool());
  if (value.is_int()) return doc::Value(value.as_int());
  if (value.is_float()) return doc::Value(value.as_float());
  if (value.is_unit()) return doc::Value(value.as_unit().value);
  return value.is_none() ? doc::Glimpse(doc::Value()) : doc::Glimpse();
}

/// `a.b[c]` for a name or a path from one, and `f(...)` for a call of one. Otherwise empty.
std::string spelling_of(const Expr& expr) {
  if (expr.kind == Expr::Kind::kVariable) return std::string(expr.as<VariableExpr>().name->key.text());
  if (expr.kind == Expr::Kind::kPackageMember) return std::string(expr.as<PackageMemberExpr>().name->key.text());
  const auto after = [](const Expr& head, std::string_view tail) {
    std::string text = spelling_of(head);
    return text.empty() ? text : text.append(tail);
  };
  if (expr.kind == Expr::Kind::kAttribute) {
    const auto& attribute = expr.as<AttributeExpr>();
    return after(*attribute.object, fmt::format(".{}", attribute.name->key.text()));
  }
  if (expr.kind == Expr::Kind::kIndex) {
    const Expr& index = *expr.as<IndexExpr>().index;
    const Value constant = index.kind == Expr::Kind::kConstant ? index.as<ConstantExpr>().value : Value();
    const std::string key = constant.is_string() ? fmt::format("\"{}\"", constant.as_string())
                            : constant.is_int()  ? std::to_string(constant.as_int())
                                                 : spelling_of(index);
    return after(*expr.as<IndexExpr>().object, fmt::format("[{}]", key.empty() ? "..." : key));
  }
  return expr.kind == Expr::Kind::kCall ? after(*expr.as<CallExpr>().callee, "(...)") : "";
}

std::string operator_name(const Expr& expr) {
  if (expr.kind == Expr::Kind::kUnary) return std::string(ast::symbol(expr.as<UnaryExpr>().op));
  if (expr.kind == Expr::Kind::kCompare) return std::string(ast::symbol(expr.as<CompareExpr>().ops.front()));
  if (expr.kind == Expr::Kind::kQuantifier) return std::string(ast::symbol(expr.as<QuantifierExpr>().op));
  return expr.kind == Expr::Kind::kSlice ? "[:]" : "${...}";
}

/// Whether an operator or function depends on the values in an operand, and not just on its keys, size or presence.
bool looks_inside(std::string_view name, Value operand, const std::vector<Tracer::Operand>& operands) {
  if (!operand.is_collection() || name == "len" || name == "not" || name == "bool" || name == "typeof") return false;
  if (operand.is_config() && (name == "in" || name == "not in" || name == "list" || name == "sorted")) return false;
  const bool is_equality = name == "==" || name == "!=" || name == "is" || name == "is not";
  return !is_equality ||
         std::none_of(operands.begin(), operands.end(), [](const auto& one) { return one.value.is_nullish(); });
}

template <typename Visit>
void for_each_part(Value value, const Visit& visit) {
  if (value.is_list()) {
    for (const Slot& slot : value.as_list()) visit(slot.value);
  } else if (value.is_config()) {
    for (const Entry& entry : value.as_dict()) visit(entry.value);
  }
}

/// Gives each part of a list or dict the origin that `origin_for` returns.
template <typename OriginFor>
void move_parts(Heap& heap, Value value, const OriginFor& origin_for) {
  if (value.is_config()) {
    for (Entry& entry : value.as_dict()) entry.value = entry.value.at(origin_for(entry.value));
  }
  for (std::size_t i = 0; value.is_list() && i < value.as_list().size(); ++i) {
    const Slot slot = value.as_list().begin()[i];
    const Origin origin = origin_for(slot.value);
    if (origin != slot.value.origin()) value.as_list().set(heap, i, {slot.value.at(origin), slot.origin});
  }
}

/// Visits the value and all that it holds, each list and dict once.
template <typename Visit>
void for_each_within(Value root, const Visit& visit) {
  std::set<const void*> seen;
  for (std::vector<Value> pending = {root}; !pending.empty();) {
    const Value value = pending.back();
    pending.pop_back();
    if (value.is_list() && !seen.insert(&value.as_list()).second) continue;
    if (value.is_config() && !seen.insert(&value.as_dict()).second) continue;
    visit(value);
    const auto known = static_cast<std::ptrdiff_t>(pending.size());
    for_each_part(value, [&](Value part) { pending.push_back(part); });
    std::reverse(pending.begin() + known, pending.end());
  }
}

/// The operand that `expr` is written after, or null.
const Expr* leading_operand(const Expr& expr) {
  switch (expr.kind) {
    case Expr::Kind::kAttribute:
      return expr.as<AttributeExpr>().object;
    case Expr::Kind::kIndex:
      return expr.as<IndexExpr>().object;
    case Expr::Kind::kSlice:
      return expr.as<SliceExpr>().object;
    case Expr::Kind::kCall:
      return expr.as<CallExpr>().callee;
    case Expr::Kind::kBinary:
      return expr.as<BinaryExpr>().left;
    case Expr::Kind::kCompare:
      return expr.as<CompareExpr>().left;
    case Expr::Kind::kCast:
      return expr.as<CastExpr>().operand;
    case Expr::Kind::kConditional:
      return expr.as<ConditionalExpr>().then;
    default:
      return nullptr;
  }
}

/// As far as `room` lasts, since a value may hold itself.
doc::Value probed_copy(Value value, std::size_t& room) {
  doc::Value copy = glimpse_of(value).value;
  const auto has_room_for = [&](Value part) {
    if (room == 0 || part.is_function() || glimpse_of(part).is_absent) return false;
    --room;
    return true;
  };
  if (value.is_list()) {
    for (const Slot& slot : value.as_list()) {
      if (has_room_for(slot.value)) copy.push_back(probed_copy(slot.value, room));
    }
  } else if (value.is_config()) {
    for (const Entry& entry : value.as_dict()) {
      if (has_room_for(entry.value)) copy.set(entry.key.text(), probed_copy(entry.value, room));
    }
  }
  copy.set_origin(value.origin());
  return copy;
}

void show_to_probe(const doc::Trace& trace, const Expr& expr, Value value) {
  doc::Probe* probe = doc::Probe::current();
  if (probe == nullptr || value.is_function()) return;
  std::size_t links = 0;
  for (const Expr* lead = leading_operand(expr); lead != nullptr; lead = leading_operand(*lead)) ++links;
  if (!probe->watches(expr.origin, links)) return;
  std::size_t room = doc::kMaxProbedParts;
  probe->note(trace, glimpse_of(value).is_absent ? std::nullopt : std::optional(probed_copy(value, room)),
              value.origin());
}

}  // namespace

Value Machine::evaluate_traced(const Expr& expr) {
  const Tracer::Frame frame(*tracer_, nullptr);
  if (expr.kind == Expr::Kind::kConstant) return tracer_->evaluated(expr, expr.as<ConstantExpr>().value);
  position_ = expr.origin;
  check_stack();
  const bool is_variable = expr.kind == Expr::Kind::kVariable;
  return tracer_->evaluated(expr, is_variable ? load(*expr.as<VariableExpr>().name) : compute(expr));
}

Value Machine::dispatch_traced(const Stmt& statement) {
  const Tracer::Frame frame(*tracer_, &statement);
  return dispatch(statement);
}

Tracer::Tracer(doc::Trace& trace, const Code& code, Heap& heap) : trace_(trace), code_(code), heap_(heap) {
  trace.add({.kind = Kind::kRun, .name = fmt::format("{}", static_cast<const void*>(&code))});
}

Tracer::Frame::Frame(Tracer& tracer, const Stmt* statement)
    : tracer_(tracer), outer_(std::exchange(tracer.frame_, this)), statement_(statement), outer_guard_(tracer.guard) {
  // A global that runs out of turn owes nothing to the conditions around the code that read it.
  const bool is_in_branch =
      outer_ != nullptr && outer_->statement_ != nullptr && outer_->statement_->kind == Stmt::Kind::kIf;
  if (statement != nullptr && statement->is_global && !is_in_branch) tracer.guard = {};
}

Tracer::Frame::~Frame() {
  tracer_.frame_ = outer_;
  tracer_.guard = outer_guard_;
}

Value Tracer::noted(Value value, doc::Event event) {
  event.result = glimpse_of(value);
  return value.at(trace_.add(std::move(event)));
}

Origin Tracer::event_of(Value value) { return trace_.event_for(value.origin(), glimpse_of(value)); }

Value Tracer::evaluated(const Expr& expr, Value value) {
  if (!value.is_function()) value = explained(expr, value);
  show_to_probe(trace_, expr, value);
  Frame* outer = frame_->outer_;
  if (outer == nullptr) return value;
  const Operand operand{&expr, value, frame_->outer_guard_};
  outer->operands_.push_back(operand);
  std::vector<Operand>& reads = outer->reads_.emplace_back();
  const bool is_named = !value.is_function() && !spelling_of(expr).empty();
  if (is_named) reads.push_back(operand);
  const bool has_turns = expr.kind == Expr::Kind::kComprehension || expr.kind == Expr::Kind::kQuantifier;
  for (const std::vector<Operand>& inner : frame_->reads_) {
    if (!is_named) reads.insert(reads.end(), inner.begin(), inner.end());
    if (has_turns) break;
  }
  return value;
}

Value Tracer::explained(const Expr& expr, Value value) {
  const std::vector<Operand>& operands = frame_->operands_;
  switch (expr.kind) {
    case Expr::Kind::kConstant:
      return noted(value, {.kind = Kind::kLiteral, .place = expr.origin});
    case Expr::Kind::kVariable:
    case Expr::Kind::kPackageMember:
      if (value.origin()) return value.at(event_of(value));
      // The position in a loop, or a name that has no value.
      if (value.is_int()) return noted(value, {Kind::kComputation, expr.origin, spelling_of(expr), {}, {guard}});
      return noted(value, {value.is_nullish() ? Kind::kAbsent : Kind::kSupplied, expr.origin, spelling_of(expr)});
    case Expr::Kind::kAttribute:
    case Expr::Kind::kIndex:
      return looked_up(expr, value);
    case Expr::Kind::kCast:
      return value.at(operands.front().value.origin());
    case Expr::Kind::kConditional:
      return noted(value, {Kind::kChoice, expr.origin, "if", {}, {value.origin()}, {guard}});
    case Expr::Kind::kBinary: {
      const ast::BinaryOp op = expr.as<BinaryExpr>().op;
      const std::string symbol(ast::symbol(op));
      if (op == ast::BinaryOp::kAnd || op == ast::BinaryOp::kOr) {
        if (operands.size() == 1) return value;
        const Origin passed = decision(Kind::kFallback, operands.front().expr->origin, 0);
        return noted(value, {Kind::kChoice, expr.origin, symbol, {}, {value.origin()}, {passed}});
      }
      if (!value.is_collection()) return computed(expr.origin, symbol, operands, value);
      return assembled(expr.origin, operands, value, value.is_list() ? Origin{} : operands.front().value.origin());
    }
    case Expr::Kind::kCall:
      return called(expr.as<CallExpr>(), value);
    case Expr::Kind::kComprehension:
      return comprehended(expr.as<ComprehensionExpr>(), value);
    case Expr::Kind::kList:
    case Expr::Kind::kConfig:
    case Expr::Kind::kConditionalEntries:
      return assembled(expr.origin, operands, value);
    case Expr::Kind::kInstance: {
      const auto config = std::find_if(operands.begin(), operands.end(), [&](const Operand& operand) {
        return operand.expr == expr.as<InstanceExpr>().config;
      });
      return assembled(expr.origin, {}, value, config == operands.end() ? Origin{} : config->value.origin());
    }
    default:
      return computed(expr.origin, operator_name(expr), operands, value);
  }
}

Value Tracer::looked_up(const Expr& expr, Value value) {
  const std::vector<Operand>& operands = frame_->operands_;
  const Value holder = operands.front().value;
  if (holder.is_string()) return computed(expr.origin, "[]", operands, value);
  // What is absent leads back to its holder, and so to all that chose that.
  const bool is_absent = !value.origin() && value.is_nullish();
  std::vector<Origin> because = is_absent ? std::vector<Origin>() : trace_.choosers_of(holder.origin());
  const Origin key = operands.size() > 1 ? operands.back().value.origin() : Origin{};
  if (!trace_.is_constant(key)) because.insert(because.begin(), key);
  if (!value.origin()) {
    return noted(value, {is_absent ? Kind::kAbsent : Kind::kSupplied,
                         expr.origin,
                         spelling_of(expr),
                         {},
                         {is_absent ? holder.origin() : Origin{}},
                         std::move(because)});
  }
  if (because.empty()) return value.at(event_of(value));
  return noted(value, {Kind::kLookup, expr.origin, spelling_of(expr), {}, {event_of(value)}, std::move(because)});
}

Value Tracer::called(const CallExpr& expr, Value value) {
  std::vector<Operand> operands = frame_->operands_;
  const Value callee = operands.front().value;
  if (!callee.is_function()) return noted(value, {Kind::kAbsent, expr.origin, spelling_of(expr)});
  const Function& function = callee.as_function();
  if (function.native == nullptr) {
    const Kind kind = function.closure != nullptr ? Kind::kCall : Kind::kCollection;
    return noted(value, {kind, expr.origin, spelling_of(*expr.callee), {}, {value.origin()}});
  }
  if (function.native->name == "option") {
    if (value.origin()) return value.at(event_of(value));
    return noted(value, {value.is_nullish() ? Kind::kAbsent : Kind::kSupplied, expr.origin, spelling_of(expr)});
  }
  operands.front().value = function.receiver;
  return computed(expr.origin, std::string(function.native->name), operands, value);
}

Value Tracer::computed(Origin place, std::string name, const std::vector<Operand>& operands, Value value) {
  doc::Event event{.kind = Kind::kComputation, .place = place, .name = std::move(name)};
  std::set<std::uint32_t> known;
  for (const Operand& operand : operands) {
    const auto add = [&](Value part) {
      const Origin origin = part.is_function() ? Origin{} : event_of(part);
      if (origin && known.insert(origin.offset).second) event.from.push_back(origin);
    };
    if (!looks_inside(event.name, operand.value, operands)) {
      add(operand.value);
      continue;
    }
    for_each_within(operand.value, [&](Value part) {
      if (!part.is_collection() || !part.truthy()) add(part);
    });
    for (const Origin chooser : trace_.choosers_of(operand.value.origin())) event.because.push_back(chooser);
  }
  const Value result = noted(value, event);
  // What the function made, rather than copied, has no origin or that of the call.
  for_each_within(value, [&](Value holder) {
    move_parts(heap_, holder, [&](Value part) {
      if (part.origin() && part.origin() != place) return part.origin();
      return noted(part, {Kind::kItem, place, "", {}, {result.origin()}}).origin();
    });
  });
  return result;
}

/// A part takes with it the conditions under which it was put in, and those that chose the list or dict that it was in.
Value Tracer::assembled(Origin place, const std::vector<Operand>& operands, Value collection, Origin built_on) {
  std::map<std::uint32_t, std::vector<Origin>> causes;
  const auto note_causes = [&](Value part, const std::vector<Origin>& because) {
    if (trace_.find(part.origin()) != nullptr) causes[part.origin().offset] = because;
  };
  for (const Operand& operand : operands) {
    std::vector<Origin> because = trace_.choosers_of(operand.value.origin());
    if (operand.guard != frame_->outer_guard_) because.push_back(operand.guard);
    if (!because.empty()) for_each_part(operand.value, [&](Value part) { note_causes(part, because); });
  }
  for (const Operand& operand : operands) {
    if (collection.is_list() && operand.guard) note_causes(operand.value, {operand.guard});
  }
  move_parts(heap_, collection, [&](Value part) {
    const auto found = trace_.find(part.origin()) != nullptr ? causes.find(part.origin().offset) : causes.end();
    if (found == causes.end()) return part.origin();
    return noted(part, {Kind::kItem, place, "", {}, {part.origin()}, found->second}).origin();
  });
  return noted(collection, {Kind::kCollection, place, "", {}, {built_on}});
}

Value Tracer::comprehended(const ComprehensionExpr& expr, Value collection) {
  std::vector<Operand> items;
  for (const Operand& operand : frame_->operands_) {
    if (operand.expr == expr.value) items.push_back(operand);
    if (operand.expr != expr.key) continue;
    Entry* entry = collection.as_dict().find(operand.value.string_or_empty());
    if (entry == nullptr) continue;
    entry->value = noted(
        entry->value,
        {Kind::kEntry, expr.key->origin, std::string(entry->key.text()), {}, {entry->value.origin()}, {operand.guard}});
    entry->origin = operand.value.origin();
  }
  for (std::size_t i = 0; collection.is_list() && i < items.size(); ++i) {
    const Slot slot = collection.as_list().begin()[i];
    const Value item = noted(slot.value, {Kind::kItem, slot.origin, "", {}, {slot.value.origin()}, {items[i].guard}});
    collection.as_list().set(heap_, i, {item, slot.origin});
  }
  // What it holds, or that it is empty, is up to its loop.
  return noted(collection, {Kind::kCollection, expr.origin, "", {}, {frame_->operands_.front().value.origin()}});
}

Value Tracer::assigned(const Target& target, Value value, bool builds_on_itself) {
  if (value.is_function()) return value;
  std::string name(target.name->key.text());
  for (const Target::Step& step : target.path)
    name += step.member != nullptr ? fmt::format(".{}", step.member->key.text()) : "[...]";
  // The condition around `x = x + [y]` has no say in what `x` held before.
  const Origin cause = builds_on_itself && value.is_collection() ? Origin{} : guard;
  return noted(value, {Kind::kAssignment, target.origin, std::move(name), {}, {value.origin()}, {cause}});
}

Value Tracer::entered(const Entry& entry) {
  if (entry.value.is_function()) return entry.value;
  return noted(entry.value,
               {Kind::kEntry, entry.origin, std::string(entry.key.text()), {}, {entry.value.origin()}, {guard}});
}

Value Tracer::augmented(const AugmentStmt& statement, Value left, Value right, Value result) {
  if (!result.is_collection()) {
    const std::string symbol(ast::symbol(statement.op));
    return assigned(statement.target, computed(statement.origin, symbol, {{.value = left}, {.value = right}}, result),
                    true);
  }
  const Value guarded = noted(right, {Kind::kItem, statement.origin, "", {}, {right.origin()}, {guard}});
  return assembled(statement.origin, {{nullptr, left, guard}, {nullptr, guarded, guard}}, result,
                   result.is_list() ? Origin{} : left.origin());
}

Origin Tracer::decision(Kind kind, Origin place, std::size_t operand) {
  const Value value = frame_->operands_[operand].value;
  doc::Event event{.kind = kind, .place = place, .result = doc::Value(value.truthy())};
  if (kind == Kind::kLoop) event.result = glimpse_of(value);
  if (kind != Kind::kFallback) event.because = {guard};
  std::set<std::string> names;
  for (const Operand& read : frame_->reads_[operand]) {
    std::string name = spelling_of(*read.expr);
    if (!names.insert(name).second) continue;
    event.from.push_back(
        noted(read.value, {Kind::kRead, read.expr->origin, std::move(name), {}, {read.value.origin()}}).origin());
  }
  if (event.from.empty()) event.from = {value.origin()};
  return trace_.add(std::move(event));
}

void Tracer::decided(const Condition& condition) {
  const bool is_listed = condition.branch < code_.branches.size();
  guard = decision(Kind::kCondition, is_listed ? code_.branches[condition.branch].origin : condition.test->origin,
                   frame_->operands_.size() - 1);
}

Origin Tracer::looped() {
  return guard = decision(Kind::kLoop, frame_->operands_.back().expr->origin, frame_->operands_.size() - 1);
}

}  // namespace crosscheck::kcl::eval
