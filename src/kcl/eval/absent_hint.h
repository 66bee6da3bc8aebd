#pragma once

#include <string>
#include <string_view>

namespace crosscheck::kcl {

/// The hint of an error that reads the attribute `name` from `None` or `Undefined`.
inline std::string hint_for_absent(std::string_view name) {
  return std::string("if it may be absent, write `?.").append(name).append("`");
}

}  // namespace crosscheck::kcl
