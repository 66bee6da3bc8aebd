// Type annotations at run time: dicts become instances where a schema is expected, and then the value is checked.

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "kcl/eval/machine/machine.h"
#include "kcl/eval/operators.h"

namespace crosscheck::kcl::eval {
namespace {

/// The official engine reads types as text, so to it `[a] | b | [c]` is a list type.
bool is_spelt_as(const RuntimeType& type, RuntimeType::Kind kind) {
  if (type.kind != RuntimeType::Kind::kUnion) return type.kind == kind;
  return type.parts.front()->kind == kind && type.parts.back()->kind == kind;
}

bool is_literal_of(Heap& heap, const Value& value, const Value& literal) {
  if (value.kind() != literal.kind()) return false;
  if (!value.is_unit()) return equal(heap, value, literal);
  return value.as_unit().raw == literal.as_unit().raw && value.as_unit().suffix == literal.as_unit().suffix;
}

bool has_type_within(const Value& value, const RuntimeType& type, WalkLimit& limit, int depth) {
  limit.visit(depth);
  if (value.is_nullish()) return true;
  switch (type.kind) {
    case RuntimeType::Kind::kAny:
      return true;
    case RuntimeType::Kind::kBool:
      return value.is_bool();
    case RuntimeType::Kind::kInt:
      return value.is_int();
    case RuntimeType::Kind::kFloat:
      return value.is_number();
    case RuntimeType::Kind::kString:
      return value.is_string();
    case RuntimeType::Kind::kLiteral:
      return is_literal_of(limit.heap(), value, type.literal);
    // Any instance passes for any type that is a name.
    case RuntimeType::Kind::kUnit:
      return value.is_unit() || value.is_schema();
    case RuntimeType::Kind::kFunction:
      return (value.is_function() && value.as_function().schema == nullptr) || value.is_schema();
    case RuntimeType::Kind::kSchema:
      return value.is_schema();
    case RuntimeType::Kind::kList:
      return value.is_list() && std::all_of(value.as_list().begin(), value.as_list().end(), [&](const Slot& slot) {
               return has_type_within(slot.value, *type.parts[0], limit, depth + 1);
             });
    case RuntimeType::Kind::kDict:
      return value.is_dict() && std::all_of(value.as_dict().begin(), value.as_dict().end(), [&](const Entry& entry) {
               return has_type_within(entry.value, *type.parts[0], limit, depth + 1);
             });
    case RuntimeType::Kind::kUnion:
      break;
  }
  return std::any_of(type.parts.begin(), type.parts.end(),
                     [&](const RuntimeType* member) { return has_type_within(value, *member, limit, depth); });
}

bool has_type(Heap& heap, Value value, const RuntimeType& type) {
  WalkLimit limit(heap);
  return has_type_within(value, type, limit, 0);
}

/// The nearest declaration in the schema or its bases. Mixins do not count.
const AttributeStmt* declaration_of(const SchemaObject& schema, const Key& key) {
  for (const SchemaObject* at = &schema; at != nullptr; at = at->base) {
    for (const AttributeStmt* attribute : at->code->attributes) {
      if (attribute->name->key == key) return attribute;
    }
  }
  return nullptr;
}

/// The first entry that stops `config` from becoming an instance, or null.
const Entry* stray_entry(const SchemaObject& schema, const Dict& config) {
  for (const SchemaObject* at = &schema; at != nullptr; at = at->base) {
    if (at->code->index_signature != nullptr) return nullptr;
  }
  for (const Entry& entry : config) {
    if (!entry.key.text().starts_with('_') && declaration_of(schema, entry.key) == nullptr) return &entry;
  }
  return nullptr;
}

bool needs_any_attribute(const SchemaObject& schema) {
  for (const SchemaObject* at = &schema; at != nullptr; at = at->base) {
    for (const AttributeStmt* attribute : at->code->attributes) {
      const AttributeStmt& nearest = *declaration_of(schema, attribute->name->key);
      if (!nearest.optional && nearest.default_value == nullptr) return true;
    }
  }
  return false;
}

void require_within(const Value& value, WalkLimit& limit, int depth) {
  limit.visit(depth);
  if (value.is_list()) {
    for (const Slot& slot : value.as_list()) require_within(slot.value, limit, depth + 1);
  }
  if (!value.is_config()) return;
  const Dict& attributes = value.as_dict();
  if (value.is_schema() && attributes.instance->optional != nullptr) {
    for (const Entry& declared : *attributes.instance->optional) {
      if (declared.value.as_bool() || !attributes.get(declared.key).is_nullish()) continue;
      RuntimeError error(fmt::format("attribute '{}' of {} is required and can't be None or Undefined",
                                     declared.key.text(), attributes.instance->type->name));
      error.origin = attributes.instance->origin;
      error.related.push_back({"it is declared here", declared.origin});
      throw RuntimeError(error);
    }
  }
  for (const Entry& entry : attributes) require_within(entry.value, limit, depth + 1);
}

}  // namespace

void require_attributes(Heap& heap, Value value) {
  WalkLimit limit(heap);
  require_within(value, limit, 0);
}

std::vector<std::string> keys_of(const Dict& dict) {
  std::vector<std::string> keys;
  for (const Entry& entry : dict) keys.emplace_back(entry.key.text());
  return keys;
}

SchemaObject* Machine::schema_of(const SchemaName* name) const {
  return name != nullptr ? schemas_[static_cast<const SchemaId*>(name)->index] : nullptr;
}

Value Machine::conform(Value value, const RuntimeType& type, bool exact) {
  if (value.is_nullish() || type.kind == RuntimeType::Kind::kAny) return value;
  const Value converted = convert(value, type, 0);
  bool fits = has_type(heap_, converted, type);
  if (fits && type.kind == RuntimeType::Kind::kSchema) {
    if (exact) fits = converted.as_dict().instance->type == type.schema;
    const SchemaObject* schema = switches_.empty_config_needs_attributes ? schema_of(type.schema) : nullptr;
    if (schema != nullptr && value.as_dict().empty() && needs_any_attribute(*schema)) fits = false;
  }
  if (!fits) refuse_type(value, type);
  return converted;
}

/// Lists and dicts are copied on the way, even when nothing in them changes.
Value Machine::convert(Value value, const RuntimeType& type, int depth) {
  if (!value.is_list() && !value.is_dict()) return value;
  if (is_spelt_as(type, value.is_list() ? RuntimeType::Kind::kDict : RuntimeType::Kind::kList)) return value;
  check_value_depth(depth);
  // An error in a part is reported where that part was put in. Inside a schema, the attribute is the better place.
  const auto convert_part = [&](Value part, Origin slot) {
    const Origin outer = position_;
    if (context_.instance == nullptr && slot) position_ = slot;
    part = convert(part, *type.parts[0], depth + 1);
    position_ = outer;
    return part;
  };
  if (type.kind == RuntimeType::Kind::kUnion) {
    for (const RuntimeType* member : type.parts) {
      const Value converted = convert(value, *member, depth);
      if (has_type(heap_, converted, *member)) return converted;
    }
  } else if (type.kind == RuntimeType::Kind::kList) {
    const List& items = value.as_list();
    List* converted = List::make(heap_, items.size());
    for (std::size_t i = 0; i < items.size(); ++i) {
      const Slot item = items.begin()[i];
      converted->push(heap_, Slot{convert_part(item.value, item.origin), item.origin});
    }
    return Value::list(converted).at(value.origin());
  } else if (type.kind == RuntimeType::Kind::kDict) {
    Dict* converted = value.as_dict().clone(heap_);
    for (Entry& entry : *converted) {
      entry.value = convert_part(entry.value, entry.origin);
      if (entry.op == EntryOp::kUnset) entry.op = EntryOp::kUnion;
    }
    return Value::dict(converted).at(value.origin());
  } else if (SchemaObject* schema = schema_of(type.schema)) {
    if (!value.is_dict() || stray_entry(*schema, value.as_dict()) != nullptr) return value;
    const Value instance = construct(*schema, value.as_dict(), {});
    return value.origin() ? instance.at(value.origin()) : instance;
  }
  return value;
}

void Machine::refuse_type(Value value, const RuntimeType& type) const {
  RuntimeError error(fmt::format("expect {}, got {}", type.text, type_of(value, true)));
  // Find the part that is wrong, to say more than that a list was expected and a list was given.
  Value part = value;
  const RuntimeType* expected = &type;
  while (expected->kind == RuntimeType::Kind::kList && part.is_list()) {
    expected = expected->parts[0];
    const SchemaObject* schema = schema_of(expected->schema);
    const Slot* wrong = std::find_if(part.as_list().begin(), part.as_list().end(), [&](const Slot& slot) {
      if (schema != nullptr && slot.value.is_dict()) return stray_entry(*schema, slot.value.as_dict()) != nullptr;
      return !has_type(heap_, slot.value, *expected);
    });
    if (wrong == part.as_list().end()) break;
    part = wrong->value;
  }
  const SchemaObject* schema = schema_of(expected->schema);
  const Entry* stray = schema != nullptr && part.is_dict() ? stray_entry(*schema, part.as_dict()) : nullptr;
  if (stray != nullptr) {
    error.headline = fmt::format("{}: {} has no attribute '{}'", error.what(), expected->text, stray->key.text());
    std::vector<std::string> declared;
    for (; schema != nullptr; schema = schema->base) {
      for (const AttributeStmt* attribute : schema->code->attributes)
        declared.emplace_back(attribute->name->key.text());
    }
    error.hint = did_you_mean(stray->key.text(), declared);
    if (stray->origin) error.related.push_back({"it is set here", stray->origin});
  } else if (part.origin()) {
    error.related.push_back({"the value comes from here", part.origin()});
  }
  throw RuntimeError(error);
}

}  // namespace crosscheck::kcl::eval
