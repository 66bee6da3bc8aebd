#include "assist/kcl_names.h"

#include <algorithm>

#include "base/paths.h"
#include "kcl/program/paths.h"
#include "kcl/syntax/walk.h"

namespace crosscheck::assist {

namespace ast = kcl::ast;

namespace {

constexpr std::size_t kDeepestTrail = 100;
constexpr std::size_t kLongestTrail = 5000;

/// What a step of the trail asks of a node. A name's position is added to the last.
enum NamePurpose : std::uint8_t { kForMembers, kForAttributes, kForExpected, kForDeclarations };

void add_names(KclNames& names, const KclNames& more) { names.insert(names.end(), more.begin(), more.end()); }

/// Collects the names that some nodes declare.
struct Declared {
  const KclFile* file;
  std::string_view only;
  KclNames names;

  void add(const ast::Node* node) {
    const std::vector<KclWord> words = node == nullptr ? std::vector<KclWord>() : words_of(*node);
    if (!words.empty() && (only.empty() || words[0].name.text == only)) names.push_back(KclName::of(file, words[0]));
  }

  void add_parameters(const ast::Arguments* arguments) {
    if (arguments == nullptr) return;
    for (const ast::Parameter& parameter : arguments->parameters) add(parameter.name);
  }

  void add_statements(ast::List<ast::Stmt> body) {
    for (const ast::Stmt* statement : body) {
      if (const auto* assignment = statement->try_as<ast::AssignStmt>()) {
        for (const ast::Target* target : assignment->targets) add(target->paths.empty() ? target : nullptr);
      } else if (const auto* branch = statement->try_as<ast::IfStmt>()) {
        add_statements(branch->body);
        add_statements(branch->orelse);
      } else if (const auto* unification = statement->try_as<ast::UnificationStmt>()) {
        add(unification->target);
      } else if (const auto* alias = statement->try_as<ast::TypeAliasStmt>()) {
        add(alias->name);
      } else if (!statement->is<ast::ImportStmt>()) {
        add(statement);
      }
    }
  }

  void add_imports() {
    for (const ast::Stmt* statement : file->module->body) {
      const auto* import = statement->try_as<ast::ImportStmt>();
      if (import == nullptr || (!only.empty() && import->name != only)) continue;
      KclName name = KclName::of(file, words_of(*import).back());
      name.name.text = import->name;
      names.push_back(name);
    }
  }

  /// Those of the entries that end before `limit`.
  void add_keys(const ast::Expr* config, std::uint32_t limit) {
    const auto* branch = config == nullptr ? nullptr : config->try_as<ast::ConfigIfEntryExpr>();
    if (branch == nullptr && (config == nullptr || !config->is<ast::ConfigExpr>())) return;
    for (const ast::ConfigEntry* entry : branch != nullptr ? branch->items : config->as<ast::ConfigExpr>().items) {
      if (entry->key == nullptr && entry->value->is<ast::ConfigIfEntryExpr>()) add_keys(entry->value, limit);
      if (entry->end <= limit) add(entry->key);
    }
    if (branch != nullptr) add_keys(branch->orelse, limit);
  }

  /// A clause's variables are not seen in its own collection, nor in the clauses before it.
  void add_loops(ast::List<ast::CompClause> clauses, const ast::Node& place) {
    for (const ast::CompClause* clause : clauses) {
      if (place.begin >= clauses.front()->begin && place.begin < clause->iter->end) break;
      for (const ast::Identifier* target : clause->targets) add(target);
    }
  }
};

KclName name_before(const KclName& name) { return KclName::of(name.file, words_of(*name.node)[name.index - 1]); }

bool is_selected(KclNode identifier) {
  const auto* selector = identifier.parent().as<ast::SelectorExpr>();
  return selector != nullptr && selector->attr == identifier.node;
}

bool is_loop_variable(KclNode name) {
  const auto* clause = name.parent().as<ast::CompClause>();
  const auto* quantifier = name.parent().as<ast::QuantExpr>();
  const auto variables = clause != nullptr       ? clause->targets
                         : quantifier != nullptr ? quantifier->variables
                                                 : ast::List<ast::Identifier>();
  return std::count(variables.begin(), variables.end(), name.node) > 0;
}

}  // namespace

Trail::Step::Step(Trail& trail, const void* place, std::size_t purpose) : trail_(trail) {
  auto& entered = trail.entered_;
  trail.steps_ = entered.empty() ? 0 : trail.steps_ + 1;
  is_allowed_ = place != nullptr && entered.size() < kDeepestTrail && trail.steps_ < kLongestTrail &&
                std::count(entered.begin(), entered.end(), std::pair(place, purpose)) == 0;
  entered.emplace_back(place, purpose);
}

KclNode config_around(KclNode entry) {
  KclNode config = entry.parent();
  while (config.as<ast::ConfigIfEntryExpr>() != nullptr || config.as<ast::ConfigEntry>() != nullptr ||
         (config.parent().as<ast::ConfigIfEntryExpr>() != nullptr &&
          config.parent().as<ast::ConfigIfEntryExpr>()->orelse == config.node))
    config = config.parent();
  return config;
}

const ast::ConfigEntry* entry_keyed_by(KclNode node) {
  const auto* entry = node.parent().as<ast::ConfigEntry>();
  // The key of a comprehension is an expression.
  return entry != nullptr && entry->key == node.node && node.parent().parent().as<ast::DictComp>() == nullptr ? entry
                                                                                                              : nullptr;
}

KclNode KclScopes::value_of(const KclName& declaration) {
  const KclNode parent = declaration.parent();
  if (const auto* attribute = declaration.as<ast::SchemaAttr>()) return declaration.with(attribute->value);
  if (const auto* assignment = parent.as<ast::AssignStmt>()) return parent.with(assignment->value);
  if (const auto* unification = parent.as<ast::UnificationStmt>()) return parent.with(unification->value);
  const ast::ConfigEntry* entry = entry_keyed_by(declaration);
  const bool is_last = entry != nullptr && declaration.index + 1 == words_of(*entry->key).size();
  return parent.with(is_last ? entry->value : nullptr);
}

KclNode KclScopes::type_of(const KclName& declaration) {
  const KclNode parent = declaration.parent();
  if (const auto* attribute = declaration.as<ast::SchemaAttr>()) return declaration.with(attribute->type);
  if (const auto* assignment = parent.as<ast::AssignStmt>()) return parent.with(assignment->type);
  if (const auto* alias = parent.as<ast::TypeAliasStmt>()) return parent.with(alias->type);
  if (const auto* arguments = parent.as<ast::Arguments>()) {
    for (const ast::Parameter& parameter : arguments->parameters) {
      if (parameter.name == declaration.node) return parent.with(parameter.type);
    }
  }
  return {};
}

KclNames KclScopes::declared_by(KclNode scope, KclNode inner, std::string_view only) {
  Declared declared{scope.file, only};
  if (const auto* lambda = scope.as<ast::LambdaExpr>()) {
    declared.add_parameters(lambda->args);
    declared.add_statements(lambda->body);
  } else if (const auto* schema = scope.as<ast::SchemaStmt>();
             schema != nullptr && inner.parent().node != schema && inner.parent().as<ast::NamedType>() == nullptr) {
    declared.add_parameters(schema->args);
    add_names(declared.names, attributes_of(scope, only));
  } else if (const auto* rule = scope.as<ast::RuleStmt>()) {
    declared.add_parameters(rule->args);
  } else if (const auto* config = scope.as<ast::ConfigExpr>()) {
    declared.add_keys(config, inner.node->begin);
    std::erase_if(declared.names, [](const KclName& key) { return key.as<ast::StringLit>() != nullptr; });
  } else if (const auto* list = scope.as<ast::ListComp>()) {
    declared.add_loops(list->generators, *inner.node);
  } else if (const auto* dict = scope.as<ast::DictComp>()) {
    declared.add_loops(dict->generators, *inner.node);
  } else if (const auto* quantifier = scope.as<ast::QuantExpr>();
             quantifier != nullptr && inner.node->begin >= quantifier->target->end) {
    for (const ast::Identifier* variable : quantifier->variables) declared.add(variable);
  }
  return std::move(declared.names);
}

KclNames KclScopes::look_up(KclNode place, std::string_view only) {
  Declared found{place.file, only};
  const auto is_settled = [&] { return !only.empty() && !found.names.empty(); };
  for (KclNode scope = place.parent(); scope && !is_settled(); scope = scope.parent())
    add_names(found.names, declared_by(scope, place, only));
  if (!is_settled()) found.add_imports();
  if (is_settled()) return std::move(found.names);
  for (const KclFile* file : package_files(*place.file, only)) {
    if (kcl::is_test_file(file->path) && !kcl::is_test_file(place.file->path)) continue;
    found.file = file;
    found.add_statements(file->module->body);
  }
  return std::move(found.names);
}

KclNames KclScopes::visible_at(KclNode place) { return look_up(place, {}); }

KclNames KclScopes::attributes_of(KclNode schema, std::string_view only) {
  const Trail::Step step(trail_, schema.node, kForAttributes);
  if (!step) return {};
  const auto& statement = *schema.as<ast::SchemaStmt>();
  Declared declared{schema.file, only};
  declared.add_statements(statement.body);
  add_names(declared.names, members_of(schema.with(statement.parent), only));
  add_names(declared.names, members_of(schema.with(statement.for_host), only));
  for (const ast::Identifier* mixin : statement.mixins) add_names(declared.names, members_of(schema.with(mixin), only));
  return std::move(declared.names);
}

KclNames KclScopes::members_of(const KclNames& declared, std::string_view only) {
  KclNames members;
  for (const KclName& one : declared) {
    if (const auto* import = one.as<ast::ImportStmt>()) {
      for (const KclFile* file : imported_files(*one.file, import->path.text, only)) {
        Declared exported{file, only};
        if (!kcl::is_test_file(file->path)) exported.add_statements(file->module->body);
        add_names(members, exported.names);
      }
    } else if (one.as<ast::SchemaStmt>() != nullptr) {
      add_names(members, attributes_of(one, only));
    } else if (const KclNames typed = members_of(type_of(one), only); !typed.empty()) {
      add_names(members, typed);
    } else if (const std::vector<KclWord> words = words_of(*one.node);
               entry_keyed_by(one) != nullptr && one.index + 1 < words.size()) {
      if (only.empty() || words[one.index + 1].name.text == only)
        members.push_back(KclName::of(one.file, words[one.index + 1]));
    } else if (const auto* clause = one.parent().as<ast::CompClause>()) {
      add_names(members, members_of_items(one.with(clause->iter), only));
    } else {
      add_names(members, members_of(value_of(one), only));
    }
  }
  return members;
}

KclNames KclScopes::members_of_items(KclNode collection, std::string_view only) {
  KclNames members;
  for (const KclName& declared : declarations(collection)) add_names(members, members_of(type_of(declared), only));
  return members;
}

KclNames KclScopes::members_of(KclNode value, std::string_view only) {
  const Trail::Step step(trail_, value.node, kForMembers);
  if (!step) return {};
  KclNames members;
  const auto add = [&](const ast::Node* part) { add_names(members, members_of(value.with(part), only)); };
  if (const auto* instance = value.as<ast::SchemaExpr>()) {
    add(instance->name);
  } else if (const auto* config = value.as<ast::ConfigExpr>()) {
    Declared keys{value.file, only};
    keys.add_keys(config, config->end);
    members = std::move(keys.names);
  } else if (const auto* call = value.as<ast::CallExpr>()) {
    for (const KclNode lambda : lambdas(value.with(call->func))) {
      const KclNames typed = members_of(lambda.with(lambda.as<ast::LambdaExpr>()->return_type), only);
      add_names(members, typed.empty() ? members_of(result_of(lambda), only) : typed);
    }
  } else if (const auto* subscript = value.as<ast::SubscriptExpr>()) {
    members = members_of_items(value.with(subscript->value), only);
  } else if (const auto* choice = value.as<ast::IfExpr>()) {
    add(choice->body);
    add(choice->orelse);
  } else if (value.node->kind >= ast::Kind::kAnyType || value.as<ast::ParenExpr>() != nullptr ||
             value.as<ast::BinaryExpr>() != nullptr) {
    // The type `[Item]` stands for its items, which is what a list of dicts under a key needs.
    ast::for_each_child(*value.node, [&](const ast::Node& part) { add(&part); });
  } else {
    members = members_of(declarations(value), only);
  }
  return members;
}

KclNames KclScopes::attributes_expected_in(KclNode config, std::string_view only) {
  const Trail::Step step(trail_, config.node, kForExpected);
  if (!step) return {};
  const KclNode parent = config.parent();
  if (const auto* instance = parent.as<ast::SchemaExpr>()) return members_of(parent.with(instance->name), only);
  if (const auto* assignment = parent.as<ast::AssignStmt>()) return members_of(parent.with(assignment->type), only);
  if (const auto* attribute = parent.as<ast::SchemaAttr>()) return members_of(parent.with(attribute->type), only);
  if (const auto* entry = parent.as<ast::ConfigEntry>()) {
    KclNames attributes;
    for (const KclName& key : declarations(parent.with(entry->key)))
      add_names(attributes, members_of(type_of(key), only));
    return attributes;
  }
  const bool passes_on = parent && parent.node->kind >= ast::Kind::kIdentifier &&
                         parent.node->kind < ast::Kind::kTarget && parent.as<ast::CallExpr>() == nullptr &&
                         parent.as<ast::SubscriptExpr>() == nullptr;
  return passes_on ? attributes_expected_in(parent, only) : KclNames();
}

KclNames KclScopes::members_for(const KclName& use, std::string_view only) {
  const bool is_key = entry_keyed_by(use) != nullptr;
  if (use.index > 0) {
    KclNames members = members_of(declarations(name_before(use)), only);
    if (is_key) std::erase_if(members, [](const KclName& member) { return entry_keyed_by(member) != nullptr; });
    return members;
  }
  if (is_key) return attributes_expected_in(config_around(use.parent()), only);
  if (is_selected(use)) return members_of(use.with(use.parent().as<ast::SelectorExpr>()->value), only);
  if (const auto* subscript = use.parent().as<ast::SubscriptExpr>();
      subscript != nullptr && subscript->index == use.node)
    return members_of(use.with(subscript->value), only);
  Declared parameters{use.file, only};
  const auto* call = use.parent().parent().as<ast::CallExpr>();
  if (call == nullptr || use.parent().as<ast::Keyword>() == nullptr) return {};
  for (const KclNode lambda : lambdas(use.with(call->func))) {
    parameters.file = lambda.file;
    parameters.add_parameters(lambda.as<ast::LambdaExpr>()->args);
  }
  return std::move(parameters.names);
}

KclNames KclScopes::declarations(const KclName& use) {
  const Trail::Step step(trail_, use.node, kForDeclarations + use.index);
  if (!step || use.name.text.empty()) return {};
  if (const auto* import = use.as<ast::ImportStmt>()) {
    Declared imports{use.file, import->name};
    imports.add_imports();
    return std::move(imports.names);
  }
  if (use.node->kind < ast::Kind::kIdentifier || is_loop_variable(use)) return {use};
  const auto* keyword = use.parent().as<ast::Keyword>();
  const bool is_key = entry_keyed_by(use) != nullptr;
  const bool is_member = use.index > 0 || is_key || is_selected(use) || use.as<ast::StringLit>() != nullptr ||
                         (keyword != nullptr && keyword->arg == use.node);
  if (!is_member) return look_up(use, use.name.text);
  KclNames members = members_for(use, use.name.text);
  return members.empty() && is_key ? KclNames{use} : members;
}

KclNames KclScopes::declarations(KclNode expression) {
  if (const auto* selector = expression.as<ast::SelectorExpr>()) expression.node = selector->attr;
  const std::vector<KclWord> words = expression ? words_of(*expression.node) : std::vector<KclWord>();
  return words.empty() ? KclNames() : declarations(KclName::of(expression.file, words.back()));
}

std::vector<KclNode> KclScopes::lambdas(KclNode function) {
  std::vector<KclNode> found;
  for (const KclName& declared : declarations(function)) {
    if (const KclNode value = value_of(declared); value.as<ast::LambdaExpr>() != nullptr) found.push_back(value);
  }
  return found;
}

KclNode result_of(KclNode lambda) {
  const ast::List<ast::Stmt> body = lambda.as<ast::LambdaExpr>()->body;
  if (body.empty()) return {};
  if (const auto* assignment = body.back()->try_as<ast::AssignStmt>()) return lambda.with(assignment->value);
  const auto* last = body.back()->try_as<ast::ExprStmt>();
  return lambda.with(last == nullptr || last->exprs.empty() ? nullptr : last->exprs.back());
}

KclNames KclScopes::uses_of(const KclNames& declared, const fs::path& within) {
  if (declared.empty()) return {};
  const std::string_view name = declared[0].name.text;
  std::vector<const KclFile*> files = package_files(*declared[0].file, name);
  const auto add_file = [&](const KclFile* file) {
    if (file != nullptr && std::count(files.begin(), files.end(), file) == 0) files.push_back(file);
  };
  add_file(edited());
  // What is private or local has no use in another package.
  const bool is_exported =
      declared[0].as<ast::SchemaAttr>() != nullptr || (!name.starts_with('_') && !declared[0].parent().parent());
  if (is_exported && !within.empty() && declared[0].as<ast::ImportStmt>() == nullptr) {
    for (const fs::path& path : analysis_.workspace().kcl_files)
      add_file(is_under(path, within) ? load(path, name) : nullptr);
  }
  KclNames uses;
  for (const KclFile* file : files) {
    ast::walk(*file->module, [&](const ast::Node& node) {
      for (const KclWord& word : words_of(node)) {
        const KclName use = KclName::of(file, word);
        if (word.name.text != name || std::count(declared.begin(), declared.end(), use) > 0) continue;
        const KclNames meant = declarations(use);
        if (std::find_first_of(meant.begin(), meant.end(), declared.begin(), declared.end()) != meant.end())
          uses.push_back(use);
      }
      return true;
    });
  }
  return uses;
}

}  // namespace crosscheck::assist
