#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace crosscheck::kcl {

/// Where a KCL package comes from.
struct PackageSource {
  enum class Kind : std::uint8_t { kPath, kOci, kGit, kHttp };

  Kind kind = Kind::kPath;
  /// A path, `oci://HOST/REPOSITORY`, or a git or HTTP URL. The host of `oci:///REPOSITORY` is the default
  /// registry, and `oci:NAME` is a package of the default repository there (`k8s = "1.31"`).
  std::string location;
  /// At most one of these four is set. With none, the newest is meant.
  std::string tag;
  std::string branch;
  std::string commit;
  std::string digest;
  /// A folder or file inside what is fetched: the part after `//` in a git source.
  std::string subpath;
  /// The name and version that the wanted kcl.mod must have, for a source that holds several packages.
  std::string package;
  std::string version;

  /// The tag, branch, commit or digest.
  const std::string& reference() const;
  /// For messages, and the key in `sources`: `oci://ghcr.io/kcl-lang/k8s:1.31`, `https://host/repo.git?ref=v1`.
  /// Never holds a password.
  std::string text() const;

  /// `text()` without the version or the subpath.
  std::string address() const;
  /// The last part of the address, without `.git`.
  std::string short_name() const;

  bool operator==(const PackageSource&) const = default;
};

/// Reads function-kcl's `spec.source`. Returns nothing when that is inline code. Throws Error for a malformed URL.
std::optional<PackageSource> parse_function_source(std::string_view source);

/// Reads an argument of `kcl run`: `oci://`, `git://` or `ssh://`, with `?tag=`, `?branch=`, `?commit=` or `?mod=`.
/// Returns nothing for a local path.
std::optional<PackageSource> parse_package_url(std::string_view argument);

/// Orders versions as SemVer does, allowing a `v` and any number of parts. Text that is no version comes first.
bool version_less(std::string_view a, std::string_view b);

}  // namespace crosscheck::kcl
