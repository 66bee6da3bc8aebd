#pragma once

#include <functional>
#include <optional>

#include "analysis/analysis.h"
#include "checks/made_up/mark.h"
#include "checks/made_up/values.h"
#include "checks/reads/step_reads.h"

namespace crosscheck::checks {

/// How many XRs are tried in the search for one that fits.
inline constexpr std::size_t kMaxMadeUpTries = 300;

/// How many other enum values and switches are tried for one composition.
inline constexpr std::size_t kMaxOtherChoices = 40;

/// Makes XRs for one composition from its XRD or, where that says nothing, from what the composition reads. They are
/// claims if the XRD offers one.
class XrMaker {
 public:
  using Test = std::function<bool(const doc::Value& xr)>;

  XrMaker(const analysis::Analysis& analysis, const workspace::Document& composition,
          const std::vector<StepReads>& steps);

  /// The smallest that the XRD accepts, if one was found.
  std::optional<doc::Value> least() const;
  /// `base` with as many more fields as the XRD and `is_good` accept.
  doc::Value filled(const doc::Value& base, const Test& is_good) const;
  /// Others that the XRD accepts, for a composition that `base` does not suit.
  doc::List alternatives_to(const doc::Value& base) const;
  /// `full` with each other value of one enum or switch, where the XRD accepts that.
  doc::List other_choices(const doc::Value& full) const;
  /// With the origins of `mark`.
  doc::Value marked(doc::Value xr, const Mark& mark) const;
  /// The same with other values.
  doc::Value varied(const doc::Value& xr) const;

  /// Some of its fields are known only from the code, so we may have missed one or guessed its type.
  bool is_guesswork() const { return is_guesswork_; }
  bool has_open_fields() const { return has_open_fields_; }

 private:
  struct Filling {
    const Test& is_good;
    doc::Value xr;
    std::size_t tries = 0;
  };

  void learn_from(const Read& read);
  schema::Violations refusals_of(const doc::Value& xr) const;
  bool mend(doc::Value& xr) const;
  doc::List edits_at(const doc::Value& xr, const doc::Path& path) const;
  void fill(Filling& filling, doc::Path path, const doc::Value& schema) const;
  bool try_with(Filling& filling, const doc::Path& path, const doc::Value& value) const;

  const analysis::Analysis& analysis_;
  const schema::Xrd* xrd_;
  Hints hints_;
  ValueMaker maker_;
  /// The XR without its `spec`, and the schema of that.
  doc::Value head_;
  doc::Value spec_schema_;
  /// Crossplane's own fields of the `spec`.
  doc::Value machinery_;
  bool is_guesswork_;
  bool has_open_fields_ = false;
};

}  // namespace crosscheck::checks
