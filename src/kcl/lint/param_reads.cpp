#include <optional>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "kcl/lint/bindings.h"
#include "kcl/lint/lint.h"
#include "kcl/lint/option_paths.h"
#include "kcl/syntax/walk.h"

namespace crosscheck::kcl {
namespace {

/// What a selector or subscript is applied to.
const ast::Expr* selected_from(const ast::Node& node) {
  if (const auto* selector = node.try_as<ast::SelectorExpr>()) return selector->value;
  if (const auto* subscript = node.try_as<ast::SubscriptExpr>()) return subscript->value;
  return nullptr;
}

/// `path` up to its last key, if it is in the parameters and that key is written in `code`.
std::optional<doc::ReadPath> as_param_read(lint::OptionPath path, lint::Code code, bool is_method) {
  doc::ReadPath& steps = path.steps;
  if (is_method && !steps.empty()) steps.pop_back();
  while (!steps.empty() && !steps.back().is_key()) steps.pop_back();
  if (path.option != "params" || steps.empty()) return std::nullopt;
  const Origin start = code.module->origin(*code.expr);
  const Origin last = steps.back().origin;
  if (last.file != start.file || last.offset < start.offset ||
      last.offset - start.offset >= code.expr->end - code.expr->begin) {
    return std::nullopt;
  }
  return std::move(steps);
}

const ast::BinaryExpr* as_logical(const ast::Node& node) {
  const auto* binary = node.try_as<ast::BinaryExpr>();
  return binary != nullptr && (binary->op == ast::BinaryOp::kOr || binary->op == ast::BinaryOp::kAnd) ? binary
                                                                                                      : nullptr;
}

/// The expression that `node` uses in a way that allows for it to be absent.
const ast::Expr* tested_by(const ast::Node& node) {
  if (const auto* statement = node.try_as<ast::IfStmt>()) return statement->cond;
  if (const auto* choice = node.try_as<ast::IfExpr>()) return choice->cond;
  if (const auto* entry = node.try_as<ast::ConfigIfEntryExpr>()) return entry->if_cond;
  if (const auto* item = node.try_as<ast::ListIfItemExpr>()) return item->if_cond;
  if (const auto* unary = node.try_as<ast::UnaryExpr>())
    return unary->op == ast::UnaryOp::kNot ? unary->operand : nullptr;
  if (const auto* selector = node.try_as<ast::SelectorExpr>())
    return selector->has_question ? selector->value : nullptr;
  const ast::BinaryExpr* binary = as_logical(node);
  return binary == nullptr ? nullptr : binary->left;
}

/// The path that `"key" in x` or `x != None` allows to be absent.
std::optional<std::string> path_compared(const ast::Module* module, const ast::Node& node, lint::OptionPaths& paths) {
  const auto* comparison = node.try_as<ast::CompareExpr>();
  if (comparison == nullptr || comparison->ops.size() != 1) return std::nullopt;
  const ast::Expr* right = comparison->comparators[0];
  const auto* key = comparison->left->try_as<ast::StringLit>();
  const bool is_lookup =
      key != nullptr && (comparison->ops[0] == ast::CompareOp::kIn || comparison->ops[0] == ast::CompareOp::kNotIn);
  if (!is_lookup && !right->is<ast::NameConstantLit>()) return std::nullopt;
  std::optional<lint::OptionPath> path = paths.of({module, is_lookup ? right : comparison->left});
  if (!path) return std::nullopt;
  if (is_lookup) path->steps.push_back({.name = std::string(key->value)});
  return doc::to_string(path->steps);
}

void mark_guarded_steps(PackageFiles package, lint::OptionPaths& paths, std::vector<doc::ReadPath>& reads) {
  std::unordered_set<std::string> guarded;
  for (const ast::Module* module : package) {
    const auto add_tested = [&](const ast::Expr* tested) {
      // The last operand of `a and b` is tested as well when the whole is.
      while (tested != nullptr) {
        if (const std::optional<lint::OptionPath> path = paths.of({module, tested}))
          guarded.insert(doc::to_string(path->steps));
        const ast::BinaryExpr* binary = as_logical(lint::unwrap(*tested));
        tested = binary == nullptr ? nullptr : binary->right;
      }
    };
    walk(*module, [&](const ast::Node& node) {
      add_tested(tested_by(node));
      if (std::optional<std::string> path = path_compared(module, node, paths)) guarded.insert(*std::move(path));
      return true;
    });
  }
  for (doc::ReadPath& read : reads) {
    for (std::size_t i = 0; i < read.size(); ++i)
      read[i].is_guarded = guarded.contains(doc::to_string(std::span(read).first(i + 1)));
  }
}

void add_comparisons(const ast::Module* module, const ast::CompareExpr& comparison, lint::OptionPaths& paths,
                     std::vector<doc::Comparison>& found) {
  if (comparison.ops.size() != 1) return;
  const auto add = [&](const ast::Expr* field, const ast::Expr* other) {
    const auto* text = other->try_as<ast::StringLit>();
    std::optional<lint::OptionPath> path = text == nullptr ? std::nullopt : paths.of({module, field});
    if (path && path->option == "params")
      found.push_back({std::move(path->steps), std::string(text->value), module->origin(*other)});
  };
  const ast::CompareOp op = comparison.ops[0];
  const ast::Expr* right = comparison.comparators[0];
  if (op == ast::CompareOp::kEq || op == ast::CompareOp::kNotEq) {
    add(comparison.left, right);
    add(right, comparison.left);
  } else if (const auto* list = right->try_as<ast::ListExpr>();
             list != nullptr && (op == ast::CompareOp::kIn || op == ast::CompareOp::kNotIn)) {
    for (const ast::Expr* item : list->elements) add(comparison.left, item);
  }
}

}  // namespace

ParamReads find_param_reads(PackageFiles package) {
  const lint::Bindings bindings(package);
  lint::OptionPaths paths(bindings);
  std::vector<doc::ReadPath> reads;
  std::vector<doc::Comparison> comparisons;
  std::unordered_set<const ast::Node*> methods;
  std::unordered_set<const ast::Node*> prefixes;  // Of a longer read that is already listed.
  for (const ast::Module* module : package) {
    walk(*module, [&](const ast::Node& node) {
      if (const auto* call = node.try_as<ast::CallExpr>()) methods.insert(call->func);
      if (const auto* comparison = node.try_as<ast::CompareExpr>())
        add_comparisons(module, *comparison, paths, comparisons);
      const ast::Expr* inner = selected_from(node);
      if (inner == nullptr && !node.is<ast::Identifier>()) return true;
      if (!prefixes.contains(&node)) {
        const lint::Code code{module, static_cast<const ast::Expr*>(&node)};
        std::optional<lint::OptionPath> path = paths.of(code);
        std::optional<doc::ReadPath> read =
            path ? as_param_read(std::move(*path), code, methods.contains(&node)) : std::nullopt;
        if (!read) return true;
        reads.push_back(std::move(*read));
      }
      prefixes.insert(inner);
      return true;
    });
  }
  mark_guarded_steps(package, paths, reads);
  std::erase_if(comparisons, [&](const doc::Comparison& comparison) { return paths.is_stand_in(comparison.text); });
  return {std::move(reads), std::move(comparisons)};
}

}  // namespace crosscheck::kcl
