#include "base/digest.h"

// The direct functions are deprecated for EVP, whose start-up costs more than a whole render.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/md5.h>
#include <openssl/sha.h>

#include "base/encoding.h"

namespace crosscheck {
namespace {

template <typename Context>
std::string run_digest(int (*start)(Context*), int (*update)(Context*, const void*, std::size_t),
                       int (*finish)(unsigned char*, Context*), std::size_t length, std::string_view data) {
  Context context;
  std::string result(length, '\0');
  start(&context);
  update(&context, data.data(), data.size());
  finish(reinterpret_cast<unsigned char*>(result.data()), &context);
  return result;
}

}  // namespace

std::string digest(Digest algorithm, std::string_view data) {
  switch (algorithm) {
    case Digest::kMd5:
      return run_digest(MD5_Init, MD5_Update, MD5_Final, MD5_DIGEST_LENGTH, data);
    case Digest::kSha1:
      return run_digest(SHA1_Init, SHA1_Update, SHA1_Final, SHA_DIGEST_LENGTH, data);
    case Digest::kSha224:
      return run_digest(SHA224_Init, SHA224_Update, SHA224_Final, SHA224_DIGEST_LENGTH, data);
    case Digest::kSha256:
      return run_digest(SHA256_Init, SHA256_Update, SHA256_Final, SHA256_DIGEST_LENGTH, data);
    case Digest::kSha384:
      return run_digest(SHA384_Init, SHA384_Update, SHA384_Final, SHA384_DIGEST_LENGTH, data);
    case Digest::kSha512:
      break;
  }
  return run_digest(SHA512_Init, SHA512_Update, SHA512_Final, SHA512_DIGEST_LENGTH, data);
}

std::string hex_digest(Digest algorithm, std::string_view data) { return to_hex(digest(algorithm, data)); }

std::string content_digest(std::string_view data) { return "sha256:" + hex_digest(Digest::kSha256, data); }

std::uint64_t stable_hash(std::string_view data) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char c : data) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return hash;
}

}  // namespace crosscheck
