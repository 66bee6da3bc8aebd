#include "diff/modules.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/file_system.h"
#include "base/text.h"
#include "diff/result.h"
#include "doc/object.h"
#include "workspace/layout.h"

namespace crosscheck::diff {
namespace {

const report::Rule kUnchangedVersionRule(
    {.id = "diff/unchanged-version",
     .meaning = "A module that compositions pull by tag changes while its version does not.",
     .fix = "Raise the version, and the tag that compositions pin."});

// Tests, settings and documentation are not what a function runs.
std::map<fs::path, std::string> code_of(const workspace::Workspace& workspace, const fs::path& folder) {
  const auto text_of = [&](const fs::path& file) {
    return with_unix_line_ends(workspace.sources->files().read_text(file));
  };
  std::map<fs::path, std::string> code{{"kcl.mod", text_of(folder / "kcl.mod")}};
  for (const fs::path& file : workspace.kcl_files) {
    if (is_under(file, folder) && !file.native().ends_with("_test.k"))
      code[file.lexically_relative(folder)] = text_of(file);
  }
  return code;
}

// The tags, without a `v`, at which compositions pull the module.
std::set<std::string> pins_of(const analysis::Analysis& analysis, const fs::path& folder) {
  std::set<std::string> pins;
  for (const workspace::Document& composition : analysis.workspace().compositions) {
    for (const compose::BoundStep& step : analysis.steps_of(composition)) {
      const std::optional<compose::OciSource> oci = compose::parse_oci_source(step.code.source.place.str());
      if (oci && !oci->tag.empty() && step.code.place == folder)
        pins.insert(oci->tag.substr(oci->tag[0] == 'v' ? 1 : 0));
    }
  }
  return pins;
}

// The packages that a function's source stands in for.
std::map<std::string, doc::Value> packages_with_source(const analysis::Analysis& analysis,
                                                       const std::vector<const workspace::Document*>& compositions) {
  std::map<std::string, doc::Value> packages;
  for (const workspace::Document* composition : compositions) {
    for (const compose::BoundStep& step : analysis.steps_of(*composition)) {
      const doc::Value& package = step.declared["spec"]["package"];
      const std::vector<std::string>& flags = analysis.options().functions;
      const auto names_it = [&](const std::string& flag) {
        return flag.starts_with(doc::name_of(step.declared) + '=');
      };
      if (step.source && package.is_string() && std::none_of(flags.begin(), flags.end(), names_it))
        packages.emplace(doc::name_of(step.declared), package);
    }
  }
  return packages;
}

void compare_function_pins(const analysis::Analysis& base, const analysis::Analysis& head,
                           const workspace::Scope& scope, report::Findings& findings) {
  const std::map<std::string, doc::Value> packages = packages_with_source(head, scope.compositions);
  if (packages.empty()) return;
  std::vector<const workspace::Document*> former;
  for (const workspace::Document& composition : base.workspace().compositions) former.push_back(&composition);
  for (const auto& [name, was] : packages_with_source(base, former)) {
    const auto is = packages.find(name);
    if (is == packages.end() || is->second == was) continue;
    findings.push_back(not_compared(
        fmt::format("the package of `{}` changes, but its source was compared, not the published code", name),
        is->second.place()));
    findings.back().fix = fmt::format("pass --allow-functions --function {}=image", name);
  }
}

bool pins_only_local_code(const std::set<std::string>& pins, const compose::LocalModule& module) {
  return std::all_of(pins.begin(), pins.end(),
                     [&](const std::string& pin) { return pin == module.version || 'v' + pin == module.version; });
}

const compose::LocalModule* module_at(const analysis::Analysis& analysis, const fs::path& folder) {
  const std::vector<compose::LocalModule>& modules = analysis.workspace().modules;
  const auto found = std::find_if(modules.begin(), modules.end(),
                                  [&](const compose::LocalModule& module) { return module.folder == folder; });
  return found == modules.end() ? nullptr : &*found;
}

}  // namespace

report::Findings compare_code(const analysis::Analysis& base, const analysis::Analysis& head,
                              const workspace::Scope& scope, const std::set<const workspace::Document*>& rendered) {
  report::Findings findings;
  compare_function_pins(base, head, scope, findings);
  std::set<fs::path> changed;
  for (const fs::path& folder : scope.modules) {
    const compose::LocalModule* is = module_at(head, folder);
    const compose::LocalModule* was = module_at(base, folder);
    if (is == nullptr || was == nullptr) continue;
    if (code_of(base.workspace(), was->folder) != code_of(head.workspace(), folder)) changed.insert(folder);
    const std::set<std::string> old_pins = pins_of(base, was->folder);
    const std::set<std::string> pins = pins_of(head, folder);
    if (pins != old_pins && !(pins_only_local_code(old_pins, *was) && pins_only_local_code(pins, *is))) {
      findings.push_back(not_compared(
          fmt::format("the pinned tag of `{}` changes, but is not the local version on both sides: the local code was "
                      "compared, not the published code",
                      is->name),
          is->version_origin));
    } else if (changed.contains(folder) && !pins.empty() && was->version == is->version) {
      findings.push_back(diff_finding(
          kUnchangedVersionRule, report::Severity::kError,
          fmt::format("the module `{}` changes while its version stays {}, so clusters may keep the code they have",
                      is->name, is->version),
          is->version_origin, "raise the version, and the tag that compositions pin"));
    }
  }
  const std::vector<workspace::Document>& known = base.workspace().compositions;
  for (const workspace::Document* composition : scope.compositions) {
    if (rendered.contains(composition)) continue;
    const compose::BoundComposition& steps = head.steps_of(*composition);
    if (std::none_of(known.begin(), known.end(), [&](const auto& old) { return old.value == composition->value; }) ||
        std::any_of(steps.begin(), steps.end(), [&](const auto& step) { return changed.contains(step.code.place); })) {
      findings.push_back(not_compared(
          fmt::format("the composition `{}` changes, but no XR renders it", doc::name_of(composition->value)),
          composition->value["metadata"]["name"].place()));
    }
  }
  return findings;
}

}  // namespace crosscheck::diff
