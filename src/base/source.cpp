#include "base/source.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <mutex>
#include <vector>

#include "base/carryover.h"
#include "base/error.h"
#include "base/file_system.h"
#include "base/text.h"
#include "base/unicode.h"

namespace crosscheck {

struct Sources::Text {
  std::string name;
  std::string text;
  Origin host;
  fs::path path;  ///< Empty unless it was loaded from a file.

  // Worked out only when something is reported.
  std::once_flag lines_known;
  std::vector<std::uint32_t> line_starts;
  std::once_flag host_lines_known;
  std::vector<std::int64_t> host_shifts;  ///< For each line: added to an offset here, gives the host's.

  std::size_t line_index(std::uint32_t offset) {
    std::call_once(lines_known, [this] {
      line_starts.push_back(0);
      for (std::size_t at = text.find('\n'); at != std::string::npos; at = text.find('\n', at + 1)) {
        line_starts.push_back(static_cast<std::uint32_t>(at + 1));
      }
    });
    return std::upper_bound(line_starts.begin(), line_starts.end(), offset) - line_starts.begin() - 1;
  }

  // A YAML string keeps its lines in order, whatever its style. So each line is looked for a little
  // after the one before it, by its leading words, which no style has to escape.
  void align_with(std::string_view host_text) {
    constexpr std::size_t kLookAhead = 2048;
    std::size_t cursor = std::min<std::size_t>(host.offset, host_text.size());
    if (cursor < host_text.size() && (host_text[cursor] == '|' || host_text[cursor] == '>')) {
      cursor = std::min(host_text.find('\n', cursor), host_text.size());
    }
    for (const std::string_view line : split(text, '\n')) {
      const std::string_view content = trim(line);
      const std::string_view window = host_text.substr(cursor, kLookAhead + content.size());
      std::string_view needle = content;
      std::size_t found = window.find(needle);
      if (found == std::string_view::npos) {
        needle = content.substr(0, content.find_first_of(" \t\"'\\"));
        found = window.find(needle);
      }
      if (found == std::string_view::npos) {
        needle = {};
        found = 0;
      }
      const std::int64_t here = (content.empty() ? line.data() : content.data()) - text.data();
      host_shifts.push_back(static_cast<std::int64_t>(cursor + found) - here);
      cursor += found + needle.size();
    }
  }
};

struct Sources::Table {
  std::mutex mutex;  ///< It guards `loaded_` too.
  std::deque<Text> texts;
  /// Of the files and embedded texts that were added while a `Carryover` was in use, by a hash of their name and text.
  std::unordered_multimap<std::size_t, FileId> by_content;
};

Sources::Sources() : Sources(std::make_shared<FileSystem>()) {}

Sources::Sources(std::shared_ptr<FileSystem> files) : files_(std::move(files)), table_(std::make_shared<Table>()) {}

Sources::Sources(std::shared_ptr<FileSystem> files, const Sources& peer, std::string label, fs::path top)
    : files_(std::move(files)), table_(peer.table_), label_(std::move(label)), top_(std::move(top)) {}

Sources::~Sources() = default;

FileId Sources::load(const std::filesystem::path& path) {
  const bool is_stdin = path == "-";
  fs::path normal = is_stdin ? fs::path() : normal_path(path);
  {
    const std::lock_guard lock(table_->mutex);
    if (const auto known = loaded_.find(normal.native()); known != loaded_.end()) {
      if (!is_stdin) Recording::note(Access::Kind::kRead, path);
      return known->second;
    }
  }
  std::string text = files_->read_text(path);
  std::string name = is_stdin ? "<stdin>" : display_path(path);
  if (!label_.empty() && is_under(normal, top_)) name = label_ + ':' + normal.lexically_relative(top_).native();
  const std::lock_guard lock(table_->mutex);
  const auto [place, is_new] = loaded_.try_emplace(normal.native());
  if (is_new) place->second = add_locked(std::move(name), std::move(text), {}, std::move(normal));
  return place->second;
}

FileId Sources::add(std::string name, std::string text) { return add_embedded(std::move(name), std::move(text), {}); }

FileId Sources::add_embedded(std::string name, std::string text, Origin host) {
  const std::lock_guard lock(table_->mutex);
  return add_locked(std::move(name), std::move(text), host, {});
}

FileId Sources::add_locked(std::string name, std::string text, Origin host, fs::path path) {
  if (Carryover::current() != nullptr && (host || !path.empty())) {
    const std::size_t hash = std::hash<std::string>()(text) + std::hash<std::string>()(name) + host.file;
    for (auto [known, end] = table_->by_content.equal_range(hash); known != end; ++known) {
      const Text& other = table_->texts[known->second - 1];
      if (other.host == host && other.path == path && other.name == name && other.text == text) return known->second;
    }
    table_->by_content.emplace(hash, static_cast<FileId>(table_->texts.size() + 1));
  }
  Text& added = table_->texts.emplace_back();
  added.name = std::move(name);
  added.text = std::move(text);
  added.host = host;
  added.path = std::move(path);
  return static_cast<FileId>(table_->texts.size());
}

Sources::Text& Sources::entry(FileId file) const {
  const std::lock_guard lock(table_->mutex);
  if (file == 0 || file > table_->texts.size())
    throw Error(fmt::format("internal error: no source has the id {}", file));
  return table_->texts[file - 1];
}

fs::path Sources::path(FileId file) const {
  const Text& text = entry(file);
  return text.path.empty() ? normal_path(text.name) : text.path;
}

std::vector<FileId> Sources::loaded() const {
  const std::lock_guard lock(table_->mutex);
  std::vector<FileId> files;
  files.reserve(loaded_.size());
  for (const auto& [path, file] : loaded_) files.push_back(file);
  return files;
}

std::string_view Sources::text(FileId file) const { return entry(file).text; }

const std::string& Sources::name(FileId file) const { return entry(file).name; }

Origin Sources::outermost(Origin origin) const {
  while (origin) {
    Text& inner = entry(origin.file);
    if (!inner.host) break;
    const std::string_view host_text = text(inner.host.file);
    std::call_once(inner.host_lines_known, [&] { inner.align_with(host_text); });
    const std::size_t line = inner.line_index(origin.offset);
    const std::int64_t shifted = origin.offset + inner.host_shifts[line];
    const auto last = static_cast<std::int64_t>(host_text.size());
    origin = {inner.host.file, static_cast<std::uint32_t>(std::clamp<std::int64_t>(shifted, 0, last))};
  }
  return origin;
}

Location Sources::locate(Origin origin) const {
  origin = outermost(origin);
  if (!origin) return {};
  Text& file = entry(origin.file);
  const std::string_view all = file.text;
  const auto offset = static_cast<std::uint32_t>(std::min<std::size_t>(origin.offset, all.size()));
  const std::size_t line = file.line_index(offset);
  const std::size_t start = file.line_starts[line];
  std::string_view line_text = all.substr(start, all.find('\n', start) - start);
  if (line_text.ends_with('\r')) line_text.remove_suffix(1);
  const std::size_t column = count_code_points(all.substr(start, offset - start));
  return {file.name, static_cast<int>(line + 1), static_cast<int>(column + 1), line_text};
}

std::string Sources::describe(Origin origin) const {
  const Location location = locate(origin);
  return origin ? fmt::format("{}:{}:{}", location.path, location.line, location.column) : std::string();
}

}  // namespace crosscheck
