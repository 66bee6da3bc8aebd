#pragma once

#include "base/error.h"
#include "doc/value.h"

namespace crosscheck::doc {

/// Throws `Error` for a document that SOPS has encrypted, whose values would be misread.
inline void expect_decrypted(const Value& document) {
  if (!document["sops"].has("mac")) return;
  throw Error("this document is encrypted with SOPS, so it cannot be checked", document["sops"].slot(),
              "decrypt it first: `sops decrypt FILE`");
}

}  // namespace crosscheck::doc
