#include "checks/misplaced_fields.h"

#include <fmt/core.h>

#include "schema/definition.h"
#include "schema/engine/node.h"

namespace crosscheck::checks {
namespace {

/// The nearest other path that ends as `stray` does, or the empty one.
doc::Path proper_place(const schema::Node& root, const doc::Path& stray) {
  const std::string& key = stray.back().key;
  doc::Path at;
  doc::Path found;
  const auto look_in = [&](const schema::Node& node) {
    if (at.empty() || node.property(key) == nullptr) return;
    found = at;
    found.emplace_back(key);
  };
  const schema::Node* node = &root;
  for (auto step = stray.begin(); step + 1 != stray.end(); ++step) {
    node = step->index ? node->items : node->child(step->key);
    if (node == nullptr) return found;
    at.push_back(*step);
    look_in(*node);
  }
  for (const std::string& name : node->property_names()) {
    if (!found.empty() || name == "status" || name == "crossplane") continue;
    at.emplace_back(name);
    look_in(*node->property(name));
    at.pop_back();
  }
  return found;
}

}  // namespace

void advise_on_misplaced_fields(const schema::Definition& definition, schema::Verdict& verdict) {
  for (std::size_t i = 0; i < verdict.violations.size(); ++i) {
    if (!verdict.violations[i].is_stray) continue;
    if (const doc::Path place = proper_place(definition.root(), verdict.violations[i].path); !place.empty())
      verdict.findings[i].fix = fmt::format("check its indentation: there is a field `{}`", doc::to_string(place));
  }
}

}  // namespace crosscheck::checks
