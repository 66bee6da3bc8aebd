#include "lsp/diagnostics.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/file_system.h"
#include "base/text.h"
#include "base/unicode.h"
#include "doc/json.h"
#include "report/formats.h"
#include "report/masker.h"

namespace crosscheck::lsp {
namespace {

using doc::Value;

int severity_code(report::Severity severity) {
  constexpr int kCodes[] = {3, 2, 1};
  return kCodes[static_cast<std::size_t>(severity)];
}

std::string first_lines(std::string_view text) {
  constexpr std::size_t kMostLines = 12;
  const std::vector<std::string_view> lines = split_lines(text);
  std::string head;
  for (std::size_t i = 0; i < std::min(lines.size(), kMostLines); ++i) head.append("\n").append(lines[i]);
  return lines.size() > kMostLines ? head + "\n..." : head;
}

class DiagnosticMaker {
 public:
  DiagnosticMaker(const Snapshot& snapshot, const Revision& revision)
      : revision_(revision), sources_(revision.sources()), locator_(snapshot, sources_), masker_(sources_) {}

  Diagnostic make(const report::Finding& finding) {
    const Value place = place_of(finding);
    Value value = Value::map({{"range", place["range"]},
                              {"severity", severity_code(finding.severity)},
                              {"source", "crosscheck"},
                              {"message", message_of(finding)}});
    if (!finding.rules.empty()) value.set("code", finding.rule().text());
    for (const Related& related : finding.related) {
      if (Value other = location_of(related.origin); !other.is_null())
        value.edit("relatedInformation").push_back(Value::map({{"location", other}, {"message", related.message}}));
    }
    return {&finding, place["uri"].str(), std::move(value)};
  }

 private:
  // Of what a report underlines there. Null if it is in no file.
  Value location_of(Origin origin, std::optional<report::Excerpt> excerpt = {}) {
    const Origin place = sources_.outermost(origin);
    const Locator::File* file = locator_.file(place.file);
    if (file == nullptr) return {};
    if (!excerpt) {
      report::Finding probe{.origin = place, .sensitive = true};
      masker_.mask(probe);
      excerpt = probe.excerpt;
    }
    std::size_t end = place.offset;
    for (int left = excerpt ? excerpt->length : 0; left > 0 && end < file->text.size(); --left)
      next_code_point(file->text, end);
    return Value::map({{"uri", file->uri}, {"range", file->lines.range_of(place.offset, end)}});
  }

  // A fault in a file that is read without `Sources`, such as a kcl.mod, starts with `FILE:LINE:`.
  Origin place_named_in(std::string_view message) const {
    const std::vector<std::string_view> parts = split(message, ':');
    const std::int64_t line = parts.size() > 2 ? parse_int(parts[1]).value_or(0) : 0;
    if (line < 1 || !sources_.files().is_file(parts[0])) return {};
    try {
      const FileId file = sources_.load(parts[0]);
      const std::string_view text = sources_.text(file);
      const std::vector<std::string_view> lines = split_lines(text);
      return {file, line > std::ssize(lines) ? 0 : static_cast<std::uint32_t>(lines[line - 1].data() - text.data())};
    } catch (const Error&) {
      return {};
    }
  }

  // An editor shows nothing that has no file, so the nearest thing that has one stands in.
  Value place_of(const report::Finding& finding) {
    if (Value own = location_of(finding.origin, finding.excerpt); !own.is_null()) return own;
    std::vector<Origin> others = {place_named_in(finding.message), finding.value_origin};
    for (const Related& related : finding.related) others.push_back(related.origin);
    others.push_back(finding.input);
    if (revision_.analysis() != nullptr) others.push_back({revision_.analysis()->workspace().config.file, 0});
    for (const Origin other : others) {
      if (Value place = location_of(other); !place.is_null()) return place;
    }
    return {};
  }

  std::string message_of(const report::Finding& finding) const {
    const bool is_named = finding.object && !finding.object->kind.empty();
    std::string text = is_named ? fmt::format("{}: {}", finding.object->label(), finding.message) : finding.message;
    text += first_lines(finding.detail);
    if (!finding.fix.empty()) text += "\nfix: " + advice_for(finding.fix);
    const Origin place = sources_.outermost(finding.origin);
    const bool is_in_its_example = place && finding.examples == std::vector{sources_.name(place.file)};
    if (!finding.examples.empty() && !is_in_its_example) text += "\nseen with: " + report::first_few(finding.examples);
    return text;
  }

  // The check that follows a keystroke is always offline, whatever the flags say.
  static std::string advice_for(const std::string& fix) {
    if (has_substring(fix, "--allow-hooks"))
      return "save the suite, which runs its hooks if the server was started with `--allow-hooks`";
    const bool wants_network = has_substring(fix, "without --offline") || has_substring(fix, "without `--offline`");
    return wants_network ? "save a file, which downloads it unless the server was started with `--offline`" : fix;
  }

  const Revision& revision_;
  Sources& sources_;
  Locator locator_;
  report::Masker masker_;
};

}  // namespace

std::vector<Diagnostic> diagnostics_of(const Snapshot& snapshot, const Revision& revision) {
  std::vector<Diagnostic> diagnostics;
  if (revision.findings() == nullptr) return diagnostics;
  const Revision::Visit visit(revision);
  DiagnosticMaker maker(snapshot, revision);
  for (const report::Finding& finding : *revision.findings()) {
    if (!finding.waived) diagnostics.push_back(maker.make(finding));
  }
  return diagnostics;
}

void Board::publish(const std::string& uri, const Shown& shown) {
  Value params = Value::map({{"uri", uri}, {"diagnostics", Value::list(shown.diagnostics)}});
  if (shown.buffer) params.set("version", shown.buffer->version);
  client_.notify("textDocument/publishDiagnostics", std::move(params));
}

void Board::show(const std::vector<Diagnostic>& diagnostics, const Buffers& buffers) {
  std::map<std::string, Shown> files;
  std::set<std::string> placeless;
  // Two folders may have a file in common.
  std::set<std::string> distinct;
  for (const auto& [finding, uri, value] : diagnostics) {
    const std::string& message = value["message"].str();
    if (!distinct.insert(uri + doc::to_json(value)).second) continue;
    if (!uri.empty()) {
      files[uri].diagnostics.push_back(value);
    } else if (placeless.insert(message).second && !placeless_.contains(message)) {
      client_.show(message, severity_code(finding->severity));
    }
  }
  for (const auto& [path, buffer] : buffers) files[buffer.uri].buffer = buffer;

  for (const auto& [uri, before] : files_) {
    if (!files.contains(uri) && !before.diagnostics.empty()) publish(uri, {});
  }
  for (const bool is_turn_of_edited : {false, true}) {
    for (const auto& [uri, now] : files) {
      const Shown& before = files_[uri];
      const bool is_edited = now.buffer != before.buffer;
      if (is_edited == is_turn_of_edited && (is_edited || now.diagnostics != before.diagnostics)) publish(uri, now);
    }
  }
  files_ = std::move(files);
  placeless_ = std::move(placeless);
}

}  // namespace crosscheck::lsp
