#include "validate/memory.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/footprint.h"
#include "doc/json.h"
#include "doc/object.h"
#include "validate/changes.h"

namespace crosscheck::validate {
namespace {

constexpr std::size_t kRememberedSettings = 3;

// A footprint has the documents that a job found, but not those that it searched in vain. So an edit of any manifest
// may concern any job, but for the kinds that are never searched for by their content.
std::string searched_manifests(const workspace::Workspace& workspace) {
  std::set<std::string_view> unsearched = {"Composition", "Tests"};
  for (const workspace::Document& example : workspace.examples) unsearched.insert(doc::kind_of(example.value));
  std::string text;
  for (const workspace::Outline& outline : workspace.outlines) {
    const bool is_kcl_settings = outline.kind.empty() && outline.path.stem() == "settings-example";
    const bool is_searched = !is_kcl_settings && !unsearched.contains(outline.kind);
    text += fmt::format("{} {} {} {}\n", outline.path.native(), outline.api_version, outline.kind,
                        is_searched ? outline.file : 0);
  }
  return text;
}

// These were made before any job ran, from more files than their own.
std::string output_of_charts(const workspace::Workspace& workspace) {
  std::string text;
  for (const workspace::Outline& outline : workspace.outlines) {
    if (outline.path.filename() != "Chart.yaml") continue;
    const fs::path chart = outline.path.parent_path();
    for (const auto* documents : {&workspace.crossplane_objects, &workspace.examples}) {
      for (const workspace::Document& document : *documents) {
        if (is_under(document.path, chart))
          text += fmt::format("{} {}\n", document.value.origin().file, doc::to_json(document.value));
      }
    }
  }
  return text;
}

}  // namespace

Recall::Recall(JobMemory& memory, const analysis::Analysis& analysis) : analysis_(analysis) {
  std::vector<JobMemory::Setting>& settings = memory.settings_;
  std::string digest = digest_of_setting();
  auto same = std::find_if(settings.begin(), settings.end(),
                           [&](const JobMemory::Setting& setting) { return setting.digest == digest; });
  if (same == settings.end()) {
    if (settings.size() == kRememberedSettings) settings.pop_back();
    same = settings.insert(settings.end(), {std::move(digest)});
  }
  std::rotate(settings.begin(), same, same + 1);
  setting_ = &settings.front();
}

std::string Recall::digest_of_setting() const {
  const workspace::Workspace& workspace = analysis_.workspace();
  std::string text = doc::to_json(outline_of(analysis_)) + searched_manifests(workspace) + output_of_charts(workspace);
  for (const fs::path& file : workspace.kcl_files) text += file.native() + '\n';
  for (const Access& access : all_accesses(*shared_inputs(analysis_))) text += fmt::format("{} ", answer_to(access));
  return text;
}

std::size_t Recall::answer_to(const Access& access) const {
  const Recording::Pause pause;
  return answers_.get(access, [&] { return std::hash<std::string>()(analysis_.files().answer(access)); });
}

std::optional<std::vector<checks::Work>> Recall::find(const std::string& key) const {
  std::shared_ptr<const JobMemory::Job> job;
  {
    const std::lock_guard lock(mutex_);
    if (const auto known = setting_->jobs.find(key); known != setting_->jobs.end()) job = known->second;
  }
  const auto is_as_before = [this](const auto& asked) { return answer_to(asked.first) == asked.second; };
  if (!job || !std::all_of(job->accesses.begin(), job->accesses.end(), is_as_before)) return std::nullopt;
  return job->works;
}

void Recall::keep(const std::string& key, const Footprint& footprint, std::vector<checks::Work> works) {
  const auto job = std::make_shared<JobMemory::Job>(JobMemory::Job{.works = std::move(works)});
  for (const Access& access : all_accesses(footprint)) job->accesses.emplace_back(access, answer_to(access));
  const std::lock_guard lock(mutex_);
  setting_->jobs[key] = job;
}

}  // namespace crosscheck::validate
