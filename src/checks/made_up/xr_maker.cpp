#include "checks/made_up/xr_maker.h"

#include <algorithm>

#include "base/text.h"
#include "checks/made_up/shapes.h"
#include "checks/search/generator.h"
#include "doc/merge.h"
#include "doc/object.h"

namespace crosscheck::checks {
namespace {

using doc::Value;

Value spec_schema_for(const Value& type, const schema::Xrd* xrd) {
  if (xrd == nullptr) return {};
  for (const Value& version : xrd->document()["spec"]["versions"].items()) {
    if (version["name"].str() != doc::version_of(doc::api_version_of(type))) continue;
    const Value& spec = version["schema"]["openAPIV3Schema"]["properties"]["spec"];
    if (spec.is_map()) return spec;
  }
  return Value::map({{"type", "object"}});
}

const Value& schema_at(const Value& spec_schema, const doc::Path& path) {
  const Value* schema = &spec_schema;
  for (std::size_t i = 1; i < path.size(); ++i) {
    const Value& named = (*schema)["properties"][path[i].key];
    if (path[i].index) {
      schema = &(*schema)["items"];
    } else {
      schema = named.is_null() ? &(*schema)["additionalProperties"] : &named;
    }
  }
  return *schema;
}

doc::Path joined(doc::Path path, doc::PathSegment last) {
  path.push_back(std::move(last));
  return path;
}

Value with(Value xr, const doc::Path& path, Value value) {
  doc::set_at(xr, path, std::move(value));
  return xr;
}

bool is_set_by_crossplane(std::string_view field) {
  return field == "crossplane" || field == "resourceRefs" || field.starts_with("composition");
}

}  // namespace

XrMaker::XrMaker(const analysis::Analysis& analysis, const workspace::Document& composition,
                 const std::vector<StepReads>& steps)
    : analysis_(analysis),
      xrd_(analysis.xrd_of(composition.value["spec"]["compositeTypeRef"], composition.path)),
      hints_(hints_in(composition.value)),
      maker_(hints_),
      spec_schema_(spec_schema_for(composition.value["spec"]["compositeTypeRef"], xrd_)),
      machinery_(Value::map()),
      is_guesswork_(xrd_ == nullptr) {
  const Value& type = composition.value["spec"]["compositeTypeRef"];
  const bool is_claim = xrd_ != nullptr && !xrd_->claim_kind().empty();
  head_ = Value::map({{"apiVersion", type["apiVersion"]},
                      {"kind", is_claim ? Value(xrd_->claim_kind()) : type["kind"]},
                      {"metadata", Value::map({{"name", "example"}})}});
  if (is_claim || (xrd_ != nullptr && xrd_->scope() == schema::Scope::kNamespaced))
    head_.edit("metadata").set("namespace", "example");

  // A saved copy must choose the same composition.
  const std::string_view group = doc::group_of(doc::api_version_of(type));
  if (analysis.workspace().index.compositions_of(group, doc::kind_of(type)).size() > 1) {
    const bool is_legacy = xrd_ == nullptr || xrd_->scope() == schema::Scope::kLegacyCluster;
    (is_legacy ? machinery_ : machinery_.edit("crossplane"))
        .edit("compositionRef")
        .set("name", doc::name_of(composition.value));
  }
  for (const StepReads& step : steps) {
    for (const Read& read : step.reads) {
      learn_from(read);
      // Code that asks how it was selected expects a selector of its own labels.
      const auto selector = std::find_if(read.path.begin(), read.path.end(),
                                         [](const doc::ReadStep& part) { return part.is("compositionSelector"); });
      if (read.of != GivenField::Of::kXr || selector == read.path.end() || doc::labels_of(composition.value).empty())
        continue;
      (selector - read.path.begin() > 1 ? machinery_.edit("crossplane") : machinery_)
          .edit("compositionSelector")
          .set("matchLabels", doc::labels_of(composition.value));
    }
  }
  if (spec_schema_.is_null()) spec_schema_.set("type", "object");
  // Code may pass on all of a free-form field, which we leave empty.
  doc::for_each_value(spec_schema_, [&](const doc::Path& /*path*/, const Value& node) {
    has_open_fields_ |= node["x-kubernetes-preserve-unknown-fields"].as_bool();
  });
}

void XrMaker::learn_from(const Read& read) {
  const doc::ReadPath& path = read.path;
  if (read.of != GivenField::Of::kXr || path.size() < 2) return;
  if (path[0].is("metadata")) {
    if (path[1].is("namespace") && xrd_ == nullptr) head_.edit("metadata").set("namespace", "example");
    if (path.size() < 3 || !path[2].is_key() || !(path[1].is("labels") || path[1].is("annotations"))) return;
    const std::string& key = path[2].name;
    if (key.starts_with("crossplane.io/") && (xrd_ != nullptr || !key.starts_with("crossplane.io/claim-"))) return;
    const auto hint = hints_.find(key.substr(key.rfind('.') + 1));
    head_.edit("metadata").edit(path[1].name).set(key, hint == hints_.end() ? Value("example") : hint->second);
  } else if (path[0].is("spec") && path[1].is("writeConnectionSecretToRef")) {
    if (xrd_ != nullptr && xrd_->scope() != schema::Scope::kLegacyCluster) return;
    Value& secret = machinery_.edit(path[1].name);
    secret.set("name", "example-connection");
    if (xrd_ == nullptr || xrd_->claim_kind().empty()) secret.set("namespace", "example");
  } else if (path[0].is("spec") && !is_set_by_crossplane(path[1].name)) {
    is_guesswork_ |= widen(spec_schema_, std::span(path).subspan(1), read.by);
  }
}

schema::Violations XrMaker::refusals_of(const Value& xr) const {
  if (xrd_ == nullptr) return {};
  schema::Violations violations = analysis_.check_schema(xr, {.xrd = xrd_}).violations;
  std::erase_if(violations, [](const schema::Violation& violation) { return !schema::is_refusal(violation); });
  return violations;
}

// Each way to change one field at or below `path`, the nearest first.
doc::List XrMaker::edits_at(const Value& xr, const doc::Path& path) const {
  doc::List edits;
  std::vector<doc::Path> places = {path};
  for (std::size_t next = 0; next < places.size() && edits.size() < kMaxMadeUpTries; ++next) {
    const doc::Path place = places[next];
    const Value& schema = schema_at(spec_schema_, place);
    const Value* found = doc::find_at(xr, place);
    if (found == nullptr) continue;
    if (found->is_bool()) edits.push_back(with(xr, place, !found->as_bool()));
    if (found->is_int()) edits.push_back(with(xr, place, found->as_int() + 1));
    for (const Value& allowed : schema["enum"].items()) {
      if (allowed != *found) edits.push_back(with(xr, place, allowed));
    }
    if (!found->items().empty()) places.push_back(joined(place, std::size_t{0}));
    if (!found->is_map()) continue;
    for (const auto& [key, child] : schema["properties"].entries()) {
      if (found->has(key)) {
        places.push_back(joined(place, key));
        continue;
      }
      const Value small = maker_.least(child, key);
      edits.push_back(with(xr, joined(place, key), small));
      if (const Value large = maker_.full(child, key); large != small)
        edits.push_back(with(xr, joined(place, key), large));
    }
  }
  return edits;
}

bool XrMaker::mend(Value& xr) const {
  schema::Violations refusals = refusals_of(xr);
  for (std::size_t tries = 0; !refusals.empty();) {
    doc::Path path = refusals.front().path;
    while (path.size() > 1 && doc::find_at(xr, path) == nullptr) path.pop_back();
    if (path.empty() || path.front().key != "spec") path = {"spec"};
    const std::size_t before = refusals.size();
    for (const Value& edited : edits_at(xr, path)) {
      if (++tries > kMaxMadeUpTries) return false;
      schema::Violations left = refusals_of(edited);
      if (left.size() >= before) continue;
      xr = edited;
      refusals = std::move(left);
      break;
    }
    if (refusals.size() == before) return false;
  }
  return true;
}

std::optional<Value> XrMaker::least() const {
  Value spec = maker_.least(spec_schema_, "spec");
  doc::deep_merge(spec, machinery_);
  Value xr = with(head_, {"spec"}, spec);
  return mend(xr) ? std::optional(xr) : std::nullopt;
}

bool XrMaker::try_with(Filling& filling, const doc::Path& path, const Value& value) const {
  if (++filling.tries > kMaxMadeUpTries) return false;
  Value xr = with(filling.xr, path, value);
  if (!refusals_of(xr).empty() || !filling.is_good(xr)) return false;
  filling.xr = std::move(xr);
  return true;
}

// All at once if that is good, else one field after another.
void XrMaker::fill(Filling& filling, doc::Path path, const Value& schema) const {
  const std::string name = path.back().key;
  const Value* found = doc::find_at(filling.xr, path);
  const bool is_there = found != nullptr;
  if (is_there && !found->is_map() && !found->is_list()) return;
  Value whole = maker_.full(schema, name);
  if (is_there && found->is_map()) doc::deep_merge(whole, *found);
  if (try_with(filling, path, whole)) return;
  if (!is_there && !try_with(filling, path, maker_.least(schema, name))) return;
  if (!doc::find_at(filling.xr, path)->items().empty()) {
    path.emplace_back(std::size_t{0});
    for (const auto& [key, child] : schema["items"]["properties"].entries()) fill(filling, joined(path, key), child);
    return;
  }
  for (const auto& [key, child] : schema["properties"].entries()) fill(filling, joined(path, key), child);
}

Value XrMaker::filled(const Value& base, const Test& is_good) const {
  Filling filling{is_good, base};
  Value spec = maker_.full(spec_schema_, "spec");
  doc::deep_merge(spec, machinery_);
  if (!try_with(filling, {"spec"}, spec)) fill(filling, {"spec"}, spec_schema_);
  return filling.xr;
}

doc::List XrMaker::alternatives_to(const Value& base) const {
  const Value full = filled(base, [](const Value& /*xr*/) { return true; });
  doc::List all = {full};
  for (const Value* from : {&base, &full}) {
    for (Value& edited : edits_at(*from, {"spec"})) {
      if (all.size() < kMaxMadeUpTries && refusals_of(edited).empty()) all.push_back(std::move(edited));
    }
  }
  return all;
}

doc::List XrMaker::other_choices(const Value& full) const {
  doc::List all;
  doc::for_each_value(full, [&](const doc::Path& path, const Value& value) {
    if (path.empty() || path.front().key != "spec") return;
    for (const Value& other :
         value.is_bool() ? doc::List{!value.as_bool()} : schema_at(spec_schema_, path)["enum"].items()) {
      if (other == value || all.size() == kMaxOtherChoices) continue;
      if (Value xr = with(full, path, other); refusals_of(xr).empty()) all.push_back(std::move(xr));
    }
  });
  return all;
}

Value XrMaker::marked(Value xr, const Mark& mark) const {
  stamp(xr, mark.free());
  const Value plain = xr;
  doc::for_each_value(plain, [&](const doc::Path& path, const Value& value) {
    if (path.empty() || path.front().key != "spec" || value.is_map() || value.is_list()) return;
    const Value& schema = schema_at(spec_schema_, path);
    const bool is_given = schema.has("enum") || schema["default"] == value || schema["type"] == "boolean";
    if (!is_given && !schema.has("pattern") && !schema.has("minimum") && !schema.has("maximum")) return;
    Value copy = value;
    stamp(copy, is_given ? mark.given() : mark.constrained());
    doc::set_at(xr, path, std::move(copy));
  });
  return xr;
}

Value XrMaker::varied(const Value& xr) const {
  Value other = with(xr, {"spec"}, ValueMaker(hints_, Variant::kSecond).remade(xr["spec"], spec_schema_, "spec"));
  const Value plain = other;
  doc::for_each_value(plain["metadata"], [&](doc::Path path, const Value& value) {
    path.insert(path.begin(), "metadata");
    if (value == "example" && path.back().key != "namespace") doc::set_at(other, path, "second-longer-sample");
  });
  return other;
}

}  // namespace crosscheck::checks
