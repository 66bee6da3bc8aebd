#include "compose/config_maps.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "base/error.h"
#include "base/paths.h"
#include "base/text.h"
#include "compose/objects/findings.h"
#include "doc/object.h"

namespace crosscheck::compose {
namespace {

using doc::Value;

/// A ConfigMap, or an entry of a kustomization's `configMapGenerator`.
struct ConfigMapSource {
  Value written;
  Value kustomization;
};

fs::path folder_of(const Sources& sources, const Value& written) {
  return sources.path(written.origin().file).parent_path();
}

std::vector<ConfigMapSource> config_maps_named(const Repository& repository, const std::string& name,
                                               const fs::path& near) {
  std::vector<ConfigMapSource> found;
  for (const Value& kustomization : repository.kustomizations("configMapGenerator", near)) {
    for (const Value& generator : kustomization["configMapGenerator"].items()) {
      const std::string& own = generator["name"].str();
      if (name == own || name == kustomization["namePrefix"].str() + own + kustomization["nameSuffix"].str())
        found.push_back({generator, kustomization});
    }
  }
  for (const Value& object : repository.objects("ConfigMap", name, near)) {
    if (doc::name_of(object) == name) found.push_back({object, {}});
  }
  return found;
}

/// kustomize carries a hash into the references that it knows, and a DeploymentRuntimeConfig's are not among them.
void require_plain_name(const Repository& repository, const ConfigMapSource& source, const fs::path& near) {
  if (source.written["options"]["disableNameSuffixHash"].as_bool() ||
      source.kustomization["generatorOptions"]["disableNameSuffixHash"].as_bool())
    return;
  for (const Value& kustomization : repository.kustomizations({}, near)) {
    if (kustomization.has("configurations") || kustomization.has("replacements")) return;
  }
  throw Error(
      fmt::format("kustomize adds a hash to the name of the ConfigMap `{}`, but not to the volume that names it",
                  source.written["name"].str()),
      source.written["name"].place(), "set `options: {disableNameSuffixHash: true}` on the generator");
}

void add_generated_files(Sources& sources, const Value& generator, std::map<std::string, FileId>& files) {
  for (const Value& entry : generator["files"].items()) {
    const std::size_t equals = entry.str().find('=');
    const fs::path file = entry.str().substr(equals + 1);
    const std::string key = equals == std::string::npos ? file.filename().native() : entry.str().substr(0, equals);
    files[key] = in_context({}, entry.place(), [&] { return sources.load(folder_of(sources, generator) / file); });
  }
  for (const Value& literal : generator["literals"].items()) {
    const std::size_t equals = literal.str().find('=');
    std::string text = literal.str().substr(equals + 1);
    if (text.size() > 1 && text.front() == text.back() && (text.front() == '"' || text.front() == '\''))
      text = text.substr(1, text.size() - 2);
    files[literal.str().substr(0, equals)] = sources.add_embedded("template", std::move(text), literal.origin());
  }
}

}  // namespace

ConfigMapFiles find_config_map(Sources& sources, const Repository& repository, const std::string& name,
                               const fs::path& near) {
  std::vector<ConfigMapSource> candidates = config_maps_named(repository, name, near);
  ConfigMapFiles found{.has_variants = candidates.size() > 1};
  std::erase_if(candidates, [](const ConfigMapSource& source) { return source.written["behavior"] == "merge"; });
  if (candidates.empty()) {
    throw MountedFromElsewhere(
        fmt::format("the templates are mounted from the ConfigMap `{}`, which is not in this repository", name));
  }
  const ConfigMapSource& source =
      *std::max_element(candidates.begin(), candidates.end(), [&](const auto& a, const auto& b) {
        return shared_depth(near, folder_of(sources, a.written)) < shared_depth(near, folder_of(sources, b.written));
      });
  for (const char* field : {"binaryData", "envs", "env"}) {
    if (!source.written.has(field)) continue;
    throw MountedFromElsewhere(fmt::format("templates are not read from the `{}` of the ConfigMap `{}`", field, name),
                               source.written[field].place());
  }
  found.origin = source.written.place();
  if (source.kustomization.is_map()) {
    require_plain_name(repository, source, near);
    add_generated_files(sources, source.written, found.files);
  }
  for (const auto& [key, text] : source.written["data"].entries())
    found.files[key] = sources.add_embedded("template", text.str(), text.origin());
  return found;
}

}  // namespace crosscheck::compose
