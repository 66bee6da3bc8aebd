#include "cel/unifier.h"

#include <algorithm>

#include "cel/ast.h"

namespace crosscheck::cel {
namespace {

bool is_open(const Type& type) { return type.kind == TypeKind::kDyn || type.kind == TypeKind::kParameter; }

bool accepts_null(const Type& type) {
  return type.kind == TypeKind::kNull || type.kind == TypeKind::kObject || type.kind == TypeKind::kOpaque ||
         type.kind == TypeKind::kOptional || type.kind == TypeKind::kTimestamp || type.kind == TypeKind::kDuration;
}

bool says_no_more(const TypePtr& left, const TypePtr& right) {
  if (is_open(*left) || right->kind == TypeKind::kNull) return true;
  if (is_open(*right) || left->kind != right->kind) return false;
  return std::equal(left->parameters.begin(), left->parameters.end(), right->parameters.begin(),
                    right->parameters.end(), says_no_more);
}

bool mentions(const Type& type, const std::string& variable) {
  if (type.kind == TypeKind::kParameter) return type.name == variable;
  return std::any_of(type.parameters.begin(), type.parameters.end(),
                     [&](const TypePtr& parameter) { return mentions(*parameter, variable); });
}

}  // namespace

TypePtr Unifier::fresh_variable() {
  auto variable = std::make_shared<Type>();
  variable->kind = TypeKind::kParameter;
  variable->name = "_" + std::to_string(next_variable_++);
  return variable;
}

TypePtr Unifier::instantiate(const TypePtr& type, std::map<std::string, TypePtr>& renamed) {
  if (type->kind == TypeKind::kParameter) {
    TypePtr& variable = renamed[type->name];
    if (!variable) variable = fresh_variable();
    return variable;
  }
  if (type->parameters.empty()) return type;
  auto copy = std::make_shared<Type>(*type);
  for (TypePtr& parameter : copy->parameters) parameter = instantiate(parameter, renamed);
  return copy;
}

const TypePtr& Unifier::most_general(const TypePtr& left, const TypePtr& right) {
  return says_no_more(left, right) ? left : right;
}

bool Unifier::assign(const std::vector<TypePtr>& from, const std::vector<TypePtr>& to) {
  undo_.clear();
  if (std::equal(from.begin(), from.end(), to.begin(), to.end(),
                 [&](const TypePtr& a, const TypePtr& b) { return assignable(a, b); })) {
    return true;
  }
  for (auto entry = undo_.rbegin(); entry != undo_.rend(); ++entry) {
    if (entry->second) {
      bindings_[entry->first] = entry->second;
    } else {
      bindings_.erase(entry->first);
    }
  }
  return false;
}

bool Unifier::assignable(const TypePtr& from, const TypePtr& to) {
  if (to->kind == TypeKind::kParameter) return substitute(from, to);
  if (from->kind == TypeKind::kParameter) return substitute(to, from);
  if (from->kind == TypeKind::kDyn || to->kind == TypeKind::kDyn) return true;
  if (from->kind == TypeKind::kNull) return accepts_null(*to);
  if (to->kind == TypeKind::kNull) return accepts_null(*from);
  if (from->kind == TypeKind::kObject) return from == to;
  return from->kind == to->kind && from->name == to->name &&
         std::equal(from->parameters.begin(), from->parameters.end(), to->parameters.begin(), to->parameters.end(),
                    [&](const TypePtr& a, const TypePtr& b) { return assignable(a, b); });
}

bool Unifier::substitute(const TypePtr& type, const TypePtr& variable) {
  if (same_type(*resolve(type), *resolve(variable))) return true;
  const auto found = bindings_.find(variable->name);
  const TypePtr previous = found == bindings_.end() ? nullptr : found->second;
  if (previous && !assignable(type, previous)) return false;
  const TypePtr binding = previous ? most_general(type, previous) : type;
  // Following the bindings from `binding` must not lead back to the variable.
  bindings_.erase(variable->name);
  const bool cyclic = mentions(*resolve(binding), variable->name);
  undo_.emplace_back(variable->name, previous);
  if (!cyclic || previous) bindings_[variable->name] = cyclic ? previous : binding;
  return !cyclic || previous != nullptr;
}

TypePtr Unifier::resolve(const TypePtr& type, bool finish) const {
  int budget = kMaxTypeSize;
  return resolve_within(type, finish, budget);
}

TypePtr Unifier::resolve_within(const TypePtr& type, bool finish, int& budget) const {
  if (--budget < 0) throw SourceFault{0, "the type of the expression is too complex"};
  if (type->kind == TypeKind::kParameter) {
    const auto found = bindings_.find(type->name);
    if (found != bindings_.end()) return resolve_within(found->second, finish, budget);
    return finish ? simple_type(TypeKind::kDyn) : type;
  }
  if (type->parameters.empty()) return type;
  auto copy = std::make_shared<Type>(*type);
  for (TypePtr& parameter : copy->parameters) parameter = resolve_within(parameter, finish, budget);
  return copy;
}

}  // namespace crosscheck::cel
