#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "kcl/check/check.h"
#include "kcl/check/checker.h"
#include "kcl/stdlib/registry.h"

namespace crosscheck::kcl::check {

Symbols& Checker::scope() { return scopes_.empty() ? package_->symbols : scopes_.back(); }

void Checker::enter_scope() { scopes_.emplace_back(); }

void Checker::leave_scope() {
  loop_variables_.clear();
  scopes_.pop_back();
}

const Symbol* Checker::find_local(std::string_view name) const {
  for (auto symbols = scopes_.rbegin(); symbols != scopes_.rend(); ++symbols) {
    if (const Symbol* symbol = symbols->find(name)) return symbol;
  }
  return nullptr;
}

const Type* Checker::find_in_scope(std::string_view name) {
  const Symbol* symbol = find_local(name);
  if (symbol == nullptr) symbol = package_->symbols.find(name);
  return symbol != nullptr ? symbol->type : library_.builtin(name);
}

const Type* Checker::look_up(std::string_view name, Origin origin) {
  if (const Type* type = find_in_scope(name)) return type;
  if (has_reported_enough()) return types_.any();
  std::vector<std::string> known = schema_ != nullptr ? schema_->attribute_names() : std::vector<std::string>();
  for (const Symbols& symbols : scopes_) symbols.append_names_to(known);
  package_->symbols.append_names_to(known);
  for (std::string& builtin : builtin_names(program_.version)) known.push_back(std::move(builtin));
  known.insert(known.end(), {"True", "False", "None", "Undefined"});
  std::string message = fmt::format("`{}` is not defined", name);
  if (is_standard_module(name, program_.version)) {
    report(kNameRule, origin, std::move(message), fmt::format("add `import {}`", name));
  } else {
    report_unknown(origin, std::move(message), name, known);
  }
  return types_.any();
}

bool Checker::is_loop_variable(std::string_view name) const {
  return std::find(loop_variables_.begin(), loop_variables_.end(), name) != loop_variables_.end();
}

void Checker::retype(std::string_view name, const Type* type) {
  if (const Symbol* symbol = scope().find(name)) scope().set(name, {type, symbol->origin});
}

const Type* Checker::load(std::string_view name, Origin origin) {
  if (schema_ == nullptr) return look_up(name, origin);
  const Symbol* own = schema_->find(name);
  const Type* scoped = find_in_scope(name);
  if (!is_loop_variable(name)) {
    if (own != nullptr && !own->type->is_any()) return own->type;
    if (own == nullptr && !schema_->is_mixin) {
      for (const SchemaType* mixin : schema_->mixins) {
        if (const Symbol* mixed_in = mixin->find(name)) return mixed_in->type;
      }
    }
    // A mixin or rule may use the attributes of a host that is not known here.
    const bool looks_like_type =
        switches_.checks_type_names_in_mixins && !name.empty() && name[0] >= 'A' && name[0] <= 'Z';
    const bool may_be_hosts = schema_->is_rule || (schema_->is_mixin && !looks_like_type);
    if (own == nullptr && !may_be_hosts) return look_up(name, origin);
  }
  return scoped != nullptr ? scoped : types_.any();
}

const Type* Checker::load(const ast::Identifier& identifier) {
  const Type* type = load(identifier.names[0].text, at(identifier));
  for (const ast::Name& name : identifier.names.subspan(1)) type = attribute(*type, name.text, at(name));
  return type;
}

const Type* Checker::store(std::string_view name, Origin origin) {
  const Symbol* declared = scope().find(name);
  if (schema_ != nullptr) {
    const Symbol* own = schema_->find(name);
    if (own == nullptr) schema_->attributes.set(name, {.type = types_.any(), .is_optional = true});
    declared = declared != nullptr ? own : nullptr;
  }
  if (declared != nullptr) return declared->type;
  scope().set(name, {types_.any(), origin});
  return types_.any();
}

const Type* Checker::attribute(const Type& object, std::string_view name, Origin origin) {
  if (const Type* type = find_attribute(object, name, origin)) return type;
  if (has_reported_enough()) return types_.any();
  const Type& shown = object.is(TypeKind::kNone) ? object : *types_.widen(&object);
  std::string message = fmt::format("{} has no attribute `{}`", describe(shown), name);
  if (object.is(TypeKind::kModule) && object.module->kind == Import::Kind::kUser &&
      program_.packages[object.module->package].files.empty()) {
    report(kNameRule, origin, std::move(message), "check the import: there is no KCL file at that path");
  } else {
    report_unknown(origin, std::move(message), name, attribute_names(object));
  }
  return types_.any();
}

const Type* Checker::find_attribute(const Type& object, std::string_view name, Origin origin) {
  switch (object.kind) {
    case TypeKind::kAny:
    case TypeKind::kUnion:
      return types_.any();
    case TypeKind::kStr:
      return library_.string_method(name);
    case TypeKind::kDict: {
      const Symbol* entry = object.entries != nullptr ? object.entries->find(name) : nullptr;
      return entry != nullptr ? entry->type : object.item;
    }
    case TypeKind::kSchema: {
      const SchemaType& schema = object.schema->latest();
      if (const Symbol* own = schema.find(name)) return own->type;
      if (schema.accepts_any_attribute()) return types_.any();
      return !object.is_instance && name == "instances" ? library_.instances_method() : nullptr;
    }
    case TypeKind::kModule: {
      if (object.module->kind != Import::Kind::kUser) return library_.module_member(object.module->path, name);
      const Symbol* member = packages_[object.module->package].symbols.find(name);
      if (member != nullptr && member->type->is(TypeKind::kModule)) {
        report(kNameRule, origin,
               fmt::format("`{}` is an import of module {}, not a member", name, object.module->path),
               fmt::format("import {} here", member->type->module->path));
      }
      return member != nullptr ? member->type : nullptr;
    }
    default:
      return nullptr;
  }
}

std::vector<std::string> Checker::attribute_names(const Type& object) const {
  if (object.is(TypeKind::kStr)) return string_method_names(program_.version);
  if (object.is(TypeKind::kSchema)) return object.schema->latest().attribute_names();
  std::vector<std::string> names;
  if (!object.is(TypeKind::kModule)) return names;
  if (object.module->kind != Import::Kind::kUser) return module_member_names(object.module->path, program_.version);
  packages_[object.module->package].symbols.append_names_to(names);
  return names;
}

const Type* Checker::annotation(const ast::Type* type) {
  switch (type != nullptr ? type->kind : ast::Kind::kAnyType) {
    case ast::Kind::kBasicType:
      return library_.basic_type(ast::symbol(type->as<ast::BasicType>().basic));
    case ast::Kind::kNamedType:
      return load(*type->as<ast::NamedType>().name);
    case ast::Kind::kListType:
      return types_.list(annotation(type->as<ast::ListType>().element));
    case ast::Kind::kDictType: {
      const Type* key = annotation(type->as<ast::DictType>().key);
      return types_.dict(key, annotation(type->as<ast::DictType>().value));
    }
    case ast::Kind::kUnionType: {
      TypeList members;
      for (const ast::Type* member : type->as<ast::UnionType>().elements) members.push_back(annotation(member));
      return types_.either(std::move(members));
    }
    case ast::Kind::kLiteralType:
      return infer(*type->as<ast::LiteralType>().value);
    case ast::Kind::kFunctionType: {
      Signature signature;
      for (const ast::Type* parameter : type->as<ast::FunctionType>().parameters) {
        signature.parameters.push_back({.type = annotation(parameter), .origin = at(*parameter)});
      }
      signature.result = annotation(type->as<ast::FunctionType>().result);
      return types_.function(std::move(signature));
    }
    default:
      return types_.any();
  }
}

}  // namespace crosscheck::kcl::check
