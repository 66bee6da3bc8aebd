#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace crosscheck::kcl {

class PackageGenerator;

/// Where an external package is, or why it cannot be had.
struct LocatedPackage {
  /// The folder that holds the package's kcl.mod. Empty when the package is declared but cannot be had.
  std::filesystem::path folder;
  /// Set when `folder` is empty: what went wrong, and how to supply the package.
  std::string problem;
  std::string remedy;
  /// Set when `folder` is a local module that stands in for another version of itself: the source that was asked for.
  std::string other_version;
  /// Set when `folder` is only where the package would be. It lasts as long as the locator.
  const PackageGenerator* generator = nullptr;
};

/// Answers the loader's questions about one module's dependencies. Called from several threads.
class PackageLocator {
 public:
  PackageLocator() = default;
  PackageLocator(const PackageLocator&) = delete;
  PackageLocator& operator=(const PackageLocator&) = delete;
  virtual ~PackageLocator() = default;

  /// Finds the package that `import NAME...` means, fetching it if need be. `name` has `_` in place of `-`.
  /// Dependencies of dependencies share one namespace, as in the official tool.
  /// Returns nothing when no dependency has that name.
  virtual std::optional<LocatedPackage> locate(std::string_view name) = 0;

  /// Whether the module itself names such a dependency. Fetches nothing.
  virtual bool declares(std::string_view /*name*/) { return false; }
};

}  // namespace crosscheck::kcl
