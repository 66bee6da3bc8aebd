#include "doc/object.h"

namespace crosscheck::doc {

const std::string& api_version_of(const Value& object) { return object["apiVersion"].str(); }
const std::string& kind_of(const Value& object) { return object["kind"].str(); }
const std::string& name_of(const Value& object) { return object["metadata"]["name"].str(); }
const std::string& namespace_of(const Value& object) { return object["metadata"]["namespace"].str(); }
const Value& labels_of(const Value& object) { return object["metadata"]["labels"]; }
const Value& annotations_of(const Value& object) { return object["metadata"]["annotations"]; }

std::string_view group_of(std::string_view api_version) {
  const std::size_t slash = api_version.find('/');
  return api_version.substr(0, slash == std::string_view::npos ? 0 : slash);
}

std::string_view version_of(std::string_view api_version) { return api_version.substr(api_version.find('/') + 1); }

bool is_kind(const Value& object, std::string_view group, std::string_view kind) {
  return kind_of(object) == kind && group_of(api_version_of(object)) == group;
}

const Value& condition_of(const Value& object, std::string_view type) {
  const Value& conditions = object["status"]["conditions"];
  std::size_t index = 0;
  while (index < conditions.items().size() && conditions.at(index)["type"].str() != type) ++index;
  return conditions.at(index);
}

}  // namespace crosscheck::doc
