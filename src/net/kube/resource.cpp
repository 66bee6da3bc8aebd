#include "net/kube/resource.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/encoding.h"
#include "base/error.h"
#include "base/text.h"

namespace crosscheck::net::kube {
namespace {

bool lists(const std::vector<std::string>& words, std::string_view word) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

std::string path_segment(std::string_view text) {
  if (text.empty() || text == "." || text == ".." || text.find_first_of("/%") != std::string_view::npos) {
    throw Error(fmt::format("`{}` cannot be the name of a Kubernetes object or kind", text));
  }
  return "/" + percent_encode(text);
}

bool is_called(const Resource& resource, std::string_view word) {
  return word == resource.plural || word == resource.singular || equal_ignoring_case(word, resource.kind) ||
         lists(resource.short_names, word);
}

}  // namespace

std::string Resource::api_version() const { return group.empty() ? version : group + "/" + version; }

std::string Resource::qualified_name() const { return group.empty() ? plural : plural + "." + group; }

std::string Resource::path(std::string_view ns, std::string_view name) const {
  std::string path = (group.empty() ? "/api" : "/apis" + path_segment(group)) + path_segment(version);
  if (namespaced && !ns.empty()) path += "/namespaces" + path_segment(ns);
  path += path_segment(plural);
  if (!name.empty()) path += path_segment(name);
  return path;
}

bool Resource::in_category(std::string_view category) const { return lists(categories, category); }

const Resource* Discovery::find(std::string_view api_version, std::string_view kind) const {
  for (const std::vector<Resource>* known : {&resources, &other_versions}) {
    for (const Resource& resource : *known) {
      if (resource.kind == kind && resource.api_version() == api_version) return &resource;
    }
  }
  return nullptr;
}

const Resource* Discovery::find_in_group(std::string_view group, std::string_view kind) const {
  for (const Resource& resource : resources) {
    if (resource.kind == kind && resource.group == group) return &resource;
  }
  return nullptr;
}

std::vector<const Resource*> Discovery::match(std::string_view name) const {
  const std::string lower = to_lower_ascii(name);
  const std::size_t dot = lower.find('.');
  const std::string word = lower.substr(0, dot);
  const std::string qualifier = dot == std::string::npos ? "" : lower.substr(dot + 1);
  std::vector<const Resource*> found;
  const auto collect = [&](const std::vector<Resource>& known, const auto& fits) {
    for (const Resource& resource : known) {
      if (fits(resource)) found.push_back(&resource);
    }
  };
  const auto at_version = [&](const Resource& r) {
    return is_called(r, word) && qualifier == r.version + "." + r.group;
  };
  collect(resources,
          [&](const Resource& r) { return is_called(r, word) && (qualifier.empty() || qualifier == r.group); });
  if (found.empty()) collect(resources, at_version);
  if (found.empty()) collect(other_versions, at_version);
  if (found.empty()) {
    collect(resources, [&](const Resource& r) { return is_called(r, word) && r.group.starts_with(qualifier + "."); });
  }
  if (found.empty()) collect(resources, [&](const Resource& r) { return r.in_category(lower); });
  return found;
}

}  // namespace crosscheck::net::kube
