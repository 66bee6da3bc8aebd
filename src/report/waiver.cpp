#include "report/waiver.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/paths.h"
#include "base/text.h"
#include "doc/expect.h"
#include "report/placeholder_reason.h"

namespace crosscheck::report {
namespace {

bool part_matches(const std::string& pattern, std::string_view text) {
  return pattern.empty() || matches_wildcard(pattern, text);
}

bool file_matches(const std::string& glob, const fs::path& root, const std::string& file) {
  return !file.empty() && matches_path_glob(fs::path(glob).lexically_normal().native(),
                                            fs::absolute(file).lexically_normal().lexically_relative(root).native());
}

bool waives(const Waiver& waiver, const Finding& finding, const Sources& sources) {
  const auto is_waived_rule = [&](const RuleId& rule) { return matches_wildcard(waiver.rule, rule.text()); };
  if (!std::all_of(finding.rules.begin(), finding.rules.end(), is_waived_rule)) return false;
  const ObjectRef object = finding.object.value_or(ObjectRef());
  const auto is_waived_example = [&](const std::string& file) {
    return file_matches(waiver.example, waiver.root, file);
  };
  return part_matches(waiver.kind, object.kind) && part_matches(waiver.name, object.name) &&
         part_matches(waiver.namespace_name, object.namespace_name) &&
         (waiver.file.empty() || file_matches(waiver.file, waiver.root, sources.locate(finding.origin).path)) &&
         (waiver.example.empty() || (!finding.examples.empty() &&
                                     std::all_of(finding.examples.begin(), finding.examples.end(), is_waived_example)));
}

void tell_of_placeholder(const Waiver& waiver, Finding& finding) {
  const auto is_told = [&](const Related& related) { return related.origin == waiver.origin; };
  if (std::none_of(finding.related.begin(), finding.related.end(), is_told))
    finding.related.push_back(
        {waiver.origin, "this waiver counts once its `reason` is written", Related::Role::kUnfinishedWaiver});
}

}  // namespace

std::vector<Waiver> parse_waivers(const doc::Value& list, const std::filesystem::path& root) {
  std::vector<Waiver> waivers;
  for (const doc::Value& item : doc::expect_kind(list, "`waivers`", doc::Kind::kList).items()) {
    doc::expect_keys(item, "a waiver", {"rule", "reason", "kind", "name", "namespace", "file", "example"});
    const std::string& rule = doc::required_string(item, "a waiver", "rule");
    if (!has_substring(rule, "/")) {
      throw Error(fmt::format("`{}` is not a rule id", rule), item["rule"].place(),
                  "write it as reports show it, such as `polaris/runAsRootAllowed`");
    }
    waivers.push_back({.rule = rule,
                       .reason = doc::required_string(item, "a waiver", "reason"),
                       .kind = doc::optional_string(item, "kind"),
                       .name = doc::optional_string(item, "name"),
                       .namespace_name = doc::optional_string(item, "namespace"),
                       .file = doc::optional_string(item, "file"),
                       .example = doc::optional_string(item, "example"),
                       .root = root,
                       .origin = item.place()});
  }
  return waivers;
}

void apply_waivers(const std::vector<Waiver>& waivers, Findings& findings, const Sources& sources) {
  for (Finding& finding : findings) {
    for (auto waiver = waivers.begin(); !finding.waived && waiver != waivers.end(); ++waiver) {
      if (!waives(*waiver, finding, sources)) continue;
      if (trim(waiver->reason) == kPlaceholderReason) {
        tell_of_placeholder(*waiver, finding);
        continue;
      }
      finding.waived = true;
      finding.waiver_reason = waiver->reason;
    }
  }
}

}  // namespace crosscheck::report
