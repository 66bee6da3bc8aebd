#include "net/archive.h"

#include "base/files.h"
#include "base/subprocess.h"
#include "support/check.h"
#include "support/registry.h"

namespace crosscheck::net {
namespace {

/// What `tar` makes of a folder after `script` ran in it.
std::string tar_from_script(const std::string& script) {
  const TemporaryFolder folder;
  const ProcessResult result = run_process({.arguments = {"sh", "-ec", script}, .directory = folder.path()});
  REQUIRE_MESSAGE(result.status == 0, result.err);
  return result.out;
}

TEST_CASE("plain and compressed archives unpack") {
  for (const bool gzip : {false, true}) {
    const TemporaryFolder folder;
    extract_archive(test::make_tar({{"kcl.mod", "a"}, {"sub/dir/é.k", "b"}}, gzip), folder.path() / "out");
    CHECK(read_file(folder.path() / "out/kcl.mod") == "a");
    CHECK(read_file(folder.path() / "out/sub/dir/é.k") == "b");
  }
}

TEST_CASE("links that stay inside are kept") {
  const TemporaryFolder folder;
  extract_archive(tar_from_script("mkdir d; echo x >a; ln a hard; ln -s ../a d/soft; tar -cf - ."), folder.path());
  CHECK(read_file(folder.path() / "d/soft") == "x\n");
  CHECK(read_file(folder.path() / "hard") == "x\n");
}

TEST_CASE("nothing is written or linked outside the folder") {
  const TemporaryFolder top;
  top.write("kept", "original");
  const std::vector<std::string> scripts{
      "echo x >a; tar -cPf - --transform 's,^a,../kept,' a",
      "echo x >a; tar -cPf - --transform 's,^a," + (top.path() / "kept").string() + ",' a",
      "ln -s ../kept link; tar -cf - link",
      "ln -s .. up; echo x >a; tar -cf - --transform 's,^a,up/kept,' up a",
      "mkdir d; ln -s .. d/up; ln -s d/up/../kept link; tar -cf - d link",
      "echo x >a; ln a b; tar -cPf - --transform 's,^a,../kept,RS' a b",
      "mkfifo pipe; tar -cf - pipe",
  };
  for (const std::string& script : scripts) {
    CAPTURE(script);
    CHECK_THROWS_AS(extract_archive(tar_from_script(script), top.path() / "out"), Error);
    CHECK(read_file(top.path() / "kept") == "original");
    CHECK_FALSE(fs::exists(top.path() / "out/link"));
    fs::remove_all(top.path() / "out");
  }
}

TEST_CASE("limits and damage are errors") {
  const TemporaryFolder folder;
  const std::string archive = test::make_tar({{"a", std::string(5000, 'x')}, {"b", ""}});
  const auto failure = [&](std::string_view bytes, ArchiveLimits limits) {
    return std::string(test::error_of([&] { extract_archive(bytes, folder.path(), limits); }).what());
  };
  CHECK_CONTAINS(failure(archive, {.max_entries = 1}), "more than 1 entries");
  CHECK_CONTAINS(failure(archive, {.max_bytes = 4999}), "more than 4999 bytes");
  CHECK_CONTAINS(failure(archive, {.max_file_bytes = 4999}), "`a` is larger than 4999 bytes");
  const std::string bomb = test::make_tar({{"a", std::string(500'000, 'x')}, {"b", std::string(500'000, 'x')}}, true);
  CHECK_CONTAINS(failure(bomb, {.max_file_bytes = 600'000}), "more than 600000 bytes");
  CHECK(fs::is_empty(folder.path()));
  CHECK_CONTAINS(failure(archive.substr(0, 2000), {}), "not a readable tar archive");
  CHECK_CONTAINS(failure("hello", {}), "not a readable tar archive");
}

TEST_CASE("chosen files are read without unpacking") {
  std::string seen;
  read_archive(
      tar_from_script("echo 1 >package.yaml; echo 2 >other; tar -czf - ."),
      [](std::string_view name) { return name == "package.yaml"; },
      [&](std::string_view, const std::string& content) { seen += content; });
  CHECK(seen == "1\n");
}

}  // namespace
}  // namespace crosscheck::net
