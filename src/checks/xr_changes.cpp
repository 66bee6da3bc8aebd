#include "checks/xr_changes.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "checks/repairs/sure_repairs.h"
#include "doc/rename.h"
#include "doc/yaml.h"

namespace crosscheck::checks {

void XrChanges::apply(const doc::Value& set, workspace::Document& xr) {
  if (original_.is_null()) original_ = xr.value;
  for (const doc::Entry& entry : set.entries()) {
    try {
      Change change{entry, doc::parse_path(entry.key), set};
      if (change.path.empty()) throw Error("it names no field");
      if (entry.value.is_null()) {
        remove(change, xr.value);
      } else {
        doc::set_at(xr.value, change.path, entry.value);
      }
      changes_.push_back(std::move(change));
    } catch (const Error& error) {
      Error placed(fmt::format("cannot set `{}`: {}", entry.key, error.what()), entry.value.place(), error.fix);
      placed.repairs = error.repairs;
      throw Error(placed);
    }
  }
}

void XrChanges::remove(const Change& change, doc::Value& xr) const {
  const doc::Path& path = change.path;
  doc::Path holder(path.begin(), path.end() - 1);
  if (const doc::Value* found = doc::find_at(xr, holder); found != nullptr && found->has(path.back().key)) {
    doc::Value parent = *found;
    parent.erase(path.back().key);
    return doc::set_at(xr, holder, std::move(parent));
  }
  while (doc::find_at(xr, holder) == nullptr) holder.pop_back();
  Error error("the XR has no such field to remove", {},
              did_you_mean(path[holder.size()].key, doc::find_at(xr, holder)->keys()));
  error.repairs = respellings(change, holder.size(), doc::name_offered_by(error.fix), false);
  throw Error(error);
}

// Only the one name is replaced, so that `--fix` can tell whether it is written anywhere else.
std::vector<Repair> XrChanges::respellings(const Change& change, std::size_t segment, std::string_view name,
                                           bool is_safe) const {
  const std::string& key = change.entry.key;
  const std::string& former = change.path[segment].key;
  const Origin slot = change.entry.value.slot();
  if (!slot || name.empty() || !doc::is_as_plain(name, "-")) return {};
  std::size_t at = 0;
  for (std::size_t i = 0; i < segment && at != std::string::npos; ++i) {
    at = key.find(change.path[i].key, at);
    if (at != std::string::npos) at += change.path[i].key.size();
  }
  at = key.find(former, at);
  // It may stand in quotes.
  const std::size_t start = analysis_.sources().text(slot.file).substr(slot.offset, key.size() + 1).find(key);
  if (at == std::string::npos || start == std::string_view::npos ||
      change.set.has(std::string(key).replace(at, former.size(), name)))
    return {};
  return {doc::renaming({slot.file, slot.offset + static_cast<std::uint32_t>(start + at)}, former, name, is_safe)};
}

void XrChanges::offer_respelling(const Change& change, std::size_t segment, const workspace::Document& xr,
                                 report::Finding& finding) const {
  const schema::Definition* definition = analysis_.definition_of(xr.value, analysis_.xrd_of(xr.value, xr.path));
  if (definition == nullptr) return;
  const std::string& word = change.path[segment].key;
  const std::vector<std::string> names =
      fields_at(*definition, {change.path.begin(), change.path.begin() + static_cast<std::ptrdiff_t>(segment)});
  finding.repairs = respellings(change, segment, doc::name_offered_by(finding.fix), doc::is_sure_slip(word, names));
  for (Repair& other : respellings(change, segment, doc::rival_name(word, names), false))
    finding.repairs.push_back(std::move(other));
}

void XrChanges::blame(report::Findings& findings, const workspace::Document& xr) const {
  if (changes_.empty() || findings.empty()) return;
  const report::Findings known =
      analysis_.check_schema(original_, {.xrd = analysis_.xrd_of(original_, xr.path)}).findings;
  for (report::Finding& finding : findings) {
    const auto is_same = [&](const report::Finding& other) { return other.message == finding.message; };
    if (std::any_of(known.begin(), known.end(), is_same)) continue;
    // The last change at or below the field; a rule of a map may be broken by any of its fields.
    for (auto change = changes_.rbegin(); change != changes_.rend(); ++change) {
      doc::Path above = change->path;
      while (!above.empty() && doc::to_string(above) != finding.path) above.pop_back();
      if (above.empty() && !finding.path.empty()) continue;
      if (finding.is(schema::kUnknownFieldRule) && !above.empty())
        offer_respelling(*change, above.size() - 1, xr, finding);
      finding.origin = change->entry.value.place();
      if (change->entry.value.is_null() || above.size() < change->path.size()) finding.value_origin = {};
      if (change->entry.value.is_null() && above.size() == change->path.size())
        finding.fix = "`null` removes the field, so give it a value";
      break;
    }
  }
}

doc::Value parse_assignments(const std::vector<std::string>& assignments, Sources& sources) {
  doc::Value set = doc::Value::map();
  for (const std::string& text : assignments) {
    // A key in brackets may have an `=` of its own.
    std::size_t equals = text.find_first_of("=[");
    while (equals != std::string::npos && text[equals] == '[')
      equals = text.find_first_of("=[", text.find(']', equals));
    if (equals == std::string::npos || equals == 0)
      throw Error("--set takes PATH=VALUE", {}, "for example, --set spec.size=large");
    // As a line of a test's `set`, so that reports quote it and mask it in the same way.
    const std::string path = text.substr(0, equals);
    const std::string written = equals + 1 == text.size() ? "''" : text.substr(equals + 1);
    const FileId file = sources.add("--set " + path, fmt::format("{}: {}", path, written));
    doc::List documents =
        doc::parse_yaml(written, file, {.keep_empty_documents = true}, static_cast<std::uint32_t>(path.size() + 2));
    if (documents.size() != 1) throw Error("--set takes one YAML value", {file, 0}, "put a text in quotes");
    documents.front().set_slot({file, 0});
    set.set(path, std::move(documents.front()));
  }
  return set;
}

}  // namespace crosscheck::checks
