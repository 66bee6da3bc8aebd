#include "crosscheck/render.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/options.h"
#include "analysis/repository_view.h"
#include "base/file_system.h"
#include "base/unicode.h"
#include "compose/print.h"
#include "doc/object.h"
#include "doc/yaml.h"
#include "kcl/named_version.h"
#include "library/public_forms.h"
#include "workspace/layout.h"
#include "workspace/render_objects.h"
#include "workspace/single_render.h"

namespace crosscheck::render {
namespace {

// The root of a composition that has no repository. No file can lie under it.
constexpr const char* kNoRepository = "/dev/null/no-repository";

std::string input_name(const Input& input, std::string_view field) {
  return input.path.empty() ? fmt::format("<{}>", field) : display_path(input.path);
}

std::vector<doc::Value> objects_of(const Input& input, std::string_view field, Sources& sources) {
  if (input.text) {
    return workspace::read_render_objects(sources, sources.add(input_name(input, field), decode_text(*input.text)));
  }
  if (input.path.empty()) throw Error(fmt::format("`{}` has neither a path nor a text", field));
  // Made absolute, or `-` would read the caller's standard input.
  return workspace::load_render_objects(sources, fs::absolute(input.path));
}

std::vector<doc::Value> objects_of(const std::vector<Input>& inputs, std::string_view field, Sources& sources) {
  std::vector<doc::Value> objects;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    for (doc::Value& object : objects_of(inputs[i], fmt::format("{}[{}]", field, i), sources))
      objects.push_back(std::move(object));
  }
  return objects;
}

doc::Value object_of(const Input& input, std::string_view field, std::string_view kind, Sources& sources) {
  return workspace::first_render_object(objects_of(input, field, sources), input_name(input, field), kind);
}

compose::RenderInput read_inputs(const Request& request, Sources& sources) {
  compose::RenderInput input;
  input.xr = object_of(request.xr, "xr", "", sources);
  input.composition = object_of(request.composition, "composition", "Composition", sources);
  if (request.functions)
    input.functions = workspace::only_functions(objects_of(*request.functions, "functions", sources));
  if (request.xrd) input.xrd = object_of(*request.xrd, "xrd", "CompositeResourceDefinition", sources);
  input.observed_resources = objects_of(request.observed_resources, "observed_resources", sources);
  input.required_resources = objects_of(request.required_resources, "required_resources", sources);
  input.credentials = objects_of(request.credentials, "credentials", sources);
  input.context = doc::Value::map();
  for (const auto& [key, text] : request.context) {
    input.context.set(key, doc::parse_yaml_document(text, sources.add(fmt::format("<context[{}]>", key), text)));
  }
  input.imitate_cli = true;
  return input;
}

Result public_result(compose::RenderResult rendered, compose::Release crossplane, const Sources& sources) {
  Result result;
  report::append(rendered.findings, compose::unchecked_findings(rendered, report::Severity::kError));
  result.findings = library::public_findings(rendered.findings, sources);
  if (rendered.status == compose::RenderStatus::kFailed) result.status = Status::kFailed;
  if (rendered.status != compose::RenderStatus::kRendered) return result;

  result.status = Status::kRendered;
  const std::vector<doc::Value> documents = compose::printed_documents(rendered, crossplane);
  result.yaml = doc::to_yaml_stream(documents);
  for (std::size_t i = 0; i < rendered.resources.size(); ++i) {
    const doc::Value& object = documents[i + 1];  // The XR comes first.
    result.resources.push_back(
        {rendered.resources[i].key, doc::api_version_of(object), doc::kind_of(object), doc::to_yaml(object)});
  }
  return result;
}

Result render_request(const Request& request, Sources& sources) {
  sources.files().confine();
  for (const fs::path& path : request.allow_read) sources.files().allow(path);
  compose::RendererOptions options{
      .root = kNoRepository, .kcl_version = kcl::named_version(request.kcl_version), .offline = request.offline};
  for (const auto& [name, target] : request.function_targets) options.function_flags.push_back(name + '=' + target);
  workspace::Config config;
  std::unique_ptr<const compose::Repository> repository;
  if (!request.composition.path.empty()) {
    const fs::path composition = normal_path(request.composition.path);
    config = workspace::load_config(sources, composition.parent_path());
    options.root = workspace::repository_root(sources.files(), config, composition);
    sources.files().add_checkout(options.root);
    repository = analysis::view_of(sources, options.root, config, {.offline = request.offline});
    options.repository = repository.get();
  }
  compose::RenderInput input = read_inputs(request, sources);
  input.crossplane = compose::parse_crossplane_version(request.crossplane_version.empty() ? config.crossplane_version
                                                                                          : request.crossplane_version);
  return public_result(workspace::render_single(input, std::move(options), config, sources), input.crossplane, sources);
}

}  // namespace

bool Result::ok() const {
  const auto fails = [](const Finding& finding) { return finding.severity == Severity::kError && !finding.waived; };
  return status == Status::kRendered && std::none_of(findings.begin(), findings.end(), fails);
}

Result run(const Request& request) {
  Sources sources;
  try {
    return render_request(request, sources);
  } catch (const Error& error) {
    throw library::public_error(error, sources);
  }
}

}  // namespace crosscheck::render
