#include "checks/reconcile/apply.h"

#include <fmt/core.h>

#include "base/text.h"
#include "checks/reconcile/reconcile.h"
#include "compose/functions/go_templating/templates.h"
#include "compose/resources_mode.h"
#include "doc/object.h"
#include "schema/manifest.h"

namespace crosscheck::checks {
namespace {

const report::Rule kNullRule(
    {.id = "reconcile/null",
     .criterion = report::CriterionId::kRender,
     .meaning = "A field of a custom resource is null. A create would drop it, but server-side apply refuses it.",
     .fix = "Leave the field out while it has no value. In KCL, `Undefined` does that and `None` does not."});
const report::Rule kServerFieldRule(
    {.id = "reconcile/server-field",
     .criterion = report::CriterionId::kRender,
     .meaning = "A composed resource has a `uid` or `managedFields`, as a copy of an observed object does. The "
                "reconcile fails.",
     .fix = "Build the resource anew in each reconcile, and copy only the fields that you need."});

void find_nulls(const doc::Value& value, const schema::Node& node, doc::Path& path, std::vector<doc::Path>& found) {
  for (const auto& [key, child] : value.entries()) {
    const schema::Node* field = node.child(key);
    if (field == nullptr || ((path.empty() || node.embedded_resource) && key == "metadata")) continue;
    path.emplace_back(key);
    if (!child.is_null()) {
      find_nulls(child, *field, path, found);
    } else if (field->types != 0 && !field->nullable && field->default_value.is_null()) {
      found.push_back(path);
    }
    path.pop_back();
  }
  // A null item is refused by a create too.
  for (std::size_t i = 0; node.items != nullptr && i < value.items().size(); ++i) {
    path.emplace_back(i);
    find_nulls(value.at(i), *node.items, path, found);
    path.pop_back();
  }
}

bool check_server_fields(const Life& life, const compose::ComposedResource& resource, report::Findings& findings) {
  const doc::Value& object = resource.object;
  const doc::Value& metadata = object["metadata"];
  const bool has_uid = !metadata["uid"].str().empty();
  if (!has_uid && metadata["managedFields"].empty()) return false;
  const bool is_the_xr = doc::kind_of(object) == doc::kind_of(life.xr()) && metadata["name"] == doc::name_of(life.xr());
  findings.push_back(finding_on(
      object, kServerFieldRule, report::Severity::kError,
      is_the_xr ? std::string("the XR is returned as one of its own resources, so the reconcile fails")
                : fmt::format("`{}` has the `metadata.{}` of an object that exists, so the reconcile fails",
                              resource.key, has_uid ? "uid" : "managedFields"),
      life.written_at(metadata, object.origin()),
      is_the_xr ? "with function-kcl, use `target: Default` to write the XR's status"
                : "do not copy an observed object or its metadata whole; take only the fields that you need"));
  return true;
}

void check_nulls(const Life& life, const Requested& one, report::Findings& findings) {
  const doc::Value& object = one.resource.object;
  const schema::Node* schema = custom_schema(life.definition_of(object));
  if (schema == nullptr) return;
  const compose::ComposedResource* settled = resource_in(life.settled(), one.resource.key);
  for (const doc::Path& path : refused_nulls(object, *schema)) {
    if (path.front().key == "status") continue;
    const doc::Value* later = settled == nullptr ? nullptr : doc::find_at(settled->object, path);
    // Crossplane goes on with the other resources, so a value that comes from one of them mends it.
    const bool may_mend = life.tree.life.lacks_provider_data() || later == nullptr || !later->is_null();
    findings.push_back(finding_on(
        object, kNullRule, may_mend ? report::Severity::kWarning : report::Severity::kError,
        fmt::format("`{}` is null, and the API server refuses to apply `{}` until it has a value", doc::to_string(path),
                    one.resource.key),
        life.written_at(doc::nearest_at(object, path), object.origin()), "leave the field out while it has no value"));
    findings.back().path = doc::to_string(path);
  }
}

bool is_blank(const doc::Value& value) { return value.is_null() || (value.is_string() && value.str().empty()); }

// A text that code makes of nothing, such as `<no value>`.
bool shows_absence(const schema::Violation& violation) {
  const std::string& text = violation.value.str();
  return !compose::absence_mark_in(text).empty() || has_substring(text, "Undefined");
}

void check_imagined_fields(const Life& life, const doc::Value& object, const doc::Value* wrapper,
                           report::Findings& findings) {
  if (const std::optional<doc::Value> manifest = schema::manifest_in(object))
    check_imagined_fields(life, *manifest, &object, findings);
  schema::Verdict verdict =
      life.analysis.check_schema(object, {.composed = wrapper == nullptr,
                                          .xrd = life.analysis.xrd_of(object, life.tree.composition->path),
                                          .wrapper = wrapper});
  for (std::size_t i = 0; i < verdict.violations.size(); ++i) {
    if (verdict.violations[i].fault == schema::Fault::kUnknownField && !awaits_variable(verdict.violations[i]))
      findings.push_back(std::move(verdict.findings[i]));
  }
}

void check_update(const Life& life, const doc::Value& object, const doc::Value& old, report::Findings& findings) {
  schema::Verdict verdict = life.analysis.check_schema(
      object, {.composed = true, .old = &old, .xrd = life.analysis.xrd_of(object, life.tree.composition->path)});
  excuse_dropped_fields(life.tree.composition->value, verdict);
  for (std::size_t i = 0; i < verdict.violations.size(); ++i) {
    if (is_independent_of_status(life, verdict.violations[i])) findings.push_back(std::move(verdict.findings[i]));
  }
}

// Whether a patch of the resource `key`, somewhere under `node`, writes `path` from the XR's status.
bool is_patched_from_status(const doc::Value& node, std::string_view key, const doc::Path& path) {
  const auto reads_status = [](const doc::Value& part) { return part["fromFieldPath"].str().starts_with("status."); };
  for (const doc::Value& patch : node["patches"].items()) {
    const doc::List& variables = patch["combine"]["variables"].items();
    if (node["name"].str() != key || has_substring(patch["type"].str(), "To") ||
        !(reads_status(patch) || std::any_of(variables.begin(), variables.end(), reads_status)))
      continue;
    try {
      const doc::Path target = doc::parse_path(patch["toFieldPath"].str());
      if (target.size() >= path.size() && std::equal(path.begin(), path.end(), target.begin())) return true;
    } catch (const Error&) {
      // The check of the patch reports it.
    }
  }
  const auto holds_it = [&](const doc::Value& part) { return is_patched_from_status(part, key, path); };
  return std::any_of(node.items().begin(), node.items().end(), holds_it) ||
         std::any_of(node.entries().begin(), node.entries().end(),
                     [&](const doc::Entry& entry) { return entry.key != "base" && holds_it(entry.value); });
}

}  // namespace

std::vector<doc::Path> refused_nulls(const doc::Value& value, const schema::Node& schema, doc::Path path) {
  std::vector<doc::Path> found;
  find_nulls(value, schema, path, found);
  return found;
}

const schema::Node* custom_schema(const schema::Definition* definition) {
  const bool is_custom = definition != nullptr && definition->dialect == schema::Dialect::kCustomResource;
  return is_custom ? definition->schema_at() : nullptr;
}

bool awaits_variable(const schema::Violation& violation) {
  return has_substring(doc::to_string(violation.path), "${") ||
         (violation.fault != schema::Fault::kUnknownField && has_substring(violation.value.str(), "${"));
}

bool is_independent_of_status(const Life& life, const schema::Violation& violation) {
  if (awaits_variable(violation)) return false;
  if (violation.fault == schema::Fault::kUnknownField) return true;
  if (!schema::is_refusal(violation) || is_blank(violation.value) || shows_absence(violation)) return false;
  return violation.fault == schema::Fault::kType || !life.tree.life.lacks_provider_data();
}

void excuse_missing_provider_data(const compose::ReadinessReport& life, schema::Verdict& verdict) {
  for (std::size_t i = 0; i < verdict.violations.size(); ++i) {
    const schema::Violation& violation = verdict.violations[i];
    const bool is_missing = violation.fault == schema::Fault::kRequired || is_blank(violation.value);
    if (violation.fault == schema::Fault::kUnknownField || !schema::is_refusal(violation) ||
        !(shows_absence(violation) || (is_missing && life.lacks_provider_data())))
      continue;
    verdict.findings[i].severity = report::Severity::kWarning;
    verdict.findings[i].message += ", unless a provider has supplied it by then";
  }
}

void excuse_awaited_fields(const analysis::RenderTree& tree, std::string_view key, schema::Verdict& verdict) {
  const compose::ComposedResource* settled = resource_in(tree.life.settled(), key);
  const bool awaits_provider = tree.life.lacks_provider_data() || tree.life.reads_provider_status;
  for (std::size_t i = 0; settled != nullptr && i < verdict.violations.size(); ++i) {
    const schema::Violation& violation = verdict.violations[i];
    if (violation.fault != schema::Fault::kRequired || !report::is_failure(verdict.findings[i])) continue;
    const doc::Value* later = doc::find_at(settled->object, violation.path);
    if ((later == nullptr || is_blank(*later)) &&
        !(awaits_provider && is_patched_from_status(tree.composition->value, key, violation.path)))
      continue;
    verdict.findings[i].severity = report::Severity::kWarning;
    verdict.findings[i].message += ", so the resource is refused until a later reconcile sets it";
  }
}

void excuse_dropped_fields(const doc::Value& composition, schema::Verdict& verdict) {
  if (!compose::is_resources_mode(composition)) return;
  for (std::size_t i = 0; i < verdict.violations.size(); ++i) {
    if (!verdict.violations[i].is_stray) continue;
    verdict.findings[i].severity = report::Severity::kWarning;
    verdict.findings[i].message += ", so it is dropped";
  }
}

void check_resource_applies(const Life& life, report::Findings& findings) {
  for (const Requested& one : life.requested) {
    if (life.is_pipeline()) check_nulls(life, one, findings);
    const doc::Value* old = nullptr;
    for (const compose::RenderResult* pass : life.passes) {
      const compose::ComposedResource* resource = resource_in(*pass, one.resource.key);
      if (resource == nullptr || (old != nullptr && *old == resource->object)) continue;
      if (check_server_fields(life, *resource, findings)) break;
      if (old != nullptr) check_update(life, resource->object, *old, findings);
      old = &resource->object;
    }
  }
  if (life.imagined.empty()) return;
  for (const compose::ComposedResource& resource : life.imagined.back().resources) {
    const compose::ComposedResource* known = resource_in(life.settled(), resource.key);
    if (known == nullptr || known->object != resource.object)
      check_imagined_fields(life, resource.object, nullptr, findings);
  }
}

}  // namespace crosscheck::checks
