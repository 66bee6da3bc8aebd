#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace crosscheck {

namespace fs = std::filesystem;

/// The most that is read from one file or pipe.
inline constexpr std::size_t kMaxFileBytes = std::size_t{256} << 20;

/// The file's bytes; `-` is standard input. Throws `Error` naming the path and the cause.
std::string read_file(const fs::path& path);

/// Replaces the file in one step, or leaves it as it was and throws `Error`. Keeps its permissions,
/// writes through a symbolic link, and creates missing folders.
void write_file_atomically(const fs::path& path, std::string_view contents);

/// Whether the name ends in `.yaml` or `.yml`, in any case.
bool is_yaml_path(const fs::path& path);

/// The files in a folder, in byte order. Recursion skips `.git` and does not follow links to folders.
/// Dangling links are left out. Throws `Error` if a folder cannot be read.
std::vector<fs::path> list_files(const fs::path& folder, bool recursive);

/// Command-line inputs as files: `-` and files as given, folders by their YAML and JSON files, recursively.
std::vector<fs::path> expand_manifest_paths(const std::vector<std::string>& arguments);

/// Whether `path` is `folder` or lies under it, after following links.
bool is_within(const fs::path& path, const fs::path& folder);

/// Relative to the working directory when that is shorter to read.
std::string display_path(const fs::path& path);

/// `$CROSSCHECK_CACHE_DIR`, else `crosscheck` under `$XDG_CACHE_HOME` or `~/.cache`. Not created.
fs::path cache_directory();

/// The variable's value, or the empty string.
std::string environment_variable(const char* name);

/// A new private folder, removed with everything in it on destruction.
class TemporaryFolder {
 public:
  /// Under `parent`, or under the system's temporary folder.
  explicit TemporaryFolder(const fs::path& parent = {});
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const fs::path& path() const { return path_; }

  /// Writes a file under the folder and returns its path.
  fs::path write(const fs::path& relative, std::string_view contents) const;

 private:
  fs::path path_;
};

}  // namespace crosscheck
