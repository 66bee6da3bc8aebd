#include "kcl/program/overrides.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "kcl/syntax/parser.h"

namespace crosscheck::kcl {
namespace {

using KeyPath = std::span<const std::string>;

[[noreturn]] void reject_override(std::string_view specification) {
  throw Error(fmt::format("`{}` is not an override", specification), {},
              "write PATH=VALUE, PATH:VALUE, PATH+=VALUE or PATH-, where PATH is like `app.labels[\"a.b\"]`");
}

/// Removes a path such as `a.b["c.d"]` from the front of `rest`.
std::vector<std::string> take_override_path(std::string_view& rest, std::string_view specification) {
  std::vector<std::string> path;
  while (!rest.empty() && rest[0] != '=' && rest[0] != ':' && !rest.starts_with("+=")) {
    if (rest.starts_with("[\"") || rest.starts_with("['")) {
      const std::size_t end = rest.find(std::string{rest[1], ']'}, 2);
      if (end == std::string_view::npos) reject_override(specification);
      path.emplace_back(rest.substr(2, end - 2));
      rest.remove_prefix(end + 2);
    } else if (rest[0] == '[' || rest[0] == ']') {
      reject_override(specification);
    } else {
      const std::size_t end = std::min({rest.find_first_of(".[]=:"), rest.find("+="), rest.size()});
      if (const std::string_view name = trim(rest.substr(0, end)); !name.empty()) path.emplace_back(name);
      rest.remove_prefix(std::max<std::size_t>(end, 1));
    }
  }
  return path;
}

/// The name that a statement assigns as a whole, or the empty string.
std::string_view assigned_name(const ast::Stmt& statement) {
  if (const auto* unification = statement.try_as<ast::UnificationStmt>()) return unification->target->names[0].text;
  const ast::Target* target = nullptr;
  if (const auto* plain = statement.try_as<ast::AssignStmt>()) target = plain->targets[0];
  if (const auto* augmented = statement.try_as<ast::AugAssignStmt>()) target = augmented->target;
  return target != nullptr && target->paths.empty() ? target->name.text : std::string_view();
}

/// Each method returns the changed expression, or null if it changed nothing.
class Overrider {
 public:
  explicit Overrider(TreeEditor& editor) : editor_(editor) {}

  const ast::Expr* combine(const ast::Expr& old_value, ast::EntryOp op, const ast::Expr& value) {
    if (op == ast::EntryOp::kInsert) return append(old_value, value);
    if (op == ast::EntryOp::kOverride || config_of(value) == nullptr) return &value;
    if (config_of(old_value) == nullptr) return nullptr;
    if (const auto* instance = value.try_as<ast::SchemaExpr>()) {
      const auto* old_instance = old_value.try_as<ast::SchemaExpr>();
      if (old_instance == nullptr || to_string(*old_instance->name) != to_string(*instance->name)) return nullptr;
    }
    const ast::Expr* merged = nullptr;
    for (const ast::ConfigEntry* entry : config_of(value)->items) {
      const ast::Expr& current = merged != nullptr ? *merged : old_value;
      const std::vector<std::string> key = key_parts(*entry);
      merged = key.empty() ? add(current, *entry) : set(current, key, entry->op, entry->value);
    }
    return merged;
  }

  /// Sets, adds or (with a null `value`) deletes the entry at `path` in a dict or schema literal.
  const ast::Expr* set(const ast::Expr& literal, KeyPath path, ast::EntryOp op, const ast::Expr* value) {
    ConfigEntries entries;
    bool changed = false;
    for (const ast::ConfigEntry* written : config_of(literal)->items) {
      const std::vector<std::string> key = key_parts(*written);
      if (key.empty() || key[0] != path[0]) {
        entries.push_back(written);
      } else if (path.size() == 1 && value == nullptr) {
        changed = true;
      } else {
        ast::ConfigEntry* entry = editor_.copy(*editor_.split_first_key(*written));
        const ast::Expr* replacement = nullptr;
        if (path.size() == 1) {
          replacement = combine(*entry->value, op, *value);
        } else if (config_of(*entry->value) != nullptr) {
          replacement = set(*entry->value, path.subspan(1), op, value);
        }
        if (replacement != nullptr) entry->value = replacement;
        changed = changed || replacement != nullptr;
        entries.push_back(entry);
      }
    }
    if (changed) return editor_.with_entries(literal, entries);
    return value != nullptr ? add(literal, *editor_.entry(path, op, *value)) : nullptr;
  }

 private:
  const ast::Expr* add(const ast::Expr& literal, const ast::ConfigEntry& entry) {
    const ast::List<ast::ConfigEntry> items = config_of(literal)->items;
    ConfigEntries entries(items.begin(), items.end());
    entries.push_back(&entry);
    return editor_.with_entries(literal, entries);
  }

  const ast::Expr* append(const ast::Expr& old_value, const ast::Expr& value) {
    const auto* old_list = old_value.try_as<ast::ListExpr>();
    const auto* more = value.try_as<ast::ListExpr>();
    if (old_list == nullptr || more == nullptr) return nullptr;
    std::vector<const ast::Expr*> elements(old_list->elements.begin(), old_list->elements.end());
    elements.insert(elements.end(), more->elements.begin(), more->elements.end());
    ast::ListExpr* joined = editor_.copy(*old_list);
    joined->elements = editor_.list(elements);
    return joined;
  }

  TreeEditor& editor_;
};

/// `a = b = v` as `a = v` and `b = v`, so that an override changes one of them.
void split_multiple_assignments(TreeEditor& editor, Statements& body) {
  Statements split;
  for (const ast::Stmt* statement : body) {
    const auto* assignment = statement->try_as<ast::AssignStmt>();
    if (assignment == nullptr || assignment->targets.size() == 1) {
      split.push_back(statement);
      continue;
    }
    for (std::size_t i = 0; i < assignment->targets.size(); ++i) {
      ast::AssignStmt* single = editor.copy(*assignment);
      single->targets = assignment->targets.subspan(i, 1);
      split.push_back(single);
    }
  }
  body = std::move(split);
}

const ast::Stmt* statement_for(TreeEditor& editor, const Override& change, const ast::Expr& given) {
  const KeyPath path = change.path;
  const ast::Expr* value = &given;
  if (path.size() > 1) {
    auto* braces = editor.make<ast::ConfigExpr>(given);
    braces->items = editor.list(ConfigEntries{editor.entry(path.subspan(1), change.op, given)});
    value = braces;
  }
  if (change.op == ast::EntryOp::kUnion && value->is<ast::SchemaExpr>()) {
    auto* unification = editor.make<ast::UnificationStmt>(given);
    unification->target = editor.identifier(path.first(1), given);
    unification->value = &value->as<ast::SchemaExpr>();
    return unification;
  }
  auto* target = editor.make<ast::Target>(given);
  target->name = editor.name(path[0], given);
  if (change.op == ast::EntryOp::kInsert) {
    auto* addition = editor.make<ast::AugAssignStmt>(given);
    addition->target = target;
    addition->value = value;
    return addition;
  }
  auto* assignment = editor.make<ast::AssignStmt>(given);
  assignment->targets = editor.list(std::vector<const ast::Target*>{target});
  assignment->value = value;
  return assignment;
}

}  // namespace

Override parse_override(std::string_view specification) {
  std::string_view rest = specification;
  Override change{.path = take_override_path(rest, specification)};
  if (rest.empty()) {
    if (!specification.ends_with('-')) reject_override(specification);
    rest = specification.substr(0, specification.size() - 1);
    change.path = take_override_path(rest, specification);
  } else {
    change.op = rest[0] == '='   ? ast::EntryOp::kOverride
                : rest[0] == ':' ? ast::EntryOp::kUnion
                                 : ast::EntryOp::kInsert;
    change.value = trim(rest.substr(change.op == ast::EntryOp::kInsert ? 2 : 1));
    if (change.value.empty()) reject_override(specification);
  }
  if (change.path.empty()) reject_override(specification);
  if (change.path.size() > kMaxSyntaxNesting) {
    throw Error(fmt::format("an override's path has more than {} parts", kMaxSyntaxNesting));
  }
  return change;
}

void apply_override(TreeEditor& editor, const Override& change, const ast::Expr* value, Statements& body) {
  split_multiple_assignments(editor, body);
  const KeyPath keys = KeyPath(change.path).subspan(1);
  if (keys.empty() && value == nullptr) {
    std::erase_if(body, [&](const ast::Stmt* statement) {
      return !statement->is<ast::AugAssignStmt>() && assigned_name(*statement) == change.path[0];
    });
    return;
  }

  Overrider overrider(editor);
  bool changed = false;
  for (const ast::Stmt*& statement : body) {
    if (assigned_name(*statement) != change.path[0]) continue;
    const ast::Expr& old_value = *assigned_value(*statement);
    const bool is_unification = statement->is<ast::UnificationStmt>();
    const ast::Expr* replacement = nullptr;
    if (keys.empty()) {
      const bool replaces = is_unification && change.op == ast::EntryOp::kInsert;
      replacement = replaces ? value : overrider.combine(old_value, change.op, *value);
    } else if (!changed && !statement->is<ast::AugAssignStmt>() && config_of(old_value) != nullptr) {
      replacement = overrider.set(old_value, keys, change.op, value);
    }
    if (replacement == nullptr || (is_unification && !replacement->is<ast::SchemaExpr>())) continue;
    statement = editor.with_value(*statement, *replacement);
    changed = true;
  }
  if (!changed && value != nullptr) body.push_back(statement_for(editor, change, *value));
}

}  // namespace crosscheck::kcl
