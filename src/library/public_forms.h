#pragma once

#include <stdexcept>
#include <vector>

#include "base/error.h"
#include "base/source.h"
#include "crosscheck/finding.h"
#include "report/finding.h"

/// Origins mean nothing once their `Sources` is gone, so places are spelled out before they reach a caller.
namespace crosscheck::library {

std::vector<Finding> public_findings(const report::Findings& findings, const Sources& sources);

/// `FILE:LINE:COLUMN: message (fix)`.
std::runtime_error public_error(const Error& error, const Sources& sources);

}  // namespace crosscheck::library
