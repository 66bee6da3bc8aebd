#include "cli/render_inputs.h"

#include <fmt/core.h>

#include "base/file_system.h"
#include "base/text.h"
#include "doc/load.h"
#include "doc/yaml.h"
#include "workspace/render_objects.h"

namespace crosscheck::cli {
namespace {

std::vector<doc::Value> load_render_objects(Sources& sources, const std::vector<std::string>& paths) {
  std::vector<doc::Value> objects;
  for (const std::string& path : paths) {
    for (doc::Value& object : workspace::load_render_objects(sources, path)) objects.push_back(std::move(object));
  }
  return objects;
}

doc::Value load_render_object(Sources& sources, const std::string& path, std::string_view kind = {}) {
  return workspace::first_render_object(workspace::load_render_objects(sources, path), path, kind);
}

std::pair<std::string, std::string> key_and_value(std::string_view text, std::string_view flag) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) throw Error(fmt::format("{} takes KEY=VALUE, not `{}`", flag, text));
  return {std::string(text.substr(0, equals)), std::string(text.substr(equals + 1))};
}

/// One flag may hold several pairs, separated by `;`. `\;` is a semicolon.
std::vector<std::pair<std::string, std::string>> context_pairs(const std::vector<std::string>& flags,
                                                               std::string_view flag) {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const std::string& text : flags) {
    std::string pair;
    for (std::size_t i = 0; i <= text.size(); ++i) {
      if (i < text.size() && text[i] != ';') {
        if (text.compare(i, 2, "\\;") == 0) ++i;
        pair += text[i];
      } else if (!pair.empty()) {
        pairs.push_back(key_and_value(std::exchange(pair, {}), flag));
      }
    }
  }
  return pairs;
}

std::vector<doc::Value> load_openapi_documents(Sources& sources, const std::string& folder) {
  std::vector<doc::Value> documents;
  for (const fs::path& file : sources.files().files_under(folder, is_json_path))
    documents.push_back(doc::load_document(sources, file));
  if (documents.empty()) throw Error(fmt::format("no JSON files found in {}", folder));
  return documents;
}

}  // namespace

void RenderInputs::declare(Options& options) {
  options.add("XR", &xr_, "The composite resource, or with --xrd a claim; alone, the file or name of an example")
      .required = true;
  options.add("COMPOSITION", &composition_, "The Composition; without it, everything is found as validate finds it");
  options.add("FUNCTIONS", &functions_, "A file or folder of Functions; without it, steps are known by their input");
  options.add("--xrd", &xrd_, "The XRD, whose defaults are applied to the XR");
  options.add("-o,--observed-resources", &observed_, "A file or folder of composed resources that exist already");
  options.add("-e,--required-resources", &required_, "A file or folder of objects that functions may ask for");
  options.add("--extra-resources", &extra_, "The older name of --required-resources");
  options.add("--connection-details", &connection_secrets_,
              "A file or folder of the connection Secrets of observed resources");
  options.add_path("-s,--required-schemas", &schemas_, "A folder of OpenAPI v3 JSON files that functions may ask for");
  options.add("--context-files", &context_files_, "KEY=FILE: a JSON or YAML value for the starting context");
  options.add("--context-values", &context_values_, "KEY=VALUE: the same, written out; wins over --context-files");
  options.add("--function-credentials", &credentials_, "A file or folder of Secrets for the steps' credentials");
  options.add("-a,--function-annotations", &annotations_, "KEY=VALUE: an annotation to set on every Function");
}

bool RenderInputs::has_flags() const {
  return !xrd_.empty() || !schemas_.empty() || !observed_.empty() || !required_.empty() || !extra_.empty() ||
         !connection_secrets_.empty() || !credentials_.empty() || !context_files_.empty() || !context_values_.empty() ||
         !annotations_.empty();
}

std::vector<doc::Value> RenderInputs::load_functions(Sources& sources) const {
  std::vector<doc::Value> functions;
  if (!functions_.empty()) functions = workspace::only_functions(workspace::load_render_objects(sources, functions_));
  for (const std::string& annotation : annotations_) {
    const auto [key, value] = key_and_value(annotation, "--function-annotations");
    for (doc::Value& function : functions) function.edit("metadata").edit("annotations").set(key, value);
  }
  return functions;
}

doc::Value RenderInputs::load_context(Sources& sources) const {
  doc::Value context = doc::Value::map();
  for (const auto& [key, path] : context_pairs(context_files_, "--context-files")) {
    sources.files().admit(path);
    context.set(key, doc::load_document(sources, path));
  }
  for (const auto& [key, text] : context_pairs(context_values_, "--context-values")) {
    context.set(key, doc::parse_yaml_document(text, sources.add("--context-values " + key, text)));
  }
  return context;
}

compose::RenderInput RenderInputs::load(Sources& sources) const {
  compose::RenderInput input;
  input.xr = load_render_object(sources, xr_);
  input.composition = load_render_object(sources, composition_, "Composition");
  input.functions = load_functions(sources);
  if (!xrd_.empty()) input.xrd = load_render_object(sources, xrd_, "CompositeResourceDefinition");
  for (const auto* paths : {&required_, &extra_, &connection_secrets_}) {
    for (doc::Value& object : load_render_objects(sources, *paths))
      input.required_resources.push_back(std::move(object));
  }
  input.observed_resources = load_render_objects(sources, observed_);
  input.credentials = load_render_objects(sources, credentials_);
  if (!schemas_.empty()) input.openapi_documents = load_openapi_documents(sources, schemas_);
  input.context = load_context(sources);
  return input;
}

}  // namespace crosscheck::cli
