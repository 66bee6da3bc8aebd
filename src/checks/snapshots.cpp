#include "checks/snapshots.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analysis/composed.h"
#include "base/digest.h"
#include "base/text.h"
#include "checks/facts.h"
#include "checks/renders.h"
#include "doc/json.h"
#include "doc/load.h"
#include "doc/merge.h"
#include "doc/object.h"
#include "secrets/mask.h"
#include "secrets/secret_text.h"
#include "workspace/layout.h"

namespace crosscheck::checks {
namespace {

const report::Rule kSnapshotDiffersRule(
    {.id = "snapshot/differs",
     .criterion = report::CriterionId::kSnapshots,
     .meaning = "A render differs from its snapshot, or the snapshot cannot be read.",
     .fix = "If that is meant, run again with `--update-snapshots`."});
const report::Rule kMissingSnapshotRule({.id = "snapshot/missing",
                                         .criterion = report::CriterionId::kSnapshots,
                                         .meaning = "An example has no snapshot.",
                                         .fix = "If that is meant, run again with `--update-snapshots`."});
const report::Rule kStaleSnapshotRule({.id = "snapshot/stale",
                                       .criterion = report::CriterionId::kSnapshots,
                                       .meaning = "A snapshot belongs to no example.",
                                       .fix = "If that is meant, run again with `--update-snapshots`."});

constexpr std::string_view kSnapshotSuffix = ".snapshot.yaml";
constexpr const char* kUpdateHint = "if that is meant, run again with --update-snapshots";

// A folder for each example file, and in it a file for each XR and composition.
std::vector<fs::path> snapshot_files(const std::vector<workspace::Target>& targets, const fs::path& root,
                                     const fs::path& folder) {
  std::vector<fs::path> files;
  std::map<fs::path, int> uses;
  for (const workspace::Target& target : targets) {
    const workspace::Document& example = *target.example;
    const report::ObjectRef xr = report::ObjectRef::of(example.value);
    const std::string composition = target.composition == nullptr ? "" : doc::name_of(target.composition->value);
    fs::path place = is_under(example.path, root) ? example.path.lexically_relative(root) : "";
    fs::path file = folder / place.replace_extension() /
                    as_file_name(fmt::format("{}_{}_{}", composition, xr.namespace_name, xr.name));
    // Flux may build one file in several ways.
    if (const int use = ++uses[file]; use > 1) file += fmt::format("~{}", use);
    files.push_back(file += kSnapshotSuffix);
  }
  return files;
}

report::Finding snapshot_finding(const report::Rule& rule, std::string message, Origin origin) {
  return {.rules = {rule}, .message = std::move(message), .origin = origin, .fix = kUpdateHint, .sensitive = true};
}

// Sixteen bits miss one change in 65,536, and leave a guesser one candidate in 65,536. The place is summed too, so that
// equal secrets do not show as such.
std::string fingerprint(const doc::Value& value, const std::string& place) {
  constexpr std::size_t kDigits = 4;
  return fmt::format("{}:{}", secrets::kRedacted,
                     hex_digest(Digest::kSha256, place + '\n' + doc::to_json(value)).substr(0, kDigits));
}

bool is_hidden(const doc::Value& value) { return value.str().starts_with(secrets::kRedacted); }

// `value` as a snapshot holds it. A key or a scalar keeps the form that `stored` has for it, if that still fits: plain,
// a fingerprint, or the bare mark, which fits anything.
doc::Value stored_form(const doc::Value& value, const secrets::Mask& mask, const std::string& place,
                       const doc::Value& stored) {
  if (value.is_map()) {
    doc::Value map = doc::Value::map();
    for (const doc::Entry& entry : value.entries()) {
      std::string key = secrets::scrub_shapes(entry.key);
      if (!stored.has(key) && mask.hides_key(entry.key)) key = secrets::unused_key(map, fingerprint(entry.key, place));
      map.set(key, stored_form(entry.value, mask, doc::child_path(place, key), stored[key]));
    }
    return map;
  }
  if (value.is_list()) {
    doc::Value list = doc::Value::list();
    for (std::size_t i = 0; i < value.size(); ++i)
      list.push_back(stored_form(value.at(i), mask, doc::child_path(place, i), stored.at(i)));
    return list;
  }
  const bool fits = !stored.is_null() && (stored == value || stored == secrets::kRedacted ||
                                          (is_hidden(stored) && stored == fingerprint(value, place)));
  if (fits) return stored;
  return mask.hides(value) ? doc::Value(fingerprint(value, place)) : value;
}

doc::Value snapshot_of(const analysis::Composed& composed, const doc::Value& stored) {
  doc::Value resources = doc::Value::map();
  for (const auto& [key, resource] : composed.resources) {
    const std::string place = fmt::format("{} {}", doc::name_of(composed.xr), key);
    resources.set(
        key, stored_form(resource.settled, secrets::Mask({&resource.settled, &composed.xr, &composed.contexts}), place,
                         stored[key]));
  }
  return resources;
}

std::string describe_change(const doc::Change& change, const doc::Path& path, const doc::Value& stored_object) {
  if (path.empty()) {
    return fmt::format("`{}` is {}", change.path[0].key,
                       change.after == nullptr ? "in the snapshot, but is no longer composed"
                                               : "composed, but is not in the snapshot");
  }
  if (change.before != nullptr && change.after != nullptr && (is_hidden(*change.before) || is_hidden(*change.after)))
    return fmt::format("`{}` is not what it is in the snapshot; the value is not shown", doc::to_string(path));
  return fmt::format(
      "`{}` is {}, and {} in the snapshot", doc::to_string(path),
      change.after == nullptr ? "unset" : doc::to_json(*change.after),
      change.before == nullptr ? "unset" : doc::to_json(secrets::Mask({&stored_object}).apply(*change.before)));
}

report::Findings compare_with_snapshot(const doc::Value& stored, const analysis::Composed& composed) {
  const doc::Value fresh = snapshot_of(composed, stored);
  report::Findings findings;
  for (const doc::Change& change : doc::changes_between(stored, fresh)) {
    if (change.path.empty()) return {snapshot_finding(kSnapshotDiffersRule, "this is not a snapshot", stored.place())};
    const std::string& key = change.path[0].key;
    const doc::Path path(change.path.begin() + 1, change.path.end());
    const auto rendered = composed.resources.find(key);
    const doc::Value& object = rendered == composed.resources.end() ? stored[key] : rendered->second.settled;
    report::Finding& finding = findings.emplace_back(snapshot_finding(
        kSnapshotDiffersRule, describe_change(change, path, stored[key]), doc::nearest_at(object, path).place()));
    finding.object = report::ObjectRef::of(object);
    finding.path = doc::to_string(path);
    if (change.after != nullptr) finding.value_origin = doc::nearest_at(object, path).origin();
  }
  return findings;
}

}  // namespace

std::string as_file_name(std::string name) {
  constexpr std::size_t kLongestName = 200;
  const auto is_unsafe = [](char c) {
    return !(c >= 'a' && c <= 'z') && !(c >= '0' && c <= '9') && c != '.' && c != '-';
  };
  name = to_lower_ascii(name.substr(0, kLongestName));
  std::replace_if(name.begin(), name.end(), is_unsafe, '_');
  return name;
}

report::Findings check_snapshot(const analysis::Analysis& analysis, const analysis::Composed& composed,
                                const fs::path& file, bool update) {
  const FileSystem& files = analysis.files();
  const bool exists = files.exists(file);
  if (update) {
    const std::string text =
        doc::to_yaml(doc::Value::map({{"resources", snapshot_of(composed, {})}}), {.fold_long_lines = false});
    if (!exists || files.is_behind_link(file) || files.read(file) != text) files.write(file, text);
    return {};
  }
  if (!exists)
    return {snapshot_finding(kMissingSnapshotRule, fmt::format("there is no snapshot {}", display_path(file)),
                             composed.xr.place())};
  try {
    return compare_with_snapshot(doc::load_document(analysis.sources(), file)["resources"], composed);
  } catch (const Refusal&) {
    throw;
  } catch (const Error& error) {
    return {snapshot_finding(kSnapshotDiffersRule, error.what(), error.origin)};
  }
}

Snapshots::Snapshots(const analysis::Analysis& analysis, const std::vector<workspace::Target>& targets,
                     SnapshotOptions options)
    : analysis_(analysis), options_(std::move(options)) {
  analysis.files().admit(options_.folder);
  files_ = snapshot_files(targets, analysis.workspace().root, normal_path(options_.folder));
}

Work Snapshots::check(std::size_t target, const analysis::RenderTree& tree) const {
  const analysis::Composed composed = analysis::composed_by(tree);
  Work work;
  // The render's own check says why. The snapshot is kept for when it renders again.
  if (composed.problem) {
    work.add_unchecked(report::CriterionId::kSnapshots);
    work.outcomes.back().unseen = unseen_in(tree);
    work.shows = {kSnapshotNotRendered};
    return work;
  }
  report::Findings findings = check_snapshot(analysis_, composed, files_[target], options_.update);
  for (report::Finding& finding : findings) finding.examples = {display_path(tree.xr.path)};
  work.add(report::CriterionId::kSnapshots, std::move(findings));
  return work;
}

std::vector<fs::path> Snapshots::stale_files() const {
  if (!options_.is_complete || !analysis_.files().is_folder(options_.folder)) return {};
  const std::set<fs::path> current(files_.begin(), files_.end());
  std::vector<fs::path> files = analysis_.files().files_under(normal_path(options_.folder));
  std::erase_if(
      files, [&](const fs::path& file) { return !file.native().ends_with(kSnapshotSuffix) || current.contains(file); });
  return files;
}

Work Snapshots::report_stale() const {
  Work work{.unless = kSnapshotNotRendered};
  for (const fs::path& file : stale_files()) {
    work.add(
        report::CriterionId::kSnapshots,
        {snapshot_finding(kStaleSnapshotRule, fmt::format("no example has the snapshot {}", display_path(file)), {})});
  }
  return work;
}

}  // namespace crosscheck::checks
