#pragma once

#include <string>

namespace crosscheck::cli {

/// crosscheck(1) in roff: share/crosscheck.1.in, filled in with every command and its options.
std::string man_page();

}  // namespace crosscheck::cli
