#include "compose/source/source_tree.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/digest.h"
#include "base/file_system.h"
#include "base/text.h"

namespace crosscheck::compose {
namespace {

class TreeReader {
 public:
  TreeReader(Sources& sources, const fs::path& folder) : sources_(sources), tree_{folder} {
    sources.files().require(folder);
  }

  void add_go(const fs::path& folder, bool is_embedded) {
    const std::vector<FolderEntry> entries = enter(folder);
    const auto is_module_file = [](const FolderEntry& entry) { return entry.name == "go.mod"; };
    if (folder != tree_.folder && std::any_of(entries.begin(), entries.end(), is_module_file)) return;
    for (const FolderEntry& entry : entries) {
      if (!entry.is_file() || !entry.name.ends_with(".go") || entry.name.ends_with("_test.go")) continue;
      is_embedded |= has_substring(add(folder / entry.name), "//go:embed");
    }
    for (const FolderEntry& entry : entries) {
      const fs::path path = folder / entry.name;
      if (entry.kind == FileKind::kFolder) {
        if (!entry.is_link && entry.name != ".git" && (is_embedded || !is_hidden(entry))) add_go(path, is_embedded);
      } else if (entry.is_file() && path.extension() != ".go") {
        const bool is_for_build = is_any_of(entry.name, {"go.mod", "go.sum", "modules.txt"}) ||
                                  is_any_of(path.extension().native(), {".s", ".h", ".syso"});
        if (is_for_build || (is_embedded && !entry.is_link)) add(path);
      }
    }
  }

  void add_python(const fs::path& folder) {
    const fs::path real = sources_.files().real_path(folder);
    if (!open_folders_.insert(real).second) return;
    const std::vector<FolderEntry> entries = enter(folder);
    const auto is_environment_file = [](const FolderEntry& entry) { return entry.name == "pyvenv.cfg"; };
    if (std::none_of(entries.begin(), entries.end(), is_environment_file)) {
      for (const FolderEntry& entry : entries) {
        if (is_any_of(entry.name, {"__pycache__", ".git"})) continue;
        if (folder == tree_.folder && (is_hidden(entry) || entry.name == "tests")) continue;
        if (entry.kind == FileKind::kFolder) add_python(folder / entry.name);
        if (entry.is_file()) add(folder / entry.name);
      }
    }
    open_folders_.erase(real);
  }

  SourceTree finish() && {
    std::string listing;
    for (const auto& [name, bytes] : tree_.files) listing += name + '\0' + digest(Digest::kSha256, bytes);
    tree_.digest = content_digest(listing);
    return std::move(tree_);
  }

 private:
  static bool is_hidden(const FolderEntry& entry) {
    return entry.name.starts_with('.') || entry.name == "node_modules";
  }

  std::vector<FolderEntry> enter(const fs::path& folder) {
    std::vector<FolderEntry> entries = sources_.files().list(folder);
    entries_ += entries.size();
    if (entries_ > kMaxSourceTreeEntries) throw too_large(fmt::format("{} files", kMaxSourceTreeEntries));
    return entries;
  }

  const std::string& add(const fs::path& file) {
    std::string bytes = sources_.files().read(file);
    bytes_ += bytes.size();
    if (bytes_ > kMaxSourceTreeBytes) throw too_large(fmt::format("{} MiB", kMaxSourceTreeBytes >> 20));
    return tree_.files[file.lexically_relative(tree_.folder)] = std::move(bytes);
  }

  Error too_large(std::string_view limit) const {
    return Error(fmt::format("{} has more than {}", display_path(tree_.folder), limit));
  }

  Sources& sources_;
  SourceTree tree_;
  std::set<fs::path> open_folders_;
  std::size_t entries_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace

SourceTree read_go_tree(Sources& sources, const fs::path& folder) {
  TreeReader reader(sources, folder);
  reader.add_go(folder, /*is_embedded=*/false);
  return std::move(reader).finish();
}

SourceTree read_python_tree(Sources& sources, const fs::path& folder) {
  TreeReader reader(sources, folder);
  reader.add_python(folder);
  return std::move(reader).finish();
}

Origin origin_in(const Sources& sources, FileId file, std::int64_t line, std::int64_t column) {
  const std::string_view text = sources.text(file);
  const std::vector<std::string_view> lines = split_lines(text);
  if (line < 1 || std::cmp_greater(line, lines.size())) return {file, 0};
  const std::string_view whole = lines[line - 1];
  const std::size_t within = column > 0 ? column - 1 : whole.find_first_not_of(" \t");
  return {file, static_cast<std::uint32_t>(whole.data() - text.data() + std::min(within, whole.size()))};
}

}  // namespace crosscheck::compose
