#include "workspace/layout.h"

#include <algorithm>
#include <iterator>

#include "base/parallel.h"
#include "base/text.h"
#include "kcl/package/mod_file.h"

namespace crosscheck::workspace {
namespace {

class RepositoryWalker {
 public:
  RepositoryWalker(const FileSystem& files, const fs::path& root, const Config& config)
      : files_(files), root_(root), config_(config) {}

  Listing walk() && {
    // An earlier revision may not have it.
    std::vector<fs::path> level;
    if (files_.exists(root_)) level.push_back(root_);
    while (!level.empty()) level = visit_folders(level);
    for (auto* paths :
         {&listing_.manifests, &listing_.kcl_files, &listing_.module_folders, &listing_.unreadable_folders}) {
      std::sort(paths->begin(), paths->end(),
                [](const fs::path& a, const fs::path& b) { return a.native() < b.native(); });
    }
    return std::move(listing_);
  }

 private:
  bool is_excluded(const fs::path& path) const {
    if (config_.exclude.empty()) return false;
    const std::string relative = path.lexically_relative(config_.root).string();
    return std::any_of(config_.exclude.begin(), config_.exclude.end(), [&](const std::string& glob) {
      return matches_path_glob((fs::path(glob) / "**").lexically_normal().native(), relative);
    });
  }

  /// What one folder holds itself.
  struct Content {
    Listing listing;
    std::vector<fs::path> folders;
  };

  Content content_of(const fs::path& folder) const {
    Content content;
    Listing& listing = content.listing;
    std::vector<FolderEntry> entries;
    try {
      entries = files_.list(folder);
    } catch (const Error&) {
      listing.unreadable_folders.push_back(folder);
    }
    for (const FolderEntry& entry : entries) {
      if (entry.name.starts_with('.') || entry.name == "node_modules") continue;
      fs::path path = folder / entry.name;
      if (is_excluded(path)) continue;
      if (!entry.is_file()) {
        if (entry.kind == FileKind::kFolder && !entry.is_link) content.folders.push_back(std::move(path));
      } else if (entry.name == "kcl.mod") {
        listing.module_folders.push_back(folder);
      } else if (entry.name.ends_with(".k")) {
        listing.kcl_files.push_back(std::move(path));
      } else if (is_manifest_path(path)) {
        listing.manifests.push_back(std::move(path));
      }
    }
    return content;
  }

  /// Gives the folders that these hold.
  std::vector<fs::path> visit_folders(const std::vector<fs::path>& folders) {
    // Starting a thread takes as long as listing a few folders.
    constexpr std::size_t kFewFolders = 16;
    const auto take = [](std::vector<fs::path>& all, std::vector<fs::path>& more) {
      std::move(more.begin(), more.end(), std::back_inserter(all));
    };
    std::vector<fs::path> inner;
    for (Content& content : parallel_map(
             folders, [this](const fs::path& folder) { return content_of(folder); },
             folders.size() <= kFewFolders ? 1 : 0)) {
      take(inner, content.folders);
      take(listing_.manifests, content.listing.manifests);
      take(listing_.kcl_files, content.listing.kcl_files);
      take(listing_.module_folders, content.listing.module_folders);
      take(listing_.unreadable_folders, content.listing.unreadable_folders);
    }
    return inner;
  }

  const FileSystem& files_;
  const fs::path& root_;
  const Config& config_;
  Listing listing_;
};

Origin version_line_of(const fs::path& mod_file, Sources& sources) {
  const FileId file = sources.load(mod_file);
  const std::string_view text = sources.text(file);
  for (const std::string_view line : split_lines(text)) {
    if (trim(line.substr(0, line.find('='))) == "version")
      return {file, static_cast<std::uint32_t>(line.data() - text.data())};
  }
  return {file, 0};
}

}  // namespace

std::vector<fs::path> Listing::all_files() const {
  std::vector<fs::path> files = manifests;
  files.insert(files.end(), kcl_files.begin(), kcl_files.end());
  for (const fs::path& folder : module_folders) files.push_back(folder / "kcl.mod");
  return files;
}

std::filesystem::path repository_root(const FileSystem& files, const Config& config,
                                      const std::filesystem::path& path) {
  const fs::path place = normal_path(path);
  if (config.file != 0 && is_under(place, config.root)) return config.root;
  if (std::optional<fs::path> top = files.git_top(place)) return *std::move(top);
  fs::path here = normal_path(".");
  if (is_under(place, here) && here != "/") return here;
  files.admit(place);
  return files.is_folder(place) ? place : place.parent_path();
}

Distance distance(const std::filesystem::path& from, const std::filesystem::path& to) {
  if (from.native() == to.native()) return {.climb = -1};
  std::vector<std::string_view> up = split(from.native(), '/');
  std::vector<std::string_view> down = split(to.native(), '/');
  up.pop_back();
  down.pop_back();
  const auto [first_up, first_down] = std::mismatch(up.begin(), up.end(), down.begin(), down.end());
  Distance result{.climb = static_cast<int>(up.end() - first_up), .descent = static_cast<int>(down.end() - first_down)};
  for (auto name = first_down; name != down.end(); ++name)
    result.strangeness -= std::find(first_up, up.end(), *name) != up.end() ? 1 : 0;
  return result;
}

Listing list_repository(const FileSystem& files, const std::filesystem::path& root, const Config& config) {
  return RepositoryWalker(files, root, config).walk();
}

std::string repository_stamp(const FileSystem& files, const std::filesystem::path& root, const Config& config) {
  std::string stamp;
  for (const fs::path& file : list_repository(files, root, config).all_files())
    stamp += file.native() + files.stamp(file);
  return stamp;
}

std::vector<compose::LocalModule> read_modules(const std::vector<std::filesystem::path>& folders, Sources& sources) {
  constexpr std::size_t kWorthThreads = 32;
  const auto read_module = [&sources](const fs::path& folder) {
    compose::LocalModule module{.folder = folder, .name = folder.filename().string()};
    try {
      const kcl::ModFile mod = kcl::read_mod_file(sources.files(), folder);
      if (!mod.name.empty()) module.name = mod.name;
      module.version = mod.version;
      module.version_origin = version_line_of(folder / "kcl.mod", sources);
    } catch (const Error&) {
      // Whatever compiles the module reports this.
    }
    return module;
  };
  return parallel_map(folders, read_module, folders.size() < kWorthThreads ? 1 : 0);
}

}  // namespace crosscheck::workspace
