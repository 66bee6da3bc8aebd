#pragma once

#include <array>
#include <string>

#include "report/write.h"

/// The formats, each defined in its own file, and the wording that they share.
namespace crosscheck::report {

extern const Format kTextFormat, kJsonFormat, kSarifFormat, kJunitFormat, kGithubFormat, kMarkdownFormat;
inline constexpr std::array kFormats = {&kTextFormat,  &kJsonFormat,   &kSarifFormat,
                                        &kJunitFormat, &kGithubFormat, &kMarkdownFormat};

/// The message with its object, fix and waiver, for formats that have one field for them all.
std::string full_message(const Finding& finding);

/// `3 errors, 1 warning, 2 waived`.
std::string count_findings(const Findings& findings);

/// `1 Deployment, 2 Service`.
std::string describe_kinds(const Target& target);

/// Its status, or `skipped`.
std::string status_label(const Target& target);

/// Its example's file, or why it has none.
std::string example_label(const Target& target);

/// `Rendered 11 of 12 compositions; 60 of 63 objects have a schema.`
std::string describe_checked(const Checked& checked);

/// `a, b, c and 4 more`.
std::string first_few(const std::vector<std::string>& items);

}  // namespace crosscheck::report
