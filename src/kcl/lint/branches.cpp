#include "kcl/lint/branches.h"

#include <algorithm>

#include "kcl/lint/bindings.h"
#include "kcl/syntax/walk.h"

namespace crosscheck::kcl {
namespace {

const ast::Expr* entry_named(const ast::ConfigExpr& config, std::string_view key) {
  const auto found = std::find_if(config.items.begin(), config.items.end(),
                                  [&](const ast::ConfigEntry* entry) { return lint::key_name(*entry) == key; });
  return found == config.items.end() ? nullptr : (*found)->value;
}

// A reference to an object has `apiVersion` and `kind` too, but a `name` in place of its metadata.
const ast::Expr* first_resource_kind(const ast::Node& branch) {
  const ast::Expr* kind = nullptr;
  ast::walk(branch, [&](const ast::Node& node) {
    const auto* config = node.try_as<ast::ConfigExpr>();
    if (kind == nullptr && config != nullptr && entry_named(*config, "apiVersion") != nullptr &&
        entry_named(*config, "name") == nullptr) {
      kind = entry_named(*config, "kind");
    }
    return kind == nullptr;
  });
  return kind;
}

class BranchFinder {
 public:
  explicit BranchFinder(const ast::Module& module) : module_(module) {}

  std::vector<ComposingBranch> find() && {
    ast::walk(module_, [this](const ast::Node& node) {
      if (const auto* statement = node.try_as<ast::IfStmt>()) {
        add(*statement->cond, true, statement->body);
        add(*statement->cond, false, statement->orelse);
      } else if (const auto* choice = node.try_as<ast::IfExpr>()) {
        add(*choice->cond, true, std::vector{choice->body});
        add(*choice->cond, false, std::vector{choice->orelse});
      } else if (const auto* item = node.try_as<ast::ListIfItemExpr>()) {
        add(*item->if_cond, true, item->exprs);
        if (item->orelse != nullptr) add(*item->if_cond, false, std::vector{item->orelse});
      }
      return true;
    });
    return std::move(branches_);
  }

 private:
  template <typename Nodes>
  void add(const ast::Expr& condition, bool when_true, const Nodes& nodes) {
    for (const ast::Node* node : nodes) {
      const ast::Expr* kind = first_resource_kind(*node);
      if (kind == nullptr) continue;
      const auto* text = kind->try_as<ast::StringLit>();
      branches_.push_back({module_.origin(condition), when_true, text == nullptr ? "" : std::string(text->value)});
      return;
    }
  }

  const ast::Module& module_;
  std::vector<ComposingBranch> branches_;
};

}  // namespace

std::vector<ComposingBranch> find_composing_branches(const ast::Module& module) { return BranchFinder(module).find(); }

}  // namespace crosscheck::kcl
