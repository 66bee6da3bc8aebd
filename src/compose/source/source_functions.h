#pragma once

#include <memory>

#include "compose/project/function_source.h"
#include "compose/protocol.h"
#include "compose/render.h"

namespace crosscheck::compose {

/// Whether the step gives function-python a script. `declared` is its Function, or null.
bool runs_python_script(const doc::Value& step, const doc::Value& declared);

/// The Go and Python of one revision, built with the user's toolchain and run in a sandbox. Ask only with consent.
/// Safe to share between threads.
class SourceFunctions {
 public:
  SourceFunctions(Sources& sources, const RendererOptions& options);
  SourceFunctions(const SourceFunctions&) = delete;
  SourceFunctions& operator=(const SourceFunctions&) = delete;
  ~SourceFunctions();

  Function function(const FunctionSource& source);

  /// function-python, with what the image of `declared` has. If the user lacks that Python it is `image`, which may
  /// be null.
  Function scripts(const doc::Value& declared, Function image);

 private:
  class Builder;
  std::unique_ptr<Builder> builder_;
};

}  // namespace crosscheck::compose
