#include "packages/store.h"

#include <fmt/core.h>

#include <chrono>
#include <map>

#include "base/digest.h"
#include "base/files.h"
#include "base/text.h"
#include "doc/json.h"
#include "net/oci.h"

namespace crosscheck::packages {
namespace {

constexpr std::chrono::hours kRecent(24);
constexpr std::chrono::hours kMayBeInUse(1);

Error unwritable(const fs::path& folder, const std::error_code& cause) {
  return Error(fmt::format("cannot write {}: {}", folder.string(), cause.message()), {},
               "set CROSSCHECK_CACHE_DIR to a folder that can be written");
}

}  // namespace

fs::path PackageStore::reference_file(std::string_view reference) const {
  return root_ / "references" / (hex_digest(Digest::kSha256, reference) + ".json");
}

fs::path PackageStore::content_folder(std::string_view digest) const {
  if (!net::is_oci_digest(digest)) throw Error(fmt::format("`{}` is not a digest", digest));
  return root_ / "by-digest" / replace_all(digest, ":", "-");
}

std::optional<PackageStore::Memory> PackageStore::recall(std::string_view reference) const {
  const fs::path file = reference_file(reference);
  std::error_code missing;
  const fs::file_time_type written = fs::last_write_time(file, missing);
  if (missing) return std::nullopt;
  try {
    Release release = release_in(doc::parse_json(read_file(file)));
    if (!find(release.digest)) return std::nullopt;
    return Memory{std::move(release), fs::file_time_type::clock::now() - written < kRecent};
  } catch (const Error&) {
    return std::nullopt;  // The next download replaces a damaged file.
  }
}

void PackageStore::remember(std::string_view reference, const Release& release) const {
  write_file_atomically(reference_file(reference),
                        doc::to_json(with_release(doc::Value::map({{"reference", reference}}), release)));
}

std::optional<fs::path> PackageStore::find(std::string_view digest) const {
  fs::path folder = content_folder(digest);
  std::error_code ignored;
  if (!fs::is_directory(folder, ignored)) return std::nullopt;
  return folder;
}

fs::path PackageStore::keep(std::string_view digest, const std::function<void(const fs::path&)>& fill) const {
  fs::path folder = content_folder(digest);
  if (find(digest)) return folder;
  std::error_code error;
  fs::create_directories(folder.parent_path(), error);
  if (error) throw unwritable(root_, error);
  const TemporaryFolder scratch(folder.parent_path());
  const fs::path content = scratch.path() / "content";
  fs::create_directory(content, error);
  if (error) throw unwritable(root_, error);
  fill(content);
  fs::rename(content, folder, error);
  // Another run may have been faster, with the same content.
  if (error && !find(digest)) throw unwritable(folder, error);
  return folder;
}

fs::path PackageStore::keep_among_latest(std::size_t count, std::string_view digest,
                                         const std::function<void(const fs::path&)>& fill) const {
  const bool is_new = !find(digest);
  fs::path kept = keep(digest, fill);
  const fs::file_time_type now = fs::file_time_type::clock::now();
  std::error_code ignored;
  fs::last_write_time(kept, now, ignored);
  if (!is_new) return kept;
  std::multimap<fs::file_time_type, fs::path, std::greater<>> by_use;
  for (fs::directory_iterator at(kept.parent_path(), ignored); at != fs::directory_iterator(); at.increment(ignored))
    by_use.emplace(at->last_write_time(ignored), at->path());
  std::size_t rank = 0;
  for (const auto& [used, folder] : by_use) {
    if (++rank <= count || now - used < kMayBeInUse) continue;
    // Half a folder must never be found.
    const TemporaryFolder bin(kept.parent_path());
    fs::rename(folder, bin.path() / "content", ignored);
  }
  return kept;
}

void PackageStore::clear() const {
  std::error_code ignored;
  for (const char* part : {"references", "by-digest"}) fs::remove_all(root_ / part, ignored);
}

}  // namespace crosscheck::packages
