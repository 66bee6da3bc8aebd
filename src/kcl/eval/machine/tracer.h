#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "doc/trace.h"
#include "kcl/eval/code/code.h"

namespace crosscheck::kcl::eval {

/// Records an evaluation in a `doc::Trace`. It changes only the origins of values.
class Tracer {
 public:
  /// An expression that was evaluated.
  struct Operand {
    const Expr* expr = nullptr;
    Value value;
    Origin guard;
  };

  /// Open while an expression or a statement runs. A condition in it guards only the rest of it.
  class Frame {
   public:
    Frame(Tracer& tracer, const Stmt* statement);
    ~Frame();
    Frame(const Frame&) = delete;
    Frame& operator=(const Frame&) = delete;

   private:
    friend class Tracer;

    Tracer& tracer_;
    Frame* outer_;
    const Stmt* statement_;
    Origin outer_guard_;
    std::vector<Operand> operands_;
    /// The names and paths that each operand read, to say what a condition saw.
    std::vector<std::vector<Operand>> reads_;
  };

  Tracer(doc::Trace& trace, const Code& code, Heap& heap);

  /// Each gives back the value with its new origin.
  Value evaluated(const Expr& expr, Value value);
  Value assigned(const Target& target, Value value, bool builds_on_itself);
  Value entered(const Entry& entry);
  Value augmented(const AugmentStmt& statement, Value left, Value right, Value result);

  /// These two are about the expression that was evaluated last, and guard what follows.
  void decided(const Condition& condition);
  Origin looped();

  /// The innermost condition or loop in force.
  Origin guard;

 private:
  using Kind = doc::Event::Kind;

  Value noted(Value value, doc::Event event);
  Value explained(const Expr& expr, Value value);
  Value looked_up(const Expr& expr, Value value);
  Value called(const CallExpr& expr, Value value);
  Value computed(Origin place, std::string name, const std::vector<Operand>& operands, Value value);
  Value assembled(Origin place, const std::vector<Operand>& operands, Value collection, Origin built_on = {});
  Value comprehended(const ComprehensionExpr& expr, Value collection);
  Origin decision(Kind kind, Origin place, std::size_t operand);
  Origin event_of(Value value);

  doc::Trace& trace_;
  const Code& code_;
  Heap& heap_;
  Frame* frame_ = nullptr;
};

}  // namespace crosscheck::kcl::eval
