#include "kcl/package/mod_file.h"

#include "kcl/package/source_map.h"
#include "support/check.h"

namespace crosscheck::kcl {
namespace {

TEST_CASE("kcl.mod gives its package, dependencies and profile") {
  const ModFile mod = parse_mod_file(R"([package]
name = "app"
version = "1.2.0"
[dependencies]
k8s = "1.31"
alias = { package = "real", version = "2" }
helm = { oci = "oci://ghcr.io/team/helm", tag = "0.1.4" }
lib = { git = "https://me:pw@host.test/lib.git", commit = "abc1234" }
models = { path = "./model" }
[profile]
entries = ["main.k"]
sort_keys = true
)",
                                     "kcl.mod");
  CHECK(mod.name == "app");
  CHECK(mod.version == "1.2.0");
  std::vector<std::string> sources;
  sources.reserve(mod.dependencies.size());
  for (const Dependency& dependency : mod.dependencies) sources.push_back(dependency.source.text());
  CHECK(join(sources, " ") ==
        "real:2 oci://ghcr.io/team/helm:0.1.4 k8s:1.31 https://host.test/lib.git?ref=abc1234 ./model");
  CHECK(mod.dependencies[2].line == 5);
  CHECK(mod.profile.entries == std::vector<std::string>{"main.k"});
  CHECK(mod.profile.sort_keys == true);
  CHECK_FALSE(mod.profile.disable_none.has_value());
}

TEST_CASE("a malformed dependency is an error at its line") {
  std::string dotted = "b";
  for (int i = 0; i < 2000; ++i) dotted += ".b";
  for (const std::string& bad :
       std::vector<std::string>{"b = 1.31", "b = {}", "b = { oci = \"x\" }", "b = \"open", "a = \"2\"",
                                "b = { git = \"g\", tag = \"t\", branch = \"b\" }", dotted + " = 1"}) {
    CHECK_CONTAINS(test::error_of([&] { parse_dependencies("a = \"1\"\n" + bad); }).what(), "dependencies:2: ");
  }
}

TEST_CASE("function-kcl's sources") {
  const auto read = [](const char* text) { return parse_function_source(text)->text(); };
  CHECK_FALSE(parse_function_source("items = []"));
  CHECK_FALSE(parse_function_source("kcl/app"));
  CHECK(read("./kcl/app") == "./kcl/app");
  CHECK(read("oci://ghcr.io/a/b?tag=1.0\n") == "oci://ghcr.io/a/b:1.0");
  CHECK(read("github.com/org/repo/kcl/app?ref=main") == "https://github.com/org/repo.git//kcl/app?ref=main");
  CHECK(read("git::git@host.test:org/repo.git//app?ref=v1.0") == "git@host.test:org/repo.git//app?ref=v1.0");
  CHECK(read("https://host.test/main.k?token=t") == "https://host.test/main.k");
  CHECK(parse_package_url("git://host.test/a?tag=v1&mod=b:2")->package == "b");
  CHECK_FALSE(parse_package_url("main.k"));
}

TEST_CASE("versions order as SemVer") {
  const std::vector<std::string> rising{"latest",      "0.9",  "v0.10.0-rc.2", "0.10.0-rc.10",
                                        "0.10.0-rc.a", "0.10", "1.0.1"};
  for (std::size_t i = 0; i < rising.size(); ++i) {
    for (std::size_t j = 0; j < rising.size(); ++j) CHECK(version_less(rising[i], rising[j]) == (i < j));
  }
}

TEST_CASE("the most specific entry of a source map wins") {
  const SourceMap map({{"oci://r.test/a/app?tag=2", "/exact"},
                       {"oci://r.test/a/app", "/any"},
                       {"oci://r.test/a/*", "/all/*/kcl"},
                       {"k8s", "/named"},
                       {"github.com/org/repo", "/clone"}});
  const auto find = [&](const char* source, const char* name = "") {
    return map.find(*parse_function_source(source), name).value_or("").string();
  };
  CHECK(find("oci://r.test/a/app:2") == "/exact");
  CHECK(find("oci://r.test/a/app:3") == "/any");
  CHECK(find("oci://r.test/a/db:1") == "/all/db/kcl");
  CHECK(find("oci://r.test/a/k8s:1", "k8s") == "/named");
  CHECK(find("git::https://github.com/org/repo.git//sub?ref=v1.0") == "/clone/sub");
  CHECK(find("oci://r.test/b/app:2").empty());
}

}  // namespace
}  // namespace crosscheck::kcl
