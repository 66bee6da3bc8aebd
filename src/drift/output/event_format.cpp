#include "drift/output/event_format.h"

#include <fmt/core.h>

#include <array>

#include "base/text.h"
#include "doc/json.h"
#include "drift/output/json_format.h"
#include "drift/output/wording.h"
#include "report/write.h"

namespace crosscheck::drift {
namespace {

std::string_view event_name(FleetEvent::Type type) {
  static constexpr std::array<std::string_view, 5> kNames{"added", "changed", "deleted", "error", "watching"};
  return kNames.at(static_cast<std::size_t>(type));
}

}  // namespace

std::string event_text(const FleetEvent& event, std::string_view time, const Style& style) {
  const std::string start = fmt::format("{} {} ", time, event_name(event.type));
  const auto line = [&](const std::string& text) {
    return start + replace_all(report::printable(text), "\n", " ") + "\n";
  };
  switch (event.type) {
    case FleetEvent::Type::kDeleted:
      return line(fmt::format("{} ({})", event.assessment.identity.title(), whereabouts(event.assessment)));
    case FleetEvent::Type::kError:
      return line(event.problem.where + ": " + event.problem.message);
    case FleetEvent::Type::kWatching:
      return line(fmt::format("{} in cluster {}", count_of(event.resources, "managed resource"), event.cluster));
    default:
      break;
  }
  if (event.type == FleetEvent::Type::kAdded && !style.verbose && !event.assessment.is_noteworthy()) return {};
  return start + make_text_format({.color = style.color, .verbose = true})->resource(event.assessment);
}

std::string event_json(const FleetEvent& event, std::string_view time) {
  doc::Value json =
      doc::Value::map({{"version", 1}, {"time", time}, {"event", event_name(event.type)}, {"cluster", event.cluster}});
  if (event.type == FleetEvent::Type::kError) {
    json.set("where", event.problem.where);
    json.set("message", event.problem.message);
  } else if (event.type == FleetEvent::Type::kWatching) {
    json.set("resources", event.resources);
  } else if (event.type == FleetEvent::Type::kDeleted) {
    json.set("resource", identity_json(event.assessment.identity));
  } else {
    json.set("resource", resource_json(event.assessment));
  }
  return doc::to_json(json) + "\n";
}

}  // namespace crosscheck::drift
