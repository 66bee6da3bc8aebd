#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace crosscheck::net {

/// Bounds on what an archive may unpack to.
struct ArchiveLimits {
  std::size_t max_entries = 100'000;
  std::uint64_t max_bytes = std::uint64_t{2} << 30;
  /// Of a file that is unpacked or read, rather than passed over.
  std::uint64_t max_file_bytes = std::uint64_t{128} << 20;
  /// Past `max_file_bytes` in all, how many times its own size the archive may unpack to.
  std::uint64_t max_ratio = 40;
};

/// Unpacks a tar archive (plain, gzip or zstd) into `folder`, creating it.
/// Throws Error for a damaged archive, a limit, a device, or a name or link that leads out of `folder`;
/// what was unpacked until then stays, which for a limit is nothing. Owners and permissions are not kept.
void extract_archive(std::string_view archive, const std::filesystem::path& folder, const ArchiveLimits& limits = {});

struct ArchiveEntry {
  enum class Type : std::uint8_t { kFile, kFolder, kSymbolicLink, kHardLink, kOther };

  Type type = Type::kOther;
  std::string name;
  /// Of a link.
  std::string target;
};
using ContentReader = std::function<std::string()>;

/// Calls `visit` with each entry as it is written, unchecked. Writes nothing.
void walk_archive(std::string_view archive, const ArchiveLimits& limits,
                  const std::function<void(const ArchiveEntry&, const ContentReader&)>& visit);

/// Writes a new file, never through a link of that name. Throws `std::filesystem::filesystem_error`.
void write_unpacked_file(const std::filesystem::path& path, std::string_view content);

/// Calls `visit` with each regular file whose name (with no leading `./` or `/`) `wanted` accepts. Writes nothing.
void read_archive(std::string_view archive, const std::function<bool(std::string_view name)>& wanted,
                  const std::function<void(std::string_view name, std::string content)>& visit,
                  const ArchiveLimits& limits = {});

}  // namespace crosscheck::net
