#include "validate/diff/affected.h"

#include <algorithm>
#include <set>

#include "base/parallel.h"
#include "base/saved_files.h"
#include "base/text.h"
#include "doc/load.h"
#include "validate/diff/rendering.h"
#include "workspace/layout.h"

namespace crosscheck::validate::diff {
namespace {

using PathSet = std::set<fs::path>;

// Of the files that the revision has, and those that discovery reads now.
PathSet changed_files(const workspace::Workspace& workspace, const BaseTree& tree) {
  const workspace::Listing listing = workspace::list_repository(workspace.root, workspace.config);
  PathSet files(listing.manifests.begin(), listing.manifests.end());
  files.insert(listing.kcl_files.begin(), listing.kcl_files.end());
  for (const fs::path& folder : listing.module_folders) files.insert(folder / "kcl.mod");
  std::error_code ignored;
  const fs::path base_root = tree.to_base(workspace.root);
  if (tree.holds(base_root) && fs::is_directory(base_root, ignored)) {
    for (const fs::path& file : list_files(base_root, true)) files.insert(tree.to_working(file));
  }
  std::erase_if(files, [&](const fs::path& file) {
    const fs::path old = tree.to_base(file);
    return file.extension() == ".md" ||
           (tree.holds(old) && fs::is_regular_file(old, ignored) && fs::is_regular_file(file, ignored) &&
            read_text_file(old) == read_text_file(file));
  });
  return files;
}

// Whether the file holds nothing but `documents`, and had the same objects with the same labels at the base, so that
// no XR chooses another composition than it did.
bool holds_only(const std::vector<workspace::Document>& documents, const fs::path& file, const BaseTree& tree,
                Sources& sources) {
  const auto count =
      std::count_if(documents.begin(), documents.end(), [&](const auto& one) { return one.path == file; });
  if (count == 0 || !tree.holds(tree.to_base(file))) return false;
  try {
    const std::vector<doc::Value> is = doc::load_manifests(sources, file);
    const std::vector<doc::Value> was = doc::load_manifests(sources, tree.to_base(file));
    return std::ssize(is) == count &&
           std::equal(is.begin(), is.end(), was.begin(), was.end(), [](const doc::Value& a, const doc::Value& b) {
             return a["kind"] == b["kind"] && a["metadata"] == b["metadata"] &&
                    a["spec"]["compositeTypeRef"] == b["spec"]["compositeTypeRef"];
           });
  } catch (const Error&) {
    return false;
  }
}

// Errs towards yes: any dependency, import from above or read of a file counts.
bool may_read_elsewhere(std::string_view code) {
  return has_substring(code, "import ..") || has_substring(code, "import file");
}

PathSet modules_with_inputs(const workspace::Workspace& workspace) {
  PathSet modules;
  for (const compose::LocalModule& module : workspace.modules) {
    const auto reaches_out = [&](const fs::path& file) {
      return workspace::is_under(file, module.folder) && may_read_elsewhere(read_text_file(file));
    };
    if (has_substring(read_text_file(module.folder / "kcl.mod"), "dependencies") ||
        std::any_of(workspace.kcl_files.begin(), workspace.kcl_files.end(), reaches_out))
      modules.insert(module.folder);
  }
  return modules;
}

struct Changes {
  PathSet files;
  PathSet modules;
  bool affects_anything = false;
};

Changes classify_changes(const Session& session, const BaseTree& tree) {
  const workspace::Workspace& workspace = session.workspace();
  Changes changes{.files = changed_files(workspace, tree)};
  for (const fs::path& file : changes.files) {
    bool is_in_module = false;
    for (const compose::LocalModule& module : workspace.modules) {
      if (!workspace::is_under(file, module.folder)) continue;
      is_in_module = true;
      changes.modules.insert(module.folder);
    }
    const bool is_code =
        file.extension() == ".k" || (file.filename().native().starts_with("settings") && is_yaml_path(file));
    changes.affects_anything |= !(is_in_module && is_code) &&
                                !holds_only(workspace.examples, file, tree, session.sources()) &&
                                !holds_only(workspace.compositions, file, tree, session.sources());
  }
  if (!changes.files.empty()) changes.modules.merge(modules_with_inputs(workspace));
  return changes;
}

}  // namespace

workspace::Scope affected_scope(const Session& session, workspace::Scope scope, const BaseTree& tree) {
  const Changes changes = classify_changes(session, tree);
  if (changes.affects_anything) return scope;
  if (changes.files.empty()) return {.path = scope.path};
  const auto is_affected = [&](const workspace::Document* composition) {
    const std::vector<workspace::KclStep> steps =
        workspace::kcl_steps_of(session.workspace(), *composition, scope.path);
    // Inline code, and code that is not in the repository, may depend on any local module.
    return changes.files.contains(composition->path) || (steps.empty() && !changes.modules.empty()) ||
           std::any_of(steps.begin(), steps.end(), [&](const workspace::KclStep& step) {
             return step.inline_code != nullptr ? !changes.modules.empty() : changes.modules.contains(step.module);
           });
  };
  // Only a render tells which compositions an XR reaches through the XRs that it composes.
  const std::vector<Rendering> renderings =
      parallel_map(scope.targets, [&](const workspace::Target& target) { return render_fully(session, target); });
  std::vector<workspace::Target> targets;
  std::set<const workspace::Document*> used;
  for (std::size_t i = 0; i < renderings.size(); ++i) {
    const std::set<const workspace::Document*>& reached = renderings[i].compositions;
    if (renderings[i].problem || changes.files.contains(scope.targets[i].example->path) ||
        std::any_of(reached.begin(), reached.end(), is_affected)) {
      targets.push_back(scope.targets[i]);
      used.insert(reached.begin(), reached.end());
    }
  }
  scope.targets = std::move(targets);
  std::erase_if(scope.compositions,
                [&](const auto* composition) { return !used.contains(composition) && !is_affected(composition); });
  std::erase_if(scope.modules, [&](const fs::path& module) { return !changes.modules.contains(module); });
  std::erase_if(scope.kcl_files, [&](const fs::path& file) {
    return std::none_of(changes.modules.begin(), changes.modules.end(),
                        [&](const fs::path& module) { return workspace::is_under(file, module); });
  });
  return scope;
}

}  // namespace crosscheck::validate::diff
