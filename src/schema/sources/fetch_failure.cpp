#include "schema/sources/fetch_failure.h"

#include "base/text.h"
#include "net/oci.h"

namespace crosscheck::schema {

FetchFailure FetchFailure::of(const Error& error) {
  using Network = net::NetworkError::Kind;
  const std::string what = error.what();
  if (const auto* network = dynamic_cast<const net::NetworkError*>(&error)) {
    if (network->kind() == Network::kOffline && what.starts_with("--offline"))
      return {Kind::kNotCached, "it is not cached, and we are offline", "run once without `--offline`"};
    if (network->kind() == Network::kOffline)
      return {Kind::kNotCached, "it is not cached, and " + what, "name a mirror for that host in CROSSCHECK_MIRRORS"};
    if (network->kind() != Network::kBroken && network->kind() != Network::kRefused)
      return {Kind::kUnreachable, "cannot reach " + what, "run again with a network, or set CROSSCHECK_MIRRORS"};
  }
  const auto* refusal = dynamic_cast<const net::RegistryRefusal*>(&error);
  return {refusal != nullptr && refusal->is_final() ? Kind::kRefused : Kind::kFault, what,
          error.fix.empty() ? "run again; what was fetched is kept" : error.fix};
}

net::HttpOptions schema_http_options(bool offline) {
  return {.offline = offline, .connect_timeout = std::chrono::seconds(8)};
}

}  // namespace crosscheck::schema
