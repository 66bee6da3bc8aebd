#include "compose/functions/cidr/prefix_field.h"

#include <fmt/core.h>

#include "base/text.h"
#include "compose/objects/field_path.h"

namespace crosscheck::compose {
namespace {

std::string_view without_start(std::string_view text, std::string_view start) {
  return text.substr(text.starts_with(start) ? start.size() : 0);
}

/// The keys of a GJSON path, in which a backslash escapes the next character.
std::vector<std::string> gjson_keys(std::string_view path) {
  constexpr std::string_view kQuerySigns = "*?#@|![]{}";
  std::vector<std::string> keys(1);
  for (std::size_t i = 0; i < path.size(); ++i) {
    if (kQuerySigns.find(path[i]) != std::string_view::npos || path.starts_with('.'))
      throw Unchecked("of GJSON's queries, only keys and indexes are read here");
    if (path[i] == '.') {
      keys.emplace_back();
    } else if (path[i] != '\\' || ++i < path.size()) {
      keys.back() += path[i];
    }
  }
  return keys;
}

const doc::Value& context_field(const doc::Value& context, std::string_view path) {
  const doc::Value* value = &context;
  for (const std::string& key : gjson_keys(path)) {
    const std::optional<std::int64_t> index = parse_int(key);
    const bool is_item = value->is_list() && index && key.find_first_of("+-") == std::string::npos &&
                         static_cast<std::size_t>(*index) < value->size();
    value = is_item ? &value->at(static_cast<std::size_t>(*index)) : value->find(key);
    if (value == nullptr) throw FieldNotFound(fmt::format("the context has no `{}` on the way to `{}`", key, path));
  }
  return *value;
}

}  // namespace

const doc::Value& prefix_field_at(const Request& request, std::string_view field) {
  if (field.starts_with("context.")) return context_field(request.context, without_start(field, "context."));
  if (!field.starts_with("desired.")) return field_at(request.observed.composite.object, field);
  if (field.starts_with("desired.composite."))
    return field_at(request.desired.composite.object, without_start(field, "desired.composite.resource."));
  if (!field.starts_with("desired.resources.")) throw Error("`desired.` must go on with `composite` or `resources`");
  const std::string_view rest = without_start(field, "desired.resources.");
  const std::string key(rest.substr(0, rest.find('.')));
  if (has_substring(key, "'")) throw Error("function-cidr finds no field of a resource whose key is in quotes");
  const auto resource = request.desired.resources.find(key);
  if (resource == request.desired.resources.end()) throw Error(fmt::format("no earlier step composes `{}`", key));
  return field_at(resource->second.object, without_start(field, fmt::format("desired.resources.{}.resource.", key)));
}

}  // namespace crosscheck::compose
