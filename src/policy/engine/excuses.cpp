#include "policy/engine/excuses.h"

#include <algorithm>

#include "base/text.h"
#include "doc/object.h"

namespace crosscheck::policy {
namespace {

constexpr std::string_view kPolarisPrefix = "polaris.fairwinds.com/";
constexpr std::string_view kKubeLinterPrefix = "ignore-check.kube-linter.io/";
constexpr std::string_view kKubeLinterAll = "kube-linter.io/ignore-all";
constexpr std::string_view kDatreePrefix = "datree.skip/";

bool starts_with_any(std::string_view name, const std::vector<std::string>& prefixes) {
  return prefixes.empty() ||
         std::any_of(prefixes.begin(), prefixes.end(), [&](const std::string& one) { return name.starts_with(one); });
}

bool is_concatenation(std::string_view key, std::string_view prefix, std::string_view name,
                      std::string_view suffix = {}) {
  return key.size() == prefix.size() + name.size() + suffix.size() && key.starts_with(prefix) &&
         key.substr(prefix.size()).starts_with(name) && key.ends_with(suffix);
}

}  // namespace

Excuses::Excuses(const RuleSet& rule_set, const Object& object) : rule_set_(rule_set) {
  for (const doc::Entry& entry : doc::annotations_of(object.root.value()).entries()) {
    const std::string_view key = entry.key;
    if (key.starts_with(kPolarisPrefix) || key.starts_with(kKubeLinterPrefix) || key == kKubeLinterAll ||
        key.starts_with(kDatreePrefix)) {
      annotations_.push_back(&entry);
    }
  }
  for (const Exemption& exemption : rule_set.polaris_exemptions) {
    if ((exemption.namespace_name.empty() || exemption.namespace_name == object.namespace_name) &&
        starts_with_any(object.name, exemption.name_prefixes)) {
      exemptions_.push_back(&exemption);
    }
  }
}

std::optional<std::string> Excuses::find_annotation(const Rule& rule) const {
  for (const doc::Entry* annotation : annotations_) {
    const std::string& key = annotation->key;
    const std::string& value = annotation->value.str();
    const bool is_true = equal_ignoring_case(value, "true");
    bool excuses = false;
    if (rule.tool == Tool::kPolaris) {
      excuses = is_true && rule_set_.polaris_annotations_count &&
                (is_concatenation(key, kPolarisPrefix, "exempt") ||
                 is_concatenation(key, kPolarisPrefix, rule.name(), "-exempt"));
    } else if (rule.tool == Tool::kKubeLinter) {
      excuses = (key == kKubeLinterAll || is_concatenation(key, kKubeLinterPrefix, rule.name())) &&
                (rule_set_.quirks || !equal_ignoring_case(value, "false"));
    } else if (rule.tool == Tool::kDatree) {
      excuses = is_concatenation(key, kDatreePrefix, rule.name());
    }
    if (excuses) return is_true || value.empty() ? "annotation " + key : fmt::format("{} (annotation {})", value, key);
  }
  return std::nullopt;
}

std::optional<std::string> Excuses::find(const Rule& rule, std::string_view container) const {
  if (std::optional<std::string> reason = find_annotation(rule)) return reason;
  if (rule.tool != Tool::kPolaris) return std::nullopt;
  for (const Exemption* exemption : exemptions_) {
    const std::vector<std::string>& rules = exemption->rules;
    if ((rules.empty() || std::find(rules.begin(), rules.end(), rule.name()) != rules.end()) &&
        starts_with_any(container, exemption->container_prefixes)) {
      return exemption->reason;
    }
  }
  return std::nullopt;
}

}  // namespace crosscheck::policy
