#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "base/once_cache.h"
#include "compose/binder.h"
#include "compose/project/models.h"
#include "compose/render.h"
#include "kcl/engine.h"
#include "kcl/package/resolver.h"

namespace crosscheck::compose {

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
  KclPrograms(const kcl::Engine& engine, const Binder& binder, const RendererOptions& options);

  const KclProgram& get(const Request& request, const BoundStep& step, kcl::Version version);

  kcl::PackageResolver& packages() { return resolver_; }

 private:
  void compile(const Request& request, const BoundStep& step, kcl::Version version, KclProgram& program);
  std::filesystem::path obtain(const BoundStep& step, const kcl::FetchSettings& settings, report::Findings& notes);
  void note_local_dependencies(const std::vector<kcl::Dependency>& dependencies, Origin origin,
                               report::Findings& notes) const;

  const kcl::Engine& engine_;
  const Binder& binder_;
  std::filesystem::path root_;
  std::unique_ptr<const ProjectModels> models_;
  kcl::PackageResolver resolver_;
  OnceCache<KclProgram> programs_;
};

}  // namespace crosscheck::compose
