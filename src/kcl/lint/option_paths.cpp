#include "kcl/lint/option_paths.h"

#include <algorithm>
#include <span>
#include <string>
#include <utility>

#include "kcl/syntax/walk.h"

namespace crosscheck::kcl::lint {
namespace {

bool is_fallback(const ast::Expr& expr) {
  return expr.is<ast::ConfigExpr>() || expr.is<ast::ListExpr>() || expr.is<ast::NameConstantLit>() ||
         expr.is<ast::StringLit>();
}

bool same_part(const OptionPath& a, const OptionPath& b) {
  return a.option == b.option &&
         std::equal(a.steps.begin(), a.steps.end(), b.steps.begin(), b.steps.end(),
                    [](const auto& x, const auto& y) { return x.name == y.name && x.kind == y.kind; });
}

std::optional<OptionPath> extended(std::optional<OptionPath> path, doc::ReadStep step) {
  if (!path || std::cmp_greater_equal(path->steps.size(), kMaxAliasDepth)) return std::nullopt;
  path->steps.push_back(std::move(step));
  return path;
}

std::optional<OptionPath> extended(std::optional<OptionPath> path, std::span<const ast::Name> names,
                                   const ast::Module& module) {
  for (const ast::Name& name : names) {
    path = extended(std::move(path), {.name = std::string(name.text), .origin = module.origin(name)});
  }
  return path;
}

}  // namespace

std::optional<OptionPath> OptionPaths::of(Code code) {
  if (depth_ >= kMaxAliasDepth) return std::nullopt;
  ++depth_;
  std::optional<OptionPath> path = follow(code.with(&unwrap(*code.expr)));
  --depth_;
  return path;
}

std::optional<OptionPath> OptionPaths::follow(Code code) {
  const ast::Expr& expr = *code.expr;
  if (const auto* identifier = expr.try_as<ast::Identifier>()) {
    return extended(of_variable(bindings_.find(expr)), identifier->names.subspan(1), *code.module);
  }
  if (const auto* selector = expr.try_as<ast::SelectorExpr>()) {
    return extended(of(code.with(selector->value)), selector->attr->names, *code.module);
  }
  if (expr.is<ast::SubscriptExpr>()) return of_subscript(code);
  if (expr.is<ast::CallExpr>()) return of_call(expr.as<ast::CallExpr>());
  if (const auto* choice = expr.try_as<ast::IfExpr>()) {
    return of_alternatives({code.with(choice->body), code.with(choice->orelse)});
  }
  const auto* binary = expr.try_as<ast::BinaryExpr>();
  if (binary == nullptr || binary->op != ast::BinaryOp::kOr) return std::nullopt;
  return of_alternatives({code.with(binary->left), code.with(binary->right)});
}

std::optional<OptionPath> OptionPaths::of_variable(const Variable* variable) {
  if (variable == nullptr || variable->is_open) return std::nullopt;
  // A value that is converted to a schema gains that schema's attributes.
  bool has_schema_type = false;
  if (variable->type != nullptr) {
    walk(*variable->type, [&](const ast::Node& part) { return !(has_schema_type |= part.is<ast::NamedType>()); });
  }
  // The entry is empty while it is being worked out, which ends a cycle.
  const auto [entry, is_new] = known_.try_emplace(variable);
  if (!is_new || has_schema_type) return entry->second;
  const Code collection = variable->items_of;
  std::optional<OptionPath> path =
      collection.expr == nullptr ? of_alternatives(variable->values)
                                 : extended(of(collection), {.kind = doc::ReadStep::Kind::kAny,
                                                             .origin = collection.module->origin(*collection.expr)});
  return known_[variable] = std::move(path);
}

std::optional<OptionPath> OptionPaths::of_alternatives(const std::vector<Code>& alternatives) {
  std::optional<OptionPath> agreed;
  for (const Code& alternative : alternatives) {
    if (const auto* text = unwrap(*alternative.expr).try_as<ast::StringLit>()) stand_ins_.insert(text->value);
    if (is_fallback(unwrap(*alternative.expr))) continue;
    std::optional<OptionPath> path = of(alternative);
    if (!path || (agreed && !same_part(*agreed, *path))) return std::nullopt;
    if (!agreed) agreed = std::move(path);
  }
  return agreed;
}

std::optional<OptionPath> OptionPaths::of_subscript(Code code) {
  const auto& subscript = code.expr->as<ast::SubscriptExpr>();
  std::optional<OptionPath> path = of(code.with(subscript.value));
  if (subscript.index == nullptr) return path;
  const auto* key = subscript.index->try_as<ast::StringLit>();
  return extended(std::move(path), {.kind = key == nullptr ? doc::ReadStep::Kind::kAny : doc::ReadStep::Kind::kKey,
                                    .name = std::string(key == nullptr ? "" : key->value),
                                    .origin = code.module->origin(*subscript.index)});
}

std::optional<OptionPath> OptionPaths::of_call(const ast::CallExpr& call) const {
  const auto* function = call.func->try_as<ast::Identifier>();
  if (function == nullptr || to_string(*function) != "option" || bindings_.find(*function) != nullptr) {
    return std::nullopt;
  }
  const ast::Expr* key = call.args.empty() ? nullptr : call.args[0];
  for (const ast::Keyword* keyword : call.keywords) {
    if (to_string(*keyword->arg) == "key") key = keyword->value;
  }
  if (key == nullptr || !key->is<ast::StringLit>()) return std::nullopt;
  return OptionPath{.option = key->as<ast::StringLit>().value};
}

}  // namespace crosscheck::kcl::lint
