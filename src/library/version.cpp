#include "crosscheck/version.h"

namespace crosscheck {

std::string_view library_version() { return CROSSCHECK_VERSION; }

}  // namespace crosscheck
