#include "support/cluster.h"

#include <fmt/core.h>

#include <csignal>
#include <thread>

#include "base/error.h"
#include "base/text.h"
#include "doc/object.h"
#include "doc/yaml.h"
#include "net/socket.h"

namespace crosscheck::test {
namespace {

constexpr std::chrono::minutes kServerPatience(5);
/// Another process may take a port between our choosing it and the server's binding it.
constexpr int kLaunchAttempts = 3;

std::string log_tail(const fs::path& log) {
  const std::string text = read_file(log);
  return text.substr(text.size() - std::min<std::size_t>(text.size(), 2000));
}

void make_certificate(const fs::path& certificate, const fs::path& key) {
  const ProcessResult result =
      run_process({.arguments = {"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                                 "-nodes", "-days", "2", "-subj", "/O=system:masters/CN=certified", "-addext",
                                 "subjectAltName=IP:127.0.0.1,DNS:api.test", "-keyout", key.string(), "-out",
                                 certificate.string()}});
  if (result.status != 0) throw Error("openssl failed: " + result.err);
}

}  // namespace

void wait_until(std::string_view what, const std::function<bool()>& ready) {
  const auto deadline = std::chrono::steady_clock::now() + kServerPatience;
  while (!ready()) {
    if (std::chrono::steady_clock::now() > deadline) throw Error(fmt::format("gave up waiting for {}", what));
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
}

fs::path find_kubernetes_tool(std::string_view name) {
  const fs::path assets = environment_variable("KUBEBUILDER_ASSETS");
  if (!assets.empty() && fs::exists(assets / name)) return assets / name;
  if (const auto found = find_program(name)) return *found;
  throw Error(
      fmt::format("{} is neither in KUBEBUILDER_ASSETS nor on PATH. Install conda-forge's kubernetes-server, "
                  "kubernetes-client, etcd and kustomize, or pass --test-suite-exclude=cluster",
                  name));
}

Cluster::Cluster(std::string name, std::vector<std::string> flags) : name_(std::move(name)), flags_(std::move(flags)) {
  make_certificate(certificate_file(), key_file());
  folder_.write("tokens.csv", fmt::format("{},admin,1,system:masters\n{},nobody,2\n", kAdminToken, kNobodyToken));
  const std::string etcd = find_kubernetes_tool("etcd");
  for (int attempt = 1;; ++attempt) {
    port_ = net::free_loopback_port();
    etcd_port_ = net::free_loopback_port();
    write_kubeconfig(kubeconfig(), {this});
    client_ = std::make_unique<net::kube::Client>(net::kube::Kubeconfig::load({.file = kubeconfig()}).connection(),
                                                  net::kube::ClientOptions{.timeout = kServerPatience});
    const std::string url = fmt::format("http://127.0.0.1:{}", etcd_port_);
    etcd_ = std::make_unique<BackgroundProcess>(
        Invocation{.arguments = {etcd, "--data-dir=" + (folder_.path() / fmt::format("etcd{}", attempt)).string(),
                                 "--listen-client-urls=" + url, "--advertise-client-urls=" + url,
                                 "--listen-peer-urls=http://127.0.0.1:0", "--unsafe-no-fsync", "--log-level=error"}},
        folder_.path() / "etcd.log");
    try {
      start();
      return;
    } catch (const Error& error) {
      if (attempt == kLaunchAttempts || !has_substring(error.what(), "address already in use")) throw;
    }
  }
}

Cluster::~Cluster() {
  stop();
  etcd_->stop(SIGKILL);
}

std::string Cluster::server() const { return fmt::format("https://127.0.0.1:{}", port_); }

void Cluster::stop() {
  if (api_server_) api_server_->stop(SIGKILL);
  api_server_.reset();
}

void Cluster::start() {
  stop();
  launch();
  await_ready();
}

void Cluster::launch() {
  const std::string certificate = certificate_file();
  const std::string key = key_file();
  Invocation invocation{.arguments = {
                            find_kubernetes_tool("kube-apiserver"),
                            fmt::format("--etcd-servers=http://127.0.0.1:{}", etcd_port_),
                            fmt::format("--secure-port={}", port_),
                            "--bind-address=127.0.0.1",
                            "--advertise-address=127.0.0.1",
                            "--endpoint-reconciler-type=none",
                            "--tls-cert-file=" + certificate,
                            "--tls-private-key-file=" + key,
                            "--client-ca-file=" + certificate,
                            "--service-account-issuer=https://api.test",
                            "--service-account-key-file=" + certificate,
                            "--service-account-signing-key-file=" + key,
                            "--token-auth-file=" + (folder_.path() / "tokens.csv").string(),
                            "--authorization-mode=RBAC",
                            "--service-cluster-ip-range=10.0.0.0/24",
                            "--disable-admission-plugins=ServiceAccount",
                            "--enable-priority-and-fairness=false",
                        }};
  invocation.arguments.insert(invocation.arguments.end(), flags_.begin(), flags_.end());
  api_server_ = std::make_unique<BackgroundProcess>(invocation, folder_.path() / "api.log");
}

void Cluster::await_ready() {
  wait_until("kube-apiserver", [this] {
    if (etcd_->exit_status()) throw Error("etcd ended: " + log_tail(folder_.path() / "etcd.log"));
    if (api_server_->exit_status()) {
      const std::string log = log_tail(folder_.path() / "api.log");
      // On a busy machine its start-up hooks run out of their own time.
      if (!has_substring(log, "PostStartHook") && !has_substring(log, "deadline exceeded")) {
        throw Error("kube-apiserver ended: " + log);
      }
      fs::remove(folder_.path() / "api.log");
      launch();
    }
    try {
      return client_->send({.url = "/readyz"}).ok() && client_->send({.url = "/api/v1/namespaces/default"}).ok();
    } catch (const net::NetworkError&) {
      return false;
    }
  });
}

net::kube::Resource Cluster::resource(std::string_view api_version, std::string_view kind) {
  wait_until(fmt::format("{} {} to be served", api_version, kind), [&] {
    if (discovery_.find(api_version, kind) == nullptr) discovery_ = client_->discover();
    return discovery_.find(api_version, kind) != nullptr;
  });
  return *discovery_.find(api_version, kind);
}

doc::Value Cluster::apply(const doc::Value& object) {
  doc::Value stored = client_->apply(resource(doc::api_version_of(object), doc::kind_of(object)), object,
                                     {.strict = true, .field_manager = "test", .force = true});
  if (doc::kind_of(object) != "CustomResourceDefinition") return stored;
  const doc::Value& spec = object["spec"];
  for (const doc::Value& version : spec["versions"].items()) {
    if (!version["served"].as_bool()) continue;
    const std::string path =
        resource(spec["group"].str() + "/" + version["name"].str(), spec["names"]["kind"].str()).path();
    wait_until(path, [&] { return client_->send({.url = path + "?limit=1"}).ok(); });
  }
  return stored;
}

void Cluster::apply_yaml(std::string_view text) {
  for (const doc::Value& object : doc::parse_yaml(text)) apply(object);
}

void write_kubeconfig(const fs::path& file, const std::vector<const Cluster*>& clusters) {
  using doc::Value;
  Value config = Value::map({{"apiVersion", "v1"}, {"kind", "Config"}, {"current-context", clusters.front()->name()}});
  const auto add = [&](const std::string& key, const std::string& name, const Value& fields) {
    config.edit(key + "s").push_back(Value::map({{"name", name}, {key, fields}}));
  };
  add("user", "admin", Value::map({{"token", Cluster::kAdminToken}}));
  add("user", "nobody", Value::map({{"token", Cluster::kNobodyToken}}));
  for (const Cluster* cluster : clusters) {
    const std::string& name = cluster->name();
    add("cluster", name,
        Value::map({{"server", cluster->server()}, {"certificate-authority", cluster->certificate_file().string()}}));
    add("context", name, Value::map({{"cluster", name}, {"user", "admin"}}));
    add("context", name + "-nobody", Value::map({{"cluster", name}, {"user", "nobody"}}));
  }
  write_file_atomically(file, doc::to_yaml(config));
}

}  // namespace crosscheck::test
