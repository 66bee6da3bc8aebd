#include <fmt/core.h>

#include <algorithm>

#include "kcl/check/checker.h"

namespace crosscheck::kcl::check {

void Checker::require(const Type& value, const Type& expected, Origin origin, Origin declared, Origin written) {
  if (fits(value, expected, origin) || has_reported_enough()) return;
  // Literals are worth showing only when they are what is wrong.
  const Type& widened = *types_.widen(&value);
  const bool shows_literals = value.is_literal || is_subtype(widened, *types_.widen(&expected), true);
  error(origin, fmt::format("expected {}, got {}", describe(expected), describe(shows_literals ? value : widened)), {},
        {{declared, "the type comes from here"}, {written, "the entry is written here"}});
}

void Checker::require(const ast::Expr* optional, const Type* expected) {
  if (optional != nullptr) require(*infer(*optional), *expected, at(*optional));
}

bool Checker::fits(const Type& value, const Type& expected, Origin origin) {
  using enum TypeKind;
  if (value.is(kList) && expected.is(kList)) return fits(*value.item, *expected.item, origin);
  if (value.is(kDict) && expected.is(kDict)) {
    return fits(*value.key, *expected.key, origin) && fits(*value.item, *expected.item, origin);
  }
  if (value.is(kDict) && expected.is(kSchema)) {
    check_dict_as_schema(value, *expected.schema, origin);
    return true;
  }
  if (value.is(kUnion)) {
    return std::all_of(value.members.begin(), value.members.end(),
                       [&](const Type* m) { return fits(*m, expected, origin); });
  }
  if (expected.is(kUnion)) {
    return std::any_of(expected.members.begin(), expected.members.end(),
                       [&](const Type* m) { return fits(value, *m, origin); });
  }
  return !value.is(kModule) && is_subtype(value, expected, true);
}

void Checker::check_dict_as_schema(const Type& dict, const SchemaType& schema, Origin origin) {
  const SchemaType::IndexSignature& index = schema.index;
  if (index.value == nullptr) {
    // The official engine looks inside only when the dict has a single key.
    if (!dict.key->is(TypeKind::kStr) || !dict.key->is_literal || dict.entries == nullptr) return;
    const Symbol* declared = schema.attributes.find(dict.key->text);
    const Symbol* entry = dict.entries->find(dict.key->text);
    if (declared != nullptr && entry != nullptr) require(*entry->type, *declared->type, origin, declared->origin);
  } else if (dict.entries == nullptr) {
    const bool is_mixed = dict.key->is(TypeKind::kUnion) && dict.item->is(TypeKind::kUnion);
    if (!is_mixed) require(*dict.item, *index.value, origin);
  } else {
    for (const auto& [name, entry] : *dict.entries) {
      if (const Symbol* declared = index.only_others ? schema.attributes.find(name) : nullptr) {
        require(*entry.type, *declared->type, origin, declared->origin);
      } else {
        require(*entry.type, *index.value, entry.origin);
      }
    }
  }
}

}  // namespace crosscheck::kcl::check
