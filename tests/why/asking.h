#pragma once

#include <optional>
#include <string>

#include "base/files.h"
#include "support/check.h"
#include "why/why.h"

namespace crosscheck::test {

/// A repository with the XRDs `App` and `Part`, whose pipelines a test builds step by step. The XRDs take any `spec`
/// and `status`, and default `spec.size` to `small`.
class Asking {
 public:
  /// The lines of `spec` start at line 5 of `xr.yaml`.
  explicit Asking(std::string_view spec = "{}");

  /// Each adds a step to the composition of `kind`. The code of the step `NAME` is `NAME/main.k` or `NAME/main.tmpl`.
  void kcl(const std::string& name, std::string_view code, std::string_view target = "Default");
  void go_template(const std::string& name, std::string_view text);
  /// `fields` are the rest of the input, and start at line 13 of `App.yaml` if it is the first step.
  void step(const std::string& name, const std::string& function, std::string_view type = {},
            std::string_view fields = {});

  std::vector<why::Answer> ask(const std::string& subject, const std::string& field = {}, int reconcile = 0);
  /// For the last question, or one hop of its answer.
  std::string text() const { return why::to_text(answers_, *sources_); }
  std::string json() const { return doc::to_json(why::to_document(answers_, *sources_)); }
  /// `kind@file:line` for a hop and all that it is from: `entry@a/main.k:3 < xr@xr.yaml:5`. What decided is in braces.
  std::string outline(const why::Hop& hop) const;
  /// The outline of the first hop of the first reason.
  std::string chain(const std::string& subject, const std::string& field = {}, int reconcile = 0);

  TemporaryFolder folder;
  std::string kind = "App";

 private:
  std::map<std::string, std::string> pipelines_;
  std::optional<Sources> sources_;
  std::vector<why::Answer> answers_;
};

}  // namespace crosscheck::test
