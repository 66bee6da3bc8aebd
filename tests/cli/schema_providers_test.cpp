#include "schema/fixtures.h"
#include "support/package_host.h"
#include "support/program.h"

namespace crosscheck::test {
namespace {

constexpr const char* kS3 = "xpkg.upbound.io/upbound/provider-aws-s3";
constexpr const char* kIam = "xpkg.upbound.io/upbound/provider-aws-iam";

/// A repository that uses providers. Release 1 of the bucket has the field `old`, and release 2 the field `new`.
struct ProviderRepository {
  ProviderRepository() {
    host.publish(kS3, "v1.0.0", crd("s3", "Bucket", "old"));
    host.publish(kS3, "v2.0.0", crd("s3", "Bucket", "new"));
  }

  static std::string crd(const std::string& service, const std::string& kind, const std::string& field) {
    return replace_all(crd_text(kind, "{type: object, properties: {" + field + ": {type: string}}}"), "example.org",
                       service + ".aws.upbound.io");
  }

  static std::string object(const std::string& field, const std::string& kind = "Bucket",
                            const std::string& api_version = "s3.aws.upbound.io/v1") {
    return fmt::format("---\napiVersion: {}\nkind: {}\nmetadata: {{name: a}}\nspec: {{{}: a}}\n", api_version, kind,
                       field);
  }

  static std::string provider(const std::string& image, const std::string& version) {
    return fmt::format(
        "---\napiVersion: pkg.crossplane.io/v1\nkind: Provider\nmetadata: {{name: {}}}\nspec:\n  package: {}:{}\n",
        image.substr(image.rfind('/') + 1), image, version);
  }

  void pin(const std::string& version) const { folder.write("providers.yaml", provider(kS3, version)); }

  void depend_on(const std::string& range) const {
    folder.write("crossplane.yaml", fmt::format("apiVersion: meta.pkg.crossplane.io/v1\nkind: Configuration\nspec:\n"
                                                "  dependsOn: [{{provider: {}, version: '{}'}}]\n",
                                                kS3, range));
  }

  ProcessResult run(const std::vector<std::string>& arguments, const std::string& input = {}) const {
    Invocation invocation{.arguments = {program_path()}, .directory = folder.path(), .input = input};
    invocation.arguments.insert(invocation.arguments.end(), arguments.begin(), arguments.end());
    invocation.environment = {{"CROSSCHECK_CACHE_DIR", cache.path()}};
    return run_process(invocation);
  }

  /// The status of each object, whether a mismatch was lowered to a warning, and the exit status.
  std::string check(const std::string& objects, const std::vector<std::string>& more = {}) const {
    std::vector<std::string> arguments = {"schema", "check", "-o", "json"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    arguments.emplace_back("-");
    const ProcessResult result = run(arguments, objects);
    said = result.err;
    std::vector<std::string> statuses;
    const doc::Value report = doc::try_parse_json(result.out).value_or(doc::Value());
    for (const doc::Value& row : report["resources"].items()) statuses.push_back(row["status"].str());
    return fmt::format("{}{}, exit {}", join(statuses, " "), has_substring(said, "(going by") ? " doubted" : "",
                       result.status);
  }

  void clear_cache() const { fs::remove_all(cache.path() / "schemas"); }

  PackageHost host;
  TemporaryFolder folder;
  TemporaryFolder cache;
  mutable std::string said;
};

TEST_CASE_FIXTURE(ProviderRepository, "providers: validate fetches the pinned release once, and only if it needs it") {
  pin("v1.0.0");
  folder.write("xrd.yaml", kDatabaseXrd);
  folder.write("xr.yaml", "apiVersion: example.org/v1\nkind: Database\nmetadata: {name: a}\nspec: {size: small}\n");
  const auto compose = [&](const std::string& base) {
    folder.write("composition.yaml",
                 "apiVersion: apiextensions.crossplane.io/v1\nkind: Composition\nmetadata: {name: small}\nspec:\n"
                 "  compositeTypeRef: {apiVersion: example.org/v1, kind: Database}\n  mode: Pipeline\n  pipeline:\n"
                 "  - step: a\n    functionRef: {name: a}\n    input:\n      apiVersion: pt.fn.crossplane.io/v1beta1\n"
                 "      kind: Resources\n      resources: [{name: a, base: " +
                     doc::to_json(yaml(base)) + "}]\n");
  };
  compose("{apiVersion: v1, kind: ConfigMap, metadata: {namespace: a}}");
  CHECK(run({"validate"}).status != 2);
  CHECK(host.requests() == 0);

  compose(object("new"));
  const ProcessResult cold = run({"validate"});
  CHECK(cold.status == 1);
  CHECK_CONTAINS(cold.err, "Downloading the schemas of xpkg.upbound.io/upbound/provider-aws-s3:v1.0.0");
  CHECK_CONTAINS(cold.out, "`spec.new` is not a known field");
  CHECK_CONTAINS(cold.out, "providers.yaml:6:3: the schema is that of");
  const std::size_t requests = host.requests();
  CHECK(run({"validate"}).out == cold.out);
  CHECK(run({"validate", "--offline"}).out == cold.out);
  CHECK(host.requests() == requests);

  // A change of the pin alone is a change to what the composition is checked against.
  pin("v2.0.0");
  for (const char* command : {"init -q", "add -A", "-c user.name=a -c user.email=a@example.org commit -qm a"})
    REQUIRE(
        run_process({.arguments = {"sh", "-c", std::string("git ") + command}, .directory = folder.path()}).status ==
        0);
  CHECK_FALSE(has_substring(run({"validate"}).out, "is not a known field"));
  pin("v1.0.0");
  CHECK_CONTAINS(run({"validate", "--changed-since", "HEAD"}).out, "`spec.new` is not a known field");
  fs::remove(folder.path() / "providers.yaml");
  CHECK_CONTAINS(run({"validate", "--changed-since", "HEAD"}).out, "the repository pins no release");
}

TEST_CASE_FIXTURE(ProviderRepository, "providers: a pin beats a range, in any order and for every command") {
  const std::string both = object("old") + object("new");
  pin("v1.0.0");
  depend_on(">=v1.0.0");
  CHECK(check(both) == "valid invalid, exit 1");
  CHECK(check(both, {"crossplane.yaml,providers.yaml"}) == "valid invalid, exit 1");
  CHECK(check(both, {"providers.yaml,crossplane.yaml"}) == "valid invalid, exit 1");
  depend_on(">=v2.0.0");
  CHECK_CONTAINS(run({"schema", "pull", "providers.yaml", "crossplane.yaml"}).err,
                 "is pinned, so it is used, but a package asks for >=v2.0.0");
  fs::remove(folder.path() / "providers.yaml");
  fs::remove(folder.path() / "crossplane.yaml");
  CHECK(check(both, {"--offline"}) == "valid invalid, exit 1");

  // What was pulled does not stand in for another repository's pin.
  pin("v2.0.0");
  CHECK(check(both, {"--offline"}) == "missingSchema missingSchema, exit 0");
  CHECK_CONTAINS(said, "provider-aws-s3:v2.0.0: it is not cached, and we are offline; run once without `--offline`");
  CHECK(check(both) == "invalid valid, exit 1");
  folder.write("crosscheck.yaml", fmt::format("version: 1\nschemas: ['oci://{}:v1.0.0']\n", kS3));
  CHECK(check(both) == "valid invalid, exit 1");
  folder.write("crosscheck.yaml", "version: 1\nschemas:\n- oci://a.test/UPPER:v1\n");
  CHECK_CONTAINS(run({"validate"}).err, "crosscheck.yaml:3:3");
}

TEST_CASE_FIXTURE(ProviderRepository, "providers: a mismatch is an error only if every possible release refuses it") {
  depend_on(">=v1.0.0");
  CHECK(check(object("old")) == "valid doubted, exit 0");
  CHECK_CONTAINS(said, "provider-aws-s3:v2.0.0, though >=v1.0.0 allows an older major version");
  CHECK(check(object("new", "Bucket", "s3.aws.upbound.io/v1beta1")) == "missingSchema, exit 0");
  for (const char* range : {">=v2.0.0", "v2", "2.0.0"}) {
    depend_on(range);
    CHECK_MESSAGE(check(object("old")) == "invalid, exit 1", range);
  }
  CHECK(check(object("new", "Bucket", "s3.aws.upbound.io/v1beta1")) == "invalid, exit 1");
  CHECK(check(object("new", "Buckit")) == "missingSchema, exit 0");
  CHECK_CONTAINS(said, "that release has no kind Buckit in s3.aws.upbound.io; did you mean `Bucket`?");

  fs::remove(folder.path() / "crossplane.yaml");
  folder.write("staging.yaml", provider(kS3, "v2.0.0"));
  pin("v1.0.0");
  CHECK(check(object("new")) == "valid doubted, exit 0");
  CHECK_CONTAINS(
      said, "s3:v1.0.0; the repository also names xpkg.upbound.io/upbound/provider-aws-s3:v2.0.0, which accepts it");
  CHECK(check(object("old")) == "valid doubted, exit 0");
  CHECK(check(object("neither")) == "invalid, exit 1");
}

TEST_CASE_FIXTURE(ProviderRepository, "providers: one package's pin does not overrule another package's range") {
  depend_on("v2");
  folder.write("other/crossplane.yaml", "apiVersion: meta.pkg.crossplane.io/v1\nkind: Configuration\n");
  folder.write("other/examples/provider.yaml", provider(kS3, "v1.0.0"));
  CHECK(check(object("new")) == "valid doubted, exit 0");
  CHECK(check(object("neither")) == "invalid, exit 1");
}

TEST_CASE_FIXTURE(ProviderRepository, "providers: no guess stands in for a pinned release that lacks the group") {
  const std::string helm = "xpkg.crossplane.io/crossplane-contrib/provider-helm";
  const std::string release = crd("s3", "Release", "a");
  host.publish(helm, "v0.1.0", replace_all(release, "s3.aws.upbound.io", "helm.crossplane.io"));
  host.publish(helm, "v1.0.0", replace_all(release, "s3.aws.upbound.io", "helm.m.crossplane.io"));
  folder.write("providers.yaml", provider(helm, "v0.1.0"));
  CHECK(check(object("a", "Release", "helm.m.crossplane.io/v1")) == "missingSchema, exit 0");
  CHECK_CONTAINS(said, "provider-helm:v0.1.0: that release has no kind Release in helm.m.crossplane.io");
}

TEST_CASE_FIXTURE(ProviderRepository, "providers: no guess stands in for a package that may bring the provider") {
  host.publish("xpkg.crossplane.io/crossplane-contrib/provider-aws-s3", "v2.0.0", crd("s3", "Bucket", "new"));
  for (const std::string& pinned : {provider("acme.test/mirror/crossplane-provider-aws-s3", "v1.0.0"),
                                    provider("acme.test/platform/base", "v1.0.0"), provider(kS3, "${version}")}) {
    folder.write("providers.yaml", pinned);
    CHECK_MESSAGE(!check(object("new")).starts_with("valid"), pinned);
  }
  folder.write("providers.yaml", provider("acme.test/acme/provider-minio", "v1.0.0"));
  CHECK(check(object("new")) == "valid, exit 0");
  host.publish(kIam, "v1.0.0", crd("iam", "Role", "old"));
  folder.write("providers.yaml", provider("acme.test/platform/base", "v1.0.0") + provider(kIam, "v1.0.0"));
  CHECK(check(object("old")) == "valid, exit 0");
}

TEST_CASE_FIXTURE(ProviderRepository, "providers: a test's pin is no rival, and a lock must fit the pinned tag") {
  pin("v1.0.0");
  folder.write("tests/setup/provider.yaml", provider(kS3, "v2.0.0"));
  CHECK(check(object("new")) == "invalid, exit 1");
  CHECK(run({"schema", "lock"}).status == 0);
  CHECK(check(object("old"), {"--offline"}) == "valid, exit 0");
  pin("v2.0.0");
  folder.write("crosscheck.lock", replace_all(read_file(folder.path() / "crosscheck.lock"), "v1.0.0", "v2.0.0"));
  CHECK(check(object("old")) == "unchecked, exit 1");
  CHECK_CONTAINS(said, "has not the digest that crosscheck.lock gives");
}

TEST_CASE_FIXTURE(ProviderRepository, "providers: a required field that a later reconcile sets is only a warning") {
  host.publish(kS3, "v1.0.0",
               replace_all(crd("s3", "Bucket", "old"), "{type: object, properties: {old",
                           "{type: object, required: [old], properties: {old"));
  pin("v1.0.0");
  folder.write("xr.yaml", "apiVersion: example.org/v1\nkind: Database\nmetadata: {name: a}\n");
  const auto severity = [&](std::string_view source, std::string_view patched) {
    folder.write("composition.yaml", fmt::format(R"(apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {{name: small}}
spec:
  compositeTypeRef: {{apiVersion: example.org/v1, kind: Database}}
  mode: Pipeline
  pipeline:
  - step: a
    functionRef: {{name: a}}
    input:
      apiVersion: pt.fn.crossplane.io/v1beta1
      kind: Resources
      resources:
      - name: a
        base: {{apiVersion: s3.aws.upbound.io/v1, kind: Bucket, spec: {{old: a}}}}
        patches: [{{type: ToCompositeFieldPath, fromFieldPath: {}, toFieldPath: status.id}}]
      - name: b
        base: {{apiVersion: s3.aws.upbound.io/v1, kind: Bucket, spec: {{}}}}
        patches: [{{fromFieldPath: status.id, toFieldPath: {}}}]
)",
                                                 source, patched));
    const doc::Value report = doc::parse_json(run({"validate", "--format", "json"}).out);
    for (const doc::Value& finding : report["findings"].items()) {
      if (finding["rules"].at(0) == "schema/required") return finding["severity"].str();
    }
    return std::string();
  };
  CHECK(severity("metadata.name", "spec.old") == "warning");
  CHECK(severity("status.atProvider.arn", "spec.old") == "warning");
  CHECK(severity("status.atProvider.arn", "metadata.labels.a") == "error");
}

TEST_CASE_FIXTURE(ProviderRepository, "providers: what the repository does not name is guessed, and only warns") {
  host.publish("xpkg.crossplane.io/crossplane-contrib/provider-aws-iam", "v3.0.0", crd("iam", "Role", "newest"));
  host.publish(kIam, "v1.0.0", crd("iam", "Role", "old"));
  const std::string role = object("old", "Role", "iam.aws.upbound.io/v1");
  CHECK(check(role) == "valid doubted, exit 0");
  CHECK_CONTAINS(said, "provider-aws-iam:v3.0.0, the newest release, as the repository pins none");
  CHECK(check(replace_all(role, "name: a", "name: A_B")) == "invalid doubted, exit 1");
  pin("v1.0.0");
  CHECK(check(role) == "valid, exit 0");

  host.serve("raw.githubusercontent.com/datreeio/CRDs-catalog/*/cert-manager.io/issuer_v1.json",
             R"({"type": "object", "properties": {"apiVersion": {"type": "string"}, "spec": {"type": "object"}}})");
  const std::string others = object("a", "Issuer", "cert-manager.io/v1") + object("a", "Unheard", "cert-manager.io/v1");
  const std::size_t requests = host.requests();
  CHECK(check(others) == "valid missingSchema doubted, exit 0");
  CHECK(check(others + object("a", "Own", "acme.internal/v1")) == "valid missingSchema missingSchema doubted, exit 0");
  CHECK(host.requests() == requests + 2);
}

TEST_CASE_FIXTURE(ProviderRepository, "providers: dependencies, ImageConfigs and ManagedResourceDefinitions count") {
  const std::string managed =
      replace_all(crd("s3", "Bucket", "mirrored"), "apiextensions.k8s.io/v1\nkind: CustomResourceDefinition",
                  "apiextensions.crossplane.io/v1alpha1\nkind: ManagedResourceDefinition");
  host.publish("mirror.test/copy/provider-aws-s3", "v1.0.0", managed);
  host.publish("acme.test/acme/platform", "v1.0.0", "", fmt::format("[{{provider: {}, version: v1}}]", kS3));
  folder.write("install.yaml", replace_all(provider("acme.test/acme/platform", "v1.0.0"), "Provider", "Configuration"));
  folder.write("images.yaml",
               "apiVersion: pkg.crossplane.io/v1beta1\nkind: ImageConfig\nmetadata: {name: a}\nspec:\n"
               "  matchImages: [{prefix: xpkg.upbound.io/upbound}]\n  rewriteImage: {prefix: mirror.test/copy}\n");
  CHECK(check(object("mirrored") + object("old")) == "valid invalid, exit 1");
  fs::remove(folder.path() / "images.yaml");
  CHECK(check(object("mirrored") + object("old")) == "invalid valid, exit 1");
}

TEST_CASE_FIXTURE(ProviderRepository, "providers: a release that the registry lacks comes from its git tag") {
  const std::string source = "github.com/crossplane-contrib/provider-upjet-aws";
  const auto tag = [&](const std::string& field) {
    host.serve(source + "/archive/refs/tags/v0.9.0.tar.gz",
               make_tar({{"top/package/crds/a.yaml", crd("s3", "Bucket", field)},
                         {"top/package/crds/b.yaml", crd("iam", "Role", field)}},
                        true));
  };
  host.serve(source + ".git/info/refs", "003f0123 refs/tags/v0.9.0\n00420123 refs/tags/v0.9.0^{}\n0000");
  tag("ancient");
  pin("v0.9.0");
  CHECK(check(object("ancient") + object("old")) == "valid invalid, exit 1");
  CHECK_CONTAINS(run({"schema", "pull", "providers.yaml"}).out, "Saved 1 definition ");
  pin("v0.9.3");
  CHECK(check(object("old")) == "valid doubted, exit 0");
  CHECK_CONTAINS(said, "going by the git tag v0.9.0");
  pin("v0.8.0");
  CHECK(check(object("old")) == "unchecked, exit 1");
  CHECK_CONTAINS(said, " answered 404");

  pin("v0.9.0");
  CHECK(run({"schema", "lock"}).status == 0);
  clear_cache();
  tag("moved");
  CHECK(check(object("moved")) == "unchecked, exit 1");
  CHECK_CONTAINS(said, "has not the digest that crosscheck.lock gives");
}

TEST_CASE_FIXTURE(ProviderRepository,
                  "providers: a registry's fault loses nothing that was fetched, and never passes") {
  host.publish(kIam, "v1.0.0", crd("iam", "Role", "old"));
  folder.write("providers.yaml", provider(kS3, "v1.0.0") + provider(kIam, "v1.0.0"));
  const std::string both = object("old") + object("old", "Role", "iam.aws.upbound.io/v1");
  const std::map<std::string, std::function<void(net::HttpResponse&)>> faults = {
      {"answered 429",
       [](net::HttpResponse& response) {
         response = {429, {{"Retry-After", "0"}}};
       }},
      {"answered 503",
       [](net::HttpResponse& response) {
         response = {503, {{"Retry-After", "0"}}};
       }},
      {"transfer closed",
       [](net::HttpResponse& response) {
         response = {200, {{"Transfer-Encoding", "chunked"}}, "ff\r\ncut"};
       }},
      {"content with digest", [](net::HttpResponse& response) { response.body += " "; }}};
  for (const auto& fault : faults) {
    for (const std::string step : {"s3/manifests/", "s3/blobs/"}) {
      // Each retry of a cut body takes a pause.
      if (fault.first == "transfer closed" && step == "s3/manifests/") continue;
      INFO(fault.first, " at ", step);
      clear_cache();
      host.spoil([&](const std::string& path, net::HttpResponse& response) {
        if (has_substring(path, step)) fault.second(response);
      });
      CHECK(check(both) == "unchecked valid, exit 1");
      CHECK_CONTAINS(said, fault.first);
      CHECK(check(both, {"--offline"}) == "missingSchema valid, exit 0");
      host.spoil({});
      CHECK(check(both) == "valid valid, exit 0");
    }
  }
  clear_cache();
  host.spoil([count = 0](const std::string&, net::HttpResponse& response) mutable {
    if (++count <= 2) response = {503, {{"Retry-After", "0"}}};
  });
  CHECK(check(both) == "valid valid, exit 0");

  const ProcessResult pulled = run({"schema", "pull", "providers.yaml", "acme.test/absent:v1", "${REGISTRY}/a:v1"});
  CHECK(pulled.status == 2);
  CHECK_CONTAINS(pulled.out, "Saved 2 definitions");
  CHECK_CONTAINS(pulled.err, "holds a variable");
}

TEST_CASE_FIXTURE(ProviderRepository, "providers: a registry that is not there leaves objects unchecked") {
  pin("v1.0.0");
  Registry gone;
  gone.stop();
  setenv("CROSSCHECK_MIRRORS", ("*=" + gone.host()).c_str(), 1);
  CHECK(check(object("old")) == "unchecked, exit 1");
  CHECK_CONTAINS(said, "cannot reach");
}

TEST_CASE_FIXTURE(ProviderRepository, "providers: a lock holds a range and a guess still until it is updated") {
  const std::string guessed = "xpkg.crossplane.io/crossplane-contrib/provider-helm";
  host.publish(guessed, "v1.0.0", replace_all(crd("s3", "Release", "old"), "s3.aws.upbound.io", "helm.crossplane.io"));
  folder.write("release.yaml", object("old", "Release", "helm.crossplane.io/v1"));
  depend_on("v2");
  CHECK_CONTAINS(run({"schema", "lock"}).out, "Locked 2 packages in crosscheck.lock");
  const std::string lock = read_file(folder.path() / "crosscheck.lock");
  host.publish(kS3, "v2.1.0", crd("s3", "Bucket", "newer"));
  host.publish(kS3, "v2.0.0", crd("s3", "Bucket", "retagged"));
  host.publish(guessed, "v2.0.0", "");
  clear_cache();
  CHECK(check(object("new") + object("old", "Release", "helm.crossplane.io/v1")) == "valid valid, exit 0");
  CHECK(run({"schema", "lock"}).status == 0);
  host.spoil([](const std::string&, net::HttpResponse& response) { response = {503, {{"Retry-After", "0"}}}; });
  CHECK(run({"schema", "lock", "--update"}).status == 2);
  CHECK(read_file(folder.path() / "crosscheck.lock") == lock);
  host.spoil({});

  // One repository's lock is not another's.
  fs::remove(folder.path() / "crosscheck.lock");
  CHECK(check(object("newer")) == "valid, exit 0");
  folder.write("crosscheck.lock", lock);
  CHECK(check(object("newer")) == "invalid, exit 1");
  CHECK(run({"schema", "lock", "--update"}).status == 0);
  CHECK(check(object("newer")) == "valid, exit 0");

  folder.write("crosscheck.lock", "version: 1\nschemas:\n- {reference: a, digest: b}\n");
  const ProcessResult broken = run({"validate"});
  CHECK(broken.status == 2);
  CHECK_CONTAINS(broken.err, "crosscheck.lock:3:");
}

}  // namespace
}  // namespace crosscheck::test
