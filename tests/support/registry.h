#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "base/subprocess.h"
#include "doc/value.h"
#include "net/http.h"
#include "net/oci.h"

namespace crosscheck::test {

struct Layer {
  std::string bytes;
  std::string media_type = "application/vnd.oci.image.layer.v1.tar";
  net::OciAnnotations annotations;
};

/// A real `docker-registry` on loopback, speaking plain HTTP.
class Registry {
 public:
  static constexpr const char* kUser = "tester";
  static constexpr const char* kPassword = "open-sesame";

  /// Starts it and waits until it answers. With `with_password`, it demands kUser and kPassword.
  explicit Registry(bool with_password = false);

  /// `127.0.0.1:PORT`.
  const std::string& host() const { return host_; }
  void stop();

  /// Pushes an image and returns the descriptor of its manifest.
  doc::Value push(std::string_view repository, std::string_view tag, const std::vector<Layer>& layers,
                  const net::OciAnnotations& annotations = {}, const std::string& config = "{}");
  /// Pushes an index of descriptors from `push`, to which the caller may have added a `platform`.
  doc::Value push_index(std::string_view repository, std::string_view tag, const doc::List& manifests);
  /// Where the registry keeps a blob, so that a test can damage it.
  fs::path blob_file(std::string_view digest) const;

 private:
  net::HttpResponse send(const char* method, std::string url, std::string type, std::string body) const;
  doc::Value push_blob(std::string_view repository, const Layer& layer);
  doc::Value push_manifest(std::string_view repository, std::string_view tag, const doc::Value& manifest);

  TemporaryFolder folder_;
  std::string host_;
  std::unique_ptr<BackgroundProcess> process_;
  net::HttpClient http_;
};

/// A tar archive of these files (name to content), made by the real `tar`.
std::string make_tar(const std::map<std::string, std::string>& files, bool gzip = false);

}  // namespace crosscheck::test
