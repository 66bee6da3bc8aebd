#include "flux/stage.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/text.h"
#include "base/unicode.h"
#include "doc/object.h"
#include "doc/yaml.h"
#include "flux/paths.h"

namespace crosscheck::flux {
namespace {

// kustomize reads YAML 1.2. Where it refuses two equal keys, it is left to say so.
constexpr doc::YamlOptions kAsKustomize = {.yaml_1_1 = false, .allow_duplicate_keys = true};
constexpr doc::YamlStyle kAsWritten = {.sort_keys = false, .fold_long_lines = false};

// Go matches some other letters with `k` and `s`, so such a key could name a file that we do not see.
std::string folded_key(const std::string& key) {
  if (std::any_of(key.begin(), key.end(), [](unsigned char c) { return c >= 0x80; }))
    throw CannotBuildHere(fmt::format("the key `{}` of a kustomization is not ASCII", key));
  return to_lower_ascii(key);
}

bool looks_inline(const std::string& reference) { return has_substring(reference, "\n") || reference.starts_with('{'); }

CannotBuildHere not_fetched(const std::string& reference, Origin place) {
  const std::size_t password_end = reference.find('@');
  return CannotBuildHere(
      fmt::format("the remote base {} is not fetched", split(reference.substr(password_end + 1), '\n')[0]), place,
      "copy it into the repository, or give it a Flux source and a Kustomization of its own");
}

// What a kustomization sets on every object, so that those fields have places too.
void add_own_fields(const doc::Value& kustomization, Staged& staged) {
  using doc::Value;
  const auto add_metadata = [&](const char* field, const Value& value) {
    if (!value.is_null())
      staged.patches.push_back({Value::map(), Value::map({{"metadata", Value::map({{field, value}})}}), true});
  };
  add_metadata("namespace", kustomization["namespace"]);
  add_metadata("labels", kustomization["commonLabels"]);
  add_metadata("annotations", kustomization["commonAnnotations"]);
  for (const Value& labels : kustomization["labels"].items()) add_metadata("labels", labels["pairs"]);
  for (const Value& replicas : kustomization["replicas"].items()) {
    staged.patches.push_back({Value::map({{"name", replicas["name"]}}),
                              Value::map({{"spec", Value::map({{"replicas", replicas["count"]}})}}), true});
  }
}

}  // namespace

void add_inline_patch(Sources& sources, const doc::Value& text, const doc::Value& target, Staged& staged) {
  const FileId file = text.origin() ? sources.add_embedded("patch", text.str(), text.origin()) : 0;
  try {
    for (doc::Value& body : doc::parse_yaml(text.str(), file, kAsKustomize))
      staged.patches.push_back({target, std::move(body)});
  } catch (const Error& error) {
    if (!staged.unparsed) staged.unparsed = error;
  }
}

std::optional<fs::path> Stager::kustomization_file(const std::string& folder) const {
  for (const char* name : {"kustomization.yaml", "kustomization.yml", "Kustomization"}) {
    if (std::optional<fs::path> file = source_.file(join_path(folder, name))) return file;
  }
  return std::nullopt;
}

std::vector<doc::Value> Stager::read_documents(const fs::path& file) const {
  const FileId id = source_.sources().load(file);
  return doc::parse_yaml(source_.sources().text(id), id, kAsKustomize);
}

std::vector<doc::Value> Stager::try_documents(const std::string& folder, const std::string& reference) {
  const std::optional<fs::path> file = source_.file(join_path(folder, reference));
  try {
    return file ? read_documents(*file) : std::vector<doc::Value>();
  } catch (const Error& error) {
    if (!staged_.unparsed) staged_.unparsed = error;
    return {};
  }
}

void Stager::collect_manifests(const std::string& folder, const std::string& relative, doc::Value& resources) const {
  for (const std::string& name : source_.names_in(join_path(folder, relative))) {
    const std::string inner = join_path(relative, name);
    const std::string path = join_path(folder, inner);
    if (!source_.is_folder(path)) {
      if ((name.ends_with(".yaml") || name.ends_with(".yml")) && source_.file(path)) resources.push_back("./" + inner);
    } else if (kustomization_file(path)) {
      resources.push_back("./" + inner);
    } else {
      collect_manifests(folder, inner, resources);
    }
  }
}

doc::Value Stager::kustomization_of(const std::string& folder) const {
  if (const std::optional<fs::path> file = kustomization_file(folder)) {
    const std::vector<doc::Value> documents = read_documents(*file);
    return documents.empty() ? doc::Value::map() : documents[0];
  }
  doc::Value resources = doc::Value::list();
  collect_manifests(folder, "", resources);
  return doc::Value::map({{"resources", resources}});
}

void Stager::add(const std::string& folder, doc::Value kustomization) {
  const std::string file_name = join_path(folder, "kustomization.yaml");
  seen_.insert({folder, file_name});
  if (const std::optional<fs::path> file = kustomization_file(folder)) staged_.inputs.push_back(*file);
  // kustomize matches these keys in any case.
  for (std::size_t i = 0; i < kustomization.entries().size(); ++i) {
    const auto is_one_of = [key = folded_key(kustomization.entries()[i].key)](std::string_view keys) {
      return has_substring(keys, ' ' + key + ' ');
    };
    doc::Value& value = kustomization.mutable_value_at(i);
    if (is_one_of(" helmcharts helmchartinflationgenerator ") && !value.empty())
      throw Error(fmt::format("{} inflates a Helm chart, which Flux's kustomize does not do", file_name),
                  value.place());
    if (is_one_of(" resources bases components ") && value.is_list()) add_resources(folder, value);
    for (const doc::Value& item : value.items()) {
      if (is_one_of(" crds configurations patchesstrategicmerge patches "))
        add_reference(folder, item.str(), item.place());
      if (is_one_of(" generators transformers validators ") && item.is_string()) add_plugin(folder, item);
    }
    if (is_one_of(" patches patchesjson6902 replacements configmapgenerator secretgenerator openapi ")) {
      add_files_named_in(folder, value);
      for (const doc::Value& item : value.items()) add_files_named_in(folder, item);
    }
  }
  add_patches(folder, kustomization);
  add_generated(folder, kustomization);
  add_own_fields(kustomization, staged_);
  staged_.files[file_name] = doc::to_yaml(kustomization, kAsWritten);
  staged_.kustomizations.push_back(std::move(kustomization));
}

// kustomize takes these for remote before it looks for a file of that name.
bool Stager::is_remote(const std::string& folder, const std::string& reference) const {
  const std::string first = to_lower_ascii(reference.substr(0, reference.find('/')));
  // What it cannot read as objects, it opens, so a text of several lines may be an address too.
  static const RE2 kAddress(R"((?i)^\s*(git::|[a-z]+://|[a-z][a-z0-9-]*@|github\.com[/:]))");
  if (looks_inline(reference)) return RE2::PartialMatch(reference, kAddress);
  if (has_substring(first, ":") || has_substring(first, "@") || first == "github.com") return true;
  const std::string path = join_path(folder, reference);
  return !first.starts_with('.') && has_substring(first, ".") && has_substring(reference, "//") &&
         !source_.is_folder(path) && !source_.file(path);
}

void Stager::add_resources(const std::string& folder, doc::Value& references) {
  std::erase_if(references.mutable_items(), [&](const doc::Value& reference) {
    if (is_remote(folder, reference.str())) {
      if (!staged_.remote_base) staged_.remote_base = not_fetched(reference.str(), reference.place());
      return true;
    }
    const bool is_new = !seen_.contains(join_path(folder, reference.str()));
    add_reference(folder, reference.str(), reference.place());
    if (!is_new) return false;
    for (doc::Value& document : try_documents(folder, reference.str())) {
      const bool is_list = doc::kind_of(document).ends_with("List") && document.has("items");
      const doc::List& items = document["items"].items();
      if (is_list) staged_.documents.insert(staged_.documents.end(), items.begin(), items.end());
      if (!is_list) staged_.documents.push_back(std::move(document));
    }
    return false;
  });
}

void Stager::add_patches(const std::string& folder, const doc::Value& kustomization) {
  for (const char* key : {"patchesStrategicMerge", "patches", "patchesJson6902"}) {
    for (const doc::Value& patch : kustomization[key].items()) {
      const bool is_inline = patch.has("patch") || looks_inline(patch.str());
      if (is_inline) {
        add_inline_patch(source_.sources(), patch.is_map() ? patch["patch"] : patch, patch["target"], staged_);
        continue;
      }
      for (doc::Value& body : try_documents(folder, (patch.is_map() ? patch["path"] : patch).str()))
        staged_.patches.push_back({patch["target"], std::move(body)});
    }
  }
}

// Stand-ins for what the generators make, to give it places. The files of a Secret get none, so no line of theirs is
// quoted.
void Stager::add_generated(const std::string& folder, const doc::Value& kustomization) {
  for (const auto& [key, kind] : {std::pair("configMapGenerator", "ConfigMap"), {"secretGenerator", "Secret"}}) {
    for (const doc::Value& generator : kustomization[key].items()) {
      doc::Value made = value_at(generator.place());
      made.set("kind", kind);
      made.edit("metadata").set("name", generator["name"]);
      for (const std::string& entry : generator["files"].strings()) {
        const std::size_t equals = entry.find('=');
        const std::string path = join_path(folder, entry.substr(equals + 1));
        const std::optional<fs::path> file = source_.file(path);
        if (doc::kind_of(made) == "Secret" || !file || !is_valid_utf8(staged_.files[path])) continue;
        const std::string name = equals == std::string::npos ? file->filename().string() : entry.substr(0, equals);
        made.edit("data").set(name, value_at({source_.sources().load(*file), 0}));
      }
      staged_.documents.push_back(std::move(made));
    }
  }
}

void Stager::add_files_named_in(const std::string& folder, const doc::Value& settings) {
  for (const doc::Entry& entry : settings.entries()) {
    const std::string key = folded_key(entry.key);
    if (key == "replacements") {
      for (const doc::Value& item : entry.value.items()) add_files_named_in(folder, item);
    }
    if (key != "path" && key != "paths" && key != "files" && key != "envs" && key != "env" && key != "targetfilepath")
      continue;
    for (const doc::Value& reference : entry.value.is_list() ? entry.value.items() : doc::List{entry.value}) {
      const std::string& text = reference.str();
      add_reference(folder, key == "files" ? text.substr(text.find('=') + 1) : text, reference.place());
    }
  }
}

void Stager::add_plugin(const std::string& folder, const doc::Value& reference) {
  add_reference(folder, reference.str(), reference.place());
  const std::string path = join_path(folder, reference.str());
  const bool is_inline = has_substring(reference.str(), "\n");
  const std::optional<fs::path> file = is_inline ? std::nullopt : source_.file(path);
  if (!is_inline && !file)
    throw CannotBuildHere(fmt::format("the plugins in the folder {} are not followed", path), reference.place());
  const std::vector<doc::Value> plugins =
      file ? read_documents(*file) : doc::parse_yaml(reference.str(), 0, kAsKustomize);
  // kustomize then reads just what we did.
  if (file) staged_.files[path] = doc::to_yaml_stream(plugins, kAsWritten);
  for (const doc::Value& settings : plugins) {
    if (doc::api_version_of(settings) != "builtin" || settings.has("items"))
      throw CannotBuildHere(fmt::format("the kustomize plugin {} is not run", doc::kind_of(settings)),
                            reference.place());
    add_files_named_in(folder, settings);
  }
}

void Stager::add_reference(const std::string& folder, const std::string& reference, Origin place) {
  if (reference.empty()) return;
  const std::string path = join_path(folder, reference);
  if (is_remote(folder, reference)) throw not_fetched(reference, place);
  // What looks inline is still opened as a file or a folder if kustomize cannot parse it.
  if (looks_inline(reference) && !reference.starts_with('/') && !leaves_source(path) && !source_.file(path) &&
      !source_.is_folder(path))
    return;
  const auto refuse = [&](const std::string& why) {
    return Error(fmt::format("{} refers to {}, which {}", join_path(folder, "kustomization.yaml"), reference, why),
                 place);
  };
  if (reference.starts_with('/') || leaves_source(path)) throw refuse("is outside the source");
  if (!seen_.insert(path).second) return;
  if (seen_.size() > kMaxBuildFiles)
    throw Error(fmt::format("the build takes more than the limit of {} files", kMaxBuildFiles));
  if (const std::optional<fs::path> file = source_.file(path)) {
    staged_.inputs.push_back(*file);
    staged_.files[path] = source_.files().read(*file);
  } else if (kustomization_file(path)) {
    add(path, kustomization_of(path));
  } else {
    throw refuse(source_.is_folder(path) ? "has no kustomization file" : source_.why_missing(path));
  }
}

}  // namespace crosscheck::flux
