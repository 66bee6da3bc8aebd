#pragma once

#include <functional>

#include "kcl/syntax/ast.h"

namespace crosscheck::kcl::ast {

/// Calls `visit` on each direct child of `node`, in source order.
void for_each_child(const Node& node, const std::function<void(const Node&)>& visit);

/// Calls `visit` on `node` and then, unless it returned false, on everything below.
void walk(const Node& node, const std::function<bool(const Node&)>& visit);
void walk(const Module& module, const std::function<bool(const Node&)>& visit);

}  // namespace crosscheck::kcl::ast
