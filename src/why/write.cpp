#include <fmt/core.h>

#include <utility>

#include "base/text.h"
#include "base/unicode.h"
#include "doc/json.h"
#include "report/write.h"
#include "why/why.h"

namespace crosscheck::why {
namespace {

constexpr std::size_t kWidestValue = 100;
constexpr std::size_t kDeepestCause = 2;
constexpr std::size_t kWidestCode = 140;

std::string shortened(const std::string& text, std::size_t width) {
  std::size_t end = 0;
  for (std::size_t i = 0; i < width && end < text.size(); ++i) next_code_point(text, end);
  return end < text.size() ? text.substr(0, end) + "..." : text;
}

std::string spelled(const doc::Glimpse& glimpse) {
  if (glimpse.is_absent) return "absent";
  if (glimpse.size == 0) return shortened(doc::to_json(glimpse.value), kWidestValue);
  return glimpse.value.is_list() ? "a list of " + count_of(glimpse.size, "item")
                                 : "a map of " + count_of(glimpse.size, "key");
}

std::string headline(const Answer& answer) {
  std::string subject = answer.subject;
  if (answer.within.size() > 1) subject += fmt::format(" (in {})", answer.within.back());
  if (answer.verdict == "set") return fmt::format("{}: {} is {}", subject, answer.field, spelled(answer.value));
  if (answer.verdict == "unset") return fmt::format("{}: {} is not set", subject, answer.field);
  return fmt::format("{} is {}", subject, replace_all(replace_all(answer.verdict, "-", " "), "ready", "Ready"));
}

class HopWriter {
 public:
  HopWriter(const Sources& sources, std::string& text) : sources_(sources), text_(text) {}

  /// A chain stays in one column. It steps in where it forks, and for what decided.
  void write(const Hop& first, std::size_t indent, std::string_view lead) {
    std::string last_value;
    for (const Hop* hop = &first; hop != nullptr; hop = hop->from.size() == 1 ? &hop->from.front() : nullptr) {
      const std::size_t column = indent + lead.size();
      text_ += hop == &first ? std::string(indent, ' ').append(lead) : std::string(column, ' ');
      const std::string place = place_text(hop->place);
      text_ += place.empty() ? hop->says : fmt::format("{}: {}", place, hop->says);
      const std::string value = hop->value.is_absent && hop->kind != "read" ? "" : spelled(hop->value);
      if (!value.empty() && (value != last_value || hop->from.empty() || hop->kind == "read"))
        text_ += (hop->kind == "read" ? " is " : ": ") + value;
      text_ += hop->is_repeat ? " (see above)\n" : "\n";
      last_value = value;
      if (shows_code(*hop) && place != last_code_) {
        text_ += fmt::format("{:{}}| {}\n", "", column + 4, shortened(hop->code, kWidestCode));
        last_code_ = place;
      }
      deferred_.push_back(hop);
      if (hop->from.size() < 2) continue;
      for (const Hop& source : hop->from) write(source, column, "- ");
    }
  }

  /// What decided comes after the chain that it decided about, so that the chain reads without a break.
  void write_with_causes(const Hop& hop, std::size_t level) {
    const std::size_t indent = 4 + 2 * level;
    write(hop, indent, "");
    std::string last_place;
    for (const Hop* decided : std::exchange(deferred_, {})) {
      if (decided->because.empty()) continue;
      if (level == kDeepestCause) {
        text_ += fmt::format("{:{}}(--format json has what decided these in turn)\n", "", indent);
        return;
      }
      const std::string place = place_text(decided->place);
      if (std::exchange(last_place, place) != place)
        text_ += fmt::format("{:{}}What decided at {}:\n", "", indent, place);
      for (const Hop& cause : decided->because) write_with_causes(cause, level + 1);
    }
  }

 private:
  static bool shows_code(const Hop& hop) {
    return !hop.code.empty() && !hop.is_repeat && hop.kind != "xr" && hop.kind != "default" &&
           hop.kind != "environment" && hop.kind != "required" && hop.kind != "observed" && hop.kind != "crossplane" &&
           hop.kind != "made-up" && hop.kind != "patch" && hop.kind != "transform";
  }

  std::string place_text(Origin origin) const {
    const Location location = sources_.locate(origin);
    return location.path.empty() ? "" : fmt::format("{}:{}", location.path, location.line);
  }

  const Sources& sources_;
  std::string& text_;
  std::string last_code_;
  std::vector<const Hop*> deferred_;
};

void set_value(doc::Value& document, const doc::Glimpse& glimpse) {
  if (glimpse.size > 0) {
    document.set("size", glimpse.size);
  } else if (!glimpse.is_absent) {
    document.set("value", glimpse.value);
  }
}

doc::Value hop_documents(const std::vector<Hop>& hops, const Sources& sources) {
  doc::Value documents = doc::Value::list();
  for (const Hop& hop : hops) {
    doc::Value document = doc::Value::map({{"kind", hop.kind}, {"says", hop.says}});
    if (const Location location = sources.locate(hop.place); !location.path.empty()) {
      document.set("file", location.path);
      document.set("line", location.line);
      document.set("column", location.column);
    }
    if (!hop.code.empty()) document.set("code", hop.code);
    set_value(document, hop.value);
    if (hop.is_repeat) document.set("repeat", true);
    if (!hop.from.empty()) document.set("from", hop_documents(hop.from, sources));
    if (!hop.because.empty()) document.set("because", hop_documents(hop.because, sources));
    documents.push_back(std::move(document));
  }
  return documents;
}

}  // namespace

std::string to_text(const std::vector<Answer>& answers, const Sources& sources) {
  std::string text;
  for (const Answer& answer : answers) {
    text += (text.empty() ? "" : "\n") + headline(answer) + "\n";
    for (const Reason& reason : answer.reasons) {
      text += fmt::format("  {}{}\n", reason.says, reason.hops.empty() ? (reason.says.ends_with('?') ? "" : ".") : ":");
      HopWriter writer(sources, text);
      for (const Hop& hop : reason.hops) writer.write_with_causes(hop, 0);
    }
    if (!answer.is_known) text += "  This may not be the whole reason.\n";
  }
  return report::printable(text);
}

doc::Value to_document(const std::vector<Answer>& answers, const Sources& sources) {
  doc::Value documents = doc::Value::list();
  for (const Answer& answer : answers) {
    doc::Value document = doc::Value::map({{"subject", answer.subject},
                                           {"within", doc::Value::list_of(answer.within)},
                                           {"verdict", answer.verdict},
                                           {"known", answer.is_known}});
    if (!answer.field.empty()) document.set("field", answer.field);
    set_value(document, answer.value);
    document.set("reasons", doc::Value::list());
    for (const Reason& reason : answer.reasons) {
      doc::Value& entry =
          document.edit("reasons").push_back(doc::Value::map({{"kind", reason.kind}, {"says", reason.says}}));
      if (!reason.step.empty()) entry.set("step", reason.step);
      entry.set("hops", hop_documents(reason.hops, sources));
    }
    documents.push_back(std::move(document));
  }
  return doc::Value::map({{"answers", std::move(documents)}});
}

}  // namespace crosscheck::why
