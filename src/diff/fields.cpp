#include "diff/fields.h"

#include <set>

#include "doc/merge.h"
#include "secrets/secret_text.h"

namespace crosscheck::diff {

std::vector<FieldChange> changed_fields(const doc::Value& before, const doc::Value& after, const secrets::Mask& mask) {
  std::vector<FieldChange> fields;
  for (doc::Change& change : doc::changes_between(before, after)) {
    for (doc::PathSegment& segment : change.path) segment.key = mask.key(segment.key);
    FieldChange& field = fields.emplace_back(FieldChange{.path = doc::to_string(change.path)});
    if (change.before != nullptr) field.before = mask.apply(*change.before);
    if (change.after != nullptr) field.after = mask.apply(*change.after);
    // A value that is secret on one side is not shown on the other, where its neighbours may have moved.
    if (field.before && field.after && (*field.before == secrets::kRedacted || *field.after == secrets::kRedacted))
      field.before = field.after = doc::Value(secrets::kRedacted);
  }
  return fields;
}

std::vector<FieldChange> changed_fields(const analysis::ComposedResource& before,
                                        const analysis::ComposedResource& after, const secrets::Mask& mask) {
  std::vector<FieldChange> fields = changed_fields(before.settled, after.settled, mask);
  if (before.first.is_null() || after.first.is_null()) return fields;
  std::set<std::string> shown;
  for (const FieldChange& field : fields) shown.insert(field.path);
  for (FieldChange& field : changed_fields(before.first, after.first, mask)) {
    field.at_creation = true;
    if (!shown.contains(field.path)) fields.push_back(std::move(field));
  }
  return fields;
}

}  // namespace crosscheck::diff
