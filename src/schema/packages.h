#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "doc/value.h"
#include "packages/lock.h"

/// Which Crossplane packages are wanted.
namespace crosscheck::schema {

/// The section of the lock that holds them.
inline constexpr std::string_view kSchemaLockSection = "schemas";

/// How a package was asked for. Of two requests for one package, the earlier in this order wins.
enum class Standing : std::uint8_t {
  kByHand,  ///< On the command line or in crosscheck.yaml.
  kPinned,
  kRange,
  kInherited,  ///< A dependency of another package.
  kGuessed,
};

/// A Crossplane package in an OCI registry.
struct PackageRequest {
  std::string image;
  /// A tag, a digest, `TAG@DIGEST`, or a range such as `>=v1.2.0`.
  std::string version = {};
  Standing standing = Standing::kPinned;
  /// From a list of dependencies, where `v1` is a range and `1.0.0` fits the tag `v1.0.0`.
  bool is_constraint = false;
  bool is_function = false;
  Origin origin = {};

  /// Reads `[oci://]IMAGE[:VERSION][@DIGEST]`, and leaves it to the download to find fault with it.
  static PackageRequest parse(std::string_view text, Standing standing, Origin origin = {});

  std::string text() const;
  bool is_range() const;
  /// Whether a release with this tag would do.
  bool admits(std::string_view tag) const;
  /// The last part of the image: `provider-helm`.
  std::string_view name() const;
  /// The last two, which copies in other registries keep: `crossplane-contrib/provider-helm`.
  std::string_view identity() const;
};

/// An ImageConfig's `rewriteImage`.
struct ImageRewrite {
  std::string prefix;
  std::string replacement;
};

struct PackagePlan {
  std::vector<PackageRequest> requests;
  std::vector<ImageRewrite> rewrites;
  /// By the text of a request.
  packages::Releases locked;
  /// For an image that names none.
  std::string default_registry = "xpkg.crossplane.io";

  /// Takes what a Provider, Function or Configuration installs, what a `crossplane.yaml` or a project depends on, or
  /// what an ImageConfig rewrites. Other objects add nothing.
  void add(const doc::Value& object);

  /// Where Crossplane pulls the image from.
  std::string rewritten(std::string_view image) const;
};

/// Whether a schema location names a package.
inline bool is_package_location(std::string_view location) { return location.starts_with("oci://"); }

/// Throws `Error` unless the request has the form of a reference.
void require_well_formed(const PackageRequest& request);

}  // namespace crosscheck::schema
