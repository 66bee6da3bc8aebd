#pragma once

#include <cstddef>
#include <string>

#include "gotemplate/template.h"

namespace crosscheck::compose {

/// The lines that a template wrote around `offset`, without their secrets, and with a mark on the one that holds it.
std::string written_lines_around(const gotemplate::Output& output, std::size_t offset);

}  // namespace crosscheck::compose
