#include "net/archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/files.h"
#include "base/interrupts.h"
#include "net/shared_library.h"

namespace crosscheck::net {
namespace {

struct LibArchive {
  SharedLibrary library{kArchiveFile, "libarchive13"};
  CROSSCHECK_IMPORT(archive_read_new);
  CROSSCHECK_IMPORT(archive_read_free);
  CROSSCHECK_IMPORT(archive_read_support_filter_gzip);
  CROSSCHECK_IMPORT(archive_read_support_filter_zstd);
  CROSSCHECK_IMPORT(archive_read_support_format_tar);
  CROSSCHECK_IMPORT(archive_read_open_memory);
  CROSSCHECK_IMPORT(archive_read_next_header);
  CROSSCHECK_IMPORT(archive_read_data);
  CROSSCHECK_IMPORT(archive_error_string);
  CROSSCHECK_IMPORT(archive_entry_pathname);
  CROSSCHECK_IMPORT(archive_entry_symlink);
  CROSSCHECK_IMPORT(archive_entry_hardlink);
  CROSSCHECK_IMPORT(archive_entry_filetype);
  CROSSCHECK_IMPORT(archive_entry_size);
};

const LibArchive& libarchive() {
  static const LibArchive loaded;
  return loaded;
}

struct TarEntry {
  std::string name;
  std::string symbolic_target;
  std::string hard_target;
  unsigned type = 0;
  std::uint64_t size = 0;
};

/// Steps through an archive, charging each entry to the limits before any of it is unpacked.
class TarReader {
 public:
  TarReader(std::string_view bytes, const ArchiveLimits& limits)
      : archive_(library_.archive_read_new(), library_.archive_read_free), limits_(limits) {
    limits_.max_bytes = std::min(limits.max_bytes, std::max(limits.max_file_bytes, bytes.size() * limits.max_ratio));
    library_.archive_read_support_filter_gzip(archive_.get());
    library_.archive_read_support_filter_zstd(archive_.get());
    library_.archive_read_support_format_tar(archive_.get());
    if (library_.archive_read_open_memory(archive_.get(), bytes.data(), bytes.size()) != ARCHIVE_OK) fail();
  }

  bool next(TarEntry& entry) {
    archive_entry* header = nullptr;
    const int code = library_.archive_read_next_header(archive_.get(), &header);
    if (code == ARCHIVE_EOF) return false;
    // A name that the C locale cannot spell is a warning, and its bytes are kept.
    if (code != ARCHIVE_OK && code != ARCHIVE_WARN) fail();
    if (++entries_ > limits_.max_entries) {
      throw Error(fmt::format("the archive has more than {} entries", limits_.max_entries));
    }
    const auto size = static_cast<std::uint64_t>(library_.archive_entry_size(header));
    if (size > limits_.max_bytes - bytes_) {
      throw Error(fmt::format("the archive unpacks to more than {} bytes", limits_.max_bytes));
    }
    bytes_ += size;
    const auto text = [](const char* maybe) { return std::string(maybe == nullptr ? "" : maybe); };
    entry = {text(library_.archive_entry_pathname(header)), text(library_.archive_entry_symlink(header)),
             text(library_.archive_entry_hardlink(header)), library_.archive_entry_filetype(header), size};
    return true;
  }

  void check_file_size(const TarEntry& entry) const {
    if (entry.size > limits_.max_file_bytes) {
      throw Error(fmt::format("the archive entry `{}` is larger than {} bytes", entry.name, limits_.max_file_bytes));
    }
  }

  std::string content(const TarEntry& entry) {
    check_file_size(entry);
    std::string bytes;
    bytes.reserve(entry.size);
    while (const la_ssize_t count = library_.archive_read_data(archive_.get(), buffer_.data(), buffer_.size())) {
      if (count < 0) fail();
      bytes.append(buffer_.data(), static_cast<std::size_t>(count));
    }
    return bytes;
  }

 private:
  [[noreturn]] void fail() const {
    const char* const reason = library_.archive_error_string(archive_.get());
    throw Error(fmt::format("not a readable tar archive: {}", reason == nullptr ? "it is damaged" : reason));
  }

  const LibArchive& library_ = libarchive();
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  ArchiveLimits limits_;
  std::size_t entries_ = 0;
  std::uint64_t bytes_ = 0;
  std::vector<char> buffer_ = std::vector<char>(65536);
};

Error escape_error(std::string_view name) {
  return Error(fmt::format("the archive entry `{}` leads outside its folder", name));
}

fs::path place_in(const fs::path& folder, const std::string& name) {
  const fs::path relative = fs::path(name).lexically_normal();
  if (relative.is_absolute() || (!relative.empty() && *relative.begin() == "..")) throw escape_error(name);
  return folder / relative;
}

/// Links are made last and never through one another, so nothing is ever written through a link.
void make_symbolic_links(const std::vector<TarEntry>& links, const fs::path& folder) {
  for (const TarEntry& link : links) fs::create_directories(place_in(folder, link.name).parent_path());
  for (const TarEntry& link : links) fs::create_symlink(link.symbolic_target, place_in(folder, link.name));
  std::string escaping;
  for (const TarEntry& link : links) {
    const fs::path path = place_in(folder, link.name);
    if (!fs::path(link.symbolic_target).is_absolute() && is_within(path.parent_path() / link.symbolic_target, folder)) {
      continue;
    }
    escaping = link.name;
  }
  if (escaping.empty()) return;
  for (const TarEntry& link : links) fs::remove(place_in(folder, link.name));
  throw escape_error(escaping);
}

}  // namespace

void write_unpacked_file(const fs::path& path, std::string_view content) {
  fs::create_directories(path.parent_path());
  // An earlier entry of this name may be a hard link, whose other names must keep their content.
  fs::remove(path);
  std::FILE* const file = std::fopen(path.c_str(), "wbxe");
  const bool written = file != nullptr && std::fwrite(content.data(), 1, content.size(), file) == content.size();
  if (file == nullptr || std::fclose(file) != 0 || !written) {
    throw fs::filesystem_error("cannot write", path, std::error_code(errno, std::generic_category()));
  }
}

void walk_archive(std::string_view archive, const ArchiveLimits& limits,
                  const std::function<void(const ArchiveEntry&, const ContentReader&)>& visit) {
  using Type = ArchiveEntry::Type;
  TarReader reader(archive, limits);
  for (TarEntry entry; reader.next(entry);) {
    ArchiveEntry seen{Type::kOther, entry.name, entry.symbolic_target};
    if (entry.type == AE_IFREG) seen.type = Type::kFile;
    if (entry.type == AE_IFDIR) seen.type = Type::kFolder;
    if (entry.type == AE_IFLNK) seen.type = Type::kSymbolicLink;
    if (!entry.hard_target.empty()) seen = {Type::kHardLink, entry.name, entry.hard_target};
    const InterruptsDeferred deferred;
    visit(seen, [&] { return reader.content(entry); });
  }
}

void extract_archive(std::string_view archive, const fs::path& folder, const ArchiveLimits& limits) try {
  // Reading is much faster than writing, so the limits are checked first.
  TarReader survey(archive, limits);
  for (TarEntry entry; survey.next(entry);) survey.check_file_size(entry);
  fs::create_directories(folder);
  TarReader reader(archive, limits);
  std::vector<TarEntry> links;
  for (TarEntry entry; reader.next(entry);) {
    const InterruptsDeferred deferred;
    const fs::path path = place_in(folder, entry.name);
    if (!entry.hard_target.empty()) {
      fs::create_directories(path.parent_path());
      fs::create_hard_link(place_in(folder, entry.hard_target), path);
    } else if (entry.type == AE_IFDIR) {
      fs::create_directories(path);
    } else if (entry.type == AE_IFREG) {
      write_unpacked_file(path, reader.content(entry));
    } else if (entry.type == AE_IFLNK) {
      links.push_back(entry);
    } else {
      throw Error(fmt::format("the archive entry `{}` is not a file, folder or link", entry.name));
    }
  }
  make_symbolic_links(links, folder);
} catch (const fs::filesystem_error& error) {
  throw Error(fmt::format("cannot unpack {}: {}", error.path1().string(), error.code().message()));
}

void read_archive(std::string_view archive, const std::function<bool(std::string_view name)>& wanted,
                  const std::function<void(std::string_view name, std::string content)>& visit,
                  const ArchiveLimits& limits) {
  TarReader reader(archive, limits);
  for (TarEntry entry; reader.next(entry);) {
    const std::string name = fs::path(entry.name).lexically_normal().relative_path().string();
    if (entry.type == AE_IFREG && entry.hard_target.empty() && wanted(name)) visit(name, reader.content(entry));
  }
}

}  // namespace crosscheck::net
