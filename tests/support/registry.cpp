#include "support/registry.h"

#include <fmt/core.h>

#include <csignal>

#include "base/digest.h"
#include "doc/json.h"
#include "net/socket.h"
#include "net/url.h"
#include "support/cluster.h"

namespace crosscheck::test {
namespace {

/// Registry::kPassword, by bcrypt at its lowest cost.
constexpr const char* kPasswordHash = "$2b$04$Z8Z5CriXSk3qkBbN.gvLzeMSVgFd22Tq.MRLUku1.yI90709y1LDK";

doc::Value annotated(doc::Value value, const net::OciAnnotations& annotations) {
  for (const auto& [key, text] : annotations) value.edit("annotations").set(key, text);
  return value;
}

doc::Value descriptor_of(const std::string& media_type, const std::string& bytes) {
  return doc::Value::map(
      {{"mediaType", media_type}, {"digest", "sha256:" + hex_digest(Digest::kSha256, bytes)}, {"size", bytes.size()}});
}

}  // namespace

Registry::Registry(bool with_password) : host_(fmt::format("127.0.0.1:{}", net::free_loopback_port())) {
  std::string config = fmt::format(
      "version: 0.1\nlog: {{level: error}}\nhttp: {{addr: '{}'}}\nstorage: {{filesystem: {{rootdirectory: '{}'}}}}\n",
      host_, (folder_.path() / "data").string());
  if (with_password) {
    const fs::path passwords = folder_.write("htpasswd", fmt::format("{}:{}\n", kUser, kPasswordHash));
    config += fmt::format("auth: {{htpasswd: {{realm: test, path: '{}'}}}}\n", passwords.string());
  }
  const fs::path log = folder_.path() / "log";
  process_ = std::make_unique<BackgroundProcess>(
      Invocation{.arguments = {"docker-registry", "serve", folder_.write("config.yml", config).string()}}, log);
  wait_until("docker-registry", [&] {
    if (process_->exit_status()) throw Error("docker-registry ended: " + read_file(log));
    try {
      return http_.get("http://" + host_ + "/v2/").status != 0;
    } catch (const net::NetworkError&) {
      return false;
    }
  });
}

void Registry::stop() { process_->stop(SIGKILL); }

net::HttpResponse Registry::send(const char* method, std::string url, std::string type, std::string body) const {
  net::HttpResponse response = http_.send({.method = method,
                                           .url = std::move(url),
                                           .headers = {{"Content-Type", std::move(type)}},
                                           .authorization = net::basic_authorization(kUser, kPassword),
                                           .body = std::move(body)});
  if (!response.ok()) throw Error(fmt::format("the registry answered {}: {}", response.status, response.body));
  return response;
}

doc::Value Registry::push_blob(std::string_view repository, const Layer& layer) {
  const doc::Value descriptor = descriptor_of(layer.media_type, layer.bytes);
  const std::string uploads = fmt::format("http://{}/v2/{}/blobs/uploads/", host_, repository);
  std::string upload(send("POST", uploads, "application/octet-stream", "").header("location"));
  net::add_query(upload, "digest", descriptor["digest"].str());
  send("PUT", upload, "application/octet-stream", layer.bytes);
  return annotated(descriptor, layer.annotations);
}

doc::Value Registry::push_manifest(std::string_view repository, std::string_view tag, const doc::Value& manifest) {
  const std::string bytes = doc::to_json(manifest);
  const std::string& type = manifest["mediaType"].str();
  send("PUT", fmt::format("http://{}/v2/{}/manifests/{}", host_, repository, tag), type, bytes);
  return descriptor_of(type, bytes);
}

doc::Value Registry::push(std::string_view repository, std::string_view tag, const std::vector<Layer>& layers,
                          const net::OciAnnotations& annotations, const std::string& config) {
  doc::Value manifest =
      doc::Value::map({{"schemaVersion", 2},
                       {"mediaType", "application/vnd.oci.image.manifest.v1+json"},
                       {"config", push_blob(repository, {config, "application/vnd.oci.image.config.v1+json"})},
                       {"layers", doc::Value::list()}});
  for (const Layer& layer : layers) manifest.edit("layers").push_back(push_blob(repository, layer));
  return push_manifest(repository, tag, annotated(manifest, annotations));
}

doc::Value Registry::push_index(std::string_view repository, std::string_view tag, const doc::List& manifests) {
  return push_manifest(repository, tag,
                       doc::Value::map({{"schemaVersion", 2},
                                        {"mediaType", "application/vnd.oci.image.index.v1+json"},
                                        {"manifests", doc::Value::list(manifests)}}));
}

fs::path Registry::blob_file(std::string_view digest) const {
  const std::string_view hex = digest.substr(digest.find(':') + 1);
  return folder_.path() / "data/docker/registry/v2/blobs/sha256" / hex.substr(0, 2) / hex / "data";
}

std::string make_tar(const std::map<std::string, std::string>& files, bool gzip) {
  const TemporaryFolder folder;
  Invocation invocation{.arguments = {"tar", gzip ? "-czf" : "-cf", "-", "--"}, .directory = folder.path()};
  for (const auto& [name, content] : files) {
    folder.write(name, content);
    invocation.arguments.push_back(name);
  }
  ProcessResult result = run_process(invocation);
  if (result.status != 0) throw Error("tar failed: " + result.err);
  return std::move(result.out);
}

}  // namespace crosscheck::test
