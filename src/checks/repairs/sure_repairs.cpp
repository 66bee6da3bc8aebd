#include "checks/repairs/sure_repairs.h"

#include "base/text.h"
#include "doc/rename.h"
#include "schema/definition.h"
#include "schema/engine/node.h"

namespace crosscheck::checks {
namespace {

std::vector<std::string> choices_at(const schema::Definition& definition, const doc::Path& path) {
  const schema::Node* field = definition.schema_at(path);
  return field == nullptr || field->choices.size() != 1 ? std::vector<std::string>() : field->choices[0].strings();
}

}  // namespace

std::vector<std::string> fields_at(const schema::Definition& definition, const doc::Path& path) {
  const schema::Node* holder = definition.schema_at(path);
  return holder == nullptr ? std::vector<std::string>() : holder->property_names();
}

void mark_sure_repairs(const doc::Value& xr, const schema::Definition& definition, schema::Verdict& verdict) {
  for (std::size_t i = 0; i < verdict.violations.size(); ++i) {
    std::vector<Repair>& repairs = verdict.findings[i].repairs;
    if (repairs.empty()) continue;
    const schema::Violation& violation = verdict.violations[i];
    const bool is_value = violation.fault == schema::Fault::kEnum;
    const doc::Path holder(violation.path.begin(), violation.path.end() - 1);
    const std::string& word = is_value ? violation.value.str() : violation.path.back().key;
    const std::vector<std::string> names =
        is_value ? choices_at(definition, violation.path) : fields_at(definition, holder);
    const Origin origin = repairs[0].edits[0].origin;
    // What a patch or a variable brought in may serve other objects too. A value with a letter more or less may be one
    // that the author wants and the schema lacks.
    const bool is_safe = origin.file == xr.origin().file && doc::is_sure_slip(word, names) &&
                         (!is_value || closest_match(word, names).value_or("").size() == word.size());
    for (Repair& repair : repairs) repair.is_safe = is_safe;
    const std::string rival = doc::rival_name(word, names);
    if (!is_value && doc::nearest_at(xr, holder).has(rival)) continue;
    for (Repair& other : doc::renamings(origin, word, rival)) repairs.push_back(std::move(other));
  }
}

}  // namespace crosscheck::checks
