#include "checks/composition_code.h"

#include "base/file_system.h"
#include "checks/facts.h"
#include "checks/reads/schema_reads.h"
#include "kcl/lint/lint.h"
#include "workspace/workspace.h"

namespace crosscheck::checks {
namespace {

/// A finding that a render would repeat counts only if none shows `fact`.
Work unless_shown(std::string fact, report::Finding finding) {
  Work work{.unless = std::move(fact)};
  work.add(report::CriterionId::kCode, {std::move(finding)});
  return work;
}

report::Findings lint_inline_kcl(const StepReads& step) {
  if (step.kcl_files.empty() || !step.place.empty()) return {};
  return kcl::lint_code(std::vector{step.kcl_files.front().get()});
}

void check_step(const SchemaJudge& schemas, const StepReads& step, std::vector<Work>& works) {
  report::Findings findings = step.findings;
  report::append(findings, schemas.unknown_xr_fields(step));
  report::append(findings, schemas.unknown_xr_values(step));
  report::append(findings, lint_inline_kcl(step));
  report::append(findings, judge_reads(step.reads, GivenField::Of::kResource, [&](const Read& read) {
                   return schemas.unknown_resource_field(read, read.base);
                 }));
  for (const PatchTarget& target : step.targets) {
    if (std::optional<report::Finding> finding = schemas.unknown_target(target, target.base))
      works.push_back(unless_shown(schemas.patch_applied(target), *std::move(finding)));
  }
  if (step.state == StepReads::State::kRead || !findings.empty())
    works.front().add(report::CriterionId::kCode, std::move(findings));
}

}  // namespace

std::vector<Work> check_composition_code(const analysis::Analysis& analysis, const ReadIndex& index,
                                         const workspace::Document& composition) {
  Recording::note(Access::Kind::kRead, composition.path);
  std::vector<Work> works(1);
  try {
    const SchemaJudge schemas(analysis, composition);
    for (const StepReads& step : index.of(composition)) {
      if (step.refusal) {
        works.push_back(unless_shown(composition_ran(analysis.workspace(), composition), *step.refusal));
      } else if (step.state == StepReads::State::kUnparsed) {
        works.front().add_unchecked(report::CriterionId::kCode);
      } else {
        check_step(schemas, step, works);
      }
    }
  } catch (const Error& error) {
    works.front().add(report::CriterionId::kCode, {report::finding_from(error, workspace::kUnreadableRule)});
  }
  return works;
}

}  // namespace crosscheck::checks
