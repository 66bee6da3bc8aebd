#include "analysis/analysis.h"

#include <map>

#include "analysis/chart_output.h"
#include "analysis/image_lock.h"
#include "analysis/repository_view.h"
#include "analysis/schema_sources.h"
#include "doc/object.h"
#include "kcl/named_version.h"
#include "schema/definition.h"
#include "schema/violation.h"
#include "workspace/layout.h"

namespace crosscheck::analysis {
namespace {

const std::string& first_given(const std::string& flag, const std::string& configured) {
  return flag.empty() ? configured : flag;
}

Options completed(Options options, const workspace::Config& config, const FileSystem& files) {
  for (const std::string& location : options.schema_locations) schema::admit_location(files, location);
  options.policy.repository = config.root;
  options.policy.custom_rules = config.rules;
  return options;
}

// Discovery reads each XRD as the newest Crossplane does.
workspace::Workspace with_xrds_of(schema::Release crossplane, workspace::Workspace workspace) {
  if (crossplane >= schema::kLatestCrossplane) return workspace;
  for (workspace::XrdDocument& document : workspace.xrds)
    document.xrd = schema::Xrd(document.xrd.document(), crossplane);
  return workspace;
}

// An XRD of the older kind may well run on Crossplane 1.
void excuse_crossplane_1_field(report::Findings& findings) {
  for (report::Finding& finding : findings) {
    if (!finding.is(schema::kUnknownFieldRule) || finding.path != "spec.publishConnectionDetailsTo") continue;
    finding.severity = report::Severity::kWarning;
    finding.message = "`spec.publishConnectionDetailsTo` exists only in Crossplane 1";
  }
}

}  // namespace

Analysis::Analysis(Sources& sources, const workspace::Request& request, const Options& options)
    : Analysis(workspace::open_workspace(request, options.config_file, sources), request.path, options) {}

Analysis::Analysis(workspace::Workspace workspace, std::filesystem::path focus, Options options)
    : crossplane_in_use_(
          workspace::crossplane_in_use(add_chart_output(workspace, options),
                                       first_given(options.crossplane_version, workspace.config.crossplane_version))),
      workspace_(with_xrds_of(crossplane_in_use_.assumed, std::move(workspace))),
      focus_(std::move(focus)),
      options_(completed(std::move(options), workspace_.config, workspace_.sources->files())),
      named_kcl_version_(kcl::named_version(first_given(options_.kcl_version, workspace_.config.kcl_version))),
      crossplane_(compose::parse_crossplane_version(
          first_given(options_.crossplane_version, workspace_.config.crossplane_version))),
      engine_(*workspace_.sources),
      view_(view_of([this]() -> const Analysis& { return *this; })),
      renderer_(engine_, {.root = workspace_.root,
                          .local_source = workspace::local_sources_of(workspace_, focus_),
                          .repository = view_.get(),
                          .dependency_folders = workspace_.config.sources,
                          .kcl_version = named_kcl_version_,
                          .function_flags = options_.functions,
                          .sandboxes = options_.sandboxes,
                          .locked_images = locked_images(workspace_, options_),
                          .verify = options_.verify,
                          .offline = options_.offline,
                          .on_notice = options_.on_notice}),
      readiness_(renderer_, sources(), workspace_.config.observed_status),
      catalog_(sources(), catalog_options(workspace_, options_, crossplane_in_use_)) {
  // Of two XRDs for one kind the catalogue keeps the first, for the checks that have no file to be near to.
  std::multimap<workspace::Distance, const schema::Xrd*> xrds;
  const std::filesystem::path inside = focus_ / "-";
  for (const workspace::XrdDocument& xrd : workspace_.xrds)
    xrds.emplace(workspace::distance(inside, xrd.path), &xrd.xrd);
  for (const auto& [distance, xrd] : xrds) catalog_.add(*xrd);
  for (const FileId file : workspace_.crd_files) catalog_.add_text(file);
}

report::Ledger Analysis::ledger(report::Terms terms) const {
  std::vector<Origin> inputs;
  for (const auto* documents : {&workspace_.environment_configs, &workspace_.required_resources}) {
    for (const workspace::Document& document : *documents) inputs.push_back(document.value.origin());
  }
  return {sources(), workspace_.config.waivers, std::move(terms), std::move(inputs)};
}

const policy::Auditor& Analysis::auditor() const {
  return auditor_.get([&] { return policy::Auditor(options_.policy, sources()); });
}

kcl::Version Analysis::kcl_version_for(const std::filesystem::path& folder) const {
  return named_kcl_version_ ? *named_kcl_version_ : workspace::kcl_version_near(workspace_, folder);
}

kcl::CompileRequest Analysis::compile_request_for(const std::filesystem::path& folder) const {
  return {.version = kcl_version_for(folder), .packages = renderer_.packages().locator({.module = folder})};
}

const schema::Xrd* Analysis::xrd_of(const doc::Value& object, const std::filesystem::path& near) const {
  const workspace::XrdDocument* definition = workspace::xrd_for(workspace_, object, near);
  return definition == nullptr ? nullptr : &definition->xrd;
}

const schema::Definition* Analysis::definition_of(const doc::Value& object, const schema::Xrd* xrd) const {
  const std::string& api_version = doc::api_version_of(object);
  if (xrd == nullptr) return catalog_.definition_of(api_version, doc::kind_of(object));
  for (const auto& definition : xrd->definitions()) {
    if (definition->kind == doc::kind_of(object) && definition->version == doc::version_of(api_version))
      return definition.get();
  }
  return nullptr;
}

schema::Verdict Analysis::check_schema(const doc::Value& object, const schema::CheckOptions& options) const {
  schema::Verdict verdict = catalog_.check(object, options);
  if (options.xrd != nullptr && options.xrd->scope() == schema::Scope::kLegacyCluster && !crossplane().is_surely_2() &&
      !verdict.findings.empty()) {
    excuse_crossplane_1_field(verdict.findings);
    verdict.outcome = schema::outcome_of(verdict);
  }
  return verdict;
}

const compose::BoundComposition& Analysis::steps_of(const workspace::Document& composition) const {
  return steps_.get(&composition,
                    [&] { return workspace::bind_composition(workspace_, renderer_.binder(), composition); });
}

std::vector<const workspace::Document*> Analysis::compositions_running(const std::filesystem::path& place) const {
  const auto& by_place = compositions_by_place_.get([&] {
    std::map<std::string, std::vector<const workspace::Document*>> users;
    for (const workspace::Document& composition : workspace_.compositions) {
      for (const compose::BoundStep& step : steps_of(composition)) users[step.code.place].push_back(&composition);
    }
    return users;
  });
  const auto found = by_place.find(place.native());
  if (found == by_place.end()) return {};
  for (const workspace::Document* composition : found->second) Recording::note(Access::Kind::kRead, composition->path);
  return found->second;
}

compose::RenderInput Analysis::render_input_for(const workspace::Document& xr, const workspace::Document& composition,
                                                report::Findings& notes) const {
  compose::RenderInput input = workspace::render_input_for(workspace_, xr, composition, notes);
  input.crossplane = crossplane_;
  return input;
}

}  // namespace crosscheck::analysis
