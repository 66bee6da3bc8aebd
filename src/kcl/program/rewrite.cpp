#include "kcl/program/rewrite.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "kcl/program/overrides.h"
#include "kcl/program/tree_editor.h"
#include "kcl/syntax/parser.h"

namespace crosscheck::kcl {
namespace {

/// A file, and the index of a statement in it.
using StatementPlace = std::pair<std::size_t, std::size_t>;

/// For each name that has several, the statements to merge.
std::vector<std::vector<StatementPlace>> statements_to_merge(const std::vector<Statements>& bodies) {
  std::map<std::string_view, std::vector<StatementPlace>> by_name;
  for (std::size_t file = 0; file < bodies.size(); ++file) {
    for (std::size_t index = 0; index < bodies[file].size(); ++index) {
      const ast::Stmt& statement = *bodies[file][index];
      if (const auto* unification = statement.try_as<ast::UnificationStmt>()) {
        by_name[unification->target->names[0].text].emplace_back(file, index);
      }
      const auto* assignment = statement.try_as<ast::AssignStmt>();
      if (assignment == nullptr || !assignment->value->is<ast::SchemaExpr>()) continue;
      for (const ast::Target* target : assignment->targets) {
        if (!target->paths.empty()) continue;
        std::vector<StatementPlace>& places = by_name[target->name.text];
        if (places.empty() || target->name.text.starts_with('_')) places = {{file, index}};
      }
    }
  }
  std::vector<std::vector<StatementPlace>> groups;
  for (auto& [name, places] : by_name) {
    if (places.size() > 1) groups.push_back(std::move(places));
  }
  return groups;
}

/// Brings the entries of each key together, at every depth; an `=` drops the ones before it.
ConfigEntries unify_entries(TreeEditor& editor, ast::List<ast::ConfigEntry> entries, int depth) {
  if (depth > kMaxSyntaxTreeHeight) return {entries.begin(), entries.end()};
  std::vector<ConfigEntries> groups;
  std::map<std::vector<std::string>, std::size_t> group_of_key;
  for (const ast::ConfigEntry* written : entries) {
    ast::ConfigEntry* entry = editor.copy(*editor.split_first_key(*written));
    if (const ast::ConfigExpr* inner = config_of(*entry->value)) {
      entry->value = editor.with_entries(*entry->value, unify_entries(editor, inner->items, depth + 1));
    }
    const auto [found, is_new] = group_of_key.emplace(key_parts(*entry), groups.size());
    if (is_new) groups.emplace_back();
    if (entry->op == ast::EntryOp::kOverride) groups[found->second].clear();
    groups[found->second].push_back(entry);
  }
  ConfigEntries unified;
  for (const ConfigEntries& group : groups) unified.insert(unified.end(), group.begin(), group.end());
  return unified;
}

void merge_unifications(TreeEditor& editor, std::vector<Statements>& bodies) {
  std::vector<StatementPlace> merged_away;
  for (const std::vector<StatementPlace>& places : statements_to_merge(bodies)) {
    ConfigEntries entries;
    for (const auto& [file, index] : places) {
      if (const ast::ConfigExpr* config = config_of(*assigned_value(*bodies[file][index]))) {
        entries.insert(entries.end(), config->items.begin(), config->items.end());
      }
    }
    const ast::Stmt*& last = bodies[places.back().first][places.back().second];
    if (const ast::Expr& value = *assigned_value(*last); config_of(value) != nullptr) {
      last = editor.with_value(*last, *editor.with_entries(value, unify_entries(editor, entries, 0)));
    }
    merged_away.insert(merged_away.end(), places.begin(), places.end() - 1);
  }
  for (const auto& [file, index] : merged_away) bodies[file][index] = nullptr;
  for (Statements& body : bodies) std::erase(body, nullptr);
}

/// The KCL text of an override's value. What reads as arithmetic, such as `my-app` or `a/b`, is taken as a string.
std::string override_expression(FileId file, std::string_view value, std::uint32_t offset, Version version) {
  const ast::Module parsed = parse_expression(file, value, version);
  const auto* statement = parsed.body.empty() ? nullptr : parsed.body[0]->try_as<ast::ExprStmt>();
  if (statement != nullptr && !statement->exprs.empty() &&
      (statement->exprs[0]->is<ast::UnaryExpr>() || statement->exprs[0]->is<ast::BinaryExpr>())) {
    std::string quoted = "\"";
    for (const char c : value) {
      const bool is_plain = c != '"' && c != '\\' && c != '$' && c != '\n' && c != '\r';
      quoted += is_plain ? std::string(1, c) : fmt::format("\\x{:02x}", static_cast<int>(c));
    }
    return quoted + '"';
  }
  if (!parsed.errors.empty()) {
    throw Error("the value of this override is not a KCL expression: " + parsed.errors[0].message,
                {file, offset + parsed.errors[0].begin}, "put text in double quotes");
  }
  return std::string(value);
}

/// Texts one after another, remembering where each came from.
struct JoinedText {
  std::string text;
  std::vector<ast::Module::Part> parts;

  void add(std::string_view more, Origin origin) {
    parts.push_back({static_cast<std::uint32_t>(text.size()), origin});
    text.append(more).append("\n\n");
  }
};

/// The statements of `joined`, by the part that they came from.
std::vector<Statements> statements_by_part(const ast::Module& joined, const std::vector<const ast::Module*>& files) {
  std::vector<Statements> bodies(joined.parts.size());
  std::size_t part = 0;
  for (const ast::Stmt* statement : joined.body) {
    while (part + 1 < joined.parts.size() && statement->begin >= joined.parts[part + 1].begin) ++part;
    // In the middle of the joined text, a file's docstring reads as a statement.
    const bool is_docstring = part < files.size() && statement->begin - joined.parts[part].begin < files[part]->doc.end;
    if (!is_docstring) bodies[part].push_back(statement);
  }
  return bodies;
}

}  // namespace

std::shared_ptr<const RewrittenPackage> rewrite_main_package(Sources& sources,
                                                             const std::vector<const ast::Module*>& files,
                                                             const std::vector<std::string>& overrides) {
  std::vector<Statements> bodies;
  bodies.reserve(files.size());
  for (const ast::Module* file : files) bodies.emplace_back(file->body.begin(), file->body.end());
  if (overrides.empty() && statements_to_merge(bodies).empty()) return nullptr;

  const Version version = files[0]->version;
  JoinedText text;
  for (const ast::Module* file : files) text.add(file->text, {file->file, 0});
  std::vector<Override> changes;
  for (const std::string& specification : overrides) {
    const Override& change = changes.emplace_back(parse_override(specification));
    if (change.value.empty()) continue;
    const FileId file = sources.add("-O", specification);
    const auto offset = static_cast<std::uint32_t>(change.value.data() - specification.data());
    // The value is preceded by at least a name and an operator, so the two added characters keep offsets in the file.
    text.add("_=" + override_expression(file, change.value, offset, version), {file, offset - 2});
  }

  auto package = std::make_shared<RewrittenPackage>();
  ast::Module& joined = package->joined;
  joined = parse_module(files[0]->file, text.text, version);
  joined.parts = std::move(text.parts);
  if (!joined.errors.empty()) throw Error(joined.errors[0].message, joined.origin_at(joined.errors[0].begin));
  bodies = statements_by_part(joined, files);

  TreeEditor editor(joined);
  std::size_t next_value = files.size();
  for (const Override& change : changes) {
    const ast::Expr* value = change.value.empty() ? nullptr : assigned_value(*bodies[next_value++].at(0));
    for (std::size_t i = 0; i < files.size(); ++i) apply_override(editor, change, value, bodies[i]);
  }
  bodies.resize(files.size());
  merge_unifications(editor, bodies);

  for (std::size_t i = 0; i < files.size(); ++i) {
    ast::Module& file = package->files.emplace_back();
    file.file = files[i]->file;
    file.version = version;
    file.text = joined.text;
    file.body = editor.list(bodies[i]);
    file.node_count = joined.node_count;
    file.parts = joined.parts;
  }
  return package;
}

}  // namespace crosscheck::kcl
