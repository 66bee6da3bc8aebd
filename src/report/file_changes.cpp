#include "report/file_changes.h"

#include <algorithm>
#include <cctype>
#include <tuple>

#include "base/file_system.h"
#include "base/text.h"
#include "base/unicode.h"
#include "doc/path.h"
#include "doc/written_string.h"
#include "doc/yaml.h"

namespace crosscheck::report {
namespace {

/// How many strings may lie inside each other, as code in a patch in a kustomization does.
constexpr int kDeepestEmbedding = 3;

bool splits_word(std::string_view text, std::size_t at) {
  const auto is_in_word = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || (c & 0x80) != 0;
  };
  return at > 0 && at < text.size() && is_in_word(text[at - 1]) && is_in_word(text[at]);
}

bool stands_in(std::string_view text, const Edit& edit) {
  const std::size_t at = edit.origin.offset;
  return at <= text.size() && text.substr(at).starts_with(edit.former) && !splits_word(text, at) &&
         !splits_word(text, at + edit.former.size());
}

std::string with_edit(std::string_view text, const Edit& edit, std::uint32_t base_offset = 0) {
  return std::string(text).replace(edit.origin.offset - base_offset, edit.former.size(), edit.text);
}

/// In no order, and none if the text does not parse.
std::vector<doc::Value> strings_written_in(const doc::YamlChunk& chunk, FileId file) {
  std::vector<doc::Value> strings;
  try {
    for (const doc::Value& document : doc::parse_yaml(chunk.text, file, {.allow_duplicate_keys = true}, chunk.offset)) {
      doc::for_each_value(document, [&](const doc::Path&, const doc::Value& value) {
        if (value.is_string()) strings.push_back(value);
      });
    }
  } catch (const Error&) {
    return {};
  }
  return strings;
}

/// Reading the result back shows that the style of the string could hold the edit.
std::optional<Edit> proven_edit(const Edit& edit, const doc::Value& string, std::string_view host,
                                const doc::YamlChunk& chunk) {
  std::optional<Edit> written = doc::edit_as_written(edit, string, host);
  if (!written || written->origin.offset < chunk.offset || written->origin.offset > chunk.offset + chunk.text.size())
    return std::nullopt;
  const std::string wanted = with_edit(string.str(), edit);
  const std::string edited = with_edit(chunk.text, *written, chunk.offset);
  const std::vector<doc::Value> strings = strings_written_in({edited, chunk.offset}, string.origin().file);
  const auto is_as_wanted = [&](const doc::Value& read) {
    return read.origin() == string.origin() && read.str() == wanted;
  };
  return std::any_of(strings.begin(), strings.end(), is_as_wanted) ? written : std::nullopt;
}

/// From an edit of `inner` to one of `string`, which is that text or YAML that holds it once.
std::optional<Edit> edit_of_string(const Edit& edit, std::string_view inner, const doc::Value& string, int depth) {
  if (string.str() == inner) return edit;
  if (depth == kDeepestEmbedding || string.str().size() <= inner.size()) return std::nullopt;
  const doc::YamlChunk whole{string.str()};
  std::optional<Edit> found;
  for (const doc::Value& part : strings_written_in(whole, string.origin().file)) {
    const std::optional<Edit> within = edit_of_string(edit, inner, part, depth + 1);
    if (!within) continue;
    if (found) return std::nullopt;
    found = proven_edit(*within, part, whole.text, whole);
  }
  return found;
}

std::optional<Edit> outermost_edit(const Edit& edit, const Sources& sources) {
  if (!edit.origin || !stands_in(sources.text(edit.origin.file), edit)) return std::nullopt;
  const Origin near = sources.outermost(edit.origin);
  if (near.file == edit.origin.file) return edit;
  const std::string_view host = sources.text(near.file);
  doc::YamlChunk chunk;
  for (const doc::YamlChunk& next : doc::split_yaml_stream(host)) {
    if (next.offset <= near.offset) chunk = next;
  }
  // `near` is only an estimate, so the string is the last one before it that has the text.
  std::vector<doc::Value> strings = strings_written_in(chunk, near.file);
  std::sort(strings.begin(), strings.end(),
            [](const doc::Value& a, const doc::Value& b) { return a.origin().offset > b.origin().offset; });
  const Origin start = sources.outermost({edit.origin.file, 0});
  for (const doc::Value& string : strings) {
    if (string.origin().offset > std::max(start.offset, near.offset)) continue;
    if (const std::optional<Edit> within = edit_of_string(edit, sources.text(edit.origin.file), string, 1))
      return proven_edit(*within, string, host, chunk);
  }
  return std::nullopt;
}

/// Not a text that was generated, given as an argument or read from another revision. An empty one may be yet to make.
bool is_text_of_file(FileId file, const Sources& sources) {
  const fs::path path = sources.path(file);
  return normal_path(sources.name(file)) == path &&
         (sources.files().kind(path) == FileKind::kFile || (sources.text(file).empty() && is_yaml_path(path)));
}

bool still_has_text(const FileChange& change, const Sources& sources) {
  try {
    return change.is_new || sources.files().read_text(change.path) == sources.text(change.file);
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

std::optional<Repair> in_outermost_files(const Repair& repair, const Sources& sources) {
  Repair placed{.title = repair.title, .is_safe = repair.is_safe, .is_renaming = repair.is_renaming};
  for (const Edit& edit : repair.edits) {
    std::optional<Edit> outer = outermost_edit(edit, sources);
    if (!outer) return std::nullopt;
    placed.edits.push_back(*std::move(outer));
  }
  std::vector<Edit>& edits = placed.edits;
  const auto key = [](const Edit& edit) {
    return std::tie(edit.origin.file, edit.origin.offset, edit.former, edit.text);
  };
  std::sort(edits.begin(), edits.end(), [&](const Edit& a, const Edit& b) { return key(a) < key(b); });
  edits.erase(std::unique(edits.begin(), edits.end(), [&](const Edit& a, const Edit& b) { return key(a) == key(b); }),
              edits.end());
  for (std::size_t i = 0; i < edits.size(); ++i) {
    const Origin origin = edits[i].origin;
    const bool starts_file = i == 0 || edits[i - 1].origin.file != origin.file;
    if (starts_file ? !is_text_of_file(origin.file, sources)
                    : origin.offset < edits[i - 1].origin.offset + std::max<std::size_t>(edits[i - 1].former.size(), 1))
      return std::nullopt;
  }
  return edits.empty() ? std::nullopt : std::optional(std::move(placed));
}

std::vector<FileChange> changes_of(const Repair& repair, const Sources& sources) {
  std::vector<FileChange> changes;
  const Repair placed = in_outermost_files(repair, sources).value_or(Repair());
  for (const Edit& edit : placed.edits) {
    if (changes.empty() || changes.back().file != edit.origin.file) {
      const fs::path path = sources.path(edit.origin.file);
      changes.push_back({.file = edit.origin.file, .path = path, .is_new = !sources.files().exists(path)});
      if (!still_has_text(changes.back(), sources)) return {};
    }
    changes.back().replacements.push_back(
        {edit.origin.offset, static_cast<std::uint32_t>(edit.former.size()), edit.text});
  }
  return changes;
}

std::string replaced(std::string_view text, const std::vector<Replacement>& replacements) {
  std::string result;
  std::size_t at = 0;
  for (const Replacement& replacement : replacements) {
    result.append(text.substr(at, replacement.offset - at)).append(replacement.text);
    at = replacement.offset + replacement.length;
  }
  return result.append(text.substr(at));
}

// From `former` alone, since `merge` has no checkout.
Location end_of(const Edit& edit, const Sources& sources) {
  Location end = sources.locate(edit.origin);
  const std::vector<std::string_view> lines = split(edit.former, '\n');
  end.line += static_cast<int>(lines.size()) - 1;
  end.column = (lines.size() == 1 ? end.column : 1) + static_cast<int>(count_code_points(lines.back()));
  end.line_text = {};
  return end;
}

}  // namespace crosscheck::report
