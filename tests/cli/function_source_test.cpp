#include <fmt/core.h>

#include <thread>

#include "base/text.h"
#include "cli/user_namespaces.h"
#include "doc/json.h"
#include "net/socket.h"
#include "support/check.h"
#include "support/platform.h"
#include "support/program.h"

namespace crosscheck::test {
namespace {

// The official SDK takes minutes to compile. This answers every call with one warning, in the wire format.
constexpr const char* kGoServer = R"(package main

import (
	"net/http"
	"os"

	"example.org/words"
)

func field(number byte, body []byte) []byte { return append([]byte{number<<3 | 2, byte(len(body))}, body...) }

func answer(w http.ResponseWriter, _ *http.Request) {
	text := words.Greeting
	if _, err := os.Stat("/etc/passwd"); err == nil {
		text = "it sees the host"
	}
	reply := field(3, append([]byte{8, 2}, field(2, []byte(text))...))
	w.Header().Set("Content-Type", "application/grpc")
	w.Write(append([]byte{0, 0, 0, 0, byte(len(reply))}, reply...))
	w.Header().Set(http.TrailerPrefix+"Grpc-Status", "0")
}

func main() {
	server := http.Server{Addr: ":9443", Handler: http.HandlerFunc(answer), Protocols: new(http.Protocols)}
	server.Protocols.SetUnencryptedHTTP2(true)
	panic(server.ListenAndServe())
}
)";

constexpr const char* kPythonServer = R"(from crossplane.function import resource, response, runtime
from models import colour


class Runner:
    async def RunFunction(self, req, _):
        rsp = response.to(req)
        size = req.observed.composite.resource["spec"]["size"]
        data = {"colour": colour.NAME, "size": size}
        resource.update(rsp.desired.resources["map"], {"apiVersion": "v1", "kind": "ConfigMap", "data": data})
        rsp.desired.resources["map"].ready = 1
        return rsp


def cli():
    runtime.serve(Runner(), "0.0.0.0:9443", creds=None, insecure=True)
)";

/// A checkout with one composition and one XR. The tests share a cache, so that the SDK is installed once.
struct SourceRepository {
  SourceRepository() {
    REQUIRE_MESSAGE(!python.empty(), "set CROSSCHECK_TEST_PYTHON to a Python that has crossplane-function-sdk-python");
    write("xr.yaml", "apiVersion: example.org/v1\nkind: Probe\nmetadata: {name: a}\nspec: {size: small}\n");
    git({"init", "--quiet"});
    // No other Python, since the wheels are for this one.
    for (const char* name : {"git", "go", "bwrap"}) {
      if (const auto found = find_program(name)) fs::create_symlink(*found, tools.path() / name);
    }
  }

  static const fs::path& cache() {
    static const TemporaryFolder shared;
    return shared.path();
  }

  void write(const std::string& name, std::string_view text) const { home.write("repository/" + name, text); }

  void edit(const std::string& name, std::string_view from, std::string_view to) const {
    const std::string text = read_file(top / name);
    REQUIRE(has_substring(text, from));
    write(name, replace_all(text, from, to));
  }

  void compose_with(std::string_view function, std::string_view more = {}) const {
    write("composition.yaml",
          fmt::format("apiVersion: apiextensions.crossplane.io/v1\nkind: Composition\nmetadata: {{name: a}}\nspec:\n"
                      "  compositeTypeRef: {{apiVersion: example.org/v1, kind: Probe}}\n  mode: Pipeline\n"
                      "  pipeline:\n  - step: own\n    functionRef: {{name: {}}}\n{}",
                      function, more));
  }

  /// The script starts on line 14.
  void run_script(std::string_view script) const {
    compose_with("function-python",
                 "    input:\n      apiVersion: python.fn.crossplane.io/v1beta1\n"
                 "      kind: Script\n      script: |\n        " +
                     replace_all(script, "\n", "\n        ") + "\n");
  }

  void write_python_project() const {
    write("crossplane-project.yaml",
          "apiVersion: dev.crossplane.io/v1alpha1\nkind: Project\nspec: {repository: example.org/acme/shop}\n");
    write("functions/main/pyproject.toml",
          "[project]\nname = 'function'\nrequires-python = '>=3.11,<4'\ndependencies = [\n"
          "  'crossplane-function-sdk-python',\n  'crossplane-models @ file:./../../schemas/python',\n]\n");
    write("functions/main/function/main.py", kPythonServer);
    write("schemas/python/pyproject.toml", "[project]\nname = 'crossplane_models'\n");
    write("schemas/python/models/colour.py", "NAME = 'red'\n");
    compose_with("acme-shopmain");
  }

  void git(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"git", "-c", "user.name=a", "-c", "user.email=a@example.org"});
    REQUIRE(run_process({.arguments = arguments, .directory = top}).status == 0);
  }

  Invocation command(std::vector<std::string> arguments, const char* consent = "1") const {
    arguments.insert(arguments.begin(), program_path());
    arguments.emplace_back("--offline");
    return {.arguments = arguments,
            .directory = top,
            .environment = {{"CROSSCHECK_CACHE_DIR", cache()},
                            {"CROSSCHECK_ALLOW_FUNCTIONS", consent},
                            {"PATH", python.parent_path().native() + ':' + tools.path().native()},
                            {"PIP_FIND_LINKS",
                             fmt::format("{}/../wheels {}", python.parent_path().string(), tools.path().string())},
                            {"HOST_SECRET", "swordfish"}}};
  }

  ProcessResult run(const std::vector<std::string>& arguments, const char* consent = "1") const {
    return run_process(command(arguments, consent));
  }

  std::string said(const std::vector<std::string>& arguments = {"render", "xr.yaml"}) const {
    const ProcessResult result = run(arguments);
    return result.out + result.err;
  }

  doc::Value finding(std::string_view rule, const char* consent = "1") const {
    const ProcessResult result = run({"validate", "--format", "json"}, consent);
    const std::vector<doc::Value> found = findings_with(doc::parse_json(result.out), rule);
    REQUIRE_MESSAGE(found.size() == 1, result.out);
    return found[0];
  }

  const fs::path python = environment_variable("CROSSCHECK_TEST_PYTHON");
  TemporaryFolder tools;
  TemporaryFolder home;
  const fs::path top = home.path() / "repository";
};

TEST_CASE_FIXTURE(SourceRepository, "source: a stand-alone Go function is built by its content, in a sandbox") {
  const bool has_go = find_program("go") && run_process({.arguments = {"go", "doc", "net/http.Protocols"}}).status == 0;
  WARN_MESSAGE(has_go, "There is no Go 1.24 here, so functions in Go are NOT tested.");
  if (!has_go || forbids_user_namespaces()) return;
  write("functions.yaml",
        "apiVersion: pkg.crossplane.io/v1\nkind: Function\nmetadata: {name: own}\n"
        "spec: {package: example.org/acme/function-greet:v1.0.0}\n");
  write("greet/package/crossplane.yaml",
        "apiVersion: meta.pkg.crossplane.io/v1\nkind: Function\nmetadata: {name: function-greet}\n");
  write("greet/go.mod",
        "module example.org/greet\ngo 1.24\nrequire example.org/words v0.0.0\nreplace example.org/words => ../words\n");
  write("greet/main.go", kGoServer);
  write("words/go.mod", "module example.org/words\ngo 1.24\n");
  write("words/words.go", "package words\n\nimport _ \"embed\"\n\n//go:embed text/greeting\nvar Greeting string\n");
  write("words/text/greeting", "hello");
  compose_with("own");
  CHECK_CONTAINS(finding("render/unchecked", "0")["fix"].str(), "--allow-functions to run greet");

  const std::vector<std::string> render = {"render", "xr.yaml", "--include-function-results"};
  const std::string first = said(render);
  CHECK_CONTAINS(first, "Building the function in greet");
  CHECK_CONTAINS(first, ": hello");
  write("greet/main_test.go", "not Go at all");
  write("greet/README.md", "Nor this");
  CHECK_FALSE(has_substring(said(render), "Building"));
  CHECK(place_of(finding("render/function-source")) == "functions.yaml:4");
  CHECK_CONTAINS(said({"validate", "greet/main.go"}), "Rendered 1 of 1");
  write("words/text/greeting", "good day");
  CHECK_CONTAINS(said(render), ": good day");

  CHECK_CONTAINS(said({"validate", "words"}), "Rendered 1 of 1");
  CHECK_CONTAINS(said({"render", "xr.yaml", "--function", "own=image"}), "function-greet:v1.0.0 cannot be had");
  git({"add", "."});
  git({"commit", "--quiet", "--message", "first"});
  edit("functions.yaml", "v1.0.0", "v0.9.0");
  CHECK_CONTAINS(said({"diff", "--base", "HEAD"}), "the package of `own` changes");

  for (const char* fault : {"var Count int = \"two\"", "import \"fmtt\""}) {
    write("words/more.go", fmt::format("package words\n\n{}\n", fault));
    CHECK(place_of(finding("render/fatal")) == "words/more.go:3");
  }
  fs::remove(top / "words/more.go");

  home.write("outside/go.mod", "module example.org/words\n");
  const fs::path secret = home.write("outside/secret.h", "swordfish\n");
  write("words/leak.s", fmt::format("#include \"{}\"\n", secret.string()));
  CHECK_CONTAINS(said(), "no such file");
  for (const std::string& outside : {std::string("../../outside"), secret.parent_path().string()}) {
    write("greet/go.mod", "module example.org/greet\ngo 1.24\nreplace example.org/words => " + outside + "\n");
    const std::string message = finding("render/unchecked")["message"].str();
    CHECK_CONTAINS(message, "cannot be built");
    CHECK_CONTAINS(message, "outside");
  }
}

TEST_CASE_FIXTURE(SourceRepository,
                  "source: an embedded Python function runs with its committed models, in every command") {
  if (forbids_user_namespaces()) return;
  write_python_project();
  CHECK_CONTAINS(said(), "colour: red");
  git({"add", "."});
  git({"commit", "--quiet", "--message", "first"});
  write("schemas/python/models/colour.py", "NAME = 'blue'\n");
  CHECK_CONTAINS(said({"diff", "--base", "HEAD"}), "data.colour");
  CHECK_CONTAINS(said({"validate", "--changed-since", "HEAD"}), "Rendered 1 of 1");
  CHECK_CONTAINS(said({"validate", "functions/main"}), "Rendered 1 of 1");
  CHECK_CONTAINS(said({"why", "xr.yaml", "ConfigMap", "data.colour"}), "composition.yaml:8");
  write("tests.yaml",
        "apiVersion: test.crosscheck/v1\nkind: Tests\ntests:\n"
        "- {name: a, xr: xr.yaml, set: {spec.size: big}, expect: {resources: [{data: {size: big, colour: blue}}]}}\n");
  CHECK(run({"test"}).status == 0);
  fs::remove(top / "tests.yaml");

  write("pyproject.toml", "[tool.uv.workspace]\nmembers = ['functions/*', 'schemas/python']\n");
  edit("functions/main/pyproject.toml", " @ file:./../../schemas/python',\n]\n",
       "',\n]\n[tool.uv.sources]\ncrossplane-models = { workspace = true }\n");
  CHECK_CONTAINS(said(), "colour: blue");

  edit("functions/main/function/main.py", "colour.NAME", "colour.MAME");
  const doc::Value raised = finding("render/fatal");
  CHECK(place_of(raised) == "functions/main/function/main.py:9");
  CHECK_CONTAINS(raised["message"].str(), "AttributeError");
  // Its wheel would not hold this.
  write("functions/main/helpers.py", "colour = 1\n");
  edit("functions/main/function/main.py", "from models", "from helpers");
  CHECK(place_of(finding("render/unchecked")) == "functions/main/function/main.py:2");
}

TEST_CASE_FIXTURE(SourceRepository, "source: what cannot be installed safely is unchecked, with its cause") {
  write_python_project();
  const std::string project = "functions/main/pyproject.toml";
  const auto cause = [&] { return finding("render/unchecked")["message"].str(); };
  SUBCASE("a requirement that pip would build") {
    for (const char* requirement : {"a @ https://127.0.0.1:1/a.tar.gz", "--index-url=x", "git+file:///a", "/a"}) {
      write(project, fmt::format("[project]\ndependencies = ['{}']\n", requirement));
      CHECK_CONTAINS(cause(), "neither a folder of the repository nor a name");
    }
  }
  SUBCASE("an option on a second line of a requirement") {
    write(project, R"(project.dependencies = ["a\n-r b"])");
    CHECK_CONTAINS(cause(), "neither a folder of the repository nor a name");
  }
  SUBCASE("a URL after a comment, with any line end") {
    write(project, "[project]\n");
    for (const char* end : {"\n", "\r\n", "\r"}) {
      write("functions/main/requirements.txt", fmt::format("# ours{0}git+file:///a{0}", end));
      CHECK_CONTAINS(cause(), "requires `git+file:///a`");
    }
  }
  SUBCASE("a wheel that requires what pip would build") {
    home.write("built/setup.py", fmt::format("open('{}', 'w')\n", (home.path() / "ran").string()));
    home.write("wheel/a-1.dist-info/METADATA",
               fmt::format("Metadata-Version: 2.1\nName: a\nVersion: 1\nRequires-Dist: b @ file://{}/built\n",
                           home.path().string()));
    home.write("wheel/a-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n");
    run_process({.arguments = {python, "-m", "zipfile", "-c", tools.path() / "a-1-py3-none-any.whl", "a-1.dist-info"},
                 .directory = home.path() / "wheel"});
    write(project, "[project]\ndependencies = ['a']\n");
    CHECK_CONTAINS(cause(), "only wheels are installed");
    CHECK_FALSE(fs::exists(home.path() / "ran"));
  }
  SUBCASE("a name that uv takes from elsewhere") {
    write(project, "[project]\ndependencies = ['a_b']\n[tool.uv.sources]\nA-B = { git = 'x' }\n");
    CHECK_CONTAINS(cause(), "takes `a_b` from git");
  }
  SUBCASE("models that are not committed") {
    fs::remove_all(top / "schemas");
    CHECK_CONTAINS(cause(), "it needs schemas/python, which is not there");
  }
  SUBCASE("a link out of the checkout") {
    fs::create_symlink(home.write("secret.py", "swordfish"), top / "functions/main/function/secret.py");
    CHECK_CONTAINS(cause(), "secret.py");
  }
  SUBCASE("no such Python") {
    edit(project, ">=3.11,<4", "~=2.7");
    CHECK_CONTAINS(cause(), "no Python ~=2.7 is on the PATH");
  }
  SUBCASE("a lock that the index does not have") {
    write("functions/main/uv.lock",
          "[[package]]\nname = 'crossplane-function-sdk-python'\nversion = '0.0.1'\nsource = { registry = 'x' }\n");
    CHECK(finding("render/unchecked")["fix"] == "run once without --offline");
  }
  SUBCASE("a malformed file") {
    edit(project, "name = ", "name ");
    CHECK_CONTAINS(cause(), "pyproject.toml:2:");
  }
}

TEST_CASE_FIXTURE(SourceRepository, "source: a main.py of up's reaches its models through a link") {
  if (forbids_user_namespaces()) return;
  write("upbound.yaml",
        "apiVersion: meta.dev.upbound.io/v1alpha1\nkind: Project\nspec: {repository: a.io/acme/shop}\n");
  write("functions/main/main.py",
        "from .model import colour\n\n\ndef compose(req, rsp):\n"
        "    rsp.desired.composite.resource.update({'status': {'colour': colour.NAME}})\n");
  fs::create_symlink("../../.up/python/models", top / "functions/main/model");
  compose_with("acme-shopmain");
  CHECK_CONTAINS(said(), "it needs .up/python/models");
  write(".up/python/models/colour.py", "NAME = 'green'\n");
  CHECK_CONTAINS(said(), "colour: green");
}

TEST_CASE_FIXTURE(SourceRepository, "source: a script sees nothing of this machine, and fails at its line of YAML") {
  if (forbids_user_namespaces()) return;
  run_script(
      fmt::format("import os\ndef compose(req, rsp):\n"
                  "    seen = [os.path.exists(p) for p in ('{}', '/etc/passwd', '/bin/sh')]\n"
                  "    seen += ['HOST_SECRET' in os.environ, os.access('/packages', os.W_OK)]\n"
                  "    rsp.desired.composite.resource.update({{'status': {{'seen': seen.count(True)}}}})",
                  (top / "xr.yaml").string()));
  CHECK_CONTAINS(finding("render/unchecked", "0")["fix"].str(), "--allow-functions");
  CHECK_CONTAINS(said(), "seen: 0");

  run_script("def compose(req, rsp):\n    limits = {}\n    return limits['größe']");
  const doc::Value raised = finding("render/fatal");
  CHECK(place_of(raised) == "composition.yaml:16");
  CHECK_CONTAINS(raised["message"].str(), "KeyError: 'größe'");

  const net::Socket listener = net::Socket::listen({"127.0.0.1", 0});
  run_script(fmt::format("import socket\ndef compose(req, rsp):\n    socket.create_connection(('127.0.0.1', {}))",
                         listener.local_port()));
  CHECK_CONTAINS(finding("render/unchecked")["message"].str(), "in a sandbox with no network");
  run_script(
      "from crossplane.function import response\ndef compose(req, rsp):\n"
      "    response.fatal(rsp, 'no zones: [Errno 111] Connection refused')");
  CHECK_CONTAINS(finding("render/unchecked")["message"].str(), "in a sandbox with no network");
  run_script(
      "from crossplane.function import response\ndef compose(req, rsp):\n"
      "    response.require_resources(rsp, 'net', 'example.org/v1', 'Network', match_name='main')\n"
      "    if 'net' in req.required_resources:\n        response.fatal(rsp, 'no network')");
  CHECK_CONTAINS(finding("render/unchecked")["message"].str(), "it asks for Network/main");
  run_script("import os\ndef compose(req, rsp):\n    os.environ['REGION']");
  CHECK_CONTAINS(finding("render/unchecked")["message"].str(), "none of its pod's variables");
}

TEST_CASE_FIXTURE(SourceRepository, "source: a team's own function is not taken for the built-in one of its name") {
  write("functions.yaml",
        "apiVersion: pkg.crossplane.io/v1\nkind: Function\nmetadata: {name: own}\n"
        "spec: {package: example.org/acme/function-sequencer:v1.0.0}\n");
  compose_with("own", "    input: {apiVersion: sequencer.fn.crossplane.io/v1beta1, kind: Input, rules: []}\n");
  CHECK(run({"render", "xr.yaml"}, "0").status == 0);
  SUBCASE("its input is its own") { edit("composition.yaml", "sequencer.fn.crossplane.io", "acme.org"); }
  SUBCASE("its source is here") {
    write("go.mod", "module example.org/own\n");
    write("package/crossplane.yaml",
          "apiVersion: meta.pkg.crossplane.io/v1\nkind: Function\nmetadata: {name: function-sequencer}\n");
  }
  CHECK_CONTAINS(finding("render/unchecked", "0")["fix"].str(), "--allow-functions");
}

TEST_CASE_FIXTURE(SourceRepository, "source: a watch follows a function's data") {
  if (forbids_user_namespaces()) return;
  write_python_project();
  write("schemas/python/models/colour.py", "NAME = open(__file__.replace('colour.py', '.colour')).read()\n");
  write("schemas/python/models/.colour", "red");
  const fs::path log = home.write("log", "");
  const BackgroundProcess watching(command({"validate", "--watch"}), log);
  const auto comes_to_say = [&](std::string_view words) {
    for (int round = 0; round < 6000 && !has_substring(read_file(log), words); ++round)
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    return read_file(log);
  };
  CHECK_CONTAINS(comes_to_say("Watching"), "Rendered 1 of 1");
  write("schemas/python/models/.colour", "\xff");
  CHECK_CONTAINS(comes_to_say("UnicodeDecodeError"), "UnicodeDecodeError");
}

}  // namespace
}  // namespace crosscheck::test
