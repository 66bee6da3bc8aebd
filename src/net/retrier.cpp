#include "net/retrier.h"

#include <algorithm>
#include <thread>

#include "base/text.h"

namespace crosscheck::net {
namespace {

/// The statuses that Crossplane's registry client tries again.
bool is_passing_fault(int status) {
  return status == 408 || status == 429 || status == 499 || status == 500 || (status >= 502 && status <= 504) ||
         status == 522;
}

/// libcurl says how long it tried, which would make two reports differ.
NetworkError without_duration(const NetworkError& error) {
  std::string message = error.what();
  if (const std::size_t start = message.find(" after "); start != std::string::npos)
    message.erase(start, message.find(':', start) - start);
  return {error.kind(), message};
}

}  // namespace

HttpResponse Retrier::send(const std::string& host, const std::function<HttpResponse()>& attempt) {
  std::chrono::milliseconds pause = policy_.first_pause;
  for (int number = 1;; ++number, pause *= 3) {
    if (const std::lock_guard lock(mutex_); unreachable_.contains(host)) throw NetworkError(unreachable_.at(host));
    const auto gives_up = [&] {
      if (number >= policy_.attempts) failing_.insert(host);
      return failing_.contains(host);
    };
    std::chrono::milliseconds wait = pause;
    try {
      HttpResponse response = attempt();
      const std::lock_guard lock(mutex_);
      if (response.ok()) failing_.erase(host);
      if (!is_passing_fault(response.status) || gives_up()) return response;
      if (const auto seconds = parse_int(response.header("retry-after")))
        wait = std::chrono::seconds(std::clamp<std::int64_t>(*seconds, 0, INT32_MAX));
    } catch (const NetworkError& error) {
      const std::lock_guard lock(mutex_);
      if (error.kind() == NetworkError::Kind::kUnreachable || error.kind() == NetworkError::Kind::kTimeout)
        throw NetworkError(unreachable_.try_emplace(host, without_duration(error)).first->second);
      if (error.kind() != NetworkError::Kind::kBroken || gives_up()) throw;
    }
    std::this_thread::sleep_for(std::min(wait, policy_.longest_pause));
  }
}

}  // namespace crosscheck::net
