#include "compose/source/go_build.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include "base/files.h"
#include "base/text.h"
#include "compose/source/toolchain.h"
#include "doc/json.h"

namespace crosscheck::compose {
namespace {

constexpr BuildShelf kGoPrograms{"go", 32};

using Variables = std::vector<std::pair<std::string, std::string>>;

// What the PATH has may be a version manager, which would obey the files of the folder where it runs.
std::string go_program() {
  if (!find_program("go")) throw Error("`go` is not on the PATH", {}, "install Go");
  return fs::path(trim(output_of({.arguments = {"go", "env", "GOROOT"}, .directory = "/"}))) / "bin/go";
}

// As functions' images are built. With no cgo, a build runs nothing that the code chooses.
Variables build_variables(const SourceTree& main) {
  const char* mode = main.files.contains("vendor/modules.txt") ? "vendor" : "readonly";
  return {{"CGO_ENABLED", "0"},  {"GOWORK", "off"},
          {"GOOS", "linux"},     {"GOARCH", ""},
          {"GO111MODULE", "on"}, {"GOFLAGS", fmt::format("-mod={} -trimpath -buildvcs=false", mode)}};
}

/// Throws the first fault that `output` finds in a file of `modules`, with the others beside it.
void throw_compile_faults(std::string_view output, const std::vector<const SourceTree*>& modules, Sources& sources) {
  const RE2 pattern(R"(([^:]+\.go):(\d+):(\d+): (.*))");
  std::vector<Related> faults;
  for (const std::string_view text : split_lines(output)) {
    std::string name;
    std::string message;
    std::int64_t line = 0;
    std::int64_t column = 0;
    if (!RE2::FullMatch(std::string(text), pattern, &name, &line, &column, &message)) continue;
    // An absolute name is in the sandbox, where the copies are under /src.
    const fs::path file =
        normal_path(name.starts_with("/src/") ? name.substr(4) : (modules[0]->folder / name).native());
    for (const SourceTree* module : modules) {
      if (!module->files.contains(file.lexically_relative(module->folder))) continue;
      faults.push_back({origin_in(sources, sources.load(file), line, column), message});
      break;
    }
  }
  if (faults.empty()) return;
  CompileFault first("the function does not compile: " + faults[0].message, faults[0].origin);
  first.related.assign(faults.begin() + 1, faults.end());
  throw CompileFault(std::move(first));
}

/// Downloads what the copy imports, with the user's proxies and logins, and says where the tools and caches are.
doc::Value download_modules(const fs::path& copy, const std::vector<const SourceTree*>& modules, Sources& sources,
                            bool offline) {
  Invocation go{.arguments = {go_program(), "list", "-deps", "."},
                .directory = copy,
                .environment = build_variables(*modules[0]),
                .timeout = kBuildTimeout};
  go.environment.insert(go.environment.end(), {{"PWD", copy}, {"GIT_TERMINAL_PROMPT", "0"}});
  if (offline) go.environment.insert(go.environment.end(), {{"GOPROXY", "off"}, {"GONOPROXY", "none"}});
  if (const ProcessResult listed = run_process(go); listed.status != 0) {
    // Anything else may come of this machine, or of a file that is generated.
    const RE2 of_the_code(
        R"(: (package \S+ is not in std|no required module provides|missing go\.sum entry|expected ))");
    for (const std::string_view line : split_lines(listed.err)) {
      if (RE2::PartialMatch(std::string(line), of_the_code)) throw_compile_faults(line, modules, sources);
    }
    throw Error(last_words_of(listed), {},
                offline && has_substring(listed.err, "GOPROXY=off") ? "run once without --offline" : "");
  }
  go.arguments = {go.arguments[0], "env", "-json", "GOROOT", "GOMODCACHE", "GOCACHE"};
  return doc::parse_json(output_of(go));
}

void compile_into(const fs::path& root, const std::vector<const SourceTree*>& modules, Sources& sources,
                  const RendererOptions& options) {
  const SourceTree& main = *modules[0];
  if (options.on_notice) options.on_notice("Building the function in " + display_path(main.folder));
  const TemporaryFolder scratch(root.parent_path());
  // Each copy is as deep as its folder, so the paths in go.mod lead to the others.
  const fs::path copies = scratch.path() / "src";
  for (const SourceTree* module : modules) write_tree(*module, copies / module->folder.relative_path());
  const doc::Value places = download_modules(copies / main.folder.relative_path(), modules, sources, options.offline);
  const fs::path tools = places["GOROOT"].str();
  net::Confined go{.arguments = {tools / "bin/go", "build", "-ldflags=-s -w", "-o", "/out/function", "."},
                   .environment = {"GOPROXY=off", "GOTOOLCHAIN=local", "GOTMPDIR=/work", "GOCACHE=/cache",
                                   "GOMODCACHE=/modules", "GOROOT=" + tools.native()},
                   .directory = "/src" / main.folder.relative_path(),
                   .mounts = system_mounts(tools)};
  for (const auto& [name, value] : build_variables(main)) go.environment.push_back(fmt::format("{}={}", name, value));
  go.mounts.insert(go.mounts.end(), {{tools},
                                     {copies, "/src"},
                                     {places["GOMODCACHE"].str(), "/modules"},
                                     {places["GOCACHE"].str(), "/cache", /*is_writable=*/true},
                                     {scratch.write("work/.keep", "").parent_path(), "/work", /*is_writable=*/true},
                                     {root, "/out", /*is_writable=*/true}});
  const ProcessResult built = net::run_confined(go, kBuildTimeout);
  if (built.status == 0) return;
  throw_compile_faults(built.err, modules, sources);
  throw Error(last_words_of(built));
}

}  // namespace

std::vector<fs::path> replacing_folders(const SourceTree& module) {
  const auto text = module.files.find("go.mod");
  if (text == module.files.end() || module.files.contains("vendor/modules.txt")) return {};
  const TemporaryFolder scratch;
  scratch.write("go.mod", text->second);
  // Only go itself knows every spelling of a path that it would follow.
  const doc::Value parsed = doc::parse_json(
      output_of({.arguments = {go_program(), "mod", "edit", "-json", "go.mod"},
                 .directory = scratch.path(),
                 .environment = {{"GOTOOLCHAIN", "local"}, {"GOWORK", "off"}, {"GOFLAGS", "-buildvcs=false"}}}));
  std::vector<fs::path> folders;
  for (const doc::Value& replacement : parsed["Replace"].items()) {
    if (replacement["New"].has("Version")) continue;
    const fs::path written = replacement["New"]["Path"].str();
    if (written.is_absolute() || *(module.folder.relative_path() / written).lexically_normal().begin() == "..")
      throw Error(fmt::format("its go.mod names {}, which is not in this repository", written.string()));
    folders.push_back(normal_path(module.folder / written));
  }
  return folders;
}

net::Confined build_go_function(const std::vector<const SourceTree*>& modules, std::string_view digest,
                                Sources& sources, const RendererOptions& options) {
  const fs::path built = cached_build(kGoPrograms, digest, options,
                                      [&](const fs::path& folder) { compile_into(folder, modules, sources, options); });
  return {.arguments = {"/function", "--insecure"},
          .mounts = {{built / "function", "/function"}, {"/usr/share/zoneinfo"}}};
}

}  // namespace crosscheck::compose
