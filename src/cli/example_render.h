#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "analysis/options.h"
#include "checks/one_example.h"
#include "cli/command.h"
#include "compose/render.h"

namespace crosscheck::cli {

/// `render` with one argument: which moment of the example's life to show.
class ExampleRender {
 public:
  struct Shown {
    compose::RenderResult result;
    compose::Release crossplane;
    report::Masker masker;
  };

  void declare(Options& options);

  /// The first of its flags that was given, or empty.
  std::string_view given_flag() const;

  /// Hands `show` the chosen render, and returns what that does. Throws `Error` for a choice that the life lacks.
  int run(Sources& sources, const std::string& example, const analysis::Options& options,
          const std::function<int(const Shown&)>& show) const;

 private:
  checks::ExampleChoice choice_;
  std::vector<std::string> nested_;
  std::int64_t reconcile_ = 0;
  std::string step_;
};

}  // namespace crosscheck::cli
