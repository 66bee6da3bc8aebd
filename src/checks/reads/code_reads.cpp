// From a path into a function's request to the field of the XR, the environment or the resource that it names.

#include <fmt/core.h>

#include <set>

#include "base/carryover.h"
#include "checks/reads/gaps.h"
#include "checks/reads/step_reads.h"
#include "compose/functions/go_templating/helpers.h"
#include "compose/functions/go_templating/templates.h"
#include "compose/objects/metadata.h"
#include "doc/yaml.h"
#include "kcl/lint/lint.h"
#include "kcl/syntax/ast.h"

namespace crosscheck::checks {
namespace {

const report::Rule kUnknownRequestFieldRule(
    {.id = "reads/unknown-request-field",
     .criterion = report::CriterionId::kCode,
     .meaning = "The code reads a field that the function's request never has, such as `.observed.composite.spec`.",
     .fix = "Use the path that the message suggests."});

using doc::ReadPath;

/// Where a language finds a thing in the request. `*` is a composition key.
struct Route {
  std::vector<std::string_view> keys;
  GivenField::Of of;
};

struct RequestLayout {
  Read::By by;
  Outline outline;
  std::vector<Route> routes;
  compose::Release (*first_release_with)(std::string_view name);
};

const RequestLayout& template_request() {
  static const RequestLayout kLayout{Read::By::kTemplate,
                                     Outline({doc::parse_yaml_document(R"(
        observed: &state
          composite: &resource {resource: null, connectionDetails: null, ready: text}
          resources: {"*": *resource}
        desired: *state
        extraResources: &matches {"*": {items: [*resource]}}
        requiredResources: *matches
        requiredSchemas: null
        credentials: {"*": {credentialData: {data: null}}}
        context: null
        input: null
        meta: null)")}),
                                     {{{"observed", "composite", "resource"}, GivenField::Of::kXr},
                                      {{"observed", "resources", "*"}, GivenField::Of::kResource},
                                      {{"desired", "resources", "*"}, GivenField::Of::kResource},
                                      {{"context", compose::kEnvironmentKey}, GivenField::Of::kEnvironment},
                                      {{"context"}, GivenField::Of::kContext}},
                                     compose::first_release_with_request_field};
  return kLayout;
}

const RequestLayout& kcl_request() {
  static const RequestLayout kLayout{Read::By::kKcl,
                                     Outline({doc::parse_yaml_document(R"(
        ocds: {"*": {Resource: null, ConnectionDetails: null}}
        dcds: {"*": {Resource: null, Ready: text}}
        extraResources: &matches {"*": [{Resource: null}]}
        requiredResources: *matches
        "*": null)")}),
                                     {{{"oxr"}, GivenField::Of::kXr},
                                      {{"ocds", "*"}, GivenField::Of::kResource},
                                      {{"dcds", "*"}, GivenField::Of::kResource},
                                      {{"ctx", compose::kEnvironmentKey}, GivenField::Of::kEnvironment},
                                      {{"ctx"}, GivenField::Of::kContext}},
                                     compose::first_release_with_param};
  return kLayout;
}

std::optional<Read> follow_route(const Route& route, const ReadPath& path) {
  if (path.size() < route.keys.size()) return std::nullopt;
  Read read{{.of = route.of}};
  auto step = path.begin();
  for (const std::string_view key : route.keys) {
    if (!step->is(key == "*" ? step->name : key)) return std::nullopt;
    if (key == "*") read.resource = *step;
    ++step;
  }
  if (route.of == GivenField::Of::kResource && step != path.end())
    step = step->is("resource") || step->is("Resource") ? step + 1 : path.end();
  read.path.assign(step, path.end());
  return read;
}

report::Finding unknown_request_field(const Gap& gap, const ReadPath& path) {
  const doc::ReadStep& step = path[gap.step];
  const bool is_of_object = step.is("spec") || step.is("status") || step.is("metadata");
  std::string fix = gap.fix;
  if (is_of_object && gap.step == 0) fix = fmt::format("did you mean `.observed.composite.resource.{}`?", step.name);
  if (is_of_object && gap.step > 0) {
    fix = fmt::format("the object is one level down, in `{}`",
                      path[0].is("ocds") || path[0].is("dcds") ? "Resource" : "resource");
  }
  return {.rules = {kUnknownRequestFieldRule},
          .severity = step.is_guarded && gap.likeness != Gap::Likeness::kMisspelt ? report::Severity::kWarning
                                                                                  : report::Severity::kError,
          .message = fmt::format("the function's request has no `{}`, so this is never set", gap.path),
          .origin = step.origin,
          .fix = std::move(fix),
          .path = gap.path};
}

void add_request_reads(const std::vector<ReadPath>& paths, const RequestLayout& layout, const compose::Pin& pin,
                       StepReads& found) {
  std::set<std::string> reported;
  for (const ReadPath& path : paths) {
    if (path.empty()) continue;
    if (const compose::Release first = layout.first_release_with(path[0].name); pin.predates(first)) {
      if (!reported.insert(path[0].name).second) continue;
      found.findings.push_back(pin.shortfall(first, fmt::format("does not supply `{}`", path[0].name), path[0].origin));
      if (!path[0].is_guarded) found.findings.back().severity = report::Severity::kError;
      continue;
    }
    if (const std::optional<Gap> gap = layout.outline.find_gap(path)) {
      if (reported.insert(gap->path).second) found.findings.push_back(unknown_request_field(*gap, path));
      continue;
    }
    for (const Route& route : layout.routes) {
      std::optional<Read> read = follow_route(route, path);
      if (!read) continue;
      read->by = layout.by;
      found.reads.push_back(*std::move(read));
      break;
    }
  }
}

void add_comparisons(const std::vector<doc::Comparison>& comparisons, const RequestLayout& layout, StepReads& found) {
  for (const doc::Comparison& comparison : comparisons) {
    for (const Route& route : layout.routes) {
      std::optional<Read> read = route.of == GivenField::Of::kXr ? follow_route(route, comparison.path) : std::nullopt;
      if (read) found.comparisons.push_back({std::move(read->path), comparison.text, comparison.origin});
    }
  }
}

}  // namespace

void add_kcl_reads(const compose::Pin& pin, StepReads& found) {
  std::vector<const kcl::ast::Module*> files;
  files.reserve(found.kcl_files.size());
  for (const auto& file : found.kcl_files) files.push_back(file.get());
  // A text has one tree for each version of KCL, which lasts as long as the text is the present one.
  const auto key = [&] {
    Carryover::Key made{"reads " + found.place.native(), "", ""};
    for (const kcl::ast::Module* file : files) {
      made.version += fmt::format("{} ", file->file);
      made.item += fmt::format("{} ", static_cast<const void*>(file));
    }
    return made;
  };
  const auto reads = carried<kcl::ParamReads>(key, [&] { return kcl::find_param_reads(files); });
  add_request_reads(reads->paths, kcl_request(), pin, found);
  add_comparisons(reads->comparisons, kcl_request(), found);
}

void add_template_reads(const compose::JoinedTemplate& templates, const compose::Pin& pin, StepReads& found) {
  gotemplate::Reads reads = templates.reads();
  found.state = StepReads::State::kRead;
  found.files = templates.files();
  found.prints = std::move(reads.prints);
  add_request_reads(reads.paths, template_request(), pin, found);
  add_comparisons(reads.comparisons, template_request(), found);
  for (const gotemplate::Reads::Argument& condition : reads.arguments) {
    const bool is_bare = !condition.path.empty() && condition.path.back().is("resource");
    if (!is_bare || !pin.predates(compose::kFirstWithBareConditions)) continue;
    found.findings.push_back(pin.shortfall(compose::kFirstWithBareConditions,
                                           "finds no condition in a bare resource, so this is always Unknown",
                                           condition.origin));
    found.findings.back().fix += ", or pass the entry of `.observed.resources` that holds it";
  }
}

}  // namespace crosscheck::checks
