#include "flux/helm/release.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <array>

#include "base/digest.h"
#include "base/text.h"
#include "doc/json.h"
#include "doc/merge.h"
#include "doc/object.h"
#include "doc/yaml.h"
#include "flux/helm/helm.h"
#include "flux/kustomize.h"
#include "flux/paths.h"
#include "flux/post_build.h"

namespace crosscheck::flux {
namespace {

const report::Rule kChartRule(
    {.id = "deliver/chart",
     .criterion = report::CriterionId::kDelivery,
     .meaning = "The chart of a HelmRelease does not exist or does not render with its values.",
     .fix = "Correct what the message names; `helm template` shows the same fault."});
const report::Rule kClusterValuesRule(
    {.id = "deliver/cluster-values",
     .criterion = report::CriterionId::kDelivery,
     .meaning = "A chart was rendered without values that only the cluster has, so its faults are only warnings.",
     .fix = "Nothing, unless the ConfigMap or Secret should be in the repository."});

constexpr const char* kResourcePolicy = "helm.sh/resource-policy";

const std::string& target_namespace_of(const Unit& release, const char* field = "targetNamespace") {
  return release.spec()[field].str().empty() ? release.namespace_name() : release.spec()[field].str();
}

std::string release_name_of(const Unit& release) {
  constexpr std::size_t kLongest = 53;
  constexpr std::size_t kHashDigits = 12;
  const doc::Value& spec = release.spec();
  std::string name = spec["releaseName"].str();
  if (name.empty())
    name = (spec["targetNamespace"].str().empty() ? "" : spec["targetNamespace"].str() + '-') +
           doc::name_of(release.object);
  if (name.size() <= kLongest) return name;
  return name.substr(0, kLongest - kHashDigits - 1) + '-' + hex_digest(Digest::kSha256, name).substr(0, kHashDigits);
}

std::optional<ChartAddress> address_of(const ReleaseInputs& inputs) {
  const doc::Value& source = inputs.source.object["spec"];
  const std::string& kind = doc::kind_of(inputs.source.object);
  if (kind == "HelmRepository")
    return ChartAddress::in_repository(source["url"].str(), inputs.chart["chart"].str(), inputs.chart["version"].str());
  if (kind != "OCIRepository") return std::nullopt;
  const doc::Value& ref = source["ref"];
  const std::string tag = ref["tag"].str().empty() ? "latest" : ref["tag"].str();
  return ChartAddress{.url = source["url"].str(),
                      .versions = ref["semver"].str(),
                      .tag = ref["semver"].str().empty() ? tag : "",
                      .digest = ref["digest"].str(),
                      .tag_filter = ref["semverFilter"].str()};
}

class ReleaseRenderer {
 public:
  ReleaseRenderer(const Repository& repository, const ReleaseInputs& inputs, Unit& release)
      : repository_(repository),
        inputs_(inputs),
        release_(release),
        place_(release.spec()[release.spec().has("chartRef") ? "chartRef" : "chart"].place()) {
    if (!place_) place_ = release.object.place();
  }

  void render(const std::set<std::string>& api_versions, const std::set<std::string>& unknown_variables) {
    const ReleaseValues& given = inputs_.values;
    release_.default_namespace = target_namespace_of(release_);
    release_.secrets = given.secrets;
    release_.is_local = inputs_.source.tree.has_value();
    release_.is_tentative = given.lacks_whole_files;
    release_.has_placeholders = !given.from_cluster.empty();
    release_.unseen_inputs["a hidden part of its values"] = given.unseen;
    lacks_values_ = release_.has_placeholders || holds_unknown(given.values, unknown_variables);
    release_.findings = inputs_.source.warnings;
    report::append(release_.findings, given.findings);
    if (report::has_failure(given.findings)) {
      release_.status = Build::Status::kFailed;
      return;
    }
    if (!inputs_.source.tree && !address_of(inputs_)) {
      release_.status = Build::Status::kUnchecked;
      release_.findings.push_back(*inputs_.source.gap);
      return;
    }
    try {
      const doc::Value names = doc::Value::list({inputs_.chart, inputs_.source.object["spec"]["url"],
                                                 inputs_.source.object["spec"]["ref"], release_id(release_)});
      if (holds_unknown(names, unknown_variables))
        throw CannotBuildHere("its chart or its name holds a variable", {}, "give it with --var NAME=VALUE");
      install(load_chart(), api_versions);
    } catch (const CannotBuildHere& error) {
      leave_unchecked("not rendered", error);
    } catch (const Refusal& refusal) {
      leave_unchecked("not rendered", refusal);
    } catch (const Error& error) {
      release_.status = Build::Status::kFailed;
      add_finding(kChartRule, report::Severity::kError, "the chart does not render", error);
    }
  }

 private:
  void add_finding(const report::Rule& rule, report::Severity severity, std::string_view what, const Error& cause) {
    report::Finding& finding = release_.findings.emplace_back(
        report::Finding{.rules = {rule},
                        .severity = severity,
                        .message = fmt::format("{}: {}", what, release_.without_secrets(cause.what())),
                        .origin = cause.origin ? cause.origin : place_,
                        .fix = cause.fix,
                        .input = place_});
    if (finding.origin.file != place_.file) finding.related = {{place_, "the chart of this HelmRelease"}};
  }

  void leave_unchecked(std::string_view what, const Error& cause) {
    release_.status = Build::Status::kUnchecked;
    add_finding(kUncheckedChartRule, report::Severity::kWarning, what, cause);
  }

  // A folder that stands for a HelmRepository has a folder for each chart.
  Chart load_chart() {
    const std::optional<SourceTree>& tree = inputs_.source.tree;
    Chart chart = tree ? read_chart(*tree, clean_path(inputs_.chart["chart"].str()), *repository_.charts)
                       : fetch_chart(*address_of(inputs_), *repository_.charts);
    if (!inputs_.chart["valuesFiles"].empty()) chart.files["values.yaml"] = doc::to_json(merged_values_files(chart));
    for (const auto& [name, place] : chart.places) release_.inputs.push_back(place);
    release_.digest = digest_of(chart.files);
    return chart;
  }

  doc::Value merged_values_files(const Chart& chart) const {
    const std::optional<SourceTree>& tree = inputs_.source.tree;
    const bool is_packaged = !tree || doc::kind_of(inputs_.source.object) == "HelmRepository";
    doc::Value values = doc::Value::map();
    for (const doc::Value& name : inputs_.chart["valuesFiles"].items()) {
      const std::string path = clean_path(name.str());
      const std::optional<fs::path> file = is_packaged ? std::nullopt : tree->file(path);
      if (!file && !(is_packaged && chart.files.contains(path))) {
        if (inputs_.chart["ignoreMissingValuesFiles"].as_bool()) continue;
        throw Error(fmt::format("there is no values file {}", name.str()), name.place());
      }
      const std::string text = file ? tree->files().read_text(*file) : chart.files.at(path);
      for (const doc::Value& part : doc::parse_yaml(text, 0, {.allow_duplicate_keys = true}))
        doc::deep_merge(values, part);
    }
    return values;
  }

  void install(Chart chart, const std::set<std::string>& api_versions) {
    const doc::Value& spec = release_.spec();
    HelmRequest request{release_name_of(release_),
                        release_.default_namespace,
                        inputs_.values.values,
                        repository_.kubernetes_version,
                        {},
                        place_,
                        !release_.secrets.is_null(),
                        true};
    if (chart.mentions("APIVersions")) {
      for (const std::string& version : api_versions) {
        if (chart.mentions(version + '"')) request.api_versions.push_back(version);
      }
      for (std::string& kind : builtin_kinds_named_by(chart)) request.api_versions.push_back(std::move(kind));
    }
    const bool skips_schemas = spec["install"]["disableSchemaValidation"].as_bool();
    if (skips_schemas) drop_schemas(chart);
    if (!skips_schemas && !chart.dropped_schemas.empty()) {
      leave_unchecked("its values are not checked against all of their schema",
                      Error(chart.dropped_schemas[0] + " refers to other files or hosts, or is not JSON", {},
                            "bundle the schema into one file, or accept it as unchecked"));
    }
    Manifests manifests = run(std::move(chart), request);
    release_.objects = std::move(manifests.objects);
    if (!lacks_values_) require_distinct_objects();
    for (const doc::Value& renderer : spec["postRenderers"].items()) post_render(renderer["kustomize"]);
    add_common_metadata(release_);
    if (release_.has_placeholders) {
      add_finding(kClusterValuesRule, report::Severity::kNote, "rendered without what only the cluster has",
                  Error(join(inputs_.values.from_cluster, ", "), spec["valuesFrom"].place()));
    }
    if (spec["install"]["crds"] == "Skip" || spec["install"]["skipCRDs"].as_bool()) return;
    for (doc::Value& definition : manifests.definitions) {
      // Helm never deletes what a `crds` folder holds.
      definition.edit("metadata").edit("annotations").set(kResourcePolicy, "keep");
      release_.objects.push_back(std::move(definition));
    }
  }

  // With no cluster, helm knows only the API versions of Kubernetes, and not `policy/v1/PodDisruptionBudget`.
  std::vector<std::string> builtin_kinds_named_by(const Chart& chart) const {
    static const RE2 kKind(R"re("((?:[a-z]+/|[a-z.]+\.k8s\.io/)?v\d\w*)/([A-Z]\w+)")re");
    std::set<std::string> kinds;
    for (const auto& [name, text] : chart.files) {
      re2::StringPiece rest = has_substring(name, "templates/") ? re2::StringPiece(text) : "";
      for (std::string version, kind; RE2::FindAndConsume(&rest, kKind, &version, &kind);) {
        if (repository_.is_builtin && repository_.is_builtin(version, kind))
          kinds.insert(fmt::format("{}/{}", version, kind));
      }
    }
    return {kinds.begin(), kinds.end()};
  }

  void require_distinct_objects() const {
    std::set<std::array<std::string, 4>> seen;
    for (const doc::Value& object : release_.objects) {
      const report::ObjectRef id = report::ObjectRef::of(object);
      if (!doc::annotations_of(object).has("helm.sh/hook") && !id.name.empty() &&
          !seen.insert({id.api_version, id.kind, id.namespace_name, id.name}).second)
        throw Error(fmt::format("it makes {} twice", id.label()), object.place());
    }
  }

  static std::size_t drop_schemas(Chart& chart) {
    return std::erase_if(chart.files, [](const auto& file) { return file.first.ends_with("values.schema.json"); });
  }

  // A value that its schema refuses need not hide the faults of the objects.
  Manifests run(Chart chart, const HelmRequest& request) {
    constexpr std::size_t kMostFaultsShown = 10;
    const char* const remedy = "give its variables with --var NAME=VALUE, or accept it as unchecked";
    try {
      return render_chart(*repository_.sources, chart, request);
    } catch (RefusedValues& refusal) {
      // A template may fail with helm's own words.
      if (drop_schemas(chart) == 0) throw;
      if (refusal.related.empty()) refusal.related = {{place_, "helm does not say where"}};
      refusal.related.resize(std::min(refusal.related.size(), kMostFaultsShown));
      for (const Related& fault : refusal.related) {
        const Error cause(fault.message, fault.origin, lacks_values_ ? remedy : "");
        if (lacks_values_)
          leave_unchecked("without what only the cluster knows, a value does not fit the schema", cause);
        if (!lacks_values_)
          add_finding(kValuesRule, report::Severity::kError, "a value does not fit the chart's schema", cause);
      }
    } catch (const CannotBuildHere&) {
      throw;
    } catch (const Error& error) {
      if (!lacks_values_) throw;
      throw CannotBuildHere(fmt::format("without what only the cluster knows, {}", error.what()), error.origin, remedy);
    }
    return run(std::move(chart), request);
  }

  void post_render(const doc::Value& settings) {
    if (release_.objects.empty()) return;
    doc::Value kustomization = doc::Value::map({{"resources", doc::Value::list({"rendered.yaml"})}});
    add_patches_and_images(settings, kustomization);
    Staged staged{.files = {{"kustomization.yaml", doc::to_yaml(kustomization)},
                            {"rendered.yaml", doc::to_yaml_stream(release_.objects)}},
                  .kustomizations = {kustomization},
                  .documents = release_.objects};
    for (const doc::Value& patch : settings["patches"].items())
      add_inline_patch(*repository_.sources, patch["patch"], patch["target"], staged);
    Kustomized result = std::move(kustomize({&staged})[0]);
    try {
      if (result.failure) std::rethrow_exception(result.failure);
    } catch (const CannotBuildHere&) {
      throw;
    } catch (const Error& error) {
      const std::string message = fmt::format("a post-renderer fails: {}", error.what());
      if (release_.has_placeholders) throw CannotBuildHere(message, settings.place(), "accept it as unchecked");
      throw Error(message, settings.place());
    }
    trace_objects(result.objects, staged.documents, staged.patches, place_);
    release_.objects = std::move(result.objects);
  }

  const Repository& repository_;
  const ReleaseInputs& inputs_;
  Unit& release_;
  Origin place_;
  bool lacks_values_ = false;
};

}  // namespace

doc::Value ReleaseInputs::summary() const {
  return doc::Value::list({chart, source.specs, values.values, values.unseen, values.findings.size()});
}

ReleaseInputs find_release_inputs(const Repository& repository, const LocalSources& sources, const ClusterIndex& index,
                                  const Unit& release) {
  const doc::Value& spec = release.spec();
  ReleaseInputs inputs{.chart = spec["chart"]["spec"], .values = find_values(*repository.sources, index, release)};
  const auto find = [&](const doc::Value& reference, const std::string& space) {
    return sources.find(index, release, reference, space, clean_path(inputs.chart["chart"].str()));
  };
  if (spec["chart"]["kind"] == "OCIRepository") {
    inputs.source = sources.of_object(
        doc::Value::map({{"kind", "OCIRepository"}, {"metadata", release.object["metadata"]}, {"spec", inputs.chart}}),
        spec["chart"].place());
    return inputs;
  }
  inputs.source = find(spec.has("chartRef") ? spec["chartRef"] : inputs.chart["sourceRef"], release.namespace_name());
  if (const doc::Value chart = inputs.source.object; doc::kind_of(chart) == "HelmChart") {
    inputs.chart = chart["spec"];
    inputs.source = find(inputs.chart["sourceRef"], doc::namespace_of(chart));
  }
  return inputs;
}

void render_release(const Repository& repository, const ReleaseInputs& inputs,
                    const std::set<std::string>& api_versions, const std::set<std::string>& unknown_variables,
                    Unit& release) {
  std::optional<Recording> recording;
  if (Recording::current() != nullptr) release.footprint = recording.emplace().footprint();
  ReleaseRenderer(repository, inputs, release).render(api_versions, unknown_variables);
}

std::string release_id(const Unit& release) {
  return fmt::format("{}/{} in {}", target_namespace_of(release), release_name_of(release),
                     target_namespace_of(release, "storageNamespace"));
}

bool is_kept_by_helm(const doc::Value& object) {
  return doc::annotations_of(object)[kResourcePolicy] == "keep" || doc::annotations_of(object).has("helm.sh/hook");
}

}  // namespace crosscheck::flux
