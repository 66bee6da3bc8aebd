#include "kcl/check/library_types.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace crosscheck::kcl::check {
namespace {

bool take_token(std::string_view& text, std::string_view token) {
  text = trim(text);
  if (!text.starts_with(token)) return false;
  text.remove_prefix(token.size());
  return true;
}

}  // namespace

const Type* LibraryTypes::basic_type(std::string_view name) const {
  if (name == "str") return types_.str();
  if (name == "int") return types_.integer();
  if (name == "bool") return types_.boolean();
  if (name == "float") return types_.real();
  return name == "any" ? types_.any() : nullptr;
}

const Type* LibraryTypes::builtin(std::string_view name) { return type_of(builtin_entry(name, version_)); }

const Type* LibraryTypes::string_method(std::string_view name) { return type_of(string_method_entry(name, version_)); }

const Type* LibraryTypes::module_member(std::string_view module, std::string_view name) {
  if (module == "units" && name == "NumberMultiplier") return types_.unit();
  return type_of(module_entry(module, name, version_));
}

const Type* LibraryTypes::decorator(std::string_view name) {
  if (name == "info") return types_.function({.result = types_.any(), .is_variadic = true});
  if (name != "deprecated") return nullptr;
  return types_.function(
      {{{"version", types_.str(), true}, {"reason", types_.str(), true}, {"strict", types_.boolean(), true}},
       types_.any()});
}

const Type* LibraryTypes::instances_method() {
  return types_.function({{{"full_pkg", types_.boolean(), true}}, types_.list(types_.any())});
}

const Type* LibraryTypes::type_of(const LibraryEntry* entry) {
  if (entry == nullptr) return nullptr;
  const Type*& type = made_[entry];
  if (type != nullptr) return type;
  LibrarySignature written = entry->signature();
  Signature signature{.result = read_type(written.result), .is_variadic = written.variadic};
  if (!written.is_function) return type = signature.result;
  for (LibraryParameter& parameter : written.parameters) {
    signature.parameters.push_back({parameter.name, read_type(parameter.type), parameter.has_default, {}});
  }
  return type = types_.function(std::move(signature));
}

const Type* LibraryTypes::read_type(std::string_view& text) {
  TypeList members = {read_member(text)};
  while (take_token(text, "|")) members.push_back(read_member(text));
  return members.size() == 1 ? members[0] : types_.either(std::move(members));
}

const Type* LibraryTypes::read_member(std::string_view& text) {
  if (take_token(text, "[")) {
    const Type* item = read_type(text);
    take_token(text, "]");
    return types_.list(item);
  }
  if (take_token(text, "{")) {
    const Type* key = read_type(text);
    take_token(text, ":");
    const Type* value = read_type(text);
    take_token(text, "}");
    return types_.dict(key, value);
  }
  if (take_token(text, "(")) {
    Signature signature;
    for (bool more = !text.starts_with(')'); more; more = take_token(text, ",")) {
      signature.parameters.push_back({.type = read_type(text)});
    }
    take_token(text, ")");
    take_token(text, "->");
    signature.result = read_type(text);
    return types_.function(std::move(signature));
  }
  const std::string_view name = text.substr(0, std::min(text.find_first_of(" |,:]})"), text.size()));
  text.remove_prefix(name.size());
  if (name == "None") return types_.none();
  const Type* basic = basic_type(name);
  return basic != nullptr ? basic : types_.any();
}

}  // namespace crosscheck::kcl::check
