#include <fmt/core.h>

#include <algorithm>

#include "assist/assist.h"
#include "lsp/answers.h"

namespace crosscheck::lsp {
namespace {

using doc::Value;

std::size_t cursor_of(const Question& question) {
  return std::min(question.file.lines.offset_of(question.params["position"]), question.file.text.size());
}

Value markup(const std::string& markdown, bool is_understood) {
  return Value::map({{"kind", is_understood ? "markdown" : "plaintext"}, {"value", markdown}});
}

int completion_kind(assist::Candidate::Kind kind) {
  using Kind = assist::Candidate::Kind;
  switch (kind) {
    case Kind::kFunction:
      return 3;
    case Kind::kField:
      return 5;
    case Kind::kVariable:
      return 6;
    case Kind::kSchema:
      return 7;
    case Kind::kModule:
      return 9;
    case Kind::kValue:
      break;
  }
  return 12;
}

Value locations_of(const Question& question, const std::vector<assist::Place>& places) {
  Value locations = Value::list();
  for (const auto& [path, span] : places) {
    if (const Locator::File* file = question.locator.file(path))
      locations.push_back(Value::map({{"uri", file->uri}, {"range", file->lines.range_of(span.begin, span.end)}}));
  }
  return locations;
}

}  // namespace

Value answer_completion(const Question& question) {
  const assist::Completions found = assist::complete(question.analysis, question.path, cursor_of(question));
  const Value range = question.file.lines.range_of(found.replaced.begin, found.replaced.end);
  Value items = Value::list();
  for (const assist::Candidate& candidate : found.candidates) {
    const std::string& text = candidate.insertion.empty() ? candidate.label : candidate.insertion;
    Value item = Value::map({{"label", candidate.label},
                             {"kind", completion_kind(candidate.kind)},
                             {"sortText", fmt::format("{:06}", items.size())},
                             {"textEdit", Value::map({{"range", range}, {"newText", text}})}});
    if (!candidate.detail.empty()) item.set("detail", candidate.detail);
    if (!candidate.documentation.empty())
      item.set("documentation",
               markup(candidate.documentation, question.snapshot.abilities.shows_markdown_in_completion));
    items.push_back(std::move(item));
  }
  return Value::map({{"isIncomplete", false}, {"items", std::move(items)}});
}

Value answer_hover(const Question& question) {
  const std::optional<assist::Hover> hover = assist::hover(question.analysis, question.path, cursor_of(question));
  if (!hover) return {};
  return Value::map({{"contents", markup(hover->markdown, question.snapshot.abilities.shows_markdown_in_hover)},
                     {"range", question.file.lines.range_of(hover->span.begin, hover->span.end)}});
}

Value answer_definition(const Question& question) {
  return locations_of(question, assist::definitions(question.analysis, question.path, cursor_of(question)));
}

Value answer_references(const Question& question) {
  const std::size_t cursor = cursor_of(question);
  std::vector<assist::Place> places;
  if (question.params["context"]["includeDeclaration"].as_bool())
    places = assist::definitions(question.analysis, question.path, cursor);
  for (assist::Place& place : assist::references(question.analysis, question.path, cursor)) {
    if (std::find(places.begin(), places.end(), place) == places.end()) places.push_back(std::move(place));
  }
  return locations_of(question, places);
}

}  // namespace crosscheck::lsp
