#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "base/text.h"
#include "cli/user_namespaces.h"
#include "doc/json.h"
#include "net/socket.h"
#include "support/check.h"
#include "support/platform.h"
#include "support/program.h"
#include "support/registry.h"

namespace crosscheck::test {
namespace {

/// A repository whose one step is an image of tests/compose/sdk_function.py. Root runs it as nobody.
struct ImageRepository {
  ImageRepository() {
    const std::string python = environment_variable("CROSSCHECK_TEST_PYTHON");
    REQUIRE_MESSAGE(!python.empty(), "set CROSSCHECK_TEST_PYTHON to a Python that has crossplane-function-sdk-python");
    fs::copy(source_directory() / "tests/compose/sdk_function.py", script);
    const fs::path layer = home.path() / "layer.tar";
    const ProcessResult made =
        run_process({.arguments = {python, source_directory() / "tests/cli/function_image.py", script, layer}});
    REQUIRE_MESSAGE(made.status == 0, made.err);
    registry.push("acme/function-sdk", "v1.0.0", {{.bytes = read_file(layer)}}, {}, made.out);
    fs::copy(program_path(), home.path() / "crosscheck");
    fs::permissions(home.path(), fs::perms::all);
    write("functions.yaml",
          fmt::format("apiVersion: pkg.crossplane.io/v1\nkind: Function\nmetadata: {{name: own}}\nspec: {{package: "
                      "'{}/acme/function-sdk:v1.0.0'}}\n",
                      registry.host()));
    write("composition.yaml",
          "apiVersion: apiextensions.crossplane.io/v1\nkind: Composition\nmetadata: {name: a}\nspec:\n"
          "  compositeTypeRef: {apiVersion: example.org/v1, kind: Probe}\n  mode: Pipeline\n"
          "  pipeline: [{step: a, functionRef: {name: own}}]\n");
  }

  void write(const std::string& name, const std::string& text) const {
    home.write("repository/" + name, text);
    fs::permissions(home.path() / "repository", fs::perms::all);
    fs::permissions(home.path() / "repository" / name, fs::perms::others_read, fs::perm_options::add);
  }

  void ask(const std::string& name, const std::string& spec) const {
    write(name + ".yaml",
          fmt::format("apiVersion: example.org/v1\nkind: Probe\nmetadata: {{name: {}}}\nspec: {}\n", name, spec));
  }

  Invocation command(const std::vector<std::string>& arguments) const {
    Invocation invocation{
        .directory = home.path() / "repository",
        .environment = {
            {"HOME", home.path()}, {"CROSSCHECK_CACHE_DIR", home.path() / "cache"}, {"HOST_SECRET", "swordfish"}}};
    if (::geteuid() == 0) invocation.arguments = {"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"};
    invocation.arguments.push_back(home.path() / "crosscheck");
    invocation.arguments.insert(invocation.arguments.end(), arguments.begin(), arguments.end());
    return invocation;
  }

  ProcessResult render(const std::string& spec, const std::string& flag = "--allow-functions") const {
    ask("xr", spec);
    return run_process(command({"render", "xr.yaml", "composition.yaml", "functions.yaml", flag}));
  }

  /// Whether that comes true within some seconds.
  bool comes_to_run(bool is_wanted) const {
    for (int round = 0; round < 1000; ++round) {
      if ((run_process({.arguments = {"pgrep", "-f", script}}).status == 0) == is_wanted) return true;
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    return false;
  }

  Registry registry;
  TemporaryFolder home;
  TemporaryFolder elsewhere;
  fs::path script = elsewhere.path() / "function.py";
};

TEST_CASE_FIXTURE(ImageRepository, "images: a function runs only with consent, and sees nothing of this machine") {
  if (forbids_user_namespaces()) return;
  const ProcessResult unasked = render("{behaviour: probe}", "--verbose");
  CHECK(unasked.status != 0);
  CHECK_CONTAINS(unasked.err, "--allow-functions");
  CHECK_FALSE(fs::exists(home.path() / "cache/functions"));

  const net::Socket listener = net::Socket::listen({"127.0.0.1", 0});
  const std::string probe = fmt::format("{{behaviour: probe, file: '{}', port: {}}}",
                                        (home.path() / "repository/xr.yaml").string(), listener.local_port());
  const ProcessResult probed = render(probe);
  CHECK_MESSAGE(probed.status == 0, probed.err);
  CHECK_CONTAINS(probed.out, "could: FROM_IMAGE scratch\n");
  CHECK(comes_to_run(false));

  registry.stop();
  Invocation again = command({"render", "xr.yaml", "composition.yaml", "functions.yaml", "--offline"});
  again.environment.emplace_back("CROSSCHECK_ALLOW_FUNCTIONS", "1");
  CHECK(run_process(again).out == probed.out);

  again.environment.emplace_back("PATH", "/nowhere");
  if (::geteuid() == 0) again.arguments[0] = find_program("setpriv").value_or("");
  CHECK_CONTAINS(run_process(again).err, "there is no sandbox here");
}

TEST_CASE_FIXTURE(ImageRepository, "images: a lock holds a range still, and a pinned tag must have its digest") {
  if (forbids_user_namespaces()) return;
  ask("xr", "{behaviour: probe, file: /nothing, port: 1}");
  const auto validated = [&] { return run_process(command({"validate", "--allow-functions"})).out; };
  const auto lock = [&] { return run_process(command({"schema", "lock", "--allow-functions"})).out; };
  fs::remove(home.path() / "repository/functions.yaml");
  const auto depend_on = [&](std::string_view version) {
    write("crossplane.yaml", fmt::format("apiVersion: meta.pkg.crossplane.io/v1\nkind: Configuration\nspec:\n"
                                         "  dependsOn: [{{function: '{}/acme/function-sdk', version: '{}'}}]\n",
                                         registry.host(), version));
  };
  write("composition.yaml",
        replace_all(read_file(home.path() / "repository/composition.yaml"), "own", "acme-function-sdk"));
  depend_on(">=v1.0.0");
  CHECK_CONTAINS(lock(), "Locked 1 package");
  registry.push("acme/function-sdk", "v1.1.0", {}, {}, R"({"os": "windows", "architecture": "amd64"})");
  CHECK_CONTAINS(validated(), "Rendered 1 of 1");
  fs::remove(home.path() / "repository/crosscheck.lock");
  CHECK_CONTAINS(validated(), "it is built for windows/amd64");

  depend_on("v1.1.0");
  lock();
  write("crosscheck.lock", replace_all(read_file(home.path() / "repository/crosscheck.lock"), "v1.1.0", "v1.0.0"));
  depend_on("v1.0.0");
  CHECK_CONTAINS(validated(), "has not the digest that crosscheck.lock gives");
}

TEST_CASE_FIXTURE(ImageRepository, "images: a crash or a limit spoils no other render, and nothing outlives us") {
  if (forbids_user_namespaces()) return;
  CHECK_CONTAINS(render("{behaviour: fork}").err, "it was stopped at the limit of");
  CHECK(comes_to_run(false));

  ask("xr", "{behaviour: crash}");
  for (const char* name : {"a", "z"}) ask(name, "{behaviour: probe, file: /nothing, port: 1}");
  const ProcessResult result = run_process(command({"validate", "--allow-functions", "--format", "json"}));
  CHECK_CONTAINS(result.out, "exited with status 7; its last words were: farewell");
  const doc::Value report = doc::parse_json(result.out);
  REQUIRE(report["targets"].size() == 3);
  CHECK(findings_with(report, "render/unchecked").at(0)["examples"] == doc::Value::list({"xr.yaml"}));

  BackgroundProcess watching(command({"validate", "--allow-functions", "--watch", "a.yaml"}));
  CHECK(comes_to_run(true));
  watching.stop(SIGKILL);
  for (int delay = 0; delay < 40; ++delay) {
    BackgroundProcess starting(
        command({"render", "a.yaml", "composition.yaml", "functions.yaml", "--allow-functions"}));
    std::this_thread::sleep_for(std::chrono::milliseconds(delay));
    starting.stop(delay % 2 == 0 ? SIGKILL : SIGINT);
  }
  CHECK(comes_to_run(false));
}

}  // namespace
}  // namespace crosscheck::test
