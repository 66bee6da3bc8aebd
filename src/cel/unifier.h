#pragma once

#include <map>
#include <string>
#include <vector>

#include "cel/type.h"

namespace crosscheck::cel {

/// The most nodes that the type of an expression may have.
constexpr int kMaxTypeSize = 500;

/// Solves the type variables of one expression.
class Unifier {
 public:
  TypePtr fresh_variable();

  /// `type` with each of its variables renamed to a fresh one, remembered in `renamed`.
  TypePtr instantiate(const TypePtr& type, std::map<std::string, TypePtr>& renamed);

  /// Whether each of `from` can be used as the same element of `to`. Binds variables only when all can.
  bool assign(const std::vector<TypePtr>& from, const std::vector<TypePtr>& to);

  /// `type` with its bound variables replaced, and with `dyn` for the others if `finish`.
  /// Throws `SourceFault` past `kMaxTypeSize`.
  [[nodiscard]] TypePtr resolve(const TypePtr& type, bool finish = false) const;

  /// Of two assignable types, the one that says less.
  static const TypePtr& most_general(const TypePtr& left, const TypePtr& right);

 private:
  bool assignable(const TypePtr& from, const TypePtr& to);
  bool substitute(const TypePtr& type, const TypePtr& variable);
  [[nodiscard]] TypePtr resolve_within(const TypePtr& type, bool finish, int& budget) const;

  std::map<std::string, TypePtr> bindings_;
  /// What the current `assign` overwrote.
  std::vector<std::pair<std::string, TypePtr>> undo_;
  int next_variable_ = 0;
};

}  // namespace crosscheck::cel
