#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "checks/reads/gaps.h"
#include "checks/reads/step_reads.h"

namespace crosscheck::checks {

/// What follows from a read of something that is never there, starting with `so`.
std::string_view consequence_of(const Read& read);

/// One finding for each path that is missing, with the other places that read it as related. `judge` gives the finding
/// for a read, if it has one. A place that a named template reaches with several paths counts only if all are missing.
report::Findings judge_reads(const std::vector<Read>& reads, GivenField::Of of,
                             const std::function<std::optional<report::Finding>(const Read&)>& judge);

/// Holds the reads and the patches of one composition against its XRD and the schemas of its resources.
class SchemaJudge {
 public:
  SchemaJudge(const analysis::Analysis& analysis, const workspace::Document& composition);

  report::Findings unknown_xr_fields(const StepReads& step) const;

  report::Findings unknown_xr_values(const StepReads& step) const;

  /// To each finding of an XR's unknown field that the code spells alike, adds that the XRD may be what is wrong.
  void doubt_the_xrd(schema::Verdict& verdict) const;

  /// `object` has the type of the resource that is read.
  std::optional<report::Finding> unknown_resource_field(const Read& read, const doc::Value& object) const;

  /// `object` has the type of the resource that is patched, unless that is the XR.
  std::optional<report::Finding> unknown_target(const PatchTarget& target, const doc::Value& object) const;

  /// The fact that a render applied the patch, so that the check of its result speaks of the field.
  std::string patch_applied(const PatchTarget& target) const;

 private:
  struct Type {
    const schema::Definition* definition = nullptr;
    const schema::Xrd* xrd = nullptr;
  };

  struct ResourceGap : Gap {
    /// Of the resource, or of the manifest in it that the path leads into.
    std::string kind;
    bool is_in_manifest = false;
    /// To end a message with, if the cluster may have another schema.
    std::string doubt;
  };

  std::string doubt_about(const doc::Value& object) const;

  std::optional<ResourceGap> gap_in_resource(const doc::Value& object, const GivenField& field) const;
  Type type_of(const doc::Value& object, const workspace::Document& near) const;
  std::optional<Gap> gap_in(const Type& type, const GivenField& field) const;
  std::vector<Related> places_that_agree(const std::vector<StepReads>& steps, const doc::Path& field) const;
  bool is_read_for_another_xr(const StepReads& step, const Read& read) const;

  const analysis::Analysis& analysis_;
  const workspace::Document& composition_;
  Type xr_;
};

}  // namespace crosscheck::checks
