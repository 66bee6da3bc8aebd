#include <fmt/core.h>

#include <cstdlib>
#include <future>
#include <set>

#include "lsp/editor.h"
#include "lsp/uri.h"
#include "support/check.h"
#include "support/scripted_server.h"

namespace crosscheck::lsp {
namespace {

using doc::Value;
using test::Editor;
using test::ExampleCopy;

constexpr const char* kDatabase = "apis/database/kcl/main.k";
constexpr const char* kWeb = "apis/webapp/kcl/main.k";
constexpr const char* kOrders = "examples/orders-db.yaml";

std::string range_text(const Value& range) {
  return fmt::format("{}:{}-{}:{}", range["start"]["line"].as_int(), range["start"]["character"].as_int(),
                     range["end"]["line"].as_int(), range["end"]["character"].as_int());
}

// Of the errors, in all files.
std::string error_codes(Editor& editor) {
  std::set<std::string> codes;
  for (const auto& [uri, diagnostics] : editor.diagnostics()) {
    for (const Value& diagnostic : diagnostics.items()) {
      if (diagnostic["severity"] == 1) codes.insert(diagnostic["code"].str());
    }
  }
  return join({codes.begin(), codes.end()}, " ");
}

void tell_of_change_on_disk(Editor& editor, const std::string& file) {
  editor.notify("workspace/didChangeWatchedFiles",
                Value::map({{"changes", Value::list({Value::map({{"uri", editor.uri(file)}, {"type", 2}})})}}));
}

TEST_CASE("diagnostics: an unsaved fault is shown at its word, whatever the encoding, and goes with the buffer") {
  const ExampleCopy platform("platform");
  const std::string lines =
      "apiVersion: platform.example.org/v1alpha1\r\nkind: Database\r\nmetadata: {name: a, namespace: b}\r\n";
  const std::string flow = R"({metadata: {annotations: {a: "é😀"}, name: a}, spec: {sise: small}, )"
                           "apiVersion: platform.example.org/v1alpha1, kind: Database}\r\n";
  struct Case {
    std::string encoding, text, range;
  };
  for (const Case& one : std::vector<Case>{{"utf-16", lines + "spec:\r\n  sise: small\r\n", "4:2-4:6"},
                                           {"utf-16", flow, "0:54-0:58"},
                                           {"utf-16", "\xEF\xBB\xBF" + flow, "0:55-0:59"},
                                           {"utf-8", flow, "0:57-0:61"},
                                           {"utf-32", flow, "0:53-0:57"}}) {
    Editor editor(platform.path());
    editor.start(test::yaml(fmt::format("capabilities: {{general: {{positionEncodings: [{}]}}}}", one.encoding)));
    editor.open(kOrders, one.text);
    const std::vector<Value> found = editor.diagnostics(kOrders, "schema/unknown-field");
    REQUIRE(found.size() == 1);
    CHECK(range_text(found[0]["range"]) == one.range);
    CHECK_CONTAINS(found[0]["message"].str(), "did you mean `size`?");
    editor.close(kOrders);
    CHECK(error_codes(editor).empty());
  }
}

TEST_CASE("diagnostics: an edit of an XRD shows in the code that reads it, and is cleared there") {
  const ExampleCopy testing("testing");
  Editor editor(testing.path());
  editor.start();
  const std::string composition = editor.uri("apis/site/composition.yaml");
  REQUIRE_FALSE(editor.diagnostics().contains(composition));
  editor.replace("apis/site/definition.yaml", " port:", " portNumber:");
  CHECK_CONTAINS(doc::to_json(editor.diagnostics()[composition]), R"("start":{"line":28,)");
  editor.replace("apis/site/definition.yaml", " portNumber:", " port:");
  CHECK_FALSE(editor.diagnostics().contains(composition));
}

TEST_CASE("diagnostics: related places are given, and secrets are not") {
  const ExampleCopy platform("platform");
  Editor editor(platform.path());
  editor.start();
  editor.replace(kDatabase, "items =",
                 "_f = lambda password {\n    assert False, \"not ${password}\"\n}\n_x = _f(_password)\nitems =");
  editor.replace(kDatabase, "_spec =", "_password = \"hunter2-hunter2\"\n_spec =");
  const std::vector<Value> found = editor.diagnostics(kDatabase, "kcl/runtime");
  REQUIRE_FALSE(found.empty());
  CHECK_CONTAINS(found[0]["message"].str(), "not REDACTED");
  CHECK(found[0]["relatedInformation"].at(0)["location"]["uri"] == editor.uri(kDatabase));
  CHECK(range_text(found[0]["relatedInformation"].at(0)["location"]["range"]) == "32:5-32:7");
  editor.ask("crosscheck/render", kDatabase);
  CHECK_FALSE(has_substring(doc::to_json(Value::list(editor.messages())), "hunter2"));
}

TEST_CASE(
    "diagnostics: a configuration that ends `validate` is a diagnostic, and what it accepted is shown without it") {
  const ExampleCopy platform("platform");
  Editor editor(platform.path());
  editor.start();
  editor.replace("crosscheck.yaml", "waivers:", "wavers:");
  std::map<std::string, Value> shown = editor.diagnostics();
  REQUIRE(shown.size() == 1);
  CHECK(range_text(shown[editor.uri("crosscheck.yaml")].at(0)["range"]) == "4:0-4:6");
  CHECK(editor.ask("crosscheck/render", kOrders).is_null());
  editor.open("crosscheck.yaml", "version: 1\n");
  CHECK(editor.diagnostics(kDatabase, "schema/missing-schema").size() == 1);
}

TEST_CASE("diagnostics: a fault of a kcl.mod is shown on its line") {
  const ExampleCopy platform("platform");
  Editor editor(platform.path());
  editor.start();
  editor.replace("apis/database/kcl/kcl.mod", "name =", "name ==");
  const std::vector<Value> found = editor.diagnostics("apis/database/kcl/kcl.mod", "kcl/settings");
  REQUIRE_FALSE(found.empty());
  CHECK(range_text(found[0]["range"]) == "1:0-1:4");
}

TEST_CASE("diagnostics: a job runs again only if what it read has changed, or at a save") {
  const ExampleCopy platform("platform");
  Editor editor(platform.path());
  editor.start();
  // So the message tells one run from another.
  editor.replace(kDatabase, "_params =", "import crypto\nassert False, crypto.uuid()\n_params =");
  const auto runs = [&] { return Value::list(editor.diagnostics(kDatabase, "kcl/runtime")); };
  const Value first = runs();
  REQUIRE_FALSE(first.empty());
  editor.replace(kWeb, "\"web\"", "\"site\"");
  CHECK(runs() == first);
  editor.save(kWeb);
  const Value second = runs();
  CHECK(second != first);
  editor.replace(kDatabase, "postgres", "mysql");
  CHECK(runs() != second);
}

TEST_CASE("diagnostics: what is published is of the version that it names") {
  const ExampleCopy platform("platform");
  Editor editor(platform.path());
  editor.start();
  editor.open(kOrders);
  for (int version = 2; version < 60; ++version) {
    editor.replace(kOrders, version == 2 ? "medium" : fmt::format("size{}", version - 1),
                   fmt::format("size{}", version));
    if (version % 16 == 0) editor.settle();
  }
  editor.settle();
  std::int64_t last = 0;
  for (const Value& published : editor.sent("textDocument/publishDiagnostics")) {
    if (published["version"].as_int() < 2) continue;
    CHECK(published["version"].as_int() > std::exchange(last, published["version"].as_int()));
    CHECK_CONTAINS(doc::to_json(published), fmt::format("size{}", last));
  }
  CHECK(last == 59);
}

TEST_CASE("diagnostics: a file that is opened again is told again, since the editor has forgotten") {
  const ExampleCopy platform("platform");
  Editor editor(platform.path());
  editor.start();
  const Value file =
      Value::map({{"textDocument", Value::map({{"uri", editor.uri(kWeb)}, {"version", 0}, {"text", "("}})}});
  for (int round = 0; round < 2; ++round) {
    editor.forget_messages();
    editor.notify("textDocument/didOpen", file);
    editor.settle();
    CHECK_CONTAINS(doc::to_json(Value::list(editor.messages())), "kcl/syntax");
  }
}

TEST_CASE("diagnostics: changes on disk and of the folders are followed") {
  const ExampleCopy platform("platform");
  const ExampleCopy broken("broken");
  Editor editor(platform.path());
  editor.start(test::yaml("capabilities: {workspace: {didChangeWatchedFiles: {dynamicRegistration: true}}}"));
  CHECK(error_codes(editor).empty());
  CHECK(editor.sent("client/registerCapability").size() == 1);
  platform.write("apis/database/kcl/more.k", "x = (\n");
  tell_of_change_on_disk(editor, "apis/database/kcl/more.k");
  CHECK(error_codes(editor) == "kcl/syntax");
  fs::remove(platform.path() / "apis/database/kcl/more.k");
  tell_of_change_on_disk(editor, "apis/database/kcl/more.k");
  CHECK(error_codes(editor).empty());

  for (const std::string event : {"added", "removed"}) {
    editor.notify("workspace/didChangeWorkspaceFolders",
                  test::yaml(fmt::format("event: {{{}: [{{uri: '{}'}}]}}", event, uri_of_path(broken.path()))));
    CHECK(error_codes(editor).empty() == (event == "removed"));
  }
}

TEST_CASE("diagnostics: a file with no folder is checked in its repository, and a linked folder keeps its name") {
  const ExampleCopy platform("platform");
  const TemporaryFolder other;
  fs::create_directory_symlink(platform.path(), other.path() / "the link");
  for (const bool has_folder : {false, true}) {
    Editor editor(has_folder ? other.path() / "the link" : platform.path());
    editor.start(test::yaml(has_folder ? "{}" : "rootUri: null"));
    editor.replace("apis/database/definition.yaml", "medium, ", "");
    CHECK(editor.diagnostics(kOrders, "schema/enum").size() == 1);
  }
}

TEST_CASE("trust: an open folder reads no more than `validate` does, though the file is open too") {
  const ExampleCopy platform("platform");
  const TemporaryFolder outside;
  const fs::path secret = outside.write("private.txt", "canary on disk");
  for (const bool is_allowed : {false, true}) {
    const auto files = test::offline_settings().files->over(disk_store());
    if (is_allowed) files->allow(outside.path());
    Editor editor(platform.path(), {files, {.offline = true}});
    editor.start();
    editor.open(secret, "canary in a buffer");
    editor.replace(kDatabase, "_params =",
                   fmt::format("import file\nassert False, file.read(\"{}\")\n_params =", secret.native()));
    CHECK(error_codes(editor) != "");
    CHECK(has_substring(doc::to_json(Value::list(editor.messages())), "canary") == is_allowed);
  }
}

TEST_CASE("trust: the server's working directory does not widen a folder that nothing marks") {
  const TemporaryFolder home;
  const fs::path notes = home.write("notes.txt", "canary");
  home.write("unpacked/kcl.mod", "[package]\nname = \"unpacked\"\n");
  home.write("unpacked/main_test.k", "test_a = lambda {\n    assert True\n}\n");
  home.write("unpacked/main.k", fmt::format("import file\n\nassert False, file.read(\"{}\")\n", notes.native()));
  const fs::path before = fs::current_path();
  fs::current_path(home.path());
  {
    Editor editor(home.path() / "unpacked");
    editor.start();
    CHECK(error_codes(editor) != "");
    CHECK_FALSE(has_substring(doc::to_json(Value::list(editor.messages())), "canary"));
  }
  fs::current_path(before);
}

TEST_CASE("trust: a hook runs at a save, and only as it was saved") {
  const ExampleCopy platform("platform");
  const std::string suite =
      "tests:\n- name: a\n  inputs: {xr: examples/orders-db.yaml, composition: apis/database/composition.yaml, "
      "functions: functions.yaml}\n  hooks: {pre-test: [{run: touch saved}]}\n";
  platform.write("xprin.yaml", suite);
  lsp::Settings settings = test::offline_settings();
  settings.allow_hooks = true;
  Editor editor(platform.path(), settings);
  editor.start();
  editor.open("xprin.yaml", replace_all(suite, "saved", "typed"));
  const auto save_another = [&] {
    editor.notify("textDocument/didSave", Value::map({{"textDocument", Value::map({{"uri", editor.uri(kOrders)}})}}));
    editor.settle();
  };
  save_another();
  CHECK_FALSE(fs::exists(platform.path() / "typed"));
  CHECK_FALSE(fs::exists(platform.path() / "saved"));
  editor.close("xprin.yaml");
  save_another();
  CHECK(fs::exists(platform.path() / "saved"));
}

TEST_CASE("downloads: typing goes on while a schema is fetched, and the schema then counts") {
  const ExampleCopy testing("testing");
  const TemporaryFolder cache;
  std::promise<void> release;
  const test::ScriptedServer catalogue([released = release.get_future().share()](const net::ServedRequest& request) {
    released.wait_for(std::chrono::minutes(5));
    if (!has_substring(request.path, "widget")) return net::HttpResponse{.status = 404};
    return net::HttpResponse{.status = 200, .body = R"({"type": "object", "required": ["colour"]})"};
  });
  const std::string own_cache = environment_variable("CROSSCHECK_CACHE_DIR");
  setenv("CROSSCHECK_CACHE_DIR", cache.path().c_str(), 1);
  setenv("CROSSCHECK_MIRRORS", ("*=" + catalogue.url()).c_str(), 1);
  const std::string file = "apis/site/composition.yaml";
  testing.write(file, replace_all(read_file(testing.path() / file), "apiVersion: v1\n            kind: Service",
                                  "apiVersion: widgets.acme.io/v1\n            kind: Widget"));
  {
    Editor editor(testing.path(), {test::offline_settings().files});
    editor.start(test::yaml("capabilities: {window: {workDoneProgress: true}}"));
    editor.await([](const Value& message) { return message["params"]["value"]["kind"] == "begin"; });
    editor.replace(file, "ExternalName", "ClusterIP");
    const Value meanwhile =
        editor.await([&](const Value& message) { return message["params"]["version"] == editor.version(); });
    CHECK_CONTAINS(doc::to_json(meanwhile), "schema/missing-schema");
    release.set_value();
    CHECK_FALSE(editor.diagnostics(file, "schema/required").empty());
    CHECK(editor.sent("$/progress").back()["value"]["kind"] == "end");

    const std::size_t requests = catalogue.requests().size();
    editor.replace(file, "kind: Widget", "kind: Widg");
    CHECK_FALSE(editor.diagnostics(file, "schema/missing-schema").empty());
    CHECK_MESSAGE(catalogue.requests().size() == requests, "a half-typed name is not looked up");
  }
  setenv("CROSSCHECK_MIRRORS", "*=off", 1);
  setenv("CROSSCHECK_CACHE_DIR", own_cache.c_str(), 1);
}

TEST_CASE("formatting: only the lines that differ are replaced, with the file's line ends") {
  const ExampleCopy platform("platform");
  Editor editor(platform.path());
  editor.start();
  editor.open("apis/new.k", "a = \"😀\"\r\nb=[1,2]\r\nc = 3\r\n");
  const Value edits = editor.ask("textDocument/formatting", "apis/new.k");
  CHECK(range_text(edits.at(0)["range"]) == "1:0-2:0");
  CHECK(edits.at(0)["newText"] == "b = [1, 2]\r\n");
  CHECK(editor.ask("textDocument/formatting", kDatabase) == Value::list());
  CHECK(editor.ask("textDocument/formatting", kOrders).is_null());
  editor.replace("apis/new.k", "2]", "");
  CHECK(editor.ask("textDocument/formatting", "apis/new.k").is_null());
}

TEST_CASE("actions: each editor gets the edits that it can make, for the text that it asked about") {
  const ExampleCopy platform("platform");
  fs::remove(platform.path() / "crosscheck.yaml");
  const Value line = test::yaml("range: {start: {line: 6, character: 0}, end: {line: 6, character: 0}}");
  for (const bool is_able : {false, true}) {
    Editor editor(platform.path());
    editor.start(
        test::yaml(is_able ? "capabilities: {workspace: {workspaceEdit: {resourceOperations: [create]}}}" : "{}"));
    editor.replace(kOrders, "size", "sise");
    const Value actions = editor.ask("textDocument/codeAction", kOrders, line);
    REQUIRE(actions.size() == (is_able ? 2 : 1));
    const Value& mend = actions.at(0)["edit"];
    const Value& edits = is_able ? mend["documentChanges"].at(0)["edits"] : mend["changes"][editor.uri(kOrders)];
    CHECK(range_text(edits.at(0)["range"]) == "6:2-6:6");
    CHECK(edits.at(0)["newText"] == "size");
    if (!is_able) continue;
    CHECK(mend["documentChanges"].at(0)["textDocument"]["version"] == editor.version());
    const Value& waive = actions.at(1)["edit"]["documentChanges"];
    CHECK(waive.at(0) == Value::map({{"kind", "create"}, {"uri", editor.uri("crosscheck.yaml")}}));
    editor.open("crosscheck.yaml", waive.at(1)["edits"].at(0)["newText"].str());
    CHECK(editor.diagnostics(kOrders, "schema/unknown-field").size() == 1);
    CHECK(editor.ask("textDocument/codeAction", kOrders, line).size() == 1);
    editor.replace("crosscheck.yaml", "TODO say why this is acceptable", "It is meant");
    CHECK(editor.diagnostics(kOrders, "schema/unknown-field").empty());
  }
}

TEST_CASE("render: it follows the unsaved text, offers each example, and masks secrets") {
  const ExampleCopy platform("platform");
  Editor editor(platform.path());
  editor.start();
  editor.open("examples/second.yaml",
              replace_all(replace_all(read_file(platform.path() / kOrders), "medium", "large"), "orders", "more"));
  editor.replace(kDatabase, "username = \"app\"", "password = \"hunter2\"");
  const Value first = editor.ask("crosscheck/render", kDatabase);
  CHECK(first["examples"] == test::yaml("[examples/orders-db.yaml, examples/second.yaml]"));
  CHECK(first["example"] == kOrders);
  CHECK_CONTAINS(first["yaml"].str(), "instanceClass: db.m7g.large\n");
  CHECK_CONTAINS(first["yaml"].str(), "password: REDACTED\n");
  CHECK_CONTAINS(editor.ask("crosscheck/render", kDatabase, test::yaml("example: examples/second.yaml"))["yaml"].str(),
                 "db.m7g.2xlarge");
  CHECK(editor.ask("crosscheck/render", kOrders)["examples"].size() == 1);
  CHECK(editor.ask("textDocument/codeLens", "apis/database/composition.yaml").size() == 2);
  CHECK(editor.ask("crosscheck/render", "crosscheck.yaml").is_null());
  editor.replace("examples/environment.yaml", "  region: eu-west-1", "  region: eu-west-1\n  dbPassword: hunterx");
  editor.replace(kDatabase, "].region", "].dbPassword");
  CHECK_CONTAINS(editor.ask("crosscheck/render", kDatabase)["yaml"].str(), "region: REDACTED\n");
  editor.replace(kDatabase, "engine = ", "tags = {\"of-${_region}\" = \"a\"}\n        engine = ");
  const std::string keyed = editor.ask("crosscheck/render", kDatabase)["yaml"].str();
  CHECK_CONTAINS(keyed, "REDACTED: a\n");
  CHECK_FALSE(has_substring(keyed, "hunterx"));
  editor.replace(kDatabase, "_classes[", "_clases[");
  const std::string broken = editor.ask("crosscheck/render", kDatabase)["yaml"].str();
  CHECK_CONTAINS(broken, "# This does not render.\n");
  CHECK(doc::parse_yaml(broken).empty());
}

}  // namespace
}  // namespace crosscheck::lsp
