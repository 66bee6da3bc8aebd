#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>

#include "net/http.h"

namespace crosscheck::net {

struct RetryPolicy {
  int attempts = 3;
  /// Each later one is three times as long. A `Retry-After` replaces it.
  std::chrono::milliseconds first_pause = std::chrono::milliseconds(500);
  std::chrono::milliseconds longest_pause = std::chrono::seconds(10);
};

/// Repeats a request that may succeed later, and remembers hosts where that is no use, so that a broken network costs
/// one wait for each host and not one for each request. Safe to share between threads.
class Retrier {
 public:
  explicit Retrier(RetryPolicy policy = {}) : policy_(policy) {}

  /// The first answer of `attempt` that is not a passing fault, or else its last. Throws `NetworkError`.
  HttpResponse send(const std::string& host, const std::function<HttpResponse()>& attempt);

 private:
  RetryPolicy policy_;
  std::mutex mutex_;
  std::map<std::string, NetworkError> unreachable_;
  /// Those that used up a request's attempts. They get one attempt until they answer well.
  std::set<std::string> failing_;
};

}  // namespace crosscheck::net
