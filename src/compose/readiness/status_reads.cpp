#include "compose/readiness/status_reads.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "compose/objects/metadata.h"

namespace crosscheck::compose {
namespace {

/// The words of a template action: `$a.b.c` is three, and `dig "status" "id"` is three.
struct Word {
  std::string_view text;
  std::size_t offset = 0;
  char before = ' ';
};

std::vector<Word> words_of(std::string_view action) {
  const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  std::vector<Word> words;
  for (std::size_t at = 1; at < action.size(); ++at) {
    if (!in_word(action[at]) || in_word(action[at - 1])) continue;
    const auto length = std::find_if_not(action.begin() + at, action.end(), in_word) - (action.begin() + at);
    words.push_back({action.substr(at, static_cast<std::size_t>(length)), at, action[at - 1]});
  }
  return words;
}

void scan_action(std::string_view action, Origin start, std::vector<StatusRead>& reads) {
  const std::vector<Word> words = words_of(action);
  for (std::size_t i = 0; i < words.size(); ++i) {
    const Origin origin{start.file, start.offset + static_cast<std::uint32_t>(words[i].offset)};
    if (words[i].text == "getResourceCondition") reads.push_back({{"status", "conditions"}, origin});
    const char joiner = words[i].before;
    if (words[i].text != "status" || (joiner != '.' && joiner != '"')) continue;
    const bool of_xr =
        (i >= 2 && words[i - 2].text == "composite") || (i >= 1 && equal_ignoring_case(words[i - 1].text, "xr"));
    StatusRead read{{"status"}, origin};
    // The last string of a `dig` is its default, so only two are taken for keys.
    for (; i + 1 < words.size() && words[i + 1].before == joiner && (joiner == '.' || read.path.size() < 3); ++i) {
      read.path.emplace_back(words[i + 1].text);
    }
    if (read.path.size() > 1 && !of_xr) reads.push_back(std::move(read));
  }
}

void add_field_read(const doc::Value& path, std::vector<StatusRead>& reads) {
  if (!path.str().starts_with("status.")) return;
  StatusRead read{.origin = path.place()};
  for (const std::string_view key : split(std::string_view(path.str()).substr(0, path.str().find('[')), '.')) {
    read.path.emplace_back(key);
  }
  reads.push_back(std::move(read));
}

/// A patch-and-transform resource is marked by its readiness checks, which by default want the Ready condition.
StatusReads patch_status_reads(const doc::Value& input) {
  StatusReads found;
  for (const doc::Value& resource : input["resources"].items()) {
    for (const doc::Value& detail : resource["connectionDetails"].items())
      found.reads_connection_details |= !detail.has("value");
    for (const doc::Value& patch : resource["patches"].items())
      found.reads_provider_status |= patch["fromFieldPath"].str().starts_with("status.atProvider");
    const Origin base = resource["base"].origin();
    ReadyMark& mark = found.marks.emplace_back(ReadyMark{.begin = base, .end = base.offset});
    for (const doc::Value& check : resource["readinessChecks"].items()) {
      add_field_read(check["fieldPath"], mark.reads);
      if (check["type"].str() == "MatchCondition") mark.reads.push_back({{"status", "conditions"}, check.place()});
    }
  }
  return found;
}

/// CEL selects fields as a template does.
StatusReads filter_status_reads(const doc::Value& input) {
  StatusReads found;
  for (const doc::Value& filter : input["filters"].items()) {
    const doc::Value& expression = filter["expression"];
    found.reads_connection_details |= has_substring(expression.str(), "connection_details");
    found.reads_provider_status |= has_substring(expression.str(), "atProvider");
    const std::size_t first = found.others.size();
    scan_action(expression.str(), {}, found.others);
    for (std::size_t i = first; i < found.others.size(); ++i) found.others[i].origin = expression.place();
  }
  return found;
}

}  // namespace

bool ReadyMark::is_inside(const doc::Value& resource) const {
  const auto holds = [&](Origin origin) {
    return origin.file == begin.file && origin.offset >= begin.offset && origin.offset <= end;
  };
  return begin && (holds(resource.origin()) || holds(resource["metadata"].slot()));
}

StatusReads template_status_reads(const Sources& sources, const std::vector<FileId>& templates) {
  constexpr std::string_view kMark = kTemplateReadyAnnotation;
  StatusReads found;
  for (const FileId file : templates) {
    const std::string_view text = sources.text(file);
    for (std::size_t open = text.find("{{"); open != std::string_view::npos;) {
      const std::size_t close = std::min(text.find("}}", open), text.size());
      const std::string_view action = text.substr(open, close - open);
      found.reads_connection_details |= has_substring(action, "onnectionDetails");
      found.reads_provider_status |= has_substring(action, "atProvider");
      scan_action(action, {file, static_cast<std::uint32_t>(open)}, found.others);
      open = text.find("{{", close);
    }
    for (std::size_t start = 0; start < text.size();) {
      const std::size_t end = std::min(text.find("\n---", start + 1), text.size());
      const std::string_view document = text.substr(start, end - start);
      if (has_substring(document, kMark)) {
        const bool in_one_resource = has_substring(document, "kind:") && !has_substring(document, "define ");
        found.marks.push_back({.begin = {in_one_resource ? file : 0, static_cast<std::uint32_t>(start)},
                               .end = static_cast<std::uint32_t>(end)});
      }
      start = end;
    }
  }
  for (ReadyMark& mark : found.marks) mark.reads = found.others;
  return found;
}

const StatusReads& StatusReadIndex::of(const StepReport& step) {
  std::string key =
      fmt::format("{}:{} {}", step.origin.file, step.origin.offset, static_cast<const void*>(step.kcl_program.get()));
  for (const FileId file : step.templates) key += fmt::format(" {}", file);
  return steps_.get(key, [&] {
    if (step.kcl_program) return kcl_status_reads(*step.kcl_program);
    if (step.builtin == &kPatchAndTransform) return patch_status_reads(step.input);
    if (step.builtin == &kCelFilter) return filter_status_reads(step.input);
    return template_status_reads(sources_, step.templates);
  });
}

}  // namespace crosscheck::compose
