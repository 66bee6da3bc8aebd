#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "base/once_cache.h"
#include "compose/render.h"
#include "kcl/engine.h"
#include "kcl/package/resolver.h"

namespace crosscheck::compose {

/// What a function-kcl step runs, apart from its input.
struct KclStep {
  std::optional<Release> release;
  kcl::Version version{};
  std::filesystem::path composition_folder;
  /// An embedded function's code, which runs when the input has no source.
  std::filesystem::path default_source;
  Origin origin;
};

/// A step's code, found and compiled.
struct KclProgram {
  std::shared_ptr<const kcl::Module> module;  ///< Null if it does not compile, or is unchecked.
  std::filesystem::path folder;
  std::vector<kcl::Option> arguments;  ///< `config.arguments`.
  report::Findings errors;
  /// Which local files were used, and whether their versions are the pinned ones.
  report::Findings notes;
  std::optional<Unchecked> unchecked;
};

/// Finds and compiles the code of function-kcl steps, once each. Safe to share between threads.
class KclPrograms {
 public:
  KclPrograms(const kcl::Engine& engine, const RendererOptions& options);

  const KclProgram& get(const Request& request, const KclStep& step);

 private:
  void compile(const Request& request, const KclStep& step, KclProgram& program);
  std::filesystem::path locate(const doc::Value& source, const KclStep& step, const kcl::FetchSettings& settings,
                               report::Findings& notes);
  std::optional<LocalModule> local_dependency(const kcl::PackageSource& source) const;
  void note_local_dependencies(const std::vector<kcl::Dependency>& dependencies, Origin origin,
                               report::Findings& notes) const;

  const kcl::Engine& engine_;
  const RendererOptions& options_;
  kcl::PackageResolver resolver_;
  OnceCache<KclProgram> programs_;
};

}  // namespace crosscheck::compose
