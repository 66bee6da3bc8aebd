#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "base/source.h"
#include "kcl/engine.h"

namespace crosscheck::test {

/// KCL files in a temporary folder. The module is in `app/`, and each folder `deps/NAME` is a dependency.
class TestModule {
 public:
  /// Paths are relative to `app/`. It has a kcl.mod.
  explicit TestModule(const std::map<std::string, std::string>& files);
  TestModule(std::initializer_list<std::pair<const std::string, std::string>> files)
      : TestModule(std::map<std::string, std::string>(files)) {}

  fs::path folder() const { return root_.path() / "app"; }

  kcl::CompileResult compile() const { return engine.compile(request); }

  /// The single document as JSON, or else the findings as `describe` gives them.
  std::string run(const kcl::RunOptions& options = {}) const;

  /// A line `FILE:LINE: RULE: MESSAGE (FIX)` for each.
  std::string describe(const report::Findings& findings) const;

  Sources sources;
  kcl::Engine engine{sources};
  /// Compiles `app/`. A dependency called `absent` is declared but cannot be had.
  kcl::CompileRequest request;

 private:
  TemporaryFolder root_;
};

}  // namespace crosscheck::test
