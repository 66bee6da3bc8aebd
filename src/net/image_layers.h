#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

namespace crosscheck::net {

/// Lays the layers of an image over one another in a folder, which then stands for `/`. Links are only noted until
/// `finish`, and followed as they would be inside, so nothing is ever written through one. Every file may be read and
/// run, and devices are left out. Everything throws `Error`.
class ImageUnpacker {
 public:
  explicit ImageUnpacker(std::filesystem::path root) : root_(std::move(root)) {}

  /// A tar archive. One with a name that leads out of the root is refused.
  void add_layer(std::string_view archive);
  /// Puts an empty folder at the top, in place of whatever has that name.
  void add_mount_point(const std::string& name);
  void finish();

 private:
  /// The name from the root, with the links among its folders followed.
  std::filesystem::path resolve(const std::string& name) const;
  void remove(const std::filesystem::path& place);
  void clear_folder(const std::filesystem::path& place);

  std::filesystem::path root_;
  /// Their targets, by their places.
  std::map<std::filesystem::path, std::string> links_;
};

}  // namespace crosscheck::net
