#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "net/http.h"
#include "net/mirrors.h"
#include "net/retrier.h"

namespace crosscheck::net {

inline constexpr std::uint64_t kMaxBlobBytes = std::uint64_t{1} << 30;
inline constexpr int kMaxIndexDepth = 4;

/// This machine's, as images name it.
#ifdef __aarch64__
inline constexpr const char* kOciArchitecture = "arm64";
#else
inline constexpr const char* kOciArchitecture = "amd64";
#endif

/// Whether the text is `sha256:` or `sha512:` and as many digits as that takes.
bool is_oci_digest(std::string_view text);

/// A registry answered, with a status other than success.
class RegistryRefusal : public Error {
 public:
  RegistryRefusal(int status, const std::string& message, std::string how_to_fix)
      : Error(message, {}, std::move(how_to_fix)), status_(status) {}

  int status() const { return status_; }
  /// Whether it lacks the thing or keeps it from us, as opposed to failing.
  bool is_final() const {
    return status_ == 401 || status_ == 402 || status_ == 403 || status_ == 404 || status_ == 410;
  }

 private:
  int status_;
};

struct OciReference {
  /// `host` or `host:port`.
  std::string registry;
  std::string repository;
  /// Either or both may be empty. A digest wins over a tag.
  std::string tag;
  std::string digest;

  /// Reads `[oci://][HOST/]REPOSITORY[:TAG|?tag=TAG][@DIGEST]`. The first part is a host if it has a dot or a
  /// colon, is `localhost`, or follows `oci://`. Throws Error for anything else.
  static OciReference parse(std::string_view text, std::string_view default_registry = "docker.io");

  /// `HOST/REPOSITORY[:TAG][@DIGEST]`.
  std::string text() const;
};

using OciAnnotations = std::map<std::string, std::string, std::less<>>;

struct OciDescriptor {
  std::string digest;
  std::uint64_t size = 0;
  OciAnnotations annotations;
};

struct OciManifest {
  /// Of the manifest itself, computed from its bytes.
  std::string digest;
  OciDescriptor config;
  std::vector<OciDescriptor> layers;
  OciAnnotations annotations;
  /// Of what the reference names, which may be an index.
  std::string outer_digest = {};
};

struct RegistryCredential {
  std::string user;
  std::string password;
  /// An OAuth refresh token, which Azure and Docker Hub store in place of a password.
  std::string identity_token;
  /// A bearer token for the registry itself, which needs no token service.
  std::string registry_token;
};

struct OciOptions {
  HttpOptions http;
  /// Files in the format of Docker's config.json; the first that knows a registry wins. See docker_config_files().
  std::vector<std::filesystem::path> credential_files;
  /// By registry. These win over the files.
  std::map<std::string, RegistryCredential, std::less<>> credentials;
  /// Speak plain HTTP to every registry. Without it, only loopback registries that do not speak TLS get that.
  bool plain_http = false;
  Mirrors mirrors = Mirrors::from_environment();
  RetryPolicy retries;
};

/// Where Docker and Podman keep credentials, by DOCKER_CONFIG, REGISTRY_AUTH_FILE, XDG_RUNTIME_DIR and HOME.
/// `environment` reads those variables; by default, from this process.
std::vector<std::filesystem::path> docker_config_files(const std::function<std::string(const char*)>& environment = {});

/// What `files` hold for `registry`, asking the credential helper that they name if need be.
/// `complaint` receives what a helper that failed had to say.
std::optional<RegistryCredential> find_registry_credential(const std::vector<std::filesystem::path>& files,
                                                           std::string_view registry, std::string* complaint = nullptr);

/// Pulls from OCI registries, through the user's mirrors and with retries. Safe to share between threads.
/// Every call throws NetworkError when the registry does not answer, RegistryRefusal when it refuses, and Error when it
/// lies.
class OciClient {
 public:
  explicit OciClient(OciOptions options);

  /// The manifest of a tag (`latest` if none) or digest. Of an index, that for Linux on `architecture`, or else the
  /// first.
  OciManifest manifest(const OciReference& reference, std::string_view architecture = "amd64");
  /// The bytes of a layer, after checking their size and digest.
  std::string blob(const OciReference& reference, const OciDescriptor& descriptor);
  /// Every tag of the repository.
  std::vector<std::string> tags(const OciReference& reference);

 private:
  OciReference mirrored(OciReference reference);
  HttpResponse get(const OciReference& named, const std::string& path, HttpRequest request);
  HttpResponse send_to_registry(const std::string& registry, const std::string& path, HttpRequest& request);
  std::string answer_challenge(const OciReference& reference, const HttpResponse& refusal,
                               std::optional<RegistryCredential> credential);

  OciOptions options_;
  HttpClient http_;
  Retrier retrier_;
  std::mutex mutex_;
  /// By registry.
  std::map<std::string, std::string> schemes_;
  /// By registry and repository.
  std::map<std::string, std::string> authorizations_;
};

}  // namespace crosscheck::net
