#include "support/check.h"
#include "support/program.h"

namespace crosscheck::test {
namespace {

doc::Value action_step(const fs::path& top) {
  return yaml(read_file(top / ".github/workflows/crosscheck.yml"))["jobs"]["validate"]["steps"].items().back();
}

}  // namespace

TEST_CASE("init writes files that change no verdict") {
  const TemporaryFolder folder;
  fs::copy(source_directory() / "examples/platform", folder.path(), fs::copy_options::recursive);
  fs::remove(folder.path() / "crosscheck.yaml");
  const ProcessResult before = run_crosscheck({"validate", "--offline"}, folder.path());

  const ProcessResult result = run_crosscheck({"init"}, folder.path());
  CHECK(result.status == 0);
  CHECK(result.out == "wrote crosscheck.yaml\nwrote .crosscheck.schema.json\nwrote .github/workflows/crosscheck.yml\n");
  CHECK_CONTAINS(result.err, "replace YOUR_ORG/crosscheck@main");
  CHECK_CONTAINS(read_file(folder.path() / "crosscheck.yaml"), "$schema=.crosscheck.schema.json\n");
  CHECK(read_file(folder.path() / ".crosscheck.schema.json") ==
        read_file(source_directory() / "share/schemas/crosscheck.schema.json"));

  const ProcessResult after = run_crosscheck({"validate", "--offline"}, folder.path());
  CHECK_CONTAINS(after.out, "orders-db.yaml");
  CHECK(after.out == before.out);
}

TEST_CASE("init puts the workflow at the top of the checkout, with inputs that the action has") {
  const TemporaryFolder folder;
  folder.write(".git/HEAD", "");
  folder.write("a: \"b\" #c/README", "");
  const ProcessResult result = run_crosscheck({"init", "a: \"b\" #c", "--action", "acme/crosscheck@v1"}, folder.path());
  CHECK(result.status == 0);
  CHECK(result.err.empty());
  CHECK(fs::exists(folder.path() / "a: \"b\" #c/crosscheck.yaml"));
  const doc::Value step = action_step(folder.path());
  CHECK(step["uses"] == "acme/crosscheck@v1");
  CHECK(step["with"]["path"] == "./a: \"b\" #c");
  const doc::Value action = yaml(read_file(source_directory() / "action.yml"));
  for (const std::string& input : step["with"].keys()) CHECK(action["inputs"].has(input));
}

TEST_CASE("init replaces nothing without --force") {
  for (const char* name : {"crosscheck.yaml", "crosscheck.yml", ".github/workflows/crosscheck.yaml"}) {
    CAPTURE(name);
    const TemporaryFolder folder;
    const fs::path mine = folder.write(name, "mine");
    const ProcessResult refused = run_crosscheck({"init"}, folder.path());
    CHECK(refused.status == 2);
    CHECK_CONTAINS(refused.err, std::string(name) + " already exists");
    CHECK(list_files(folder.path(), true) == std::vector{mine});

    CHECK(run_crosscheck({"init", "--only", "schema"}, folder.path()).status == 0);
    CHECK(read_file(mine) == "mine");
    CHECK(run_crosscheck({"init", "--force"}, folder.path()).status == 0);
    CHECK_CONTAINS(read_file(mine), "crosscheck");
    CHECK(list_files(folder.path(), true).size() == 3);
  }
}

TEST_CASE("init refuses what would go wrong silently") {
  const TemporaryFolder folder;
  folder.write(".git/HEAD", "");
  folder.write("${{ a }}/README", "");
  const auto complaint = [&](const std::vector<std::string>& arguments) {
    const ProcessResult result = run_crosscheck(arguments, folder.path());
    CHECK(result.status == 2);
    return result.err;
  };
  CHECK_CONTAINS(complaint({"init", "absent"}), "absent is not a folder");
  CHECK_CONTAINS(complaint({"init", "--action", "a/b@c\nrun: x"}), "--action takes");
  CHECK_CONTAINS(complaint({"init", "--only", "all"}), "is not one of");
  CHECK_CONTAINS(complaint({"init", "${{ a }}"}), "as an expression");
  folder.write("crosscheck.yaml", "version: 1\n");
  folder.write("team/README", "");
  CHECK_CONTAINS(complaint({"init", "team"}), "would hide it");
  CHECK_FALSE(fs::exists(folder.path() / ".github"));
}

}  // namespace crosscheck::test
