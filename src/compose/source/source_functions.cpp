#include "compose/source/source_functions.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include "base/digest.h"
#include "base/file_system.h"
#include "base/text.h"
#include "compose/remote/remote_call.h"
#include "compose/remote/sandboxed_function.h"
#include "compose/source/go_build.h"
#include "compose/source/python_runtime.h"
#include "doc/json.h"
#include "doc/object.h"

namespace crosscheck::compose {
namespace {

using SourceTrees = std::vector<const SourceTree*>;

Unchecked not_buildable(std::string_view label, const Error& error) {
  return Unchecked(fmt::format("the function {} cannot be built: {}", label, error.what()), error.origin,
                   remedy_for(error));
}

Error no_python(std::string_view versions) {
  return Error(fmt::format("no Python {} is on the PATH", versions), {}, "install one");
}

std::string joined_digests(const SourceTrees& trees) {
  std::string digests;
  for (const SourceTree* tree : trees) digests += tree->digest;
  return digests;
}

/// The line of the repository that the launcher names.
Origin origin_of_exception(const doc::Value& exception, const Request& request, const SourceTrees& trees,
                           Sources& sources) {
  const doc::Value& script = request.input["script"];
  const std::int64_t line = exception["line"].as_int();
  if (exception["file"] == "<string>" && trees.empty())
    return origin_in(sources, sources.add_embedded("script", script.str(), script.origin()), line);
  std::size_t index = 0;
  std::string name;
  if (!RE2::FullMatch(exception["file"].str(), R"(/src/(\d+)/function/(.*\.py))", &index, &name) ||
      index >= trees.size() || !trees[index]->files.contains(name))
    return {};
  return origin_in(sources, sources.load(trees[index]->folder / name), line);
}

/// Points each exception that the launcher reports at the line that raised it.
Function with_python_lines(Function function, SourceTrees trees, Sources& sources) {
  return [function = std::move(function), trees = std::move(trees), &sources](const Request& request) {
    try {
      return function(request);
    } catch (const FailedCall& failure) {
      const doc::Value exception = doc::try_parse_json(failure.details).value_or(doc::Value());
      if (!exception["raised"].is_string()) throw;
      const Origin origin = origin_of_exception(exception, request, trees, sources);
      const std::string message = "the function raised " + exception["raised"].str();
      if (!exception["excuse"].is_string()) throw Error(message, origin);
      throw Unchecked(fmt::format("{}, {}", message, exception["excuse"].str()), origin, kMendOrRunIt);
    }
  };
}

}  // namespace

class SourceFunctions::Builder {
 public:
  Builder(Sources& sources, const RendererOptions& options) : sources_(sources), options_(options) {}

  Function function(const FunctionSource& source) {
    return functions_.get(source.folder, [&]() -> Function {
      const std::string label = "in " + display_path(source.folder);
      try {
        if (source.layout == FunctionSource::Layout::kGo) return go(label, source.folder);
        return python(label, read_python_project(sources_.files(), source));
      } catch (const Error& error) {
        return [obstacle = not_buildable(label, error)](const Request&) -> Response { throw Unchecked(obstacle); };
      }
    });
  }

  Function scripts(const std::string& package, Function image) {
    const std::optional<Release> release = pinned_release(package);
    std::optional<PythonProgram> program = release ? script_runtime_of(*release) : std::nullopt;
    if (package.empty()) program = any_script_runtime();
    if (!program) return image;
    if (!image || interpreters_.find(program->python_versions) != nullptr)
      return functions_.get(package, [&] { return python(package.empty() ? "function-python" : package, *program); });
    return [image = std::move(image), versions = program->python_versions](const Request& request) {
      try {
        return image(request);
      } catch (Unchecked& obstacle) {
        obstacle.fix = fmt::format("put Python {} on the PATH, or {}", versions, obstacle.fix);
        throw;
      }
    };
  }

 private:
  Function sandboxed(const std::string& label, std::string version, std::function<net::Confined()> build) const {
    const auto prepare = [label, build = std::move(build)] {
      try {
        return build();
      } catch (const CompileFault&) {
        throw;
      } catch (const Error& error) {
        throw not_buildable(label, error);
      }
    };
    return in_sandbox({label, std::move(version), prepare}, options_);
  }

  Function go(const std::string& label, const fs::path& folder) {
    const auto tree_of = [&](const fs::path& module) {
      return &go_trees_.get(module, [&] { return read_go_tree(sources_, module); });
    };
    SourceTrees modules = {tree_of(folder)};
    for (const fs::path& module : replacing_folders(*modules[0])) {
      sources_.files().require(module);
      // One that is missing matters only if it is imported, and go says so then.
      if (sources_.files().is_folder(module)) modules.push_back(tree_of(module));
    }
    const std::string digest = content_digest(joined_digests(modules));
    return sandboxed(label, digest, [=, this] { return build_go_function(modules, digest, sources_, options_); });
  }

  Function python(const std::string& label, const PythonProgram& program) {
    SourceTrees trees;
    trees.reserve(program.folders.size());
    for (const fs::path& folder : program.folders)
      trees.push_back(&python_trees_.get(folder, [&] { return read_python_tree(sources_, folder); }));
    const auto build = [=, this] {
      const Interpreter* interpreter = interpreters_.find(program.python_versions);
      if (interpreter == nullptr) throw no_python(program.python_versions);
      return prepare_python(program, trees, *interpreter, options_);
    };
    return with_python_lines(sandboxed(label, joined_digests(trees) + requirements_key(program), build), trees,
                             sources_);
  }

  Sources& sources_;
  const RendererOptions& options_;
  Interpreters interpreters_;
  OnceCache<SourceTree> go_trees_;
  OnceCache<SourceTree> python_trees_;
  /// By folder, or by package for scripts.
  OnceCache<Function> functions_;
};

bool runs_python_script(const doc::Value& step, const doc::Value& declared) {
  const std::string& package = declared["spec"]["package"].str();
  if (!package.empty()) return package_name(package) == "function-python";
  return doc::group_of(doc::api_version_of(step["input"])) == "python.fn.crossplane.io";
}

SourceFunctions::SourceFunctions(Sources& sources, const RendererOptions& options)
    : builder_(std::make_unique<Builder>(sources, options)) {}

SourceFunctions::~SourceFunctions() = default;

Function SourceFunctions::function(const FunctionSource& source) { return builder_->function(source); }

Function SourceFunctions::scripts(const doc::Value& declared, Function image) {
  return builder_->scripts(declared["spec"]["package"].str(), std::move(image));
}

}  // namespace crosscheck::compose
