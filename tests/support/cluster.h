#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "base/subprocess.h"
#include "doc/value.h"
#include "net/kube/client.h"

namespace crosscheck::test {

/// Polls until `ready` holds. Throws `Error` naming `what` after five minutes, which only a fault takes.
void wait_until(std::string_view what, const std::function<bool()>& ready);

/// A program from the folder in KUBEBUILDER_ASSETS, or else from PATH. Throws `Error` saying how to get it.
fs::path find_kubernetes_tool(std::string_view name);

/// A real kube-apiserver and etcd on loopback, with RBAC and no controllers. Tests that use one belong in the
/// doctest suite "cluster". It takes seconds to start, so share one between the cases of a file where that is safe.
class Cluster {
 public:
  /// Bearer tokens. The second is of the user `nobody`, who has no rights until a test grants some.
  static constexpr const char* kAdminToken = "admin-token";
  static constexpr const char* kNobodyToken = "nobody-token";

  /// Starts it and waits until it is ready. `name` is its kubeconfig context; `flags` go to kube-apiserver.
  explicit Cluster(std::string name = "test", std::vector<std::string> flags = {});
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  ~Cluster();

  /// Kills the API server. Its data and address stay.
  void stop();
  /// Starts it again and waits until it is ready.
  void start();

  const std::string& name() const { return name_; }
  std::string server() const;
  /// Where its etcd serves cleartext gRPC.
  std::string etcd_address() const { return "127.0.0.1:" + std::to_string(etcd_port_); }
  /// The server's certificate (for 127.0.0.1 and api.test) and its key. It is its own authority, and also
  /// logs in as an administrator.
  fs::path certificate_file() const { return folder_.path() / "tls.crt"; }
  fs::path key_file() const { return folder_.path() / "tls.key"; }

  /// Holds the contexts NAME (an administrator; the current one) and NAME-nobody.
  fs::path kubeconfig() const { return folder_.path() / "kubeconfig"; }
  /// An administrator's client.
  const net::kube::Client& client() const { return *client_; }

  /// The kind as the server has it, waiting for it if its CRD is new.
  net::kube::Resource resource(std::string_view api_version, std::string_view kind);
  /// Applies an object, taking over its fields, and returns what was stored. For a CRD, waits until it is served.
  doc::Value apply(const doc::Value& object);
  /// The same for each document of a YAML text.
  void apply_yaml(std::string_view text);

 private:
  void launch();
  void await_ready();

  std::string name_;
  std::vector<std::string> flags_;
  TemporaryFolder folder_;
  std::uint16_t port_ = 0;
  std::uint16_t etcd_port_ = 0;
  std::unique_ptr<BackgroundProcess> etcd_;
  std::unique_ptr<BackgroundProcess> api_server_;
  std::unique_ptr<net::kube::Client> client_;
  net::kube::Discovery discovery_;
};

/// Writes one kubeconfig with the contexts of all the clusters. The first is the current one.
void write_kubeconfig(const fs::path& file, const std::vector<const Cluster*>& clusters);

}  // namespace crosscheck::test
