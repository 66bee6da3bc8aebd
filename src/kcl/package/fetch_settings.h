#pragma once

#include <string>

namespace crosscheck::kcl {

/// What a composition step adds to the way its packages are fetched.
struct FetchSettings {
  /// function-kcl's `credentials`. They go to the registry that `url` names and to no other.
  std::string credentials_url;
  std::string username;
  std::string password;
  /// The annotation `krm.kcl.dev/allow-insecure-source`. Only the credentials above are ever sent in the clear.
  bool allow_plain_http = false;
};

}  // namespace crosscheck::kcl
