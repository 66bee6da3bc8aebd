#include "validate/coverage.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "report/formats.h"
#include "schema/catalog.h"

namespace crosscheck::validate {

void group_missing_schemas(std::vector<checks::Work>& works) {
  struct Group {
    report::Finding* first = nullptr;
    std::size_t objects = 0;
    std::set<std::string> kinds;
  };
  std::map<std::string, Group> groups;
  for (checks::Work& work : works) {
    for (checks::Outcome& outcome : work.outcomes) {
      if (outcome.findings.empty()) continue;
      report::Finding& finding = outcome.findings.back();
      if (!finding.is(schema::kMissingSchemaRule) || finding.severity == report::Severity::kError || !finding.object)
        continue;
      Group& group = groups[fmt::format("{}\n{}\n{}", finding.message, finding.fix, finding.waiver_reason)];
      group.kinds.insert(finding.object->kind);
      if (group.objects++ == 0) {
        group.first = &finding;
      } else {
        outcome.findings.pop_back();
      }
    }
  }
  for (const auto& [cause, group] : groups) {
    group.first->message += fmt::format(" ({} unchecked: {})", count_of(group.objects, "object"),
                                        report::first_few({group.kinds.begin(), group.kinds.end()}));
    group.first->object.reset();
    group.first->examples.clear();
  }
}

void add_coverage(const std::vector<checks::Work>& works, report::Report& report) {
  report::Checked& checked = report.checked.emplace();
  std::map<std::string, bool> compositions;
  std::map<std::string, int> without_schema;
  std::size_t made_up = 0;
  for (const checks::Work& work : works) {
    for (const auto& [composition, is_rendered] : work.compositions) compositions[composition] |= is_rendered;
    for (const auto& [api_version, kind] : work.without_schema)
      ++without_schema[fmt::format("{} {}", api_version, kind)];
    checked.objects += work.with_schema + work.without_schema.size();
    checked.objects_with_schema += work.with_schema;
    made_up += work.target && work.target->is_made_up ? 1 : 0;
  }
  checked.compositions = compositions.size();
  for (const auto& [composition, is_rendered] : compositions) checked.compositions_rendered += is_rendered ? 1 : 0;

  doc::Value& missing = report.extra.set("missingSchemas", doc::Value::map());
  for (const auto& [type, count] : without_schema) missing.set(type, count);
  if (made_up == 0) return;
  report.remarks.push_back(fmt::format("XRs were made up for {} with no example; `--save-examples DIR` writes them.",
                                       count_of(made_up, "composition")));
}

}  // namespace crosscheck::validate
