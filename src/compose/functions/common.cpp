#include "compose/functions/common.h"

#include <fmt/core.h>

#include "base/encoding.h"
#include "base/text.h"
#include "compose/objects/go_values.h"
#include "compose/objects/metadata.h"
#include "doc/object.h"

namespace crosscheck::compose {

bool take_ready_annotation(Resource& resource, std::string_view annotation) {
  const doc::Value* value = find_annotation(resource.object, annotation);
  if (value == nullptr) return false;
  const std::string& text = value->str();
  if (text != "True" && text != "False" && text != "Unspecified") {
    throw Error(
        fmt::format("invalid function input: invalid {} annotation value {}: must be True, False, or Unspecified",
                    go_quote(annotation), go_quote(text)),
        value->place());
  }
  resource.ready = text == "True" ? Ready::kTrue : text == "False" ? Ready::kFalse : Ready::kUnspecified;
  resource.ready_origin = value->place();
  remove_annotation(resource.object, annotation);
  return true;
}

Origin origin_of_key(const doc::Value& key, const Request& request) {
  const bool is_in_code = key.origin() && key.origin().file != request.observed.composite.object["kind"].origin().file;
  return is_in_code ? key.origin() : key.place();
}

void merge_status(doc::Value& desired_xr, const doc::Value& object) {
  const doc::Value& incoming = object["status"];
  if (!incoming.is_map() && !incoming.is_null()) throw Error("the XR's `status` must be a map", incoming.place());
  doc::Value& status = desired_xr.edit("status");
  if (!status.is_map()) status = placed_at(doc::Value::map(), incoming.place());
  merge_like_mergo(status, incoming);
}

void add_connection_details(SecretData& details, const doc::Value& object) {
  const doc::Value& data = object["data"];
  for (const doc::Entry& entry : data.entries()) {
    if (!entry.value.is_string()) return;
  }
  for (const auto& [key, value] : data.entries()) {
    // The functions ignore bad base64, and keep the groups before it.
    std::string_view text = value.str();
    std::optional<std::string> bytes = base64_decode(text);
    if (!bytes) {
      constexpr std::string_view kAlphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
      text = text.substr(0, text.find_first_not_of(kAlphabet));
      bytes = base64_decode(text.substr(0, text.size() / 4 * 4));
    }
    details[key] = bytes.value_or("");
  }
}

Condition read_condition(const doc::Value& fields, const doc::Value& target) {
  const std::string& type = fields["type"].str();
  if (is_system_condition(type)) {
    throw Error(fmt::format("cannot set ClaimCondition type: {} is a reserved Crossplane Condition", type),
                fields["type"].place());
  }
  for (const char* field : {"type", "status", "reason", "message"}) {
    if (fields[field].is_string() || fields[field].is_null()) continue;
    throw Error(fmt::format("a condition's `{}` must be a string", field), fields[field].place(), "quote it");
  }
  const std::string& status = fields["status"].str();
  return {.type = type,
          .status = status == "True" || status == "False" ? status : "Unknown",
          .reason = fields["reason"].str(),
          .message = fields["message"].str(),
          .for_claim = target.str() == "CompositeAndClaim"};
}

ResourceSelector read_selector(const doc::Value& requirement, std::string_view name_field,
                               std::string_view namespace_field) {
  if (!requirement.is_map()) throw Error("a requirement must be a map", requirement.place());
  ResourceSelector selector{.api_version = requirement["apiVersion"].str(), .kind = requirement["kind"].str()};
  if (!requirement[namespace_field].str().empty()) selector.namespace_name = requirement[namespace_field].str();
  if (!requirement[name_field].str().empty()) {
    selector.name = requirement[name_field].str();
    return selector;
  }
  if (const doc::Entry* entry = first_non_string(requirement["matchLabels"])) {
    throw Error(fmt::format("label `{}` must be a string", entry->key), entry->value.place(), "quote it");
  }
  selector.labels.emplace();
  for (const auto& [key, value] : requirement["matchLabels"].entries()) (*selector.labels)[key] = value.str();
  return selector;
}

void require_meta_kind(const doc::Value& object, std::span<const MetaKind> kinds, const Pin& pin) {
  const doc::Value& kind = object["kind"];
  std::vector<std::string> names;
  for (const MetaKind& known : kinds) {
    if (known.name == kind.str()) return pin.require(known.first, fmt::format("kind `{}`", known.name), kind.place());
    if (!pin.predates(known.first)) names.emplace_back(known.name);
  }
  throw UnknownName(fmt::format("invalid kind {} for apiVersion {} - must be one of {}", go_quote(kind.str()),
                                go_quote(doc::api_version_of(object)), join(names, ", ")),
                    kind.place(), did_you_mean(kind.str(), names));
}

const doc::Value& meta_content(const doc::Value& object, std::string_view field) {
  const bool is_list = field == "conditions" || field == "events";
  const doc::Value* content = object.find(field);
  if (content == nullptr || !(content->is_null() || (is_list ? content->is_list() : content->is_map()))) {
    throw Error(fmt::format("{} needs a {} in `{}`", doc::kind_of(object), is_list ? "list" : "map", field),
                (content == nullptr ? object : *content).place());
  }
  return *content;
}

}  // namespace crosscheck::compose
