#pragma once

#include <cstddef>
#include <string_view>

#include "kcl/program/program.h"
#include "report/finding.h"

namespace crosscheck::kcl {

inline constexpr std::string_view kNameRule = "kcl/name";
inline constexpr std::string_view kTypeRule = "kcl/type";

/// Further errors in one program are not reported.
inline constexpr std::size_t kMaxTypeErrors = 100;

/// The errors for which the program's version of the official engine refuses to run it.
/// The program must have loaded without findings.
report::Findings check_program(const Program& program);

}  // namespace crosscheck::kcl
