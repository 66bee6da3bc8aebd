#include "compose/functions/usages.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/digest.h"
#include "base/text.h"
#include "compose/protocol.h"
#include "doc/object.h"

namespace crosscheck::compose {
namespace {

std::string usage_name(const doc::Value& used, const doc::Value& user) {
  constexpr std::size_t kLongest = 63;
  std::string name = to_lower_ascii(
      fmt::format("{}-{}-{}-{}", doc::kind_of(user), doc::name_of(user), doc::kind_of(used), doc::name_of(used)));
  if (std::any_of(name.begin(), name.end(), [](unsigned char byte) { return byte > 0x7f; }))
    throw Unchecked("a Usage between objects whose names are not ASCII cannot be named here", user.place());
  const std::string suffix = hex_digest(Digest::kSha256, name).substr(0, 6) + "-dependency";
  const std::size_t room = kLongest - suffix.size() - 1;
  const bool is_cut = name.size() > room;
  if (is_cut) name.resize(room);
  return name + (is_cut && name.ends_with('-') ? "" : "-") + suffix;
}

doc::Value usage_party(const doc::Value& object) {
  return doc::Value::map({{"apiVersion", doc::api_version_of(object)},
                          {"kind", doc::kind_of(object)},
                          {"resourceRef", doc::Value::map({{"name", doc::name_of(object)}})}});
}

}  // namespace

const char* Usages::api_version() const {
  return is_legacy_ ? "apiextensions.crossplane.io/v1beta1" : "protection.crossplane.io/v1beta1";
}

bool Usages::is_usage(const doc::Value& object) const {
  const std::string& kind = doc::kind_of(object);
  return doc::api_version_of(object) == api_version() && (kind == "Usage" || (!is_legacy_ && kind == "ClusterUsage"));
}

doc::Value Usages::between(const doc::Value& used, const doc::Value& user) const {
  const bool is_namespaced = !is_legacy_ && !doc::namespace_of(used).empty();
  doc::Value metadata = doc::Value::map({{"name", usage_name(used, user)}});
  if (is_namespaced) metadata.set("namespace", doc::namespace_of(used));
  return doc::Value::map({{"apiVersion", api_version()},
                          {"kind", is_legacy_ || is_namespaced ? "Usage" : "ClusterUsage"},
                          {"metadata", metadata},
                          {"spec", doc::Value::map({{"by", usage_party(user)},
                                                    {"of", usage_party(used)},
                                                    {"reason", "dependency"},
                                                    {"replayDeletion", replays_deletion_}})}});
}

}  // namespace crosscheck::compose
