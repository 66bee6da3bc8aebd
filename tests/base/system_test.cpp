#include <csignal>

#include "base/files.h"
#include "base/parallel.h"
#include "base/shard.h"
#include "base/source.h"
#include "base/subprocess.h"
#include "support/check.h"

namespace crosscheck {

TEST_CASE("a place is a line and a column in characters") {
  Sources sources;
  const FileId file = sources.add("a.k", "x = 1\r\n\u00e9 = y\n");
  CHECK(sources.describe({file, 12}) == "a.k:2:5");
  CHECK(sources.locate({file, 0}).line_text == "x = 1");
  CHECK(sources.describe({}).empty());
}

TEST_CASE("embedded code is reported at its line in the YAML") {
  Sources sources;
  const auto place_of_second_x = [&](const std::string& yaml) {
    const FileId host = sources.add("c.yaml", yaml);
    const doc::Value source = doc::parse_yaml_document(sources.text(host), host)["source"];
    const FileId code = sources.add_embedded("prog.k", source.str(), source.origin());
    return sources.describe({code, static_cast<std::uint32_t>(source.str().rfind('x'))});
  };
  CHECK(place_of_second_x("source: | # x = 1\n  x = 1\n\n  if a:\n      x = 1\n") == "c.yaml:5:7");
  CHECK(place_of_second_x("a: 1\nsource: \"x = \\\"a\\\"\\n\\\n  x = 1\"\n") == "c.yaml:3:3");
}

TEST_CASE("a file is read once under any spelling, and a missing one is named") {
  const TemporaryFolder folder;
  const fs::path file = folder.write("d/a.yaml", "a: 1\n");
  Sources sources;
  CHECK(sources.load(file) == sources.load(folder.path() / "d/../d/a.yaml"));
  CHECK_CONTAINS(test::error_of([&] { sources.load(folder.path() / "b.yaml"); }).what(), "b.yaml: No such file");
  CHECK_CONTAINS(test::error_of([&] { sources.load(folder.path()); }).what(), "Is a directory");
}

TEST_CASE("an atomic write keeps permissions and links, and leaves nothing behind") {
  const TemporaryFolder folder;
  const fs::path file = folder.write("real.k", "old");
  fs::permissions(file, fs::perms::owner_all);
  fs::create_symlink(file, folder.path() / "link.k");
  write_file_atomically(folder.path() / "link.k", "new");
  CHECK(read_file(file) == "new");
  CHECK(fs::status(file).permissions() == fs::perms::owner_all);
  CHECK(fs::is_symlink(folder.path() / "link.k"));
  CHECK(list_files(folder.path(), true).size() == 2);
  CHECK_CONTAINS(test::error_of([] { write_file_atomically("/dev/full", "x"); }).what(), "No space left");
}

TEST_CASE("a link cannot lead a path into a folder") {
  const TemporaryFolder folder;
  const fs::path secret = folder.write("repo-private/key", "k");
  folder.write("repo/a", "a");
  fs::create_symlink(secret, folder.path() / "repo/link");
  CHECK(is_within(folder.path() / "repo/new/file", folder.path() / "repo/"));
  CHECK_FALSE(is_within(folder.path() / "repo/link", folder.path() / "repo"));
  CHECK_FALSE(is_within(secret, folder.path() / "repo"));
}

TEST_CASE("a process gets its arguments as text, and more input than a pipe holds") {
  CHECK(run_process({.arguments = {"printf", "%s", "$(id); `x`"}}).out == "$(id); `x`");
  const std::string input(1'000'000, 'x');
  CHECK(run_process({.arguments = {"cat"}, .input = input}).out == input);
  CHECK(run_process({.arguments = {"false"}, .input = input}).status == 1);
  CHECK(run_process({.arguments = {"printenv", "HOME"}, .environment = {{"HOME", "/h"}}}).out == "/h\n");
  CHECK_CONTAINS(test::error_of([] { run_process({.arguments = {"no-such-program"}}); }).what(),
                 "cannot run no-such-program");
  const Invocation slow{.arguments = {"sleep", "60"}, .timeout = std::chrono::milliseconds(20)};
  CHECK_CONTAINS(test::error_of([&] { run_process(slow); }).what(), "did not finish within 20ms");
}

TEST_CASE("a background process can be stopped") {
  BackgroundProcess process({.arguments = {"sleep", "60"}});
  CHECK_FALSE(process.exit_status());
  process.stop(SIGKILL);
  CHECK(process.exit_status() == 128 + SIGKILL);
}

TEST_CASE("parallel work keeps its order, and the first failure wins") {
  const std::vector<int> numbers = {1, 2, 3, 4, 5};
  CHECK(parallel_map(
            numbers, [](int n) { return n * n; }, 4) == std::vector<int>{1, 4, 9, 16, 25});
  const auto fail_from_three = [](std::size_t i) {
    if (i >= 3) throw Error(std::to_string(i));
  };
  CHECK(std::string(test::error_of([&] { parallel_for(100, fail_from_three, 4); }).what()) == "3");
}

TEST_CASE("shards partition the work, counted from 0 or from 1") {
  for (const char* key : {"a", "b", "apps/web.yaml", ""}) {
    for (const int first : {0, 1}) {
      int owners = 0;
      for (int i = first; i < first + 3; ++i) owners += Shard::parse(std::to_string(i) + "/3").owns(key) ? 1 : 0;
      CHECK(owners == 1);
    }
  }
  for (const char* malformed : {"4/3", "1/0", "1", "a/b", "-1/2"}) CHECK_THROWS_AS(Shard::parse(malformed), Error);
}

}  // namespace crosscheck
