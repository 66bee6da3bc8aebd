#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "kcl/eval/code/lowering.h"

namespace crosscheck::kcl::eval {
namespace {

using TypeKind = RuntimeType::Kind;

/// Aliases of aliases are followed this far; a longer chain checks nothing.
constexpr int kMaxAliasDepth = 100;
/// A type's text is only for messages, and aliases can double it at each level.
constexpr std::size_t kMaxTypeText = 1000;

std::optional<TypeKind> builtin_kind(std::string_view name) {
  if (name == "any") return TypeKind::kAny;
  if (name == "bool") return TypeKind::kBool;
  if (name == "int") return TypeKind::kInt;
  if (name == "float") return TypeKind::kFloat;
  if (name == "str") return TypeKind::kString;
  return std::nullopt;
}

const Import* import_named(const ProgramFile& file, std::string_view name) {
  const auto found = std::find_if(file.imports.rbegin(), file.imports.rend(),
                                  [&](const Import& import) { return import.name == name; });
  return found != file.imports.rend() ? &*found : nullptr;
}

}  // namespace

const Import* Lowering::find_import(std::string_view name, Site site) const {
  if (const Import* own = import_named(*site.file, name)) return own;
  if (site.package != 0) return nullptr;
  // The files of the main package share their imports: the nearest earlier file's counts, or else the last one's.
  const std::vector<ProgramFile>& files = program_.main().files;
  const auto position = static_cast<std::size_t>(site.file - files.data());
  for (std::size_t back = 1; back < files.size(); ++back) {
    if (const Import* shared = import_named(files[(position + files.size() - back) % files.size()], name))
      return shared;
  }
  return nullptr;
}

const RuntimeType* Lowering::make_type(TypeKind kind, std::string_view text, const RuntimeType* part) {
  auto* type = code_.heap.make<RuntimeType>(kind, code_.heap.copy(text.substr(0, kMaxTypeText)));
  if (part != nullptr) type->parts = code_.heap.copy(&part, 1);
  return type;
}

const RuntimeType* Lowering::type_at(const ast::Type* node, Site site) {
  if (node == nullptr) return make_type(TypeKind::kAny, "");
  switch (node->kind) {
    case ast::Kind::kBasicType: {
      const std::string_view name = ast::symbol(node->as<ast::BasicType>().basic);
      return make_type(*builtin_kind(name), name);
    }
    case ast::Kind::kNamedType:
      return named_type(*node->as<ast::NamedType>().name, site);
    case ast::Kind::kListType: {
      const RuntimeType* item = type_at(node->as<ast::ListType>().element, site);
      return make_type(TypeKind::kList, fmt::format("[{}]", item->text), item);
    }
    case ast::Kind::kDictType: {
      const RuntimeType* key = type_at(node->as<ast::DictType>().key, site);
      const RuntimeType* value = type_at(node->as<ast::DictType>().value, site);
      return make_type(TypeKind::kDict, fmt::format("{{{}:{}}}", key->text, value->text), value);
    }
    case ast::Kind::kUnionType:
      return union_type(node->as<ast::UnionType>(), site);
    case ast::Kind::kLiteralType:
      return code_.heap.make<RuntimeType>(TypeKind::kLiteral, code_.heap.copy(ast::to_string(*node)),
                                          literal(*node->as<ast::LiteralType>().value));
    case ast::Kind::kFunctionType:
      return make_type(TypeKind::kFunction, "function");
    default:
      return make_type(TypeKind::kAny, "any");
  }
}

const RuntimeType* Lowering::union_type(const ast::UnionType& node, Site site) {
  std::vector<const RuntimeType*> members;
  std::string text;
  for (const ast::Type* element : node.elements) {
    const RuntimeType* member = type_at(element, site);
    if (text.size() < kMaxTypeText) text += fmt::format("{}{}", members.empty() ? "" : " | ", member->text);
    if (member->kind != TypeKind::kUnion) {
      members.push_back(member);
      continue;
    }
    for (const RuntimeType* part : member->parts) {
      if (std::find(members.begin(), members.end(), part) == members.end()) members.push_back(part);
    }
  }
  if (members.empty()) return make_type(TypeKind::kAny, "any");
  return code_.heap.make<RuntimeType>(TypeKind::kUnion, code_.heap.copy(text), Value(),
                                      code_.heap.copy(members.data(), members.size()));
}

const RuntimeType* Lowering::expand(Alias& alias, std::size_t package) {
  if (alias.expanded != nullptr) return alias.expanded;
  if (alias.expanding || alias_depth_ >= kMaxAliasDepth) return make_type(TypeKind::kAny, "any");
  alias.expanding = true;
  ++alias_depth_;
  alias.expanded = type_at(alias.definition, {package, alias.file});
  --alias_depth_;
  return alias.expanded;
}

const RuntimeType* Lowering::aliased_type(const ast::Identifier& node, Site site) {
  std::size_t package = site.package;
  if (node.names.size() == 2) {
    const Import* import = find_import(node.names[0].text, site);
    if (import == nullptr || import->kind != Import::Kind::kUser) return nullptr;
    package = import->package;
    if (declarations_[package].aliases.contains(node.names[1].text)) code_.packages[package].used = true;
  } else if (node.names.size() != 1) {
    return nullptr;
  }
  auto& aliases = declarations_[package].aliases;
  const auto found = aliases.empty() ? aliases.end() : aliases.find(node.names.back().text);
  return found != aliases.end() ? expand(found->second, package) : nullptr;
}

const SchemaId* Lowering::schema_of_attribute(const ast::Identifier& node) {
  const Import* import = find_import(node.names[0].text, {package_, file_});
  const std::size_t first = import != nullptr && import->kind == Import::Kind::kUser ? 1 : 0;
  if (node.names.size() < first + 2) return nullptr;
  const auto& schemas = declarations_[first == 1 ? import->package : package_].schemas;
  const auto outermost = schemas.find(node.names[first].text);
  if (outermost == schemas.end()) return nullptr;
  if (first == 1) code_.packages[import->package].used = true;
  const SchemaId* schema = outermost->second;
  for (const ast::Name& name : node.names.subspan(first + 1)) {
    const std::size_t package = schema_packages_[schema->index];
    const auto [definition, file] = declarations_[package].definitions.at(schema->name);
    schema = nullptr;
    for (const ast::Stmt* statement : definition->body) {
      const auto* attribute = statement->try_as<ast::SchemaAttr>();
      if (attribute != nullptr && attribute->name.text == name.text)
        schema = static_cast<const SchemaId*>(type_at(attribute->type, {package, file})->schema);
    }
    if (schema == nullptr) return nullptr;
  }
  return schema;
}

const RuntimeType* Lowering::named_type(const ast::Identifier& node, Site site) {
  if (const RuntimeType* aliased = aliased_type(node, site)) return aliased;
  const std::string text = ast::to_string(node);
  if (const std::optional<TypeKind> kind = builtin_kind(text)) return make_type(*kind, text);
  const std::string_view name = node.names.back().text;
  std::optional<std::size_t> package;
  if (node.names.size() == 1) {
    package = site.package;
  } else if (const Import* import = find_import(node.names[0].text, site)) {
    if (import->kind == Import::Kind::kUser) {
      package = import->package;
      code_.packages[*package].used = true;
    }
    if (import->kind == Import::Kind::kStandard && import->path == "units" && name == "NumberMultiplier") {
      return make_type(TypeKind::kUnit, "units.NumberMultiplier");
    }
  }
  auto* type = code_.heap.make<RuntimeType>(TypeKind::kSchema, code_.heap.copy(text));
  if (package) {
    const auto& schemas = declarations_[*package].schemas;
    if (const auto found = schemas.find(name); found != schemas.end()) type->schema = found->second;
    if (*package != 0) type->text = code_.heap.copy(fmt::format("{}.{}", program_.packages[*package].path, name));
  }
  return type;
}

}  // namespace crosscheck::kcl::eval
