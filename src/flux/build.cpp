#include "flux/build.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/parallel.h"
#include "base/text.h"
#include "doc/json.h"
#include "doc/object.h"
#include "doc/yaml.h"
#include "flux/kustomize.h"
#include "flux/paths.h"
#include "flux/stage.h"

namespace crosscheck::flux {
namespace {

const report::Rule kMissingPathRule(
    {.id = "deliver/missing-path",
     .criterion = report::CriterionId::kDelivery,
     .meaning = "A path does not exist in the source with that spelling, so Flux applies and prunes nothing.",
     .fix = "Correct the path."});
const report::Rule kIgnoredKeyRule(
    {.id = "deliver/ignored-key",
     .criterion = report::CriterionId::kDelivery,
     .meaning = "The kustomization file of a Flux path has a key that kustomize does not know, and Flux drops it.",
     .fix = "Correct the key."});

// Flux decodes the path's own kustomization loosely, where kustomize would refuse it.
void read_loosely(doc::Value& kustomization, report::Findings& warnings) {
  std::vector<std::string> known;
  for (const std::string_view key :
       split("apiVersion kind metadata openapi namePrefix nameSuffix namespace commonLabels labels commonAnnotations "
             "patchesStrategicMerge patchesJson6902 patches images imageTags replacements replicas vars sortOptions "
             "resources components crds bases configMapGenerator secretGenerator helmGlobals helmCharts "
             "helmChartInflationGenerator generatorOptions configurations generators transformers validators "
             "buildMetadata",
             ' '))
    known.emplace_back(key);
  for (const std::string& key : kustomization.keys()) {
    if (std::count(known.begin(), known.end(), key) > 0) continue;
    const doc::Value value = kustomization[key];
    kustomization.erase(key);
    const auto meant = std::find_if(known.begin(), known.end(),
                                    [&](const std::string& name) { return equal_ignoring_case(name, key); });
    if (meant != known.end()) {
      kustomization.set(*meant, value);
      continue;
    }
    warnings.push_back({.rules = {kIgnoredKeyRule},
                        .severity = report::Severity::kWarning,
                        .message = fmt::format("a kustomization has no key `{}`, so Flux ignores it", key),
                        .origin = value.place(),
                        .fix = did_you_mean(key, known)});
  }
  const auto make_text = [](doc::Value& map) {
    for (std::size_t i = 0; i < map.entries().size(); ++i) {
      doc::Value& value = map.mutable_value_at(i);
      if (value.is_number() || value.is_bool()) value = doc::to_text(value);
    }
  };
  for (const char* key : {"commonLabels", "commonAnnotations"}) {
    if (kustomization.has(key)) make_text(kustomization.edit(key));
  }
  for (std::size_t i = 0; i < kustomization["images"].items().size(); ++i)
    make_text(kustomization.edit("images").mutable_items()[i]);
}

doc::Value only_keys(const doc::Value& map, std::initializer_list<const char*> keys) {
  doc::Value result = doc::Value::map();
  for (const char* key : keys) {
    if (!map[key].is_null()) result.set(key, map[key]);
  }
  return result;
}

// Flux edits the path's own kustomization, so its namespace and prefix replace those there.
void add_flux_fields(const BuildRequest& request, const std::string& path, doc::Value& kustomization) {
  const doc::Value& spec = request.spec;
  if (kustomization["resources"].empty()) kustomization.set("buildMetadata", doc::Value::list({"originAnnotations"}));
  for (const auto& [from, to] : {std::pair("targetNamespace", "namespace"),
                                 {"namePrefix", "namePrefix"},
                                 {"nameSuffix", "nameSuffix"},
                                 {"buildMetadata", "buildMetadata"}}) {
    if (!spec[from].str().empty() || !spec[from].empty()) kustomization.set(to, spec[from]);
  }
  for (const doc::Value& component : spec["components"].items()) {
    if (!spec["ignoreMissingComponents"].as_bool() || request.source.is_folder(join_path(path, component.str())))
      kustomization.edit("components").push_back(component);
  }
  add_patches_and_images(spec, kustomization);
}

/// One path on its way through kustomize.
class PathBuilder {
 public:
  explicit PathBuilder(const BuildRequest& request)
      : request_(request),
        written_(request.spec["path"].str()),
        place_((request.spec.has("path") ? request.spec["path"] : request.spec).place()) {}

  void stage() {
    std::optional<Recording> recording;
    if (Recording::current() != nullptr) build_.footprint = recording.emplace().footprint();
    staged_.path = clean_path(written_);
    attempt([&] {
      if (!request_.source.is_folder(staged_.path)) return report_missing_path();
      Stager stager(request_.source, staged_);
      doc::Value kustomization = stager.kustomization_of(staged_.path);
      read_loosely(kustomization, build_.warnings);
      add_flux_fields(request_, staged_.path, kustomization);
      stager.add(staged_.path, std::move(kustomization));
    });
    build_.inputs = staged_.inputs;
    build_.digest = digest_of(staged_.files);
  }

  const Staged* staged() const { return build_.status == Build::Status::kBuilt ? &staged_ : nullptr; }

  void take(Kustomized result) {
    attempt([&] {
      if (result.failure) std::rethrow_exception(result.failure);
    });
    build_.objects = std::move(result.objects);
    trace_objects(build_.objects, staged_.documents, staged_.patches, place_);
    // A patch may well fail for want of what the base holds.
    if (staged_.remote_base) leave_unchecked(*staged_.remote_base);
  }

  Build result() && { return std::move(build_); }

 private:
  template <typename Step>
  void attempt(const Step& step) {
    try {
      step();
    } catch (const CannotBuildHere& error) {
      leave_unchecked(error);
    } catch (const Refusal& refusal) {
      leave_unchecked(refusal);
    } catch (const Error& error) {
      const Error cause = error.origin ? error : explain(error);
      stop(Build::Status::kFailed, kBuildRule, fmt::format("the path `{}` does not build: {}", written_, cause.what()),
           cause);
    }
  }

  // kustomize names no line, and may quote a whole object.
  Error explain(const Error& failure) const {
    if (staged_.unparsed) return *staged_.unparsed;
    for (const doc::Value& document : staged_.documents) {
      if (doc::kind_of(document).empty() || doc::name_of(document).empty())
        return Error("this document has no `kind` or no `metadata.name`", document.place());
    }
    if (!has_substring(failure.what(), "unmarshal errors")) return failure;
    Sources& sources = request_.source.sources();
    for (const doc::Value& document : staged_.documents) {
      const FileId file = document.origin().file;
      try {
        if (file != 0) doc::parse_yaml(sources.text(file), file, {.yaml_1_1 = false});
      } catch (const Error& repeated_key) {
        return repeated_key;
      }
    }
    return failure;
  }

  void report_missing_path() {
    const std::string why = request_.source.why_missing(staged_.path);
    const std::string similar = request_.source.similar_folder(staged_.path);
    stop(Build::Status::kFailed, kMissingPathRule,
         fmt::format("the path `{}` {}{}, so Flux would apply and prune nothing", written_, why,
                     why == "does not exist" ? " in the source" : ""),
         Error("", {}, similar.empty() ? "" : fmt::format("did you mean `./{}`?", similar)));
  }

  void leave_unchecked(const Error& error) {
    stop(
        Build::Status::kUnchecked, kUncheckedPathRule,
        fmt::format("the path `{}` is not built{}: {}", written_, build_.objects.empty() ? "" : " whole", error.what()),
        error);
  }

  void stop(Build::Status status, const report::Rule& rule, std::string message, const Error& cause) {
    build_.status = status;
    build_.problem = {
        .rules = {rule},
        .severity = status == Build::Status::kFailed ? report::Severity::kError : report::Severity::kWarning,
        .message = std::move(message),
        .origin = cause.origin ? cause.origin : place_,
        .fix = cause.fix};
    if (cause.origin && place_) build_.problem.related = {{place_, "the path that Flux builds"}};
  }

  const BuildRequest& request_;
  std::string written_;
  Origin place_;
  Staged staged_;
  Build build_;
};

}  // namespace

void add_patches_and_images(const doc::Value& spec, doc::Value& kustomization) {
  for (const doc::Value& patch : spec["patches"].items())
    kustomization.edit("patches").push_back(only_keys(patch, {"patch", "target"}));
  for (const doc::Value& image : spec["images"].items()) {
    doc::List& images = kustomization.edit("images").mutable_items();
    const auto own = std::find_if(images.begin(), images.end(),
                                  [&](const doc::Value& other) { return other["name"] == image["name"]; });
    doc::Value& merged = own == images.end() ? images.emplace_back(only_keys(image, {"name"})) : *own;
    if (!image["newName"].str().empty()) merged.set("newName", image["newName"]);
    if (image["newTag"].str().empty() && image["digest"].str().empty()) continue;
    for (const char* key : {"newTag", "digest"}) merged.set(key, image[key].str());
  }
}

std::vector<Build> build_paths(const std::vector<BuildRequest>& requests) {
  std::vector<PathBuilder> builders(requests.begin(), requests.end());
  parallel_for(builders.size(), [&](std::size_t i) { builders[i].stage(); });
  std::vector<PathBuilder*> waiting;
  std::vector<const Staged*> staged;
  for (PathBuilder& builder : builders) {
    if (builder.staged() == nullptr) continue;
    waiting.push_back(&builder);
    staged.push_back(builder.staged());
  }
  std::vector<Kustomized> results = kustomize(staged);
  parallel_for(waiting.size(), [&](std::size_t i) { waiting[i]->take(std::move(results[i])); });
  std::vector<Build> builds;
  builds.reserve(builders.size());
  for (PathBuilder& builder : builders) builds.push_back(std::move(builder).result());
  return builds;
}

Build build_path(const SourceTree& source, const doc::Value& spec) {
  return std::move(build_paths({{source, spec}})[0]);
}

}  // namespace crosscheck::flux
