#include "policy/audit.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "base/parallel.h"
#include "base/text.h"
#include "policy/config/readers.h"
#include "policy/criteria.h"
#include "policy/engine/field_types.h"
#include "policy/engine/runner.h"
#include "policy/rules/table.h"

namespace crosscheck::policy {
namespace {

/// Fewer objects than this are not worth a thread.
constexpr std::size_t kObjectsPerBatch = 64;
/// The findings of so many are gathered before the next are made, so that their room is used again.
constexpr std::size_t kObjectsPerWave = 32 * kObjectsPerBatch;

std::size_t batch_count(std::span<const Object> all) { return (all.size() + kObjectsPerBatch - 1) / kObjectsPerBatch; }

/// Calls `work(batch, object)` for each object.
template <typename Work>
void for_each_in_batches(std::span<const Object> all, unsigned jobs, Work work) {
  parallel_for(
      batch_count(all),
      [&](std::size_t batch) {
        const std::size_t end = std::min(all.size(), (batch + 1) * kObjectsPerBatch);
        for (std::size_t i = batch * kObjectsPerBatch; i < end; ++i) work(batch, all[i]);
      },
      jobs);
}

/// kube-linter drops an object with a wrongly typed field, and loads one with a bad quantity untyped.
/// Polaris gives up on the file.
void hide_undecodable(std::vector<Object>& all, const std::vector<InvalidFields>& invalid) {
  std::set<std::filesystem::path> abandoned;
  for (Object& object : all) {
    const InvalidFields& fields = invalid[object.position];
    Kinds& for_kube_linter = object.kinds[static_cast<std::size_t>(Tool::kKubeLinter)];
    if ((for_kube_linter & ~kAnyKind) != 0 && (fields.wrong_type || fields.bad_quantity)) {
      for_kube_linter = fields.wrong_type ? 0 : kAnyKind;
    }
    if (fields.stops_polaris && object.kinds_for(Tool::kPolaris) != 0) abandoned.insert(object.manifest->file);
    if (abandoned.contains(object.manifest->file)) object.hide_from(Tool::kPolaris);
  }
}

void hide_ignored_paths(std::vector<Object>& all, const std::vector<std::string>& globs) {
  for (Object& object : all) {
    if (globs.empty() || object.manifest->file.empty()) continue;
    const std::string path = std::filesystem::absolute(object.manifest->file).lexically_normal().string();
    const auto covers = [&](const std::string& glob) {
      return matches_path_glob(glob, path) || matches_path_glob(glob + "/**", path);
    };
    if (std::any_of(globs.begin(), globs.end(), covers)) object.hide_from(Tool::kKubeLinter);
  }
}

/// The inventories of one audit: a single one, unless each tool is to have its own view.
class Neighbourhoods {
 public:
  Neighbourhoods(const std::vector<Object>& all, bool quirks) : quirks_(quirks) {
    Objects everything;
    Objects for_polaris;
    std::map<std::filesystem::path, Objects> by_folder;
    for (const Object& object : all) {
      if (object.kinds_for(Tool::kCustom) != 0) everything.push_back(&object);
      if (!quirks) continue;
      if (object.kinds_for(Tool::kPolaris) != 0) for_polaris.push_back(&object);
      Objects& folder = by_folder[object.manifest->file.parent_path()];
      if (object.kinds_for(Tool::kKubeLinter) != 0) folder.push_back(&object);
    }
    whole_.emplace(std::move(everything), Tool::kCustom, quirks);
    if (quirks) polaris_.emplace(std::move(for_polaris), Tool::kPolaris, quirks);
    for (auto& [path, members] : by_folder) folders_.try_emplace(path, std::move(members), Tool::kKubeLinter, quirks);
  }

  Inventories of(const Object& object) const {
    if (!quirks_) return {&*whole_, &*whole_, &*whole_, &*whole_};
    return {&*polaris_, &folders_.at(object.manifest->file.parent_path()), &*whole_, &*whole_};
  }

 private:
  bool quirks_;
  std::optional<Inventory> whole_;
  std::optional<Inventory> polaris_;
  std::map<std::filesystem::path, Inventory> folders_;
};

void append_audit(Audit& whole, Audit part) {
  for (report::Finding& finding : part.findings) finding.owner += finding.owner == 0 ? 0 : whole.polaris.failures;
  whole.polaris.failures += part.polaris.failures;
  whole.polaris.successes += part.polaris.successes;
  whole.objects += part.objects;
  report::append(whole.findings, std::move(part.findings));
}

}  // namespace

Auditor::Auditor(const Settings& settings, Sources& sources)
    : rules_(std::make_shared<const RuleSet>(make_rule_set(settings, sources))) {}

Audit Auditor::audit(const std::vector<doc::Value>& values) const {
  std::vector<Manifest> manifests;
  manifests.reserve(values.size());
  for (const doc::Value& value : values) manifests.push_back({value});
  return audit_manifests(manifests, 1);
}

Audit Auditor::audit_manifests(const std::vector<Manifest>& manifests, unsigned jobs) const {
  const RuleSet& rule_set = *rules_;
  std::vector<Object> all = collect_objects(manifests, rule_set.quirks);
  std::vector<InvalidFields> invalid(all.size());
  for_each_in_batches(all, jobs, [&](std::size_t, const Object& object) {
    invalid[object.position] = find_invalid_fields(object, rule_set.quirks);
  });
  if (rule_set.quirks) hide_undecodable(all, invalid);
  hide_ignored_paths(all, rule_set.kube_linter_ignored_paths);

  const Neighbourhoods neighbourhoods(all, rule_set.quirks);
  Audit whole;
  for (std::size_t done = 0; done < all.size(); done += kObjectsPerWave) {
    const auto wave = std::span(all).subspan(done, std::min(kObjectsPerWave, all.size() - done));
    std::vector<Audit> parts(batch_count(wave));
    for_each_in_batches(wave, jobs, [&](std::size_t batch, const Object& object) {
      if (object.only_observed) return;
      Audit& part = parts[batch];
      part.objects += object.kind.empty() ? 0 : 1;
      if (rule_set.reports_invalid_fields) report::append(part.findings, std::move(invalid[object.position].findings));
      run_rules(rule_set, built_in_rules(), object, neighbourhoods.of(object), part);
    });
    for (Audit& part : parts) append_audit(whole, std::move(part));
    // A list that grows holds its findings twice, while room that stays untouched costs nothing.
    if (done == 0 && wave.size() < all.size())
      whole.findings.reserve(whole.findings.size() * (all.size() / wave.size() + 2));
  }
  return whole;
}

std::vector<report::Criterion> Auditor::criteria(const report::Findings& findings, std::optional<int> score) const {
  return judge_tools(gates_of(*rules_), findings, score);
}

const report::Findings& Auditor::warnings() const { return rules_->warnings; }

const std::vector<std::string>& Auditor::remarks() const { return rules_->remarks; }

}  // namespace crosscheck::policy
