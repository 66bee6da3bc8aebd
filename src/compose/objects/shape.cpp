#include "compose/objects/shape.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "compose/protocol.h"
#include "doc/path.h"
#include "doc/rename.h"
#include "doc/yaml.h"

namespace crosscheck::compose {
namespace {

void check_shape(const doc::Value& value, const doc::Value& shape, std::string_view name, doc::Path& path) {
  if (value.is_null() || shape.str() == "any") return;
  const auto where = [&] { return path.empty() ? std::string(name) : fmt::format("`{}`", doc::to_string(path)); };
  const std::string_view wanted = shape.is_string() ? shape.str() : doc::kind_name(shape.kind());
  if (wanted != doc::kind_name(value.kind())) {
    throw Error(fmt::format("{} must be of type {}, not {}", where(), wanted, doc::kind_name(value.kind())),
                value.place());
  }
  if (shape.is_string()) return;
  for (std::size_t i = 0; i < value.items().size(); ++i) {
    path.emplace_back(i);
    check_shape(value.at(i), shape.at(0), name, path);
    path.pop_back();
  }
  for (const auto& [key, child] : value.entries()) {
    const doc::Value* field = shape.find(key);
    if (field == nullptr) {
      UnknownName error(fmt::format("unknown field `{}` in {}", key, where()), child.place(),
                        did_you_mean(key, shape.keys()));
      if (const std::string_view meant = doc::name_offered_by(error.fix); !value.has(meant))
        error.repairs = doc::renamings(child.slot(), key, meant);
      throw UnknownName(error);
    }
    path.emplace_back(key);
    check_shape(child, *field, name, path);
    path.pop_back();
  }
}

void prune_to(doc::Value& value, const doc::Value& shape) {
  if (value.is_list() && shape.is_list()) {
    for (doc::Value& item : value.mutable_items()) prune_to(item, shape.at(0));
  }
  if (!value.is_map() || !shape.is_map()) return;
  for (const std::string& key : value.keys()) {
    if (const doc::Value* field = shape.find(key)) {
      prune_to(value.edit(key), *field);
    } else {
      value.erase(key);
    }
  }
}

}  // namespace

void Shape::prune(doc::Value& value) const { prune_to(value, shape_); }

Shape::Shape(std::string_view description) : shape_(doc::parse_yaml_document(description)) {}

void Shape::check(const doc::Value& value, std::string_view name) const {
  doc::Path path;
  check_shape(value, shape_, name, path);
}

void Shape::check_input(const doc::Value& input) const {
  doc::Value own = input;
  if (own.is_map()) {
    for (const char* key : {"apiVersion", "kind", "metadata"}) own.erase(key);
  }
  check(own, "the function's input");
}

}  // namespace crosscheck::compose
