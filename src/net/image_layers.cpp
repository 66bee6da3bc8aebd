#include "net/image_layers.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "base/error.h"
#include "base/files.h"
#include "base/paths.h"
#include "net/archive.h"

namespace crosscheck::net {
namespace {

constexpr ArchiveLimits kLayerLimits = {.max_entries = 500'000, .max_file_bytes = std::uint64_t{512} << 20};
constexpr std::string_view kWhiteout = ".wh.";
constexpr int kMostLinksFollowed = 40;

Error cannot_unpack(const fs::filesystem_error& error) {
  return Error(fmt::format("cannot unpack {}: {}", error.path1().filename().string(), error.code().message()));
}

}  // namespace

fs::path ImageUnpacker::resolve(const std::string& name) const {
  const fs::path plain = fs::path(name).relative_path().lexically_normal();
  if (!plain.empty() && *plain.begin() == "..")
    throw Error(fmt::format("the layer's entry `{}` leads outside the image", name));
  std::deque<fs::path> steps(plain.begin(), plain.end());
  std::erase_if(steps, [](const fs::path& step) { return step.empty() || step == "."; });
  fs::path place;
  for (int followed = 0; !steps.empty();) {
    const fs::path step = steps.front();
    steps.pop_front();
    if (step.empty() || step == ".") continue;
    place = step == "/" ? fs::path() : step == ".." ? place.parent_path() : place / step;
    const auto link = links_.find(place);
    if (link == links_.end() || steps.empty()) continue;
    if (++followed > kMostLinksFollowed) throw Error(fmt::format("the links on the way to `{}` form a loop", name));
    const fs::path target = link->second;
    steps.insert(steps.begin(), target.begin(), target.end());
    place = place.parent_path();
  }
  return place;
}

void ImageUnpacker::remove(const fs::path& place) {
  fs::remove_all(root_ / place);
  const auto is_inside = [&](const fs::path& other) {
    return std::mismatch(place.begin(), place.end(), other.begin(), other.end()).first == place.end();
  };
  for (auto link = links_.lower_bound(place); link != links_.end() && is_inside(link->first);)
    link = links_.erase(link);
}

void ImageUnpacker::clear_folder(const fs::path& place) {
  remove(place);
  fs::create_directories(root_ / place);
}

void ImageUnpacker::add_layer(std::string_view archive) try {
  fs::create_directories(root_);
  // A whiteout hides what is below its layer, wherever it stands in it.
  walk_archive(archive, kLayerLimits, [&](const ArchiveEntry& entry, const ContentReader& /*content*/) {
    const std::string name = fs::path(entry.name).filename().string();
    // Its folders come first, as one may take the place of a link or a file.
    if (entry.type == ArchiveEntry::Type::kFolder) {
      if (const fs::path place = resolve(entry.name); !fs::is_directory(root_ / place)) clear_folder(place);
    }
    if (!name.starts_with(kWhiteout)) return;
    const fs::path folder = resolve(entry.name).parent_path();
    const std::string hidden = name.substr(kWhiteout.size());
    if (hidden.empty() || hidden == "." || hidden == "..")
      throw Error(fmt::format("the layer's entry `{}` hides no file", entry.name));
    hidden == ".wh..opq" ? clear_folder(folder) : remove(folder / hidden);
  });
  walk_archive(archive, kLayerLimits, [&](const ArchiveEntry& entry, const ContentReader& content) {
    const fs::path place = resolve(entry.name);
    if (place.empty() || place.filename().native().starts_with(kWhiteout)) return;
    const fs::path path = root_ / place;
    if (entry.type == ArchiveEntry::Type::kFolder && fs::is_directory(path)) return;
    remove(place);
    fs::create_directories(entry.type == ArchiveEntry::Type::kFolder ? path : path.parent_path());
    if (entry.type == ArchiveEntry::Type::kSymbolicLink) {
      links_[place] = entry.target;
    } else if (entry.type == ArchiveEntry::Type::kHardLink) {
      const fs::path original = resolve(entry.target);
      if (links_.contains(original)) links_[place] = links_.at(original);
      if (!links_.contains(original)) fs::create_hard_link(root_ / original, path);
    } else if (entry.type == ArchiveEntry::Type::kFile) {
      write_unpacked_file(path, content());
      fs::permissions(path, fs::perms::owner_all);
    }
  });
} catch (const fs::filesystem_error& error) {
  throw cannot_unpack(error);
}

void ImageUnpacker::add_mount_point(const std::string& name) try {
  clear_folder(name);
} catch (const fs::filesystem_error& error) {
  throw cannot_unpack(error);
}

void ImageUnpacker::finish() try {
  for (const auto& [place, target] : links_) fs::create_symlink(target, root_ / place);
} catch (const fs::filesystem_error& error) {
  throw cannot_unpack(error);
}

}  // namespace crosscheck::net
