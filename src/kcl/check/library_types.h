#pragma once

#include <string_view>
#include <unordered_map>

#include "kcl/check/type.h"
#include "kcl/stdlib/registry.h"
#include "kcl/version.h"

namespace crosscheck::kcl::check {

/// The types of what the language provides, each made on first use. Null for a name that the version lacks.
class LibraryTypes {
 public:
  LibraryTypes(Types& types, Version version) : types_(types), version_(version) {}

  /// `any`, `bool`, `int`, `float` or `str`.
  const Type* basic_type(std::string_view name) const;
  const Type* builtin(std::string_view name);
  const Type* string_method(std::string_view name);
  const Type* module_member(std::string_view module, std::string_view name);
  const Type* decorator(std::string_view name);
  /// `Schema.instances`.
  const Type* instances_method();

 private:
  const Type* type_of(const LibraryEntry* entry);
  /// Each removes what it has read from the front of `text`.
  const Type* read_type(std::string_view& text);
  const Type* read_member(std::string_view& text);

  Types& types_;
  Version version_;
  std::unordered_map<const LibraryEntry*, const Type*> made_;
};

}  // namespace crosscheck::kcl::check
