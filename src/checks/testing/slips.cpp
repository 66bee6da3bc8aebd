#include "checks/testing/slips.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "base/text.h"
#include "checks/testing/matching.h"
#include "doc/json.h"
#include "doc/object.h"
#include "doc/rename.h"
#include "schema/builtin/table.h"
#include "workspace/near_misses.h"

namespace crosscheck::checks {
namespace {

using doc::Value;

const report::Rule kDoubtfulNameRule(
    {.id = "test/doubtful-name",
     .criterion = report::CriterionId::kTests,
     .meaning = "A test expects something to be absent under a name that seems misspelt, so it may never fail.",
     .fix = "Correct the name, or waive the warning if it is meant."});

const std::set<std::string_view>& builtin_kind_names() {
  static const auto kinds = [] {
    std::set<std::string_view> all;
    for (const std::string_view key : schema::table_keys("kind:")) all.insert(key.substr(key.find(':') + 1));
    return all;
  }();
  return kinds;
}

bool lists_every_field(const schema::Node* node) {
  return node != nullptr && !node->properties.empty() && !node->preserve_unknown && !node->embedded_resource &&
         node->general == nullptr && node->all_of.empty() &&
         (node->additional == nullptr || node->additional->forbidden);
}

bool holds_null(const Value& value) {
  return value.is_null() || std::any_of(value.items().begin(), value.items().end(), holds_null) ||
         std::any_of(value.entries().begin(), value.entries().end(),
                     [](const doc::Entry& entry) { return holds_null(entry.value); });
}

bool is_slip_of_value(const Mismatch& mismatch) {
  const Value& written = *mismatch.expected;
  if (mismatch.is_missing || !mismatch.actual->is_string()) return false;
  return written.is_string() ? seems_slip_of(written.str(), mismatch.actual->str())
                             : doc::to_json(written) == mismatch.actual->str();
}

// A name with a letter more or less may be another, as `sage` is beside `stage`.
bool is_sure_slip_of_name(const Mismatch& mismatch) {
  return is_of_identity(mismatch) && mismatch.expected->size() == mismatch.actual->size() &&
         doc::is_sure_slip(mismatch.expected->str(), {mismatch.actual->str()});
}

std::string offer_of(std::string_view name) { return fmt::format("did you mean `{}`?", name); }

}  // namespace

bool seems_slip_of(std::string_view written, std::string_view meant) {
  constexpr std::ptrdiff_t kShortestWord = 5;
  if (written == meant) return false;
  if (equal_ignoring_case(written, meant)) return true;
  if (!workspace::is_one_slip_from(written, meant)) return false;
  const auto [wrong, right] = std::mismatch(written.begin(), written.end(), meant.begin(), meant.end());
  const auto is_digit = [](unsigned char c) { return std::isdigit(c) != 0; };
  const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0; };
  if ((wrong != written.end() && is_digit(*wrong)) || (right != meant.end() && is_digit(*right))) return false;
  const auto start = std::find_if_not(std::make_reverse_iterator(right), meant.rend(), is_letter).base();
  return std::find_if_not(right, meant.end(), is_letter) - start >= kShortestWord;
}

// Short kinds that differ by a letter are often both real, as Role and Rule are, and so are Endpoint and Endpoints.
void SlipFinder::check_kind(std::string_view kind, Origin place, const doc::List& objects) const {
  constexpr std::size_t kShortestTelling = 8;
  const auto& custom = analysis_.catalog().custom_kinds();
  if (kind.empty() || builtin_kind_names().contains(kind) ||
      std::any_of(objects.begin(), objects.end(), [&](const Value& one) { return doc::kind_of(one) == kind; }) ||
      std::any_of(custom.begin(), custom.end(), [&](const auto& one) { return one.second == kind; }))
    return;
  const auto message = [&] { return fmt::format("the kind `{}` seems misspelt", kind); };
  for (const Value& object : objects) {
    const std::string& meant = doc::kind_of(object);
    const bool is_telling =
        kind.size() >= kShortestTelling || std::is_permutation(kind.begin(), kind.end(), meant.begin(), meant.end());
    if ((is_telling && workspace::is_one_slip_from(kind, meant)) || equal_ignoring_case(kind, meant))
      throw Error(message(), place, offer_of(meant));
  }
  for (const Value& object : objects) {
    if (seems_slip_of(kind, doc::kind_of(object))) return doubt(message(), place, offer_of(doc::kind_of(object)));
  }
  const auto is_meant = [&](std::string_view known) { return seems_slip_of(kind, known) && !known.starts_with(kind); };
  for (const std::string_view known : builtin_kind_names()) {
    if (is_meant(known)) return doubt(message(), place, offer_of(known));
  }
  for (const auto& [group, known] : custom) {
    if (is_meant(known)) return doubt(message(), place, offer_of(known));
  }
}

void SlipFinder::check_absent(const Value& expected, const doc::List& objects) const {
  check_kind(doc::kind_of(expected), expected.place(), objects);
  for (const auto& [key, value] : expected.entries()) {
    for (const std::string_view meant : {"apiVersion", "kind", "metadata"}) {
      if (key != meant && (equal_ignoring_case(key, meant) || workspace::is_one_slip_from(key, meant)))
        throw Error(fmt::format("the field `{}` seems misspelt", key), value.place(), offer_of(meant));
    }
  }
  for (const Slip& slip : field_slips(expected, objects))
    doubt(slip.message, slip.written.place(), slip.fix, slip.is_sure);
  for (const Value* object : objects_like(expected, objects)) {
    const std::vector<Mismatch> found = mismatches(expected, *object, Lists::kContain);
    if (found.empty() || !std::all_of(found.begin(), found.end(), is_slip_of_value)) continue;
    // The value may be a secret, so it is pointed at and not quoted.
    doubt(fmt::format("{} is composed, and its `{}` is nearly this", label_of(*object), doc::to_string(found[0].path)),
          found[0].expected->place(), "check the spelling and the quotes",
          std::all_of(found.begin(), found.end(), is_sure_slip_of_name));
    test_.outcome.findings.back().related.push_back({found[0].actual->place(), "it is set here"});
    test_.outcome.findings.back().sensitive = found[0].path[0].key != "metadata";
    return;
  }
}

void SlipFinder::check_nulls(Value expected, const Value& object) const {
  if (!holds_null(expected)) return;
  expected.set("kind", object["kind"]);
  for (const Slip& slip : field_slips(expected, {object})) {
    if (slip.written.is_null()) doubt(slip.message, slip.written.place(), slip.fix, slip.is_sure);
  }
}

bool SlipFinder::fail_unknown_fields(const Value& expected, const doc::List& objects) const {
  bool has_failed = false;
  for (const Slip& slip : field_slips(expected, objects)) {
    if (!slip.is_by_schema || slip.written.is_null()) continue;
    test_.fail(slip.message, slip.written.place()).fix = slip.fix;
    has_failed = true;
  }
  return has_failed;
}

SlipFinder::Values SlipFinder::objects_like(const Value& expected, const doc::List& objects) {
  Values like;
  for (const Value& object : objects) {
    if ((!expected.has("kind") || expected["kind"] == object["kind"]) &&
        (!expected.has("apiVersion") || expected["apiVersion"] == object["apiVersion"]))
      like.push_back(&object);
  }
  return like;
}

// Null unless the description can mean only one type.
const schema::Node* SlipFinder::schema_of(const Value& expected, const Values& like) const {
  const Value& type = like.empty() ? expected : *like.front();
  const auto is_other = [&](const Value* object) {
    return (*object)["kind"] != type["kind"] || (*object)["apiVersion"] != type["apiVersion"];
  };
  // A kind that nothing composes may be a provider's, and have the name of a built-in one.
  if (doc::api_version_of(type).empty() || doc::kind_of(expected).empty() ||
      std::any_of(like.begin(), like.end(), is_other))
    return nullptr;
  const schema::Definition* definition = analysis_.definition_of(type, analysis_.xrd_of(type, near_));
  return definition == nullptr ? nullptr : definition->schema_at();
}

std::vector<SlipFinder::Slip> SlipFinder::field_slips(const Value& expected, const doc::List& objects) const {
  const Values like = objects_like(expected, objects);
  Value body = expected;
  for (const char* key : {"apiVersion", "kind", "metadata"}) body.erase(key);
  std::vector<Slip> slips;
  // Every kind has the metadata of a ConfigMap. Any other schema may have to be fetched.
  if (expected.has("metadata")) {
    Values metadata;
    metadata.reserve(like.size());
    for (const Value* object : like) metadata.push_back(&(*object)["metadata"]);
    const schema::Definition* any_kind = analysis_.catalog().definition_of("v1", "ConfigMap");
    find_slips(expected["metadata"],
               any_kind == nullptr ? nullptr : any_kind->schema_at({doc::PathSegment("metadata")}), metadata,
               "metadata", slips);
  }
  if (!body.empty()) find_slips(body, schema_of(expected, like), like, "", slips);
  return slips;
}

void SlipFinder::find_slips(const Value& written, const schema::Node* node, const Values& actual,
                            const std::string& path, std::vector<Slip>& slips) {
  for (std::size_t i = 0; i < written.items().size(); ++i) {
    Values items;
    for (const Value* list : actual) {
      for (const Value& item : list->items()) items.push_back(&item);
    }
    find_slips(written.at(i), node == nullptr ? nullptr : node->items, items, doc::child_path(path, i), slips);
  }
  for (const doc::Entry& entry : written.entries()) {
    const std::string field = doc::child_path(path, entry.key);
    Values children;
    std::string like_it;
    for (const Value* map : actual) {
      if (map->has(entry.key)) children.push_back(&(*map)[entry.key]);
      for (const doc::Entry& other : map->entries()) {
        if (!written.has(other.key) && seems_slip_of(entry.key, other.key)) like_it = other.key;
      }
    }
    const bool is_known = !children.empty() || (node != nullptr && node->property(entry.key) != nullptr);
    if (!is_known && lists_every_field(node)) {
      const std::vector<std::string> names = node->property_names();
      slips.push_back({entry.value, fmt::format("the schema has no field `{}`, so it is never set", field),
                       did_you_mean(entry.key, names), true,
                       doc::is_sure_slip(entry.key, {closest_match(entry.key, names).value_or("")})});
    } else if (!is_known && !like_it.empty()) {
      slips.push_back({entry.value, fmt::format("the field `{}` seems misspelt", field), offer_of(like_it)});
    } else {
      find_slips(entry.value, node == nullptr ? nullptr : node->child(entry.key), children, field, slips);
    }
  }
}

void SlipFinder::doubt(const std::string& message, Origin place, std::string fix, bool is_sure) const {
  report::Finding& finding = test_.fail(message, place);
  finding.rules = {kDoubtfulNameRule};
  if (!is_sure) finding.severity = report::Severity::kWarning;
  finding.fix = std::move(fix);
}

}  // namespace crosscheck::checks
