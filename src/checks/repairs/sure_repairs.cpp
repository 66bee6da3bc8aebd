#include "checks/repairs/sure_repairs.h"

#include "base/text.h"
#include "doc/rename.h"
#include "schema/definition.h"
#include "schema/engine/node.h"

namespace crosscheck::checks {
namespace {

const schema::Node* schema_at(const schema::Node& root, const doc::Path& path) {
  const schema::Node* node = &root;
  for (auto step = path.begin(); node != nullptr && step != path.end(); ++step)
    node = step->index ? node->items : node->child(step->key);
  return node;
}

bool leaves_no_doubt(const schema::Violation& violation, const schema::Node& root) {
  if (violation.fault == schema::Fault::kEnum) {
    const schema::Node* field = schema_at(root, violation.path);
    if (field == nullptr || field->choices.size() != 1) return false;
    const std::string& word = violation.value.str();
    const std::vector<std::string> choices = field->choices[0].strings();
    // With a letter more or less, it may be a value that the author wants and the schema lacks.
    return doc::is_sure_slip(word, choices) && closest_match(word, choices).value_or("").size() == word.size();
  }
  const schema::Node* holder = schema_at(root, {violation.path.begin(), violation.path.end() - 1});
  return holder != nullptr && doc::is_sure_slip(violation.path.back().key, holder->property_names());
}

}  // namespace

void mark_sure_repairs(const doc::Value& xr, const schema::Definition& definition, schema::Verdict& verdict) {
  for (std::size_t i = 0; i < verdict.violations.size(); ++i) {
    // What a patch or a variable brought in may serve other objects too.
    for (Repair& repair : verdict.findings[i].repairs) {
      repair.is_safe =
          repair.edits[0].origin.file == xr.origin().file && leaves_no_doubt(verdict.violations[i], definition.root());
    }
  }
}

}  // namespace crosscheck::checks
