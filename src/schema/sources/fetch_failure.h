#pragma once

#include <cstdint>
#include <string>

#include "base/error.h"
#include "net/http.h"

namespace crosscheck::schema {

/// Why a package or a schema could not be had.
struct FetchFailure {
  enum class Kind : std::uint8_t {
    kNotCached,  ///< And we may not ask for it.
    kUnreachable,
    kRefused,    ///< The registry lacks it, or keeps it from us.
    kFault,      ///< The server failed, or what it sent was unusable.
    kMalformed,  ///< What the repository wrote names no package.
  };

  Kind kind = Kind::kFault;
  std::string cause;
  std::string remedy;

  /// For what a download threw.
  static FetchFailure of(const Error& error);
};

/// Schemas are fetched unasked, so a network that drops packets must not hold a run up for long.
net::HttpOptions schema_http_options(bool offline);

}  // namespace crosscheck::schema
