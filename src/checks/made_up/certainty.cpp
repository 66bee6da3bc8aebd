#include "checks/made_up/certainty.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "doc/json.h"
#include "doc/path.h"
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

bool is_about_a_value(const Finding& finding) {
  return has_rule(finding, {"schema/type", "schema/enum", "schema/format", "schema/pattern", "schema/range",
                            "schema/quantity", "schema/metadata"});
}

// Empty unless the finding is that a field is required. Providers say so by a CEL rule.
std::string missing_field_of(const Finding& finding) {
  std::string_view path = finding.path;
  if (!has_rule(finding, {"schema/required"})) {
    const std::size_t end = finding.message.find(" is a required parameter");
    if (end == std::string::npos) return {};
    path = std::string_view(finding.message).substr(0, end);
  }
  return std::string(path.substr(path.find_last_of(". ") + 1));
}

enum class Certainty : std::uint8_t { kOurs, kDoubtful, kCertain };

class Sifter {
 public:
  Sifter(const analysis::Analysis& analysis, const ReadIndex& reads, const CheckedRender& checked,
         const Control& control)
      : sources_(analysis.sources()),
        reads_(reads),
        control_(control),
        varied_(control.varied),
        home_(checked.tree.composition->value["metadata"]["name"].place()) {
    if (control.other_shape != nullptr) other_shape_.emplace(*control.other_shape);
    note_failures(analysis, checked.tree);
    note_code(checked.tree);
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
        const Certainty certainty = judge(finding, outcome.criterion);
        if (certainty == Certainty::kOurs) continue;
        if (certainty == Certainty::kDoubtful) finding.severity = std::min(finding.severity, Severity::kWarning);
        if (finding.severity != Severity::kNote && !is_in_example(finding))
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

  // Which values of the render stand in the code as they are, and which files that code is in.
  void note_code(const analysis::RenderTree& tree) {
    if (!tree.has_rendered()) return;
    code_.insert(tree.composition->value.origin().file);
    try {
      for (const StepReads& step : reads_.of(*tree.composition)) code_.insert(step.files.begin(), step.files.end());
    } catch (const Error&) {
      // The check of the code reports what cannot be loaded.
    }
    for (const compose::Reconcile& reconcile : tree.life.reconciles) {
      for (const compose::ComposedResource& resource : reconcile.result.resources) {
        doc::for_each_value(resource.object, [&](const doc::Path& /*path*/, const doc::Value& value) {
          const Origin origin = value.origin();
          if (!origin || is_ours(origin) || value.is_map() || value.is_list()) return;
          const std::string_view text = sources_.text(origin.file);
          std::string_view written = text.substr(std::min<std::size_t>(origin.offset, text.size()));
          if (written.starts_with('"') || written.starts_with('\'')) written.remove_prefix(1);
          const std::string printed = doc::to_text(value);
          if (equal_ignoring_case(written.substr(0, printed.size()), printed) && !printed.empty())
            literals_.emplace(origin.file, origin.offset);
        });
      }
    }
    for (const analysis::RenderTree& inner : tree.nested) note_code(inner);
  }

  bool is_ours(Origin origin) const { return control_.mark.is_on(origin); }
  bool is_in_example(const Finding& finding) const {
    return !is_ours(finding.origin) && finding.origin.file == finding.input.file;
  }

  bool is_refuted_by_other_shape(const Finding& finding) const {
    return other_shape_ && !other_shape_->has_like(finding) && finding.object &&
           control_.other_shape->renders.target->kinds.contains(finding.object->kind);
  }

  bool is_everywhere(const Finding& finding) const {
    return control_.is_example || (control_.covers_all_shapes && (!other_shape_ || other_shape_->has_like(finding)));
  }

  // Code that names the field may leave it out for want of a value, as a lookup in a table does.
  bool is_never_set(const std::string& field) const {
    return std::none_of(code_.begin(), code_.end(),
                        [&](FileId file) { return has_substring(sources_.text(file), field); });
  }

  Certainty judge_value(const Finding& finding) const {
    const Origin source = is_ours(finding.origin) ? finding.origin : finding.value_origin;
    if (source == control_.mark.given() || literals_.contains({source.file, source.offset})) return Certainty::kCertain;
    if (!varied_.has_like(finding)) return Certainty::kOurs;
    const bool is_mistyped = has_rule(finding, {"schema/type"}) && !control_.has_guessed_types;
    if (is_ours(source)) {
      if (is_mistyped) return Certainty::kCertain;
      return source == control_.mark.constrained() ? Certainty::kDoubtful : Certainty::kOurs;
    }
    if (!varied_.has(finding)) return is_mistyped ? Certainty::kDoubtful : Certainty::kOurs;
    // Both of our values may have led the same way.
    return control_.is_example ? Certainty::kCertain : Certainty::kDoubtful;
  }

  Certainty judge(const Finding& finding, CriterionId criterion) const {
    if (is_in_example(finding) && varied_.has(finding)) return Certainty::kCertain;
    if (is_about_a_value(finding)) return judge_value(finding);
    // Only an XRD says whether the XR has a namespace.
    if (finding.is(schema::kScopeRule) && control_.has_guessed_types) return Certainty::kOurs;
    if (is_ours(finding.origin) || is_ours(finding.value_origin) || !varied_.has_like(finding)) return Certainty::kOurs;
    if (criterion == CriterionId::kPolicy) {
      if (is_refuted_by_other_shape(finding)) return Certainty::kOurs;
      if (!varied_.has(finding)) return Certainty::kDoubtful;
      return control_.may_lack_fields ? Certainty::kDoubtful : Certainty::kCertain;
    }
    if (is_about_a_name(finding) || (has_certain_failure_ && !finding.object)) return Certainty::kCertain;
    if (criterion == CriterionId::kSchema && !varied_.has(finding)) return Certainty::kOurs;
    if (!is_everywhere(finding)) return Certainty::kDoubtful;
    if (const std::string field = missing_field_of(finding); !field.empty()) {
      const bool is_certain = control_.is_example ? !control_.may_lack_fields || is_never_set(field)
                                                  : !control_.may_lack_fields && is_never_set(field);
      return is_certain ? Certainty::kCertain : Certainty::kDoubtful;
    }
    const bool may_rest_on_values = criterion == CriterionId::kSchema || criterion == CriterionId::kDuplicates ||
                                    has_rule(finding, {"template/no-value"});
    return may_rest_on_values &&
                   (control_.may_lack_fields || (criterion == CriterionId::kSchema && !control_.is_example))
               ? Certainty::kDoubtful
               : Certainty::kCertain;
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

  const Sources& sources_;
  const ReadIndex& reads_;
  const Control& control_;
  Seen varied_;
  std::optional<Seen> other_shape_;
  Origin home_;
  /// The rules by which a render failed that other input might get through.
  std::set<std::string> failures_;
  bool has_certain_failure_ = false;
  std::set<FileId> code_;
  std::set<std::pair<FileId, std::uint32_t>> literals_;
};

}  // namespace

void keep_what_is_certain(const analysis::Analysis& analysis, const ReadIndex& reads, CheckedRender& checked,
                          const Control& control) {
  const Sifter sifter(analysis, reads, checked, control);
  for (Work* work : {&checked.renders, &checked.reads}) {
    for (Outcome& outcome : work->outcomes) sifter.sift(outcome);
    work->claims.clear();
  }
}

}  // namespace crosscheck::checks
