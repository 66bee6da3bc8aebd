#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "net/sandbox.h"
#include "packages/lock.h"

namespace crosscheck::compose {

/// A Function's package.
struct ImageName {
  std::string package;
  /// For a package with no tag: the versions that may be installed.
  std::string range;
  /// From the lock, or empty.
  std::string digest;

  static ImageName of(const doc::Value& function, const packages::Releases& locked = {});
  /// As the lock has it.
  std::string text() const { return range.empty() ? package : package + ' ' + range; }
};

inline constexpr std::string_view kFunctionLockSection = "functions";

/// What the registry has under the name now; offline, what it last had. Throws `Error`.
packages::Release resolve_function_image(const ImageName& name, bool offline);

/// How to start the function, which is downloaded into the cache unless it is there. Throws `Error`.
net::Confined fetch_function_image(const ImageName& name, bool offline,
                                   const std::function<void(std::string_view)>& on_notice);

}  // namespace crosscheck::compose
