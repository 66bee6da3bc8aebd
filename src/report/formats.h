#pragma once

#include <string>

#include "report/write.h"

/// The writers behind `write_report`, and the wording that they share.
namespace crosscheck::report {

std::string write_text(const Report& report, const Sources& sources, const TextStyle& style);
std::string write_json(const Report& report, const Sources& sources);
std::string write_sarif(const Report& report, const Sources& sources);
std::string write_junit(const Report& report, const Sources& sources);
std::string write_github(const Report& report, const Sources& sources);
std::string write_markdown(const Report& report, const Sources& sources);

/// The message with its object, fix and waiver, for formats that have one field for them all.
std::string full_message(const Finding& finding);

/// `3 errors, 1 warning, 2 waived`.
std::string count_findings(const Findings& findings);

/// `1 Deployment, 2 Service`.
std::string describe_kinds(const Target& target);

}  // namespace crosscheck::report
