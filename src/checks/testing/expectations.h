#pragma once

#include <filesystem>

#include "checks/testing/rehearsal.h"

/// The `expect` of our own test format.
namespace crosscheck::checks {

/// Throws `Error` unless it is well formed and expects something.
void require_expectations(const doc::Value& expect, Origin owner);

/// Of an XR that was admitted and rendered. Goldens are named from `folder`. Throws `Error` for a malformed one.
void check_expectations(const analysis::Analysis& analysis, const doc::Value& expect, const Rehearsal& rehearsal,
                        const std::filesystem::path& folder, const TestOptions& options, TestResult& test);

/// `refusals` are the errors of the API server or of a function; none if the XR rendered.
void check_refusal(const doc::Value& wanted, const report::Findings& refusals, TestResult& test);

}  // namespace crosscheck::checks
