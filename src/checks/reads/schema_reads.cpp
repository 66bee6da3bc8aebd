#include "checks/reads/schema_reads.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/footprint.h"
#include "checks/reads/enum_values.h"
#include "checks/reads/read_repairs.h"
#include "compose/resources_mode.h"
#include "doc/object.h"
#include "schema/definition.h"
#include "schema/manifest.h"

namespace crosscheck::checks {
namespace {

const report::Rule kUnknownXrFieldRule(
    {.id = "kcl/unknown-xr-field",
     .criterion = report::CriterionId::kCode,
     .meaning = "The code reads a field of the XR that its XRD does not define, so the field is never set.",
     .fix = "Use the XRD's name for it, or add it to the XRD."});
const report::Rule kUnknownXrReadRule(
    {.id = "reads/unknown-xr-field",
     .criterion = report::CriterionId::kCode,
     .meaning = "A template, a patch or a selector reads a field of the XR that its XRD does not define.",
     .fix = "Use the XRD's name for it, or add it to the XRD."});
const report::Rule kUnknownResourceFieldRule(
    {.id = "reads/unknown-resource-field",
     .criterion = report::CriterionId::kCode,
     .meaning = "A step reads a field of a composed resource that the resource's schema lacks.",
     .fix = "Use the schema's name for it."});
const report::Rule kUnknownPatchTargetRule(
    {.id = "patch/unknown-target",
     .criterion = report::CriterionId::kCode,
     .meaning = "A patch writes a field that the schema lacks, which stops the reconcile once its source has a value.",
     .fix = "Use the schema's name for it, or add it to the XRD."});

constexpr const char* kDoubtedXrd = "the XRD, which may be what is misspelt";

report::Severity error_if(bool condition) { return condition ? report::Severity::kError : report::Severity::kWarning; }

/// An XRD of the older kind may well run on Crossplane 1, which adds these.
bool is_crossplane_1_field(const schema::Xrd& xrd, const doc::ReadPath& path) {
  return xrd.scope() == schema::Scope::kLegacyCluster && path.size() > 1 && path[0].is("spec") &&
         (path[1].is("publishConnectionDetailsTo") || path[1].is("environmentConfigRefs"));
}

/// Crossplane sets these on an XR that a claim makes. Code that allows for their absence may serve both kinds of XR.
std::optional<report::Finding> read_of_claim_label(const schema::Xrd* xrd, const Read& read) {
  const doc::ReadPath& path = read.path;
  if (xrd == nullptr || xrd->scope() == schema::Scope::kLegacyCluster || path.size() != 3 || !path[0].is("metadata") ||
      !path[1].is("labels") || !path[2].name.starts_with("crossplane.io/claim-") ||
      (path[2].is_guarded && read.by != Read::By::kPatch))
    return std::nullopt;
  return report::Finding{.rules = {read.by == Read::By::kKcl ? kUnknownXrFieldRule : kUnknownXrReadRule},
                         .severity = report::Severity::kWarning,
                         .message = fmt::format("a {} has no claim and no label `{}`, {}", xrd->kind(), path[2].name,
                                                consequence_of(read)),
                         .origin = path[2].origin,
                         .fix = "read `metadata.name` or `metadata.namespace`"};
}

/// Whether the step reads the suggested field as well, so that the missing one is another, or a former name.
bool reads_what_was_meant(const StepReads& step, const Gap& gap) {
  return std::any_of(step.reads.begin(), step.reads.end(), [&](const Read& read) {
    return read.of == GivenField::Of::kXr && read.path.size() > gap.step &&
           doc::to_string(std::span(read.path).first(gap.step + 1)) == gap.meant;
  });
}

/// Where the XRD would have the field. If an example agrees with the code, the slip may well be the XRD's.
std::vector<Related> places_in_xrd(const analysis::Analysis& analysis, const schema::Xrd& xrd, const Read& read,
                                   const Gap& gap) {
  const Origin place = gap.defined_at ? gap.defined_at : xrd.document().place();
  if (gap.likeness != Gap::Likeness::kMisspelt) return {{place, "the XRD"}};
  for (const workspace::Document& example : analysis.workspace().examples) {
    if (doc::kind_of(example.value) != xrd.kind()) continue;
    const doc::Value* value = &example.value;
    for (const doc::ReadStep& step : std::span(read.path).first(gap.step + 1))
      value = step.is_key() ? &(*value)[step.name] : &value->at(0);
    if (value->is_null()) continue;
    Recording::note(Access::Kind::kRead, example.path);
    return {{place, kDoubtedXrd}, {value->place(), "an example spells it as the code does"}};
  }
  return {{place, "the XRD"}};
}

}  // namespace

std::string_view consequence_of(const Read& read) {
  switch (read.by) {
    case Read::By::kPatch:
      return "so this patch never applies";
    case Read::By::kRequiredPatch:
      return "so this Required patch can never apply";
    case Read::By::kReadinessCheck:
      return "so this readiness check never passes";
    default:
      return "so this is never set";
  }
}

report::Findings judge_reads(const std::vector<Read>& reads, GivenField::Of of,
                             const std::function<std::optional<report::Finding>(const Read&)>& judge) {
  report::Findings candidates;
  std::set<std::pair<FileId, std::uint32_t>> sound;
  for (const Read& read : reads) {
    if (read.of != of) continue;
    if (std::optional<report::Finding> finding = judge(read)) {
      candidates.push_back(*std::move(finding));
      continue;
    }
    for (const doc::ReadStep& step : read.path) sound.emplace(step.origin.file, step.origin.offset);
  }
  report::Findings findings;
  std::map<std::string, std::size_t> by_message;
  for (report::Finding& finding : candidates) {
    if (sound.contains({finding.origin.file, finding.origin.offset})) continue;
    const auto [entry, is_new] = by_message.try_emplace(finding.message, findings.size());
    if (is_new) {
      findings.push_back(std::move(finding));
      continue;
    }
    report::Finding& first = findings[entry->second];
    const auto is_here = [&](const Related& related) { return related.origin == finding.origin; };
    if (first.origin == finding.origin || std::any_of(first.related.begin(), first.related.end(), is_here)) continue;
    first.related.push_back({finding.origin, "also read here"});
    if (!first.repairs.empty() && !finding.repairs.empty())
      first.repairs[0].edits.push_back(finding.repairs[0].edits[0]);
  }
  return findings;
}

SchemaJudge::SchemaJudge(const analysis::Analysis& analysis, const workspace::Document& composition)
    : analysis_(analysis), composition_(composition) {
  const doc::Value& reference = composition.value["spec"]["compositeTypeRef"];
  if (analysis.xrd_of(reference, composition.path) != nullptr) xr_ = type_of(reference, composition);
}

SchemaJudge::Type SchemaJudge::type_of(const doc::Value& object, const workspace::Document& near) const {
  const schema::Xrd* xrd = analysis_.xrd_of(object, near.path);
  const schema::Definition* definition = analysis_.definition_of(object, xrd);
  return definition == nullptr ? Type() : Type{definition, xrd};
}

std::optional<Gap> SchemaJudge::gap_in(const Type& type, const GivenField& field) const {
  if (type.definition == nullptr || (type.xrd != nullptr && is_crossplane_1_field(*type.xrd, field.path)))
    return std::nullopt;
  const schema::Node* root = type.definition->schema_at();
  return root == nullptr ? std::nullopt : find_gap_in_object(*root, field.path);
}

std::string SchemaJudge::doubt_about(const doc::Value& object) const {
  if (analysis_.xrd_of(object, composition_.path) != nullptr) return {};
  const std::string doubt = analysis_.catalog().doubt_about(doc::api_version_of(object), doc::kind_of(object));
  return doubt.empty() ? "" : ", going by " + doubt;
}

std::optional<SchemaJudge::ResourceGap> SchemaJudge::gap_in_resource(const doc::Value& object,
                                                                     const GivenField& field) const {
  constexpr std::size_t kManifestDepth = 3;
  const doc::ReadPath& path = field.path;
  if (path.empty() || doc::kind_of(object).empty()) return std::nullopt;
  if (const std::optional<Gap> gap = gap_in(type_of(object, composition_), field))
    return ResourceGap{*gap, doc::kind_of(object), false, doubt_about(object)};
  const bool enters_manifest =
      path.size() > kManifestDepth && path[2].is("manifest") && (path[1].is("forProvider") || path[1].is("atProvider"));
  const std::optional<doc::Value> manifest = enters_manifest ? schema::manifest_in(object) : std::nullopt;
  if (!manifest || doc::kind_of(*manifest).empty()) return std::nullopt;
  std::optional<Gap> gap =
      gap_in(type_of(*manifest, composition_), {.path = {path.begin() + kManifestDepth, path.end()}});
  if (!gap) return std::nullopt;
  gap->step += kManifestDepth;
  return ResourceGap{*gap, doc::kind_of(*manifest), true, doubt_about(*manifest)};
}

// A module may serve several APIs, and then a field need only exist in one of them.
bool SchemaJudge::is_read_for_another_xr(const StepReads& step, const Read& read) const {
  if (step.place.empty()) return false;
  const std::vector<const workspace::Document*> users = analysis_.compositions_running(step.place);
  return std::any_of(users.begin(), users.end(), [&](const workspace::Document* user) {
    const Type other = type_of(user->value["spec"]["compositeTypeRef"], *user);
    return other.xrd != nullptr && !gap_in(other, read);
  });
}

report::Findings SchemaJudge::unknown_xr_fields(const StepReads& step) const {
  return judge_reads(step.reads, GivenField::Of::kXr, [&](const Read& read) -> std::optional<report::Finding> {
    const std::optional<Gap> gap = gap_in(xr_, read);
    if (!gap) return read_of_claim_label(xr_.xrd, read);
    if (is_read_for_another_xr(step, read)) return std::nullopt;
    const doc::ReadStep& missing = read.path[gap->step];
    // A read that allows for the field's absence, and resembles no field that goes unread, is dead rather than wrong.
    const bool is_wrong = !missing.is_guarded || gap->likeness == Gap::Likeness::kMisspelt ||
                          (gap->likeness == Gap::Likeness::kSimilar && !reads_what_was_meant(step, *gap));
    return report::Finding{
        .rules = {read.by == Read::By::kKcl ? kUnknownXrFieldRule : kUnknownXrReadRule},
        .severity = error_if(is_wrong),
        .message = fmt::format("the XRD of {} has no field `{}`, {}", xr_.xrd->kind(), gap->path, consequence_of(read)),
        .origin = missing.origin,
        .fix = gap->fix.empty() ? "add the field to the XRD, or stop reading it" : gap->fix,
        .repairs = repairs_of_gap(*gap, read.path, analysis_.sources()),
        .related = places_in_xrd(analysis_, *xr_.xrd, read, *gap),
        .path = gap->path};
  });
}

report::Findings SchemaJudge::unknown_xr_values(const StepReads& step) const {
  const schema::Node* root = xr_.definition == nullptr ? nullptr : xr_.definition->schema_at();
  if (root == nullptr) return {};
  report::Findings findings = check_enum_values(step, *root);
  if (findings.empty() || step.place.empty()) return findings;
  // The value may be for another API that the module serves.
  for (const workspace::Document* user : analysis_.compositions_running(step.place)) {
    const schema::Definition* other = type_of(user->value["spec"]["compositeTypeRef"], *user).definition;
    if (other == xr_.definition) continue;
    for (report::Finding& finding : findings) finding.severity = report::Severity::kWarning;
  }
  return findings;
}

void SchemaJudge::doubt_the_xrd(schema::Verdict& verdict) const {
  const ReadIndex index(analysis_);
  try {
    for (std::size_t i = 0; i < verdict.violations.size(); ++i) {
      if (verdict.violations[i].fault != schema::Fault::kUnknownField) continue;
      for (Related& place : places_that_agree(index.of(composition_), verdict.violations[i].path))
        verdict.findings[i].related.push_back(std::move(place));
    }
  } catch (const Error&) {
    // The check of the code reports what cannot be loaded.
  }
}

std::vector<Related> SchemaJudge::places_that_agree(const std::vector<StepReads>& steps, const doc::Path& field) const {
  const auto is_same = [](const doc::PathSegment& written, const doc::ReadStep& read) {
    return !read.is_key() || read.name == written.key;
  };
  for (const StepReads& step : steps) {
    for (const Read& read : step.reads) {
      const std::optional<Gap> gap = read.of == GivenField::Of::kXr ? gap_in(xr_, read) : std::nullopt;
      if (gap && gap->likeness == Gap::Likeness::kMisspelt && gap->step + 1 == field.size() &&
          std::equal(field.begin(), field.end(), read.path.begin(), is_same))
        return {{gap->defined_at, kDoubtedXrd}, {read.path[gap->step].origin, "the code spells it in the same way"}};
    }
  }
  return {};
}

std::optional<report::Finding> SchemaJudge::unknown_resource_field(const Read& read, const doc::Value& object) const {
  const std::optional<ResourceGap> gap = gap_in_resource(object, read);
  if (!gap) return std::nullopt;
  const doc::ReadStep& missing = read.path[gap->step];
  return report::Finding{
      .rules = {kUnknownResourceFieldRule},
      .severity = error_if(gap->doubt.empty() && (!missing.is_guarded || gap->likeness == Gap::Likeness::kMisspelt)),
      .message = fmt::format("the schema of {} has no field `{}`, {}{}", gap->kind, gap->path, consequence_of(read),
                             gap->doubt),
      .origin = missing.origin,
      .fix = gap->fix.empty() ? "read a field that the resource has" : gap->fix,
      .repairs = repairs_of_gap(*gap, read.path, analysis_.sources()),
      .path = gap->path};
}

std::optional<report::Finding> SchemaJudge::unknown_target(const PatchTarget& target, const doc::Value& object) const {
  const bool is_to_xr = target.of == GivenField::Of::kXr;
  if (is_to_xr && xr_.xrd == nullptr) return std::nullopt;
  const std::optional<ResourceGap> gap =
      gap_in_resource(is_to_xr ? composition_.value["spec"]["compositeTypeRef"] : object, target);
  if (!gap) return std::nullopt;
  bool may_never_apply = false;
  for (const Read& source : target.sources) {
    // A patch from nowhere has its own finding, and writes nothing.
    if (source.of == GivenField::Of::kXr && gap_in(xr_, source)) return std::nullopt;
    if (source.base.is_map() && unknown_resource_field(source, source.base)) return std::nullopt;
    may_never_apply = may_never_apply || source.of == GivenField::Of::kEnvironment;
  }
  // The older engine's writes were pruned, as a manifest's may be, and of the XR a pipeline's keeps only the status.
  const bool is_dropped = gap->is_in_manifest || compose::is_resources_mode(composition_.value) ||
                          (is_to_xr && !target.path[0].is("status"));
  return report::Finding{
      .rules = {kUnknownPatchTargetRule},
      .severity = error_if(gap->doubt.empty() &&
                           (gap->likeness == Gap::Likeness::kMisspelt || !(is_dropped || may_never_apply))),
      .message =
          fmt::format("the {} of {} has no field `{}`, so {}{}", is_to_xr ? "XRD" : "schema", gap->kind, gap->path,
                      is_dropped ? "what this patch writes is dropped"
                      : is_to_xr ? "the XR's status cannot be applied once this patch has a value"
                                 : "the reconcile fails once this patch has a value",
                      gap->doubt),
      .origin = target.path[gap->step].origin,
      .fix = !gap->fix.empty() ? gap->fix
             : is_to_xr        ? "add the field to the XRD, or remove the patch"
                               : "write a field that the resource has",
      .repairs = repairs_of_gap(*gap, target.path, analysis_.sources()),
      .path = gap->path};
}

std::string SchemaJudge::patch_applied(const PatchTarget& target) const {
  const Location place = analysis_.sources().locate(target.path.at(0).origin);
  return fmt::format("{} patched {} at line {}", doc::name_of(composition_.value), target.resource.name, place.line);
}

}  // namespace crosscheck::checks
