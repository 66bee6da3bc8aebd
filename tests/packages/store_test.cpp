#include "packages/store.h"

#include "base/files.h"
#include "base/parallel.h"
#include "support/check.h"

namespace crosscheck::packages {
namespace {

struct Stored {
  TemporaryFolder folder;
  PackageStore store{folder.path()};
  Release release{"v1.0.0", "sha256:" + std::string(64, 'a')};

  static void fill(const fs::path& content) { write_file_atomically(content / "file", "whole"); }
};

TEST_CASE_FIXTURE(Stored, "new content pushes out what was used longest ago, unless a run may be using it") {
  const auto digest = [](char digit) { return "sha256:" + std::string(64, digit); };
  const auto keep = [&](char digit) { return store.keep_among_latest(2, digest(digit), fill); };
  for (const char digit : {'1', '2', '3'}) keep(digit);
  for (const char digit : {'1', '2', '3'}) {
    REQUIRE(store.find(digest(digit)));
    fs::last_write_time(keep(digit), fs::file_time_type::clock::now() - std::chrono::hours(2));
  }
  keep('1');
  keep('4');
  CHECK(store.find(digest('1')));
  CHECK(list_files(folder.path(), true).size() == 2);
}

TEST_CASE_FIXTURE(Stored, "content appears whole or not at all, however many store it at once") {
  const auto fail_midway = [](const fs::path& content) {
    fill(content);
    throw Error("cut");
  };
  CHECK_THROWS_AS(store.keep(release.digest, fail_midway), Error);
  CHECK(list_files(folder.path(), true).empty());
  parallel_for(
      8, [&](std::size_t) { store.keep(release.digest, fill); }, 8);
  CHECK(read_file(store.keep(release.digest, fail_midway) / "file") == "whole");
  CHECK(list_files(folder.path(), true).size() == 1);
  CHECK_THROWS_AS(store.find("sha256:../.."), Error);
  store.clear();
  CHECK_FALSE(store.find(release.digest));
}

TEST_CASE_FIXTURE(Stored, "a reference is recalled only with its content, and ages") {
  store.remember("a:>=v1", release);
  const fs::path record = list_files(folder.path(), true).at(0);
  CHECK_FALSE(store.recall("a:>=v1"));
  store.keep(release.digest, fill);
  CHECK(store.recall("a:>=v1").value().release == release);
  CHECK(store.recall("a:>=v1").value().is_recent);
  CHECK_FALSE(store.recall("a:>=v2"));
  fs::last_write_time(record, fs::last_write_time(record) - std::chrono::hours(25));
  CHECK_FALSE(store.recall("a:>=v1").value().is_recent);
  write_file_atomically(record, "{");
  CHECK_FALSE(store.recall("a:>=v1"));
}

}  // namespace
}  // namespace crosscheck::packages
