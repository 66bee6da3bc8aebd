#include "flux/helm/helm.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include "base/text.h"
#include "doc/json.h"
#include "doc/object.h"
#include "doc/path.h"
#include "doc/yaml.h"
#include "flux/helm/template_places.h"

namespace crosscheck::flux {
namespace {

// helm names a file by the names of its charts, and a subchart's folder need not have that name.
std::string file_named(const Chart& chart, std::string_view name) {
  std::string inner(name.substr(name.find('/') + 1));
  if (chart.files.contains(inner)) return inner;
  const std::size_t last = inner.rfind("/templates/");
  std::string only;
  for (const auto& [path, contents] : chart.files) {
    if (last == std::string::npos || !path.ends_with(inner.substr(last))) continue;
    if (!only.empty()) return {};
    only = path;
  }
  return only;
}

FileId load_template(Sources& sources, const Chart& chart, const std::string& file) {
  const auto place = chart.places.find(file);
  return place == chart.places.end() ? 0 : sources.load(place->second);
}

RefusedValues refused_values(std::string_view message, const HelmRequest& request) {
  // As helm 4 and helm 3 write them.
  static const RE2 kFault(R"(\s*- (?:at '/?([^']*)'|([^ :]+)): (.*))");
  RefusedValues refusal("the values do not fit the chart's schema", request.place);
  for (const std::string_view line : split_lines(message)) {
    std::string pointer;
    std::string dotted;
    std::string why;
    if (!RE2::FullMatch({line.data(), line.size()}, kFault, &pointer, &dotted, &why)) continue;
    const std::string field = pointer.empty() ? replace_all(dotted, "(root)", "") : replace_all(pointer, "/", ".");
    doc::Path path;
    for (const std::string_view step : split(field, '.')) {
      const std::optional<std::int64_t> index = parse_int(step);
      if (!step.empty()) path.push_back(index ? doc::PathSegment(static_cast<std::size_t>(*index)) : step);
    }
    const Origin place = doc::nearest_at(request.values, path).place();
    refusal.related.push_back(
        {place ? place : request.place, field.empty() ? why : fmt::format("`{}`: {}", field, why)});
  }
  return refusal;
}

[[noreturn]] void fail_as_helm(Sources& sources, const Chart& chart, const HelmRequest& request,
                               std::string_view output) {
  const std::size_t start = output.find("Error: ");
  const std::string_view whole = trim(output.substr(start == std::string_view::npos ? 0 : start + 7));
  if (has_substring(whole, "don't meet the specifications of the schema")) throw refused_values(whole, request);
  std::vector<std::string> lines;
  for (const std::string_view line : split_lines(whole.substr(0, whole.find("\n\n")))) lines.emplace_back(trim(line));
  const std::string message = join(lines, " ");

  static const RE2 kTemplate(R"re(([^\s("]+/templates/[^\s:)"]+)(?::(\d+))?)re");
  std::string name;
  std::string line_number;
  const std::string file = RE2::PartialMatch(message, kTemplate, &name, &line_number) ? file_named(chart, name) : "";
  Origin place = request.place;
  if (const FileId id = load_template(sources, chart, file)) {
    const std::vector<std::string_view> written = split(sources.text(id), '\n');
    const std::size_t line = std::clamp<std::int64_t>(parse_int(line_number).value_or(1), 1, std::ssize(written));
    place = {id, static_cast<std::uint32_t>(written[line - 1].data() - written[0].data())};
  }
  if (has_substring(message, "requires kubeVersion") && request.kubernetes_version.empty())
    throw CannotBuildHere(message, place, "give the cluster's version with --kubernetes-version");
  const std::string_view text = file.empty() ? std::string_view() : chart.files.at(file);
  if (has_substring(text, "lookup ") || has_substring(text, ".Capabilities.APIVersions"))
    throw CannotBuildHere("a template that asks the cluster fails without one: " + message, place,
                          "give the values that it would find there");
  throw Error(message, place);
}

std::string run_helm(Sources& sources, const Chart& chart, const HelmRequest& request) {
  const std::optional<fs::path> program = find_program("helm");
  if (!program) throw CannotBuildHere("helm is not on the PATH", {}, "install it");
  std::vector<std::string> command = {program->string(), "template",     "--values=values.json",
                                      "--include-crds",  "--skip-tests", "--namespace=" + request.namespace_name};
  if (!request.kubernetes_version.empty()) command.push_back("--kube-version=" + request.kubernetes_version);
  for (const std::string& version : request.api_versions) command.push_back("--api-versions=" + version);
  command.insert(command.end(), {"--", request.release, "./chart"});
  Files files = {{"values.json", request.values.is_map() ? doc::to_json(request.values) : "{}"}};
  for (const auto& [path, contents] : chart.files) files["chart/" + path] = contents;

  const CachedResult cached(command, digest_of(files));
  if (std::optional<std::string> known = cached.read()) return *std::move(known);
  ProcessResult result = run_on_copies(command, files);
  if (result.status != 0) fail_as_helm(sources, chart, request, result.err);
  if (!request.has_secret_values) cached.write(result.out);
  return std::move(result.out);
}

}  // namespace

Manifests render_chart(Sources& sources, const Chart& chart, const HelmRequest& request) {
  constexpr std::string_view kHeading = "# Source: ";
  // Any id makes the parser note offsets, which `place_in_template` then replaces.
  constexpr FileId kRendered = 1;
  const std::string output = run_helm(sources, chart, request);
  Manifests manifests;
  std::string_view name;
  for (const doc::YamlChunk& chunk : doc::split_yaml_stream(output)) {
    std::string_view text = chunk.text;
    if (const std::size_t heading = text.substr(0, kHeading.size() + 5).find(kHeading);
        heading != std::string_view::npos) {
      text.remove_prefix(heading + kHeading.size());
      name = trim(text.substr(0, text.find('\n')));
      text.remove_prefix(std::min(text.find('\n'), text.size()));
    }
    const FileId file = load_template(sources, chart, file_named(chart, name));
    std::vector<doc::Value> documents;
    try {
      const bool is_strict =
          request.is_for_flux && has_substring(name, "/templates/") && !has_substring(text, "helm.sh/hook");
      if (is_strict) doc::parse_yaml(text, 0, {.yaml_1_1 = false});
      documents = doc::parse_yaml(text, kRendered, {.allow_duplicate_keys = true});
    } catch (const Error& error) {
      throw Error(fmt::format("{}: {}", name, error.what()), file == 0 ? request.place : Origin{file, 0});
    }
    std::vector<doc::Value>& objects = has_substring(name, "/templates/") ? manifests.objects : manifests.definitions;
    for (doc::Value& document : documents) {
      place_in_template(document, text, sources, file, request.values, request.place);
      if (doc::kind_of(document).ends_with("List") && document.has("items")) {
        objects.insert(objects.end(), document["items"].items().begin(), document["items"].items().end());
      } else if (!document.empty()) {
        objects.push_back(std::move(document));
      }
    }
  }
  return manifests;
}

}  // namespace crosscheck::flux
