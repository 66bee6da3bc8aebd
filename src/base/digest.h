#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace crosscheck {

enum class Digest { kMd5, kSha1, kSha224, kSha256, kSha384, kSha512 };

/// The digest's raw bytes.
std::string digest(Digest algorithm, std::string_view data);

/// The digest in lower-case hexadecimal.
std::string hex_digest(Digest algorithm, std::string_view data);

/// `sha256:` and its hexadecimal digest, as a registry names content.
std::string content_digest(std::string_view data);

/// FNV-1a: the same on every machine and in every release, for sharding and seeds.
std::uint64_t stable_hash(std::string_view data);

}  // namespace crosscheck
