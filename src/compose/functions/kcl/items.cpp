#include "compose/functions/kcl/items.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/text.h"
#include "compose/functions/common.h"
#include "compose/objects/duplicates.h"
#include "compose/objects/field_path.h"
#include "compose/objects/findings.h"
#include "compose/objects/go_values.h"
#include "compose/objects/metadata.h"
#include "compose/xr_writes.h"
#include "doc/object.h"

namespace crosscheck::compose {
namespace {

using doc::Value;

constexpr std::string_view kKclMetaApiVersion = "meta.krm.kcl.dev/v1alpha1";

/// Whether YAML emitters write the text as a `|` block that ends in a line break, rather than in quotes.
bool ends_in_block_newline(std::string_view text) {
  const auto needs_escape = [](unsigned char c) { return (c < 0x20 && c != '\n') || c == 0x7f || c >= 0xf0; };
  return text.ends_with('\n') && !has_substring(text, " \n") && std::none_of(text.begin(), text.end(), needs_escape);
}

const Value& last_leaf(const Value& value) {
  const Value* leaf = &value;
  while (!leaf->empty()) leaf = leaf->is_list() ? &leaf->items().back() : &leaf->entries().back().value;
  return *leaf;
}

/// function-kcl cuts its YAML stream at "\n---", which takes the line break of a block that ends a document.
void lose_final_newline(Value& item) {
  if (!ends_in_block_newline(last_leaf(item).str())) return;
  Value* leaf = &item;
  while (!leaf->empty())
    leaf = leaf->is_list() ? &leaf->mutable_items().back() : &leaf->mutable_value_at(leaf->size() - 1);
  Value shortened = leaf->str().substr(0, leaf->str().size() - 1);
  shortened.set_origin(leaf->origin());
  shortened.set_slot(leaf->slot());
  *leaf = std::move(shortened);
}

const Value& written_key(const Value& item) {
  const Value* annotation = find_annotation(item, kKclNameAnnotation);
  return annotation == nullptr ? item["metadata"]["name"] : *annotation;
}

std::string take_key(Value& item) {
  std::string key = written_key(item).str();
  remove_annotation(item, kKclNameAnnotation);
  return key;
}

/// Writes each scalar of `patch` to its own path, so lists merge by index and empty maps and lists write nothing.
void write_leaves(Value& target, const Value& patch, const std::string& path, bool keep_identity) {
  if (patch.is_map()) {
    const bool bracketed = path.ends_with(".metadata.annotations") || path.ends_with(".metadata.labels");
    for (const auto& [key, child] : patch.entries()) {
      write_leaves(target, child, bracketed ? fmt::format("{}[{}]", path, key) : fmt::format("{}.{}", path, key),
                   keep_identity);
    }
  } else if (patch.is_list()) {
    for (std::size_t i = 0; i < patch.size(); ++i) {
      write_leaves(target, patch.at(i), fmt::format("{}[{}]", path, i), keep_identity);
    }
  } else if (!keep_identity || (path != ".apiVersion" && path != ".kind" && path != ".metadata.name")) {
    in_context({}, patch.place(), [&] { set_field(target, parse_field_path(path.substr(1)), patch); });
  }
}

class ItemApplier {
 public:
  ItemApplier(const Request& request, const Pin& pin, Response& response)
      : request_(request), pin_(pin), response_(response) {}

  void add_or_interpret(doc::List items) {
    const Value& xr = request_.observed.composite.object;
    for (Value& item : items) {
      if (doc::api_version_of(item) == doc::api_version_of(xr) && doc::kind_of(item) == doc::kind_of(xr)) {
        merge_status(response_.desired.composite.object, item);
        report::append(response_.findings, ignored_xr_writes(item, xr));
      } else if (doc::api_version_of(item) == kKclMetaApiVersion) {
        read_meta(item);
      } else {
        Resource resource{.object = std::move(item)};
        take_ready_annotation(resource, kKclReadyAnnotation);
        resource.key_origin = origin_of_key(written_key(resource.object), request_);
        const std::string key = claim_key(resource.object);
        response_.desired.resources[key] = std::move(resource);
      }
    }
    add_conditions();
    add_events();
    merge_like_mergo(response_.context, context_);
  }

  void add_all(doc::List items) {
    for (Value& item : items) {
      const Origin key_origin = origin_of_key(written_key(item), request_);
      const std::string key = claim_key(item);
      Resource& resource = response_.desired.resources[key];
      for (const auto& [field, earlier] : resource.object.entries()) {
        if (!item.has(field)) item.set(field, earlier);
      }
      resource = {.object = std::move(item), .key_origin = key_origin};
    }
    take_ready_annotations();
  }

  void patch_desired(doc::List items) {
    std::size_t matched = 0;
    Origin unmatched;
    for (Value& item : items) {
      const auto found = response_.desired.resources.find(take_key(item));
      if (found == response_.desired.resources.end()) {
        if (!unmatched) unmatched = item.place();
        continue;
      }
      ++matched;
      write_leaves(found->second.object, item, "", /*keep_identity=*/true);
    }
    if (matched != items.size()) {
      throw Error(fmt::format("failed to match all resources, found {} / {} patches", matched, items.size()), unmatched,
                  "give each patch the composition key of a desired resource");
    }
    take_ready_annotations();
  }

 private:
  std::string claim_key(Value& item) {
    std::string key = take_key(item);
    const auto [entry, is_new] = claimed_.try_emplace(key, item);
    if (is_new) return key;
    const Value& first = entry->second;
    response_.findings.push_back(duplicate_key(key, first, item, kKclNameAnnotation));
    if (pin_.likely_predates({0, 11, 3})) {
      // The last one silently wins, which loses nothing if they are the same.
      if (first == item) response_.findings.back().severity = report::Severity::kWarning;
    } else {
      response_.results.push_back(
          {.severity = Result::Severity::kFatal,
           .message = fmt::format("multiple composed resources with name {} returned: {}/{} and {}/{}. Set different "
                                  "metadata.name or metadata.annotations.\"{}\" to distinguish them.",
                                  go_quote(key), doc::kind_of(first), doc::name_of(first), doc::kind_of(item),
                                  doc::name_of(item), kKclNameAnnotation)});
    }
    return key;
  }

  void take_ready_annotations() {
    constexpr Release kFirstForAllTargets{0, 11, 6};
    for (auto& [key, resource] : response_.desired.resources) {
      if (!pin_.predates(kFirstForAllTargets)) {
        take_ready_annotation(resource, kKclReadyAnnotation);
      } else if (const Value* mark = find_annotation(resource.object, kKclReadyAnnotation)) {
        response_.findings.push_back(pin_.shortfall(
            kFirstForAllTargets, "ignores `krm.kcl.dev/ready` unless the target is `Default`", mark->place()));
      }
    }
  }

  void add_requirements(const Value& item, bool extra, std::map<std::string, ResourceSelector>& selectors) {
    for (const auto& [key, requirement] : meta_content(item, "requirements").entries()) {
      auto selector = read_selector(requirement, extra ? "matchName" : "name", extra ? "matchNamespace" : "namespace");
      if (constexpr Release kFirst{0, 11, 6}; selector.namespace_name && pin_.predates(kFirst)) {
        response_.findings.push_back(
            pin_.shortfall(kFirst, "ignores `matchNamespace`", requirement["matchNamespace"].place()));
        selector.namespace_name.reset();
      }
      if (selectors.try_emplace(key, std::move(selector)).second) continue;
      throw Error(fmt::format("duplicate {} resource key {}", extra ? "extra" : "required", go_quote(key)),
                  requirement.place());
    }
  }

  void read_meta(const Value& item) {
    static constexpr std::array<MetaKind, 6> kKinds = {{{"CompositeConnectionDetails", {0, 4, 0}},
                                                        {"ExtraResources", {0, 10, 1}},
                                                        {"RequiredResources", {0, 12, 2}},
                                                        {"Conditions", {0, 11, 1}},
                                                        {"Events", {0, 11, 1}},
                                                        {"Context", {0, 11, 1}}}};
    require_meta_kind(item, kKinds, pin_);
    const std::string& kind = doc::kind_of(item);
    if (kind == "CompositeConnectionDetails") {
      add_connection_details(response_.desired.composite.connection_details, item);
    } else if (kind == "ExtraResources") {
      add_requirements(item, /*extra=*/true, response_.requirements.extra_resources);
    } else if (kind == "RequiredResources") {
      add_requirements(item, /*extra=*/false, response_.requirements.resources);
    } else if (kind == "Conditions") {
      conditions_ = meta_content(item, "conditions");
    } else if (kind == "Events") {
      events_ = meta_content(item, "events");
    } else {
      for (const auto& [key, value] : meta_content(item, "data").entries()) context_.set(key, value);
    }
  }

  void add_conditions() {
    std::set<std::string> types;
    for (const Value& entry : conditions_.items()) {
      Condition condition = read_condition(entry["condition"], entry["target"]);
      if (types.insert(condition.type).second || entry["force"].as_bool()) {
        response_.conditions.push_back(std::move(condition));
      }
    }
  }

  void add_events() {
    for (const Value& entry : events_.items()) {
      const Value& event = entry["event"];
      const Value& type = event["type"];
      if (!type.is_null() && type.str() != "Normal" && type.str() != "Warning") {
        throw Error(fmt::format("invalid type {}, must be one of [Normal, Warning]", type.str()), type.place());
      }
      response_.results.push_back(
          {.severity = type.str() == "Warning" ? Result::Severity::kWarning : Result::Severity::kNormal,
           .message = event["message"].str(),
           .reason = event["reason"].str(),
           .for_claim = entry["target"].str() == "CompositeAndClaim",
           .origin = event.place()});
    }
  }

  const Request& request_;
  const Pin& pin_;
  Response& response_;
  std::map<std::string, Value> claimed_;
  Value conditions_;
  Value events_;
  Value context_;
};

}  // namespace

doc::List kcl_items(const std::vector<Value>& documents) {
  doc::List items = documents;
  if (documents.size() == 1 && documents.front().has("items")) {
    const Value& listed = documents.front()["items"];
    if (!listed.is_list() && !listed.is_null()) {
      throw Error(fmt::format("`items` must be a list, not a {}", doc::kind_name(listed.kind())), listed.place());
    }
    items = listed.items();
  }
  std::erase_if(items, [](const Value& item) { return item.is_null() || (item.is_map() && item.empty()); });
  for (Value& item : items) {
    if (!item.is_map()) {
      throw Error(fmt::format("an item must be a resource, not a {}", doc::kind_name(item.kind())), item.place(),
                  item.is_list() ? "join lists with `+`, or spread this one with `*`" : "");
    }
    if (&item != &items.back()) lose_final_newline(item);
  }
  return items;
}

void apply_kcl_items(doc::List items, const Request& request, const Pin& pin, Response& response) {
  const Value& spec = request.input["spec"];
  const std::string& target = spec["target"].str();
  ItemApplier applier(request, pin, response);
  if (target == "XR") {
    for (const Value& item : items) write_leaves(response.desired.composite.object, item, "", /*keep_identity=*/false);
  } else if (target == "Resources") {
    applier.add_all(std::move(items));
  } else if (target == "PatchDesired") {
    applier.patch_desired(std::move(items));
  } else if (target == "PatchResources") {
    for (const Value& resource : spec["resources"].items()) {
      response.desired.resources[resource["name"].str()] = {.object = resource["base"],
                                                            .key_origin = resource["name"].place()};
    }
    applier.patch_desired(std::move(items));
  } else {
    applier.add_or_interpret(std::move(items));
  }
}

}  // namespace crosscheck::compose
