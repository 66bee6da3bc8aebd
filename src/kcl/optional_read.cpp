#include "kcl/optional_read.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "kcl/eval/absent_hint.h"
#include "kcl/syntax/walk.h"

namespace crosscheck::kcl {
namespace {

/// What follows the first name of `a.b[0].c()`, and has no `?`, by its offset: `.b`, `[`, `.c` and `(`.
using UnguardedLinks = std::map<std::uint32_t, std::string>;

UnguardedLinks unguarded_links(const ast::Module& module, Origin start) {
  UnguardedLinks links;
  const auto add_names = [&](const ast::Identifier& path, bool skips_first) {
    for (const ast::Name& name : path.names.subspan(skips_first ? 1 : 0))
      links[module.origin(name).offset - 1] = fmt::format(".{}", name.text);
  };
  ast::walk(module, [&](const ast::Node& node) {
    if (module.origin(node) != start) return true;
    if (node.is<ast::Identifier>()) add_names(node.as<ast::Identifier>(), true);
    if (const auto* selector = node.try_as<ast::SelectorExpr>()) add_names(*selector->attr, selector->has_question);
    if (const auto* item = node.try_as<ast::SubscriptExpr>(); item != nullptr && !item->has_question)
      links[module.origin_at(item->value->end).offset] = "[";
    if (const auto* call = node.try_as<ast::CallExpr>()) links[module.origin_at(call->func->end).offset] = "(";
    return true;
  });
  return links;
}

std::vector<Repair> guard_links(const UnguardedLinks& links, const EvaluationError& error) {
  const auto failed = std::find_if(links.begin(), links.end(), [&](const auto& link) {
    return error.hint == hint_for_absent(std::string_view(link.second).substr(1));
  });
  if (failed == links.end()) return {};
  Repair repair{.title = fmt::format("Write `?{}`", failed->second)};
  for (auto link = failed; link != links.end(); ++link) {
    if (link->second == "(") return {};  // `None` cannot be called either.
    repair.edits.push_back({{error.origin.file, link->first}, link->second, '?' + link->second});
  }
  return {std::move(repair)};
}

}  // namespace

std::vector<Repair> optional_read_repairs(const Program& program, const EvaluationError& error) {
  if (error.hint.empty()) return {};
  for (const Package& package : program.packages) {
    for (const auto& file : package.files) {
      if (file.id == error.origin.file) return guard_links(unguarded_links(*file.module, error.origin), error);
    }
  }
  return {};
}

}  // namespace crosscheck::kcl
