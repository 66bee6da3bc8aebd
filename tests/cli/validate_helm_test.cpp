#include "cli/flux_repository.h"
#include "support/check.h"
#include "support/registry.h"
#include "support/scripted_server.h"

namespace crosscheck::test {
namespace {

constexpr const char* kServiceTemplate =
    "apiVersion: v1\nkind: Service\nmetadata:\n  name: {{ .Release.Name }}\nspec:\n  type: {{ .Values.type }}\n  "
    "ports:\n"
    "    - port: {{ .Values.port }}\n      protocol: TCP\n";

std::map<std::string, std::string> web_chart(const std::string& version, const std::string& port = "80") {
  return {{"web/Chart.yaml", "apiVersion: v2\nname: web\nversion: " + version + '\n'},
          {"web/values.yaml", "type: ClusterIP\nport: " + port + '\n'},
          {"web/values.schema.json", R"({"properties": {"port": {"type": "integer"}}})"},
          {"web/templates/service.yaml", kServiceTemplate}};
}

struct HelmRepository : FluxRepository {
  HelmRepository() {
    for (const auto& [name, text] : web_chart("1.0.0")) write("charts/" + name, text);
    write("clusters/prod/apps.yaml", flux_kustomization("apps", "path: apps"));
  }

  doc::Value with(const std::string& objects) const {
    write("apps/web.yaml", objects);
    return report();
  }

  doc::Value online() const { return doc::parse_json(run({"validate", "--format", "json"}).out); }
};

}  // namespace

TEST_SUITE("cluster") {
  TEST_CASE_FIXTURE(HelmRepository, "helm: a fault is at the value, the template line or the patch that caused it") {
    CHECK(with(helm_release("web"))["ok"] == true);
    CHECK(places_of(with(helm_release("web", "values:\n    port: http")), "deliver/chart-values") ==
          "apps/web.yaml:10");
    CHECK(places_of(with(helm_release("web", "values:\n    port: 70000")), "schema/range") == "apps/web.yaml:10");
    CHECK(places_of(with(helm_release(
                        "web",
                        "postRenderers:\n    - kustomize:\n        patches:\n          - target: {kind: Service}\n"
                        "            patch: |\n              - {op: add, path: /spec/ports/0/port, value: http}")),
                    "schema/type") == "apps/web.yaml:14");
    const std::string line = edit("charts/web/templates/service.yaml", "protocol: TCP", "protocol: [TCP]");
    CHECK(places_of(with(helm_release("web")), "schema/type") == line);
    edit("charts/web/templates/service.yaml", "[TCP]", "{{ required \"give a protocol\" .Values.protocol }}");
    CHECK(places_of(report(), "deliver/chart") == line);
  }

  TEST_CASE_FIXTURE(HelmRepository, "helm: valuesFrom is merged in order, and no secret of it is shown") {
    const std::string release = helm_release(
        "web", "valuesFrom: [{kind: ConfigMap, name: web}, {kind: Secret, name: web, valuesKey: k, targetPath: type}]");
    const std::string values = config_map("web", "values.yaml: |\n    type: Wrong\n    port: 8080", "flux-system");
    const std::string secret =
        "---\napiVersion: v1\nkind: Secret\nmetadata: {name: web, namespace: flux-system}\nstringData: {k: NodePort}\n";
    CHECK(with(values + release + secret)["ok"] == true);
    CHECK(places_of(with(replace_all(values, "8080", "http") + release + secret), "deliver/chart-values") ==
          "apps/web.yaml:8");
    const doc::Value result = with(values + release + replace_all(secret, "NodePort", "swordfish"));
    CHECK(not_passing(result) == "schema:fail");
    CHECK_FALSE(has_substring(doc::to_json(result), "swordfish"));
    CHECK(findings_with(with(values + release + replace_all(secret, "{k:", "{j:")), "deliver/chart-values")
              .at(0)["message"] == "the Secret web has no key `k`");
    CHECK(findings_with(with(values + release), "deliver/cluster-values").size() == 1);
    CHECK(report()["ok"] == true);
  }

  TEST_CASE_FIXTURE(Platform, "helm: a chart that holds an XRD and a Composition is validated through its output") {
    write("chart/Chart.yaml", "apiVersion: v2\nname: apis\nversion: 1.0.0\n");
    write("chart/values.yaml", "group: platform.example.org\n");
    for (const std::string name : {"definition.yaml", "composition.yaml"}) {
      write("chart/templates/" + name,
            replace_all(read("apis/database/" + name), "platform.example.org", "{{ .Values.group }}"));
      fs::remove(path() / "apis/database" / name);
    }
    CHECK(report()["ok"] == true);
    CHECK(report()["targets"].size() == 3);
    const std::string size = edit("examples/orders-db.yaml", "storageGB: 100", "storageGB: many");
    CHECK(places_of(report(), "schema/type") == size);
    const std::string mode = edit("chart/templates/composition.yaml", "mode: Pipeline", "mode: Pipelin");
    CHECK(places_of(report(), "schema/enum") == mode);
    write("chart/templates/notes.yaml", "{{ required \"give an owner\" .Values.owner }}\n");
    CHECK_CONTAINS(findings_with(report(), "discovery/template").at(0)["message"].str(), "give an owner");
    write("chart/ci/test-values.yaml", "owner: '# nobody'\n");
    CHECK(findings_with(report(), "discovery/template").empty());
  }

  TEST_CASE_FIXTURE(HelmRepository, "helm: local dependencies and values files") {
    write("charts/site/Chart.yaml",
          "apiVersion: v2\nname: site\nversion: 1.0.0\ndependencies: [{name: web, version: 1.x, repository: "
          "'file://../web'}]\n");
    write("charts/site/prod.yaml", "web: {port: 0}\n");
    CHECK(with(helm_release("site"))["ok"] == true);
    edit("apps/web.yaml", "chart: ./charts/site", "chart: ./charts/site, valuesFiles: [charts/site/prod.yaml]");
    CHECK(places_of(report(), "schema/range") == "charts/web/templates/service.yaml:8");
  }

  TEST_CASE_FIXTURE(HelmRepository, "helm: a chart reads nothing outside the checkout and calls no host") {
    const ScriptedServer server(
        [](const net::ServedRequest&) { return net::HttpResponse{.status = 200, .body = "{}"}; });
    const TemporaryFolder outside;
    const fs::path secret = outside.write("secret.json", R"({"required": ["canary"]})");
    const auto is_unchecked = [&] {
      const doc::Value result = with(helm_release("web"));
      CHECK_CONTAINS(not_passing(result), "delivery:unchecked");
      CHECK_FALSE(has_substring(doc::to_json(result), "canary"));
    };
    for (const std::string& schema :
         {R"({"$ref": ")" + server.url() + "/s\"}", R"({"$schema": ")" + server.url() + "/s\"}",
          R"({"$ref": "file://)" + secret.string() + "\"}"}) {
      write("charts/web/values.schema.json", schema);
      is_unchecked();
      write("charts/web/values.schema.json", "{}");
      write("charts/web/charts/inner.tgz",
            make_tar({{"inner/Chart.yaml", "apiVersion: v2\nname: inner\nversion: 1.0.0\n"},
                      {"inner/values.schema.json", schema}},
                     true));
      is_unchecked();
      fs::remove(path() / "charts/web/charts/inner.tgz");
    }
    fs::create_symlink(secret, path() / "charts/web/templates/link.yaml");
    is_unchecked();
    CHECK(server.requests().empty());
  }

  TEST_CASE_FIXTURE(HelmRepository, "helm: a chart of an HTTP repository is fetched once, by its range") {
    const ScriptedServer server([](const net::ServedRequest& request) {
      if (request.path == "/charts/index.yaml")
        return net::HttpResponse{.status = 200,
                                 .body =
                                     "entries: {web: [{version: 2.0.0, urls: [bad.tgz]}, {version: 1.10.0, urls: "
                                     "[good.tgz]}, {version: 1.9.0, urls: [bad.tgz]}]}"};
      return net::HttpResponse{
          .status = 200, .body = make_tar(web_chart("1.0.0", request.path == "/charts/good.tgz" ? "80" : "0"), true)};
    });
    const auto release = [&](const char* version) {
      return helm_release(
                 "web", "",
                 fmt::format(
                     "chart: {{spec: {{chart: web, version: {}, sourceRef: {{kind: HelmRepository, name: r}}}}}}",
                     version)) +
             flux_source("HelmRepository", "r", fmt::format("url: '{}/charts'", server.url()));
    };
    CHECK(not_passing(with(release("1.x"))) == "delivery:unchecked");
    CHECK(server.requests().empty());
    CHECK(online()["ok"] == true);
    CHECK(online()["ok"] == true);
    CHECK(report()["ok"] == true);
    CHECK(server.requests().size() == 2);
    write("apps/web.yaml", release("2.x"));
    CHECK(places_of(online(), "schema/range") == "apps/web.yaml:8");
    write("apps/web.yaml", release("3.x"));
    CHECK_CONTAINS(findings_with(online(), "deliver/chart").at(0)["message"].str(), "no version that fits `3.x`");
  }

  TEST_CASE_FIXTURE(HelmRepository, "helm: the lock holds a chart of a registry to its digest") {
    Registry registry;
    const auto push = [&](const char* version, const char* port) {
      registry.push(
          "charts/web", version,
          {{make_tar(web_chart(version, port), true), "application/vnd.cncf.helm.chart.content.v1.tar+gzip"}});
    };
    push("1.0.0", "80");
    write("apps/web.yaml",
          helm_release("web", "", "chartRef: {kind: OCIRepository, name: web}") +
              flux_source("OCIRepository", "web",
                          fmt::format("url: 'oci://{}/charts/web', ref: {{semver: 1.x}}", registry.host())));
    CHECK(online()["ok"] == true);
    REQUIRE(run({"schema", "lock"}).status == 0);
    CHECK_CONTAINS(read("crosscheck.lock"), "version: 1.0.0");
    push("1.1.0", "0");
    REQUIRE(run({"schema", "lock"}).status == 0);
    CHECK(report()["ok"] == true);
    REQUIRE(run({"schema", "lock", "--update"}).status == 0);
    CHECK(not_passing(report()) == "schema:fail");
    const std::string lock = read("crosscheck.lock");
    write("crosscheck.lock", lock.substr(0, lock.find("sha256:")) + "sha256:" + std::string(64, 'a') + '\n');
    CHECK_CONTAINS(findings_with(online(), "deliver/unchecked-chart").at(0)["message"].str(), "not the digest");
  }

  TEST_CASE_FIXTURE(HelmRepository, "helm: a password from the cluster does not excuse the release's own values") {
    const std::string from = "valuesFrom: [{kind: Secret, name: web, valuesKey: k, targetPath: type}]";
    CHECK(with(helm_release("web", from))["ok"] == true);
    CHECK(not_passing(with(helm_release("web", replace_all(from, "type", "password") + "\n  values: {port: 70000}"))) ==
          "schema:fail");
  }

  TEST_CASE_FIXTURE(HelmRepository, "helm: what helm-controller refuses is an error, and Kubernetes' kinds are known") {
    const auto with_template = [&](const std::string& text) {
      write("charts/web/templates/more.yaml", text);
      return not_passing(with(helm_release("web")));
    };
    CHECK(with_template(config_map("a", "a: b\n  a: c")) == "delivery:fail");
    CHECK(with_template(config_map("a") + config_map("a")) == "delivery:fail");
    CHECK(with_template("{{ fail \"values don't meet the specifications of the schema\" }}") == "delivery:fail");
    CHECK(with_template(
              config_map(
                  "a",
                  "a: {{ if .Capabilities.APIVersions.Has \"policy/v1/PodDisruptionBudget\" }}b{{ else }}5{{ end }}"))
              .empty());
  }
}

}  // namespace crosscheck::test
