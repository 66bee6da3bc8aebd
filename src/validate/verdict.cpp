#include "validate/verdict.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "base/text.h"
#include "checks/reconcile/claims.h"
#include "checks/testing/test_result.h"
#include "validate/coverage.h"

namespace crosscheck::validate {
namespace {

using checks::Outcome;
using checks::Work;
using report::CriterionId;
using report::Status;

struct CriterionText {
  report::CriterionId check;
  const char* id;
  const char* unit;
  /// Its summary when there was nothing to check; with none, it is then left out.
  const char* when_idle;
};

constexpr CriterionText kCriteria[] = {
    {CriterionId::kFormat, "format", "file", "no KCL files"},
    {CriterionId::kRun, "run", "module run", "no KCL modules"},
    {CriterionId::kRender, "render", "render", "no compositions"},
    {CriterionId::kPolicy, "", "render", "nothing rendered"},
    {CriterionId::kDuplicates, "duplicates", "render", "nothing rendered"},
    {CriterionId::kSchema, "schema", "object", "no objects with a schema"},
    {CriterionId::kTests, "tests", "test", nullptr},
    {CriterionId::kCode, "code", "check", nullptr},
    {CriterionId::kReadiness, "readiness", "render", nullptr},
    {CriterionId::kPins, "pins", "render", nullptr},
    {CriterionId::kDelivery, "delivery", "build", nullptr},
    {CriterionId::kFiles, "files", "document", nullptr},
    {CriterionId::kExplore, "explore", "composition", nullptr},
    {CriterionId::kSnapshots, "snapshots", "snapshot", nullptr},
};

struct Tally {
  std::size_t total = 0;
  std::size_t failed = 0;
  std::size_t unchecked = 0;
  std::size_t accepted = 0;
  std::size_t skipped = 0;

  void add(Status status) {
    ++total;
    failed += status == Status::kFail ? 1 : 0;
    unchecked += status == Status::kUnchecked ? 1 : 0;
  }

  Status status() const {
    if (failed > 0) return Status::kFail;
    return unchecked > 0 ? Status::kUnchecked : Status::kPass;
  }

  std::string summary(std::string_view unit) const {
    std::string text = count_of(total, unit);
    if (failed > 0) text += fmt::format(", {} failed", failed);
    if (unchecked > 0) text += fmt::format(", {} unchecked", unchecked);
    if (skipped > 0) text += fmt::format(", {} skipped", skipped);
    if (accepted > 0) text += fmt::format(", {} accepted as unchecked", accepted);
    return text;
  }
};

// A fault that an example shows is not told again, nor one that the search of another composition found.
void drop_known_findings(std::vector<Work>& works, const Sources& sources) {
  if (std::none_of(works.begin(), works.end(), [](const Work& work) { return work.only_new; })) return;
  using Place = std::tuple<std::string, FileId, std::uint32_t>;
  const auto place_of = [&](const report::Finding& finding) {
    const Origin origin = sources.outermost(finding.origin);
    return Place{finding.rule().text(), origin.file, origin.offset};
  };
  std::set<Place> shown;
  std::set<std::tuple<Place, std::string, bool>> searched;
  for (Work& work : works) {
    for (Outcome& outcome : work.outcomes) {
      if (!work.only_new) {
        for (const report::Finding& finding : outcome.findings) shown.insert(place_of(finding));
        continue;
      }
      std::erase_if(outcome.findings, [&](const report::Finding& finding) {
        return shown.contains(place_of(finding)) ||
               searched.contains({place_of(finding), finding.path, finding.waived});
      });
      for (const report::Finding& finding : outcome.findings)
        searched.emplace(place_of(finding), finding.path, finding.waived);
    }
  }
}

// The cluster never renders an XR that it refuses, and what is wrong in the XR is wrong wherever it is copied to.
void drop_follow_ons(const report::Findings& refusals, Outcome& outcome) {
  std::erase_if(outcome.findings, [&](const report::Finding& finding) {
    return (outcome.rests_on_input && report::is_failure(finding)) ||
           std::any_of(refusals.begin(), refusals.end(), [&](const report::Finding& refusal) {
             return report::is_failure(refusal) && refusal.origin == finding.origin;
           });
  });
}

bool depends_on_former_fact(const Work& work, const std::set<std::string>& former) {
  const auto was_shown = [&](const std::string& fact) { return former.contains(fact); };
  return was_shown(work.unless) || std::any_of(work.outcomes.begin(), work.outcomes.end(),
                                               [&](const Outcome& outcome) { return was_shown(outcome.passes_if); });
}

void settle(Evidence& evidence, const Sources& sources) {
  checks::judge_claims(evidence.works);
  std::set<std::string> lost = evidence.former_facts;
  std::erase_if(lost, [&](const std::string& fact) { return evidence.facts.contains(fact); });
  std::erase_if(evidence.works,
                [&](const Work& work) { return work.is_unaffected && !depends_on_former_fact(work, lost); });
  std::erase_if(evidence.works, [&](const Work& work) { return evidence.facts.contains(work.unless); });
  for (Work& work : evidence.works) {
    for (Outcome& outcome : work.outcomes) {
      if (evidence.facts.contains(outcome.passes_if)) outcome = {outcome.criterion};
    }
  }
  drop_known_findings(evidence.works, sources);
  group_missing_schemas(evidence.works);
}

class Judge {
 public:
  Judge(Evidence evidence, const Sources& sources, report::Terms terms, bool is_part)
      : evidence_(std::move(evidence)), ledger_(sources, {}, std::move(terms)), is_part_(is_part) {}

  report::Report judge() && {
    const bool is_idle = !evidence_.changed_since.empty() && evidence_.works.empty();
    if (!is_idle) judge_works();
    if (!evidence_.changed_since.empty()) {
      const auto affected = std::count_if(report_.targets.begin(), report_.targets.end(),
                                          [](const report::Target& target) { return !target.example.empty(); });
      report_.remarks.push_back(fmt::format("The changes since {} can affect {} of {}; the rest is left out.",
                                            evidence_.changed_since, affected,
                                            count_of(evidence_.examples, "example")));
    }
    return std::move(ledger_).close(std::move(report_));
  }

 private:
  void judge_works() {
    std::vector<Work>& works = evidence_.works;
    for (Work& work : works) judge_work(work);
    for (const CriterionText& criterion : kCriteria) add_criterion(criterion);
    add_readiness_remark();
    add_kcl_versions();
    add_coverage(works, report_);
    report_.remarks.insert(report_.remarks.end(), evidence_.remarks.begin(), evidence_.remarks.end());
    report_.extra.set("skipped", evidence_.skipped);
  }

  void judge_work(Work& work) {
    Status whole = Status::kPass;
    bool is_first_render = true;
    bool is_refused = false;
    for (Outcome& outcome : work.outcomes) {
      if (is_refused) drop_follow_ons(work.outcomes.front().findings, outcome);
      Status status = ledger_.record(outcome.findings, outcome.checked || outcome.is_accepted);
      const bool is_example = work.target && !work.target->example.empty() && &outcome == &work.outcomes.front();
      is_refused |= is_example && status == Status::kFail;
      if (outcome.failed) status = Status::kFail;
      if (outcome.polaris) {
        const int score = outcome.polaris->count(outcome.findings).score();
        if (score < policy::kPassingScore) status = Status::kFail;
        if (is_first_render && work.target) work.target->score = score;
        report_.score = std::min(score, report_.score.value_or(score));
      }
      is_first_render &= outcome.criterion != CriterionId::kPolicy;
      // A syntax error is why a file's format is unchecked, not a fault of its format.
      const bool is_unparsed = outcome.criterion == CriterionId::kFormat && !outcome.checked && !outcome.is_accepted;
      tallies_[outcome.criterion].add(is_unparsed ? Status::kUnchecked : status);
      tallies_[outcome.criterion].accepted += outcome.is_accepted ? 1 : 0;
      tallies_[outcome.criterion].skipped += outcome.is_skipped && status == Status::kPass ? 1 : 0;
      whole = std::max(whole, status);
    }
    if (!work.target) return;
    work.target->status = whole;
    report_.targets.push_back(*work.target);
  }

  void add_criterion(const CriterionText& text) {
    const Tally& tally = tallies_[text.check];
    const char* when_idle = is_part_ ? "none in this shard" : text.when_idle;
    if (text.check != CriterionId::kPolicy) {
      if (tally.total == 0 && text.when_idle == nullptr) return;
      report_.criteria.push_back(
          {text.id, tally.status(), tally.total == 0 ? when_idle : tally.summary(text.unit), tally.total == 0});
      return;
    }
    for (report::Criterion& criterion : policy::judge_tools(evidence_.gates, ledger_.findings(), report_.score)) {
      if (tally.total == 0) {
        criterion = {criterion.id, Status::kPass, when_idle, true};
      } else if (tally.accepted == tally.total) {
        criterion = {criterion.id, Status::kPass, tally.summary(text.unit)};
      } else if (tally.unchecked > 0 && report_.score) {
        criterion.status = std::max(criterion.status, Status::kUnchecked);
        criterion.summary += fmt::format("; {} unchecked", count_of(tally.unchecked, text.unit));
      }
      report_.criteria.push_back(std::move(criterion));
    }
  }

  void add_readiness_remark() {
    std::map<std::string, int> ways;
    for (const Work& work : evidence_.works) {
      for (const auto& [how, count] : work.ways_to_ready) ways[how] += count;
    }
    std::vector<std::string> counts;
    counts.reserve(ways.size());
    for (const auto& [how, count] : ways) counts.push_back(fmt::format("{} {}", count, how));
    if (counts.empty()) return;
    report_.remarks.push_back(
        fmt::format("How resources become ready: {} (`readiness` in the JSON names each).", join(counts, ", ")));
  }

  void add_kcl_versions() {
    std::set<kcl::Version> versions;
    for (const Work& work : evidence_.works) versions.insert(work.kcl_versions.begin(), work.kcl_versions.end());
    std::vector<std::string> names;
    names.reserve(versions.size());
    for (const kcl::Version version : versions) names.emplace_back(kcl::to_string(version));
    report_.extra.set("kclVersions", doc::Value::list_of(names));
    if (!names.empty()) report_.remarks.push_back(fmt::format("Results are those of KCL {}.", join(names, " and ")));
  }

  Evidence evidence_;
  report::Ledger ledger_;
  bool is_part_;
  report::Report report_;
  std::map<CriterionId, Tally> tallies_;
};

}  // namespace

report::Report judge(Evidence evidence, const Sources& sources, report::Terms terms) {
  settle(evidence, sources);
  return Judge(std::move(evidence), sources, std::move(terms), false).judge();
}

report::Report judge_part(Evidence evidence, const Sources& sources, report::Terms terms) {
  std::erase_if(evidence.works, [](const Work& work) { return !work.unless.empty() || work.only_new; });
  settle(evidence, sources);
  for (Work& work : evidence.works)
    std::erase_if(work.outcomes, [](const Outcome& outcome) { return !outcome.passes_if.empty(); });
  return Judge(std::move(evidence), sources, std::move(terms), true).judge();
}

}  // namespace crosscheck::validate
