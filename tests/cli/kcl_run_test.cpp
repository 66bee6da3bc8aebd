#include "base/files.h"
#include "support/check.h"
#include "support/program.h"

namespace crosscheck::test {
namespace {

ProcessResult kcl_run_in(const TemporaryFolder& folder, std::vector<std::string> arguments,
                         const std::string& input = {}) {
  arguments.insert(arguments.begin(), {"kcl", "run"});
  return run_crosscheck(arguments, folder.path(), input);
}

TEST_CASE("kcl run prints the log, then the result, shaped by its flags") {
  const TemporaryFolder folder;
  folder.write("main.k", "print(\"hi\")\nb = {y = None, x = option(\"x\")}\n_h = 1\na = 2");
  CHECK(kcl_run_in(folder, {"-D", "x=[1,2]"}).out == "hi\nb:\n  'y': null\n  x:\n  - 1\n  - 2\na: 2\n");
  CHECK(kcl_run_in(folder, {".", "-n", "-k", "-H", "-D", "x=a,b"}).out == "hi\n_h: 1\na: 2\nb:\n  x: a,b\n");
  CHECK(kcl_run_in(folder, {"-O", "b.x=3", "-S", "b.x", "main.k"}).out == "hi\n3\n");
  CHECK(yaml(kcl_run_in(folder, {"--format", "json", "-n"}).out.substr(3)) == yaml("{b: {}, a: 2}"));
  CHECK(kcl_run_in(folder, {"-o", "out/a.yaml", "-n"}).out == "hi\n");
  CHECK(read_file(folder.path() / "out/a.yaml") == "b: {}\na: 2\n");
  CHECK(kcl_run_in(folder, {"-"}, "z = 1").out == "z: 1\n");
}

TEST_CASE("kcl run: flags beat settings, which beat the profile") {
  const TemporaryFolder folder;
  folder.write("m/kcl.mod", "[package]\nname = \"m\"\n[profile]\nentries = [\"profile.k\"]\narguments = [\"v=1\"]\n");
  for (const std::string name : {"profile", "settings", "flag"})
    folder.write("m/" + name + ".k", name + " = option(\"v\")");
  folder.write("env/s.yaml", "kcl_cli_configs: {files: [../m/settings.k]}");
  folder.write("env/v.yaml", "kcl_options: [{key: v, value: 2}]");
  CHECK(kcl_run_in(folder, {"m"}).out == "profile: 1\n");
  CHECK(kcl_run_in(folder, {"m", "-Y", "env/s.yaml,env/v.yaml"}).out == "settings: 2\n");
  CHECK(kcl_run_in(folder, {"m/flag.k", "-Y", "env/s.yaml", "-Y", "env/v.yaml", "-D", "v=3"}).out == "flag: 3\n");
  folder.write("m/kcl.yaml", "kcl_options: [{key: v, value: 4}]");
  CHECK(kcl_run_in(folder, {"m"}).out == "profile: 4\n");
}

TEST_CASE("kcl run -V copies dependencies to the vendor folder, and takes them from there") {
  const TemporaryFolder folder;
  folder.write("cache/lib_1.0.0/kcl.mod", "[package]\nname = \"lib\"\nversion = \"1.0.0\"\n");
  folder.write("cache/lib_1.0.0/main.k", "place = \"cache\"");
  folder.write("app/kcl.mod", "[package]\nname = \"app\"\n[dependencies]\nlib = \"1.0.0\"\n");
  folder.write("app/main.k", "import lib\nplace = lib.place");
  const auto run_with = [&](const std::string& flag) {
    return run_process({.arguments = {program_path(), "kcl", "run", "--offline", flag},
                        .directory = folder.path() / "app",
                        .environment = {{"KCL_PKG_PATH", folder.path() / "cache"}}})
        .out;
  };
  CHECK(run_with("-q") == "place: cache\n");
  CHECK(!fs::exists(folder.path() / "app/vendor"));
  CHECK(run_with("-V") == "place: cache\n");
  CHECK(read_file(folder.path() / "app/vendor/lib_1.0.0/main.k") == "place = \"cache\"");
  folder.write("app/vendor/lib_1.0.0/main.k", "place = \"vendor\"");
  CHECK(run_with("-V") == "place: vendor\n");
  CHECK(run_with("-q") == "place: cache\n");
}

TEST_CASE("kcl run takes its version from the flag, then from crosscheck.yaml") {
  const TemporaryFolder folder;
  folder.write("main.k", "x = [1] != [2]");
  CHECK(kcl_run_in(folder, {}).status == 0);
  folder.write("crosscheck.yaml", "version: 1\nkcl_version: 0.12.3\n");
  CHECK(kcl_run_in(folder, {}).status == 1);
  CHECK(kcl_run_in(folder, {"--kcl-version", "0.12.5"}).status == 0);
  CHECK(kcl_run_in(folder, {"--kcl-version", "9"}).status == 2);
}

TEST_CASE("kcl run exits 1 for a fault in the code, with an excerpt and the calls") {
  const TemporaryFolder folder;
  folder.write("main.k", "f = lambda n {\n    assert n > 1, \"too few\"\n}\nx = f(1)");
  const ProcessResult result = kcl_run_in(folder, {});
  CHECK(result.status == 1);
  CHECK(result.out == "");
  for (const char* part : {"main.k:2", "assert n > 1", "too few", "main.k:4"}) CHECK_CONTAINS(result.err, part);
}

TEST_CASE("kcl run exits 2 when it cannot do its job") {
  const TemporaryFolder folder;
  folder.write("main.k", "import lib\nx = lib.x");
  folder.write("kcl.mod", "[package]\nname = \"m\"\n[dependencies]\nlib = { path = \"gone\" }\n");
  folder.write("other/kcl.mod", "[package]\nname = \"lib\"\n");
  folder.write("other/a.k", "x = 1");
  const std::vector<std::vector<std::string>> troubles = {{"--offline"}, {"nope.k"},  {"-Y", "nope.yaml"}, {"-D", "x"},
                                                          {"-O", "x"},   {"-E", "x"}, {"--tag", "v1"}};
  for (const std::vector<std::string>& arguments : troubles)
    CHECK_MESSAGE(kcl_run_in(folder, arguments).status == 2, arguments[0]);
  CHECK(kcl_run_in(folder, {"-E", "lib=other"}).out == "x: 1\n");
}

TEST_CASE("kcl run takes a package by URL") {
  const TemporaryFolder folder;
  folder.write("crosscheck.yaml",
               "version: 1\nsources:\n  oci://registry.invalid/app:1: v1\n  https://git.invalid/app.git: v2\n");
  for (const std::string name : {"v1", "v2"}) {
    folder.write(name + "/kcl.mod", "[package]\nname = \"app\"\n");
    folder.write(name + "/main.k", name + " = True");
  }
  CHECK(kcl_run_in(folder, {"--offline", "oci://registry.invalid/app?tag=1"}).out == "v1: true\n");
  CHECK(kcl_run_in(folder, {"--offline", "--oci", "oci://registry.invalid/app", "-t", "1"}).out == "v1: true\n");
  CHECK(kcl_run_in(folder, {"--offline", "--git", "https://git.invalid/app.git", "-b", "main"}).out == "v2: true\n");
  CHECK(kcl_run_in(folder, {"--offline", "--oci", "oci://registry.invalid/app", "-t", "2"}).status == 2);
}

TEST_CASE("kcl test reports each case, the totals and the branches not taken") {
  const TemporaryFolder folder;
  CHECK(run_crosscheck({"kcl", "test"}, folder.path()).out == "no test files\n");
  folder.write("main.k", "size = lambda n {\n    \"big\" if n > 9 else \"small\"\n}");
  folder.write("main_test.k", "test_small = lambda {\n    assert size(1) == \"small\"\n}");
  folder.write("sub/a_test.k", "test_bad = lambda {\n    assert False, \"oh no\"\n}\ntest_last = lambda { 1 }");

  const ProcessResult one = run_crosscheck({"kcl", "test", "--coverage"}, folder.path());
  CHECK(one.status == 0);
  CHECK(one.out.starts_with("test_small: PASS ("));
  CHECK_CONTAINS(one.out, std::string(80, '-') + "\nPASS: 1/1\nmain.k:2:14: never true\nBRANCHES: 1/2 (50%)\n");

  const ProcessResult all = run_crosscheck({"kcl", "test", "./..."}, folder.path());
  CHECK(all.status == 1);
  for (const char* part : {"test_bad: FAIL (", "oh no", "PASS: 2/3\nFAIL: 1/3\n"}) CHECK_CONTAINS(all.out, part);
  CHECK_CONTAINS(run_crosscheck({"kcl", "test", "./...", "--fail-fast"}, folder.path()).out, "PASS: 1/2\nFAIL: 1/2\n");
  CHECK_CONTAINS(run_crosscheck({"kcl", "test", "sub", "--run", "last"}, folder.path()).out, "PASS: 1/1\n");

  folder.write("sub/broken.k", "x = nope");
  const ProcessResult broken = run_crosscheck({"kcl", "test", "./..."}, folder.path());
  CHECK(broken.status == 1);
  CHECK_CONTAINS(broken.out, "NOT RUN: 1 package");
}

}  // namespace
}  // namespace crosscheck::test
