#include "compose/project/models.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/ascii.h"
#include "base/file_system.h"
#include "base/text.h"
#include "compose/project/crd_model.h"
#include "compose/project/kubernetes_model.h"
#include "compose/project/model_names.h"
#include "compose/project/project.h"
#include "kcl/program/generated.h"
#include "schema/catalog.h"
#include "schema/sources/known_providers.h"

namespace crosscheck::compose {

struct ModelKind {
  std::string group;
  std::string kind;
};

namespace {

constexpr std::string_view kModelsDependency = "models";
constexpr std::string_view kUpboundMetaGroup = "meta.dev.upbound.io";

/// `up` adds these to every project.
bool is_upbound_test(const ModelKind& wanted) {
  return wanted.group == kUpboundMetaGroup &&
         (wanted.kind == "CompositionTest" || wanted.kind == "E2ETest" || wanted.kind == "OperationTest");
}

/// The fields of a test differ between the releases of `up`, and no cluster sees them, so any `spec` will do.
CrdModel upbound_test_model(const ModelKind& test, std::string_view version) {
  schema::Definition definition;
  definition.group = test.group;
  definition.version = version;
  definition.kind = test.kind;
  definition.schema.edit("properties").edit("spec").set("type", "object");
  return crd_model(definition);
}

/// The kinds that a nested schema may belong to, given what follows the group and version in its name.
std::vector<std::string> kinds_at_start_of(std::string_view rest) {
  std::vector<std::string> kinds;
  for (std::size_t end = 1; end < rest.size(); ++end) {
    if (rest.substr(end).starts_with("Spec") || rest.substr(end).starts_with("Status"))
      kinds.emplace_back(rest.substr(0, end));
  }
  return kinds;
}

}  // namespace

class ProjectModels::Generator : public kcl::PackageGenerator {
 public:
  Generator(Sources& sources, const Repository& repository, Project project)
      : sources_(sources), repository_(repository), project_(std::move(project)) {}

  kcl::GeneratedFile declare(std::string_view package, std::string_view name) const override {
    return declared_.get(fmt::format("{}.{}", package, name), [&] {
      kcl::GeneratedFile file;
      try {
        file = is_kubernetes_model_package(package) ? of_kubernetes(package, name) : of_custom_kind(package, name);
      } catch (const Error& error) {
        file = {.problem = error.what(), .remedy = error.fix};
      }
      if (file.id != 0) return file;
      file.problem = fmt::format("cannot generate the model `{}.{}`: {}", package, name, file.problem);
      const std::string build = fmt::format("generate the models with `{}`", project_.build_command());
      file.remedy = file.remedy.empty()
                        ? build
                        : fmt::format("{}{} {}", file.remedy, file.remedy.ends_with('?') ? " If not," : ", or", build);
      return file;
    });
  }

 private:
  struct WrittenKind {
    FileId id = 0;
    std::set<std::string, std::less<>> schemas;
  };

  FileId add_text(std::string_view package, std::string_view name, std::string text) const {
    return sources_.add(fmt::format("<models.{}.{}>", package, name), std::move(text));
  }

  kcl::GeneratedFile of_kubernetes(std::string_view package, std::string_view name) const {
    std::optional<KubernetesModel> model = kubernetes_model(package, name);
    if (model) return {.id = add_text(package, name, std::move(model->text)), .needs = std::move(model->needs)};
    return {.problem = "it is not among the Kubernetes types that crosscheck knows",
            .remedy = did_you_mean(name, kubernetes_model_names(package))};
  }

  std::vector<std::string> known_kinds_in(std::string_view group) const {
    std::vector<std::string> kinds;
    for (const auto& [its_group, kind] : repository_.catalog().custom_kinds()) {
      if (its_group == group) kinds.push_back(kind);
    }
    return kinds;
  }

  const std::vector<std::string>& groups_of(std::string_view path) const {
    return groups_.get(std::string(path), [&] {
      std::set<std::string> known;
      for (const auto& [group, kind] : repository_.catalog().custom_kinds()) known.insert(group);
      std::vector<std::string> groups = groups_of_model_package(path, {known.begin(), known.end()});
      // Asking for a group that does not exist may cost a download.
      const auto is_unheard_of = [](const std::string& group) { return !schema::provider_of_group(group); };
      if (!std::all_of(groups.begin(), groups.end(), is_unheard_of)) std::erase_if(groups, is_unheard_of);
      return groups;
    });
  }

  /// The kinds whose model may declare `name`, the likeliest first.
  std::vector<ModelKind> kinds_declaring(const std::vector<std::string>& groups, std::string_view version,
                                         std::string_view name) const {
    std::vector<ModelKind> kinds;
    for (const std::string& group : groups) {
      const std::string stem = fmt::format("{}.{}.", group, version);
      // A nested schema's name is put through `go_name` again at each level.
      for (const std::string& prefix : std::set{go_name(stem), go_name(go_name(stem))}) {
        if (!name.starts_with(prefix)) continue;
        const std::string_view rest = name.substr(prefix.size());
        for (std::string& kind : kinds_at_start_of(rest)) kinds.push_back({group, std::move(kind)});
        for (std::string& kind : known_kinds_in(group)) {
          if (to_lower_ascii(rest).starts_with(to_lower_ascii(kind))) kinds.push_back({group, std::move(kind)});
        }
      }
    }
    if (!kinds.empty()) return kinds;
    for (const std::string& group : groups) kinds.push_back({group, std::string(name)});
    return kinds;
  }

  kcl::GeneratedFile of_custom_kind(std::string_view package, std::string_view name) const {
    // Code may import one kind's file, such as `v1alpha1.network`, in place of its folder.
    const auto is_version = [](std::string_view word) {
      return word.size() > 1 && word[0] == 'v' && is_digit(word[1]);
    };
    if (const std::size_t last = package.rfind('.');
        last != std::string_view::npos && !is_version(package.substr(last + 1)))
      package = package.substr(0, last);
    const std::size_t dot = package.rfind('.');
    const std::string_view version = package.substr(dot + 1);
    const bool has_version = dot != std::string_view::npos && is_version(version);
    if (!has_version || groups_of(package.substr(0, dot)).empty())
      return {.problem = "its package does not stand for an API group and a version"};

    const std::vector<ModelKind> kinds = kinds_declaring(groups_of(package.substr(0, dot)), version, name);
    std::vector<std::string> others;
    for (const ModelKind& wanted : kinds) {
      const std::string api_version = fmt::format("{}/{}", wanted.group, version);
      const schema::Definition* definition = repository_.definition_of(api_version, wanted.kind, project_.file());
      if (definition == nullptr && is_upbound_test(wanted) && wanted.kind == name)
        return {.id = add_text(package, name, upbound_test_model(wanted, version).text)};
      if (definition == nullptr) continue;
      const WrittenKind& written = written_.get(definition, [&] {
        CrdModel model = crd_model(*definition);
        return WrittenKind{add_text(package, wanted.kind, std::move(model.text)), std::move(model.schemas)};
      });
      if (written.schemas.contains(name)) return with_doubt(written.id, api_version, wanted.kind);
      others.insert(others.end(), written.schemas.begin(), written.schemas.end());
    }
    if (others.empty()) return without_schema(kinds, version);
    return {.problem = "the schema of its kind has no such part", .remedy = did_you_mean(name, others)};
  }

  kcl::GeneratedFile with_doubt(FileId file, std::string_view api_version, std::string_view kind) const {
    const std::string doubt = repository_.catalog().doubt_about(api_version, kind);
    if (doubt.empty()) return {.id = file};
    return {.id = file,
            .problem = "going by " + doubt,
            .remedy = fmt::format("pin the provider's version in {}, or generate the models with `{}`",
                                  project_.file().filename().native(), project_.build_command())};
  }

  kcl::GeneratedFile without_schema(const std::vector<ModelKind>& kinds, std::string_view version) const {
    const auto gap_of = [&](const ModelKind& wanted) {
      return repository_.catalog().gap_for(fmt::format("{}/{}", wanted.group, version), wanted.kind);
    };
    // Of the groups that a package may stand for, the one meant is the one that some provider should have.
    auto meant = std::find_if(kinds.begin(), kinds.end(),
                              [&](const ModelKind& wanted) { return gap_of(wanted).source != wanted.group; });
    if (meant == kinds.end()) meant = kinds.begin();
    const schema::SchemaGap gap = gap_of(*meant);
    std::vector<std::string> neighbours = known_kinds_in(meant->group);
    std::erase(neighbours, meant->kind);
    const std::string guess = did_you_mean(meant->kind, neighbours);
    return {.problem = fmt::format("no schema from {}: {}", gap.source, gap.cause),
            .remedy = guess.empty() ? gap.remedy : guess + " If not, " + gap.remedy};
  }

  Sources& sources_;
  const Repository& repository_;
  Project project_;
  OnceCache<kcl::GeneratedFile> declared_;
  OnceCache<WrittenKind, const schema::Definition*> written_;
  OnceCache<std::vector<std::string>> groups_;
};

ProjectModels::ProjectModels(Sources& sources, const fs::path& root, const Repository& repository)
    : sources_(sources), root_(normal_path(root)), repository_(repository) {}

ProjectModels::~ProjectModels() = default;

std::optional<kcl::LocatedPackage> ProjectModels::stand_in(std::string_view dependency, const fs::path& folder) const {
  if (dependency != kModelsDependency) return std::nullopt;
  const Project project = Project::find(sources_, normal_path(folder), root_);
  if (!project.exists()) return std::nullopt;
  if (sources_.files().is_file(project.models_folder() / "kcl.mod"))
    return kcl::LocatedPackage{.folder = project.models_folder()};
  const auto& generator = generators_.get(
      project.file().native(), [&] { return std::make_shared<const Generator>(sources_, repository_, project); });
  return kcl::LocatedPackage{.folder = project.models_folder(), .generator = generator.get()};
}

}  // namespace crosscheck::compose
