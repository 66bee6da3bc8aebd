#pragma once

#include <fmt/core.h>

#include <cstdlib>
#include <functional>
#include <map>
#include <mutex>
#include <string>

#include "base/text.h"
#include "support/registry.h"
#include "support/scripted_server.h"

namespace crosscheck::test {

/// While it lives, it is the mirror of every host: a real registry and plain files, behind a server that can spoil
/// their answers.
class PackageHost {
 public:
  using Spoiler = std::function<void(const std::string& path, net::HttpResponse& response)>;

  PackageHost() { setenv("CROSSCHECK_MIRRORS", ("*=" + front_.url()).c_str(), 1); }
  ~PackageHost() { setenv("CROSSCHECK_MIRRORS", "*=off", 1); }
  PackageHost(const PackageHost&) = delete;
  PackageHost& operator=(const PackageHost&) = delete;

  /// `image` has its host. `depends_on` is the YAML of a list.
  void publish(std::string_view image, std::string_view tag, const std::string& definitions,
               std::string_view depends_on = "[]") {
    const std::string package =
        fmt::format("apiVersion: meta.pkg.crossplane.io/v1\nkind: Provider\nspec: {{dependsOn: {}}}\n---\n{}",
                    depends_on, definitions);
    registry_.push(image, tag, {{.bytes = make_tar({{"package.yaml", package}}, true)}});
  }

  /// `address` is `HOST/PATH`, and may have `*` in it.
  void serve(const std::string& address, std::string body) {
    const std::lock_guard lock(mutex_);
    files_["/" + address] = std::move(body);
  }

  void spoil(Spoiler spoiler) {
    const std::lock_guard lock(mutex_);
    spoiler_ = std::move(spoiler);
  }

  std::size_t requests() const { return front_.requests().size(); }

 private:
  net::HttpResponse answer(const net::ServedRequest& request) {
    const std::lock_guard lock(mutex_);
    net::HttpResponse response{.status = 404};
    if (request.path.starts_with("/v2/")) {
      response = http_.send({.url = "http://" + registry_.host() + request.path,
                             .headers = {{"Accept", std::string(request.header("accept"))}}});
      std::erase_if(response.headers, [](const net::Header& header) { return header.name != "docker-content-digest"; });
    }
    for (const auto& [path, body] : files_) {
      if (matches_wildcard(path, request.path)) response = {.status = 200, .body = body};
    }
    if (spoiler_) spoiler_(request.path, response);
    return response;
  }

  Registry registry_;
  net::HttpClient http_;
  std::mutex mutex_;
  std::map<std::string, std::string> files_;
  Spoiler spoiler_;
  ScriptedServer front_{[this](const net::ServedRequest& request) { return answer(request); }};
};

}  // namespace crosscheck::test
