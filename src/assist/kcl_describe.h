#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "assist/assist.h"
#include "assist/kcl_names.h"

/// KCL's own names as candidates and as Markdown. No value is quoted from the code, since it may be a secret.
namespace crosscheck::assist {

/// One for each name.
std::vector<Candidate> declaration_candidates(const KclNames& declared);
/// Empty for a variable that has no type.
std::string describe_declaration(const KclName& declared);

/// The members of a standard module; with `kBuiltIns` or `kStringMethods` for its name, those.
std::vector<Candidate> library_candidates(std::string_view module, kcl::Version version);
inline constexpr std::string_view kBuiltIns = "<built-in>";
inline constexpr std::string_view kStringMethods = "<str>";

}  // namespace crosscheck::assist
