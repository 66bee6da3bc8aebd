#include "assist/values.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "assist/describe.h"
#include "assist/step_code.h"
#include "base/encoding.h"
#include "base/text.h"
#include "base/unicode.h"
#include "checks/history/replay.h"
#include "checks/one_example.h"
#include "compose/objects/field_path.h"
#include "compose/objects/metadata.h"
#include "doc/json.h"
#include "doc/object.h"
#include "doc/probe.h"
#include "report/masker.h"
#include "secrets/names.h"
#include "secrets/secret_text.h"
#include "secrets/secrets.h"

namespace crosscheck::assist {
namespace {

using checks::history::Pass;
using checks::history::Replay;
using Sightings = std::vector<doc::Probe::Sighting>;

/// Each example takes a traced render.
constexpr std::size_t kMostExamplesShown = 8;
constexpr std::size_t kMostValuesShown = 4;
constexpr std::size_t kLongestValueShown = 240;
/// A shorter secret may be the same as a key by chance.
constexpr std::size_t kShortestSecretKey = 4;

/// A function runs again when it is given the objects that it asked for, and only its last run counts.
Sightings of_last_run(const Replay& replay, const Pass& pass, Sightings sightings) {
  std::erase_if(sightings,
                [&](const auto& one) { return one.moment <= pass.first_event || one.moment > pass.end_event; });
  if (sightings.empty()) return sightings;
  const doc::Trace& trace = replay.trace();
  std::size_t start = sightings.back().moment - 1;
  while (start > pass.first_event && trace.find(trace.origin_at(start))->kind != doc::Event::Kind::kRun) --start;
  std::erase_if(sightings, [&](const auto& one) { return one.moment <= start; });
  return sightings;
}

const doc::Value* start_in(const Pass& pass, const checks::GivenField& field, bool is_written) {
  const compose::RenderResult& result = pass.result;
  if (field.of == checks::GivenField::Of::kXr) return is_written ? &result.xr : &result.input_xr;
  if (field.of == checks::GivenField::Of::kEnvironment) return &result.context[compose::kEnvironmentKey];
  if (!is_written) {
    for (const doc::Value& object : pass.observed) {
      if (doc::annotations_of(object)[compose::kResourceNameAnnotation] == field.resource.name) return &object;
    }
    return nullptr;
  }
  for (const compose::ComposedResource& resource : result.resources) {
    if (resource.key == field.resource.name) return &resource.object;
  }
  return nullptr;
}

Sightings of_patch(const Pass& pass, const Watch& watch) {
  Sightings sightings;
  for (const checks::GivenField& field : watch.fields) {
    const doc::Value* object = start_in(pass, field, watch.is_written);
    if (object == nullptr) continue;
    doc::Path path;
    for (const doc::ReadStep& step : field.path) {
      const std::optional<std::int64_t> index =
          step.is_key() ? std::nullopt : std::optional(parse_int(step.name).value_or(0));
      path.push_back(index ? doc::PathSegment(static_cast<std::size_t>(*index)) : doc::PathSegment(step.name));
    }
    const doc::Value* found = doc::find_at(*object, path);
    if (found == nullptr) {
      sightings.emplace_back();
    } else {
      sightings.push_back({checks::history::is_secret_field(*object, path) && !found->is_bool() && found->empty()
                               ? doc::Value(secrets::kRedacted)
                               : *found,
                           found->origin()});
    }
  }
  return sightings;
}

class ValueMask {
 public:
  ValueMask(const Replay& replay, const Pass& pass, Origin asked) : replay_(replay), masker_(replay.sources()) {
    about_.input = pass.tree->xr.value.place();
    about_.related.push_back({asked, ""});
    for (std::size_t i = pass.first_event; i < pass.end_event; ++i) {
      const Origin event = replay.trace().origin_at(i);
      const std::string& text = replay.trace().find(event)->result.value.str();
      if (replay.is_secret(event) && text.size() >= kShortestSecretKey) secret_texts_.emplace(text);
    }
    for (const Pass& any : replay.passes()) {
      for (const compose::ComposedResource& resource : any.result.resources) add_secrets_of(resource.object);
    }
  }

  doc::Value masked(const doc::Probe::Sighting& sighting, bool has_secret_name) {
    // Its keys may be pieces of the secret too.
    if (sighting.value->is_map() && replay_.is_secret(sighting.event)) return secrets::kRedacted;
    doc::Path path;
    return masked(*sighting.value, *sighting.value, path, has_secret_name || replay_.is_secret(sighting.event));
  }

 private:
  void add_secrets_of(const doc::Value& object) {
    doc::for_each_value(object, [&](const doc::Path& path, const doc::Value& value) {
      if (value.str().size() < kShortestSecretKey || !checks::history::is_secret_field(object, path)) return;
      secret_texts_.insert(value.str());
      if (const std::optional<std::string> plain = base64_decode(value.str()); plain && !plain->empty())
        secret_texts_.insert(*plain);
    });
  }

  doc::Value masked(const doc::Value& root, doc::Value value, doc::Path& path, bool is_secret) {
    const std::string key = path.empty() ? "" : secrets::plain_name(path.back().key);
    is_secret |= key == "connectiondetails" || key == "credentials";
    if (value.is_string() || value.is_number()) {
      if (is_secret || replay_.is_secret(value.origin()) || secret_texts_.contains(value.str()) ||
          checks::history::is_secret_field(root, path))
        return secrets::kRedacted;
      about_.value_origin = replay_.trace().place_of(value.origin());
      return value.is_string() ? doc::Value(masker_.masked(value.str(), about_)) : value;
    }
    for (std::size_t i = 0; i < value.size(); ++i) {
      path.push_back(value.is_list() ? doc::PathSegment(i) : doc::PathSegment(value.entries()[i].key));
      doc::Value& part = value.is_list() ? value.mutable_items()[i] : value.mutable_value_at(i);
      part = masked(root, part, path, is_secret);
      path.pop_back();
    }
    for (const std::string& name : value.keys()) {
      const auto is_in_name = [&](const std::string& secret) { return has_substring(name, secret); };
      const std::string shown = std::any_of(secret_texts_.begin(), secret_texts_.end(), is_in_name)
                                    ? std::string(secrets::kRedacted)
                                    : masker_.masked(name, about_);
      if (shown == name) continue;
      value.set(secrets::unused_key(value, shown), doc::Value(value[name]));
      value.erase(name);
    }
    return value;
  }

  const Replay& replay_;
  report::Masker masker_;
  report::Finding about_;
  /// A key has no history, and a value may become a secret only later, so these are known by their text.
  std::set<std::string> secret_texts_;
};

std::string shortened(const std::string& text) {
  std::size_t end = 0;
  for (std::size_t i = 0; i < kLongestValueShown && end < text.size(); ++i) next_code_point(text, end);
  return end < text.size() ? text.substr(0, end) + "..." : text;
}

/// `validate` makes up what a step cannot do without, such as an EnvironmentConfig that is in another repository.
bool has_made_up_input(const Sources& sources, const analysis::RenderTree& tree) {
  bool has_one = false;
  for (const doc::Value& object : tree.input.required_resources) {
    doc::for_each_value(object, [&](const doc::Path& /*path*/, const doc::Value& value) {
      has_one |= checks::is_made_up(sources, value.origin());
    });
  }
  return has_one;
}

std::string values_in(const analysis::Analysis& analysis, const analysis::RenderTree& tree, const Watch& watch) {
  doc::Probe probe(analysis.sources(), watch.start, watch.links);
  const Replay replay(analysis, tree, 0, Replay::Failures::kTraced);
  if (replay.passes().empty()) return "not rendered";
  const Pass& pass = replay.passes().front();
  const Sightings sightings = watch.start ? of_last_run(replay, pass, probe.sightings()) : of_patch(pass, watch);
  if (sightings.empty()) {
    return pass.result.status == compose::RenderStatus::kFailed      ? "not reached, and the render fails"
           : pass.result.status == compose::RenderStatus::kUnchecked ? "not reached, and a step did not run"
                                                                     : "not reached";
  }
  ValueMask mask(replay, pass, watch.start);
  std::vector<std::string> texts;
  for (const doc::Probe::Sighting& sighting : sightings) {
    std::string text =
        sighting.value ? code_span(shortened(doc::to_json(mask.masked(sighting, watch.has_secret_name)))) : "not set";
    if (std::count(texts.begin(), texts.end(), text) > 0) continue;
    if (texts.size() == kMostValuesShown) return join(texts, ", ") + " and more";
    texts.push_back(std::move(text));
  }
  return join(texts, ", ");
}

}  // namespace

std::string values_in_examples(const analysis::Analysis& analysis, const Watch& watch) {
  const std::vector<workspace::Target> targets = targets_with(analysis, watch.compositions);
  std::string list;
  for (std::size_t i = 0; i < std::min(targets.size(), kMostExamplesShown); ++i) {
    const workspace::Target& target = targets[i];
    std::string label = doc::name_of(target.example->value);
    if (label.empty()) label = target.example->path.filename().string();
    const auto has_example = [&](const workspace::Target& other) { return other.example == target.example; };
    if (std::count_if(targets.begin(), targets.end(), has_example) > 1)
      label += " with " + doc::name_of(target.composition->value);
    std::string values;
    try {
      const analysis::RenderTree tree = checks::render_example(analysis, target);
      values = values_in(analysis, tree, watch);
      if (has_made_up_input(analysis.sources(), tree)) label += ", with made-up objects";
    } catch (const Error&) {
      values = "not rendered";
    }
    list += fmt::format("\n- {}: {}", prose(label), values);
  }
  if (targets.size() > kMostExamplesShown) list += fmt::format("\n- and {} more", targets.size() - kMostExamplesShown);
  return list.empty() ? list : "In the examples:\n" + list;
}

}  // namespace crosscheck::assist
