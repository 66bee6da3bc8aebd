#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "base/text.h"
#include "doc/rename.h"
#include "kcl/check/check.h"
#include "kcl/check/checker.h"

namespace crosscheck::kcl::check {
namespace {

/// How many entries, at all depths, of one `**` operand are checked before the run.
constexpr std::size_t kMaxUnpackedEntries = 10'000;

/// For the keys `a[0]` and `a[-1]`, the list's name.
const ast::Identifier* indexed_list(const ast::Expr& key) {
  const auto* subscript = key.try_as<ast::SubscriptExpr>();
  if (subscript == nullptr || subscript->index == nullptr) return nullptr;
  const auto* sign = subscript->index->try_as<ast::UnaryExpr>();
  const auto* number = (sign != nullptr ? sign->operand : subscript->index)->try_as<ast::NumberLit>();
  return number != nullptr && !number->is_float ? subscript->value->try_as<ast::Identifier>() : nullptr;
}

bool allows_attribute(const SchemaType& schema, std::string_view name) {
  return schema.accepts_any_attribute() || schema.find(name) != nullptr;
}

/// The keys of `["a" | "b"]: T`; nothing when any key will do.
std::optional<std::vector<std::string>> listed_keys(const SchemaType::IndexSignature& index) {
  if (index.value == nullptr || index.only_others) return std::nullopt;
  if (index.key->is_literal) return std::vector{std::string(index.key->text)};
  if (!index.key->is(TypeKind::kUnion)) return std::nullopt;
  std::vector<std::string> keys;
  for (const Type* member : index.key->members) {
    if (member->is_literal) keys.emplace_back(member->text);
  }
  return keys;
}

const Symbols* known_entries(const Type& type) {
  return type.is(TypeKind::kSchema) ? &type.schema->attributes : type.entries;
}

}  // namespace

const Type* Checker::infer_instance(const ast::SchemaExpr& instance) {
  const Type* type = load(*instance.name);
  if (!instance.config->is<ast::ConfigExpr>()) {
    error(at(*instance.config), "a schema instance needs entries, not a comprehension",
          "unpack it: `Schema {**{...}}`");
  }
  if (type->is_any()) return type;
  if (!type->is_config()) {
    error(at(instance), fmt::format("`{}` is {}, not a schema", to_string(*instance.name), describe(*type)));
    return types_.any();
  }
  const Type* config = nullptr;
  {
    const Expecting expecting(*this, {type});
    config = infer(*instance.config);
  }
  if (type->is(TypeKind::kDict)) return combine(type, ast::BinaryOp::kBitOr, config, at(instance));
  if (!type->is_instance) {
    check_arguments(*instance.name, instance.args, instance.kwargs, type->schema->signature);
    if (const auto* entries = instance.config->try_as<ast::ConfigExpr>())
      require_attributes_set(*type->schema, *entries);
  } else if (!instance.args.empty() || !instance.kwargs.empty()) {
    error(at(instance),
          fmt::format("`{}` is already an instance, so it takes no arguments", to_string(*instance.name)));
  }
  return types_.schema(*type->schema, true);
}

const Type* Checker::infer_config(ast::List<ast::ConfigEntry> entries) {
  DictParts dict;
  enter_scope();
  const EntryPart outer = entry_;
  for (const ast::ConfigEntry* entry : entries) {
    const auto* identifier = entry->key != nullptr ? entry->key->try_as<ast::Identifier>() : nullptr;
    entry_ = {entry, identifier != nullptr ? identifier->names : Names(), entries};
    if (entry->key == nullptr) {
      add_unpacked(*entry->value, dict);
    } else {
      add_entry(entry_, dict);
    }
  }
  entry_ = outer;
  leave_scope();
  return types_.dict(types_.join(dict.keys), types_.join(dict.values), std::move(dict.entries));
}

void Checker::add_entry(EntryPart part, DictParts& dict) {
  const ast::ConfigEntry& entry = *part.entry;
  const bool is_insertion = entry.op == ast::EntryOp::kInsert && (part.names.size() <= 1 || !nests_keys_);
  const auto* text = entry.key->try_as<ast::StringLit>();
  const Type* value = nullptr;
  if (!nests_keys_ && part.names.size() > 1) {
    value = infer_entry_value({part.entry, {}, part.siblings}, part.names, at(*entry.key));
    for (std::size_t i = 1; i < part.names.size(); ++i) value = types_.dict(types_.str(), value);
    dict.keys.push_back(types_.str());
    dict.values.push_back(value);
  } else if (text != nullptr || !part.names.empty()) {
    const ast::Name name = text != nullptr ? ast::Name{text->value, text->begin, text->end} : part.names[0];
    value = infer_entry_value(part, {&name, 1}, at(name));
    const bool is_variable = text == nullptr && is_loop_variable(name.text);
    dict.keys.push_back(is_variable ? load(name.text, at(name)) : types_.str_literal(name.text));
    require_key_type(*dict.keys.back(), at(name));
    dict.values.push_back(value);
    const Symbol* earlier = dict.entries.find(name.text);
    const Type* merged = earlier != nullptr ? types_.join({earlier->type, value}) : value;
    dict.entries.set(name.text, {types_.widen(merged), at(name)});
    scope().set(name.text, {merged, at(name)});
  } else if (const ast::Identifier* list = indexed_list(*entry.key)) {
    value = infer_entry_value(part, list->names, at(*list));
    dict.keys.push_back(types_.str());
    dict.values.push_back(is_insertion ? value : types_.list(value));
  } else {
    const Expecting for_value(*this, expected_under(*entry.key));
    {
      const Expecting for_key(*this, {});
      dict.keys.push_back(infer_without_nesting(*entry.key));
    }
    value = infer(*entry.value);
    require_key_type(*dict.keys.back(), at(*entry.key));
    dict.values.push_back(value);
  }
  if (is_insertion && !value->is_any() && !value->is(TypeKind::kList)) {
    error(at(*entry.value), fmt::format("`+=` in a config adds a list, not {}", describe(*value)));
  }
}

const Type* Checker::infer_entry_value(EntryPart part, Names path, Origin key) {
  const Expecting restore(*this, expected_);
  for (const ast::Name& name : path) {
    if (expected_.type != nullptr && !name.text.empty()) require_attribute(*expected_.type, name.text, key);
    expected_ = expected_under(name.text);
  }
  const Type* value = part.names.size() > 1 ? infer_nested_value(part) : infer(*part.entry->value);
  if (expected_.type == nullptr) return value;
  const Type* whole = value;
  for (std::size_t i = 1; i < path.size(); ++i) whole = types_.dict(types_.str(), whole);
  require(*whole, *expected_.type, key, expected_.origin);
  return value;
}

const Type* Checker::infer_nested_value(EntryPart part) {
  if (dotted_key_depth_ >= kMaxTypeDepth) {
    const Expecting nothing(*this, {});
    infer(*part.entry->value);
    return types_.any();
  }
  DictParts dict;
  ++dotted_key_depth_;
  enter_scope();
  entry_ = {part.entry, part.names.subspan(1), {}};
  add_entry(entry_, dict);
  leave_scope();
  --dotted_key_depth_;
  return types_.dict(types_.join(dict.keys), types_.join(dict.values), std::move(dict.entries));
}

const Type* Checker::infer_without_nesting(const ast::Expr& expression) {
  const bool outer = std::exchange(nests_keys_, false);
  const Type* type = infer(expression);
  nests_keys_ = outer;
  return type;
}

void Checker::add_unpacked(const ast::Expr& value, DictParts& dict) {
  const Type* type = infer(value);
  std::size_t budget = kMaxUnpackedEntries;
  check_unpacked_entries(*type, at(value), budget);
  if (type->is_any() || type->is(TypeKind::kNone)) {
    dict.values.push_back(type);
  } else if (type->is_made_of({TypeKind::kDict, TypeKind::kSchema})) {
    for (const Type* member : type->is(TypeKind::kUnion) ? type->members : std::span(&type, 1)) {
      dict.keys.push_back(types_.key_of(*member));
      dict.values.push_back(types_.value_of(*member));
    }
    if (const Symbols* entries = known_entries(*type)) {
      for (const auto& [name, entry] : *entries) dict.entries.set(name, entry);
    }
  } else {
    error(at(value), fmt::format("`**` unpacks a dict or schema, not {}", describe(*type)));
  }
}

void Checker::check_unpacked_entries(const Type& value, Origin origin, std::size_t& budget) {
  const Symbols* entries = known_entries(value);
  if (entries == nullptr || expected_.type == nullptr || expected_.type->is_any()) return;
  for (const auto& [name, entry] : *entries) {
    if (budget == 0) return;
    --budget;
    if (name.empty()) continue;
    require_attribute(*expected_.type, name, origin, entry.origin);
    const Expecting expecting(*this, expected_under(name));
    if (expected_.type != nullptr) require(*entry.type, *expected_.type, origin, expected_.origin, entry.origin);
    check_unpacked_entries(*entry.type, origin, budget);
  }
}

const Type* Checker::infer_dict_comprehension(const ast::DictComp& comprehension) {
  const ast::ConfigEntry& entry = *comprehension.entry;
  if (entry.key == nullptr) {
    error(at(*entry.value), "`**` cannot be used in a comprehension", "add another `for` clause");
    return types_.any();
  }
  enter_generators(comprehension.generators);
  const Type* key = infer(*entry.key);
  require_key_type(*key, at(*entry.key));
  const Expecting expecting(*this, expected_under(*entry.key));
  const Type* value = infer(*entry.value);
  leave_scope();
  return types_.dict(key, value);
}

Checker::Expectation Checker::expected_under(const ast::Expr& key) {
  if (const auto* text = key.try_as<ast::StringLit>()) return expected_under(text->value);
  if (key.is<ast::JoinedString>()) {
    const bool is_schema = expected_.type != nullptr && expected_.type->is(TypeKind::kSchema);
    return {.under_index_signature = is_schema && expected_.type->schema->index.value != nullptr};
  }
  const ast::Identifier* path = key.is<ast::Identifier>() ? &key.as<ast::Identifier>() : indexed_list(key);
  const Expecting restore(*this, expected_);
  for (const ast::Name& name : path != nullptr ? path->names : Names()) expected_ = expected_under(name.text);
  return expected_;
}

Checker::Expectation Checker::expected_under(std::string_view key) {
  const Type* owner = expected_.type;
  if (owner == nullptr || key.empty()) return {};
  if (owner->is_one_of({TypeKind::kList, TypeKind::kDict})) return {owner->item, expected_.origin};
  if (owner->is(TypeKind::kSchema)) {
    const Symbol* declared = owner->schema->find(key);
    const Type* indexed = owner->schema->index.value;
    if (declared == nullptr) return {indexed, expected_.origin, indexed != nullptr};
    const Type* type = declared->type;
    return {type->is(TypeKind::kSchema) ? types_.schema(type->schema->latest(), false) : type, declared->origin,
            indexed != nullptr};
  }
  if (!owner->is(TypeKind::kUnion)) return {};
  TypeList possible;
  for (const Type* member : owner->members) {
    if (member->is(TypeKind::kDict)) possible.push_back(member->item);
    if (!member->is(TypeKind::kSchema)) continue;
    const Symbol* declared = member->schema->find(key);
    if (const Type* type = declared != nullptr ? declared->type : member->schema->index.value) possible.push_back(type);
  }
  return {types_.join(possible), expected_.origin};
}

void Checker::require_key_type(const Type& key, Origin origin) {
  if (!key.is_any() && !key.is_made_of({TypeKind::kStr})) {
    error(origin, fmt::format("a key must be a string, not {}", describe(key)));
  }
}

void Checker::require_attribute(const Type& owner, std::string_view name, Origin origin, Origin written) {
  std::vector<const SchemaType*> refusing;
  std::vector<std::string> allowed;
  if (owner.is(TypeKind::kSchema)) {
    const SchemaType& schema = owner.schema->latest();
    std::optional<std::vector<std::string>> keys = listed_keys(schema.index);
    if (keys ? std::find(keys->begin(), keys->end(), name) != keys->end() : allows_attribute(schema, name)) return;
    refusing.push_back(&schema);
    if (keys) allowed = std::move(*keys);
  }
  for (const Type* member : owner.members) {
    if (member->is(TypeKind::kDict) || (member->is(TypeKind::kSchema) && allows_attribute(*member->schema, name)))
      return;
    if (member->is(TypeKind::kSchema)) refusing.push_back(member->schema);
  }
  if (refusing.empty() || has_reported_enough()) return;

  std::vector<std::string> names;
  for (const SchemaType* schema : refusing) {
    names.emplace_back(schema->identity->name);
    for (std::string& attribute : schema->attribute_names()) allowed.push_back(std::move(attribute));
  }
  report(kNameRule, origin, fmt::format("schema {} has no attribute `{}`", join(names, " | "), name),
         did_you_mean(name, allowed), {{written, "the entry is written here"}});
  offer(origin, doc::renamings(written ? written : origin, name, closest_match(name, allowed).value_or("")));
}

}  // namespace crosscheck::kcl::check
