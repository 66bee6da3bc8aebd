#include "crosscheck/render.h"

#include <thread>

#include "support/check.h"
#include "support/program.h"

namespace crosscheck::render {
namespace {

constexpr const char* kThing = "{apiVersion: example.org/v1, kind: Thing, metadata: {name: a}, spec: {size: 3}}";

constexpr const char* kSettings =
    R"({apiVersion = "v1", kind = "ConfigMap", metadata.name = "settings", data.value = str(_value)})";

// The code starts at line 15.
std::string composition_running(const std::string& code) {
  return R"(apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: things}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Thing}
  mode: Pipeline
  pipeline:
    - step: compose
      functionRef: {name: function-kcl}
      input:
        apiVersion: krm.kcl.dev/v1alpha1
        kind: KCLInput
        spec:
          source: |
            )" +
         replace_all(code, "\n", "\n            ") + '\n';
}

Request request_for_value(const std::string& expression, const std::string& imports = {}) {
  return {.xr = from_text(kThing),
          .composition =
              from_text(composition_running(imports + "_value = " + expression + "\nitems = [" + kSettings + "]")),
          .offline = true};
}

std::string value_of(const Request& request) {
  const Result result = run(request);
  REQUIRE_MESSAGE(result.ok(), (result.findings.empty() ? "" : result.findings.front().message));
  REQUIRE(result.resources.size() == 1);
  return test::yaml(result.resources[0].yaml)["data"]["value"].str();
}

std::string complaint_about(const Request& request) {
  try {
    return run(request).ok() ? "(rendered)" : "(not thrown)";
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

Request database_of(const char* repository) {
  const fs::path root = test::source_directory() / "examples" / repository;
  return {.xr = from_file(root / "examples/orders-db.yaml"),
          .composition = from_file(root / "apis/database/composition.yaml"),
          .functions = from_file(root / "functions.yaml"),
          .xrd = from_file(root / "apis/database/definition.yaml"),
          .required_resources = {from_file(root / "examples/environment.yaml")},
          .offline = true};
}

}  // namespace

TEST_CASE("the library renders what the command prints, from files and from their texts") {
  Request request = database_of("platform");
  const ProcessResult printed =
      test::run_crosscheck({"render", "--offline", request.xr.path, request.composition.path, request.functions->path,
                            "--xrd", request.xrd->path, "-e", request.required_resources[0].path});
  REQUIRE(printed.status == 0);
  const Result result = run(request);
  CHECK(result.ok());
  CHECK(result.yaml == printed.out);
  REQUIRE(result.resources.size() == 1);
  CHECK(result.resources[0].key == "instance");
  CHECK(result.resources[0].kind == "Instance");
  CHECK(result.yaml.ends_with("---\n" + result.resources[0].yaml));

  request.xr = from_text("\xEF\xBB\xBF" + read_file(request.xr.path));
  request.composition =
      from_text(read_file(request.composition.path), request.composition.path.parent_path() / "new.yaml");
  CHECK(run(request).yaml == printed.out);
}

TEST_CASE("a failed render has no output, and a finding at the line to edit") {
  const Result in_module = run(database_of("broken"));
  CHECK(in_module.status == Status::kFailed);
  CHECK_FALSE(in_module.ok());
  CHECK(in_module.yaml.empty());
  REQUIRE_FALSE(in_module.findings.empty());
  CHECK(in_module.findings[0].file.ends_with("apis/database/kcl/main.k"));
  CHECK(in_module.findings[0].line == 18);
  CHECK_CONTAINS(in_module.findings[0].fix, "_classes");

  const Result in_text = run(request_for_value("_missing"));
  REQUIRE(in_text.findings.size() == 1);
  CHECK(in_text.findings[0].file == "<composition>");
  CHECK(in_text.findings[0].line == 15);
  CHECK(in_text.findings[0].column == 22);
}

TEST_CASE("an unchecked step gives no resources and is not ok") {
  CHECK_FALSE(Result().ok());
  Request request = request_for_value("1");
  *request.composition.text += "    - step: other\n      functionRef: {name: function-of-ours}\n";
  const Result result = run(request);
  CHECK(result.status == Status::kUnchecked);
  CHECK_FALSE(result.ok());
  CHECK(result.yaml.empty());
  CHECK(result.resources.empty());
  REQUIRE(result.findings.size() == 1);
  CHECK(result.findings[0].rules == std::vector<std::string>{"render/unchecked"});
  CHECK(result.findings[0].severity == Severity::kError);

  request.function_targets = {{"function-of-ours", "exec:/dev/null/no-such-program"}};
  const Result started = run(request);
  CHECK_FALSE(started.ok());
  REQUIRE_FALSE(started.findings.empty());
  CHECK_CONTAINS(started.findings[0].message, "no-such-program");
}

TEST_CASE("an error that does not stop a render is not ok until it is waived") {
  const TemporaryFolder folder;
  const std::string twice =
      R"(items = [{apiVersion = "v1", kind = "ConfigMap", metadata = {name = "same", annotations = {)"
      R"("krm.kcl.dev/composition-resource-name" = key}}} for key in ["a", "b"]])";
  const Request request{.xr = from_text(kThing),
                        .composition = from_text(composition_running(twice), folder.path() / "composition.yaml")};
  const Result result = run(request);
  CHECK(result.status == Status::kRendered);
  CHECK(result.resources.size() == 2);
  CHECK_FALSE(result.ok());

  folder.write("crosscheck.yaml", "version: 1\nwaivers: [{rule: render/duplicate-object, reason: a test}]\n");
  const Result waived = run(request);
  CHECK(waived.ok());
  REQUIRE(waived.findings.size() == 1);
  CHECK(waived.findings[0].waived);
}

TEST_CASE("the context and observed resources reach the code") {
  CHECK(value_of(request_for_value(R"(option("params").oxr.spec.size)")) == "3");

  Request request = request_for_value(R"(option("params").ctx.region.name)");
  request.context = {{"region", "{name: eu}"}};
  CHECK(value_of(request) == "eu");

  request = request_for_value(R"(option("params").ocds.settings.Resource.data.value)");
  request.observed_resources = {from_text(R"({apiVersion: v1, kind: ConfigMap, data: {value: seen},
    metadata: {name: settings, annotations: {crossplane.io/composition-resource-name: settings}}})")};
  CHECK(value_of(request) == "seen");
}

TEST_CASE("a composition without a path can read no file") {
  const TemporaryFolder folder;
  const fs::path note = folder.write("note.txt", "private");
  Request request = request_for_value("file.read(\"" + note.string() + "\")", "import file\n");
  const fs::path before = fs::current_path();
  fs::current_path(folder.path());
  const Result result = run(request);
  fs::current_path(before);
  CHECK(result.status == Status::kFailed);

  request.composition.path = folder.path() / "composition.yaml";
  CHECK(value_of(request) == "private");
}

TEST_CASE("an input that cannot be used is thrown with its place") {
  CHECK(complaint_about({}) == "`xr` has neither a path nor a text");
  CHECK_CONTAINS(complaint_about({.xr = from_file("-")}), "No such file");
  CHECK(complaint_about({.xr = from_text("")}) == "<xr> holds no object");
  CHECK(complaint_about({.xr = from_text("kind: A\nkind: B\n", "xr.yaml")}).starts_with("xr.yaml:2:1: "));
  CHECK(complaint_about({.xr = from_text(kThing), .composition = from_text("\nkind: Thing")}) ==
        "<composition>:2:1: expected a Composition, but this is a Thing");
  Request request = request_for_value("1");
  request.kcl_version = "0.1";
  CHECK_CONTAINS(complaint_about(request), "0.12.3");
}

TEST_CASE("renders on several threads agree") {
  const Request request = database_of("platform");
  std::vector<std::string> outputs(4);
  {
    std::vector<std::jthread> threads;
    threads.reserve(outputs.size());
    for (std::string& output : outputs) threads.emplace_back([&request, &output] { output = run(request).yaml; });
  }
  CHECK_CONTAINS(outputs[0], "kind: Instance");
  CHECK(outputs == std::vector(outputs.size(), outputs[0]));
}

}  // namespace crosscheck::render
