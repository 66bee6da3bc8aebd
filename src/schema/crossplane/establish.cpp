#include "schema/crossplane/establish.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "doc/object.h"
#include "doc/rename.h"
#include "schema/crd/crd.h"
#include "schema/crd/decode.h"
#include "schema/crd/faults.h"
#include "schema/crossplane_fields.h"

namespace crosscheck::schema {
namespace {

using doc::Value;

const report::Rule kNotEstablishedRule(
    {.id = "xrd/not-established",
     .criterion = report::CriterionId::kSchema,
     .meaning =
         "Crossplane cannot make a valid CRD of the XRD, so its kind never exists. Only an event on the XRD tells.",
     .fix = "Change the XRD as the message says."});
const report::Rule kIgnoredSchemaRule(
    {.id = "xrd/ignored",
     .criterion = report::CriterionId::kSchema,
     .meaning = "Crossplane leaves this part of an XRD's schema out of the CRD, and says nothing.",
     .fix = "Correct its spelling or its indentation, or remove it."});

// `spec.versions[i].schema.openAPIV3Schema`
constexpr std::size_t kSchemaDepth = 5;
constexpr std::size_t kMaxLabelValueLength = 63;

Value without_nulls(Value map) {
  for (const std::string& key : map.keys()) {
    if (map[key].is_null()) map.erase(key);
  }
  return map;
}

template <typename Visit>
void for_each_schema(const Value& xrd, const Visit& visit) {
  const Value& versions = xrd["spec"]["versions"];
  for (std::size_t i = 0; i < versions.size(); ++i) {
    visit(versions.at(i)["schema"]["openAPIV3Schema"],
          Trail() / "spec" / "versions" / i / "schema" / "openAPIV3Schema");
  }
}

Value crd_metadata(const Value& xrd, const std::string& name) {
  const Value& given = xrd["spec"]["metadata"];
  Value labels = doc::labels_of(xrd);
  for (const doc::Entry& label : given["labels"].entries()) labels.set(label.key, label.value);
  return without_nulls(Value::map(
      {{"name", name}, {"labels", without_nulls(labels)}, {"annotations", without_nulls(given["annotations"])}}));
}

Value derive_crd(const Value& xrd, const std::vector<Value>& schemas, bool claim, Release crossplane) {
  const Value& spec = xrd["spec"];
  const Scope scope = scope_of(xrd);
  Value versions = Value::list();
  for (std::size_t i = 0; i < schemas.size(); ++i) {
    Value version = without_nulls(spec["versions"].at(i));
    version.set("storage", version["referenceable"].as_bool());
    version.erase("referenceable");
    version.set("subresources",
                without_nulls(Value::map({{"status", Value::map()}, {"scale", version["subresources"]["scale"]}})));
    version.edit("schema").set("openAPIV3Schema", derive_crd_schema(xrd, schemas[i], {scope, claim, crossplane}));
    versions.push_back(std::move(version));
  }
  const Value& names = spec[claim ? "claimNames" : "names"];
  const std::string name = claim ? names["plural"].str() + '.' + spec["group"].str() : doc::name_of(xrd);
  return Value::map(
      {{"apiVersion", "apiextensions.k8s.io/v1"},
       {"kind", "CustomResourceDefinition"},
       {"metadata", crd_metadata(xrd, name)},
       {"spec", without_nulls(Value::map({{"group", spec["group"]},
                                          {"names", names},
                                          {"scope", claim || scope == Scope::kNamespaced ? "Namespaced" : "Cluster"},
                                          {"versions", versions},
                                          {"conversion", spec["conversion"]}}))}});
}

/// "in the schema of `spec.ports[*].name`, `default`", or else the whole path.
std::string describe_place(const doc::Path& path) {
  if (path.size() <= kSchemaDepth || path[kSchemaDepth - 1].key != "openAPIV3Schema")
    return fmt::format("`{}`", doc::to_string(path));
  std::string field;
  std::size_t i = kSchemaDepth;
  for (; i + 1 < path.size(); ++i) {
    if (path[i].key == "properties") {
      field = doc::child_path(field, path[++i]);
    } else if (path[i].key == "items" || path[i].key == "additionalProperties") {
      field += "[*]";
    } else {
      break;
    }
  }
  const std::string keyword = doc::to_string({path.begin() + static_cast<std::ptrdiff_t>(i), path.end()});
  if (keyword.empty()) return fmt::format("the schema of `{}`", field);
  return field.empty() ? fmt::format("the schema's `{}`", keyword) : fmt::format("`{}` of `{}`", keyword, field);
}

report::Finding xrd_finding(const Violation& violation, const Value& xrd, const report::Rule& rule) {
  report::Finding finding = to_finding(violation, xrd);
  finding.rules = {rule};
  finding.concern.clear();
  finding.message = describe_place(violation.path) + ' ' + violation.message;
  return finding;
}

// Other tools read these, and they would constrain nothing.
bool is_remark(std::string_view keyword) {
  constexpr std::string_view kRemarks[] = {"title",    "description", "example",  "examples",  "externalDocs",
                                           "$comment", "deprecated",  "readOnly", "writeOnly", "type"};
  return std::count(std::begin(kRemarks), std::end(kRemarks), keyword) > 0 ||
         (keyword.starts_with("x-") && !keyword.starts_with("x-k"));
}

void find_dropped_keywords(const Value& authored, const Value& derived, const Trail& at, Collector& out) {
  for (const doc::Entry& entry : authored.entries()) {
    if (is_remark(entry.key) || derived[entry.key] == entry.value || entry.key == "properties") continue;
    const bool is_implied = entry.key == "additionalProperties" && entry.value == false;
    if (!is_implied) add_crd_fault(out, at / entry.key, entry.value, "is not copied to the CRD, so it has no effect");
  }
}

// Many authors repeat Crossplane's own fields. That matters only if they give them something of their own.
void find_replaced_fields(const Value& authored, const Value& derived, const Trail& at, Collector& out) {
  for (const doc::Entry& field : authored["properties"].entries()) {
    const Value& kept = derived["properties"][field.key];
    const std::vector<std::string> names = field.value["properties"].keys();
    const auto is_lost = [&](const std::string& name) { return !kept["properties"].has(name); };
    if (kept["type"] == field.value["type"] && std::none_of(names.begin(), names.end(), is_lost)) continue;
    add_crd_fault(out, at / "properties" / field.key, field.value, "is replaced by Crossplane's own field of that name",
                  "rename it");
  }
}

void find_dropped_parts(Value authored, const Value& derived, const Trail& at, Collector& out) {
  const Value fields = authored["properties"];
  // Every object has the first three, and must have a `spec`.
  std::vector<std::string> required = authored["required"].strings();
  std::erase_if(required, [&](const std::string& name) { return name != "status" && derived["properties"].has(name); });
  if (required.empty()) authored.erase("required");
  find_dropped_keywords(authored, derived, at, out);
  for (const doc::Entry& field : fields.entries()) {
    if (field.key == "spec" || field.key == "status") {
      find_dropped_keywords(field.value, derived["properties"][field.key], at / "properties" / field.key, out);
      find_replaced_fields(field.value, derived["properties"][field.key], at / "properties" / field.key, out);
    } else if (!derived["properties"].has(field.key)) {
      // With no `spec` beside it, this is the API that the author meant.
      out.add(fields.has("spec") ? Fault::kInvalid : Fault::kRequired, at / "properties" / field.key, field.value,
              "is not copied to the CRD: Crossplane keeps only `spec` and `status`")
          .fix = fields.has("spec") ? "move it under the `properties` of one of them" : "name it `spec`";
    }
  }
}

}  // namespace

DerivedCrds derive_crds(const Value& xrd, Release crossplane) {
  Collector faults;
  Collector ignored;
  std::vector<Value> schemas;
  for_each_schema(xrd, [&](const Value& schema, const Trail& at) {
    if (schema.is_null()) add_crd_fault(faults, at, schema, "is required", "add it, with `type: object` at least");
    schemas.push_back(decode_schema(schema, at, faults, ignored));
  });
  const Value& claim = xrd["spec"]["claimNames"];
  for (const char* field : {"kind", "plural", "singular", "listKind"}) {
    if (!claim[field].str().empty() && claim[field] == xrd["spec"]["names"][field])
      add_crd_fault(faults, Trail() / "spec" / "claimNames" / field, claim[field], "must differ from that of the XR");
  }
  DerivedCrds derived{.faults = std::move(faults.violations)};
  if (!derived.faults.empty()) return derived;
  derived.crds.push_back(derive_crd(xrd, schemas, false, crossplane));
  if (!claim.is_null()) derived.crds.push_back(derive_crd(xrd, schemas, true, crossplane));
  return derived;
}

Violations check_establishment(const Value& xrd, Release crossplane, std::optional<int> kubernetes_minor) {
  DerivedCrds derived = derive_crds(xrd, crossplane);
  if (derived.crds.empty()) return std::move(derived.faults);
  Violations violations = check_derived_crd(derived.crds[0], kubernetes_minor);
  if (violations.empty() && derived.crds.size() > 1) {
    violations = check_derived_crd(derived.crds[1], kubernetes_minor);
    for (Violation& violation : violations) {
      if (violation.path[1].key == "names") violation.path[1].key = "claimNames";
    }
  }
  if (crossplane < kCrossplane2 && doc::name_of(xrd).size() > kMaxLabelValueLength) {
    violations.push_back({.path = {"metadata", "name"},
                          .message = "has more than 63 characters, and Crossplane 1 makes it a label of the roles that "
                                     "give it access to the kind",
                          .fix = "shorten the group or the plural"});
  }
  return violations;
}

report::Finding establishment_finding(const Violation& violation, const Value& xrd) {
  if (!is_refusal(violation)) return to_finding(violation, xrd);
  report::Finding finding = xrd_finding(violation, xrd, kNotEstablishedRule);
  finding.message = "the XRD cannot be established: " + finding.message;
  return finding;
}

report::Findings find_ignored_parts(const Value& xrd, Release crossplane) {
  Collector ignored;
  for_each_schema(xrd, [&](const Value& schema, const Trail& at) {
    Collector faults;
    const Value decoded = decode_schema(schema, at, faults, ignored);
    find_dropped_parts(decoded, derive_crd_schema(xrd, decoded, {scope_of(xrd), false, crossplane}), at, ignored);
  });
  report::Findings findings;
  for (Violation& violation : ignored.violations) {
    if (violation.fault == Fault::kUnknownField) {
      if (is_remark(violation.path.back().key)) continue;
      violation.message = "is no keyword of a CRD's schema, so it has no effect";
      if (violation.value.has("type")) violation.fix = "if it is a field, move it under `properties`";
    }
    findings.push_back(xrd_finding(violation, xrd, kIgnoredSchemaRule));
    // `propertyNames` is a word of JSON Schema, and no slip for `properties`.
    if (violation.path.empty() ||
        !doc::is_sure_slip(violation.path.back().key, {std::string(doc::name_offered_by(violation.fix))}))
      findings.back().repairs.clear();
    if (violation.fault != Fault::kRequired) findings.back().severity = report::Severity::kWarning;
  }
  return findings;
}

}  // namespace crosscheck::schema
