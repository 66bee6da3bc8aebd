#include <algorithm>
#include <map>
#include <set>

#include "compose/objects/metadata.h"
#include "compose/readiness/status_reads.h"
#include "kcl/program/program.h"
#include "kcl/syntax/walk.h"

namespace crosscheck::compose {
namespace {

namespace ast = kcl::ast;

/// How many `_a = _b.c` aliases are followed to find what a name stands for.
constexpr int kMaxAliasDepth = 8;

struct PlacedNode {
  const ast::Module* module = nullptr;
  const ast::Node* node = nullptr;
};

/// A read of `status`, and whether it is known to be of a composed resource.
struct FoundRead {
  StatusRead read;
  bool of_composed = false;
};

const ast::Expr* condition_of(const ast::Node& node) {
  if (const auto* choice = node.try_as<ast::IfExpr>()) return choice->cond;
  if (const auto* entry = node.try_as<ast::ConfigIfEntryExpr>()) return entry->if_cond;
  if (const auto* statement = node.try_as<ast::IfStmt>()) return statement->cond;
  return nullptr;
}

bool is_resource_literal(const ast::Node& node) {
  const auto* config = node.try_as<ast::ConfigExpr>();
  return config != nullptr &&
         std::any_of(config->items.begin(), config->items.end(), [](const ast::ConfigEntry* entry) {
           if (entry->key == nullptr) return false;
           if (const auto* text = entry->key->try_as<ast::StringLit>()) return text->value == "kind";
           const auto* name = entry->key->try_as<ast::Identifier>();
           return name != nullptr && name->names.front().text == "kind";
         });
}

class KclReadFinder {
 public:
  explicit KclReadFinder(const kcl::Program& program) {
    for (const kcl::Package& package : program.packages) {
      if (package.external) continue;
      for (const kcl::ProgramFile& file : package.files) {
        for (const ast::Stmt* statement : file.module->body) statements_.push_back({file.module, statement});
      }
    }
    for (const PlacedNode& statement : statements_) index_assignments(statement);
  }

  StatusReads find() && {
    std::set<const ast::Node*> none;
    for (const PlacedNode& statement : statements_) collect(statement, /*follow_names=*/false, none, all_);
    for (const PlacedNode& statement : statements_) find_marks(*statement.module, *statement.node);
    for (const FoundRead& found : all_) {
      const auto same = [&](const Origin& origin) { return origin == found.read.origin; };
      if (found.of_composed && std::none_of(for_marks_.begin(), for_marks_.end(), same))
        result_.others.push_back(found.read);
    }
    return std::move(result_);
  }

 private:
  void index_assignments(const PlacedNode& statement) {
    ast::walk(*statement.node, [&](const ast::Node& node) {
      if (const auto* assignment = node.try_as<ast::AssignStmt>()) {
        for (const ast::Target* target : assignment->targets) {
          assigned_[target->name.text].push_back({statement.module, assignment->value});
        }
      }
      return true;
    });
  }

  /// The names and keys of `a?.b["c"][i]`, with aliases written out and `*` for a computed key.
  void flatten(const ast::Node& node, int aliases, std::vector<std::string_view>& words) const {
    if (const auto* name = node.try_as<ast::Identifier>()) {
      const auto alias = assigned_.find(name->names.front().text);
      if (alias != assigned_.end() && alias->second.size() == 1 && aliases < kMaxAliasDepth) {
        flatten(*alias->second.front().node, aliases + 1, words);
      }
      const bool stands_for_status = std::find(words.begin(), words.end(), "status") != words.end();
      for (const ast::Name& part : name->names.subspan(stands_for_status ? 1 : 0)) words.push_back(part.text);
    } else if (const auto* selector = node.try_as<ast::SelectorExpr>()) {
      flatten(*selector->value, aliases, words);
      for (const ast::Name& part : selector->attr->names) words.push_back(part.text);
    } else if (const auto* subscript = node.try_as<ast::SubscriptExpr>()) {
      flatten(*subscript->value, aliases, words);
      const auto* key = subscript->index == nullptr ? nullptr : subscript->index->try_as<ast::StringLit>();
      words.push_back(key == nullptr ? "*" : key->value);
    } else if (const auto* inner = node.try_as<ast::ParenExpr>()) {
      flatten(*inner->expr, aliases, words);
    } else if (const auto* choice = node.try_as<ast::IfExpr>()) {
      flatten(*choice->body, aliases, words);
    } else if (const auto* either = node.try_as<ast::BinaryExpr>();
               either != nullptr && either->op == ast::BinaryOp::kOr) {
      flatten(*either->left, aliases, words);
    }
  }

  void add_read(const PlacedNode& chain, std::vector<FoundRead>& reads) {
    std::vector<std::string_view> words;
    flatten(*chain.node, 0, words);
    result_.reads_connection_details |= std::find(words.begin(), words.end(), "ConnectionDetails") != words.end();
    result_.reads_provider_status |= std::find(words.begin(), words.end(), "atProvider") != words.end();
    const auto status = std::find(words.begin(), words.end(), "status");
    const auto comes_from = [&](std::string_view root) { return std::find(words.begin(), status, root) != status; };
    for (const char* root : {"oxr", "dxr", "dcds", "ctx", "extraResources", "requiredResources"}) {
      if (comes_from(root)) return;
    }
    const auto end = std::find(status, words.end(), "*");
    if (end - status < 2) return;
    reads.push_back({{std::vector<std::string>(status, end), chain.module->origin(*chain.node)}, comes_from("ocds")});
  }

  /// Gathers the reads under `start`, and with `follow_names` those of whatever its names were assigned.
  void collect(const PlacedNode& start, bool follow_names, std::set<const ast::Node*>& visited,
               std::vector<FoundRead>& reads) {
    for (std::vector<PlacedNode> pending = {start}; !pending.empty();) {
      const PlacedNode current = pending.back();
      pending.pop_back();
      if (!visited.insert(current.node).second) continue;
      std::set<const ast::Node*> inside_chain;
      ast::walk(*current.node, [&](const ast::Node& node) {
        const auto* name = node.try_as<ast::Identifier>();
        const auto* selector = node.try_as<ast::SelectorExpr>();
        const auto* subscript = node.try_as<ast::SubscriptExpr>();
        if (selector != nullptr) inside_chain.insert({selector->value, selector->attr});
        if (subscript != nullptr) inside_chain.insert(subscript->value);
        if (const auto* entry = node.try_as<ast::ConfigEntry>()) inside_chain.insert(entry->key);
        const bool is_chain =
            selector != nullptr || subscript != nullptr || (name != nullptr && name->names.size() > 1);
        if (is_chain && !inside_chain.contains(&node)) add_read({current.module, &node}, reads);
        if (name == nullptr || !follow_names) return true;
        // `package.helper` names what another package assigned.
        for (const ast::Name& part : name->names.first(std::min<std::size_t>(name->names.size(), 2))) {
          if (const auto found = assigned_.find(part.text); found != assigned_.end()) {
            pending.insert(pending.end(), found->second.begin(), found->second.end());
          }
        }
        return true;
      });
    }
  }

  void add_mark(const ast::Module& module) {
    const auto literal =
        std::find_if(path_.rbegin(), path_.rend(), [](const ast::Node* node) { return is_resource_literal(*node); });
    const bool has_callers = std::any_of(path_.begin(), path_.end(), [](const ast::Node* node) {
      return node->is<ast::LambdaExpr>() || node->is<ast::SchemaStmt>();
    });
    std::vector<FoundRead> reads;
    ReadyMark& mark = result_.marks.emplace_back();
    if (literal != path_.rend()) {
      mark.begin = module.origin(**literal);
      mark.end = mark.begin.offset + ((*literal)->end - (*literal)->begin);
    }
    if (literal == path_.rend() || has_callers) {
      reads = all_;  // The condition may be an argument, or the mark may be merged in anywhere.
    } else {
      std::set<const ast::Node*> visited;
      for (auto node = path_.rbegin(); node != literal; ++node) {
        const ast::Node* decider = node == path_.rbegin() ? *node : condition_of(**node);
        if (decider != nullptr) collect({&module, decider}, /*follow_names=*/true, visited, reads);
      }
      for (const FoundRead& found : reads) for_marks_.push_back(found.read.origin);
    }
    for (FoundRead& found : reads) mark.reads.push_back(std::move(found.read));
  }

  void find_marks(const ast::Module& module, const ast::Node& node) {
    if (const auto* text = node.try_as<ast::StringLit>(); text != nullptr && text->value == kKclReadyAnnotation)
      add_mark(module);
    path_.push_back(&node);
    ast::for_each_child(node, [&](const ast::Node& child) { find_marks(module, child); });
    path_.pop_back();
  }

  std::vector<PlacedNode> statements_;
  std::map<std::string_view, std::vector<PlacedNode>> assigned_;
  std::vector<const ast::Node*> path_;
  std::vector<FoundRead> all_;
  std::vector<Origin> for_marks_;
  StatusReads result_;
};

}  // namespace

StatusReads kcl_status_reads(const kcl::Module& module) { return KclReadFinder(module.program()).find(); }

}  // namespace crosscheck::compose
