#include "assist/step_code.h"

#include <algorithm>

#include "base/paths.h"
#include "kcl/program/paths.h"
#include "workspace/layout.h"

namespace crosscheck::assist {

std::vector<FileId> files_of(Sources& sources, const compose::BoundStep& step) {
  const FileSystem& files = sources.files();
  const fs::path& place = step.code.place.empty() && step.embedded ? step.embedded->folder : step.code.place;
  if (place.empty() || step.code.is_inline()) return step.code.mounted;
  std::vector<fs::path> paths = !files.is_folder(place)                ? std::vector{place}
                                : step.code.language == &compose::kKcl ? files.files_in(place, kcl::is_code_file)
                                : step.code.language == &compose::kGoTemplating ? files.files_under(place)
                                                                                : files.files_in(place);
  std::sort(paths.begin(), paths.end());
  std::vector<FileId> loaded;
  for (const fs::path& path : paths) {
    if (!path.filename().native().starts_with('.')) loaded.push_back(sources.load(path));
  }
  return loaded;
}

doc::List inline_code_of(const compose::BoundStep& step, const doc::Value& input) {
  if (step.code.is_inline()) return {step.code.source.inline_code};
  if (step.code.language != &compose::kGoTemplating || input["source"] != "Inline") return {};
  const doc::Value& texts = input["inline"];
  return texts["template"].str().empty() ? texts["templates"].items() : doc::List{texts["template"]};
}

Runners runners_of(const analysis::Analysis& analysis, const fs::path& file, const compose::Builtin& language) {
  Runners runners;
  std::size_t nearest = 0;
  for (const workspace::Document& composition : analysis.workspace().compositions) {
    const compose::BoundComposition& steps = analysis.steps_of(composition);
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const compose::StepCode& code = steps[i].code;
      const bool is_mounted = std::any_of(code.mounted.begin(), code.mounted.end(),
                                          [&](FileId mounted) { return analysis.sources().path(mounted) == file; });
      const fs::path& place = is_mounted ? file : code.place;
      if (code.language != &language || place.empty() || !is_under(file, place) || place.native().size() < nearest)
        continue;
      if (place.native().size() > nearest)
        runners = {{}, &steps[i], composition.value["spec"]["pipeline"].at(i)["input"]};
      nearest = place.native().size();
      runners.compositions.push_back(&composition);
    }
  }
  return runners;
}

Compositions compositions_nearest(const analysis::Analysis& analysis, const fs::path& file) {
  Compositions nearest;
  workspace::Distance least;
  for (const workspace::Document& composition : analysis.workspace().compositions) {
    const workspace::Distance distance = workspace::distance(file, composition.path);
    if (nearest.empty() || distance < least) {
      nearest.clear();
      least = distance;
    }
    if (distance == least) nearest.push_back(&composition);
  }
  return nearest;
}

std::vector<workspace::Target> targets_with(const analysis::Analysis& analysis, const Compositions& compositions) {
  const workspace::Workspace& workspace = analysis.workspace();
  std::vector<workspace::Target> targets;
  for (const workspace::Document& example : workspace.examples) {
    for (workspace::Target& target : workspace::targets_of(workspace, example)) {
      if (std::count(compositions.begin(), compositions.end(), target.composition) > 0)
        targets.push_back(std::move(target));
    }
  }
  return targets;
}

}  // namespace crosscheck::assist
