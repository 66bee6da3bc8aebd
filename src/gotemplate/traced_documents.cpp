// From the pieces of a template's output to the values of the YAML that they make.

#include <algorithm>
#include <optional>

#include "base/text.h"
#include "doc/json.h"
#include "doc/path.h"
#include "gotemplate/tracer.h"

namespace crosscheck::gotemplate {
namespace {

/// How many events are looked at to find one value in the text that an action wrote.
constexpr int kMostEventsNarrowed = 1000;

class DocumentTracer {
 public:
  DocumentTracer(doc::Trace& trace, const Output& output, std::span<const doc::Value> parsed)
      : trace_(trace), output_(output), text_(output.text) {
    for (const doc::Value& document : parsed) {
      doc::for_each_value(document, [&](const doc::Path& /*path*/, const doc::Value& value) {
        starts_.insert(starts_.end(), {value.origin().offset, value.slot().offset});
      });
    }
    starts_.push_back(static_cast<std::uint32_t>(text_.size()));
    std::sort(starts_.begin(), starts_.end());
  }

  void follow(const doc::Value& parsed, doc::Value& value) {
    for (std::size_t i = 0; i < parsed.size(); ++i) {
      path_.push_back(parsed.is_list() ? doc::PathSegment(i) : doc::PathSegment(parsed.entries()[i].key));
      follow(parsed.is_list() ? parsed.at(i) : parsed.entries()[i].value,
             value.is_list() ? value.mutable_items()[i] : value.mutable_value_at(i));
      path_.pop_back();
    }
    doc::Event event{.kind = Kind::kCollection, .place = value.place(), .result = value};
    if (const Piece* piece = output_.piece_at(parsed.place().offset))
      event.because = trace_.find(piece->event)->because;
    if (parsed.empty()) {
      event.kind = path_.empty() || path_.back().index ? Kind::kItem : Kind::kEntry;
      if (!path_.empty()) event.name = path_.back().key;
      event.from = writers_of(parsed);
      if (event.from.size() > 1) {
        event.from = {trace_.add({Kind::kComputation, value.place(), "", value, event.from})};
      }
    }
    value.set_origin(trace_.add(std::move(event)));
  }

 private:
  using Kind = doc::Event::Kind;

  /// Where the scalar that starts at `start` ends.
  std::size_t end_of(std::size_t start) const {
    if (start >= text_.size()) return start;
    std::string_view rest = text_.substr(start, *std::upper_bound(starts_.begin(), starts_.end(), start) - start);
    if (rest.front() == '"' || rest.front() == '\'') {
      std::size_t at = 1;
      for (; at < rest.size(); ++at) {
        const bool is_escape = rest.front() == '"' ? rest[at] == '\\' : rest.substr(at).starts_with("''");
        if (is_escape) ++at;
        if (!is_escape && rest[at] == rest.front()) break;
      }
      return start + std::min(at + 1, rest.size());
    }
    if (rest.front() == '|' || rest.front() == '>') {
      const bool is_last = start + rest.size() == text_.size();
      rest = rest.substr(0, std::min(rest.find("\n---"), is_last ? rest.size() : rest.rfind('\n')));
    } else {
      rest = rest.substr(0, std::min(rest.find('\n'), rest.find(" #")));
    }
    return start + rest.find_last_not_of(" \t\r\n,") + 1;
  }

  std::vector<Origin> writers_of(const doc::Value& leaf) {
    const std::size_t start = leaf.origin().offset;
    const std::size_t end = end_of(start);
    const std::size_t key = std::min<std::size_t>(leaf.place().offset, start);
    std::vector<Origin> writers;
    const Piece* first = output_.piece_at(key);
    const Piece* past = output_.pieces.data() + output_.pieces.size();
    for (const Piece* piece = first; piece != nullptr && piece != past && piece->offset <= end; ++piece) {
      const std::size_t piece_end = piece + 1 == past ? text_.size() : (piece + 1)->offset;
      const std::size_t from = std::max<std::size_t>(start, piece->offset);
      const std::string_view inside = text_.substr(from, std::max(std::min(end, piece_end), from) - from);
      const std::string_view whole = text_.substr(piece->offset, piece_end - piece->offset);
      // An action that printed nothing still had its say.
      if (!whole.empty() && inside.empty()) continue;
      if (!piece->literal) {
        int budget = kMostEventsNarrowed;
        const bool wrote_more = trim(whole).size() > trim(inside).size();
        writers.push_back(wrote_more ? narrowed(piece->event, leaf, budget).value_or(piece->event) : piece->event);
      } else if (inside.size() == end - start || inside.find_first_not_of(" \t\r\n\"'") != std::string_view::npos) {
        const bool is_all = inside.size() == end - start;
        writers.push_back(literal_in(piece->event, from - piece->offset, is_all ? leaf : doc::Value(inside)));
      }
    }
    if (writers.empty() && first != nullptr)
      writers.push_back(first->literal ? literal_in(first->event, key - first->offset, leaf) : first->event);
    return writers;
  }

  Origin literal_in(Origin text, std::size_t offset, const doc::Value& value) {
    const doc::Event& whole = *trace_.find(text);
    const Origin place{whole.place.file, whole.place.offset + static_cast<std::uint32_t>(offset)};
    return trace_.add({Kind::kLiteral, place, "", value, {}, whole.because});
  }

  /// The part of what `toYaml` was given that became the leaf: of the equal ones, that with the most alike path.
  Origin counterpart_in(const doc::Value& encoded, const doc::Value& leaf) {
    Origin best;
    std::ptrdiff_t longest = -1;
    doc::for_each_value(encoded, [&](const doc::Path& path, const doc::Value& value) {
      const auto alike = std::mismatch(path.rbegin(), path.rend(), path_.rbegin(), path_.rend()).first - path.rbegin();
      if (alike <= longest || !(value == leaf)) return;
      longest = alike;
      best = trace_.event_for(value.origin(), value);
    });
    return best;
  }

  /// The history of a text that holds several values, cut down to that of one.
  std::optional<Origin> narrowed(Origin origin, const doc::Value& leaf, int& budget) {
    const doc::Event* event = trace_.find(origin);
    if (event == nullptr || --budget < 0) return std::nullopt;
    const std::string wanted = doc::to_text(leaf);
    const std::string& text = event->result.value.str();
    if (event->kind == Kind::kText) {
      const std::size_t key = path_.empty() ? 0 : text.find(path_.back().key + (path_.back().index ? "" : ":"));
      const std::size_t at = key == std::string::npos ? key : text.find(wanted, key + path_.back().key.size());
      if (at == std::string::npos || text.find('\n', key) < at) return std::nullopt;
      return literal_in(origin, at, leaf);
    }
    const bool is_quoted = text.size() == wanted.size() + 2 && text.substr(1, wanted.size()) == wanted;
    if (!event->result.is_absent && (doc::to_text(event->result.value) == wanted || is_quoted)) return origin;
    std::vector<Origin> sources;
    for (const auto& [encoding, encoded] : output_.encoded) {
      if (encoding != origin) continue;
      const Origin part = counterpart_in(encoded, leaf);
      if (!part) return std::nullopt;
      sources.push_back(part);
    }
    // Two parts that may each be it leave the question open.
    for (const Origin source : sources.empty() ? event->from : std::vector<Origin>()) {
      if (const std::optional<Origin> part = narrowed(source, leaf, budget)) sources.push_back(*part);
    }
    if (sources.empty()) return std::nullopt;
    return trace_.add({event->kind, event->place, event->name, leaf, std::move(sources), event->because});
  }

  doc::Trace& trace_;
  const Output& output_;
  std::string_view text_;
  /// Of every key, item and value, and the end of the text.
  std::vector<std::uint32_t> starts_;
  doc::Path path_;
};

}  // namespace

void trace_documents(doc::Trace& trace, const Output& output, std::span<const doc::Value> parsed,
                     std::span<doc::Value> documents) {
  DocumentTracer tracer(trace, output, parsed);
  for (std::size_t i = 0; i < parsed.size(); ++i) {
    if (parsed[i].is_map()) tracer.follow(parsed[i], documents[i]);
  }
}

}  // namespace crosscheck::gotemplate
