#pragma once

#include "compose/binder.h"
#include "compose/functions/go_templating/templates.h"
#include "compose/functions/kcl/programs.h"
#include "compose/protocol.h"
#include "compose/remote/remote_functions.h"
#include "compose/render.h"
#include "compose/source/source_functions.h"

namespace crosscheck::compose {

struct StepFunction {
  Function run;
  /// With `--verify`, the real function to compare a built-in one with.
  Function real;
};

/// Gives each step something to call, and keeps what functions share between renders. Safe to share between threads.
class FunctionSet {
 public:
  FunctionSet(const kcl::Engine& engine, RendererOptions given);

  /// Fills in `report`, which must outlive the result. Throws `Unchecked` for a function that we lack, and `Error`
  /// for one that is not declared.
  StepFunction resolve(const doc::Value& step, const RenderInput& input, StepReport& report,
                       report::Findings& findings);

  const RendererOptions options;
  const Binder binder;
  KclPrograms kcl_programs;
  GoTemplates go_templates;

 private:
  /// Null if there is no way to run it.
  Function find_native(const doc::Value& step, const BoundStep& bound);

  RemoteFunctions remote_;
  SourceFunctions from_source_;
};

/// What a built-in function knows besides its request.
struct StepRun {
  const BoundStep& step;
  const RenderInput& input;
  /// For it to say what code ran.
  StepReport& report;
  FunctionSet& shared;
};

}  // namespace crosscheck::compose
