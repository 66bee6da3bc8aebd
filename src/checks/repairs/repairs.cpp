#include "checks/repairs/repairs.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "checks/format.h"
#include "checks/repairs/own_files.h"
#include "doc/json.h"
#include "doc/yaml.h"
#include "report/causes.h"
#include "report/placeholder_reason.h"

namespace crosscheck::checks {
namespace {

// A finding that was merged needs one for each of its rules.
doc::List waivers_of(const report::Finding& finding, const analysis::Analysis& analysis, const fs::path& folder) {
  const Sources& sources = analysis.sources();
  const Origin origin = sources.outermost(finding.origin);
  const report::ObjectRef object = finding.object.value_or(report::ObjectRef());
  const bool is_in_file = origin && analysis.files().is_file(sources.path(origin.file));
  const std::pair<std::string_view, std::string> parts[] = {
      {"kind", object.kind},
      {"name", object.name},
      {"namespace", object.namespace_name},
      {"file", is_in_file ? sources.path(origin.file).lexically_relative(folder).string() : ""},
      {"reason", std::string(report::kPlaceholderReason)}};
  doc::List waivers;
  for (const std::string& rule : finding.rule_names()) {
    doc::Value& waiver = waivers.emplace_back(doc::Value::map({{"rule", rule}}));
    for (const auto& [key, value] : parts) {
      if (!value.empty()) waiver.set(key, value);
    }
  }
  return waivers;
}

std::string as_block(const doc::List& waivers, std::size_t indent) {
  const std::string yaml = doc::to_yaml(doc::Value::list(waivers), {.sort_keys = false, .fold_long_lines = false});
  std::string block;
  for (const std::string_view line : split_lines(yaml)) block += fmt::format("{:{}}{}\n", "", indent, line);
  return block;
}

// The rest of the file stays as it is written, with its comments.
Edit addition_to(FileId file, std::string_view text, const doc::Value& config, const doc::List& waivers) {
  const auto insert = [&](std::size_t at, std::string added) {
    return Edit{{file, static_cast<std::uint32_t>(at)}, "", std::move(added)};
  };
  const auto insert_lines = [&](std::size_t at, const std::string& lines) {
    const std::string whole = (at == 0 || text[at - 1] == '\n' ? "" : "\n") + lines;
    return insert(at, has_substring(text, "\r\n") ? replace_all(whole, "\n", "\r\n") : whole);
  };
  const auto is_flow = [&](const doc::Value& value, char opener) {
    return text.substr(value.origin().offset).starts_with(opener);
  };
  const doc::Value& list = config["waivers"];
  const std::string flow = doc::to_json(doc::Value::list(waivers));
  if (list.is_list() && is_flow(list, '['))
    return insert(list.origin().offset + 1, flow.substr(1, flow.size() - 2) + (list.empty() ? "" : ", "));
  if (config.is_map() && is_flow(config, '{'))
    return insert(config.origin().offset + 1, fmt::format("\"waivers\": {}, ", flow));
  if (!config.has("waivers"))
    return insert_lines(text.size(),
                        (config.is_null() ? "version: 1\nwaivers:\n" : "waivers:\n") + as_block(waivers, 2));
  const std::size_t first = list.origin().offset;
  const std::size_t indent = list.is_list() ? first - (text.substr(0, first).rfind('\n') + 1) : 2;
  return insert_lines(std::min(text.find('\n', list.place().offset), text.size() - 1) + 1, as_block(waivers, indent));
}

bool adds_just(const Edit& edit, std::string_view text, doc::Value config, doc::List waivers) {
  waivers.insert(waivers.end(), config["waivers"].items().begin(), config["waivers"].items().end());
  if (config.is_null()) config.set("version", 1);
  config.set("waivers", doc::Value::list(std::move(waivers)));
  return doc::parse_yaml_document(std::string(text).insert(edit.origin.offset, edit.text)) == config;
}

}  // namespace

std::vector<report::FileChange> changes_in_repository(const Repair& repair, const Sources& sources,
                                                      const fs::path& root) {
  std::vector<report::FileChange> changes = report::changes_of(repair, sources);
  const auto is_editable = [&](const report::FileChange& change) {
    return why_not_editable(sources.files(), root, change.path).empty() && !is_generated(sources.text(change.file));
  };
  if (!std::all_of(changes.begin(), changes.end(), is_editable)) changes.clear();
  return changes;
}

std::optional<Repair> waiver_for(const report::Finding& finding, const analysis::Analysis& analysis) {
  // A waiver cannot turn what is unchecked into a pass.
  if (finding.waived || finding.rules.empty() || report::explains_a_gap(finding)) return std::nullopt;
  const auto is_begun = [](const Related& related) { return related.role == Related::Role::kUnfinishedWaiver; };
  if (std::any_of(finding.related.begin(), finding.related.end(), is_begun)) return std::nullopt;
  // One names no line and no test, so it would hide every later failure of the file's code or tests.
  using enum report::CriterionId;
  const report::CriterionId criterion = finding.rule().criterion().value_or(kNone);
  if (finding.severity == report::Severity::kError && !finding.object &&
      (criterion == kRun || criterion == kRender || criterion == kTests || criterion == kCode))
    return std::nullopt;
  const workspace::Workspace& workspace = analysis.workspace();
  Sources& sources = analysis.sources();
  const FileId file = workspace.config.file != 0 ? workspace.config.file
                                                 : sources.add(display_path(workspace.root / "crosscheck.yaml"), "");
  const std::string_view text = sources.text(file);
  const doc::List waivers = waivers_of(finding, analysis, sources.path(file).parent_path());
  try {
    const doc::Value config = doc::parse_yaml_document(text, file);
    const Edit edit = addition_to(file, text, config, waivers);
    if (!adds_just(edit, text, config, waivers)) return std::nullopt;
    const std::string reach = finding.object           ? "for all of " + finding.object->label()
                              : waivers[0].has("file") ? "in this whole file"
                                                       : "everywhere";
    return Repair{.title = fmt::format("Waive {} {}", join(finding.rule_names(), ", "), reach), .edits = {edit}};
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace crosscheck::checks
