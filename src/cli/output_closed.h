#pragma once

#include <exception>

namespace crosscheck::cli {

/// Nobody reads standard output any more, as after `| head`. It is no `Error`, so that nothing reports it and goes on.
struct OutputClosed : std::exception {};

}  // namespace crosscheck::cli
