#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "base/text.h"
#include "kcl/eval/absent_hint.h"
#include "kcl/eval/library.h"
#include "kcl/eval/machine/machine.h"
#include "kcl/eval/operators.h"
#include "kcl/eval/output_size.h"

namespace crosscheck::kcl::eval {
namespace {

Arithmetic arithmetic_of(ast::BinaryOp op) {
  switch (op) {
    case ast::BinaryOp::kSub:
      return Arithmetic::kSubtract;
    case ast::BinaryOp::kMul:
      return Arithmetic::kMultiply;
    case ast::BinaryOp::kDiv:
      return Arithmetic::kDivide;
    case ast::BinaryOp::kFloorDiv:
      return Arithmetic::kFloorDivide;
    case ast::BinaryOp::kMod:
      return Arithmetic::kModulo;
    case ast::BinaryOp::kPow:
      return Arithmetic::kPower;
    case ast::BinaryOp::kLShift:
      return Arithmetic::kShiftLeft;
    case ast::BinaryOp::kRShift:
      return Arithmetic::kShiftRight;
    case ast::BinaryOp::kBitAnd:
      return Arithmetic::kBitAnd;
    case ast::BinaryOp::kBitXor:
      return Arithmetic::kBitXor;
    default:
      return Arithmetic::kAdd;
  }
}

bool comparison_holds(Heap& heap, ast::CompareOp op, Value left, Value right) {
  switch (op) {
    case ast::CompareOp::kEq:
    case ast::CompareOp::kIs:
      return equal(heap, left, right);
    case ast::CompareOp::kLt:
      return ordered(heap, Ordering::kLess, left, right);
    case ast::CompareOp::kLtE:
      return ordered(heap, Ordering::kLessEqual, left, right);
    case ast::CompareOp::kGt:
      return ordered(heap, Ordering::kGreater, left, right);
    case ast::CompareOp::kGtE:
      return ordered(heap, Ordering::kGreaterEqual, left, right);
    case ast::CompareOp::kIn:
      return contains(heap, right, left);
    case ast::CompareOp::kNotIn:
      return !contains(heap, right, left);
    default:
      return !equal(heap, left, right);
  }
}

/// What `~` works on: any number truncated, and 0 for the rest.
std::int64_t truncated(Value value) {
  if (value.is_int()) return value.as_int();
  const double real = value.is_float() ? value.as_float() : value.is_unit() ? value.as_unit().value : 0;
  if (std::abs(real) < 0x1p63) return static_cast<std::int64_t>(real);
  return real > 0 ? std::numeric_limits<std::int64_t>::max() : real < 0 ? std::numeric_limits<std::int64_t>::min() : 0;
}

[[noreturn]] void refuse_attribute(Value object, std::string_view name) {
  if (object.is_string()) fail(fmt::format("str object attr '{}' not found", name));
  if (object.is_function()) fail(fmt::format("schema object attr '{}' not found", name));
  RuntimeError error(object.is_schema()
                         ? fmt::format("schema '{}' attribute '{}' not found", object.type_name(), name)
                         : fmt::format("invalid value '{}' to load attribute '{}'", object.type_name(), name));
  if (object.is_schema()) error.hint = did_you_mean(name, keys_of(object.as_dict()));
  if (object.is_nullish()) {
    error.headline = fmt::format("cannot read '{}' from {}", name, sketch(object));
    error.hint = hint_for_absent(name);
  }
  throw RuntimeError(error);
}

}  // namespace

Value Machine::evaluate(const Expr& expr) {
  spend(1);
  if (tracer_) [[unlikely]]
    return evaluate_traced(expr);
  if (expr.kind == Expr::Kind::kConstant) return expr.as<ConstantExpr>().value;
  position_ = expr.origin;
  if (expr.kind == Expr::Kind::kVariable) return load(*expr.as<VariableExpr>().name);
  check_stack();
  const Value value = compute(expr);
  return value.origin() ? value : value.at(expr.origin);
}

Value Machine::compute(const Expr& expr) {
  switch (expr.kind) {
    case Expr::Kind::kPackageMember:
      return look_up(*expr.as<PackageMemberExpr>().name, load_package(expr.as<PackageMemberExpr>().package));
    case Expr::Kind::kAttribute:
      return attribute(expr.as<AttributeExpr>());
    case Expr::Kind::kUnary:
      return unary(expr.as<UnaryExpr>());
    case Expr::Kind::kBinary:
      return binary(expr.as<BinaryExpr>());
    case Expr::Kind::kCast:
      return conform(evaluate(*expr.as<CastExpr>().operand), *expr.as<CastExpr>().type, true);
    case Expr::Kind::kCompare:
      return compare(expr.as<CompareExpr>());
    case Expr::Kind::kConditional: {
      const auto& choice = expr.as<ConditionalExpr>();
      return evaluate(holds(choice.condition) ? *choice.then : *choice.otherwise);
    }
    case Expr::Kind::kCall:
      return call(expr.as<CallExpr>());
    case Expr::Kind::kIndex:
      return index(expr.as<IndexExpr>());
    case Expr::Kind::kSlice:
      return slice_of(expr.as<SliceExpr>());
    case Expr::Kind::kQuantifier:
      return quantify(expr.as<QuantifierExpr>());
    case Expr::Kind::kList: {
      List* list = List::make(heap_, expr.as<ListExpr>().items.size());
      add_items(*list, expr.as<ListExpr>().items);
      return Value::list(list);
    }
    case Expr::Kind::kComprehension:
      return comprehension(expr.as<ComprehensionExpr>());
    case Expr::Kind::kConfig: {
      scopes().enter();
      const Value dict = config(expr.as<ConfigExpr>().items);
      scopes().leave();
      return dict;
    }
    case Expr::Kind::kConditionalEntries:
      return conditional_entries(expr.as<ConditionalEntriesExpr>());
    case Expr::Kind::kInstance:
      return instance_literal(expr.as<InstanceExpr>());
    case Expr::Kind::kLambda:
      return make_lambda(expr.as<LambdaExpr>());
    case Expr::Kind::kInterpolation:
      return interpolate(expr.as<InterpolationExpr>());
    case Expr::Kind::kFailure:
      fail(std::string(expr.as<FailureExpr>().message));
    default:
      fail("this can only be an item of a list");
  }
}

bool Machine::holds(const Condition& condition) {
  const bool taken = evaluate(*condition.test).truthy();
  if (tracer_) tracer_->decided(condition);
  if (condition.branch < branch_counts_.size()) {
    BranchCount& count = branch_counts_[condition.branch];
    ++(taken ? count.taken : count.not_taken);
  }
  return taken;
}

Value Machine::attribute(const AttributeExpr& expr) {
  const Value object = evaluate(*expr.object);
  if (expr.optional && !object.truthy()) return Value::none();
  position_ = expr.origin;
  return attribute(object, *expr.name);
}

Value Machine::attribute(Value object, const Name& name) {
  if (object.is_config()) {
    if (const Entry* entry = object.as_dict().find(name.key)) return entry->value;
    if (object.is_dict()) return {};
  }
  const NativeFunction* method = object.is_string() ? name.string_method : nullptr;
  if (object.is_function() && name.key.text() == kInstancesMethod.name) method = &kInstancesMethod;
  if (method == nullptr) refuse_attribute(object, name.key.text());
  return Value::function(heap_.make<Function>(method, nullptr, nullptr, object));
}

Value Machine::unary(const UnaryExpr& expr) {
  const Value operand = evaluate(*expr.operand);
  position_ = expr.origin;
  if (expr.op == ast::UnaryOp::kNot) return Value::boolean(!operand.truthy());
  if (expr.op == ast::UnaryOp::kInvert) return Value::integer(~truncated(operand));
  if (!operand.is_number()) {
    fail(fmt::format("bad operand type for unary {}: '{}'", ast::symbol(expr.op), operand.type_name()));
  }
  if (expr.op == ast::UnaryOp::kPlus) return operand;
  if (operand.is_float()) return Value::floating(0.0 - operand.as_float());
  return Value::integer(static_cast<std::int64_t>(0 - static_cast<std::uint64_t>(operand.as_int())));
}

Value Machine::binary(const BinaryExpr& expr) {
  const Value left = evaluate(*expr.left);
  if (expr.op == ast::BinaryOp::kAnd) return left.truthy() ? evaluate(*expr.right) : left;
  if (expr.op == ast::BinaryOp::kOr) return left.truthy() ? left : evaluate(*expr.right);
  const Value right = evaluate(*expr.right);
  position_ = expr.origin;
  return apply(expr.op, left, right);
}

Value Machine::apply(ast::BinaryOp op, Value left, Value right) {
  if (op == ast::BinaryOp::kBitOr) return unite(left, right);
  return arithmetic(heap_, arithmetic_of(op), left, right, settings().strict_range_check);
}

Value Machine::compare(const CompareExpr& expr) {
  Value left = evaluate(*expr.left);
  for (std::size_t i = 0; i < expr.ops.size(); ++i) {
    const Value right = evaluate(*expr.operands[i]);
    position_ = expr.origin;
    if (!comparison_holds(heap_, expr.ops[i], left, right)) return Value::boolean(false);
    left = right;
  }
  return Value::boolean(true);
}

Value Machine::index(const IndexExpr& expr) {
  const Value object = evaluate(*expr.object);
  const Value key = evaluate(*expr.index);
  if (expr.optional && !object.truthy()) return Value::none();
  position_ = expr.origin;
  return subscript(heap_, object, key);
}

Value Machine::slice_of(const SliceExpr& expr) {
  const Value object = evaluate(*expr.object);
  const Value start = evaluate_or(expr.start, {});
  const Value stop = evaluate_or(expr.stop, {});
  const Value step = evaluate_or(expr.step, {});
  if (expr.optional && !object.truthy()) return Value::none();
  position_ = expr.origin;
  return slice(heap_, object, start, stop, step);
}

Value Machine::interpolate(const InterpolationExpr& expr) {
  std::string text;
  for (const InterpolationExpr::Part& part : expr.parts) {
    const Value value = evaluate(*part.value);
    position_ = expr.origin;
    if (part.format != InterpolationExpr::Format::kText || !value.is_string()) pay_for_output(heap_, value);
    if (part.format == InterpolationExpr::Format::kJson) {
      text += interpolated_json(value, version());
    } else if (part.format == InterpolationExpr::Format::kYaml) {
      text += interpolated_yaml(value, version());
    } else if (value.is_string()) {
      check_output_size(text.size() + value.as_string().size());
      text += value.as_string();
    } else {
      text += interpolated_text(value, version());
    }
  }
  return Value::string(heap_, text);
}

}  // namespace crosscheck::kcl::eval
