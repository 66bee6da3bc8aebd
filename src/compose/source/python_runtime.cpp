#include "compose/source/python_runtime.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/digest.h"
#include "base/files.h"
#include "base/text.h"
#include "compose/source/toolchain.h"
#include "doc/json.h"
#include "schema/sources/version_range.h"

namespace crosscheck::compose {

/// launcher.py, which cmake/embed.cmake compiles in.
extern const char* const kPythonLauncher;

namespace {

constexpr BuildShelf kPythonPackages{"python-packages", 16};
constexpr BuildShelf kPythonSources{"python-sources", 128};
/// What the Crossplane CLI and the function template build on.
constexpr const char* kPythonOfImages = "3.13";
constexpr int kOldestPythonMinor = 11;
constexpr int kNewestPythonMinor = 20;

std::optional<Interpreter> ask_interpreter(const std::string& release) {
  constexpr const char* kQuestion =
      "import importlib.util, json, os, sys, sysconfig\n"
      "base = os.path.realpath(sys._base_executable)\n"
      "print(json.dumps(['%d.%d.%d' % sys.version_info[:3], sysconfig.get_config_var('SOABI'), base,"
      " os.path.realpath(sys.base_prefix), sys.executable if importlib.util.find_spec('pip') else base]))";
  // Not in the repository, whose files a version manager would obey.
  Invocation question{.arguments = {"python" + release, "-I", "-c", kQuestion}, .directory = "/"};
  if (!find_program(question.arguments[0])) return std::nullopt;
  // pyenv puts every release on the PATH, and runs only the one that is chosen.
  if (release != "3") question.environment = {{"PYENV_VERSION", release}};
  const ProcessResult result = run_process(question);
  const doc::Value said = doc::try_parse_json(result.out).value_or(doc::Value());
  if (result.status != 0 || !said.is_list() || said.size() != 5) return std::nullopt;
  return Interpreter{said.at(0).str(), said.at(1).str(), said.at(2).str(), said.at(3).str(), said.at(4).str()};
}

bool fits_python_versions(const std::string& version, std::string_view versions) {
  for (const std::string_view written : split(versions, ',')) {
    std::string bound = replace_all(replace_all(written, " ", ""), "==", "=");
    if (bound.starts_with("~=")) bound.replace(0, 2, std::count(bound.begin(), bound.end(), '.') > 1 ? "~" : "^");
    if (!bound.empty() && !schema::highest_in_range(bound, {version})) return false;
  }
  return true;
}

// Wheels are only unpacked. But one may require a URL, which pip would build whatever its flags say. Each build is a
// process, so it may start none.
constexpr const char* kPipThatStartsNothing =
    "import runpy, sys\n"
    "def refuse(event, _):\n"
    "    if event in ('subprocess.Popen', 'os.exec', 'os.fork', 'os.posix_spawn', 'os.spawn', 'os.system'):\n"
    "        raise PermissionError('only wheels are installed, since to build a package is to run its code')\n"
    "sys.addaudithook(refuse)\n"
    "runpy.run_module('pip', run_name='__main__', alter_sys=True)";

void install_wheels(const PythonProgram& program, const Interpreter& python, const fs::path& target,
                    const RendererOptions& options) {
  if (program.requirements.empty()) return;
  const std::vector<std::string> names(program.requirements.begin(), program.requirements.end());
  if (options.on_notice)
    options.on_notice(fmt::format("Installing for Python {}: {}", python.version, join(names, " ")));
  const TemporaryFolder scratch;
  const fs::path constraints =
      scratch.write("pins/all", join({program.constraints.begin(), program.constraints.end()}, "\n"));
  Invocation pip{
      .arguments = {python.program_for_pip, "-E", "-c", kPipThatStartsNothing, "install", "--quiet", "--no-input",
                    "--disable-pip-version-check", "--only-binary=:all:", "--ignore-installed", "--target", target,
                    "--constraint", constraints},
      .directory = constraints.parent_path(),
      .environment = {{"PIP_REQUIRE_VIRTUALENV", "0"}, {"PIP_USER", "0"}, {"PIP_ROOT_USER_ACTION", "ignore"}}};
  if (options.offline) pip.arguments.emplace_back("--no-index");
  pip.arguments.insert(pip.arguments.end(), names.begin(), names.end());
  try {
    output_of(pip);
  } catch (Error& error) {
    if (options.offline && !has_substring(error.what(), "only wheels")) error.fix = "run once without --offline";
    if (has_substring(error.what(), "No module named pip")) error.fix = "install pip for that Python";
    throw;
  }
}

}  // namespace

const Interpreter* Interpreters::find(std::string_view versions) const {
  std::vector<std::string> releases = {kPythonOfImages, "3"};
  for (int minor = kNewestPythonMinor; minor >= kOldestPythonMinor; --minor)
    releases.push_back(fmt::format("3.{}", minor));
  for (const std::string& release : releases) {
    const std::optional<Interpreter>& python = by_release_.get(release, [&] { return ask_interpreter(release); });
    if (python && fits_python_versions(python->version, versions)) return &*python;
  }
  return nullptr;
}

std::string requirements_key(const PythonProgram& program) {
  return join({program.requirements.begin(), program.requirements.end()}, "\n") + "\n\n" +
         join({program.constraints.begin(), program.constraints.end()}, "\n");
}

net::Confined prepare_python(const PythonProgram& program, const std::vector<const SourceTree*>& trees,
                             const Interpreter& python, const RendererOptions& options) {
  const fs::path packages =
      cached_build(kPythonPackages, content_digest(python.binary_interface + '\n' + requirements_key(program)), options,
                   [&](const fs::path& folder) { install_wheels(program, python, folder, options); });
  // Under a name of its own, since a script's is `<string>`.
  constexpr const char* kStart = "import sys; exec(compile(sys.argv.pop(), 'launcher', 'exec'))";
  // With no `site`, it has none of the packages that the user happens to have installed.
  net::Confined server{
      .arguments = {python.program, "-I", "-S", "-X", "utf8", "-c", kStart, program.entry, kPythonLauncher},
      .mounts = system_mounts(python.program)};
  server.mounts.insert(server.mounts.end(),
                       {{python.prefix / "lib"}, {python.prefix / "lib64"}, {python.program}, {packages, "/packages"}});
  for (std::size_t i = 0; i < trees.size(); ++i) {
    const fs::path copy = cached_build(kPythonSources, trees[i]->digest, options,
                                       [&](const fs::path& folder) { write_tree(*trees[i], folder); });
    server.mounts.push_back({copy, fmt::format("/src/{}/function", i)});
  }
  return server;
}

}  // namespace crosscheck::compose
