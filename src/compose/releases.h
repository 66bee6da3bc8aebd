#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "compose/builtins.h"
#include "report/finding.h"
#include "report/rule.h"

namespace crosscheck::compose {

inline const report::Rule kNotInReleaseRule(
    {.id = "render/not-in-release",
     .criterion = report::CriterionId::kRender,
     .meaning = "The step relies on something that the pinned release of its function ignores or does not supply.",
     .fix = "Pin the release that the message names, or do without it."});

/// Thrown for what the pinned release refuses, and a later one takes.
class NotInRelease : public Error {
 public:
  using Error::Error;
};

/// The release of a built-in function that a Function asks for. With no release, the function is at its newest.
class Pin {
 public:
  Pin() = default;
  /// `function` is the Function whose package is `builtin`.
  Pin(const Builtin& builtin, const doc::Value& function);

  /// For a project's function, which its tool puts into the image of `base`. Another version of the tool may have a
  /// later one, so nothing is refused.
  Pin(const Builtin& builtin, Release base) : builtin_(&builtin), tagged_(base) {}

  /// What the tag says, whether or not that is what runs.
  std::optional<Release> tagged() const { return tagged_; }

  /// Whether it lacks what came in the release `first`.
  bool predates(Release first) const { return binds_ && *tagged_ < first; }
  /// The same, going by what a project's tool is known to use too.
  bool likely_predates(Release first) const {
    return predates(first) || (package_.is_null() && tagged_ && *tagged_ < first);
  }
  /// Whether it may have fields and helpers that we have not heard of.
  bool is_newer_than_known() const;

  /// `function-kcl v0.12.1`.
  std::string label() const;

  /// Throws `NotInRelease` at `origin` if it predates `first`. `what` completes "it has no".
  void require(Release first, std::string_view what, Origin origin) const;
  /// The same for a field of the input, if that is set.
  void require_field(Release first, const doc::Value& parent, std::string_view field) const;

  /// A warning for a pin that predates `first`. `conduct` completes its label: "ignores `namespace`".
  report::Finding shortfall(Release first, std::string_view conduct, Origin origin) const;

  /// Says which release stands in, if this is not one that we know.
  std::optional<report::Finding> approximation() const;

 private:
  std::string remedy(Release first) const;

  const Builtin* builtin_ = nullptr;
  doc::Value package_;
  std::optional<Release> tagged_;
  bool binds_ = false;
};

}  // namespace crosscheck::compose
