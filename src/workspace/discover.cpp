#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <variant>

#include "base/carryover.h"
#include "base/file_system.h"
#include "base/parallel.h"
#include "base/text.h"
#include "doc/load.h"
#include "doc/object.h"
#include "doc/rename.h"
#include "schema/catalog.h"
#include "workspace/crossplane_in_use.h"
#include "workspace/examples.h"
#include "workspace/file_roles.h"
#include "workspace/layout.h"
#include "workspace/near_misses.h"
#include "workspace/outline.h"
#include "workspace/workspace.h"

namespace crosscheck::workspace {
namespace {

const report::Rule kInvalidFileRule(
    {.id = "discovery/invalid-file",
     .criterion = report::CriterionId::kFiles,
     .meaning = "A file that holds a composition, an XRD or an example cannot be parsed, or lacks what its kind needs.",
     .fix = "Correct it, or add it to `exclude` in `crosscheck.yaml`."});
const report::Rule kNotAnExampleRule(
    {.id = "discovery/not-an-example",
     .criterion = report::CriterionId::kNone,
     .meaning = "An XR was not rendered, because it looks like expected output, an assertion or observed state.",
     .fix = "Nothing, if that is so. The message gives the reason."});
const report::Rule kTemplateRule({.id = "discovery/template",
                                  .criterion = report::CriterionId::kFiles,
                                  .meaning = "A file is a template and not yet YAML, so what it holds was not checked.",
                                  .fix = "Render it first, or add it to `exclude` in `crosscheck.yaml`."});
const report::Rule kUnknownKindRule(
    {.id = "discovery/unknown-kind",
     .criterion = report::CriterionId::kFiles,
     .meaning = "An object looks like an XR, but no XRD in the repository defines its kind.",
     .fix = "Correct the kind, whose case matters, or add the XRD."});

constexpr std::string_view kCrossplaneGroup = "apiextensions.crossplane.io";
constexpr std::string_view kPackageGroup = "pkg.crossplane.io";
constexpr std::string_view kFluxGroup = "kustomize.toolkit.fluxcd.io";

bool is_package_group(std::string_view group) {
  return group == "meta.pkg.crossplane.io" || group == "meta.dev.upbound.io" || group == "dev.crossplane.io";
}

bool is_provider_config(std::string_view kind) { return kind == "ProviderConfig" || kind == "ClusterProviderConfig"; }

// Whether the first pass must parse it, before the groups of the XRs are known.
bool defines_something(const Outline& outline) {
  const std::string_view group = doc::group_of(outline.api_version);
  if (outline.kind == "CustomResourceDefinition") return false;
  return outline.may_be_in_group(kCrossplaneGroup) || outline.may_be_in_group(kPackageGroup) ||
         schema::is_crossplane_group(group) || is_provider_config(outline.kind) || may_install_crossplane(outline) ||
         is_package_group(group) || outline.may_be_in_group(kFluxGroup) ||
         FileRoles::may_be_given_by(outline.api_version, outline.kind, outline.chunk.text) ||
         holds_required_resources(outline.path);
}

// A list, JSON and flow style show no kind until they are parsed.
bool may_hold_kind(const Outline& outline, std::string_view kind) {
  if (!outline.kind.empty() && !outline.kind.ends_with("List")) return outline.kind == kind;
  return has_substring(outline.chunk.text, fmt::format("\"{}\"", kind)) ||
         has_substring(outline.chunk.text, fmt::format("kind: {}", kind));
}

// The package manager names a dependency after its repository: `crossplane-contrib-function-kcl`.
doc::Value implied_function(const doc::Value& dependency) {
  const std::string& named =
      dependency["kind"].str() == "Function" ? dependency["package"].str() : dependency["function"].str();
  if (named.empty()) return {};
  const std::size_t slash = named.find('/');
  const bool has_host = slash != std::string::npos && has_substring(named.substr(0, slash), ".");
  const std::string& version = dependency["version"].str();
  const bool is_pinned = version.starts_with('v') && version.find_first_of(" ,*x") == std::string::npos;
  doc::Value package = is_pinned ? named + ':' + version : named;
  package.set_origin(dependency.place());
  return doc::Value::map(
      {{"apiVersion", "pkg.crossplane.io/v1"},
       {"kind", "Function"},
       {"metadata", doc::Value::map({{"name", replace_all(named.substr(has_host ? slash + 1 : 0), "/", "-")}})},
       {"spec", doc::Value::map({{"package", package}})},
       {"versions", is_pinned ? "" : version}});
}

const doc::Value& object_of(const Document& document) { return document.value; }
const doc::Value& object_of(const XrdDocument& document) { return document.xrd.document(); }

class Discovery {
 public:
  Discovery(const fs::path& root, Config config, Sources& sources) : sources_(sources) {
    found_.root = root;
    found_.sources = &sources;
    sources.files().add_checkout(root);
    found_.config = std::move(config);
  }

  Workspace run() && {
    Listing listing = list_repository(sources_.files(), found_.root, found_.config);
    for (const fs::path& folder : listing.unreadable_folders) {
      omit(Omission::Kind::kUnchecked, folder, Error("cannot read the folder " + display_path(folder)),
           kUnreadableRule);
    }
    found_.modules = read_modules(listing.module_folders, sources_);
    found_.kcl_files = std::move(listing.kcl_files);
    outline_all(listing.manifests);

    parse_where(defines_something);
    for_each_object([this](const Document& document) { roles_.learn_from(document); });
    for_each_object([this](const Document& document) { file_definition(document); });
    file_xrds();
    for_each_object([this](const Document& document) { file_crossplane_object(document); });
    drop_copies(found_.compositions);
    drop_copies(found_.xrds);
    drop_copies(found_.environment_configs);
    choose_crd_files();
    gather_xr_kinds();
    uses_flux_ = !found_.kustomizations.empty() || !found_.delivery_files.empty();
    parse_where([this](const Outline& outline) { return may_be_an_xr(outline) || may_be_a_flux_object(outline); });
    for_each_object([this](const Document& document) { file_instance(document); });
    for (const Document& update : roles_.complete_updates(found_.examples, other_xrs_, found_.root))
      pass_over(update.path, Error("this may update an XR that an earlier step of its test makes from a template",
                                   update.value.place()));
    report_unparsed();
    for (Entry& entry : entries_) found_.outlines.push_back(std::move(entry.outline));
    found_.index = Index(found_);
    return std::move(found_);
  }

 private:
  struct Entry {
    Outline outline;
    std::shared_ptr<const doc::Documents> parsed;
    /// Helm has yet to fill it in, whether or not it parses.
    bool is_chart_template = false;
  };

  void omit(Omission::Kind kind, const fs::path& path, const Error& error, const report::Rule& rule) {
    report::Finding finding = report::finding_from(error, rule);
    if (kind == Omission::Kind::kUnchecked) finding.severity = report::Severity::kWarning;
    if (kind == Omission::Kind::kNotAnExample) finding.severity = report::Severity::kNote;
    found_.omissions.push_back({kind, path, std::move(finding)});
  }

  void outline_all(const std::vector<fs::path>& files) {
    struct Outlined {
      std::vector<Outline> outlines;
      std::optional<Error> error;
    };
    const std::vector<Outlined> results = parallel_map(files, [this](const fs::path& file) {
      try {
        return Outlined{outline_file(file, sources_)};
      } catch (const Error& error) {
        return Outlined{{}, error};
      }
    });
    std::vector<fs::path> template_folders;
    for (const fs::path& file : files) {
      if (file.filename() == "Chart.yaml") template_folders.push_back(file.parent_path() / "templates");
    }
    for (std::size_t i = 0; i < files.size(); ++i) {
      const bool is_in_chart = std::any_of(template_folders.begin(), template_folders.end(),
                                           [&](const fs::path& folder) { return is_under(files[i], folder); });
      if (results[i].error) omit(Omission::Kind::kUnchecked, files[i], *results[i].error, kUnreadableRule);
      if (!results[i].error && files[i].stem() == "delivery" &&
          has_substring(sources_.text(sources_.load(files[i])), "kustomizations")) {
        found_.delivery_files.push_back(files[i]);
      }
      for (const Outline& outline : results[i].outlines) {
        entries_.push_back({outline, {}, is_in_chart && has_substring(outline.chunk.text, "{{")});
      }
    }
  }

  void parse_where(const std::function<bool(const Outline&)>& is_wanted) {
    parallel_for(entries_.size(), [&](std::size_t i) {
      Entry& entry = entries_[i];
      const Outline& outline = entry.outline;
      if (entry.parsed || !is_wanted(outline)) return;
      const auto key = [&] {
        return Carryover::Key{"manifests " + outline.path.native(), std::to_string(outline.file),
                              std::to_string(outline.chunk.offset)};
      };
      entry.parsed = carried<doc::Documents>(key, [&] { return doc::read_manifests(outline.chunk, outline.file); });
    });
  }

  void for_each_object(const std::function<void(const Document&)>& visit) const {
    for (const Entry& entry : entries_) {
      if (!entry.parsed || entry.is_chart_template) continue;
      for (const doc::Value& value : entry.parsed->values) visit({value, entry.outline.path});
    }
  }

  fs::path relative(const fs::path& path) const { return path.lexically_relative(found_.root); }

  bool is_invalid_on_purpose(const fs::path& path) const {
    return roles_.is_meant_to_fail(path) || is_named_as_invalid(relative(path));
  }

  bool is_copy(const fs::path& path) const {
    return roles_.is_partial(path) || is_named_as_test_output(relative(path));
  }

  // A patch, an assertion or a golden stands in for a definition only where the repository lacks the original.
  template <typename Item>
  void drop_copies(std::vector<Item>& items) {
    std::set<std::string> originals;
    for (const Item& item : items) {
      if (!is_copy(item.path)) originals.insert(doc::name_of(object_of(item)));
    }
    std::erase_if(items, [&](const Item& item) {
      const doc::Value& object = object_of(item);
      if (!is_copy(item.path) || !originals.contains(doc::name_of(object))) return false;
      pass_over(item.path, Error(fmt::format("this {} is taken for a copy or a patch of another", doc::kind_of(object)),
                                 object.place()));
      return true;
    });
  }

  void pass_over(const fs::path& path, const Error& why) {
    omit(Omission::Kind::kNotAnExample, path, why, kNotAnExampleRule);
  }

  void choose_crd_files() {
    std::map<FileId, const Entry*> candidates;
    std::set<FileId> templates;
    for (const Entry& entry : entries_) {
      if (!may_hold_kind(entry.outline, "CustomResourceDefinition")) continue;
      const FileId file = entry.outline.file;
      const bool is_test_input = roles_.is_partial(entry.outline.path) || is_invalid_on_purpose(entry.outline.path);
      if (entry.is_chart_template || is_test_input) templates.insert(file);
      if (candidates.emplace(file, &entry).second) found_.crd_files.push_back(file);
    }
    schema::Catalog trial(sources_);
    std::erase_if(found_.crd_files, [&](FileId file) {
      try {
        if (!templates.contains(file)) trial.add_text(file);
        return templates.contains(file);
      } catch (const Error& error) {
        const Outline& outline = candidates[file]->outline;
        if (!is_copy(outline.path) && !is_sample_path(relative(outline.path)) &&
            !is_templated(sources_.text(file), sources_.locate(error.origin).line_text))
          omit(Omission::Kind::kBroken, outline.path, error, kInvalidFileRule);
        return true;
      }
    });
  }

  void file_definition(const Document& document) {
    const doc::Value& object = document.value;
    if (is_invalid_on_purpose(document.path)) {
      if (schema::is_crossplane_group(doc::group_of(doc::api_version_of(object))))
        pass_over(document.path,
                  Error(fmt::format("this {} is taken for one that is invalid on purpose", doc::kind_of(object)),
                        object.place()));
      return;
    }
    if (const std::optional<Error> error = misspelt_kind(object)) {
      // Whoever runs a test reports its faults.
      if (!has_substring(kind_meant_by(doc::group_of(doc::api_version_of(object)), doc::kind_of(object)), "Test"))
        omit(Omission::Kind::kBroken, document.path, *error, kUnknownKindRule);
    } else if (doc::is_kind(object, kCrossplaneGroup, "Composition")) {
      const bool is_whole = object["spec"].has("compositeTypeRef") || (object.has("spec") && !is_copy(document.path));
      if (is_whole) found_.compositions.push_back(document);
    } else if (schema::Xrd::is_xrd(object)) {
      if (object.has("spec")) written_xrds_.push_back(document);  // or it is an assertion about one
    } else if (doc::is_kind(object, kCrossplaneGroup, "EnvironmentConfig")) {
      found_.environment_configs.push_back(document);
    } else if (doc::is_kind(object, kPackageGroup, "Function")) {
      const bool is_reached_by_address = doc::annotations_of(object)["render.crossplane.io/runtime"] == "Development";
      if (object["spec"].has("package") || is_reached_by_address) found_.functions.push_back(document);
    } else if (doc::is_kind(object, kFluxGroup, "Kustomization")) {
      if (object["spec"].has("sourceRef")) found_.kustomizations.push_back(document);  // or it is a patch
    } else if (is_package_group(doc::group_of(doc::api_version_of(object))) &&
               !doc::kind_of(object).ends_with("Test")) {
      found_.packages.push_back(document.path.parent_path());
      if (const doc::Value& constraint = object["spec"]["crossplane"]["version"]; constraint.is_string())
        found_.crossplane_constraints.push_back({constraint, document.path});
      for (const doc::Value& dependency : object["spec"]["dependsOn"].items()) {
        if (doc::Value function = implied_function(dependency); !function.is_null()) {
          found_.implied_functions.push_back({std::move(function), document.path});
        }
      }
    }
  }

  void file_crossplane_object(const Document& document) {
    const doc::Value& object = document.value;
    const bool is_ours = schema::is_crossplane_group(doc::group_of(doc::api_version_of(object))) ||
                         is_provider_config(doc::kind_of(object));
    if (!is_ours) {
      if (doc::Value version = installed_crossplane(object); version.is_string())
        found_.crossplane_installs.push_back({std::move(version), document.path});
    } else if (!roles_.is_partial(document.path) && !roles_.is_meant_to_fail(document.path) && !misspelt_kind(object) &&
               std::count(broken_xrds_.begin(), broken_xrds_.end(), object.origin()) == 0 &&
               is_applied_whole(object, relative(document.path))) {
      found_.crossplane_objects.push_back(document);
    }
  }

  void file_xrds() {
    using Built = std::variant<std::monostate, schema::Xrd, Error>;
    std::vector<Built> built = parallel_map(written_xrds_, [](const Document& document) -> Built {
      try {
        return schema::Xrd(document.value);
      } catch (const Error& error) {
        return error;
      }
    });
    for (std::size_t i = 0; i < built.size(); ++i) {
      const Document& document = written_xrds_[i];
      if (const Error* error = std::get_if<Error>(&built[i])) {
        if (!is_copy(document.path)) omit(Omission::Kind::kBroken, document.path, *error, kInvalidFileRule);
        broken_xrds_.push_back(document.value.origin());
      } else {
        found_.xrds.push_back({std::get<schema::Xrd>(std::move(built[i])), document.path});
      }
    }
  }

  void gather_xr_kinds() {
    for (const XrdDocument& document : found_.xrds) {
      std::vector<std::string>& kinds = xr_kinds_[document.xrd.group()];
      kinds.push_back(document.xrd.kind());
      if (!document.xrd.claim_kind().empty()) kinds.push_back(document.xrd.claim_kind());
    }
    for (const Document& composition : found_.compositions) {
      const doc::Value& type = composition.value["spec"]["compositeTypeRef"];
      const std::string group(doc::group_of(doc::api_version_of(type)));
      if (!group.empty()) xr_kinds_[group].push_back(doc::kind_of(type));
    }
  }

  bool may_be_an_xr(const Outline& outline) const {
    if (!outline.api_version.empty() && !outline.kind.empty() && !outline.kind.ends_with("List")) {
      const std::string_view group = doc::group_of(outline.api_version);
      return xr_kinds_.contains(group) || !group_meant_by(group, outline.kind).empty();
    }
    return std::any_of(xr_kinds_.begin(), xr_kinds_.end(),
                       [&](const auto& group) { return outline.may_be_in_group(group.first); });
  }

  bool may_be_a_flux_object(const Outline& outline) const {
    return uses_flux_ &&
           (outline.may_be_in_group("source.toolkit.fluxcd.io") ||
            outline.may_be_in_group("source.extensions.fluxcd.io") || may_hold_kind(outline, "ConfigMap"));
  }

  // The group of XRs that has this kind and is one slip away, if any.
  std::string_view group_meant_by(std::string_view group, std::string_view kind) const {
    for (const auto& [known, kinds] : xr_kinds_) {
      if (is_misspelt_group(group, known) && std::find(kinds.begin(), kinds.end(), kind) != kinds.end()) return known;
    }
    return {};
  }

  bool is_flux_object(std::string_view api_version, std::string_view kind) const {
    const std::string_view group = doc::group_of(api_version);
    return uses_flux_ && (group == "source.toolkit.fluxcd.io" || group == "source.extensions.fluxcd.io" ||
                          (api_version == "v1" && kind == "ConfigMap"));
  }

  std::string_view why_passed_over(const Document& document) const {
    if (roles_.is_meant_to_fail(document.path)) return "a test expects it to be refused";
    if (roles_.is_partial(document.path)) return "a test or a kustomization uses it as a patch or an assertion";
    return why_not_an_example(document.value, relative(document.path));
  }

  void file_instance(const Document& document) {
    const doc::Value& object = document.value;
    if (is_flux_object(doc::api_version_of(object), doc::kind_of(object))) found_.flux_objects.push_back(document);
    if (holds_required_resources(relative(document.path))) {
      const bool is_object =
          !doc::kind_of(object).empty() && doc::group_of(doc::api_version_of(object)) != kCrossplaneGroup;
      if (is_object) found_.required_resources.push_back(document);
      return;
    }
    const auto group = xr_kinds_.find(doc::group_of(doc::api_version_of(object)));
    if (group == xr_kinds_.end()) return report_misspelt_group(document);
    const std::string_view reason = why_passed_over(document);
    const std::string& kind = doc::kind_of(object);
    if (std::find(group->second.begin(), group->second.end(), kind) == group->second.end()) {
      if (reason.empty()) report_unknown_kind(document, group->second);
    } else if (reason.empty()) {
      found_.examples.push_back(document);
    } else {
      if (!roles_.is_meant_to_fail(document.path)) other_xrs_.push_back(document);
      pass_over(document.path,
                Error(fmt::format("this {} is not taken for an example: {}", kind, reason), object.place()));
    }
  }

  // Another package may own the group, so this is not surely a fault.
  void report_misspelt_group(const Document& document) {
    const doc::Value& object = document.value;
    const std::string_view group = doc::group_of(doc::api_version_of(object));
    const std::string_view meant = group_meant_by(group, doc::kind_of(object));
    if (meant.empty() || !why_passed_over(document).empty()) return;
    Error error(fmt::format("no XRD here defines the group `{}`, so this is not checked", group),
                object["apiVersion"].place(), fmt::format("did you mean `{}`?", meant));
    error.repairs = doc::group_renamings(object["apiVersion"], meant);
    omit(Omission::Kind::kUnchecked, document.path, error, kUnknownKindRule);
  }

  // Another package may define more kinds in the group, so only a near miss is surely a fault.
  void report_unknown_kind(const Document& document, const std::vector<std::string>& kinds) {
    const doc::Value& kind = document.value["kind"];
    const std::optional<std::string> meant = closest_match(kind.str(), kinds);
    const bool is_typo =
        meant && !meant->starts_with(kind.str()) && !kind.str().starts_with(*meant) && *meant != 'X' + kind.str();
    Error error(fmt::format("no XRD here defines the kind `{}` in {}, so this is not checked", kind.str(),
                            doc::group_of(doc::api_version_of(document.value))),
                kind.place(), did_you_mean(kind.str(), kinds));
    if (is_typo) error.repairs = doc::renamings(kind.origin(), kind.str(), *meant);
    omit(is_typo ? Omission::Kind::kBroken : Omission::Kind::kUnchecked, document.path, error, kUnknownKindRule);
  }

  // A file that does not parse matters only if its type says that it is ours.
  void report_unparsed() {
    for (const Entry& entry : entries_) {
      const Outline& outline = entry.outline;
      if (!entry.parsed || (entry.parsed->errors.empty() && !entry.is_chart_template) ||
          is_invalid_on_purpose(outline.path))
        continue;
      const std::string_view group = doc::group_of(outline.api_version);
      const bool is_definition = group == kCrossplaneGroup || group == kPackageGroup || group == kFluxGroup;
      const bool is_template =
          entry.is_chart_template ||
          is_templated(outline.chunk.text, sources_.locate(entry.parsed->errors.front().origin).line_text);
      const bool is_untyped_manifest = group.empty() && !is_template &&
                                       (may_be_an_xr(outline) || outline.may_be_in_group(kCrossplaneGroup) ||
                                        outline.may_be_in_group(kPackageGroup) || outline.may_be_in_group(kFluxGroup));
      const bool is_other_manifest = !is_template && (schema::is_crossplane_group(group) ||
                                                      (is_package_group(group) && !outline.kind.ends_with("Test")));
      if (!is_definition && !xr_kinds_.contains(group) && !is_untyped_manifest && !is_other_manifest) continue;
      if (!is_template) {
        omit(Omission::Kind::kBroken, outline.path, entry.parsed->errors.front(), kInvalidFileRule);
        continue;
      }
      found_.has_templated_functions |= outline.kind == "Function";
      const Error template_error(fmt::format("this {} is a template, so it is not checked", outline.kind),
                                 outline.start(),
                                 "render it first (`helm template`), or list it under `exclude` in crosscheck.yaml");
      omit(is_definition ? Omission::Kind::kUnchecked : Omission::Kind::kNotAnExample, outline.path, template_error,
           kTemplateRule);
    }
  }

  Sources& sources_;
  Workspace found_;
  std::vector<Entry> entries_;
  std::map<std::string, std::vector<std::string>, std::less<>> xr_kinds_;  ///< By group; claims too.
  FileRoles roles_;
  std::vector<Document> other_xrs_;  ///< Those that are not examples.
  std::vector<Document> written_xrds_;
  std::vector<Origin> broken_xrds_;
  bool uses_flux_ = false;
};

}  // namespace

Workspace discover(const std::filesystem::path& root, Config config, Sources& sources) {
  return Discovery(normal_path(root), std::move(config), sources).run();
}

}  // namespace crosscheck::workspace
