#include "checks/testing/played_cluster.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "doc/object.h"
#include "schema/crossplane/release.h"
#include "workspace/file_roles.h"

namespace crosscheck::checks {
namespace {

using doc::Value;

// Only a composition makes one, unless the test applies it itself.
bool is_managed_kind(const Value& object) {
  const std::string_view group = doc::group_of(doc::api_version_of(object));
  return (group.ends_with(".crossplane.io") || group.ends_with(".upbound.io")) && !schema::is_crossplane_group(group) &&
         !has_substring(doc::kind_of(object), "ProviderConfig");
}

}  // namespace

const std::string& PlayedCluster::use_namespace(const std::string& name) {
  if (!name.empty()) namespace_ = name;
  return namespace_;
}

void PlayedCluster::skip(Origin place) {
  if (has_xr_) skipped_.push_back(place);
}

// Before the first XR, it only sets the cluster up. That matters to a render that reads other objects.
void PlayedCluster::lose_track(Origin place) {
  (has_xr_ ? has_lost_track_ : has_unknown_setup_) = true;
  skip(place);
}

void PlayedCluster::apply(workspace::Document object) {
  const schema::Xrd* xrd = analysis_.xrd_of(object.value, object.path);
  const report::ObjectRef written = report::ObjectRef::of(object.value);
  const bool is_namespaced =
      xrd != nullptr && (xrd->scope() == schema::Scope::kNamespaced || xrd->claim_kind() == doc::kind_of(object.value));
  if (is_namespaced && doc::namespace_of(object.value).empty())
    object.value.edit("metadata").set("namespace", namespace_);
  const std::string identity =
      fmt::format("{}/{}/{}", doc::kind_of(object.value), doc::namespace_of(object.value), doc::name_of(object.value));
  object.value = applied_[identity] = workspace::merge_patched(applied_[identity], object.value);
  const auto reads_it = [](const auto& xr) { return xr.second->reads_other_objects(); };
  if (xrd == nullptr && std::any_of(xrs_.begin(), xrs_.end(), reads_it)) lose_track(object.value.place());
  if (xrd == nullptr || test_.has_failed() || !test_.outcome.checked) return;

  has_xr_ = true;
  Scenery scenery;
  for (const auto& [name, other] : applied_) scenery.required.push_back(other);
  // The faults of a render are those of an example, which `validate` reports. Here the cluster may have what we lack.
  TestResult& trial = trial_ = {};
  std::unique_ptr<Rehearsal>& rehearsal = xrs_[identity];
  rehearsal = std::make_unique<Rehearsal>(analysis_, trial, options_.record_coverage, nested_);
  try {
    const report::Findings refusals = rehearsal->apply(object, nullptr, scenery);
    test_.composition = trial.composition;
    if (!refusals.empty()) {
      // As the check of an example words it, so that the two are one finding.
      for (report::Finding refusal : has_lost_track_ ? report::Findings() : refusals) {
        refusal.object = written;
        test_.outcome.findings.push_back(std::move(refusal));
      }
    } else {
      rehearsal->settle();
      has_lost_track_ |= has_unknown_setup_ && rehearsal->reads_other_objects();
      const bool has_rendered = trial.take(rehearsal->result()) && !trial.has_failed() && trial.outcome.checked;
      test_.coverage.insert(test_.coverage.end(), trial.coverage.begin(), trial.coverage.end());
      if (has_rendered) return;
    }
  } catch (const Error&) {
    // The composition may be in another repository.
  }
  xrs_.erase(identity);
  lose_track(object.value.place());
}

doc::List PlayedCluster::objects(bool is_settled) const {
  doc::List all;
  for (const auto& [identity, rehearsal] : xrs_) {
    all.push_back(rehearsal->xr());
    if (doc::kind_of(all.back()) != doc::kind_of(applied_.at(identity))) all.push_back(applied_.at(identity));
    for (const auto& [key, resource] : rehearsal->composed().resources) {
      if (const Value& object = is_settled ? resource.settled : resource.first; !object.is_null())
        all.push_back(object);
    }
  }
  return all;
}

bool PlayedCluster::could_become_true(const Mismatch& mismatch, const Value& object) const {
  const std::string path = doc::to_string(mismatch.path);
  // Crossplane fills these in, with names and numbers of its own.
  if (path.starts_with("spec.crossplane") || path.starts_with("spec.resourceRef") ||
      path.starts_with("metadata.ownerReferences") || has_substring(path, "crossplane.io/composite") ||
      (path == "metadata.name" && object["metadata"].has("generateName") &&
       mismatch.expected->str().starts_with(object["metadata"]["generateName"].str())) ||
      path == "metadata.generateName" ||
      (path == "apiVersion" && doc::group_of(mismatch.expected->str()) == doc::group_of(mismatch.actual->str()))) {
    return true;
  }
  const bool is_never_filled_in = path.starts_with("spec.forProvider.manifest") || path.starts_with("metadata.labels");
  const bool may_have_grown =
      mismatch.expected->is_list() && mismatch.expected->size() > mismatch.actual->size() && !is_managed_kind(object);
  return (mismatch.is_missing || may_have_grown) && !is_never_filled_in;
}

void PlayedCluster::expect(const Value& written, bool is_whole) {
  if (!has_xr_ || test_.has_failed()) return;
  // Any status here is one that we made up.
  Value expected = written;
  is_whole &= !expected.erase("status");
  const doc::List settled = objects(true);
  doc::List candidates = objects(false);
  candidates.insert(candidates.begin(), settled.begin(), settled.end());
  std::erase_if(candidates, [&](const Value& object) {
    return !doc::is_kind(object, doc::group_of(doc::api_version_of(expected)), doc::kind_of(expected));
  });

  bool is_open = has_lost_track_ || (candidates.empty() && !is_managed_kind(expected));
  for (const auto& [identity, object] : applied_)
    is_open |= !xrs_.contains(identity) && doc::kind_of(object) == doc::kind_of(expected);
  Nearest nearest;
  for (const Value& object : candidates) {
    std::vector<Mismatch> found = mismatches(expected, object, Lists::kMatchInOrder);
    if (found.empty() && is_whole && !has_lost_track_) {
      ++met_;
      return;
    }
    std::erase_if(found, [&](const Mismatch& mismatch) { return could_become_true(mismatch, object); });
    is_open |= found.empty();
    // Another controller may make an object of a plain kind under another name.
    is_open |= !is_managed_kind(expected) && !doc::name_of(expected).empty() &&
               std::none_of(candidates.begin(), candidates.end(),
                            [&](const Value& other) { return doc::name_of(other) == doc::name_of(expected); });
    if (nearest.object == nullptr || distance_of(found) < distance_of(nearest.mismatches))
      nearest = {&object, std::move(found)};
  }
  if (is_open) return skip(written.place());
  report_nearest(test_, expected, nearest, settled);
}

void PlayedCluster::expect_absence(const Value& expected) {
  if (!has_xr_ || test_.has_failed()) return;
  if (has_lost_track_ || expected.has("status") || !is_managed_kind(expected)) return skip(expected.place());
  const doc::List first = objects(false);
  if (const Nearest nearest = nearest_to(expected, first, Lists::kMatchInOrder); nearest.fits()) {
    test_.fail(fmt::format("{} is composed, but should not be", label_of(*nearest.object)), expected.place())
        .related.push_back({(*nearest.object)["kind"].place(), "it is composed here"});
  } else if (nearest_to(expected, objects(true), Lists::kMatchInOrder).fits()) {
    skip(expected.place());
  } else {
    ++met_;
  }
}

bool PlayedCluster::finish() {
  if (!skipped_.empty() && !test_.has_failed()) {
    test_.skip(fmt::format("{} met, and {} skipped for want of a live cluster",
                           count_of(met_, "assertion is", "assertions are"),
                           count_of(skipped_.size(), "step is", "steps are")),
               skipped_.front());
  }
  return has_xr_ && (met_ > 0 || !test_.outcome.findings.empty());
}

}  // namespace crosscheck::checks
