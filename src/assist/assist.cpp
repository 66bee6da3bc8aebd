#include "assist/assist.h"

#include <algorithm>
#include <tuple>

#include "assist/describe.h"
#include "assist/readers.h"
#include "assist/spot.h"
#include "assist/step_code.h"
#include "assist/values.h"
#include "base/paths.h"
#include "base/text.h"
#include "kcl/program/paths.h"
#include "secrets/names.h"

namespace crosscheck::assist {
namespace {

/// With a letter at the cursor there is always a word there, so completion asks the same as the others: what is this?
constexpr std::string_view kWordBeingTyped = "x";

/// A step's templates run as one, so a variable may come from an earlier file.
Code joined_templates(Sources& sources, const compose::BoundStep& step, const Code& edited) {
  Code joined;
  bool has_edited = false;
  for (const FileId file : files_of(sources, step)) {
    const bool is_edited = file == edited.origin(0).file;
    const Code part = is_edited ? edited : Code(sources, file);
    joined.append(part, {0, part.text().size()}, is_edited);
    joined.append("\n---\n");
    has_edited |= is_edited;
  }
  return has_edited ? joined : edited;
}

Spot find_spot(Query& query, std::size_t offset) {
  const analysis::Analysis& analysis = query.analysis;
  Code code(query.sources(), query.sources().load(query.path));
  offset = std::min(offset, code.text().size());
  while (offset > 0 &&
         ((code.text()[offset] & 0xC0) == 0x80 || (code.text()[offset] == '\n' && code.text()[offset - 1] == '\r')))
    --offset;
  code.set_cursor(offset);
  if (query.asks(Question::kCompletion)) code = code.with(offset, kWordBeingTyped);

  const bool is_kcl = kcl::is_kcl_file(query.path);
  Runners runners = runners_of(analysis, query.path, is_kcl ? compose::kKcl : compose::kGoTemplating);
  if (runners.step == nullptr && is_manifest_path(query.path)) return yaml_spot(query, code);
  if (runners.step == nullptr) runners.compositions = compositions_nearest(analysis, query.path);
  if (is_kcl) return kcl_spot(query, code, runners.compositions, runners.input);
  if (runners.step != nullptr)
    return template_spot(query, joined_templates(query.sources(), *runners.step, code), runners.compositions,
                         runners.input);
  if (!is_any_of(query.path.extension().native(), {".tmpl", ".gotmpl"})) return {};
  return template_spot(query, code, runners.compositions, {});
}

/// What `answer` makes of the spot; nothing if a file cannot be read or is beyond use.
template <typename Answer>
auto ask(const analysis::Analysis& analysis, Question question, const fs::path& file, std::size_t offset,
         const Answer& answer) -> decltype(answer(std::declval<Spot&>())) {
  try {
    Query query{analysis, question, normal_path(file)};
    Spot spot = find_spot(query, offset);
    return answer(spot);
  } catch (const Error&) {
    return {};
  }
}

std::vector<Place> without_repeats(std::vector<Place> places) {
  std::sort(places.begin(), places.end(), [](const Place& a, const Place& b) {
    return std::tie(a.file, a.span.begin, a.span.end) < std::tie(b.file, b.span.begin, b.span.end);
  });
  places.erase(std::unique(places.begin(), places.end()), places.end());
  return places;
}

}  // namespace

Completions complete(const analysis::Analysis& analysis, const fs::path& file, std::size_t offset) {
  Completions completions = ask(analysis, Question::kCompletion, file, offset, [](Spot& spot) {
    return Completions{spot.span, std::move(spot.candidates)};
  });
  if (completions.candidates.empty()) completions.replaced = {offset, offset};
  return completions;
}

std::optional<Hover> hover(const analysis::Analysis& analysis, const fs::path& file, std::size_t offset) {
  return ask(analysis, Question::kHover, file, offset, [&](Spot& spot) -> std::optional<Hover> {
    Sources& sources = analysis.sources();
    std::string markdown = spot.about;
    add_paragraph(markdown, describe(sources, spot.fields));
    if (spot.watch) {
      const std::string_view word =
          sources.text(sources.load(file)).substr(spot.span.begin, spot.span.end - spot.span.begin);
      spot.watch->has_secret_name = secrets::is_secret_name(word);
      add_paragraph(markdown, values_in_examples(analysis, *spot.watch));
    }
    return markdown.empty() ? std::nullopt : std::optional(Hover{spot.span, std::move(markdown)});
  });
}

std::vector<Place> definitions(const analysis::Analysis& analysis, const fs::path& file, std::size_t offset) {
  return ask(analysis, Question::kDefinitions, file, offset, [&](Spot& spot) {
    if (spot.definitions.empty()) {
      for (const Field& field : spot.fields)
        add_place(spot.definitions, analysis.sources(), field.origin(), field.path.empty() ? "" : field.name);
    }
    return without_repeats(std::move(spot.definitions));
  });
}

std::vector<Place> references(const analysis::Analysis& analysis, const fs::path& file, std::size_t offset) {
  return ask(analysis, Question::kReferences, file, offset, [&](Spot& spot) {
    for (Place& place : uses_of_fields(analysis, spot.fields)) spot.references.push_back(std::move(place));
    return without_repeats(std::move(spot.references));
  });
}

}  // namespace crosscheck::assist
