#include "checks/testing/matching.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "checks/testing/slips.h"
#include "compose/objects/metadata.h"
#include "doc/json.h"
#include "doc/object.h"
#include "secrets/mask.h"
#include "secrets/secret_text.h"

namespace crosscheck::checks {
namespace {

using doc::Value;

constexpr std::size_t kMostMismatchesShown = 3;

class Comparer {
 public:
  explicit Comparer(Lists lists) : lists_(lists) {}

  std::vector<Mismatch> run(const Value& expected, const Value& actual, doc::Path path = {}) && {
    path_ = std::move(path);
    compare(expected, actual);
    return std::move(found_);
  }

 private:
  void add(const Value& expected, const Value& actual, bool is_missing = false) {
    found_.push_back({path_, &expected, &actual, is_missing});
  }

  void compare(const Value& expected, const Value& actual) {
    if (expected.is_map() && actual.is_map()) {
      for (const auto& [key, wanted] : expected.entries()) {
        path_.emplace_back(key);
        if (!actual[key].is_null()) {
          compare(wanted, actual[key]);
        } else if (!wanted.is_null()) {
          add(wanted, actual, true);
        }
        path_.pop_back();
      }
    } else if (!expected.is_list() || !actual.is_list()) {
      if (expected != actual) add(expected, actual);
    } else if (lists_ == Lists::kContain && !expected.empty()) {
      compare_as_sets(expected, actual);
    } else if (expected.size() != actual.size()) {
      add(expected, actual);
    } else {
      for (std::size_t i = 0; i < expected.size(); ++i) {
        path_.emplace_back(i);
        compare(expected.at(i), actual.at(i));
        path_.pop_back();
      }
    }
  }

  /// A search for an augmenting path: an item that two expectations fit goes to the one that has no other.
  struct Pairing {
    std::vector<std::vector<std::size_t>> fitting;
    std::vector<std::optional<std::size_t>> holder;
    std::set<std::size_t> visited;

    bool place(std::size_t wanted) {
      return std::any_of(fitting[wanted].begin(), fitting[wanted].end(), [&](std::size_t item) {
        const std::optional<std::size_t> other = holder[item];
        if (!visited.insert(item).second || (other && !place(*other))) return false;
        holder[item] = wanted;
        return true;
      });
    }
  };

  void compare_as_sets(const Value& expected, const Value& actual) {
    Pairing pairing{.holder = std::vector<std::optional<std::size_t>>(actual.size())};
    for (const Value& wanted : expected.items()) {
      std::vector<std::size_t>& fitting = pairing.fitting.emplace_back();
      for (std::size_t i = 0; i < actual.size(); ++i) {
        if (Comparer(lists_).run(wanted, actual.at(i)).empty()) fitting.push_back(i);
      }
      pairing.visited.clear();
      if (pairing.place(pairing.fitting.size() - 1)) continue;
      std::vector<Mismatch> least;
      for (std::size_t i = 0; wanted.is_map() && i < actual.size(); ++i) {
        doc::Path path = path_;
        path.emplace_back(i);
        std::vector<Mismatch> differences = Comparer(lists_).run(wanted, actual.at(i), path);
        if (!pairing.holder[i] && (least.empty() || differences.size() < least.size())) least = std::move(differences);
      }
      if (least.empty()) return add(expected, actual);
      found_.insert(found_.end(), least.begin(), least.end());
    }
  }

  Lists lists_;
  doc::Path path_;
  std::vector<Mismatch> found_;
};

std::string shortened(std::string text) {
  constexpr std::size_t kLongest = 120;
  if (text.size() <= kLongest) return text;
  std::size_t end = kLongest;
  while ((static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) --end;
  return text.substr(0, end) + "...";
}

// The same field of the same object is as secret in the test as in the render.
std::string shown_as_expected(const Value& object, const Mismatch& mismatch) {
  Value copy = object;
  doc::set_at(copy, mismatch.path, *mismatch.expected);
  return shortened(doc::to_json(secrets::Mask({&copy}).apply(*doc::find_at(copy, mismatch.path))));
}

const Value& composition_key_of(const Value& object) {
  return doc::annotations_of(object)[compose::kResourceNameAnnotation];
}

// Whether the test names an object, by its name or its key, and the nearest one has neither.
bool is_another_object(const Value& expected, const Value& object) {
  const std::string& name = doc::name_of(expected);
  const std::string& key = composition_key_of(expected).str();
  return !(name.empty() && key.empty()) && (name.empty() || name != doc::name_of(object)) &&
         (key.empty() || key != composition_key_of(object).str());
}

void report_missing_name(TestResult& test, const Value& expected, const doc::List& objects) {
  const bool is_by_key = doc::name_of(expected).empty();
  const auto name_in = [&](const Value& object) -> const Value& {
    return is_by_key ? composition_key_of(object) : object["metadata"]["name"];
  };
  const std::string& kind = doc::kind_of(expected);
  const std::string& name = name_in(expected).str();
  report::Finding& finding = test.fail(fmt::format("no {} {} `{}` is composed", kind.empty() ? "resource" : kind,
                                                   is_by_key ? "with the key" : "named", name),
                                       name_in(expected).place());
  for (const Value& object : objects) {
    if (!kind.empty() && doc::kind_of(object) != kind) continue;
    const Value& other = name_in(object);
    if (seems_slip_of(name, other.str())) finding.fix = fmt::format("did you mean `{}`?", other.str());
    if (const Origin place = other.place() ? other.place() : object["kind"].place())
      finding.related.push_back({place, fmt::format("there is {}", label_of(object))});
  }
  test.suggest_why(finding, kind.empty() ? name : subject_of(expected));
}

// The field beside a missing one that has nearly its name, or null.
const doc::Entry* misspelt_twin(const Mismatch& mismatch) {
  if (!mismatch.is_missing) return nullptr;
  for (const doc::Entry& entry : mismatch.actual->entries()) {
    if (seems_slip_of(mismatch.path.back().key, entry.key)) return &entry;
  }
  return nullptr;
}

}  // namespace

std::vector<Mismatch> mismatches(const Value& expected, const Value& actual, Lists lists) {
  return Comparer(lists).run(expected, actual);
}

bool is_of_identity(const Mismatch& mismatch) {
  const doc::Path& path = mismatch.path;
  return path.size() >= 2 && path[0].key == "metadata" &&
         (path[1].key == "name" || path.back().key.ends_with("composition-resource-name"));
}

// An object that has another name is another object, however alike they are.
std::size_t distance_of(const std::vector<Mismatch>& found) {
  constexpr std::size_t kWeightOfIdentity = 1000;
  std::size_t distance = 0;
  for (const Mismatch& mismatch : found) distance += is_of_identity(mismatch) ? kWeightOfIdentity : 1;
  return distance;
}

Nearest nearest_to(const Value& expected, const doc::List& objects, Lists lists) {
  Nearest nearest;
  for (const Value& object : objects) {
    if (expected.has("kind") && expected["kind"] != object["kind"]) continue;
    std::vector<Mismatch> found = mismatches(expected, object, lists);
    if (nearest.object == nullptr || distance_of(found) < distance_of(nearest.mismatches))
      nearest = {&object, std::move(found)};
    if (nearest.fits()) break;
  }
  return nearest;
}

std::string label_of(const Value& object) {
  const std::string& key = composition_key_of(object).str();
  const bool is_generated =
      doc::name_of(object).empty() || (object["metadata"].has("generateName") &&
                                       doc::name_of(object).starts_with(object["metadata"]["generateName"].str()));
  return is_generated && !key.empty() ? fmt::format("{} `{}`", doc::kind_of(object), key)
                                      : report::ObjectRef::of(object).label();
}

std::string subject_of(const Value& object) {
  const std::string& key = composition_key_of(object).str();
  const std::string& name = key.empty() ? doc::name_of(object) : key;
  return name.empty() ? doc::kind_of(object) : fmt::format("{}/{}", doc::kind_of(object), name);
}

void report_mismatch(TestResult& test, const Value& object, const Mismatch& mismatch) {
  const Value& actual = *mismatch.actual;
  const std::string found =
      mismatch.is_missing ? "not set" : shortened(doc::to_json(secrets::Mask({&object}).apply(actual)));
  const std::string wanted = mismatch.expected->is_null() ? "unset" : shown_as_expected(object, mismatch);
  report::Finding& finding = test.fail(
      fmt::format("`{}` of {} is {}, but should be {}", doc::to_string(mismatch.path), label_of(object), found, wanted),
      mismatch.expected->place());
  finding.object = report::ObjectRef::of(object);
  finding.path = doc::to_string(mismatch.path);
  finding.sensitive = has_substring(wanted, secrets::kRedacted);
  if (const doc::Entry* twin = misspelt_twin(mismatch)) {
    finding.fix = fmt::format("it has `{}` instead, so correct the test or the composition", twin->key);
    finding.related.push_back({twin->value.place(), fmt::format("`{}` is set here", twin->key)});
  } else if (actual.place()) {
    finding.related.push_back({actual.place(), mismatch.is_missing ? "it would belong here" : "it is set here"});
  }
  const bool has_own_source = !actual.is_map() && actual.origin() && actual.origin() != actual.place();
  if (has_own_source) finding.related.push_back({actual.origin(), "the value comes from here"});
  test.suggest_why(finding, subject_of(object), finding.path);
}

void report_nearest(TestResult& test, const Value& expected, const Nearest& nearest, const doc::List& objects) {
  if (nearest.object != nullptr) {
    if (is_another_object(expected, *nearest.object)) return report_missing_name(test, expected, objects);
    for (std::size_t i = 0; i < std::min(nearest.mismatches.size(), kMostMismatchesShown); ++i)
      report_mismatch(test, *nearest.object, nearest.mismatches[i]);
    return;
  }
  std::set<std::string> distinct;
  for (const Value& object : objects) distinct.insert(doc::kind_of(object));
  const std::vector<std::string> kinds(distinct.begin(), distinct.end());
  const std::string wanted = doc::kind_of(expected).empty() ? "resource" : label_of(expected);
  report::Finding& finding = test.fail(fmt::format("no {} is composed", wanted), expected.place());
  finding.fix = did_you_mean(doc::kind_of(expected), kinds);
  if (finding.fix.empty()) {
    if (!kinds.empty()) finding.fix = fmt::format("there are only {}", join(kinds, ", "));
    test.suggest_why(finding, doc::kind_of(expected).empty() ? "" : subject_of(expected));
  }
  const std::optional<std::string> meant = closest_match(doc::kind_of(expected), kinds);
  for (const Value& object : objects) {
    if (meant && finding.related.empty() && doc::kind_of(object) == *meant)
      finding.related.push_back({object["kind"].place(), "the nearest kind is set here"});
  }
}

}  // namespace crosscheck::checks
