#include "packages/release.h"

#include "doc/expect.h"
#include "net/oci.h"

namespace crosscheck::packages {

doc::Value with_release(doc::Value map, const Release& release) {
  if (!release.version.empty()) map.set("version", release.version);
  if (!release.git_tag.empty()) map.set("git_tag", release.git_tag);
  map.set("digest", release.digest);
  return map;
}

Release release_in(const doc::Value& map) {
  Release release{doc::optional_string(map, "version"), doc::required_string(map, "a package", "digest"),
                  doc::optional_string(map, "git_tag")};
  if (!net::is_oci_digest(release.digest))
    throw Error("`digest` must be `sha256:` and 64 hexadecimal digits", map["digest"].place());
  return release;
}

}  // namespace crosscheck::packages
