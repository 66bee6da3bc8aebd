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

namespace crosscheck::net {

inline constexpr std::uint64_t kMaxBlobBytes = std::uint64_t{1} << 30;
inline constexpr int kMaxIndexDepth = 4;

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
};

struct RegistryCredential {
  std::string user;
  std::string password;
  /// An OAuth refresh token, which Azure and Docker Hub store in place of a password.
  std::string identity_token;
};

struct OciOptions {
  HttpOptions http;
  /// Files in the format of Docker's config.json; the first that knows a registry wins. See docker_config_files().
  std::vector<std::filesystem::path> credential_files;
  /// By registry. These win over the files.
  std::map<std::string, RegistryCredential, std::less<>> credentials;
  /// Speak plain HTTP to every registry. Without it, only loopback registries that do not speak TLS get that.
  bool plain_http = false;
};

/// Where Docker and Podman keep credentials, by DOCKER_CONFIG, REGISTRY_AUTH_FILE, XDG_RUNTIME_DIR and HOME.
/// `environment` reads those variables; by default, from this process.
std::vector<std::filesystem::path> docker_config_files(const std::function<std::string(const char*)>& environment = {});

/// What `files` hold for `registry`, asking the credential helper that they name if need be.
std::optional<RegistryCredential> find_registry_credential(const std::vector<std::filesystem::path>& files,
                                                           std::string_view registry);

/// Pulls from OCI registries. Safe to share between threads.
/// Every call throws NetworkError when the registry does not answer, and Error when it refuses or lies.
class OciClient {
 public:
  explicit OciClient(OciOptions options);

  /// The manifest of a tag (`latest` if none) or digest. Of an index, that for linux/amd64, or else the first.
  OciManifest manifest(const OciReference& reference);
  /// The bytes of a layer, after checking their size and digest.
  std::string blob(const OciReference& reference, const OciDescriptor& descriptor);
  /// Every tag of the repository.
  std::vector<std::string> tags(const OciReference& reference);

 private:
  HttpResponse get(const OciReference& reference, const std::string& path, HttpRequest request);
  HttpResponse send_to_registry(const std::string& registry, const std::string& path, HttpRequest& request);
  std::string answer_challenge(const OciReference& reference, const HttpResponse& refusal);

  OciOptions options_;
  HttpClient http_;
  std::mutex mutex_;
  /// By registry.
  std::map<std::string, std::string> schemes_;
  /// By registry and repository.
  std::map<std::string, std::string> authorizations_;
};

}  // namespace crosscheck::net
