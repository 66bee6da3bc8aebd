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

/// The part of `path` under the composite resource, up to its last key, if that key is written in `code`.
std::optional<SpecRead> as_spec_read(lint::OptionPath path, lint::Code code, bool is_method) {
  std::vector<SpecRead::Step>& steps = path.steps;
  if (is_method && !steps.empty()) steps.pop_back();
  while (!steps.empty() && steps.back().is_item) steps.pop_back();
  if (path.option != "params" || steps.size() < 3 || steps[0].name != "oxr" || steps[1].name != "spec") {
    return std::nullopt;
  }
  const Origin start = code.module->origin(*code.expr);
  const Origin last = steps.back().origin;
  if (last.file != start.file || last.offset < start.offset ||
      last.offset - start.offset >= code.expr->end - code.expr->begin) {
    return std::nullopt;
  }
  steps.erase(steps.begin());
  return SpecRead{std::move(steps)};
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

void mark_guarded_steps(PackageFiles package, lint::OptionPaths& paths, std::vector<SpecRead>& reads) {
  std::unordered_set<std::string> guarded;
  for (const ast::Module* module : package) {
    const auto add_tested = [&](const ast::Expr* tested) {
      // The last operand of `a and b` is tested as well when the whole is.
      while (tested != nullptr) {
        if (std::optional<lint::OptionPath> path = paths.of({module, tested}))
          guarded.insert(SpecRead{std::move(path->steps)}.path());
        const ast::BinaryExpr* binary = as_logical(lint::unwrap(*tested));
        tested = binary == nullptr ? nullptr : binary->right;
      }
    };
    walk(*module, [&](const ast::Node& node) {
      add_tested(tested_by(node));
      return true;
    });
  }
  for (SpecRead& read : reads) {
    SpecRead prefix;
    for (SpecRead::Step& step : read.steps) {
      prefix.steps.push_back(step);
      step.is_guarded = guarded.contains("oxr." + prefix.path());
    }
  }
}

}  // namespace

std::string SpecRead::path() const {
  std::string text;
  for (const Step& step : steps) {
    if (!step.is_item && !text.empty()) text += '.';
    text += step.is_item ? "[]" : step.name;
  }
  return text;
}

std::vector<SpecRead> find_spec_reads(PackageFiles package) {
  const lint::Bindings bindings(package);
  lint::OptionPaths paths(bindings);
  std::vector<SpecRead> reads;
  std::unordered_set<const ast::Node*> methods;
  std::unordered_set<const ast::Node*> prefixes;  // Of a longer read that is already listed.
  for (const ast::Module* module : package) {
    walk(*module, [&](const ast::Node& node) {
      if (const auto* call = node.try_as<ast::CallExpr>()) methods.insert(call->func);
      const ast::Expr* inner = selected_from(node);
      if (inner == nullptr && !node.is<ast::Identifier>()) return true;
      if (!prefixes.contains(&node)) {
        const lint::Code code{module, static_cast<const ast::Expr*>(&node)};
        std::optional<lint::OptionPath> path = paths.of(code);
        std::optional<SpecRead> read =
            path ? as_spec_read(std::move(*path), code, methods.contains(&node)) : std::nullopt;
        if (!read) return true;
        reads.push_back(std::move(*read));
      }
      prefixes.insert(inner);
      return true;
    });
  }
  mark_guarded_steps(package, paths, reads);
  return reads;
}

}  // namespace crosscheck::kcl
