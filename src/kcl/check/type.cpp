#include "kcl/check/type.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "base/text.h"

namespace crosscheck::kcl::check {
namespace {

using enum TypeKind;

constexpr std::size_t kLongestDescription = 120;

std::string_view scalar_name(TypeKind kind) {
  switch (kind) {
    case kNone:
      return "None";
    case kBool:
      return "bool";
    case kInt:
      return "int";
    case kFloat:
      return "float";
    case kStr:
      return "str";
    case kUnit:
      return "units.NumberMultiplier";
    default:
      return "any";
  }
}

bool is_primitive(const Type& type) { return type.is_one_of({kBool, kInt, kFloat, kStr}); }

bool is_same_literal(const Type& a, const Type& b) {
  return a.kind == b.kind && a.integer == b.integer && a.real == b.real && a.text == b.text;
}

bool is_primitive_subtype(const Type& narrow, const Type& wide) {
  if (narrow.is(kInt) && wide.is(kFloat)) return true;
  if (!narrow.is_literal) return narrow.kind == wide.kind && (!wide.is_literal || wide.is(kStr));
  if (wide.is_literal) return is_same_literal(narrow, wide);
  // The official engine looks for one type's name in the other's, so "point" passes for an int.
  if (narrow.is(kStr)) return wide.is(kStr) || has_substring(narrow.text, scalar_name(wide.kind));
  return narrow.kind == wide.kind || wide.is(kFloat);
}

bool inherits(const SchemaType& schema, const SchemaType& ancestor) {
  const SchemaType* current = &schema;
  while (current != nullptr && current->identity != ancestor.identity) current = current->base;
  return current != nullptr;
}

bool is_function_subtype(const Signature& narrow, const Signature& wide, bool trust_any) {
  return std::equal(narrow.parameters.begin(), narrow.parameters.end(), wide.parameters.begin(), wide.parameters.end(),
                    [&](const Parameter& a, const Parameter& b) { return is_subtype(*b.type, *a.type, trust_any); }) &&
         is_subtype(*narrow.result, *wide.result, trust_any);
}

std::string describe_literal(const Type& type) {
  if (type.is(kBool)) return type.integer != 0 ? "True" : "False";
  if (type.is(kFloat)) return fmt::format("{:#}", type.real);
  if (!type.is(kStr)) return fmt::format("{}{}", type.integer, type.text);
  const std::string_view line = type.text.substr(0, type.text.find('\n'));
  return fmt::format("\"{}{}\"", line, line.size() < type.text.size() ? "..." : "");
}

std::string describe_in_full(const Type& type) {
  if (type.is_literal) return describe_literal(type);
  std::vector<std::string> parts;
  switch (type.kind) {
    case kList:
      return fmt::format("[{}]", describe_in_full(*type.item));
    case kDict:
      return fmt::format("{{{}:{}}}", describe_in_full(*type.key), describe_in_full(*type.item));
    case kUnion:
      for (const Type* member : type.members) parts.push_back(describe_in_full(*member));
      return join(parts, " | ");
    case kSchema:
      return std::string(type.schema->identity->name);
    case kFunction:
      for (const Parameter& parameter : type.signature->parameters) parts.push_back(describe_in_full(*parameter.type));
      return fmt::format("({}) -> {}", join(parts, ", "), describe_in_full(*type.signature->result));
    case kModule:
      return fmt::format("module {}", type.module->path);
    default:
      return std::string(scalar_name(type.kind));
  }
}

void flatten_into(TypeList& flat, std::span<const Type* const> types) {
  for (const Type* type : types) {
    if (type->is(kUnion)) {
      flatten_into(flat, type->members);
    } else {
      flat.push_back(type);
    }
  }
}

/// Of two types that cover each other, the later stays. Nothing when the result would be too large.
std::optional<TypeList> without_subtypes(const TypeList& types) {
  TypeList kept;
  for (const Type* type : types) {
    if (std::find(kept.begin(), kept.end(), type) != kept.end()) continue;
    bool is_covered = false;
    std::size_t size = type->size;
    std::erase_if(kept, [&](const Type* earlier) {
      if (is_subtype(*earlier, *type)) return true;
      is_covered = is_covered || is_subtype(*type, *earlier);
      size += earlier->size;
      return false;
    });
    if (is_covered) continue;
    kept.push_back(type);
    if (kept.size() > kMaxUnionWidth || size > kMaxTypeSize / 2) return std::nullopt;
  }
  return kept;
}

}  // namespace

const Symbol* SchemaType::find(std::string_view name) const {
  for (const SchemaType* at = this; at != nullptr; at = at->base != nullptr ? at->base : at->protocol) {
    if (const Symbol* attribute = at->attributes.find(name)) return attribute;
  }
  return nullptr;
}

std::vector<std::string> SchemaType::attribute_names() const {
  std::vector<std::string> names;
  for (const SchemaType* at = this; at != nullptr; at = at->base) at->attributes.append_names_to(names);
  return names;
}

bool Type::is_one_of(std::initializer_list<TypeKind> kinds) const {
  return std::find(kinds.begin(), kinds.end(), kind) != kinds.end();
}

bool Type::is_made_of(std::initializer_list<TypeKind> kinds) const {
  if (!is(kUnion)) return is_one_of(kinds);
  return std::all_of(members.begin(), members.end(), [&](const Type* member) { return member->is_made_of(kinds); });
}

bool is_subtype(const Type& narrow, const Type& wide, bool trust_any) {
  if (&narrow == &wide || (trust_any && narrow.is_any()) || wide.is_any() || narrow.is(kNone)) return true;
  if (narrow.is(kUnion)) {
    return std::all_of(narrow.members.begin(), narrow.members.end(),
                       [&](const Type* m) { return is_subtype(*m, wide); });
  }
  if (wide.is(kUnion)) {
    return std::any_of(wide.members.begin(), wide.members.end(), [&](const Type* m) { return is_subtype(narrow, *m); });
  }
  if (is_primitive(narrow)) return is_primitive(wide) && is_primitive_subtype(narrow, wide);
  if (narrow.kind != wide.kind) return false;
  switch (narrow.kind) {
    case kSchema:
      return inherits(*narrow.schema, *wide.schema);
    case kUnit:
      return !wide.is_literal || (narrow.is_literal && is_same_literal(narrow, wide));
    case kList:
      return is_subtype(*narrow.item, *wide.item, trust_any);
    case kDict:
      return is_subtype(*narrow.key, *wide.key, trust_any) && is_subtype(*narrow.item, *wide.item, trust_any);
    case kFunction:
      return is_function_subtype(*narrow.signature, *wide.signature, trust_any);
    default:
      return narrow.is(kModule) && narrow.module->path == wide.module->path;
  }
}

std::string describe(const Type& type) {
  std::string text = describe_in_full(type);
  if (text.size() <= kLongestDescription) return text;
  std::size_t end = kLongestDescription;
  while ((static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) --end;
  return text.substr(0, end) + "...";
}

const Type* Types::keep(Type type, std::span<const Type* const> parts) {
  for (const Type* part : parts) {
    type.depth = std::max(type.depth, part->depth + 1);
    type.size += part->size;
    if (type.depth > kMaxTypeDepth || type.size > kMaxTypeSize) return any();
  }
  return &types_.emplace_back(type);
}

const Type* Types::bool_literal(bool value) {
  return keep({.kind = kBool, .is_literal = true, .integer = value ? 1 : 0});
}

const Type* Types::int_literal(std::int64_t value) {
  return keep({.kind = kInt, .is_literal = true, .integer = value});
}

const Type* Types::float_literal(double value) { return keep({.kind = kFloat, .is_literal = true, .real = value}); }

const Type* Types::str_literal(std::string_view value) {
  return keep({.kind = kStr, .is_literal = true, .text = value});
}

const Type* Types::unit_literal(std::int64_t value, std::string_view suffix) {
  return keep({.kind = kUnit, .is_literal = true, .integer = value, .text = suffix});
}

const Type* Types::list(const Type* item) { return keep({.kind = kList, .item = item}, std::array{item}); }

const Type* Types::dict(const Type* key, const Type* value, Symbols entries) {
  const Symbols* kept = entries.empty() ? nullptr : &entry_tables_.emplace_back(std::move(entries));
  return keep({.kind = kDict, .key = key, .item = value, .entries = kept}, std::array{key, value});
}

const Type* Types::either(TypeList members) {
  const TypeList& kept = member_lists_.emplace_back(std::move(members));
  return keep({.kind = kUnion, .members = kept}, kept);
}

const Type* Types::schema(const SchemaType& draft, bool is_instance) {
  return keep({.kind = kSchema, .schema = &draft, .is_instance = is_instance});
}

const Type* Types::function(Signature signature) {
  TypeList parts = {signature.result};
  for (const Parameter& parameter : signature.parameters) parts.push_back(parameter.type);
  return keep({.kind = kFunction, .signature = &signatures_.emplace_back(std::move(signature))}, parts);
}

const Type* Types::module(const Import& import) { return keep({.kind = kModule, .module = &import}); }

SchemaType& Types::new_draft(SchemaIdentity& identity) {
  return drafts_.emplace_back(SchemaType{.identity = &identity});
}

const Type* Types::join(const TypeList& types) {
  if (types.size() == 1 && !types[0]->is(kUnion)) return types[0];
  TypeList flat;
  flatten_into(flat, types);
  std::optional<TypeList> members = without_subtypes(flat);
  if (!members) {
    std::erase(flat, none());
    for (const Type*& type : flat) type = widen(type);
    members = without_subtypes(flat);
  }
  if (!members || members->empty()) return any();
  return members->size() == 1 ? members->front() : either(std::move(*members));
}

const Type* Types::widen(const Type* type) {
  switch (type->kind) {
    case kNone:
      return any();
    case kBool:
      return boolean();
    case kInt:
      return integer();
    case kFloat:
      return real();
    case kStr:
      return str();
    case kList:
    case kDict:
    case kUnion:
      break;
    default:
      return type;
  }
  if (type->widened != nullptr) return type->widened;
  if (type->is(kList)) {
    type->widened = list(widen(type->item));
  } else if (type->is(kDict)) {
    const std::array parts = {widen(type->key), widen(type->item)};
    type->widened = keep({.kind = kDict, .key = parts[0], .item = parts[1], .entries = type->entries}, parts);
  } else {
    TypeList members;
    for (const Type* member : type->members) members.push_back(widen(member));
    type->widened = join(members);
  }
  return type->widened->widened = type->widened;
}

const Type* Types::key_of(const Type& config) const { return config.is(kDict) ? config.key : str(); }

const Type* Types::value_of(const Type& config) const {
  if (config.is(kDict)) return config.item;
  return config.is(kSchema) && config.schema->index.value != nullptr ? config.schema->index.value : any();
}

}  // namespace crosscheck::kcl::check
