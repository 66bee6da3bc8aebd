#include "checks/made_up/certainty.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "schema/violation.h"

namespace crosscheck::checks {
namespace {

using report::CriterionId;
using report::Finding;
using report::Severity;

std::string place_key(const Finding& finding) {
  return fmt::format("{} {} {} {}", finding.rule().text(), finding.origin.file, finding.origin.offset, finding.path);
}

/// The findings of a render, with and without their messages.
class Seen {
 public:
  explicit Seen(const CheckedRender& checked) {
    for (const Work* work : {&checked.renders, &checked.reads}) {
      for (const Outcome& outcome : work->outcomes) {
        for (const Finding& finding : outcome.findings)
          keys_.insert({place_key(finding), place_key(finding) + finding.message});
      }
    }
  }

  bool has(const Finding& finding) const { return keys_.contains(place_key(finding) + finding.message); }
  bool has_like(const Finding& finding) const { return keys_.contains(place_key(finding)); }

 private:
  std::set<std::string> keys_;
};

bool has_rule(const Finding& finding, std::initializer_list<std::string_view> rules) {
  return std::find(rules.begin(), rules.end(), finding.rule().text()) != rules.end();
}

// A wrong name is wrong for every XR that reaches it.
bool is_about_a_name(const Finding& finding) {
  return has_rule(finding,
                  {"schema/unknown-field", "schema/unserved-version", "schema/removed-api", "render/tag-mismatch"});
}

class Sifter {
 public:
  Sifter(const analysis::Analysis& analysis, const CheckedRender& checked, const Control& control)
      : control_(control), varied_(control.varied), home_(checked.tree.composition->value["metadata"]["name"].place()) {
    if (control.other_shape != nullptr) other_shape_.emplace(*control.other_shape);
    note_failures(analysis, checked.tree);
  }

  void sift(Outcome& outcome) const {
    bool has_doubtful_failure = false;
    report::Findings kept;
    for (Finding& finding : outcome.findings) {
      const bool is_doubtful_failure = failures_.contains(finding.rule().text()) && report::is_failure(finding);
      has_doubtful_failure |= is_doubtful_failure;
      const bool says_what_is_unchecked =
          !outcome.checked && finding.severity != Severity::kError &&
          std::any_of(outcome.unseen.begin(), outcome.unseen.end(),
                      [&](const Unseen& unseen) { return unseen.origin == finding.origin; });
      if (is_doubtful_failure) {
        finding.severity = Severity::kWarning;
        finding.message = "with made-up input, the render fails: " + finding.message;
        finding.fix = "add an example that renders, with the EnvironmentConfigs and other objects that it needs";
      } else if (!says_what_is_unchecked) {
        const std::optional<Severity> severity = severity_of(finding, outcome.criterion);
        if (!severity) continue;
        finding.severity = *severity;
        if (*severity != Severity::kNote && !is_in_example(finding))
          finding.related.push_back({{}, std::string(control_.remark)});
      }
      move_out_of_made_up_text(finding);
      kept.push_back(std::move(finding));
    }
    outcome.findings = std::move(kept);
    if (has_doubtful_failure) outcome.checked = false;
    if (!has_certain_failure_) outcome.failed = false;
    for (Unseen& unseen : outcome.unseen) {
      if (is_ours(unseen.origin)) unseen.origin = home_;
    }
  }

 private:
  void note_failures(const analysis::Analysis& analysis, const analysis::RenderTree& tree) {
    if (tree.composition == nullptr) return;
    if (fails_whatever_the_input(analysis, tree)) {
      has_certain_failure_ = true;
    } else if (const compose::RenderResult& last = tree.life.reconciles.back().result;
               last.status == compose::RenderStatus::kFailed) {
      for (const Finding& finding : last.findings) failures_.insert(finding.rule().text());
    }
    for (const analysis::RenderTree& inner : tree.nested) note_failures(analysis, inner);
  }

  bool is_ours(Origin origin) const { return origin.file == control_.mark.file; }
  bool is_in_example(const Finding& finding) const {
    return !is_ours(finding.origin) && finding.origin.file == finding.input.file;
  }

  bool is_refuted_by_other_shape(const Finding& finding) const {
    return other_shape_ && !other_shape_->has_like(finding) && finding.object &&
           control_.other_shape->renders.target->kinds.contains(finding.object->kind);
  }

  // Nothing if it is to be dropped.
  std::optional<Severity> severity_of(const Finding& finding, CriterionId criterion) const {
    if (is_in_example(finding) && varied_.has(finding)) return finding.severity;
    // Only an XRD says whether the XR has a namespace.
    if (control_.is_guesswork && finding.is(schema::kScopeRule)) return std::nullopt;
    const Severity doubtful = std::min(finding.severity, Severity::kWarning);
    if (is_ours(finding.origin) || is_ours(finding.value_origin) || !varied_.has(finding)) {
      // The XRD gave the value its type.
      const bool is_mistyped = has_rule(finding, {"schema/type"}) && is_ours(finding.origin) && !control_.is_guesswork;
      // Such a message only quotes a name.
      const bool is_reworded = !is_ours(finding.origin) && !is_ours(finding.value_origin) &&
                               varied_.has_like(finding) &&
                               (criterion == CriterionId::kDuplicates || criterion == CriterionId::kReadiness);
      return is_mistyped || is_reworded ? std::optional(doubtful) : std::nullopt;
    }
    if (criterion == CriterionId::kPolicy) {
      if (is_refuted_by_other_shape(finding)) return std::nullopt;
      return control_.is_guesswork ? doubtful : finding.severity;
    }
    if (is_about_a_name(finding) || (has_certain_failure_ && !finding.object)) return finding.severity;
    const bool is_everywhere = control_.covers_all_shapes && (!other_shape_ || other_shape_->has(finding));
    return is_everywhere && !control_.is_guesswork ? finding.severity : doubtful;
  }

  void move_out_of_made_up_text(Finding& finding) const {
    std::erase_if(finding.related, [&](const Related& related) { return is_ours(related.origin); });
    if (is_ours(finding.origin)) {
      const auto copied = std::find_if(finding.related.rbegin(), finding.related.rend(),
                                       [](const Related& related) { return static_cast<bool>(related.origin); });
      finding.origin = copied == finding.related.rend() ? home_ : copied->origin;
      std::erase_if(finding.related, [&](const Related& related) { return related.origin == finding.origin; });
    }
    if (is_ours(finding.value_origin)) finding.value_origin = {};
    if (is_ours(finding.input)) finding.input = {};
  }

  const Control& control_;
  Seen varied_;
  std::optional<Seen> other_shape_;
  Origin home_;
  /// The rules by which a render failed that other input might get through.
  std::set<std::string> failures_;
  bool has_certain_failure_ = false;
};

}  // namespace

void keep_what_is_certain(const analysis::Analysis& analysis, CheckedRender& checked, const Control& control) {
  const Sifter sifter(analysis, checked, control);
  for (Work* work : {&checked.renders, &checked.reads}) {
    for (Outcome& outcome : work->outcomes) sifter.sift(outcome);
    work->claims.clear();
  }
}

}  // namespace crosscheck::checks
