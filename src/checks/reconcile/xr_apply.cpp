#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "checks/reconcile/apply.h"
#include "checks/reconcile/reconcile.h"
#include "checks/reconcile/replay.h"
#include "compose/functions/patch/input.h"
#include "compose/xr_writes.h"
#include "doc/object.h"

namespace crosscheck::checks {
namespace {

const report::Rule kStatusRule(
    {.id = "reconcile/status",
     .criterion = report::CriterionId::kRender,
     .meaning = "What the pipeline writes to the XR does not fit the XRD. The status cannot be applied, so the XR's "
                "conditions stop changing.",
     .fix = "Declare the field in the XRD, give it a value of its type, or leave it out."});

/// The `toFieldPath` of each patch to the XR.
doc::List xr_patch_targets(const compose::RenderResult& pass) {
  doc::List targets;
  const auto add = [&](const doc::Value& patches) {
    for (const doc::Value& patch : patches.items()) {
      const std::string_view type = compose::patch_type(patch);
      if (type == "ToCompositeFieldPath" || type == "CombineToComposite")
        targets.push_back(patch[patch.has("toFieldPath") ? "toFieldPath" : "fromFieldPath"]);
    }
  };
  for (const compose::StepReport& step : pass.steps) {
    if (step.builtin != &compose::kPatchAndTransform) continue;
    add(step.input["environment"]["patches"]);
    for (const char* list : {"resources", "patchSets"}) {
      for (const doc::Value& holder : step.input[list].items()) add(holder["patches"]);
    }
  }
  return targets;
}

class XrApplyChecker {
 public:
  XrApplyChecker(const Life& life, report::Findings& findings)
      : life_(life),
        findings_(findings),
        schema_(custom_schema(life.definition_of(life.xr()))),
        patch_targets_(xr_patch_targets(life.settled())) {}

  void check() {
    if (life_.is_pipeline()) check_ignored_writes();
    if (schema_ == nullptr || life_.xrd == nullptr) return;
    const doc::Value* earlier = nullptr;
    for (const compose::RenderResult* pass : life_.passes) {
      const doc::Value& desired = desired_of(*pass).composite.object;
      if (earlier != nullptr && *earlier == desired) continue;
      check_status(written_status(*pass), earlier == nullptr);
      if (life_.is_pipeline()) check_other_fields(desired, pass->observed_xr);
      earlier = &desired;
    }
    if (!life_.imagined.empty()) check_imagined_status(written_status(life_.imagined.back()));
  }

 private:
  // A patch is judged as it is written, since the field that it copies may be one that we do not supply.
  void check_ignored_writes() {
    bool has_such_patch = false;
    for (const doc::Value& target : patch_targets_) {
      if (!target.str().starts_with("metadata.") && !target.str().starts_with("spec.")) continue;
      findings_.push_back(compose::ignored_xr_write(target.str(), target.place()));
      has_such_patch = true;
    }
    if (has_such_patch) return;
    const compose::RenderResult& pass = life_.settled();
    for (report::Finding& finding : compose::ignored_xr_writes(desired_of(pass).composite.object, pass.observed_xr)) {
      if (!finding.origin) finding.origin = pass.steps.back().origin;
      findings_.push_back(std::move(finding));
    }
  }

  schema::Violations violations_of(const doc::Value& xr) const {
    return life_.analysis.check_schema(xr, {.composed = true, .check_status = true, .xrd = life_.xrd}).violations;
  }

  void check_status(const doc::Value& status, bool is_first) {
    const schema::Node* schema = schema_->property("status");
    if (schema == nullptr || (status.empty() && schema->required.empty())) return;
    doc::Value xr = life_.xr();
    xr.set("status", status);
    if (life_.is_pipeline() && (is_first || !life_.tree.life.lacks_provider_data())) {
      for (const doc::Path& path : refused_nulls(status, *schema, {"status"})) {
        // The resources are applied first, so their connection details may yet fill it in.
        add(xr, {.path = path,
                 .message = "is null",
                 .fix = "leave the field out while it has no value",
                 .conditional = life_.tree.life.lacks_connection_details});
      }
    }
    for (const schema::Violation& violation : violations_of(xr)) {
      if (violation.path.empty() || violation.path.front().key != "status" || awaits_variable(violation)) continue;
      if (is_first ? schema::is_refusal(violation) : is_independent_of_status(life_, violation)) add(xr, violation);
    }
  }

  void check_imagined_status(const doc::Value& status) {
    if (status == written_status(life_.settled())) return;
    doc::Value xr = life_.xr();
    xr.set("status", status);
    for (const schema::Violation& violation : violations_of(xr)) {
      if (violation.fault == schema::Fault::kUnknownField && violation.path.front().key == "status" &&
          !awaits_variable(violation))
        add(xr, violation);
    }
  }

  // The server reads all of the object before it keeps only the status.
  void check_other_fields(const doc::Value& desired, const doc::Value& shown) {
    doc::Value xr = life_.xr();
    bool has_any = false;
    for (const auto& [key, value] : desired.entries()) {
      if (key == "apiVersion" || key == "kind" || key == "metadata" || key == "status" || value == xr[key]) continue;
      xr.set(key, value);
      has_any = true;
    }
    if (!has_any) return;
    for (const schema::Violation& violation : violations_of(xr)) {
      const bool is_unreadable =
          violation.fault == schema::Fault::kUnknownField || violation.fault == schema::Fault::kType;
      // What the function was shown is not its fault.
      if (is_unreadable && doc::find_at(desired, violation.path) != nullptr &&
          doc::nearest_at(shown, violation.path) != doc::nearest_at(desired, violation.path))
        add(xr, violation);
    }
  }

  Origin line_of(const doc::Value& xr, const schema::Violation& violation, const std::string& path) const {
    for (const doc::Value& target : patch_targets_) {
      const std::string& written = target.str();
      if (written == path || written.starts_with(path + '.') || path.starts_with(written + '.')) return target.place();
    }
    const doc::Value* value = doc::find_at(xr, violation.path);
    if (value == nullptr && violation.rule_origin) return violation.rule_origin;
    return life_.written_at(doc::nearest_at(xr, violation.path), life_.tree.composition->value["spec"].place());
  }

  void add(const doc::Value& xr, const schema::Violation& violation) {
    const std::string path = doc::to_string(violation.path);
    if (!reported_.insert(path).second) return;
    const bool is_unknown = violation.fault == schema::Fault::kUnknownField;
    // The check of the patches reports these, whether or not they have a value.
    const auto names_it = [&](const doc::Value& target) {
      return target == path || target.str().starts_with(path + '.');
    };
    if (is_unknown && std::any_of(patch_targets_.begin(), patch_targets_.end(), names_it)) return;
    // The older mode updates the status, and an update drops what the schema lacks.
    const bool is_dropped = is_unknown && !life_.is_pipeline();
    report::Finding finding =
        finding_on(life_.tree.xr.value, kStatusRule,
                   is_dropped || violation.conditional ? report::Severity::kWarning : report::Severity::kError,
                   fmt::format("the XR's `{}` {}, so {}", path, is_unknown ? "is not in the XRD" : violation.message,
                               is_dropped ? "it is dropped" : "its status and conditions cannot be written"),
                   line_of(xr, violation, path),
                   violation.fix.empty() && is_unknown ? "declare the field in the XRD" : violation.fix);
    finding.path = path;
    findings_.push_back(std::move(finding));
  }

  const Life& life_;
  report::Findings& findings_;
  const schema::Node* schema_;
  doc::List patch_targets_;
  std::set<std::string> reported_;
};

}  // namespace

void check_xr_applies(const Life& life, report::Findings& findings) { XrApplyChecker(life, findings).check(); }

}  // namespace crosscheck::checks
