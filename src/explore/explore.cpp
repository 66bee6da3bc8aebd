#include "explore/explore.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "doc/object.h"
#include "doc/yaml.h"
#include "secrets/names.h"
#include "secrets/secret_text.h"

namespace crosscheck::explore {
namespace {

using checks::FaultKind;
using checks::Search;
using report::Status;

/// Named by its content, so that it replaces no other example.
fs::path path_for_saving(const Search& search, const doc::Value& content) {
  const std::string text = doc::to_yaml(content);
  std::string kind = to_lower_ascii(doc::kind_of(search.model().value));
  std::erase_if(kind, [](char c) { return std::isalnum(static_cast<unsigned char>(c)) == 0; });
  return search.model().path.parent_path() /
         fmt::format("explored-{}-{:08x}.yaml", kind, checks::Random::for_text(0, text).next() >> 32U);
}

// It fails until the fault is mended. One for an `assert` passes, and keeps that refusal.
doc::Value test_for(const Search& search, const checks::Witness& witness, const std::string& name) {
  doc::Value test = doc::Value::map(
      {{"name", name}, {"xr", witness.shown_by.xr}, {"composition", doc::name_of(search.composition().value)}});
  if (!witness.fault.observed.empty()) {
    test.set("observed", doc::Value::list(witness.fault.observed));
  } else if (witness.fault.kind != FaultKind::kReconcile) {
    test.set("until", "created");
  }
  test.edit("expect").set(witness.fault.kind == FaultKind::kRejection ? "refused" : "valid", true);
  return doc::Value::map(
      {{"apiVersion", "test.crosscheck/v1"}, {"kind", "Tests"}, {"tests", doc::Value::list({test})}});
}

class Explorer {
 public:
  Explorer(const analysis::Analysis& analysis, const Plan& plan, report::Terms terms)
      : analysis_(analysis), plan_(plan), ledger_(analysis.ledger(std::move(terms))) {}

  Exploration run(const workspace::Scope& scope) && {
    report::Findings gaps;
    for (const workspace::Omission* omission : scope.omissions) {
      if (omission->kind != workspace::Omission::Kind::kNotAnExample) gaps.push_back(omission->finding);
    }
    std::vector<checks::Surveyed> all = checks::survey(analysis_, scope, plan_.survey);
    for (checks::Surveyed& surveyed : all) {
      if (!surveyed.search)
        report_.targets.push_back(
            {.composition = doc::name_of(surveyed.composition->value), .status = Status::kUnchecked});
      for (checks::FoundFault& fault : surveyed.faults) add_fault(*surveyed.search, fault);
      ledger_.record(surveyed.unread_fields);
      report::append(gaps, surveyed.gaps);
    }
    for (const checks::Surveyed& surveyed : all) {
      if (surveyed.search) add_target(*surveyed.search, surveyed.gaps.empty());
    }
    ledger_.record(gaps);
    add_criteria(gaps.empty());
    coverage_.describe_in(report_, analysis_.sources());
    report_.extra.set("seed", static_cast<std::int64_t>(plan_.survey.seed));
    report_.extra.set("faults", std::move(fault_rows_));
    return {std::move(ledger_).close(std::move(report_)), coverage_.lcov(analysis_.sources())};
  }

 private:
  void add_fault(const Search& search, const checks::FoundFault& fault) {
    const checks::Witness& witness = fault.witness;
    report::Findings recorded = {fault.finding};
    if (ledger_.record(recorded) == Status::kFail) failing_.emplace(witness.fault.identity, witness.fault.kind);
    const report::Finding& finding = recorded[0];
    const Location place = analysis_.sources().locate(finding.origin);
    doc::Value row = doc::Value::map({{"rules", doc::Value::list_of(finding.rule_names())},
                                      {"file", place.path},
                                      {"line", place.line},
                                      {"message", finding.message},
                                      {"composition", doc::name_of(search.composition().value)},
                                      {"observed", to_string(witness.shown_by.observed)}});
    if (!finding.sensitive) row.set("xr", masked(witness.shown_by.xr, finding));
    if (plan_.save && finding.severity != report::Severity::kNote) {
      const fs::path file = path_for_saving(search, witness.shown_by.xr);
      analysis_.files().write(file, doc::to_yaml(witness.shown_by.xr));
      row.set("saved", display_path(file));
      report_.remarks.push_back(fmt::format("Saved {} for {}:{}.", display_path(file), place.path, place.line));
    }
    if (plan_.save_tests &&
        (finding.severity != report::Severity::kNote || witness.fault.kind == FaultKind::kRejection)) {
      const doc::Value test = test_for(search, witness,
                                       fmt::format("{} at {}:{}", witness.fault.finding.rule().text(),
                                                   fs::path(place.path).filename().string(), place.line));
      const fs::path file = path_for_saving(search, test).replace_extension(".test.yaml");
      analysis_.files().write(file, doc::to_yaml(test, {.sort_keys = false}));
      row.set("savedTest", display_path(file));
      report_.remarks.push_back(fmt::format("Saved {} for {}:{}.", display_path(file), place.path, place.line));
    }
    fault_rows_.push_back(std::move(row));
  }

  doc::Value masked(const doc::Value& value, const report::Finding& finding, std::string_view key = {}) {
    doc::Value copy = value;
    for (std::size_t i = 0; i < value.entries().size(); ++i)
      copy.mutable_value_at(i) = masked(value.entries()[i].value, finding, value.entries()[i].key);
    for (std::size_t i = 0; i < value.items().size(); ++i) copy.mutable_items()[i] = masked(value.at(i), finding, key);
    if (!value.is_string()) return copy;
    return secrets::is_secret_name(key) ? std::string(secrets::kRedacted)
                                        : ledger_.masker().masked(value.str(), finding);
  }

  void add_target(const Search& search, bool is_whole) {
    const checks::Progress& progress = search.progress();
    report::Target target{.composition = doc::name_of(search.composition().value),
                          .status = is_whole ? Status::kPass : Status::kUnchecked};
    if (analysis_.files().exists(search.model().path)) target.example = display_path(search.model().path);
    for (const auto& [identity, witness] : progress.witnesses) {
      if (failing_.contains(identity)) target.status = Status::kFail;
    }
    target.extra = doc::Value::map({{"runs", progress.runs},
                                    {"accepted", progress.accepted},
                                    {"rendered", progress.rendered},
                                    {"branches", progress.coverage.total()},
                                    {"branchesTaken", progress.coverage.taken()}});
    report_.remarks.push_back(fmt::format("{}: {} with seed {}; the XRD accepted {}, and {} rendered.",
                                          target.composition, count_of(progress.runs, "run"), plan_.survey.seed,
                                          progress.accepted, progress.rendered));
    report_.targets.push_back(std::move(target));
    coverage_.add(progress.coverage.branches());
    without_schema_.insert(progress.without_schema.begin(), progress.without_schema.end());
  }

  void add_criteria(bool is_whole) {
    constexpr std::pair<const char*, FaultKind> kCriteria[] = {{"render", FaultKind::kRender},
                                                               {"reconcile", FaultKind::kReconcile},
                                                               {"duplicates", FaultKind::kDuplicate},
                                                               {"schema", FaultKind::kSchema},
                                                               {"policy", FaultKind::kPolicy}};
    for (const auto& [id, kind] : kCriteria) {
      std::size_t faults = 0;
      for (const auto& [identity, failing_kind] : failing_) {
        if (failing_kind == kind) ++faults;
      }
      report::Criterion criterion{id, Status::kFail, count_of(faults, "fault")};
      if (faults == 0 && is_whole) criterion = {id, Status::kPass, "no fault found"};
      if (faults == 0 && !is_whole) criterion = {id, Status::kUnchecked, "not everything could be explored"};
      report_.criteria.push_back(std::move(criterion));
    }
    if (without_schema_.empty()) return;
    report_.remarks.push_back(fmt::format("Not checked, for want of a schema: {}.",
                                          join({without_schema_.begin(), without_schema_.end()}, ", ")));
  }

  const analysis::Analysis& analysis_;
  const Plan& plan_;
  report::Ledger ledger_;
  report::Report report_;
  /// The faults that nothing waives, by identity.
  std::map<std::string, FaultKind> failing_;
  doc::Value fault_rows_ = doc::Value::list();
  checks::Coverage coverage_;
  std::set<std::string> without_schema_;
};

}  // namespace

Exploration explore(const analysis::Analysis& analysis, const workspace::Scope& scope, const Plan& plan,
                    report::Terms terms) {
  if (scope.compositions.empty()) {
    throw Error(fmt::format("found no composition to explore in {}", scope.path.string()), {},
                "run this in a Crossplane repository, or name a module that a composition uses");
  }
  return Explorer(analysis, plan, std::move(terms)).run(scope);
}

}  // namespace crosscheck::explore
