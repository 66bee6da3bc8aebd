#include "validate/changes.h"

#include <algorithm>

#include "base/text.h"
#include "doc/object.h"

namespace crosscheck::validate {
namespace {

using doc::Value;

// The files that any job may use without reading them, since discovery has.
std::vector<std::string> shared_files(const workspace::Workspace& workspace) {
  std::vector<std::string> files;
  if (workspace.config.file != 0) files.push_back(workspace.sources->path(workspace.config.file));
  for (const auto* documents : {&workspace.functions, &workspace.implied_functions, &workspace.environment_configs,
                                &workspace.required_resources, &workspace.kustomizations, &workspace.flux_objects}) {
    for (const workspace::Document& document : *documents) files.push_back(document.path);
  }
  for (const workspace::XrdDocument& xrd : workspace.xrds) files.push_back(xrd.path);
  for (const FileId file : workspace.crd_files) files.push_back(workspace.sources->path(file));
  return files;
}

}  // namespace

Value outline_of(const analysis::Analysis& analysis) {
  const workspace::Workspace& workspace = analysis.workspace();
  doc::List rows = {Value::list_of(shared_files(workspace))};
  for (const workspace::Document& composition : workspace.compositions) {
    const Value& object = composition.value;
    rows.push_back(Value::list({composition.path.native(), object["metadata"], object["spec"]["compositeTypeRef"]}));
    for (const compose::BoundStep& step : analysis.steps_of(composition)) {
      if (!step.code.place.empty()) rows.emplace_back(step.code.place.native());
    }
  }
  for (const workspace::Document& example : workspace.examples)
    rows.push_back(Value::list({example.path.native(), doc::kind_of(example.value), example.value["metadata"]}));
  for (const compose::LocalModule& module : workspace.modules)
    rows.push_back(Value::list_of({module.folder, module.name, module.version}));
  for (const workspace::Omission& omission : workspace.omissions)
    rows.push_back(Value::list({omission.path.native(), static_cast<int>(omission.kind)}));
  for (const auto* paths : {&workspace.packages, &workspace.delivery_files})
    rows.push_back(Value::list_of({paths->begin(), paths->end()}));
  return Value::list(std::move(rows));
}

std::shared_ptr<const Footprint> shared_inputs(const analysis::Analysis& analysis) {
  const Recording shared;
  analysis.auditor();
  for (const std::string& file : shared_files(analysis.workspace())) Recording::note(Access::Kind::kRead, file);
  return shared.footprint();
}

Changes::Changes(const analysis::Analysis& head, std::string revision, const report::Terms& terms)
    : head_(head), base_(head, std::move(revision)) {
  affects_everything_ = shared_inputs_differ(terms);
}

bool Changes::shared_inputs_differ(const report::Terms& terms) const {
  const Recording shared;
  shared_inputs(head_);
  if (terms.baseline) Recording::note(Access::Kind::kRead, terms.baseline->path());
  if (affects(*shared.footprint())) return true;
  try {
    return outline_of(head_) != outline_of(base_.analysis());
  } catch (const Error&) {
    return true;
  }
}

bool Changes::differs(const Access& access) const {
  return accesses_.get(access, [&] {
    if (!base_.holds(access.path)) return false;
    // git may check a file out with CRLF.
    return with_unix_line_ends(head_.files().answer(access)) != with_unix_line_ends(base_.files().answer(access));
  });
}

bool Changes::affects(const Footprint& footprint) const {
  // Comparing reads files, which would add to the very footprint that is being walked.
  const Recording::Pause pause;
  const auto is_affected = [this](const std::shared_ptr<const Footprint>& part) {
    return parts_.get(part, [&] { return affects(*part); });
  };
  return affects_everything_ ||
         std::any_of(footprint.accesses.begin(), footprint.accesses.end(),
                     [this](const Access& access) { return differs(access); }) ||
         std::any_of(footprint.parts.begin(), footprint.parts.end(), is_affected);
}

bool Changes::is_new_line(Origin origin) const {
  const Sources& sources = head_.sources();
  const Origin place = sources.outermost(origin);
  if (!place) return false;
  const auto copies_in = [line = trim(sources.locate(place).line_text)](std::string_view text) {
    const std::vector<std::string_view> lines = split_lines(text);
    return std::count_if(lines.begin(), lines.end(), [&](std::string_view other) { return trim(other) == line; });
  };
  const fs::path file = sources.path(place.file);
  return base_.files().kind(file) != FileKind::kFile ||
         copies_in(sources.text(place.file)) > copies_in(base_.files().read_text(file));
}

}  // namespace crosscheck::validate
