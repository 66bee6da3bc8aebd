#include "net/oci.h"

#include <fmt/core.h>

#include <cstdlib>

#include "base/encoding.h"
#include "net/url.h"
#include "support/check.h"
#include "support/registry.h"
#include "support/scripted_server.h"

namespace crosscheck::net {
namespace {

using test::Registry;

std::string docker_config(const std::string& key, const std::string& pair) {
  return fmt::format(R"({{"auths": {{"{}": {{"auth": "{}"}}}}}})", key, base64_encode(pair));
}

TEST_CASE("OCI references") {
  const std::string digest = "sha256:" + std::string(64, 'a');
  CHECK(OciReference::parse("oci://ghcr.io/a/b?tag=1.0").text() == "ghcr.io/a/b:1.0");
  CHECK(OciReference::parse("localhost:5000/a:v1@" + digest).digest == digest);
  CHECK(OciReference::parse("alpine").text() == "docker.io/library/alpine");
  CHECK(OciReference::parse("org/provider:v1", "xpkg.test").text() == "xpkg.test/org/provider:v1");
  for (const char* bad : {"", "a.io/../b", "a.io/B", "a.io/b:x/y", "a.io/b@sha256:1", "oci://me@a.io/b", "a.io/b c"}) {
    CHECK_THROWS_AS(OciReference::parse(bad), Error);
  }
}

TEST_CASE("pulling from a real registry") {
  Registry registry;
  doc::Value arm = registry.push("team/app", "arm", {{"for arm"}});
  doc::Value amd =
      registry.push("team/app", "amd", {{.bytes = "for amd", .annotations = {{"role", "base"}}}}, {{"k", "v"}});
  const std::string amd_digest = amd["digest"].str();
  arm.set("platform", test::yaml("{os: linux, architecture: arm64}"));
  amd.set("platform", test::yaml("{os: linux, architecture: amd64}"));
  registry.push_index("team/app", "both", {arm, amd});
  OciClient client({});
  const auto reference = [&](const std::string& rest) {
    return OciReference::parse(registry.host() + "/team/" + rest);
  };

  const OciManifest manifest = client.manifest(reference("app:both"));
  CHECK(manifest.digest == amd_digest);
  CHECK(manifest.annotations.at("k") == "v");
  CHECK(manifest.layers.at(0).annotations.at("role") == "base");
  CHECK(client.blob(reference("app"), manifest.layers[0]) == "for amd");
  CHECK(client.manifest(reference("app@" + amd_digest)).digest == amd_digest);
  CHECK(client.tags(reference("app")).size() == 3);
  CHECK_CONTAINS(test::error_of([&] { client.manifest(reference("app:none")); }).what(), "404");

  write_file_atomically(registry.blob_file(manifest.layers[0].digest), "for bad");
  CHECK_CONTAINS(test::error_of([&] { client.blob(reference("app"), manifest.layers[0]); }).what(),
                 "content with digest");
  write_file_atomically(registry.blob_file(amd_digest), read_file(registry.blob_file(arm["digest"].str())));
  CHECK_CONTAINS(test::error_of([&] { client.manifest(reference("app@" + amd_digest)); }).what(),
                 "content with digest");

  doc::Value nested = arm;
  for (int depth = 0; depth <= kMaxIndexDepth; ++depth) nested = registry.push_index("team/app", "deep", {nested});
  CHECK_CONTAINS(test::error_of([&] { client.manifest(reference("app:deep")); }).what(), "indexes nest");
}

TEST_CASE("a private registry gets the credentials stored for it, and only those") {
  Registry registry(true);
  registry.push("app", "1", {{"x"}});
  const OciReference reference = OciReference::parse(registry.host() + "/app:1");
  const TemporaryFolder folder;
  const std::string pair = fmt::format("{}:{}", Registry::kUser, Registry::kPassword);
  const fs::path foreign = folder.write("foreign.json", docker_config("other.test", pair));
  const fs::path own = folder.write("own.json", docker_config("https://" + registry.host() + "/v1/", pair));
  const Error refused = test::error_of([&] { OciClient({.credential_files = {foreign}}).manifest(reference); });
  CHECK_CONTAINS(refused.fix, "docker login " + registry.host());
  CHECK(OciClient({.credential_files = {foreign, own}}).manifest(reference).layers.size() == 1);
}

TEST_CASE("a credential helper is asked") {
  const TemporaryFolder folder;
  const fs::path helper = folder.write(
      "docker-credential-mine", "#!/bin/sh\nprintf '{\"Username\": \"%s\", \"Secret\": \"from-helper\"}' \"$(cat)\"\n");
  fs::permissions(helper, fs::perms::owner_all);
  const std::string path = environment_variable("PATH");
  setenv("PATH", (folder.path().string() + ":" + path).c_str(), 1);
  const fs::path config = folder.write("config.json", R"({"credHelpers": {"a.test": "mine"}, "credsStore": "absent"})");
  const auto found = find_registry_credential({config}, "a.test");
  const auto missing = find_registry_credential({config}, "b.test");
  setenv("PATH", path.c_str(), 1);
  REQUIRE(found);
  CHECK(found->user == "a.test");
  CHECK(found->password == "from-helper");
  CHECK_FALSE(missing);
}

TEST_CASE("token authentication") {
  const test::ScriptedServer tokens([](const ServedRequest& request) {
    const bool known = request.header("authorization") == basic_authorization("me", "pw") ||
                       query_value(request.body, "refresh_token") == "a&b";
    return HttpResponse{.status = known ? 200 : 401, .body = R"({"access_token": "granted"})"};
  });
  std::string realm = tokens.url();
  const test::ScriptedServer registry([&](const ServedRequest& request) {
    if (request.header("authorization") != "Bearer granted") {
      const std::string challenge =
          fmt::format(R"(Bearer scope="repository:app:pull",error="a,b",realm="{}/token",service="hub")", realm);
      return HttpResponse{.status = 401, .headers = {{"WWW-Authenticate", challenge}}};
    }
    if (!request.query.empty()) return HttpResponse{.status = 200, .body = R"({"tags": ["2"]})"};
    return HttpResponse{200, {{"Link", "</v2/app/tags/list?last=1>; rel=\"next\""}}, R"({"tags": ["1"]})"};
  });
  const auto tags_with = [&](const RegistryCredential& credential) {
    return OciClient({.credentials = {{registry.host(), credential}}})
        .tags(OciReference::parse(registry.host() + "/app"));
  };
  CHECK(tags_with({"me", "pw"}) == std::vector<std::string>{"1", "2"});
  REQUIRE(tokens.requests().size() == 1);
  CHECK(query_value(tokens.requests()[0].query, "scope") == "repository:app:pull");
  CHECK(query_value(tokens.requests()[0].query, "service") == "hub");
  CHECK(tags_with({.identity_token = "a&b"}).size() == 2);

  realm = replace_all(tokens.url(), "127.0.0.1", "localhost");
  CHECK_CONTAINS(test::error_of([&] { tags_with({"me", "pw"}); }).what(), "which it was not stored for");
  CHECK(tokens.requests().back().header("authorization").empty());
}

HttpResponse one_tag() { return {.status = 200, .body = R"({"tags": ["1"]})"}; }

TEST_CASE("a challenge is found among others, and its scope is asked for first") {
  const test::ScriptedServer tokens([](const ServedRequest& request) {
    return HttpResponse{.status = 200,
                        .body = fmt::format(R"({{"token": "{}"}})", query_value(request.query, "scope"))};
  });
  const test::ScriptedServer registry([&](const ServedRequest& request) {
    if (request.header("authorization") == "Bearer repository:proxy/app:pull") return one_tag();
    const std::string bearer = fmt::format(R"(Bearer realm="{}",scope="repository:proxy/app:pull")", tokens.url());
    return HttpResponse{.status = 401, .headers = {{"WWW-Authenticate", "Negotiate"}, {"WWW-Authenticate", bearer}}};
  });
  CHECK(OciClient({}).tags(OciReference::parse(registry.host() + "/app")).size() == 1);

  const test::ScriptedServer gateway([&](const ServedRequest& request) {
    return HttpResponse{.status = 307, .headers = {{"Location", registry.url() + request.path}}};
  });
  OciClient client({.credentials = {{gateway.host(), {"me", "pw"}}}});
  CHECK(client.tags(OciReference::parse(gateway.host() + "/app")).size() == 1);
  CHECK(tokens.requests().back().header("authorization").empty());
}

TEST_CASE("a stored registry token is sent, and a helper that fails is quoted") {
  const test::ScriptedServer registry([](const ServedRequest& request) {
    return request.header("authorization") == "Bearer mine" ? one_tag() : HttpResponse{.status = 401};
  });
  const OciReference reference = OciReference::parse(registry.host() + "/app");
  const TemporaryFolder folder;
  const fs::path stored =
      folder.write("a.json", fmt::format(R"({{"auths": {{"{}": {{"registrytoken": "mine"}}}}}})", registry.host()));
  CHECK(OciClient({.credential_files = {stored}}).tags(reference).size() == 1);

  fs::permissions(folder.write("docker-credential-old", "#!/bin/sh\ncat >/dev/null; echo session expired; exit 1\n"),
                  fs::perms::owner_all);
  const fs::path helped = folder.write("b.json", R"({"credsStore": "old"})");
  const std::string path = environment_variable("PATH");
  setenv("PATH", (folder.path().string() + ":" + path).c_str(), 1);
  const Error refused = test::error_of([&] { OciClient({.credential_files = {helped}}).tags(reference); });
  setenv("PATH", path.c_str(), 1);
  CHECK_CONTAINS(refused.fix, "docker-credential-old, which failed: session expired");
}

TEST_CASE("a registry is asked through its mirror, and again after a passing fault") {
  int faults = 2;
  const test::ScriptedServer mirror([&](const ServedRequest&) {
    return faults-- > 0 ? HttpResponse{.status = 429, .headers = {{"Retry-After", "0"}}} : one_tag();
  });
  OciClient client({.mirrors = Mirrors::parse("a.test/team=" + mirror.url() + "/copy,*=off")});
  CHECK(client.tags(OciReference::parse("a.test/team/app")).size() == 1);
  REQUIRE(mirror.requests().size() == 3);
  CHECK(mirror.requests()[2].path == "/v2/copy/app/tags/list");
  CHECK_CONTAINS(test::error_of([&] { client.tags(OciReference::parse("a.test/teams/app")); }).what(), "forbids");
}

}  // namespace
}  // namespace crosscheck::net
