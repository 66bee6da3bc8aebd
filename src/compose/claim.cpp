#include <string>

#include "base/digest.h"
#include "compose/objects/metadata.h"
#include "compose/render.h"
#include "doc/object.h"

namespace crosscheck::compose {
namespace {

/// Kubernetes would pick the suffix at random. Ours depends on the claim alone, so that renders can be compared.
std::string generated_name(const std::string& claim_namespace, const std::string& claim_name) {
  constexpr std::string_view kAlphabet = "bcdfghjklmnpqrstvwxz2456789";
  constexpr std::size_t kSuffixLength = 5;
  constexpr std::size_t kMaxPrefixLength = 63 - kSuffixLength;
  std::string name = (claim_name + "-").substr(0, kMaxPrefixLength);
  std::uint64_t hash = stable_hash(claim_namespace + "/" + claim_name);
  for (std::size_t i = 0; i < kSuffixLength; ++i, hash /= kAlphabet.size()) name += kAlphabet[hash % kAlphabet.size()];
  return name;
}

/// Labels and annotations under `kubernetes.io` and `k8s.io` stay on the claim.
void drop_reserved_keys(doc::Value& metadata, std::string_view map_name) {
  for (const std::string& key : metadata[map_name].keys()) {
    const std::string_view prefix = std::string_view(key).substr(0, key.find('/'));
    if (prefix.ends_with("kubernetes.io") || prefix.ends_with("k8s.io")) metadata.edit(map_name).erase(key);
  }
}

}  // namespace

doc::Value xr_from_claim(const doc::Value& claim, const doc::Value& xrd) {
  const doc::Value& definition = xrd["spec"];
  const std::string& claim_kind = definition["claimNames"]["kind"].str();
  if (claim_kind.empty() || !doc::is_kind(claim, definition["group"].str(), claim_kind)) return claim;
  const std::string& name = doc::name_of(claim);
  const std::string claim_namespace = doc::namespace_of(claim).empty() ? "default" : doc::namespace_of(claim);

  doc::Value xr = claim;
  xr.erase("status");
  xr.set("kind", definition["names"]["kind"]);
  doc::Value& metadata = xr.edit("metadata");
  for (const std::string& key : metadata.keys()) {
    if (key != "labels" && key != "annotations") metadata.erase(key);
  }
  drop_reserved_keys(metadata, "labels");
  drop_reserved_keys(metadata, "annotations");
  const std::string& bound_to = claim["spec"]["resourceRef"]["name"].str();
  set_metadata(xr, "name", bound_to.empty() ? generated_name(claim_namespace, name) : bound_to);
  add_to_metadata(xr, "labels", kClaimNameLabel, name);
  add_to_metadata(xr, "labels", kClaimNamespaceLabel, claim_namespace);

  doc::Value& spec = xr.edit("spec");
  for (const char* claim_only : {"resourceRef", "compositeDeletePolicy", "writeConnectionSecretToRef"}) {
    spec.erase(claim_only);
  }
  spec.set("claimRef", doc::Value::map({{"apiVersion", doc::api_version_of(claim)},
                                        {"kind", claim_kind},
                                        {"name", name},
                                        {"namespace", claim_namespace}}));
  return xr;
}

}  // namespace crosscheck::compose
