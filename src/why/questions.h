#pragma once

#include <string>
#include <vector>

#include "why/answer.h"
#include "why/history.h"
#include "why/obstacles.h"

/// One function for each thing that can be asked. Their answers are not yet masked.
namespace crosscheck::why {

/// A composed resource of a pass, or with no `resource` its XR.
struct Subject {
  const Pass& pass;
  const compose::ComposedResource* resource = nullptr;

  /// As a step left it; null if it did not have it.
  const doc::Value* after(const compose::StepReport& step) const;
  Answer blank_answer() const;
};

/// One for each leaf at or under the path, or one that says why there is nothing.
std::vector<Answer> why_field(const Replay& replay, const Subject& subject, const doc::Path& path);
/// The conditions and skipped patches that kept the field out of the subject.
std::vector<Reason> reasons_for_gap(const Replay& replay, const Subject& subject, const doc::Path& path);

Answer why_composed(const Replay& replay, const Subject& subject);
/// Of one XR. It has no reasons if no step of it has the kind.
Answer why_not_composed(const Replay& replay, const Pass& pass, std::string_view kind, std::string_view name);

Answer why_ready(const Replay& replay, const Pass& pass);

/// The reason for a site that something kept out.
Reason reason_for_site(const Replay& replay, const Pass& pass, const compose::StepReport& step, const Site& site);

/// Replaces each secret, and gives each hop its line.
void mask(Answer& answer, const Sources& sources, const std::set<std::string>& secret_keys);
/// The keys of the render's objects that are secrets, or were made from one.
std::set<std::string> secret_keys_in(const Replay& replay);

}  // namespace crosscheck::why
