#include "kcl/engine/test_module.h"
#include "support/check.h"

namespace crosscheck::test {
namespace {

std::string run_overridden(const std::string& program, const std::vector<std::string>& overrides) {
  TestModule module({{"main.k", program}});
  module.request.overrides = overrides;
  return module.run();
}

TEST_CASE("overrides replace, merge, append and delete") {
  const std::string program = R"(app = {name = "web", labels.tier = "a", ports = [80]})";
  const auto app = [&](const std::string& change) { return yaml(run_overridden(program, {change}))["app"]; };
  CHECK(app(R"(app.name="db")")["name"] == "db");
  CHECK(app("app.name=my-db")["name"] == "my-db");
  CHECK(app("app.name=a/$b")["name"] == "a/$b");
  CHECK(app(R"(app.labels["k8s.io/x"]=1)")["labels"] == yaml("{tier: a, k8s.io/x: 1}"));
  CHECK(app("app.labels:{more=1}")["labels"] == yaml("{tier: a, more: 1}"));
  CHECK(app("app.labels={only=1}")["labels"] == yaml("{only: 1}"));
  CHECK(app("app.ports+=[443]")["ports"] == yaml("[80, 443]"));
  CHECK(app("app.labels.tier-")["labels"] == yaml("{}"));
  CHECK(app("app.new.deep=True")["new"] == yaml("{deep: true}"));
}

TEST_CASE("overrides of top-level names") {
  CHECK(run_overridden("a = b = 1\nc = 2", {"a=5", "c-", "d.e=3"}) == R"({"a":5,"b":1,"d":{"e":3}})");
  CHECK(run_overridden("schema S:\n    n: int\ns: S {n = 1}", {"s.n=2"}) == R"({"s":{"n":2}})");
}

TEST_CASE("an override is type-checked, and its errors point into it") {
  CHECK(
      run_overridden("schema S:\n    n: int\ns = S {n = 1}", {"s.m=2"}).starts_with("-O:1: kcl/name: schema S has no"));
}

TEST_CASE("a malformed override is an error") {
  for (const char* change : {"app", "=1", "app=", "-", "a[0]=1", "a[\"b=1", "a=[1", "a=1\nb=2"}) {
    CHECK_MESSAGE(has_substring(error_of([&] { run_overridden("a = 1", {change}); }).what(), "override"), change);
  }
}

TEST_CASE("unifications of one name are merged before the schema is checked, across files") {
  const TestModule module(
      {{"a.k", "schema S:\n    a: int\n    b: int\n    m: {str:}\ns: S {a = 1, m.x = 1}\nbetween = 0"},
       {"b.k", "\"\"\"A docstring.\"\"\"\ns: S {b = 2, m.y = 2}"}});
  CHECK(module.run() == R"({"between":0,"s":{"a":1,"b":2,"m":{"x":1,"y":2}}})");
}

TEST_CASE("a merged entry keeps its own file and line") {
  const TestModule module({{"a.k", "schema S:\n    a?: int\ns: S {\n    a = \"x\"\n}"}, {"b.k", "s: S {}"}});
  CHECK(module.run().starts_with("a.k:4: kcl/type: expected int"));
}

}  // namespace
}  // namespace crosscheck::test
