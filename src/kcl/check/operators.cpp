#include <fmt/core.h>

#include <utility>

#include "kcl/check/checker.h"

namespace crosscheck::kcl::check {
namespace {

bool is_zero(const Type& type) { return type.is_literal && type.integer == 0 && type.real == 0; }

bool is_repeatable(const Type& type) {
  using enum TypeKind;
  return type.is_made_of({kInt, kFloat, kStr, kList});
}

bool are_comparable(const Type& left, ast::CompareOp op, const Type& right, const Switches& switches) {
  using enum TypeKind;
  using Op = ast::CompareOp;
  if (op == Op::kIn || op == Op::kNotIn) return right.is_iterable();
  if (left.is_made_of({kInt, kFloat, kBool}) && right.is_made_of({kInt, kFloat, kBool})) return true;
  const bool has_none = left.is(kNone) || right.is(kNone);
  if (op == Op::kIs || op == Op::kIsNot || op == Op::kNot) return has_none;
  if (op != Op::kEq && op != Op::kNotEq) return false;
  if (has_none || (left.is_made_of({kInt, kFloat, kBool, kStr}) && right.is_made_of({kInt, kFloat, kBool, kStr})))
    return true;
  const bool are_collections = (left.is(kList) && right.is(kList)) || (left.is_config() && right.is_config());
  return are_collections && (op == Op::kEq || switches.collections_have_not_equal);
}

}  // namespace

const Type* Checker::widen_union(const Type* type) { return type->is(TypeKind::kUnion) ? types_.widen(type) : type; }

const Type* Checker::infer_binary(const ast::BinaryExpr& binary) {
  const Type* left = infer(*binary.left);
  const Type* right = infer(*binary.right);
  return binary.op == ast::BinaryOp::kAs ? infer_cast(binary, left) : combine(left, binary.op, right, at(binary));
}

const Type* Checker::infer_cast(const ast::BinaryExpr& cast, const Type* value) {
  const auto* name = cast.right->try_as<ast::Identifier>();
  if (name == nullptr) {
    error(at(cast), "`as` must be followed by the name of a type", "give this type a name with `type`");
    return value;
  }
  const Type* target = library_.basic_type(to_string(*name));
  if (target == nullptr) target = widen_union(load(*name));
  if (target->is(TypeKind::kSchema)) target = types_.schema(*target->schema, true);
  if (widen_union(value)->is_any() || target->is_any()) return types_.any();
  if (!is_subtype(*target, *types_.widen(value))) {
    error(at(cast), fmt::format("`as` only narrows a type, and {} is not a kind of {}", describe(*target),
                                describe(*types_.widen(value))));
  }
  return target;
}

const Type* Checker::combine(const Type* left, ast::BinaryOp op, const Type* right, Origin origin) {
  using Op = ast::BinaryOp;
  left = widen_union(left);
  right = widen_union(right);
  if (left->is_any() || right->is_any()) return types_.any();
  if (op == Op::kAnd) return types_.boolean();
  if (op == Op::kOr) return types_.join({left, right});
  const Type* result = op == Op::kBitOr ? union_result(left, right) : arithmetic_result(left, op, right);
  if (result == nullptr) {
    const auto shown = [&](const Type* type) {
      return describe(type->is(TypeKind::kNone) ? *type : *types_.widen(type));
    };
    error(origin, fmt::format("`{}` cannot be applied to {} and {}", ast::symbol(op), shown(left), shown(right)));
    return types_.any();
  }
  if ((op == Op::kDiv || op == Op::kFloorDiv || op == Op::kMod) && is_zero(*right)) error(origin, "division by zero");
  return result;
}

const Type* Checker::arithmetic_result(const Type* left, ast::BinaryOp op, const Type* right) {
  using enum TypeKind;
  using Op = ast::BinaryOp;
  const bool are_integers = left->is(kInt) && right->is(kInt);
  if (op == Op::kLShift || op == Op::kRShift || op == Op::kBitXor || op == Op::kBitAnd) {
    return are_integers ? types_.integer() : nullptr;
  }
  if (left->is_number() && right->is_number()) return are_integers || op == Op::kMod ? types_.integer() : types_.real();
  if (op == Op::kAdd && left->is(kStr) && right->is(kStr)) return types_.str();
  if (op == Op::kAdd && left->is(kList) && right->is(kList)) return types_.list(types_.join({left->item, right->item}));
  if (op == Op::kMul && left->is(kInt) && is_repeatable(*right)) return right;
  if (op == Op::kMul && right->is(kInt) && is_repeatable(*left)) return left;
  return nullptr;
}

const Type* Checker::union_result(const Type* left, const Type* right) {
  using enum TypeKind;
  if (left->is(kInt) && right->is(kInt)) return types_.integer();
  if (left->is(kNone)) return right;
  if (right->is(kNone) || (left->is(kSchema) && right->is_config())) return left;
  if (left->is(kList) && right->is(kList)) return types_.list(types_.join({left->item, right->item}));
  if (!left->is(kDict) || !right->is(kDict)) return nullptr;
  Symbols entries = left->entries != nullptr ? *left->entries : Symbols();
  if (right->entries != nullptr) {
    for (const auto& [name, entry] : *right->entries) entries.set(name, entry);
  }
  return types_.dict(types_.join({left->key, right->key}), types_.join({left->item, right->item}), std::move(entries));
}

const Type* Checker::infer_unary(const ast::UnaryExpr& unary) {
  const Type* written = infer(*unary.operand);
  // The official engine keeps the operand's type, even for `not` and for the literal in `-1`.
  const Type* operand = widen_union(written);
  const bool is_allowed = unary.op == ast::UnaryOp::kInvert ? operand->is_one_of({TypeKind::kInt, TypeKind::kBool})
                                                            : unary.op == ast::UnaryOp::kNot || operand->is_number();
  if (is_allowed || written->is_any()) return operand;
  error(at(unary), fmt::format("`{}` cannot be applied to {}", ast::symbol(unary.op), describe(*written)));
  return types_.any();
}

const Type* Checker::infer_comparison(const ast::CompareExpr& comparison) {
  const Type* left = infer(*comparison.left);
  compare(left, comparison.ops[0], infer(*comparison.comparators[0]), at(comparison));
  // In a chain, the official engine pairs each later operand with the first and the next operator, and skips the last.
  for (std::size_t i = 1; i + 1 < comparison.comparators.size(); ++i) {
    compare(left, comparison.ops[i + 1], infer(*comparison.comparators[i]), at(*comparison.comparators[i]));
  }
  return types_.boolean();
}

void Checker::compare(const Type* left, ast::CompareOp op, const Type* right, Origin origin) {
  left = widen_union(left);
  right = widen_union(right);
  if (left->is_any() || right->is_any() || are_comparable(*left, op, *right, switches_)) return;
  const auto shown = [&](const Type* type) {
    return describe(type->is(TypeKind::kNone) ? *type : *types_.widen(type));
  };
  const bool equal_would_do =
      op == ast::CompareOp::kNotEq && are_comparable(*left, ast::CompareOp::kEq, *right, switches_);
  error(origin, fmt::format("`{}` cannot be applied to {} and {}", ast::symbol(op), shown(left), shown(right)),
        equal_would_do ? fmt::format("KCL {} needs `not (a == b)`", to_string(program_.version)) : "");
}

}  // namespace crosscheck::kcl::check
