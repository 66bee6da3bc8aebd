#pragma once

#include <string>
#include <string_view>

namespace crosscheck::kcl::stdlib {

/// The 32 bytes of the BLAKE3 hash, which neither OpenSSL nor a Debian 12 package offers.
std::string blake3(std::string_view data);

}  // namespace crosscheck::kcl::stdlib
