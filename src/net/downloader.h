#pragma once

#include <string>

#include "net/http.h"
#include "net/mirrors.h"
#include "net/retrier.h"

namespace crosscheck::net {

/// Gets files by URL, through the user's mirrors and with retries. Safe to share between threads.
class Downloader {
 public:
  explicit Downloader(const HttpOptions& options = {}, Mirrors mirrors = Mirrors::from_environment(),
                      RetryPolicy retries = {});

  /// Returns the answer whatever its status. Throws `NetworkError` when there is none.
  HttpResponse get(HttpRequest request) const;

 private:
  HttpClient http_;
  Mirrors mirrors_;
  mutable Retrier retrier_;
};

}  // namespace crosscheck::net
