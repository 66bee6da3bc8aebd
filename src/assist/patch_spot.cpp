#include <algorithm>

#include "assist/describe.h"
#include "assist/spot.h"
#include "base/ascii.h"
#include "base/text.h"

namespace crosscheck::assist {
namespace {

struct Segment {
  doc::ReadStep step;
  Span span;
  bool is_bracketed = false;
};

/// Those of a field path up to the one at the cursor. Unlike Crossplane's parser, it takes a path that is half typed.
std::vector<Segment> segments_to_cursor(const Code& code, Span path) {
  const std::string_view text = std::string_view(code.text()).substr(0, path.end);
  std::vector<Segment> segments;
  for (std::size_t at = path.begin; at < path.end && at <= code.cursor();) {
    const bool is_bracketed = text[at] == '[';
    if (is_bracketed || text[at] == '.') ++at;
    Span span{at, std::min(text.find_first_of(is_bracketed ? "]" : ".[", at), path.end)};
    at = span.end + (is_bracketed ? 1 : 0);
    while (span.begin < span.end && is_one_of(text[span.begin], "'\"")) ++span.begin;
    while (span.begin < span.end && is_one_of(text[span.end - 1], "'\"")) --span.end;
    const std::string_view name = code.text(span);
    const bool is_item = name == "*" || consists_of(name, is_digit);
    segments.push_back(
        {is_item ? doc::ReadStep{doc::ReadStep::Kind::kIndex, std::string(name)} : key_step(name), span, is_bracketed});
    if (code.cursor() <= span.end) break;
  }
  return segments;
}

checks::StepReads reads_in(const doc::Value& input) {
  checks::StepReads found;
  try {
    checks::add_selector_reads(input, found);
    checks::add_patch_reads(input, found);
  } catch (const Error&) {
    return found;  // A patch set is not written yet.
  }
  return found;
}

/// So that a set which no resource uses yet has its reads too.
doc::Value with_user_of_sets(doc::Value input) {
  doc::Value user;
  for (const doc::Value& set : input["patchSets"].items())
    user.edit("patches").push_back(doc::Value::map({{"type", "PatchSet"}, {"patchSetName", set["name"]}}));
  input.edit("resources").push_back(std::move(user));
  return input;
}

/// What the path at `written` starts from, as the checks see it.
Watch starts_of(const doc::Value& composition, Origin written) {
  Watch watch;
  const auto add = [&](const auto& fields) {
    for (const checks::GivenField& field : fields) {
      if (!field.path.empty() && field.path[0].origin == written) watch.fields.push_back(field);
    }
  };
  for (const doc::Value& step : workspace::pipeline_of(composition)) {
    const checks::StepReads found = reads_in(with_user_of_sets(step["input"]));
    add(found.reads);
    if (watch.fields.empty()) {
      add(found.targets);
      watch.is_written = true;
    }
    if (!watch.fields.empty()) break;
    watch.is_written = false;
  }
  return watch;
}

}  // namespace

std::optional<Spot> patch_spot(Query& query, const Code& code, const Chain& chain,
                               const workspace::Document& composition) {
  const Sketch& scalar = *chain.back();
  if (!is_any_of(scalar.key, {"fromFieldPath", "toFieldPath", "fieldPath", "valueFromFieldPath"}) ||
      scalar.text.empty() || !touches(scalar.span, code.cursor()))
    return std::nullopt;
  Watch watch = starts_of(to_value(code, *chain.front(), &scalar), code.origin(scalar.span.begin));
  const std::vector<Segment> segments = segments_to_cursor(code, scalar.span);
  if (watch.fields.empty() || segments.empty()) return std::nullopt;

  doc::ReadPath path;
  path.reserve(segments.size());
  for (const Segment& segment : segments) path.push_back(segment.step);
  Fields holders;
  for (checks::GivenField& start : watch.fields) {
    add_fields(holders, query.fields.given(start, composition));
    start.path = path;
  }
  holders = query.fields.part(std::move(holders), std::span(path).first(path.size() - 1));
  watch.compositions = {&composition};
  Spot spot{.span = code.in_file(segments.back().span),
            .fields = query.fields.part(holders, path.back()),
            .watch = std::move(watch)};
  if (query.asks(Question::kCompletion)) {
    spot.candidates = field_candidates(query.sources(), query.fields.parts(holders));
    std::erase_if(spot.candidates, [&](const Candidate& candidate) {
      return !segments.back().is_bracketed && has_substring(candidate.label, ".");
    });
  }
  return spot;
}

}  // namespace crosscheck::assist
