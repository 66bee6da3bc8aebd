#include <fmt/core.h>

#include <functional>
#include <set>

#include "base/text.h"
#include "kcl/check/checker.h"
#include "kcl/program/tree_editor.h"

namespace crosscheck::kcl::check {
namespace {

using KeySet = std::set<std::string, std::less<>>;

/// Adds the first part of each key. Returns whether every entry had a key that is known before the run.
bool add_keys(const ast::ConfigExpr& config, KeySet& keys) {
  bool all_known = true;
  for (const ast::ConfigEntry* entry : config.items) {
    const std::vector<std::string> parts = key_parts(*entry);
    if (!parts.empty()) keys.insert(parts[0]);
    all_known = all_known && !parts.empty();
  }
  return all_known;
}

/// In `{a: S {}, a.x = 1, a: {y = 2}}`, the later entries set `x` and `y` of the instance.
void add_keys_of_siblings(const ast::ConfigEntry& entry, ast::List<ast::ConfigEntry> siblings, KeySet& keys) {
  const std::vector<std::string> own = key_parts(entry);
  for (const ast::ConfigEntry* sibling : siblings) {
    const std::vector<std::string> parts = key_parts(*sibling);
    if (own.empty() || parts.empty() || parts[0] != own[0]) continue;
    if (parts.size() > 1) {
      keys.insert(parts[1]);
    } else if (const ast::ConfigExpr* config = config_of(*sibling->value)) {
      add_keys(*config, keys);
    }
  }
}

}  // namespace

void Checker::require_attributes_set(const SchemaType& schema, const ast::ConfigExpr& config) {
  if (!switches_.checks_required_attributes_early || schema_ != nullptr || !schema.is_plain) return;
  if (expected_.under_index_signature) return;
  KeySet keys;
  if (!add_keys(config, keys)) return;
  const auto missing = [&] {
    std::vector<std::string> names;
    for (const auto& [name, attribute] : schema.attributes) {
      if (!attribute.is_optional && !attribute.has_default && !keys.contains(name))
        names.push_back(fmt::format("`{}`", name));
    }
    return names;
  };
  if (missing().empty()) return;
  if (entry_.entry != nullptr) add_keys_of_siblings(*entry_.entry, entry_.siblings, keys);
  if (const std::vector<std::string> names = missing(); !names.empty()) {
    error(at(config), fmt::format("schema {} requires {}", schema.identity->name, join(names, ", ")), {},
          {{schema.identity->origin, "declared here"}});
  }
}

}  // namespace crosscheck::kcl::check
