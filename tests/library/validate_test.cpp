#include "crosscheck/validate.h"

#include "support/check.h"
#include "support/program.h"

namespace crosscheck::validate {

TEST_CASE("the library's report is the command's") {
  for (const std::string name : {"platform", "broken"}) {
    const fs::path path = test::source_directory() / "examples" / name;
    const Result result = run({.path = path, .offline = true});
    CHECK(result.ok == (name == "platform"));
    CHECK(result.json == test::run_crosscheck({"validate", "--offline", "--format", "json", path}).out);
    CHECK(result.text == test::run_crosscheck({"validate", "--offline", path}).out);
    const doc::Value rows = doc::parse_json(result.json)["findings"];
    REQUIRE(result.findings.size() == rows.size());
    CHECK(result.findings.back().file == rows.items().back()["file"].str());
    CHECK(result.findings.back().line == rows.items().back()["line"].as_int());
  }
}

TEST_CASE("the library applies custom rules, and does not pass what is unchecked") {
  const TemporaryFolder folder;
  fs::copy(test::source_directory() / "examples/platform", folder.path(), fs::copy_options::recursive);
  const fs::path strict = folder.write(".strict.yaml", "version: 1\nrules: [{id: never, expression: 'false'}]\n");
  const Result ruled = run({.path = folder.path(), .config_file = strict, .offline = true});
  CHECK_FALSE(ruled.ok);
  CHECK_CONTAINS(ruled.json, "custom/never");

  folder.write("crosscheck.yaml", "version: 1\n");
  const Result unchecked = run({.path = folder.path(), .offline = true});
  CHECK_FALSE(unchecked.ok);
  CHECK_CONTAINS(unchecked.text, "unchecked");
}

TEST_CASE("the library throws where the command exits 2") {
  const TemporaryFolder folder;
  CHECK_THROWS_AS(static_cast<void>(run({.path = folder.path()})), std::runtime_error);
  CHECK_THROWS_WITH(static_cast<void>(run({.path = folder.path() / "absent"})), doctest::Contains("does not exist"));
  folder.write("crosscheck.yaml", "version: 1\nwaiver: []\n");
  CHECK_THROWS_WITH(static_cast<void>(run({.path = folder.path()})),
                    doctest::Contains("crosscheck.yaml:2:1: unknown key"));
}

}  // namespace crosscheck::validate
