#include "flux/helm/chart.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/text.h"
#include "doc/json.h"
#include "doc/load.h"
#include "doc/yaml.h"
#include "flux/paths.h"
#include "flux/stage.h"

namespace crosscheck::flux {
namespace {

constexpr int kMaxChartNesting = 10;
constexpr std::size_t kMaxChartBytes = std::size_t{256} << 20;

// helm would open the file or call the host.
bool leads_elsewhere(const doc::Value& schema) {
  static const RE2 kStandard(R"(https?://json-schema\.org/(draft-0[467]/|draft/2019-09/|draft/2020-12/)?schema#?)");
  return std::any_of(schema.items().begin(), schema.items().end(), leads_elsewhere) ||
         std::any_of(schema.entries().begin(), schema.entries().end(), [](const doc::Entry& entry) {
           const std::string& text = entry.value.str();
           if (!entry.value.is_string()) return leads_elsewhere(entry.value);
           if (entry.key == "$schema") return !RE2::FullMatch(text, kStandard);
           return (entry.key == "$ref" || entry.key == "$dynamicRef" || entry.key == "$recursiveRef") &&
                  !text.starts_with('#');
         });
}

class ChartReader {
 public:
  explicit ChartReader(const ChartStore& store) : store_(store) {}

  void add_folder(const SourceTree& source, const std::string& path, const std::string& to, int depth) {
    const std::optional<fs::path> file = source.file(join_path(path, "Chart.yaml"));
    if (!file)
      throw Error(fmt::format("the chart's {} {}", join_path(path, "Chart.yaml"),
                              source.why_missing(join_path(path, "Chart.yaml"))));
    if (depth > kMaxChartNesting) throw Error("charts depend on one another in a circle, or too deeply");
    copy_folder(source, path, to, depth);
    const doc::Value metadata = doc::load_document(source.sources(), *file);
    const std::optional<fs::path> lock_file = source.file(join_path(path, "Chart.lock"));
    const doc::Value lock = lock_file ? doc::load_document(source.sources(), *lock_file) : doc::Value();
    const std::set<std::string> vendored = subcharts_of(to);
    std::set<std::string> added;
    for (const doc::Value& dependency : (lock.has("dependencies") ? lock : metadata)["dependencies"].items()) {
      const std::string& name = dependency["name"].str();
      const std::string& repository = dependency["repository"].str();
      const std::string version = dependency.has("version") ? doc::to_text(dependency["version"]) : "";
      if (vendored.contains(name) || repository.empty() || !added.insert(name + ' ' + version).second) continue;
      const std::string folder = join_path(to, fmt::format("charts/dependency-{}", added.size()));
      if (repository.starts_with("file://")) {
        add_folder(source, join_path(path, repository.substr(7)), folder, depth + 1);
      } else {
        add_archive(store_.fetch(ChartAddress::in_repository(repository, name, version)), folder, depth + 1);
      }
    }
  }

  // An archive has one folder at its top.
  void add_archive(std::string_view archive, const std::string& to, int depth) {
    if (depth > kMaxChartNesting) throw Error("a chart's archives are nested too deeply");
    for (auto& [name, contents] : store_.unpack(archive)) {
      const std::string inner = clean_path(name.substr(name.find('/') + 1));
      if (leaves_source(inner)) throw Error("a chart's archive has a file outside the chart");
      if (inner != ".helmignore") add_file(join_path(to, inner), std::move(contents), depth);
    }
  }

  Chart result() && { return std::move(chart_); }

 private:
  void copy_folder(const SourceTree& source, const std::string& path, const std::string& to, int depth) {
    for (const std::string& name : source.names_in(path)) {
      if (const std::optional<fs::path> file = source.file(join_path(path, name))) {
        chart_.places[join_path(to, name)] = *file;
        add_file(join_path(to, name), source.files().read(*file), depth);
      } else if (source.is_folder(join_path(path, name))) {
        copy_folder(source, join_path(path, name), join_path(to, name), depth);
      }
    }
  }

  void add_file(const std::string& path, std::string contents, int depth) {
    bytes_ += contents.size();
    if (bytes_ > kMaxChartBytes || chart_.files.size() > kMaxBuildFiles)
      throw CannotBuildHere("the chart is larger than the limit of 256 MiB or 100,000 files");
    const fs::path place(path);
    if (place.extension() == ".tgz" && has_substring('/' + path, "/charts/"))
      return add_archive(contents, path.substr(0, path.size() - 4) + "-unpacked", depth + 1);
    if (place.filename() == "values.schema.json") {
      const std::optional<doc::Value> schema = doc::try_parse_json(contents);
      if (!schema || leads_elsewhere(*schema)) {
        static const RE2 kOfAChart(R"((charts/[^/]+/)*values\.schema\.json)");
        if (RE2::FullMatch(path, kOfAChart)) chart_.dropped_schemas.push_back(path);
        return;
      }
      // helm then reads just what we did.
      contents = doc::to_json(*schema);
    }
    chart_.files[path] = std::move(contents);
  }

  std::set<std::string> subcharts_of(const std::string& folder) const {
    std::set<std::string> names;
    for (const auto& [path, contents] : chart_.files) {
      if (matches_path_glob(join_path(folder, "charts/*/Chart.yaml"), path))
        names.insert(doc::parse_yaml_document(contents, 0, {.allow_duplicate_keys = true})["name"].str());
    }
    return names;
  }

  const ChartStore& store_;
  Chart chart_;
  std::size_t bytes_ = 0;
};

}  // namespace

ChartAddress ChartAddress::in_repository(std::string url, const std::string& name, const std::string& versions) {
  while (url.ends_with('/')) url.pop_back();
  const std::string range = versions.empty() ? "*" : versions;
  return url.starts_with("oci://") ? ChartAddress{url + '/' + name, "", range} : ChartAddress{url, name, range};
}

bool Chart::mentions(std::string_view text) const {
  return std::any_of(files.begin(), files.end(), [&](const auto& file) {
    return has_substring(file.first, "templates/") && has_substring(file.second, text);
  });
}

Chart read_chart(const SourceTree& source, const std::string& path, const ChartStore& store) {
  ChartReader reader(store);
  if (const std::optional<fs::path> archive = source.file(path)) {
    reader.add_archive(source.files().read(*archive), "", 0);
  } else {
    reader.add_folder(source, path, "", 0);
  }
  return std::move(reader).result();
}

Chart fetch_chart(const ChartAddress& address, const ChartStore& store) {
  ChartReader reader(store);
  reader.add_archive(store.fetch(address), "", 0);
  return std::move(reader).result();
}

}  // namespace crosscheck::flux
