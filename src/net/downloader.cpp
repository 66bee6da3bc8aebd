#include "net/downloader.h"

#include "net/url.h"

namespace crosscheck::net {

Downloader::Downloader(const HttpOptions& options, Mirrors mirrors, RetryPolicy retries)
    : http_(options), mirrors_(options.offline ? Mirrors() : std::move(mirrors)), retrier_(retries) {}

HttpResponse Downloader::get(HttpRequest request) const {
  std::optional<Url> url = Url::parse(request.url);
  if (!url) return http_.send(request);
  if (const std::optional<Mirrors::Place> place = mirrors_.place_of(url->authority() + url->path)) {
    Url mirror = Url::parse("https://" + place->address).value_or(Url());
    mirror.scheme = !place->scheme.empty() ? place->scheme : mirror.is_loopback() ? "http" : "https";
    mirror.query = url->query;
    // Credentials are for the host that was named.
    request.authorization.clear();
    request.url = mirror.text();
    url = mirror;
  }
  return retrier_.send(url->authority(), [&] { return http_.send(request); });
}

}  // namespace crosscheck::net
