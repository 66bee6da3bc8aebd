#include "doc/merge.h"
#include "support/check.h"
#include "support/platform.h"
#include "support/program.h"

namespace crosscheck::test {
namespace {

constexpr const char* kWebCode = "apis/webapp/kcl/main.k";
constexpr const char* kDatabaseCode = "apis/database/kcl/main.k";
constexpr const char* kRoleCode = "apis/iam-role/kcl/main.k";
constexpr const char* kWebExample = "examples/storefront.yaml";
constexpr std::string_view kPolicyUnchecked = "polaris:unchecked kube-linter:unchecked datree:unchecked";

TEST_CASE_FIXTURE(Platform, "validate: a ServiceAccount that the repository holds exists") {
  constexpr const char* kRule = "kube-linter/non-existent-service-account";
  edit("apis/webapp/kcl/main.k", "serviceAccountName = _name", "serviceAccountName = \"shared\"");
  const auto with_account = [&](const std::string& metadata) {
    write("accounts.yaml", "apiVersion: v1\nkind: ServiceAccount\nmetadata: " + metadata + "\n");
    return findings_with(report(), kRule).size();
  };
  CHECK(with_account("{name: shared-too}") > 0);
  CHECK(with_account("{name: shared, namespace: elsewhere}") > 0);
  CHECK(with_account("{name: shared}") == 0);
}

}  // namespace

TEST_CASE_FIXTURE(Platform, "validate: the example platform passes, and shows its waiver") {
  const doc::Value result = report();
  CHECK(result["ok"] == true);
  CHECK(not_passing(result) == "");
  REQUIRE(result["targets"].size() == 3);
  const doc::Value& web = result["targets"].at(2);
  CHECK(web["example"] == kWebExample);
  CHECK(web["kinds"]["Deployment"] == 1);
  CHECK(web["score"].as_int() >= 85);
  CHECK(web["kclVersion"] == "0.12.5");
  CHECK(findings_with(result, "polaris/pullPolicyNotAlways").at(0)["waived"] == true);
  CHECK_CONTAINS(run({"validate"}).out, "Our registry makes tags immutable");
  CHECK_CONTAINS(run({"validate"}).out, "How resources become ready: 8 auto-ready, 3 static");
}

TEST_CASE_FIXTURE(Platform, "validate: a misformatted file is shown as a diff, and changed only by --fix") {
  const std::string clean = read(kRoleCode);
  const std::string place = edit(kRoleCode, "_name = _xr", "_name=_xr");
  const doc::Value result = report();
  CHECK(not_passing(result) == "format:fail");
  CHECK(places_of(result, "kcl/format") == place);
  CHECK_CONTAINS(findings_with(result, "kcl/format").at(0)["detail"].str(), "-_name=_xr.metadata.name\n+_name = _xr");
  CHECK(read(kRoleCode) != clean);
  CHECK(report({"validate", "--fix"})["ok"] == true);
  CHECK(read(kRoleCode) == clean);
}

TEST_CASE_FIXTURE(Platform, "validate: a misnamed function is an error, and one that nothing provides is unchecked") {
  edit("functions.yaml", "name: function-kcl", "name: kcl");
  CHECK(report()["targets"].at(0)["status"] == "fail");
  CHECK_CONTAINS(run({"validate"}).out, "unknown Function \"function-kcl\"");

  edit("functions.yaml", "/function-kcl:", "/function-python:");
  CHECK(report()["targets"].at(0)["status"] == "unchecked");
  CHECK(report()["ok"] == false);
  CHECK_CONTAINS(run({"validate"}).out, "nothing says which package function `function-kcl` is");
}

TEST_CASE_FIXTURE(Platform, "validate: an import that another version of a local dependency may have is unchecked") {
  write("lib/kcl.mod", "[package]\nname = \"lib\"\nversion = \"2.0.0\"\n");
  write("lib/models/new.k", "size = 1\n");
  write("user/main.k", "import lib.old\n\nsize = old.size\n");
  const auto verdict_with = [&](const std::string& version) {
    write("user/kcl.mod", "[package]\nname = \"user\"\n[dependencies]\nlib = \"" + version + "\"\n");
    return report({"validate", "--offline"});
  };
  CHECK_CONTAINS(not_passing(verdict_with("2.0.0")), "run:fail");
  const doc::Value result = verdict_with("1.0.0");
  CHECK_CONTAINS(not_passing(result), "run:unchecked");
  CHECK(places_of(result, "kcl/name") == "");
  CHECK(places_of(result, "kcl/missing-dependency") == "user/main.k:1");
}

TEST_CASE_FIXTURE(Platform, "validate: a slip in a document's type does not hide it") {
  const std::string example = read("examples/orders-db.yaml");
  for (const char* group : {"platfrom.", "platorm.", "plattform.", "Platform."}) {
    write("examples/second.yaml", replace_all(example, "platform.", group));
    CHECK(not_passing(report()) == "files:unchecked");
  }
  write("examples/second.yaml", replace_all(example, "platform.", "cloud."));
  CHECK(not_passing(report()) == "");

  const std::string place = edit("apis/database/definition.yaml", "ResourceDefinition", "ResourceDefintion");
  const doc::Value result = report();
  CHECK(not_passing(result) == "schema:unchecked files:fail");
  CHECK(places_of(result, "discovery/unknown-kind") == place);
}

TEST_CASE_FIXTURE(Platform, "validate: an XRD must be named after its plural and group") {
  const std::string place = edit("apis/database/definition.yaml", "name: databases.", "name: database.");
  const doc::Value result = report();
  CHECK(not_passing(result) == "schema:fail");
  CHECK(places_of(result, "xrd/not-established") == place);
}

TEST_CASE_FIXTURE(Platform, "validate: trailing blank lines are one finding") {
  write(kRoleCode, read(kRoleCode) + "\n\n");
  const doc::Value result = report();
  CHECK(not_passing(result) == "format:fail");
  CHECK(findings_with(result, "kcl/trailing-blank-lines").size() == 1);
  CHECK(findings_with(result, "kcl/format").empty());
}

TEST_CASE_FIXTURE(Platform,
                  "validate: a misspelt variable is reported once, and the other examples are still checked") {
  const std::string place = edit(kDatabaseCode, "= _classes[", "= _clases[");
  const doc::Value result = report();
  CHECK(places_of(result, "kcl/name") == place);
  CHECK_CONTAINS(findings_with(result, "kcl/name").at(0)["fix"].str(), "_classes");
  CHECK_CONTAINS(not_passing(result), "run:fail render:fail " + std::string(kPolicyUnchecked));
  CHECK(result["targets"].at(0)["status"] == "fail");
  CHECK(result["targets"].at(2)["status"] == "pass");
}

TEST_CASE_FIXTURE(Platform, "validate: a syntax error is reported once, and leaves the format unchecked") {
  const std::string place = edit(kDatabaseCode, "_spec = _xr.spec", "_spec = = _xr.spec");
  const doc::Value result = report();
  CHECK(places_of(result, "kcl/syntax") == place);
  CHECK_CONTAINS(not_passing(result), "format:unchecked run:fail render:fail");
}

TEST_CASE_FIXTURE(Platform, "validate: an invalid example is reported at its line, and is still rendered and scored") {
  const std::string place = edit(kWebExample, "replicas: 3", "replcias: 3");
  const doc::Value result = report();
  CHECK(not_passing(result) == "schema:fail");
  CHECK(places_of(result, "schema/unknown-field") == place);
  CHECK(result["targets"].at(2)["score"].is_int());
}

TEST_CASE_FIXTURE(Platform, "validate: code that reads a field which the XRD lacks is an error") {
  const std::string place = edit(kDatabaseCode, "_spec.storageGB", "_spec.storageGb");
  const doc::Value result = report();
  CHECK(places_of(result, "kcl/unknown-xr-field") == place);
  CHECK(findings_with(result, "kcl/unknown-xr-field").at(0)["fix"] == "did you mean `storageGB`?");
  CHECK(not_passing(result) == "code:fail");
}

TEST_CASE_FIXTURE(Platform, "validate: a resource appended twice shows both lines") {
  const std::string first = edit(kRoleCode, "_items = [_role", "_items = [_role");
  const std::string second = edit(kRoleCode, "_items += _attachments", "_items += _attachments\n_items += [_role]");
  const doc::Value result = report();
  CHECK(places_of(result, "render/duplicate-key") == second);
  CHECK(place_of(findings_with(result, "render/duplicate-key").at(0)["related"].at(0)) == first);
  CHECK_CONTAINS(not_passing(result), "duplicates:fail");
}

TEST_CASE_FIXTURE(Platform,
                  "validate: a policy fault is one finding at the KCL line, until each of its rules is waived") {
  const std::string place = edit(kWebCode, "readOnlyRootFilesystem = True", "readOnlyRootFilesystem = False");
  edit(kWebCode, "priorityClassName = ", "hostPID = True\n    priorityClassName = ");
  doc::Value result = report();
  CHECK(places_of(result, "polaris/notReadOnlyRootFilesystem") == place);
  CHECK(findings_with(result, "polaris/hostPIDSet") == findings_with(result, "kube-linter/host-pid"));
  CHECK(not_passing(result) == "polaris:fail kube-linter:fail datree:fail");

  write("crosscheck.yaml", read("crosscheck.yaml") + "  - {rule: polaris/hostPIDSet, reason: It is a profiler.}\n");
  CHECK(not_passing(report()) == "kube-linter:fail datree:fail");
}

TEST_CASE_FIXTURE(Platform, "validate: a value that came unchanged from the XR is reported in the XR") {
  const std::string place = edit(kWebExample, "storefront:2.4.1", "storefront:latest");
  const doc::Value result = report();
  CHECK(places_of(result, "kube-linter/latest-tag") == place);
  CHECK(findings_with(result, "kube-linter/latest-tag").at(0)["related"].at(0)["file"] == kWebCode);
}

TEST_CASE_FIXTURE(Platform, "validate: a failing unit test fails the run") {
  edit(kDatabaseCode, "storageEncrypted = True", "storageEncrypted = False");
  const doc::Value result = report();
  CHECK(not_passing(result) == "tests:fail");
  const doc::Value related = findings_with(result, "kcl/runtime").at(0)["related"];
  CHECK(related.size() == 1);
  CHECK(related.at(0)["message"] == "`test_storage_is_encrypted` fails");
}

TEST_CASE_FIXTURE(Platform, "validate: a pin that is not the local module's version is a waivable error") {
  edit("apis/database/kcl/kcl.mod", "1.0.0", "1.1.0");
  CHECK(not_passing(report()) == "pins:fail");
  write("crosscheck.yaml", read("crosscheck.yaml") + "  - {rule: render/tag-mismatch, reason: Released on merge.}\n");
  CHECK(report()["ok"] == true);
}

TEST_CASE_FIXTURE(Platform, "validate: what was not checked fails, unless that is allowed") {
  SUBCASE("a composition for which no XR can be made up") {
    edit("apis/database/definition.yaml", "            spec:\n",
         "            spec:\n              x-kubernetes-validations: [{rule: self.storageGB == 777}]\n");
    fs::remove(path() / "examples/orders-db.yaml");
    CHECK(places_of(report(), "render/no-example") == "apis/database/composition.yaml:4");
  }
  SUBCASE("a function that we lack") {
    edit("functions.yaml", "crossplane-contrib/function-auto-ready", "acme/function-approve");
    CHECK_CONTAINS(findings_with(report(), "render/unchecked").at(0)["message"].str(), "function-approve");
  }
  CHECK_CONTAINS(not_passing(report()), "render:unchecked");
  CHECK(report()["ok"] == false);
  CHECK(report({"validate", "--allow-unchecked"})["ok"] == true);
}

TEST_CASE_FIXTURE(Platform, "validate: a broken example hides no other result") {
  const std::string place = edit("examples/orders-db.yaml", "  size: medium", "\tsize: medium");
  const doc::Value result = report({"validate", "--allow-unchecked"});
  CHECK(result["ok"] == false);
  CHECK(places_of(result, "discovery/invalid-file") == place);
  CHECK(result["targets"].at(1)["status"] == "pass");
}

TEST_CASE_FIXTURE(Platform, "validate: XRs that an example composes are rendered too, and a cycle is refused") {
  const std::string nested =
      "items = _items + [{apiVersion = \"platform.example.org/v1alpha1\", kind = \"KIND\", metadata.name = \"inner\", "
      "spec = SPEC}]";
  SUBCASE("a fault inside") {
    fs::remove(path() / kWebExample);
    edit(kRoleCode, "items = _items",
         replace_all(replace_all(nested, "KIND", "WebApp"), "SPEC", "{image = \"a:latest\"}"));
    const doc::Value result = report();
    CHECK(findings_with(result, "kube-linter/latest-tag").size() == 1);
    CHECK(findings_with(result, "render/no-example").empty());
    CHECK(findings_with(report({"validate", "--upstream-quirks"}), "kube-linter/latest-tag").empty());
    CHECK_FALSE(result["targets"].at(1)["kinds"].has("Deployment"));
  }
  SUBCASE("a cycle") {
    edit("apis/iam-role/composition.yaml", "source:", "target: Resources\n          source:");
    edit(kRoleCode, "items = _items", replace_all(replace_all(nested, "KIND", "IAMRole"), "SPEC", "_xr.spec"));
    CHECK_CONTAINS(findings_with(report(), "render/nesting").at(0)["message"].str(), "iamroles -> iamroles");
  }
}

TEST_CASE_FIXTURE(Platform, "validate: a name or a path narrows the run") {
  edit(kWebCode, "privileged = False", "privileged = True");
  for (const char* what : {"database", "apis/database/kcl", "examples/orders-db.yaml"}) {
    const doc::Value result = report({"validate", what});
    CHECK(result["ok"] == true);
    CHECK(result["targets"].size() == 1);
  }
  CHECK(report({"validate", "all"})["ok"] == false);
  CHECK(run({"validate", "databse"}).status == 2);
}

TEST_CASE_FIXTURE(Platform, "validate: of two XRDs for one kind, an example is checked against its own") {
  for (const std::string file : {"definition.yaml", "composition.yaml"})
    write("apis/legacy/" + file, read("apis/database/" + file));
  edit("apis/legacy/definition.yaml", "[small, medium, large]", "[small, tiny]");
  write("examples/legacy/db.yaml", replace_all(read("examples/orders-db.yaml"), "medium", "small"));
  fs::create_directories(path() / "examples/database");
  fs::rename(path() / "examples/orders-db.yaml", path() / "examples/database/db.yaml");
  CHECK(not_passing(report()) == "");
  const std::string place = edit("examples/legacy/db.yaml", "small", "medium");
  CHECK(places_of(report(), "schema/enum") == place);
}

TEST_CASE_FIXTURE(Platform, "validate: a name that waits for a variable still renders") {
  edit("examples/storefront-role.yaml", "name: storefront", "name: ${TEAM_NAME}-role");
  CHECK(not_passing(report()) == "");
}

TEST_CASE_FIXTURE(Platform, "validate: a folder of separate programs is unchecked, not wrong") {
  write("scripts/kcl.mod", "[package]\nname = \"scripts\"\n");
  for (const char* file : {"scripts/a.k", "scripts/b.k"}) write(file, "items = []\n");
  CHECK(not_passing(report()) == "run:unchecked");
  write("scripts/b.k", "items = nothing\n");
  CHECK(not_passing(report()) == "run:fail");
}

TEST_CASE("validate: finding nothing is exit 2") {
  const TemporaryFolder empty;
  const ProcessResult result = run_crosscheck({"validate"}, empty.path());
  CHECK(result.status == 2);
  CHECK_CONTAINS(result.err, "found no composition");
}

TEST_CASE_FIXTURE(Platform, "validate: a baseline excuses old findings where they move, and no new one") {
  edit(kWebCode, "privileged = False", "privileged = True");
  CHECK(report({"validate", "--write-baseline", "baseline.json"})["ok"] == true);
  write(kWebCode, "# A new first line.\n" + read(kWebCode));
  CHECK(report({"validate", "--baseline", "baseline.json"})["ok"] == true);
  edit(kWebCode, "readOnlyRootFilesystem = True", "readOnlyRootFilesystem = False");
  CHECK(report({"validate", "--baseline", "baseline.json"})["ok"] == false);
}

TEST_CASE_FIXTURE(Platform, "validate: several formats are written in one run") {
  edit(kWebCode, "privileged = False", "privileged = True");
  const ProcessResult result =
      run({"validate", "--format", "sarif=out/r.sarif", "--format", "junit=out/r.xml", "--format", "github"});
  CHECK(result.status == 1);
  CHECK_CONTAINS(result.out, "::error file=apis/webapp/kcl/main.k,line=");
  CHECK(doc::parse_json(read("out/r.sarif"))["version"] == "2.1.0");
  CHECK_CONTAINS(read("out/r.xml"), "<failure");
}

TEST_CASE_FIXTURE(Platform, "validate: the repository's code sees no environment and no file outside it") {
  const TemporaryFolder outside;
  const fs::path secret = outside.write("secret", "hunter2");
  edit(kDatabaseCode, "_params =", "import file\n\n_params =");
  edit(kDatabaseCode, "items = [_instance]",
       "assert False, file.read(\"" + secret.string() + "\")\nitems = [_instance]");
  const ProcessResult result = run({"validate"});
  CHECK(result.status == 1);
  CHECK_FALSE(has_substring(result.out + result.err, "hunter2"));
}

TEST_CASE_FIXTURE(Platform, "validate: files saved on Windows give the same report") {
  const doc::Value clean = report();
  for (const fs::path& file : list_files(path(), true)) {
    if (file.filename() != "kcl.mod")
      write_file_atomically(file, "\xEF\xBB\xBF" + replace_all(read_file(file), "\n", "\r\n"));
  }
  CHECK(doc::changes_between(clean, report()).empty());
}

TEST_CASE("validate: the output is the same for any number of threads") {
  const auto output_with = [](const char* jobs) {
    return run_process({.arguments = {program_path(), "validate", "--format", "json"},
                        .directory = source_directory() / "examples/broken",
                        .environment = {{"CROSSCHECK_JOBS", jobs}}})
        .out;
  };
  const std::string alone = output_with("1");
  CHECK(doc::parse_json(alone)["ok"] == false);
  for (const char* jobs : {"2", "8"}) CHECK(output_with(jobs) == alone);
}

}  // namespace crosscheck::test
