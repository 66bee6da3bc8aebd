#include "flux/kustomize.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/parallel.h"
#include "base/text.h"
#include "doc/json.h"
#include "doc/object.h"
#include "doc/yaml.h"
#include "flux/paths.h"
#include "flux/shortcuts.h"

namespace crosscheck::flux {
namespace {

/// kustomize compares each object of a run with each other one.
constexpr std::size_t kMostObjectsInASharedRun = 100;

std::vector<std::string> kustomize_command() {
  const char* const lenient = "--load-restrictor=LoadRestrictionsNone";
  if (const std::optional<fs::path> program = find_program("kustomize")) return {program->string(), "build", lenient};
  if (const std::optional<fs::path> program = find_program("kubectl")) return {program->string(), "kustomize", lenient};
  return {};
}

void put_under(const std::string& folder, const Staged& staged, Files& files) {
  for (const auto& [path, contents] : staged.files) files[folder + '/' + path] = contents;
}

// With a schema of its own, kustomize does not load Kubernetes'.
void give_empty_schema(const std::string& folder, Files& files) {
  files[join_path(folder, "crosscheck-no-schemas.json")] = R"({"swagger": "2.0", "definitions": {}})";
  files[join_path(folder, "kustomization.yaml")] += "openapi: {path: crosscheck-no-schemas.json}\n";
}

// The cache may be uploaded.
bool is_plain_secret(const doc::Value& object) {
  return doc::is_kind(object, "", "Secret") && !object.has("sops") &&
         !(object["data"].empty() && object["stringData"].empty());
}

// Later lines quote the object at fault, which may be a Secret, and so does a list of literals.
std::string cause_in(const std::string& output) {
  const std::string message = replace_all(replace_all(output, "'source/", "'"), " source/", " ");
  const std::size_t start = message.find("rror: ");
  std::string line(trim(split(start == std::string::npos ? message : message.substr(start + 6), '\n')[0]));
  if (has_substring(line, "literal sources ["))
    return "a generator's `literals` must each be KEY=VALUE, with keys that differ";
  if (has_substring(line, "trouble configuring builtin Patch"))
    return "a patch is neither a whole object with a name, nor a JSON patch with a `target`";
  return line;
}

class Kustomizer {
 public:
  explicit Kustomizer(const std::vector<const Staged*>& builds) : builds_(builds), results_(builds.size()) {}

  std::vector<Kustomized> run() && {
    if (command_.empty()) {
      const CannotBuildHere missing("neither kustomize nor kubectl is on the PATH", {}, "install one of them");
      return {builds_.size(), {.failure = std::make_exception_ptr(missing)}};
    }
    jobs_.resize(builds_.size());
    parallel_for(builds_.size(), [&](std::size_t i) { prepare(i); });
    const std::vector<Run> runs = plan_runs();
    parallel_for(runs.size(), [&](std::size_t i) { carry_out(runs[i]); });
    return std::move(results_);
  }

 private:
  struct Job {
    std::optional<CachedResult> cached;
    bool is_done = false;
    bool is_shared = false;
    bool needs_schemas = true;
  };
  /// Indexes of builds.
  using Run = std::vector<std::size_t>;

  void prepare(std::size_t index) {
    const Staged& staged = *builds_[index];
    Job& job = jobs_[index];
    const std::optional<std::string> known = job.cached.emplace(command_, staged.path + digest_of(staged.files)).read();
    if (const std::optional<doc::Value> objects = known ? doc::try_parse_json(*known) : std::nullopt) {
      results_[index].objects = objects->items();
      job.is_done = true;
      return;
    }
    job.is_shared = can_share_a_run(staged);
    job.needs_schemas = needs_builtin_schemas(staged);
  }

  std::vector<Run> plan_runs() const {
    std::vector<Run> runs;
    for (const bool needs_schemas : {true, false}) {
      std::size_t objects = kMostObjectsInASharedRun;
      for (std::size_t i = 0; i < jobs_.size(); ++i) {
        if (!jobs_[i].is_shared || jobs_[i].needs_schemas != needs_schemas) continue;
        objects += builds_[i]->documents.size();
        if (objects > kMostObjectsInASharedRun) {
          runs.emplace_back();
          objects = builds_[i]->documents.size();
        }
        runs.back().push_back(i);
      }
    }
    for (std::size_t i = 0; i < jobs_.size(); ++i) {
      if (!jobs_[i].is_done && !jobs_[i].is_shared) runs.push_back({i});
    }
    return runs;
  }

  void carry_out(const Run& run) {
    const bool is_built = run.size() > 1 && build_together(run);
    for (const std::size_t index : run) {
      try {
        if (!is_built) results_[index].objects = build_alone(index);
        if (std::none_of(results_[index].objects.begin(), results_[index].objects.end(), is_plain_secret))
          jobs_[index].cached->write(doc::to_json(doc::Value::list(results_[index].objects)));
      } catch (const Error&) {
        results_[index] = {.failure = std::current_exception()};
      }
    }
  }

  ProcessResult build_folder(const std::string& folder, const Files& files) const {
    std::vector<std::string> command = command_;
    command.push_back("./" + folder);
    return run_on_copies(command, files);
  }

  std::vector<doc::Value> build_alone(std::size_t index) const {
    Files files;
    put_under("source", *builds_[index], files);
    const std::string folder = join_path("source", builds_[index]->path);
    if (!jobs_[index].needs_schemas) give_empty_schema(folder, files);
    const ProcessResult result = build_folder(folder, files);
    if (result.status == 0) return doc::parse_yaml(result.out);
    throw Error(cause_in(result.err));
  }

  // Each build's objects get its number for an API group, which keeps them apart and tells whose they are.
  bool build_together(const Run& run) {
    Files files;
    std::string all = "resources:\n";
    for (const std::size_t index : run) {
      put_under(fmt::format("source-{}", index), *builds_[index], files);
      files[fmt::format("tagged-{}/kustomization.yaml", index)] = fmt::format(
          "resources: [{}]\npatches:\n- target: {{name: '.*'}}\n  patch: |\n"
          "    - {{op: copy, from: /apiVersion, path: /crosscheckApiVersion}}\n"
          "    - {{op: replace, path: /apiVersion, value: {}/v1}}\n",
          doc::to_json(fmt::format("../source-{}/{}", index, builds_[index]->path)), index);
      all += fmt::format("- ../tagged-{}\n", index);
    }
    files["all/kustomization.yaml"] = all;
    if (!jobs_[run[0]].needs_schemas) give_empty_schema("all", files);
    try {
      const ProcessResult result = build_folder("all", files);
      if (result.status != 0) return false;
      for (doc::Value& object : doc::parse_yaml(result.out)) {
        const std::size_t index = parse_int(doc::group_of(doc::api_version_of(object))).value_or(-1);
        if (std::count(run.begin(), run.end(), index) == 0) return false;
        object.set("apiVersion", doc::Value(object["crosscheckApiVersion"]));
        object.erase("crosscheckApiVersion");
        results_[index].objects.push_back(std::move(object));
      }
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  const std::vector<const Staged*>& builds_;
  std::vector<std::string> command_ = kustomize_command();
  std::vector<Job> jobs_;
  std::vector<Kustomized> results_;
};

}  // namespace

std::vector<Kustomized> kustomize(const std::vector<const Staged*>& builds) {
  if (builds.empty()) return {};
  std::vector<Kustomized> results = Kustomizer(builds).run();
  // kustomize's own order depends on how the builds were run.
  const auto identity = [](const doc::Value& object) {
    return std::tie(doc::kind_of(object), doc::namespace_of(object), doc::name_of(object), doc::api_version_of(object));
  };
  for (Kustomized& result : results) {
    std::sort(result.objects.begin(), result.objects.end(),
              [&](const doc::Value& a, const doc::Value& b) { return identity(a) < identity(b); });
  }
  return results;
}

}  // namespace crosscheck::flux
