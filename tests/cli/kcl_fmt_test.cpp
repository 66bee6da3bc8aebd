#include "support/check.h"
#include "support/program.h"

namespace crosscheck::test {

TEST_CASE("kcl fmt rewrites a folder, and its subfolders only when asked") {
  const TemporaryFolder folder;
  const fs::path top = folder.write("a.k", "a=1");
  const fs::path nested = folder.write("sub/b.k", "b=[\n1]");
  const fs::path other = folder.write("c.txt", "c=1");
  folder.write("sub/.editorconfig", "[*]\nindent_size = 2\n");

  const ProcessResult first = run_crosscheck({"kcl", "fmt"}, folder.path());
  CHECK(first.status == 0);
  CHECK(first.out == "a.k\n");
  CHECK(read_file(top) == "a = 1\n");

  CHECK(run_crosscheck({"kcl", "fmt", "./..."}, folder.path()).out == "sub/b.k\n");
  CHECK(read_file(nested) == "b = [\n  1\n]\n");
  CHECK(read_file(other) == "c=1");
  CHECK(run_crosscheck({"kcl", "fmt", "--check", "./..."}, folder.path()).status == 0);
}

TEST_CASE("kcl fmt --check and --dry-run change nothing and exit 1") {
  const TemporaryFolder folder;
  const fs::path file = folder.write("a.k", "a=1\n");
  const ProcessResult check = run_crosscheck({"kcl", "fmt", "--check"}, folder.path());
  CHECK(check.status == 1);
  CHECK_CONTAINS(check.out, "-a=1\n+a = 1\n");
  const ProcessResult dry_run = run_crosscheck({"kcl", "fmt", "--dry-run"}, folder.path());
  CHECK(dry_run.status == 1);
  CHECK(dry_run.out == "a.k\n");
  CHECK(read_file(file) == "a=1\n");
}

TEST_CASE("kcl fmt accepts any version's layout unless one is named") {
  const TemporaryFolder folder;
  const auto format = [&](std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"kcl", "fmt", "-"});
    return run_crosscheck(flags, folder.path(), "a = 1 # c\n");
  };
  CHECK(format({}).out == "a = 1 # c\n");
  CHECK(format({"--kcl-version", "0.12.5"}).out == "# c\na = 1\n");
  CHECK(format({"--kcl-version", "9"}).status == 2);
  folder.write("crosscheck.yaml", "version: 1\nkcl_version: 0.12.3\n");
  CHECK(format({}).out == "# c\na = 1\n");
  CHECK(format({"--kcl-version", "0.13"}).out == "a = 1 # c\n");
}

TEST_CASE("kcl fmt rewrites in the layout of the pinned function-kcl") {
  const TemporaryFolder folder;
  const auto format = [&] {
    const fs::path file = folder.write("kcl/app/main.k", "a=1 # c\n");
    CHECK(run_crosscheck({"kcl", "fmt", "."}, file.parent_path()).status == 0);
    return read_file(file);
  };
  folder.write(".git/HEAD", "ref: refs/heads/main\n");
  CHECK(format() == "a = 1 # c\n");
  folder.write("functions.yaml", R"(apiVersion: pkg.crossplane.io/v1
kind: Function
metadata: {name: kcl}
spec: {package: "xpkg.crossplane.io/crossplane-contrib/function-kcl:v0.12.0"}
)");
  CHECK(format() == "# c\na = 1\n");
}

TEST_CASE("kcl fmt leaves a broken file alone and formats the others") {
  const TemporaryFolder folder;
  const fs::path broken = folder.write("a.k", "a=1\nb=\n");
  const fs::path sound = folder.write("b.k", "b=1");
  const ProcessResult missing = run_crosscheck({"kcl", "fmt", "b.k", "nothing.k"}, folder.path());
  CHECK(missing.status == 2);
  CHECK(read_file(sound) == "b=1");

  const ProcessResult result = run_crosscheck({"kcl", "fmt"}, folder.path());
  CHECK(result.status == 1);
  CHECK_CONTAINS(result.err, "a.k:2");
  CHECK(read_file(broken) == "a=1\nb=\n");
  CHECK(read_file(sound) == "b = 1\n");
}

}  // namespace crosscheck::test
