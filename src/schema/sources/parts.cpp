#include "schema/sources/parts.h"

#include <string>
#include <unordered_map>

#include "base/error.h"
#include "doc/json.h"
#include "schema/sources/subschemas.h"

namespace crosscheck::schema {
namespace {

class PartList {
 public:
  std::size_t add(doc::Value schema) {
    for_each_subschema(schema, [&](doc::Value& child) { child = add(child); });
    const auto [known, is_new] = places_.try_emplace(doc::to_json(schema), parts_.size());
    if (is_new) parts_.push_back(std::move(schema));
    return known->second;
  }

  doc::Value take() && { return doc::Value::list(std::move(parts_)); }

 private:
  doc::List parts_;
  std::unordered_map<std::string, std::size_t> places_;
};

}  // namespace

doc::Value to_parts(const doc::Value& schema) {
  PartList parts;
  parts.add(schema);
  return std::move(parts).take();
}

doc::Value from_parts(doc::Value parts) {
  if (parts.items().empty()) return parts;
  doc::List& all = parts.mutable_items();
  for (std::size_t at = 0; at < all.size(); ++at) {
    for_each_subschema(all[at], [&](doc::Value& child) {
      const auto place = static_cast<std::size_t>(child.as_int(-1));
      if (place >= at)
        throw Error("a schema in the cache is damaged", {}, "delete the cache, or pull the schema again");
      child = all[place];
    });
  }
  return all.back();
}

}  // namespace crosscheck::schema
