#pragma once

#include <filesystem>
#include <optional>

#include "base/once_cache.h"
#include "compose/functions/go_templating/function.h"
#include "compose/functions/kcl/embedded.h"
#include "compose/functions/kcl/programs.h"
#include "compose/protocol.h"
#include "compose/remote/remote_functions.h"
#include "compose/render.h"

namespace crosscheck::compose {

struct StepFunction {
  Function run;
  /// With `--verify`, the real function to compare a built-in one with.
  Function real;
};

/// Chooses the function of each step, and keeps what functions share between renders. Safe to share between threads.
class FunctionSet {
 public:
  FunctionSet(const kcl::Engine& engine, RendererOptions options);

  /// Fills in `report`, which must outlive the result. Throws `Unchecked` for a function that we lack, and `Error`
  /// for one that is not declared.
  StepFunction resolve(const doc::Value& step, const RenderInput& input, StepReport& report,
                       report::Findings& findings);

 private:
  /// A built-in function, and which release of it.
  struct Choice {
    Builtin builtin{};
    std::optional<Release> release;
    std::filesystem::path embedded;
  };

  std::filesystem::path folder_of(const doc::Value& composition) const;
  std::optional<Choice> choose(const doc::Value& step, const doc::Value& declared, const RenderInput& input,
                               report::Findings& findings);
  std::optional<Choice> choose_embedded(const doc::Value& name, const RenderInput& input);
  Function bind(const Choice& choice, const RenderInput& input, StepReport& report);

  Sources& sources_;
  RendererOptions options_;
  KclPrograms kcl_programs_;
  GoTemplates go_templates_;
  RemoteFunctions remote_;
  OnceCache<Project> projects_;
};

}  // namespace crosscheck::compose
