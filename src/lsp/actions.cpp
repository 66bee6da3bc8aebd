#include <algorithm>
#include <set>

#include "checks/repairs/repairs.h"
#include "doc/json.h"
#include "lsp/answers.h"
#include "lsp/diagnostics.h"

namespace crosscheck::lsp {
namespace {

using doc::Value;

// Null if the repair cannot be made, or not by this editor.
Value workspace_edit_of(const Question& question, const Repair& repair) {
  const Abilities& abilities = question.snapshot.abilities;
  const LineIndex no_lines("", abilities.encoding);
  Value edit;
  for (const report::FileChange& change :
       checks::changes_in_repository(repair, question.analysis.sources(), question.analysis.workspace().root)) {
    const Locator::File* file = change.is_new ? nullptr : question.locator.file(change.path);
    if (change.is_new ? !abilities.creates_files : file == nullptr) return {};
    const std::string uri = file != nullptr ? file->uri : question.locator.uri_of(change.path);
    Value edits = Value::list();
    for (const auto& [offset, length, text] : change.replacements) {
      const Value range = (file != nullptr ? file->lines : no_lines).range_of(offset, offset + length);
      edits.push_back(Value::map({{"range", range}, {"newText", text}}));
    }
    if (!abilities.takes_versioned_edits) {
      edit.edit("changes").set(uri, std::move(edits));
      continue;
    }
    if (change.is_new) edit.edit("documentChanges").push_back(Value::map({{"kind", "create"}, {"uri", uri}}));
    const Value version = file != nullptr && file->buffer != nullptr ? Value(file->buffer->version) : Value();
    edit.edit("documentChanges")
        .push_back(Value::map({{"textDocument", Value::map({{"uri", uri}, {"version", version}})}, {"edits", edits}}));
  }
  return edit;
}

bool wants_quick_fixes(const Value& context) {
  const doc::List& kinds = context["only"].items();
  return kinds.empty() || std::any_of(kinds.begin(), kinds.end(),
                                      [](const Value& kind) { return kind.str().empty() || kind.str() == "quickfix"; });
}

}  // namespace

Value answer_code_actions(const Question& question) {
  const LineIndex& lines = question.file.lines;
  const auto line_of = [&](const Value& position) {
    return lines.position_of(lines.offset_of(position))["line"].as_int();
  };
  // By lines, since the cursor is seldom on the very word.
  const std::int64_t first = line_of(question.params["range"]["start"]);
  const std::int64_t last = line_of(question.params["range"]["end"]);
  if (!wants_quick_fixes(question.params["context"])) return Value::list();

  doc::List actions;
  doc::List waivers;
  std::set<std::string> offered;
  const auto offer = [&](doc::List& list, const Repair& repair, const Diagnostic& diagnostic) {
    const Value edit = workspace_edit_of(question, repair);
    if (edit.is_null() || !offered.insert(doc::to_json(edit)).second) return;
    list.push_back(Value::map({{"title", repair.title},
                               {"kind", "quickfix"},
                               {"diagnostics", Value::list({diagnostic.value})},
                               {"isPreferred", repair.is_safe},
                               {"edit", edit}}));
  };
  for (const Diagnostic& diagnostic : diagnostics_of(question.snapshot, question.revision)) {
    const std::int64_t line = diagnostic.value["range"]["start"]["line"].as_int();
    if (diagnostic.uri != question.file.uri || line < first || line > last) continue;
    for (const Repair& repair : diagnostic.finding->repairs) offer(actions, repair, diagnostic);
    if (const std::optional<Repair> waiver = checks::waiver_for(*diagnostic.finding, question.analysis))
      offer(waivers, *waiver, diagnostic);
  }
  actions.insert(actions.end(), waivers.begin(), waivers.end());
  return Value::list(std::move(actions));
}

}  // namespace crosscheck::lsp
