#include "drift/settings.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "doc/expect.h"
#include "doc/object.h"

namespace crosscheck::drift {
namespace {

doc::Path ignored_path(std::string_view text, Origin place) {
  constexpr std::string_view kRoot = "spec.forProvider.";
  if (text.starts_with(kRoot)) text.remove_prefix(kRoot.size());
  try {
    if (text.empty()) throw Error("an ignored path cannot be empty");
    return doc::parse_path(text);
  } catch (const Error& error) {
    throw Error(error.what(), place, error.fix);
  }
}

IgnoreRule ignore_rule(const doc::Value& entry) {
  if (entry.is_string()) return {.paths = {ignored_path(entry.str(), entry.place())}};
  doc::expect_keys(entry, "an entry of drift.ignore", {"kind", "namespace", "name", "paths", "reason"});
  IgnoreRule rule{doc::optional_string(entry, "kind", "*"), doc::optional_string(entry, "namespace", "*"),
                  doc::optional_string(entry, "name", "*")};
  for (const std::string& path : doc::optional_strings(entry, "paths")) {
    rule.paths.push_back(ignored_path(path, entry["paths"].place()));
  }
  if (rule.paths.empty()) {
    throw Error("an entry of drift.ignore needs `paths`", entry.place(),
                "such as `paths: [scalingConfig.desiredSize]`");
  }
  return rule;
}

}  // namespace

std::vector<const doc::Path*> Settings::ignored_paths(const doc::Value& resource) const {
  std::vector<const doc::Path*> paths;
  for (const IgnoreRule& rule : ignore) {
    const std::string& kind = doc::kind_of(resource);
    const std::string qualified = fmt::format("{}.{}", kind, doc::group_of(doc::api_version_of(resource)));
    if ((matches_wildcard(rule.kind, kind) || matches_wildcard(rule.kind, qualified)) &&
        matches_wildcard(rule.ns, doc::namespace_of(resource)) && matches_wildcard(rule.name, doc::name_of(resource))) {
      for (const doc::Path& path : rule.paths) paths.push_back(&path);
    }
  }
  return paths;
}

std::vector<IgnoreRule> parse_ignore_rules(const doc::Value& section) {
  doc::expect_keys(section, "drift", {"ignore"});
  std::vector<IgnoreRule> rules;
  for (const doc::Value& entry : doc::expect_kind(section["ignore"], "drift.ignore", doc::Kind::kList).items()) {
    rules.push_back(ignore_rule(entry));
  }
  return rules;
}

bool path_matches(const doc::Path& pattern, const Trail& trail) {
  auto wanted = pattern.begin();
  for (const Step& step : trail) {
    if (wanted == pattern.end()) return false;
    if (step.is_index() && !wanted->index && wanted->key != "*") continue;
    const bool fits = step.is_index() ? wanted->index.value_or(step.index) == step.index
                                      : !wanted->index && matches_wildcard(wanted->key, step.key);
    if (!fits) return false;
    ++wanted;
  }
  return wanted == pattern.end();
}

}  // namespace crosscheck::drift
