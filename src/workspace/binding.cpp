#include "workspace/binding.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/paths.h"
#include "base/text.h"
#include "compose/functions/selection.h"
#include "compose/resources_mode.h"
#include "doc/json.h"
#include "doc/load.h"
#include "doc/object.h"
#include "workspace/examples.h"
#include "workspace/layout.h"

namespace crosscheck::workspace {
namespace {

const report::Rule kEnvironmentConfigRule(
    {.id = "discovery/environment-config",
     .criterion = report::CriterionId::kNone,
     .meaning =
         "Several EnvironmentConfigs have one name, or fit a selector that wants one. It says which the renders use.",
     .fix = "To choose another, list its file under `environment_configs` in `crosscheck.yaml`."});
const report::Rule kNoCompositionRule(
    {.id = "render/no-composition",
     .criterion = report::CriterionId::kRender,
     .meaning = "No composition, or more than one, fits the XR, so it was not rendered.",
     .fix = "Add the composition, or choose one with `compositionRef` or `compositionSelector`."});

using DocumentList = std::vector<const Document*>;

template <typename Predicate>
DocumentList documents_where(const std::vector<Document>& documents, Predicate is_wanted) {
  DocumentList wanted;
  for (const Document& document : documents) {
    if (is_wanted(document)) wanted.push_back(&document);
  }
  return wanted;
}

// All that are equally near, in their order.
DocumentList nearest_to(const fs::path& from, DocumentList candidates) {
  if (candidates.size() < 2) return candidates;
  Distance least = distance(from, candidates[0]->path);
  for (const Document* candidate : candidates) least = std::min(least, distance(from, candidate->path));
  std::erase_if(candidates, [&](const Document* candidate) { return distance(from, candidate->path) != least; });
  return candidates;
}

std::map<std::string, DocumentList> by_identity(const DocumentList& documents) {
  std::map<std::string, DocumentList> groups;
  for (const Document* document : documents) {
    const doc::Value& object = document->value;
    groups[fmt::format("{}/{}/{}", doc::kind_of(object), doc::namespace_of(object), doc::name_of(object))].push_back(
        document);
  }
  return groups;
}

const doc::Value& crossplane_field(const doc::Value& xr, std::string_view name) {
  const doc::Value& spec = xr["spec"];
  return spec["crossplane"].has(name) ? spec["crossplane"][name] : spec[name];
}

bool has_labels(const doc::Value& object, const doc::Value& wanted) {
  return std::all_of(wanted.entries().begin(), wanted.entries().end(),
                     [&](const doc::Entry& label) { return doc::labels_of(object)[label.key] == label.value; });
}

report::Finding no_composition(const Document& xr, report::Severity severity, std::string message, Origin origin,
                               std::string fix) {
  return {.rules = {kNoCompositionRule},
          .severity = severity,
          .message = std::move(message),
          .origin = origin,
          .fix = std::move(fix),
          .object = report::ObjectRef::of(xr.value)};
}

/// Whether the step's input is for a built-in function that no Function provides, under any name. The repository then
/// has not misnamed it, and the cluster may have it from elsewhere.
bool is_provided_elsewhere(const Workspace& workspace, const doc::Value& step) {
  const compose::Builtin* wanted = compose::builtin_for_input(step["input"]);
  const auto provides = [&](const Document& function) {
    return compose::builtin_for_package(function.value["spec"]["package"].str()) == wanted;
  };
  return wanted != nullptr && std::none_of(workspace.functions.begin(), workspace.functions.end(), provides) &&
         std::none_of(workspace.implied_functions.begin(), workspace.implied_functions.end(), provides);
}

bool has_function_named(const std::vector<doc::Value>& functions, std::string_view name) {
  return std::any_of(functions.begin(), functions.end(),
                     [&](const doc::Value& known) { return doc::name_of(known) == name; });
}

std::vector<doc::Value> functions_for(const Workspace& workspace, const Document& xr, const Document& composition) {
  std::vector<doc::Value> functions;
  bool all_found = true;
  for (const doc::Value& step : composition.value["spec"]["pipeline"].items()) {
    const std::string& name = step["functionRef"]["name"].str();
    const auto is_named = [&](const Document& function) { return doc::name_of(function.value) == name; };
    DocumentList named = documents_where(workspace.functions, is_named);
    // One without a package only says where a developer runs it.
    const auto lacks_package = [](const Document* function) { return !function->value["spec"].has("package"); };
    if (!std::all_of(named.begin(), named.end(), lacks_package)) std::erase_if(named, lacks_package);
    if (named.empty()) named = documents_where(workspace.implied_functions, is_named);
    all_found &= !named.empty();
    if (!named.empty() && !has_function_named(functions, name))
      functions.push_back(nearest_to(xr.path, nearest_to(composition.path, named))[0]->value);
  }
  if (all_found) return functions;
  // A name that is not declared is an error only where this package declares Functions at all.
  const fs::path package = package_of(workspace, composition.path);
  const DocumentList declared = documents_where(workspace.functions, [&](const Document& function) {
    const fs::path owner = package_of(workspace, function.path);
    return owner.empty() || owner == package;
  });
  if (declared.empty()) return {};
  for (const auto& [identity, copies] : by_identity(declared)) {
    if (!has_function_named(functions, doc::name_of(copies[0]->value))) functions.push_back(copies[0]->value);
  }
  for (const doc::Value& step : composition.value["spec"]["pipeline"].items()) {
    const doc::Value& name = step["functionRef"]["name"];
    if (has_function_named(functions, name.str()) ||
        !(workspace.has_templated_functions || is_provided_elsewhere(workspace, step)))
      continue;
    // A Function with no package leaves its step unchecked.
    functions.push_back(doc::Value::map({{"metadata", doc::Value::map({{"name", name}})}}));
  }
  return functions;
}

bool mentions(const doc::Value& value, std::string_view text) {
  return has_substring(value.str(), text) ||
         std::any_of(value.items().begin(), value.items().end(),
                     [&](const doc::Value& item) { return mentions(item, text); }) ||
         std::any_of(value.entries().begin(), value.entries().end(),
                     [&](const doc::Entry& entry) { return mentions(entry.value, text); });
}

const Document* choose_environment_config(const Workspace& workspace, const Document& xr, DocumentList copies) {
  const std::vector<fs::path>& chosen = workspace.config.environment_configs;
  for (const Document* copy : copies) {
    if (std::find(chosen.begin(), chosen.end(), copy->path) != chosen.end()) return copy;
  }
  // One that waits for Flux's variables cannot stand in for a cluster's.
  const auto has_variables = [](const Document* copy) { return mentions(copy->value, "${"); };
  if (!std::all_of(copies.begin(), copies.end(), has_variables)) std::erase_if(copies, has_variables);
  return nearest_to(xr.path, std::move(copies))[0];
}

// The selectors that want exactly one EnvironmentConfig for this XR.
std::vector<std::pair<compose::ResourceSelector, Origin>> single_selectors(const Document& composition,
                                                                           const XrdDocument* definition,
                                                                           const doc::Value& written) {
  std::vector<std::pair<compose::ResourceSelector, Origin>> selectors;
  for (const doc::Value& step : pipeline_of(composition.value)) {
    for (const doc::Value& entry : step["input"]["spec"]["environmentConfigs"].items()) {
      if (compose::is_reference(entry) || entry["selector"]["mode"] == "Multiple") continue;
      try {
        doc::Value xr = written;
        if (definition != nullptr) {
          xr = compose::xr_from_claim(written, definition->xrd.document());
          definition->xrd.apply_server_defaults(xr);
        }
        if (auto selector = compose::selector_for(entry, xr, {}, {}))
          selectors.emplace_back(*std::move(selector), entry.place());
      } catch (const Error&) {
        continue;  // the render says why
      }
    }
  }
  return selectors;
}

// Whether one kustomization takes in both files, directly or through others.
bool are_applied_together(const Workspace& workspace, const fs::path& one, const fs::path& other) {
  std::map<fs::path, std::vector<fs::path>> resources;
  for (const Outline& outline : workspace.outlines) {
    if (outline.path.stem() != "kustomization") continue;
    for (const doc::Value& kustomization : doc::read_manifests(outline.chunk, outline.file).values) {
      for (const std::string& name : kustomization["resources"].strings())
        resources[outline.path.parent_path()].push_back(normal_path(outline.path.parent_path() / name));
    }
  }
  return std::any_of(resources.begin(), resources.end(), [&](const auto& top) {
    std::set<fs::path> reached;
    for (std::vector<fs::path> next = top.second; !next.empty();) {
      const fs::path path = std::move(next.back());
      next.pop_back();
      const auto inner = resources.find(path);
      if (reached.insert(path).second && inner != resources.end())
        next.insert(next.end(), inner->second.begin(), inner->second.end());
    }
    return reached.contains(one) && reached.contains(other);
  });
}

// A repository may hold the EnvironmentConfigs of several clusters, each in its own folder.
void keep_to_one_cluster(const Workspace& workspace, const Document& xr, const Document& composition,
                         DocumentList& configs, report::Findings& notes) {
  if (configs.size() < 2) return;
  for (const auto& [selector, origin] :
       single_selectors(composition, xrd_for(workspace, xr.value, composition.path), xr.value)) {
    doc::Value labels = doc::Value::map();
    for (const auto& [key, value] : selector.labels.value_or(std::map<std::string, std::string>()))
      labels.set(key, value);
    DocumentList matches = configs;
    std::erase_if(matches, [&](const Document* config) { return !has_labels(config->value, labels); });
    if (matches.size() < 2) continue;
    const Document* chosen = choose_environment_config(workspace, xr, matches);
    const auto is_named = [&](const Document* config) {
      return std::count(workspace.config.environment_configs.begin(), workspace.config.environment_configs.end(),
                        config->path) > 0;
    };
    const std::size_t left_out = std::erase_if(configs, [&](const Document* config) {
      const bool is_beside =
          is_named(chosen) ? is_named(config) : config->path.parent_path() == chosen->path.parent_path();
      return !is_beside && std::count(matches.begin(), matches.end(), config) > 0 &&
             (is_named(chosen) || !are_applied_together(workspace, chosen->path, config->path));
    });
    if (left_out == 0 || is_named(chosen)) continue;
    notes.push_back(
        {.rules = {kEnvironmentConfigRule},
         .severity = report::Severity::kWarning,
         .message = fmt::format(
             "this selects {} EnvironmentConfigs, and fails in a cluster that has more than one; renders use {}",
             matches.size(), display_path(chosen->path)),
         .origin = origin,
         .fix = "if they are for different clusters, list one's file under `environment_configs` in crosscheck.yaml"});
  }
}

void add_required_resources(const Workspace& workspace, const Document& xr, const Document& composition,
                            compose::RenderInput& input, report::Findings& notes) {
  const auto is_visible = [&, package = package_of(workspace, composition.path)](const Document& document) {
    const fs::path owner = package_of(workspace, document.path);
    const std::vector<fs::path>& chosen = workspace.config.environment_configs;
    return owner.empty() || is_under(xr.path, owner) || owner == package ||
           std::find(chosen.begin(), chosen.end(), document.path) != chosen.end();
  };
  DocumentList configs;
  for (const auto& [identity, copies] : by_identity(documents_where(workspace.environment_configs, is_visible))) {
    const Document* chosen = choose_environment_config(workspace, xr, copies);
    configs.push_back(chosen);
    if (copies.size() == 1) continue;
    report::Finding note{.rules = {kEnvironmentConfigRule},
                         .severity = report::Severity::kNote,
                         .message = fmt::format("of {} EnvironmentConfigs named `{}`, renders use the one in {}",
                                                copies.size(), doc::name_of(chosen->value), display_path(chosen->path)),
                         .origin = chosen->value.place()};
    for (const Document* other : copies) {
      if (other != chosen) note.related.push_back({other->value.place(), "not this one"});
    }
    notes.push_back(std::move(note));
  }
  keep_to_one_cluster(workspace, xr, composition, configs, notes);
  for (const Document* config : configs) input.required_resources.push_back(config->value);

  // Those in or under the example's own folder.
  const auto is_beside = [folder = xr.path.parent_path()](const Document& document) {
    return is_under(document.path, folder);
  };
  for (const auto& [identity, copies] : by_identity(documents_where(workspace.required_resources, is_beside))) {
    input.required_resources.push_back(nearest_to(xr.path, copies)[0]->value);
  }
}

// An artifact is named after its module, perhaps behind a prefix and a dash. `sources` may name any module.
std::vector<compose::LocalModule> modules_that_may_be(const Workspace& workspace, std::string_view source) {
  if (compose::overriding_folder(source, workspace.config.sources)) return workspace.modules;
  std::vector<compose::LocalModule> modules;
  const std::optional<compose::OciSource> artifact = compose::parse_oci_source(source);
  if (!artifact) return modules;
  for (std::string_view name = artifact->name;; name.remove_prefix(name.find('-') + 1)) {
    for (const std::size_t i : workspace.index.modules_named(name)) modules.push_back(workspace.modules[i]);
    if (!has_substring(name, "-")) return modules;
  }
}

}  // namespace

fs::path package_of(const Workspace& workspace, const fs::path& path) {
  fs::path deepest;
  for (const fs::path& package : workspace.packages) {
    if (is_under(path, package) && package.native().size() > deepest.native().size()) deepest = package;
  }
  return deepest;
}

const XrdDocument* xrd_for(const Workspace& workspace, const doc::Value& typed, const std::filesystem::path& near) {
  const XrdDocument* nearest = nullptr;
  for (const std::size_t i : workspace.index.xrds_of(doc::group_of(doc::api_version_of(typed)), doc::kind_of(typed))) {
    const XrdDocument& candidate = workspace.xrds[i];
    if (nearest == nullptr || distance(near, candidate.path) < distance(near, nearest->path)) nearest = &candidate;
  }
  return nearest;
}

std::vector<const Document*> without_generated_twins(const Workspace& workspace,
                                                     std::vector<const Document*> compositions) {
  if (compositions.size() < 2) return compositions;
  std::set<std::string_view> names;
  std::erase_if(compositions, [&](const Document* composition) {
    return !names.insert(doc::name_of(composition->value)).second &&
           is_named_as_test_output(composition->path.lexically_relative(workspace.root));
  });
  return compositions;
}

CompositionChoice choose_compositions(const Workspace& workspace, const Document& xr) {
  const XrdDocument* definition = xrd_for(workspace, xr.value, xr.path);
  const std::string& kind = definition != nullptr ? definition->xrd.kind() : doc::kind_of(xr.value);
  const std::string_view group = doc::group_of(doc::api_version_of(xr.value));
  DocumentList candidates;
  for (const std::size_t i : workspace.index.compositions_of(group, kind)) {
    candidates.push_back(&workspace.compositions[i]);
  }
  if (candidates.empty()) {
    return {{},
            no_composition(xr, report::Severity::kWarning,
                           fmt::format("no composition here is for {}, so this is not rendered", kind),
                           xr.value["kind"].place(), {})};
  }
  std::vector<std::string> names;
  for (const Document* candidate : candidates) names.push_back(doc::name_of(candidate->value));

  const doc::Value& reference = crossplane_field(xr.value, "compositionRef")["name"];
  const doc::Value& selector = crossplane_field(xr.value, "compositionSelector")["matchLabels"];
  std::string name = definition != nullptr ? definition->xrd.enforced_composition() : "";
  if (name.empty()) name = reference.str();
  if (name.empty() && selector.empty() && definition != nullptr) name = definition->xrd.default_composition();
  std::erase_if(candidates, [&](const Document* candidate) {
    return name.empty() ? !has_labels(candidate->value, selector) : doc::name_of(candidate->value) != name;
  });
  if (!candidates.empty()) return {without_generated_twins(workspace, nearest_to(xr.path, std::move(candidates)))};

  const std::string suggestion = did_you_mean(name, names);
  const std::string fix =
      suggestion.empty() ? fmt::format("the compositions for {} are {}", kind, join(names, ", ")) : suggestion;
  if (name.empty()) {
    return {{},
            no_composition(xr, report::Severity::kError,
                           fmt::format("no composition for {} has the labels {}", kind, doc::to_json(selector)),
                           selector.place(), fix)};
  }
  Origin origin = reference.place();
  for (const char* field : {"defaultCompositionRef", "enforcedCompositionRef"}) {
    if (name != reference.str() && definition->xrd.document()["spec"][field]["name"] == name)
      origin = definition->xrd.document()["spec"][field]["name"].place();
  }
  return {{},
          no_composition(xr, report::Severity::kError, fmt::format("no composition for {} is named `{}`", kind, name),
                         origin, fix)};
}

compose::RenderInput render_input_for(const Workspace& workspace, const Document& xr, const Document& composition,
                                      report::Findings& notes) {
  compose::RenderInput input{
      .xr = xr.value, .composition = composition.value, .functions = functions_for(workspace, xr, composition)};
  if (const XrdDocument* definition = xrd_for(workspace, xr.value, composition.path))
    input.xrd = definition->xrd.document();
  add_required_resources(workspace, xr, composition, input, notes);
  return input;
}

kcl::Version kcl_version_near(const Workspace& workspace, const std::filesystem::path& path) {
  const auto is_kcl = [](const Document& function) {
    return compose::builtin_for_package(function.value["spec"]["package"].str()) == &compose::kKcl;
  };
  DocumentList declared = documents_where(workspace.functions, is_kcl);
  if (declared.empty()) declared = documents_where(workspace.implied_functions, is_kcl);
  if (declared.empty()) return kcl::kLatestVersion;
  return compose::kcl_version_of(
      compose::pinned_release(nearest_to(path / "kcl.mod", declared)[0]->value["spec"]["package"].str()));
}

compose::SourceHook local_sources_of(const Workspace& workspace, std::filesystem::path preferred) {
  return [&workspace, preferred = std::move(preferred)](std::string_view source) {
    const auto match = [&](const std::vector<compose::LocalModule>& modules) {
      return compose::match_local_module(workspace.sources->files(), source, modules, workspace.config.sources);
    };
    const std::vector<compose::LocalModule> candidates = modules_that_may_be(workspace, source);
    std::vector<compose::LocalModule> near = candidates;
    std::erase_if(near, [&](const compose::LocalModule& module) { return !is_under(module.folder, preferred); });
    compose::LocalSource local = match(near);
    return local.module ? local : match(candidates);
  };
}

doc::List pipeline_of(const doc::Value& composition) {
  return compose::is_resources_mode(composition) ? compose::pipeline_for_resources_mode(composition)
                                                 : composition["spec"]["pipeline"].items();
}

compose::BoundComposition bind_composition(const Workspace& workspace, const compose::Binder& binder,
                                           const Document& composition) {
  return binder.bind(composition.value, functions_for(workspace, composition, composition));
}

}  // namespace crosscheck::workspace
