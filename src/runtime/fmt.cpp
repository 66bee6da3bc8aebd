// Distributions ship fmt only as a shared library. This gives the program its own copy of the one function
// that it calls there, so that the linker can leave the library out.

#define FMT_HEADER_ONLY
#include <fmt/core.h>

namespace crosscheck {

extern std::string (*const kOwnVformat)(fmt::string_view, fmt::format_args);
std::string (*const kOwnVformat)(fmt::string_view, fmt::format_args) = &fmt::vformat;

}  // namespace crosscheck
