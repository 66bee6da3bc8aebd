#include "assist/readers.h"

#include <algorithm>

#include "checks/reads/step_reads.h"

namespace crosscheck::assist {
namespace {

bool is_same_field(const Field& a, const Field& b) {
  if (!a.origin() || !b.origin()) return !a.owner.empty() && a.owner == b.owner && a.path == b.path;
  // A quoted key's origin is its quote, or the byte after it.
  return a.origin().file == b.origin().file && a.origin().offset <= b.origin().offset + 1 &&
         b.origin().offset <= a.origin().offset + 1;
}

class UseFinder {
 public:
  UseFinder(const analysis::Analysis& analysis, const Fields& wanted) : analysis_(analysis), wanted_(wanted) {}

  std::vector<Place> find() && {
    const checks::ReadIndex index(analysis_);
    for (const workspace::Document& composition : analysis_.workspace().compositions) {
      FieldFinder finder(analysis_, composition.path);
      try {
        for (const checks::StepReads& step : index.of(composition)) {
          for (const checks::Read& read : step.reads) add_path(finder, composition, read);
          for (const checks::PatchTarget& target : step.targets) add_path(finder, composition, target);
        }
        for (const doc::Value& step : workspace::pipeline_of(composition.value)) {
          for (const doc::Value& resource : step["input"]["resources"].items()) add_keys(finder, resource["base"]);
        }
      } catch (const Error&) {
        continue;  // Code that cannot be loaded hides no other code's uses.
      }
    }
    for (const workspace::Document& example : analysis_.workspace().examples) {
      FieldFinder finder(analysis_, example.path);
      add_keys(finder, example.value);
    }
    return std::move(places_);
  }

 private:
  bool has_name(std::string_view name) const {
    return !name.empty() &&
           std::any_of(wanted_.begin(), wanted_.end(), [&](const Field& field) { return field.name == name; });
  }

  bool is_wanted(const Fields& fields) const {
    return std::find_first_of(fields.begin(), fields.end(), wanted_.begin(), wanted_.end(), is_same_field) !=
           fields.end();
  }

  void add_path(FieldFinder& finder, const workspace::Document& composition, const checks::GivenField& field) {
    const std::span<const doc::ReadStep> path(field.path);
    for (std::size_t i = 0; i < path.size(); ++i) {
      if (!has_name(path[i].name) || !is_wanted(finder.part(finder.given(field, composition), path.first(i + 1))))
        continue;
      // All the steps of a patch's path have the origin of its text.
      Origin origin = path[i].origin;
      for (const doc::ReadStep& before : path.first(i)) {
        if (before.origin != path[i].origin || !origin) continue;
        const std::size_t found = analysis_.sources().text(origin.file).find(before.name, origin.offset);
        if (found != std::string_view::npos) origin.offset = static_cast<std::uint32_t>(found + before.name.size());
      }
      add_place(places_, analysis_.sources(), origin, path[i].name);
    }
  }

  void add_keys(FieldFinder& finder, const doc::Value& object) {
    doc::for_each_value(object, [&](const doc::Path& path, const doc::Value& value) {
      if (path.empty() || !has_name(path.back().key)) return;
      Fields fields = finder.object(object);
      for (const doc::PathSegment& segment : path)
        fields = finder.part(fields, segment.index ? any_step() : key_step(segment.key));
      if (is_wanted(fields)) add_place(places_, analysis_.sources(), value.slot(), path.back().key);
    });
  }

  const analysis::Analysis& analysis_;
  const Fields& wanted_;
  std::vector<Place> places_;
};

}  // namespace

std::vector<Place> uses_of_fields(const analysis::Analysis& analysis, const Fields& fields) {
  return fields.empty() ? std::vector<Place>() : UseFinder(analysis, fields).find();
}

}  // namespace crosscheck::assist
