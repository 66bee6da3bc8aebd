#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "base/source.h"
#include "report/finding.h"

namespace crosscheck::report {

/// The `waiver_reason` of a finding that a baseline knows.
inline constexpr std::string_view kBaselineReason = "in the baseline";

/// The text of a baseline, to be stored at `path`, that knows every unwaived error and warning.
/// A finding is known by its rule, file, object and field (or, with no field, the text of its line),
/// never by its line number or wording, so it survives moved lines and later releases.
std::string make_baseline(const Findings& findings, const Sources& sources, const std::filesystem::path& path);

/// Waives as many findings of each identity as the baseline counted. Throws `Error` if it is not a baseline.
/// `directory` is the working directory in which `sources` were named, if that is not ours.
void apply_baseline(const doc::Value& baseline, const std::filesystem::path& path, Findings& findings,
                    const Sources& sources, const std::filesystem::path& directory = {});

}  // namespace crosscheck::report
