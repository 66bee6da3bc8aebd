#pragma once

#include <string>
#include <string_view>

#include "kcl/engine.h"
#include "support/check.h"

namespace crosscheck::kcl::test {

inline constexpr std::string_view kFails = "(fails)";

/// One compiled program and its text.
class Compiled {
 public:
  explicit Compiled(std::string_view text, Version version = kLatestVersion, const std::filesystem::path& root = {}) {
    CompileRequest request;
    request.version = version;
    request.inline_sources = {sources.add("main.k", std::string(text))};
    request.inline_root = root;
    compiled_ = Engine(sources).compile(request);
  }

  const Module& module() const {
    REQUIRE_MESSAGE(compiled_.module != nullptr, compiled_.findings.at(0).message);
    return *compiled_.module;
  }
  RunResult run(const RunOptions& options = {}) const { return module().run(options); }

  /// The log, with `;` for each line end, and then the result as JSON; or kFails.
  std::string outcome() const {
    const RunResult result = run();
    if (result.error) return std::string(kFails);
    return replace_all(result.log, "\n", ";") + doc::to_json(result.documents.at(0));
  }

  /// The text of the line that `origin` is on, without its indentation.
  std::string line(Origin origin) const { return std::string(trim(sources.locate(origin).line_text)); }

  Sources sources;

 private:
  CompileResult compiled_;
};

/// `oldest` is for 0.12.3, and `later` for 0.12.5 and 0.13.
inline void check_results(std::string_view program, std::string_view oldest, std::string_view later) {
  CHECK(Compiled(program, Version::k0_12_3).outcome() == oldest);
  CHECK(Compiled(program, Version::k0_12_5).outcome() == later);
  CHECK(Compiled(program, Version::k0_13).outcome() == later);
}

inline void check_result(std::string_view program, std::string_view expected) {
  check_results(program, expected, expected);
}

}  // namespace crosscheck::kcl::test
