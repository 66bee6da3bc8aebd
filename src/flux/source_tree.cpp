#include "flux/source_tree.h"

#include <algorithm>

#include "base/text.h"
#include "flux/paths.h"

namespace crosscheck::flux {
namespace {

// The rest of `path` below `folder`, if it is there.
std::optional<std::string> path_below(const std::string& folder, const std::string& path) {
  if (folder.empty()) return path;
  if (path == folder) return std::string();
  return path.starts_with(folder + '/') ? std::optional(path.substr(folder.size() + 1)) : std::nullopt;
}

}  // namespace

SourceTree SourceTree::of_checkout(Sources& sources, const fs::path& root, std::string_view ignore) {
  SourceTree tree(sources, root, std::make_shared<const ArtifactFilter>(sources.files(), root, ignore));
  tree.mount("", "");
  return tree;
}

void SourceTree::mount(std::string to, const std::string& from) {
  mounts_.insert(mounts_.begin(), {std::move(to), from});
}

std::vector<std::string> SourceTree::places_of(const std::string& path) const {
  std::vector<std::string> places;
  for (const Mount& mount : mounts_) {
    const std::optional<std::string> rest = path_below(mount.to, path);
    if (!rest) continue;
    std::string place = mount.from.empty() ? *rest : join_path(mount.from, *rest);
    if (!leaves_source(place)) places.push_back(std::move(place));
  }
  return places;
}

std::string SourceTree::why_left_out(const std::string& place, FileKind kind) const {
  if (!filter_ || place.empty()) return {};
  if (const std::string excluder = filter_->excluder_of(place, kind == FileKind::kFolder); !excluder.empty())
    return "is left out of the source by " + excluder;
  const bool is_linked =
      kind != FileKind::kRefused && files().real_path(root_ / place) != files().real_path(root_) / place;
  return is_linked ? "is reached by a link, and Flux leaves links out" : "";
}

// git has no empty folders.
bool SourceTree::is_in_git(const fs::path& folder) const {
  const std::vector<FolderEntry> entries = files().list(folder);
  return std::any_of(entries.begin(), entries.end(), [&](const FolderEntry& entry) {
    return entry.kind != FileKind::kFolder || entry.is_link || is_in_git(folder / entry.name);
  });
}

// A folder that is left out is still there for what is taken back from it.
bool SourceTree::holds(const std::string& place) const {
  const FileKind kind = files().kind(root_ / place);
  if (kind == FileKind::kMissing) return false;
  if (why_left_out(place, kind).empty()) return kind != FileKind::kFolder || place.empty() || is_in_git(root_ / place);
  if (kind != FileKind::kFolder || files().link_target(root_ / place)) return false;
  const std::vector<FolderEntry> entries = files().list(root_ / place);
  return std::any_of(entries.begin(), entries.end(),
                     [&](const FolderEntry& entry) { return holds(place + '/' + entry.name); });
}

std::optional<fs::path> SourceTree::file(const std::string& path) const {
  for (const std::string& place : places_of(path)) {
    const FolderEntry entry{.kind = files().kind(root_ / place)};
    if (entry.is_file() && why_left_out(place, entry.kind).empty()) return root_ / place;
  }
  return std::nullopt;
}

bool SourceTree::is_folder(const std::string& path) const {
  const std::vector<std::string> places = places_of(path);
  return std::any_of(places.begin(), places.end(),
                     [&](const std::string& place) { return files().is_folder(root_ / place) && holds(place); }) ||
         std::any_of(mounts_.begin(), mounts_.end(),
                     [&](const Mount& mount) { return mount.to != path && path_below(path, mount.to); });
}

std::string SourceTree::why_missing(const std::string& path) const {
  for (const std::string& place : places_of(path)) {
    const FileKind kind = files().kind(root_ / place);
    if (std::string why = kind == FileKind::kMissing ? "" : why_left_out(place, kind); !why.empty()) return why;
  }
  return "does not exist";
}

std::set<std::string> SourceTree::names_in(const std::string& folder) const {
  std::set<std::string> names;
  for (const std::string& place : places_of(folder)) {
    if (!files().is_folder(root_ / place)) continue;
    for (const FolderEntry& entry : files().list(root_ / place)) {
      if (!entry.is_link || entry.kind != FileKind::kFolder) names.insert(entry.name);
    }
  }
  for (const Mount& mount : mounts_) {
    const std::string rest = path_below(folder, mount.to).value_or("");
    if (!rest.empty()) names.insert(rest.substr(0, rest.find('/')));
  }
  return names;
}

std::string SourceTree::similar_folder(const std::string& path) const {
  std::string found;
  for (const std::string_view part : split(path, '/')) {
    const std::set<std::string> names = names_in(found);
    const std::string name(part);
    const std::optional<std::string> next =
        names.contains(name) ? name : closest_match(name, {names.begin(), names.end()});
    if (!next) return {};
    found = join_path(found, *next);
  }
  return is_folder(found) ? found : std::string();
}

}  // namespace crosscheck::flux
