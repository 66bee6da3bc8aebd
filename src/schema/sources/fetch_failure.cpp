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
  // The package is named beside the cause, so only the host is news: it may be a mirror.
  constexpr std::string_view kSpeaker = ": the registry ";
  const std::size_t speaker = what.find(kSpeaker);
  const std::string cause = speaker == std::string::npos
                                ? what
                                : what.substr(0, what.find('/')) + " " + what.substr(speaker + kSpeaker.size());
  return {refusal != nullptr && refusal->is_final() ? Kind::kRefused : Kind::kFault, cause,
          error.fix.empty() ? "run again; what was fetched is kept" : error.fix};
}

net::HttpOptions schema_http_options(bool offline) {
  return {.offline = offline, .connect_timeout = std::chrono::seconds(8)};
}

}  // namespace crosscheck::schema
