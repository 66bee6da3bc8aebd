#include <algorithm>
#include <set>
#include <unordered_map>

#include "base/text.h"
#include "kcl/lint/bindings.h"
#include "kcl/program/program.h"
#include "kcl/syntax/walk.h"
#include "why/obstacles.h"

namespace crosscheck::why {
namespace {

namespace ast = kcl::ast;

/// How many variables and lambdas a resource is followed through.
constexpr std::size_t kMostVariablesFollowed = 100;

template <typename Nodes>
bool is_among(const Nodes& nodes, const ast::Node* node) {
  return std::find(nodes.begin(), nodes.end(), node) != nodes.end();
}

std::vector<std::string_view> keys_written(const ast::ConfigEntry& entry) {
  std::vector<std::string_view> keys;
  if (entry.key == nullptr) return keys;
  if (const auto* text = entry.key->try_as<ast::StringLit>()) return {text->value};
  const auto* dotted = entry.key->try_as<ast::Identifier>();
  if (dotted == nullptr) return {"?"};
  for (const ast::Name& name : dotted->names) keys.push_back(name.text);
  return keys;
}

/// The repository's own code of one step, readable from the inside out.
class KclCode {
 public:
  KclCode(const compose::StepReport& step, const Decisions& decisions) : decisions_(decisions) {
    if (!step.kcl_program) return;
    for (const kcl::Package& package : step.kcl_program->program().packages) {
      if (package.external) continue;
      for (const kcl::ProgramFile& file : package.files) {
        for (const ast::Stmt* statement : file.module->body) add(*statement, {nullptr, &file, &package});
      }
    }
  }

  std::vector<Site> resource_sites(std::string_view kind) const {
    std::vector<Site> sites;
    for (const ast::Node* node : nodes_) {
      if (!names_kind(*node, kind)) continue;
      Site& site = sites.emplace_back(Site{origin_of(*node)});
      std::set<const ast::Node*> followed;
      if (close_ways(*node, site, followed) != Way::kClosed) site.obstacles.clear();
      if (!site.obstacles.empty()) site.unused_variable.clear();
      for (const Guard& guard : guards_of(*node)) {
        for (const Origin event : decisions_.sometimes_against(guard.place, guard.wanted))
          site.filters.push_back(event);
      }
    }
    return sites;
  }

  std::vector<Site> field_sites(const Gap& gap) const {
    std::vector<Site> sites;
    for (const ast::Node* node : nodes_) {
      if (!node->is<ast::ConfigEntry>() || !fills(node->as<ast::ConfigEntry>(), gap)) continue;
      Site& site = sites.emplace_back(Site{origin_of(*node)});
      const Origin obstacle = obstacle_around(*node);
      if (const Origin cause = obstacle ? obstacle : decisions_.left_empty(site.place)) site.obstacles = {cause};
      for (const Guard& guard : guards_of(*node)) {
        for (const Origin event : decisions_.sometimes_against(guard.place, guard.wanted))
          site.filters.push_back(event);
      }
    }
    return sites;
  }

 private:
  struct Position {
    const ast::Node* parent = nullptr;
    const kcl::ProgramFile* file = nullptr;
    const kcl::Package* package = nullptr;
  };
  struct Guard {
    Origin place;
    bool wanted = true;
  };
  /// kNone: the value goes nowhere from here.
  enum class Way : std::uint8_t { kNone, kClosed, kOpen };

  void add(const ast::Node& node, Position position) {
    nodes_.push_back(&node);
    positions_[&node] = position;
    ast::for_each_child(node, [&](const ast::Node& child) { add(child, {&node, position.file, position.package}); });
  }

  const ast::Node* parent_of(const ast::Node& node) const { return positions_.at(&node).parent; }
  Origin origin_of(const ast::Node& node) const { return positions_.at(&node).file->module->origin(node); }

  bool names_kind(const ast::Node& node, std::string_view kind) const {
    if (const auto* instance = node.try_as<ast::SchemaExpr>())
      return equal_ignoring_case(instance->name->names.back().text, kind);
    if (!node.is<ast::StringLit>() || !equal_ignoring_case(node.as<ast::StringLit>().value, kind)) return false;
    const ast::Node& parent = *parent_of(node);
    if (const auto* attribute = parent.try_as<ast::SchemaAttr>()) return attribute->name.text == "kind";
    if (parent.is<ast::CallExpr>()) return node.as<ast::StringLit>().value.front() <= 'Z';
    const auto* entry = parent.try_as<ast::ConfigEntry>();
    if (entry == nullptr || entry->value != &node || kcl::lint::key_name(*entry) != "kind") return false;
    // A reference to an object has a `name` in place of its metadata.
    const auto* config = parent_of(parent)->try_as<ast::ConfigExpr>();
    return config == nullptr ||
           std::none_of(config->items.begin(), config->items.end(),
                        [](const ast::ConfigEntry* other) { return kcl::lint::key_name(*other) == "name"; });
  }

  /// Whether the keys from one of the gap's holders down to the entry spell the rest of its path.
  bool fills(const ast::ConfigEntry& entry, const Gap& gap) const {
    const std::vector<std::string_view> own = keys_written(entry);
    std::vector<std::string_view> keys;
    for (const ast::Node* node = &entry; node != nullptr && !own.empty(); node = parent_of(*node)) {
      if (const auto* outer = node->try_as<ast::ConfigEntry>()) {
        const std::vector<std::string_view> written = keys_written(*outer);
        keys.insert(keys.begin(), written.begin(), written.end());
      }
      for (std::size_t depth = 0; node->is<ast::ConfigExpr>() && depth < gap.holders.size(); ++depth) {
        if (!is_at(gap.holders[depth], origin_of(*node))) continue;
        std::vector<std::string_view> rest;
        for (std::size_t i = depth; i < gap.path.size(); ++i) {
          if (!gap.path[i].index) rest.push_back(gap.path[i].key);
        }
        return rest.size() <= keys.size() && rest.size() > keys.size() - own.size() &&
               std::equal(rest.begin(), rest.end(), keys.begin());
      }
    }
    return false;
  }

  static bool is_at(const std::vector<Origin>& places, Origin place) {
    return std::find(places.begin(), places.end(), place) != places.end();
  }

  /// Outermost first.
  std::vector<Guard> guards_of(const ast::Node& start) const {
    std::vector<Guard> guards;
    for (const ast::Node *node = &start, *parent = parent_of(start); parent != nullptr;
         node = parent, parent = parent_of(*parent)) {
      std::vector<Guard> here;
      const auto branch = [&](const ast::Expr* test, bool is_then) {
        if (node != test) here.push_back({origin_of(*test), is_then});
      };
      const auto loops = [&](ast::List<ast::CompClause> clauses) {
        if (is_among(clauses, node)) return;
        for (const ast::CompClause* clause : clauses) {
          // A loop is recorded at the operator of its expression, if it has one.
          ast::walk(*clause->iter, [&](const ast::Node& part) {
            if (part.begin == clause->iter->begin || &part == &kcl::lint::unwrap(*clause->iter))
              here.push_back({origin_of(part), true});
            return part.is<ast::ParenExpr>();
          });
          for (const ast::Expr* filter : clause->ifs) branch(filter, true);
        }
      };
      if (const auto* statement = parent->try_as<ast::IfStmt>())
        branch(statement->cond, is_among(statement->body, node));
      if (const auto* choice = parent->try_as<ast::IfExpr>()) branch(choice->cond, node == choice->body);
      if (const auto* item = parent->try_as<ast::ListIfItemExpr>()) branch(item->if_cond, node != item->orelse);
      if (const auto* entry = parent->try_as<ast::ConfigIfEntryExpr>()) branch(entry->if_cond, node != entry->orelse);
      if (const auto* list = parent->try_as<ast::ListComp>()) loops(list->generators);
      if (const auto* dict = parent->try_as<ast::DictComp>()) loops(dict->generators);
      guards.insert(guards.begin(), here.begin(), here.end());
    }
    return guards;
  }

  Origin obstacle_around(const ast::Node& node) const {
    for (const Guard& guard : guards_of(node)) {
      if (const Origin event = decisions_.against(guard.place, guard.wanted)) return event;
    }
    return {};
  }

  /// The name under which the value of `start` is kept, and the lambda that it is local to, if any.
  std::pair<std::string_view, const ast::Node*> variable_holding(const ast::Node& start) const {
    std::string_view name;
    for (const ast::Node* node = &start; node != nullptr; node = parent_of(*node)) {
      const ast::Node* parent = parent_of(*node);
      if (const auto* schema = node->try_as<ast::SchemaStmt>()) return {schema->name.text, nullptr};
      if (const auto* assignment = node->try_as<ast::AssignStmt>()) name = assignment->targets.front()->name.text;
      if (const auto* augment = node->try_as<ast::AugAssignStmt>()) name = augment->target->name.text;
      const auto* lambda = parent == nullptr ? nullptr : parent->try_as<ast::LambdaExpr>();
      if (lambda == nullptr) continue;
      // The last statement gives the lambda's result.
      if (!name.empty() && node != lambda->body.back()) return {name, lambda};
      name = {};
    }
    return {name, nullptr};
  }

  /// The position among its dotted names at which `node` reads the variable, if it does.
  std::optional<std::size_t> reads(const ast::Node& node, std::string_view name, const ast::Node& definition,
                                   const ast::Node* lambda) const {
    const auto* identifier = node.try_as<ast::Identifier>();
    if (identifier == nullptr) return std::nullopt;
    const Position& here = positions_.at(&node);
    const Position& there = positions_.at(&definition);
    if (here.package != there.package) {
      const bool is_member = lambda == nullptr && identifier->names.size() > 1 && identifier->names[1].text == name;
      return is_member ? std::optional<std::size_t>(1) : std::nullopt;
    }
    if (lambda != nullptr && (here.file != there.file || node.begin < lambda->begin || node.begin >= lambda->end))
      return std::nullopt;
    const auto* entry = here.parent->try_as<ast::ConfigEntry>();
    const bool is_key = entry != nullptr && entry->key == &node && entry->value != &node;
    return identifier->names.front().text == name && !is_key ? std::optional<std::size_t>(0) : std::nullopt;
  }

  /// Whether the identifier only looks at a part of the resource, or names its schema as a type.
  bool only_looks(const ast::Identifier& identifier, std::size_t position) const {
    if (parent_of(identifier)->is<ast::NamedType>()) return true;
    if (position + 1 >= identifier.names.size()) return false;
    const std::string_view member = identifier.names[position + 1].text;
    return member == "metadata" || member == "spec" || member == "kind" || member == "apiVersion" || member == "status";
  }

  Way close_ways(const ast::Node& node, Site& site, std::set<const ast::Node*>& followed) const {
    if (!followed.insert(&node).second) return Way::kNone;
    if (const Origin obstacle = obstacle_around(node)) {
      if (!is_at(site.obstacles, obstacle)) site.obstacles.push_back(obstacle);
      return Way::kClosed;
    }
    const auto [name, lambda] = variable_holding(node);
    const bool is_output = name == "items" && lambda == nullptr;
    if (name.empty() || is_output || followed.size() > kMostVariablesFollowed) return Way::kOpen;
    Way way = Way::kNone;
    bool is_mentioned = false;
    for (const ast::Node* other : nodes_) {
      const std::optional<std::size_t> position = reads(*other, name, node, lambda);
      is_mentioned = is_mentioned || position;
      if (position && !only_looks(other->as<ast::Identifier>(), *position))
        way = std::max(way, close_ways(*other, site, followed));
    }
    if (!is_mentioned && followed.size() == 1) site.unused_variable = name;
    return way;
  }

  const Decisions& decisions_;
  /// In the order of the source.
  std::vector<const ast::Node*> nodes_;
  std::unordered_map<const ast::Node*, Position> positions_;
};

}  // namespace

std::vector<Site> kcl_resource_sites(const compose::StepReport& step, const Decisions& decisions,
                                     std::string_view kind) {
  return KclCode(step, decisions).resource_sites(kind);
}

std::vector<Site> kcl_field_sites(const compose::StepReport& step, const Decisions& decisions, const Gap& gap) {
  return KclCode(step, decisions).field_sites(gap);
}

}  // namespace crosscheck::why
