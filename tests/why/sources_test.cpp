// Holds `why` to its word on whole repositories: those of examples/, or the one that CROSSCHECK_TEST_WHY names.

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <random>

#include "base/files.h"
#include "checks/one_example.h"
#include "support/check.h"
#include "support/program.h"
#include "why/chain.h"
#include "why/why.h"

namespace crosscheck::test {
namespace {

struct Edit {
  fs::path file;
  std::size_t offset = 0;
  std::size_t length = 0;
  std::string text;
};

struct ExplainedLeaf {
  std::size_t target = 0;
  /// Among the objects of that target's render.
  std::size_t object = 0;
  std::string name;
  std::string field;
  doc::Value value;
  /// The entry of the XR's `resourceRefs` that it is in, if any.
  doc::Value reference;
  /// Ways to change the sources that `why` names.
  std::vector<Edit> edits;
};

void add_objects(const analysis::RenderTree& tree, doc::List& objects) {
  if (!tree.has_rendered()) return;
  objects.push_back(tree.life.settled().xr);
  for (const compose::ComposedResource& resource : tree.life.settled().resources) objects.push_back(resource.object);
  for (const analysis::RenderTree& inner : tree.nested) add_objects(inner, objects);
}

/// That list is sorted, so a change to one entry may put another in its place.
doc::Value reference_around(const doc::Value& object, const doc::Path& path) {
  const bool is_listed = path.size() > 2 && path[path.size() - 3].key == "resourceRefs";
  return is_listed ? *doc::find_at(object, {path.begin(), path.end() - 1}) : doc::Value();
}

void add_ends(const why::Hop& hop, std::vector<const why::Hop*>& ends) {
  if (hop.from.empty() && !hop.is_repeat) ends.push_back(&hop);
  for (const why::Hop& source : hop.from) add_ends(source, ends);
}

bool is_written(const why::Hop& hop) {
  return hop.kind == "literal" || hop.kind == "xr" || hop.kind == "default" || hop.kind == "environment" ||
         hop.kind == "required";
}

/// Finds the source's value where the hop says that it is, and gives other values for it.
std::vector<Edit> edits_of(const why::Hop& end, const std::vector<const why::Hop*>& ends, const Sources& sources) {
  const doc::Value& value = end.value.value;
  if (!is_written(end) || value.is_null() || value.is_map() || value.is_list() || end.is_secret) return {};
  const Origin place = sources.outermost(end.place);
  const std::string_view rest = sources.text(place.file).substr(place.offset);
  const auto edit = [&](std::size_t at, std::size_t length, std::string text) {
    return Edit{sources.path(place.file), place.offset + at, length, std::move(text)};
  };
  if (value.is_bool()) {
    const bool is_kcl = rest.starts_with('T') || rest.starts_with('F');
    return {
        edit(0, value.as_bool() ? 4 : 5, value.as_bool() ? (is_kcl ? "False" : "false") : (is_kcl ? "True" : "true"))};
  }
  const std::string text = doc::to_text(value);
  const std::string first_line = text.substr(0, text.find_first_of("\n\"'\\"));
  const std::size_t at =
      text.empty() ? 1 : rest.find(first_line, rest.starts_with('|') || rest.starts_with('>') ? rest.find('\n') : 0);
  if (at == std::string_view::npos) return {};
  if (value.is_number())
    return {edit(at, text.size(), std::to_string(value.as_int() + 1)), edit(at, text.size(), "0"),
            edit(at, text.size(), "1")};
  std::vector<Edit> edits = {edit(at + first_line.size(), 0, "0"), edit(at, 0, "x")};
  // A comparison turns only if one side becomes the other.
  for (const why::Hop* other : ends) {
    if (other != &end && other->value.value.is_string())
      edits.push_back(edit(at, first_line.size(), other->value.value.str()));
  }
  return edits;
}

class Audit {
 public:
  explicit Audit(const fs::path& original) {
    fs::copy(original, copy_.path(), fs::copy_options::recursive | fs::copy_options::copy_symlinks);
    Sources sources;
    const analysis::Analysis analysis(sources, {copy_.path()}, {.offline = true});
    const std::vector<workspace::Target> targets = workspace::narrow(analysis.workspace(), {copy_.path()}).targets;
    target_count_ = targets.size();
    for (std::size_t i = 0; i < targets.size(); ++i) {
      const analysis::RenderTree tree = checks::render_example(analysis, targets[i]);
      if (tree.has_rendered()) explain(analysis, tree, i);
    }
  }

  /// Changes the sources of some leaves, one at a time, and renders again.
  void disturb(std::size_t count, unsigned seed) {
    std::shuffle(leaves_.begin(), leaves_.end(), std::mt19937(seed));
    for (std::size_t i = 0; i < std::min(count, leaves_.size()); ++i) {
      const ExplainedLeaf& leaf = leaves_[i];
      std::string outcome = "lost";
      for (const Edit& edit : leaf.edits) {
        const std::optional<doc::Value> value = value_after(edit, leaf);
        if (value) outcome = *value == leaf.value ? "same" : "changed";
        if (outcome == "changed") break;
      }
      ++counts[outcome];
      CHECK_MESSAGE(outcome != "same", (leaf.name + " " + leaf.field));
    }
  }

  /// `leaves`; of those, how many have `written` sources or only `other` ones; and of the sample, how many `changed`,
  /// stayed the `same`, or were `lost` with their resource or their render.
  std::map<std::string, std::size_t> counts;

 private:
  void explain(const analysis::Analysis& analysis, const analysis::RenderTree& tree, std::size_t target) {
    doc::List objects;
    add_objects(tree, objects);
    const std::vector<why::Answer> answers = why::answer(why::Replay(analysis, tree), {"*", "."});
    auto answer = answers.begin();
    for (std::size_t i = 0; i < objects.size(); ++i) {
      doc::for_each_value(objects[i], [&](const doc::Path& path, const doc::Value& value) {
        if (!value.empty()) return;
        REQUIRE(answer != answers.end());
        REQUIRE(answer->field == doc::to_string(path));
        note({target, i, answer->subject, answer->field, value, reference_around(objects[i], path)},
             answer->reasons.at(0).hops.at(0), analysis.sources());
        ++answer;
      });
    }
    sizes_[target] = objects.size();
  }

  void note(ExplainedLeaf leaf, const why::Hop& hop, const Sources& sources) {
    ++counts["leaves"];
    CHECK_MESSAGE(why::is_accounted_for(hop), (leaf.name + " " + leaf.field));
    std::vector<const why::Hop*> ends;
    add_ends(hop, ends);
    for (const why::Hop* end : ends) {
      const Origin place = sources.outermost(end->place);
      CHECK_MESSAGE((place && fs::is_regular_file(sources.path(place.file))), (leaf.name + " " + leaf.field));
      for (Edit& edit : edits_of(*end, ends, sources)) leaf.edits.push_back(std::move(edit));
    }
    const bool has_written =
        std::any_of(ends.begin(), ends.end(), [](const why::Hop* end) { return is_written(*end); });
    ++counts[has_written ? "written" : "other: " + (ends.empty() ? "none" : ends.front()->kind)];
    if (!leaf.edits.empty()) leaves_.push_back(std::move(leaf));
  }

  std::optional<doc::Value> value_after(const Edit& edit, const ExplainedLeaf& leaf) const {
    const std::string original = read_file(edit.file);
    const fs::path file = edit.file.lexically_relative(copy_.path());
    copy_.write(file, std::string(original).replace(edit.offset, edit.length, edit.text));
    doc::List objects;
    Sources sources;
    const analysis::Analysis analysis(sources, {copy_.path()}, {.offline = true});
    const std::vector<workspace::Target> targets = workspace::narrow(analysis.workspace(), {copy_.path()}).targets;
    if (targets.size() == target_count_ && targets[leaf.target].composition != nullptr)
      add_objects(checks::render_example(analysis, targets[leaf.target]), objects);
    copy_.write(file, original);
    if (objects.size() != sizes_.at(leaf.target)) return std::nullopt;
    const doc::Value& object = objects[leaf.object];
    const bool is_same_object = leaf.field == "kind" || leaf.name.starts_with(object["kind"].str() + "/");
    const doc::Value* value = is_same_object ? doc::find_at(object, doc::parse_path(leaf.field)) : nullptr;
    if (value == nullptr) return std::nullopt;
    const bool has_moved =
        *value == leaf.value && reference_around(object, doc::parse_path(leaf.field)) != leaf.reference;
    return has_moved ? std::nullopt : std::optional(*value);
  }

  TemporaryFolder copy_;
  std::size_t target_count_ = 0;
  std::vector<ExplainedLeaf> leaves_;
  std::map<std::size_t, std::size_t> sizes_;
};

TEST_CASE("why: every leaf of every render ends at a real source, and changing that changes the leaf") {
  const fs::path named = environment_variable("CROSSCHECK_TEST_WHY");
  std::vector<fs::path> folders = {named};
  if (named.empty()) folders.assign(fs::directory_iterator(source_directory() / "examples"), {});
  std::map<std::string, std::size_t> counts;
  for (const fs::path& folder : folders) {
    if (!fs::is_directory(folder)) continue;
    Audit audit(folder);
    audit.disturb(named.empty() ? 40 : 300, 19);
    for (const auto& [name, count] : audit.counts) counts[name] += count;
  }
  if (!named.empty()) {
    for (const auto& [name, count] : counts) fmt::print("{}: {}\n", name, count);
    return;
  }
  CHECK(counts["written"] > counts["leaves"] / 2);
  CHECK(counts["changed"] > 2 * counts["lost"]);
}

}  // namespace
}  // namespace crosscheck::test
