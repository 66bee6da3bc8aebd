#include "assist/links.h"

#include <algorithm>

#include "assist/step_code.h"
#include "base/text.h"
#include "doc/object.h"

namespace crosscheck::assist {
namespace {

void add_name(std::vector<Place>& places, const Sources& sources, const doc::Value& name) {
  add_place(places, sources, name.origin(), name.str());
}

/// Whether the keys of `chain` end so. A list's item has the empty key.
bool ends_in(const Chain& chain, std::initializer_list<std::string_view> keys) {
  return chain.size() >= keys.size() &&
         std::equal(keys.begin(), keys.end(), chain.end() - std::ssize(keys),
                    [](std::string_view key, const Sketch* node) { return node->key == key; });
}

bool leads_through(const Chain& chain, std::string_view key) {
  return std::any_of(chain.begin(), chain.end(), [&](const Sketch* node) { return node->key == key; });
}

std::vector<Place> code_of(const Query& query, const compose::BoundStep& step, const doc::Value& input) {
  const Sources& sources = query.sources();
  std::vector<Place> places;
  const doc::List texts = inline_code_of(step, input);
  if (!texts.empty() && texts[0].origin()) {
    const Origin start = sources.outermost(texts[0].origin());
    const std::string_view text = sources.text(start.file);
    const bool is_block = start.offset < text.size() && (text[start.offset] == '|' || text[start.offset] == '>');
    const std::size_t first =
        text.find_first_not_of(" \r\n", is_block ? end_of_line(text, start.offset) : start.offset);
    add_place(places, sources, {start.file, static_cast<std::uint32_t>(std::min(first, text.size()))}, "");
    return places;
  }
  std::vector<FileId> files = files_of(query.sources(), step);
  const auto is_main = [&](FileId file) { return sources.path(file).stem() == "main"; };
  if (step.code.language != &compose::kGoTemplating && std::any_of(files.begin(), files.end(), is_main))
    std::erase_if(files, std::not_fn(is_main));
  for (const FileId file : files) add_place(places, sources, {file, 0}, "");
  return places;
}

void link_patch_set(const Query& query, const Chain& chain, const doc::Value& composition, Spot& spot) {
  const std::string_view name = chain.back()->text;
  for (const doc::Value& step : workspace::pipeline_of(composition)) {
    for (const doc::Value& set : step["input"]["patchSets"].items()) {
      if (set["name"] == name) add_name(spot.definitions, query.sources(), set["name"]);
    }
    for (const doc::Value& resource : step["input"]["resources"].items()) {
      for (const doc::Value& patch : resource["patches"].items()) {
        if (patch["patchSetName"] == name) add_name(spot.references, query.sources(), patch["patchSetName"]);
      }
    }
  }
}

}  // namespace

void link_example(const Query& query, const Chain& chain, const workspace::Document& example, Spot& spot) {
  const bool names_itself =
      chain.size() == 2 ? chain[1]->key == "kind" : chain.size() == 3 && ends_in(chain, {"metadata", "name"});
  if (!names_itself && !leads_through(chain, "compositionRef") && !leads_through(chain, "compositionSelector")) return;
  const workspace::Workspace& workspace = query.analysis.workspace();
  if (query.asks(Question::kCompletion)) {
    const schema::Xrd* xrd = query.analysis.xrd_of(example.value, example.path);
    if (xrd == nullptr || !ends_in(chain, {"compositionRef", "name"}) || chain.back()->text.empty()) return;
    for (const std::size_t i : workspace.index.compositions_of(xrd->group(), xrd->kind())) {
      const std::string& name = doc::name_of(workspace.compositions[i].value);
      spot.candidates.push_back({name, Candidate::Kind::kValue, name, "composition"});
    }
    return;
  }
  std::vector<Place> places;
  for (const workspace::Document* composition : workspace::choose_compositions(workspace, example).compositions)
    add_name(places, query.sources(), composition->value["metadata"]["name"]);
  if (!places.empty()) spot.definitions = std::move(places);
}

void link_composition(const Query& query, const Chain& chain, const workspace::Document& composition,
                      const compose::BoundStep* step, Spot& spot) {
  const Sources& sources = query.sources();
  const bool names_code = ends_in(chain, {"", "step"}) || ends_in(chain, {"input", "spec", "source"}) ||
                          ends_in(chain, {"input", "source"}) || ends_in(chain, {"fileSystem", "dirPath"});
  if (step != nullptr && (names_code || ends_in(chain, {"functionRef", "name"}))) {
    const doc::Value& written =
        composition.value["spec"]["pipeline"].at(static_cast<std::size_t>(chain[3] - chain[2]->children.data()));
    if (names_code || step->embedded) spot.definitions = code_of(query, *step, written["input"]);
    if (spot.definitions.empty()) add_name(spot.definitions, sources, step->declared["metadata"]["name"]);
  } else if (ends_in(chain, {"environmentConfigs", "", "ref", "name"})) {
    for (const workspace::Document& config : query.analysis.workspace().environment_configs) {
      if (doc::name_of(config.value) == chain.back()->text)
        add_name(spot.definitions, sources, config.value["metadata"]["name"]);
    }
  } else if (ends_in(chain, {"patchSetName"}) || ends_in(chain, {"patchSets", "", "name"})) {
    link_patch_set(query, chain, composition.value, spot);
  } else if (chain.size() == 3 && ends_in(chain, {"metadata", "name"}) && query.asks(Question::kReferences)) {
    for (const workspace::Target& target : targets_with(query.analysis, {&composition}))
      add_name(spot.references, sources, target.example->value["kind"]);
  }
}

void link_xrd(const Query& query, const doc::Value& xrd, Spot& spot) {
  const doc::Value& spec = xrd["spec"];
  const auto add_if_defined = [&](const doc::Value& typed) {
    const bool has_kind = typed["kind"] == spec["names"]["kind"] || typed["kind"] == spec["claimNames"]["kind"];
    if (has_kind && doc::group_of(doc::api_version_of(typed)) == spec["group"].str())
      add_name(spot.references, query.sources(), typed["kind"]);
  };
  for (const workspace::Document& composition : query.analysis.workspace().compositions)
    add_if_defined(composition.value["spec"]["compositeTypeRef"]);
  for (const workspace::Document& example : query.analysis.workspace().examples) add_if_defined(example.value);
}

}  // namespace crosscheck::assist
