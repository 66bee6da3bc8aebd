#include "analysis/chart_output.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/chart_downloads.h"
#include "analysis/manifests.h"
#include "base/text.h"
#include "doc/load.h"
#include "doc/object.h"
#include "flux/helm/helm.h"
#include "flux/paths.h"
#include "workspace/file_roles.h"

namespace crosscheck::analysis {
namespace {

constexpr std::string_view kDefinitionsGroup = "apiextensions.crossplane.io";

// The outermost, since a chart prints its subcharts too.
std::vector<fs::path> charts_with_definitions(const workspace::Workspace& workspace) {
  std::set<fs::path> charts;
  for (const workspace::Outline& outline : workspace.outlines) {
    if (outline.path.filename() == "Chart.yaml") charts.insert(outline.path.parent_path());
  }
  std::set<fs::path> found;
  for (const workspace::Outline& outline : workspace.outlines) {
    if (charts.empty() || !outline.may_be_in_group(kDefinitionsGroup) || !has_substring(outline.chunk.text, "{{"))
      continue;
    const auto holder = std::find_if(charts.begin(), charts.end(), [&](const fs::path& chart) {
      return is_under(outline.path, chart / "templates") ||
             (is_under(outline.path, chart / "charts") && has_substring(outline.path.native(), "/templates/"));
    });
    if (holder != charts.end()) found.insert(*holder);
  }
  return {found.begin(), found.end()};
}

class ChartOutput {
 public:
  ChartOutput(workspace::Workspace& workspace, const Options& options)
      : workspace_(workspace),
        sources_(*workspace.sources),
        top_(sources_.files().git_top(workspace.root).value_or(workspace.root)),
        kubernetes_version_(options.kubernetes_version.empty() ? workspace.config.kubernetes_version
                                                               : options.kubernetes_version),
        downloads_(options, locked_charts(workspace)) {}

  void add(const fs::path& chart) {
    std::vector<workspace::Document> printed;
    try {
      for (doc::Value& object : render(chart).objects) {
        const fs::path file = sources_.path(sources_.outermost(object.origin()).file);
        printed.push_back({std::move(object), file});
      }
    } catch (const Error& error) {
      return explain_omissions(chart, error);
    }
    for (const workspace::Document& document : printed) forget(document.path);
    for (const workspace::Document& document : printed) file_definition(document);
    printed_.insert(printed_.end(), printed.begin(), printed.end());
  }

  // Discovery passed over the XRs whose kinds it did not know.
  void add_examples() {
    workspace::FileRoles roles;
    for (const workspace::Outline& outline : workspace_.outlines) {
      if (!workspace::FileRoles::may_be_given_by(outline.api_version, outline.kind, outline.chunk.text)) continue;
      for (const doc::Value& value : doc::read_manifests(outline.chunk, outline.file).values)
        roles.learn_from({value, outline.path});
    }
    const Manifests manifests(workspace_);
    for (const auto& [group, kind] : xr_kinds_) {
      for (const workspace::Document& document : printed_) {
        if (doc::is_kind(document.value, group, kind)) workspace_.examples.push_back(document);
      }
      for (const doc::Value& object : manifests.find(kind).objects) {
        const fs::path file = sources_.path(object.origin().file);
        const auto is_known = [&](const workspace::Document& example) {
          return example.value.origin() == object.origin();
        };
        if (!doc::is_kind(object, group, kind) || roles.is_partial(file) || roles.is_meant_to_fail(file) ||
            has_substring(file.native(), "/templates/") ||
            std::any_of(workspace_.examples.begin(), workspace_.examples.end(), is_known))
          continue;
        std::erase_if(workspace_.omissions, [&](const workspace::Omission& omission) {
          return omission.finding.origin == object["kind"].place();
        });
        workspace_.examples.push_back({object, file});
      }
    }
  }

 private:
  flux::Manifests render(const fs::path& chart) const {
    const std::string path = flux::clean_path(chart.lexically_relative(top_));
    flux::HelmRequest request{.release = "release-name",
                              .namespace_name = "default",
                              .kubernetes_version = kubernetes_version_,
                              .place = {sources_.load(chart / "Chart.yaml"), 0}};
    const Manifests manifests(workspace_);
    for (const doc::Value& release : manifests.find("HelmRelease", path).objects) {
      const doc::Value& spec = release["spec"]["chart"]["spec"];
      if (request.values.is_null() && spec.has("chart") && flux::clean_path(spec["chart"].str()) == path)
        request.values = release["spec"]["values"];
    }
    if (request.values.is_null() && sources_.files().is_folder(chart / "ci")) {
      const std::vector<fs::path> files = sources_.files().files_in(chart / "ci", is_yaml_path);
      if (!files.empty()) request.values = doc::load_document(sources_, files[0]);
    }
    flux::SourceTree checkout(sources_, top_);
    checkout.mount("", "");
    return flux::render_chart(sources_, flux::read_chart(checkout, path, downloads_), request);
  }

  void explain_omissions(const fs::path& chart, const Error& error) {
    for (workspace::Omission& omission : workspace_.omissions) {
      if (omission.kind != workspace::Omission::Kind::kUnchecked || !is_under(omission.path, chart)) continue;
      omission.finding.message += fmt::format("; its chart does not render: {}", error.what());
      omission.finding.fix =
          error.fix.empty() ? "if it needs values, put them in the chart's ci/test-values.yaml" : error.fix;
      if (error.origin) omission.finding.related.push_back({error.origin, "where it stops"});
    }
  }

  // What discovery made of the template as it is written.
  void forget(const fs::path& file) {
    const auto is_from_it = [&](const auto& item) { return item.path == file; };
    for (auto* documents : {&workspace_.compositions, &workspace_.functions, &workspace_.environment_configs,
                            &workspace_.examples, &workspace_.crossplane_objects})
      std::erase_if(*documents, is_from_it);
    std::erase_if(workspace_.xrds, is_from_it);
    std::erase_if(workspace_.omissions, is_from_it);
  }

  void file_definition(const workspace::Document& document) {
    const doc::Value& object = document.value;
    if (!schema::is_crossplane_group(doc::group_of(doc::api_version_of(object)))) return;
    workspace_.crossplane_objects.push_back(document);
    if (doc::is_kind(object, kDefinitionsGroup, "Composition")) workspace_.compositions.push_back(document);
    if (doc::is_kind(object, kDefinitionsGroup, "EnvironmentConfig"))
      workspace_.environment_configs.push_back(document);
    if (doc::is_kind(object, "pkg.crossplane.io", "Function")) workspace_.functions.push_back(document);
    if (!schema::Xrd::is_xrd(object)) return;
    try {
      const schema::Xrd& xrd =
          workspace_.xrds.emplace_back(workspace::XrdDocument{schema::Xrd(object), document.path}).xrd;
      xr_kinds_.emplace(xrd.group(), xrd.kind());
      if (!xrd.claim_kind().empty()) xr_kinds_.emplace(xrd.group(), xrd.claim_kind());
    } catch (const Error&) {
      // Its check as one of Crossplane's objects says what it lacks.
    }
  }

  workspace::Workspace& workspace_;
  Sources& sources_;
  fs::path top_;
  std::string kubernetes_version_;
  ChartDownloads downloads_;
  std::vector<workspace::Document> printed_;
  std::set<std::pair<std::string, std::string>> xr_kinds_;
};

}  // namespace

workspace::Workspace& add_chart_output(workspace::Workspace& workspace, const Options& options) {
  const std::vector<fs::path> charts = charts_with_definitions(workspace);
  if (charts.empty()) return workspace;
  ChartOutput output(workspace, options);
  for (const fs::path& chart : charts) output.add(chart);
  output.add_examples();
  workspace.index = workspace::Index(workspace);
  return workspace;
}

}  // namespace crosscheck::analysis
