#include "base/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/random.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <thread>
#include <tuple>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/interrupts.h"
#include "base/unicode.h"

namespace crosscheck {
namespace {

[[noreturn]] void fail_on_file(std::string_view action, const fs::path& path, int error_number) {
  throw Error(
      fmt::format("cannot {} {}: {}", action, display_path(path), std::generic_category().message(error_number)));
}

// Not the process id: containers that share a cache have the same ones.
std::string temporary_name() {
  std::uint64_t random = std::hash<std::thread::id>()(std::this_thread::get_id()) + ::getpid();
  std::ignore = ::getentropy(&random, sizeof random);
  return fmt::format(".crosscheck-{:016x}.tmp", random);
}

void remove_folder(const fs::path& folder) {
  std::error_code ignored;
  fs::remove_all(folder, ignored);
}

bool write_all(const Descriptor& file, std::string_view contents) {
  while (!contents.empty()) {
    const ssize_t written = ::write(file.get(), contents.data(), contents.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) contents.remove_prefix(written);
  }
  return true;
}

// Reserved pages cost nothing until they are written, whereas doubling a large buffer would hold it twice.
void grow_read_buffer(std::string& bytes) {
  constexpr std::size_t kLargeBuffer = std::size_t{4} << 20U;
  if (bytes.size() >= kLargeBuffer) bytes.reserve(kMaxFileBytes + kLargeBuffer);
  bytes.resize(bytes.size() + std::min(bytes.size(), kLargeBuffer));
}

void collect_files(const fs::path& folder, bool recursive, std::vector<fs::path>& files) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    std::error_code ignored;
    if (entry->is_regular_file(ignored)) {
      files.push_back(entry->path());
    } else if (recursive && !entry->is_symlink(ignored) && entry->is_directory(ignored) &&
               entry->path().filename() != ".git") {
      collect_files(entry->path(), recursive, files);
    }
  }
  if (error) fail_on_file("read", folder, error.value());
}

}  // namespace

std::string read_file(const fs::path& path) {
  const Descriptor file(path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                    : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!file || ::fstat(file.get(), &status) != 0) fail_on_file("read", path, errno);
  const auto check_size = [&](std::size_t size) {
    if (size > kMaxFileBytes) {
      throw Error(
          fmt::format("cannot read {}: it is over the limit of {} MiB", display_path(path), kMaxFileBytes >> 20U));
    }
  };
  check_size(status.st_size);
  // One spare byte lets a regular file end without a second allocation.
  std::string bytes(status.st_size > 0 ? status.st_size + 1 : 4096, '\0');
  std::size_t used = 0;
  while (true) {
    if (used == bytes.size()) grow_read_buffer(bytes);
    const ssize_t count = ::read(file.get(), bytes.data() + used, bytes.size() - used);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) fail_on_file("read", path, errno);
    if (count > 0) used += count;
    check_size(used);
  }
  bytes.resize(used);
  return bytes;
}

std::string read_text_file(const fs::path& path) { return decode_text(read_file(path)); }

void write_file_atomically(const fs::path& path, std::string_view contents) {
  struct stat existing {};
  const bool exists = ::stat(path.c_str(), &existing) == 0;
  if (exists && !S_ISREG(existing.st_mode)) {  // a device or a pipe cannot be replaced
    const Descriptor stream(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!stream || !write_all(stream, contents)) fail_on_file("write", path, errno);
    return;
  }
  const InterruptsDeferred deferred;
  std::error_code error;
  const fs::path target = fs::weakly_canonical(fs::absolute(path), error);
  if (!error) fs::create_directories(target.parent_path(), error);
  if (error) fail_on_file("write", path, error.value());

  const fs::path temporary = target.parent_path() / temporary_name();
  Descriptor file(::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file) fail_on_file("write", path, errno);
  const bool written = (!exists || ::fchmod(file.get(), existing.st_mode & 07777U) == 0) && write_all(file, contents) &&
                       file.close() && ::rename(temporary.c_str(), target.c_str()) == 0;
  if (!written) {
    const int cause = errno;
    ::unlink(temporary.c_str());
    fail_on_file("write", path, cause);
  }
}

std::vector<fs::path> list_files(const fs::path& folder, bool recursive) {
  std::vector<fs::path> files;
  collect_files(folder, recursive, files);
  std::sort(files.begin(), files.end(), [](const fs::path& a, const fs::path& b) { return a.native() < b.native(); });
  return files;
}

bool is_within(const fs::path& path, const fs::path& folder) {
  std::error_code path_error;
  std::error_code folder_error;
  const fs::path inner = fs::weakly_canonical(fs::absolute(path.empty() ? "." : path), path_error);
  const fs::path outer = fs::weakly_canonical(fs::absolute(folder.empty() ? "." : folder), folder_error);
  if (path_error || folder_error) return false;
  const fs::path relative = inner.lexically_relative(outer);
  return !relative.empty() && *relative.begin() != "..";
}

fs::path cache_directory() {
  if (const std::string own = environment_variable("CROSSCHECK_CACHE_DIR"); !own.empty()) return own;
  if (const std::string cache = environment_variable("XDG_CACHE_HOME"); !cache.empty()) {
    return fs::path(cache) / "crosscheck";
  }
  const std::string home = environment_variable("HOME");
  return home.empty() ? fs::temp_directory_path() / fmt::format("crosscheck-{}", ::getuid())
                      : fs::path(home) / ".cache" / "crosscheck";
}

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? std::string() : value;
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  const fs::path home = parent.empty() ? fs::temp_directory_path() : parent;
  const InterruptsDeferred deferred;
  std::error_code ignored;
  fs::create_directories(home, ignored);
  std::string pattern = (home / "crosscheck-XXXXXX").string();
  if (::mkdtemp(pattern.data()) == nullptr) fail_on_file("create a folder in", home, errno);
  path_ = pattern;
  on_interrupt(this, [this] { remove_folder(path_); });
}

TemporaryFolder::~TemporaryFolder() {
  const InterruptsDeferred deferred;
  remove_folder(path_);
  cancel_on_interrupt(this);
}

fs::path TemporaryFolder::write(const fs::path& relative, std::string_view contents) const {
  fs::path file = path_ / relative;
  write_file_atomically(file, contents);
  return file;
}

}  // namespace crosscheck
