#include "kcl/named_version.h"

#include <fmt/core.h>

#include "base/error.h"

namespace crosscheck::kcl {

std::optional<Version> named_version(std::string_view name) {
  if (name.empty()) return std::nullopt;
  const std::optional<Version> version = parse_version(name);
  if (!version) throw Error(fmt::format("KCL {} is not supported", name), {}, "use 0.12.3, 0.12.5 or 0.13");
  return version;
}

}  // namespace crosscheck::kcl
