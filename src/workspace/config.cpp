#include "workspace/config.h"

#include <fmt/core.h>

#include "base/file_system.h"
#include "base/text.h"
#include "doc/expect.h"
#include "doc/json.h"
#include "doc/load.h"

namespace crosscheck::workspace {
namespace {

constexpr int kConfigVersion = 1;

fs::path find_config_file(const FileSystem& files, fs::path folder) {
  for (;; folder = folder.parent_path()) {
    for (const char* name : {"crosscheck.yaml", "crosscheck.yml", "crosscheck.YAML", "crosscheck.YML"}) {
      if (files.has_marker(folder / name)) return folder / name;
    }
    if (files.has_marker(folder / ".git") || folder == folder.parent_path()) return {};
  }
}

// As written, since YAML would read `1.30` as the number 1.3.
std::string scalar_as_written(const doc::Value& value, std::string_view what, const Sources& sources) {
  if (value.is_null() || value.is_string()) return value.str();
  if (value.is_list() || value.is_map()) doc::expect_kind(value, what, doc::Kind::kString);
  const std::string_view rest = sources.text(value.origin().file).substr(value.origin().offset);
  return rest.starts_with('&') || rest.starts_with('!') ? doc::to_text(value)
                                                        : std::string(rest.substr(0, rest.find_first_of(" \t\r\n,]}")));
}

void check_config_version(const doc::Value& root) {
  if (!root.has("version")) throw Error("the configuration needs a `version`", root.place(), "add `version: 1`");
  if (root["version"] != kConfigVersion) {
    throw Error(fmt::format("configuration version {} is not known", doc::to_json(root["version"])),
                root["version"].place(), "this release reads `version: 1`");
  }
}

Acceptance parse_acceptance(const doc::Value& entry) {
  constexpr std::string_view kWhat = "an entry of `unchecked`";
  doc::expect_keys(entry, kWhat, {"kind", "step", "composition", "path", "reason"});
  Acceptance acceptance{.kind = doc::optional_string(entry, "kind"),
                        .step = doc::optional_string(entry, "step"),
                        .composition = doc::optional_string(entry, "composition"),
                        .path = doc::optional_string(entry, "path"),
                        .reason = doc::required_string(entry, kWhat, "reason")};
  if (acceptance.kind.empty() && acceptance.step.empty() && acceptance.composition.empty() && acceptance.path.empty())
    throw Error("this entry of `unchecked` names nothing", entry.place(),
                "add `kind`, `step`, `composition` or `path`");
  return acceptance;
}

void read_settings(const doc::Value& root, const Sources& sources, Config& config) {
  doc::expect_keys(root, "crosscheck.yaml",
                   {"version", "kcl_version", "crossplane_version", "kubernetes_version", "waivers", "unchecked",
                    "exclude", "sources", "schemas", "environment_configs", "variables", "rules", "drift",
                    "cluster_groups", "observed_status"});
  check_config_version(root);
  config.kcl_version = scalar_as_written(root["kcl_version"], "`kcl_version`", sources);
  config.crossplane_version = scalar_as_written(root["crossplane_version"], "`crossplane_version`", sources);
  config.kubernetes_version = scalar_as_written(root["kubernetes_version"], "`kubernetes_version`", sources);
  config.waivers = report::parse_waivers(root["waivers"], config.root);
  for (const doc::Value& entry : doc::expect_kind(root["unchecked"], "`unchecked`", doc::Kind::kList).items())
    config.unchecked.push_back(parse_acceptance(entry));
  config.exclude = doc::optional_strings(root, "exclude");
  for (const doc::Entry& entry : doc::expect_kind(root["sources"], "`sources`", doc::Kind::kMap).entries()) {
    config.sources[entry.key] =
        normal_path(config.root / doc::required_string(root["sources"], "`sources`", entry.key));
  }
  for (const std::string& location : doc::optional_strings(root, "schemas")) {
    const bool is_remote = has_substring(location, "://") || location == "default";
    config.schemas.push_back(is_remote ? location : (config.root / location).lexically_normal().string());
  }
  for (const std::string& file : doc::optional_strings(root, "environment_configs")) {
    config.environment_configs.push_back((config.root / file).lexically_normal());
  }
  for (const doc::Entry& entry : doc::expect_kind(root["variables"], "`variables`", doc::Kind::kMap).entries()) {
    config.variables[entry.key] = scalar_as_written(entry.value, fmt::format("variable `{}`", entry.key), sources);
  }
  config.rules = root["rules"];
  config.drift = root["drift"];
  config.cluster_groups = root["cluster_groups"];
  config.observed_status = root["observed_status"];
}

}  // namespace

Config load_config(Sources& sources, const std::filesystem::path& start, const std::filesystem::path& explicit_file) {
  const FileSystem& files = sources.files();
  const std::optional<fs::path> top = files.git_top(start);
  if (top) files.add_checkout(*top);
  Config config;
  config.root = files.is_file(start) ? normal_path(start.parent_path()) : normal_path(start);
  const fs::path file = explicit_file.empty() ? find_config_file(files, config.root) : explicit_file;
  if (file.empty()) return config;
  config.root = normal_path(file.parent_path());
  if (!top && is_under(normal_path(start), config.root)) files.add_checkout(config.root);
  files.admit(file);
  config.file = sources.load(file);
  const doc::Value root = doc::load_document(sources, file);
  if (!root.is_null()) read_settings(root, sources, config);
  return config;
}

}  // namespace crosscheck::workspace
