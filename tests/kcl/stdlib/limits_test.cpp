#include <cstdlib>

#include "base/files.h"
#include "kcl/stdlib/registry.h"
#include "kcl/stdlib/snippets.h"
#include "support/check.h"

namespace crosscheck::test {
namespace {

TEST_CASE("an untrusted program reads only inside its folders and changes nothing") {
  const TemporaryFolder root;
  root.write("repository/data/a.txt", "inside");
  root.write("secret.txt", "outside");
  fs::create_symlink("../secret.txt", root.path() / "repository/link.txt");
  kcl::RunOptions options;
  options.work_dir = root.path() / "repository";
  const auto value = [&](std::string_view expression) { return kcl_value(expression, kcl::kLatestVersion, options); };

  CHECK(
      value(R"([file.read("data/a.txt"), file.size("data/a.txt"), file.exists("b"), file.glob("./data/**/*.txt")])") ==
      R"(["inside", 6, false, ["data/a.txt"]])");
  for (const char* function :
       {"file.read", "file.readbase64", "file.size", "file.exists", "file.abs", "file.glob", "crypto.filesha256"}) {
    for (const char* path : {"../secret.txt", "link.txt", "data/../../secret.txt"}) {
      CHECK_CONTAINS(value(std::string(function) + "('" + path + "')"), "outside the checkout");
    }
  }
  CHECK_CONTAINS(value(R"(file.glob("../*"))"), "outside the checkout");
  for (const char* change :
       {R"(file.write("b", ""))", R"(file.append("b", ""))", R"(file.mkdir("b"))", R"(file.delete("data/a.txt"))",
        R"(file.cp("data", "b"))", R"(file.mv("data", "b"))", R"(json.dump_to_file(1, "b"))",
        R"(yaml.dump_to_file(1, "b"))", R"(yaml.dump_all_to_file([], "b"))"}) {
    CHECK_CONTAINS(value(change), "only `kcl run` may change files");
  }
  CHECK(!fs::exists(options.work_dir / "b"));
  REQUIRE(std::getenv("PATH") != nullptr);
  CHECK(value(R"(file.read_env("PATH") == Undefined)") == "true");
}

TEST_CASE("a trusted program changes files and sees the environment") {
  const TemporaryFolder root;
  kcl::RunOptions options;
  options.work_dir = root.path();
  options.sandbox.trusted = true;
  CHECK(kcl_value(R"([file.mkdir("a/b"), file.write("a/b/f", "1"), file.append("a/b/f", "2"), file.cp("a", "c"), )"
                  R"(file.mv("c/b/f", "g"), file.delete("a/b/f"), json.dump_to_file([1], "j"), )"
                  R"(file.read("g"), file.readbase64("j"), file.glob("**/*"), len(file.read_env("PATH")) > 0][7:])",
                  kcl::kLatestVersion, options) == R"(["12", "WzFd", ["a", "a/b", "c", "c/b", "g", "j"], true])");
}

TEST_CASE("library calls that would never end or fit meet a limit") {
  CHECK_CONTAINS(kcl_value("range(1000000000000)"), "limit");
  CHECK_CONTAINS(kcl_value(R"("{:99999999999}".format(1))"), "limit");
  CHECK_CONTAINS(kcl_value(R"(("a" * 100000).replace("a", "b" * 100000))"), "limit");
  CHECK_CONTAINS(kcl_value("json.encode([[1]], indent = 99999999999)"), "limit");
  CHECK_CONTAINS(kcl_value(R"(template.execute("{{a}}" * 2000000))"), "limit");
  CHECK_CONTAINS(kcl_value("zip()"), "at least one argument");
  CHECK_CONTAINS(kcl_value(R"(regex.split("abc", "x*"))"), "never ends");
  CHECK_CONTAINS(kcl_value(R"(regex.match("a" * 60 + "cb", r"^(a|aa)+\1b"))"), "limit");
  CHECK(kcl_value(R"(regex.match("a" * 60 + "cb", r"^(a|aa)+b"))") == "false");
  CHECK_CONTAINS(kcl_value(R"(yaml.decode("[" * 5000))"), "recursion limit");
  CHECK_CONTAINS(kcl_value(R"(template.execute("{{#if a}}" * 500))"), "limit");
  CHECK_CONTAINS(kcl_value(R"(template.execute("{{not " + "(not " * 500 + "}}"))"), "limit");
}

TEST_CASE("finding all matches meets a limit only if each search reads far beyond its match") {
  for (const std::string call : {R"(findall("a" * 300000, "a*b|a"))", R"(replace("é" * 100000, "é*b|é", ""))",
                                 R"(split("xa" * 100000, "x.*b|a"))"})
    CHECK_CONTAINS(kcl_value("regex." + call), "limit");
  CHECK(kcl_value(R"(len(regex.findall("aaa " * 30000, "a*b|a")))") == "90000");
  CHECK(kcl_value(R"(len(regex.split("word, " * 30000, r",\s*")))") == "30001");
}

TEST_CASE("what we cannot match is named and cannot be caught") {
  CHECK_CONTAINS(kcl_value(R"(runtime.catch(lambda { regex.match("a", "[a-z&&[^b]]") }))"), "not supported");
  CHECK_CONTAINS(kcl_value(R"(runtime.catch(lambda { template.execute("{{> part}}") }))"), "not supported");
}

TEST_CASE("signatures are taken apart for the type checker") {
  const kcl::LibrarySignature reduce = kcl::builtin_entry("reduce", kcl::kLatestVersion)->signature();
  REQUIRE(reduce.parameters.size() == 3);
  CHECK(reduce.parameters[0].type == "(any, any) -> any");
  CHECK(reduce.parameters[2].name == "initial");
  CHECK(reduce.parameters[2].has_default);
  CHECK(reduce.result == "any");
  CHECK(kcl::builtin_entry("print", kcl::kLatestVersion)->signature().variadic);
  CHECK(!kcl::module_entry("units", "Ki", kcl::kLatestVersion)->signature().is_function);
  CHECK(!kcl::is_standard_module("duration", kcl::Version::k0_12_5));
}

}  // namespace
}  // namespace crosscheck::test
