#include "net/oci.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/digest.h"
#include "base/text.h"
#include "doc/json.h"
#include "net/url.h"

namespace crosscheck::net {
namespace {

constexpr std::size_t kMaxManifestBytes = std::size_t{4} << 20;
constexpr int kMaxTagPages = 1000;
constexpr std::string_view kLowerAndDigits = "abcdefghijklmnopqrstuvwxyz0123456789";
constexpr const char* kManifestTypes =
    "application/vnd.oci.image.manifest.v1+json, application/vnd.oci.image.index.v1+json, "
    "application/vnd.docker.distribution.manifest.v2+json, application/vnd.docker.distribution.manifest.list.v2+json";

bool is_word(std::string_view word, std::string_view punctuation) {
  const auto allowed = [&](char c) {
    return has_substring(kLowerAndDigits, {&c, 1}) || has_substring(punctuation, {&c, 1});
  };
  return !word.empty() && word.front() != '.' && word.front() != '-' && std::all_of(word.begin(), word.end(), allowed);
}

std::string oci_digest(std::string_view content, std::string_view like = "sha256:") {
  return like.starts_with("sha512:") ? "sha512:" + hex_digest(Digest::kSha512, content) : content_digest(content);
}

void check_digest(const OciReference& reference, std::string_view expected, std::string_view content) {
  const std::string actual = oci_digest(content, expected);
  if (actual != expected) {
    throw Error(fmt::format("{}: the registry sent content with digest {} for {}", reference.text(), actual, expected));
  }
}

OciAnnotations oci_annotations(const doc::Value& owner) {
  OciAnnotations annotations;
  for (const doc::Entry& entry : owner["annotations"].entries()) annotations[entry.key] = entry.value.str();
  return annotations;
}

OciDescriptor oci_descriptor(const doc::Value& value) {
  return {value["digest"].str(), static_cast<std::uint64_t>(value["size"].as_int()), oci_annotations(value)};
}

const doc::Value& preferred_manifest(const doc::Value& manifests, std::string_view architecture) {
  for (const doc::Value& entry : manifests.items()) {
    if (entry["platform"]["os"].str() == "linux" && entry["platform"]["architecture"].str() == architecture)
      return entry;
  }
  return manifests.at(0);
}

/// A parameter of `Bearer realm="...",service="..."`.
std::string challenge_parameter(std::string_view challenge, std::string_view name) {
  std::string_view rest = challenge.substr(challenge.find(' ') + 1);
  for (std::size_t equals = rest.find('='); equals != std::string_view::npos; equals = rest.find('=')) {
    const std::string_view key = trim(rest.substr(0, equals));
    const bool quoted = rest.substr(equals + 1).starts_with('"');
    rest.remove_prefix(equals + (quoted ? 2 : 1));
    const std::size_t end = rest.find(quoted ? '"' : ',');
    if (equal_ignoring_case(key, name)) return std::string(rest.substr(0, end));
    const std::size_t comma = rest.find(',', end);
    if (comma == std::string_view::npos) break;
    rest.remove_prefix(comma + 1);
  }
  return {};
}

/// Whether a password stored for `registry` may go to the token service that it names. Docker Hub and GitLab keep
/// theirs on a sibling host.
bool is_own_token_service(const Url& registry, const Url& realm) {
  if (realm.host == registry.host) return realm.scheme == "https" || realm.scheme == registry.scheme;
  const std::string domain = registry.host.substr(registry.host.find('.') + 1);
  const bool numeric = registry.host.find_first_not_of("0123456789.") == std::string::npos;
  return realm.scheme == "https" && !numeric && has_substring(domain, ".") &&
         (realm.host == domain || realm.host.ends_with("." + domain));
}

HttpRequest token_request(const Url& realm, std::string_view challenge, const std::string& scope,
                          const std::optional<RegistryCredential>& credential) {
  HttpRequest request{.url = realm.text(), .max_body_bytes = kMaxManifestBytes};
  const bool oauth = credential && !credential->identity_token.empty();
  std::string parameters = oauth ? "?grant_type=refresh_token&client_id=crosscheck" : request.url;
  add_query(parameters, "service", challenge_parameter(challenge, "service"));
  // A proxy may know the repository by another name, and some token services read only the first scope.
  if (const std::string asked = challenge_parameter(challenge, "scope"); asked != scope)
    add_query(parameters, "scope", asked);
  add_query(parameters, "scope", scope);
  if (oauth) {
    add_query(parameters, "refresh_token", credential->identity_token);
    request.method = "POST";
    request.headers = {{"Content-Type", "application/x-www-form-urlencoded"}};
    request.body = parameters.substr(1);
  } else {
    request.url = parameters;
    if (credential) request.authorization = basic_authorization(credential->user, credential->password);
  }
  return request;
}

/// The first challenge that we can answer: a registry may offer `Negotiate` before it.
std::string_view usable_challenge(const HttpResponse& refusal) {
  for (const Header& header : refusal.headers) {
    const std::string scheme = to_lower_ascii(header.value.substr(0, header.value.find(' ')));
    if (header.name == "www-authenticate" && (scheme == "bearer" || scheme == "basic")) return header.value;
  }
  return {};
}

RegistryRefusal registry_refusal(const OciReference& reference, const HttpResponse& response) {
  const doc::Value body = doc::try_parse_json(response.body).value_or(doc::Value());
  const std::string& detail = body["errors"].at(0)["message"].str();
  const std::string message = fmt::format("{}: the registry answered {}{}{}", reference.text(), response.status,
                                          detail.empty() ? "" : ", ", detail);
  if (response.status == 401 || response.status == 403) {
    return {response.status, message,
            fmt::format("check the name; if it is private, run `docker login {}`", reference.registry)};
  }
  return {response.status, message, response.status == 404 ? "check the name and the tag" : ""};
}

}  // namespace

bool is_oci_digest(std::string_view text) {
  const bool known =
      (text.starts_with("sha256:") && text.size() == 7 + 64) || (text.starts_with("sha512:") && text.size() == 7 + 128);
  return known && text.find_first_not_of("0123456789abcdef", 7) == std::string_view::npos;
}

OciReference OciReference::parse(std::string_view text, std::string_view default_registry) {
  const std::string shown = printable_url(text);
  OciReference reference;
  const auto cut = [&](std::size_t position) {
    std::string tail(position == std::string_view::npos ? "" : text.substr(position + 1));
    text = text.substr(0, position);
    return tail;
  };
  const bool has_scheme = text.starts_with("oci://");
  if (has_scheme) text.remove_prefix(6);
  const std::string query = cut(text.find('?'));
  const std::string_view first = text.substr(0, text.find('/'));
  if (first != text && (has_scheme || first == "localhost" || first.find_first_of(".:") != std::string_view::npos)) {
    reference.registry = to_lower_ascii(first);
    text.remove_prefix(first.size() + 1);
  }
  if (reference.registry.empty()) reference.registry = default_registry;
  reference.digest = cut(text.find('@'));
  reference.tag = cut(text.find(':'));
  if (reference.tag.empty()) reference.tag = query_value(query, "tag");
  reference.repository = text;
  if (reference.registry == "docker.io" && !has_substring(text, "/")) reference.repository.insert(0, "library/");

  const std::optional<Url> host = Url::parse("https://" + reference.registry);
  const std::vector<std::string_view> parts = split(text, '/');
  if (!host || host->authority() != reference.registry ||
      !std::all_of(parts.begin(), parts.end(), [](std::string_view part) { return is_word(part, "._-"); }) ||
      !(reference.tag.empty() || is_word(to_lower_ascii(reference.tag), "._-")) ||
      !(reference.digest.empty() || is_oci_digest(reference.digest))) {
    throw Error(fmt::format("`{}` is not an OCI reference", shown), {},
                "write HOST/REPOSITORY:TAG or HOST/REPOSITORY@sha256:DIGEST, with the repository in lower case");
  }
  return reference;
}

std::string OciReference::text() const {
  return registry + "/" + repository + (tag.empty() ? "" : ":") + tag + (digest.empty() ? "" : "@") + digest;
}

OciClient::OciClient(OciOptions options)
    : options_(std::move(options)), http_(options_.http), retrier_(options_.retries) {}

HttpResponse OciClient::send_to_registry(const std::string& registry, const std::string& path, HttpRequest& request) {
  const std::string host = registry == "docker.io" ? "registry-1.docker.io" : registry;
  std::string scheme = options_.plain_http ? "http" : "https";
  if (const std::lock_guard lock(mutex_); schemes_.contains(registry)) scheme = schemes_[registry];
  request.url = scheme + "://" + host + path;
  try {
    return http_.send(request);
  } catch (const NetworkError& error) {
    const std::optional<Url> url = Url::parse(request.url);
    if (error.kind() != NetworkError::Kind::kBroken || scheme == "http" || !url || !url->is_loopback()) throw;
  }
  request.url = "http://" + host + path;
  HttpResponse response = http_.send(request);
  const std::lock_guard lock(mutex_);
  schemes_[registry] = "http";
  return response;
}

std::string OciClient::answer_challenge(const OciReference& reference, const HttpResponse& refusal,
                                        std::optional<RegistryCredential> credential) {
  if (credential && !credential->registry_token.empty()) return "Bearer " + credential->registry_token;
  const std::string_view challenge = usable_challenge(refusal);
  if (!equal_ignoring_case(challenge.substr(0, 7), "bearer ")) {
    return credential ? basic_authorization(credential->user, credential->password) : "";
  }
  const std::optional<Url> realm = Url::parse(challenge_parameter(challenge, "realm"));
  if (!realm) throw Error(reference.text() + ": the registry names no token service");
  const bool withheld = credential && !is_own_token_service(*Url::parse(refusal.url), *realm);
  if (withheld) credential.reset();
  const HttpRequest request =
      token_request(*realm, challenge, "repository:" + reference.repository + ":pull", credential);
  const HttpResponse response = retrier_.send(realm->authority(), [&] { return http_.send(request); });
  if (!response.ok() && withheld) {
    throw Error(fmt::format("{}: the registry wants the password to go to {}://{}, which it was not stored for",
                            reference.text(), realm->scheme, realm->authority()));
  }
  if (!response.ok()) throw registry_refusal(reference, response);
  const doc::Value grant = doc::try_parse_json(response.body).value_or(doc::Value());
  return "Bearer " + grant[grant["token"].str().empty() ? "access_token" : "token"].str();
}

OciReference OciClient::mirrored(OciReference reference) {
  if (options_.http.offline) return reference;
  const std::optional<Mirrors::Place> place =
      options_.mirrors.place_of(reference.registry + "/" + reference.repository);
  if (!place) return reference;
  const std::size_t slash = place->address.find('/');
  reference.registry = place->address.substr(0, slash);
  if (slash != std::string::npos) reference.repository = place->address.substr(slash + 1);
  const std::lock_guard lock(mutex_);
  if (!place->scheme.empty()) schemes_[reference.registry] = place->scheme;
  return reference;
}

HttpResponse OciClient::get(const OciReference& named, const std::string& path, HttpRequest request) {
  const OciReference reference = mirrored(named);
  const std::string repository = reference.registry + "/" + reference.repository;
  const auto ask_registry = [&] {
    return retrier_.send(reference.registry, [&] {
      return send_to_registry(reference.registry, "/v2/" + reference.repository + path, request);
    });
  };
  if (const std::lock_guard lock(mutex_); authorizations_.contains(repository)) {
    request.authorization = authorizations_[repository];
  }
  HttpResponse response = ask_registry();
  const auto was_redirected = [&] { return Url::parse(response.url)->origin() != Url::parse(request.url)->origin(); };
  std::string complaint;
  try {
    if (response.status == 401 && !was_redirected()) {
      const auto given = options_.credentials.find(reference.registry);
      request.authorization =
          answer_challenge(reference, response,
                           given != options_.credentials.end()
                               ? given->second
                               : find_registry_credential(options_.credential_files, reference.registry, &complaint));
      if (!request.authorization.empty()) response = ask_registry();
      const std::lock_guard lock(mutex_);
      authorizations_[repository] = request.authorization;
    }
    // A host that we were redirected to has no claim on the registry's credentials, but may grant a token to anyone.
    if (response.status == 401 && was_redirected()) {
      request.url = response.url;
      request.authorization = answer_challenge(reference, response, std::nullopt);
      if (!request.authorization.empty())
        response = retrier_.send(Url::parse(request.url)->authority(), [&] { return http_.send(request); });
    }
    if (!response.ok()) throw registry_refusal(reference, response);
  } catch (RegistryRefusal& refusal) {
    if (!complaint.empty() && refusal.is_final()) refusal.fix = complaint;
    throw;
  }
  return response;
}

OciManifest OciClient::manifest(const OciReference& reference, std::string_view architecture) {
  std::string outer_digest;
  std::string wanted = reference.digest.empty() ? reference.tag : reference.digest;
  if (wanted.empty()) wanted = "latest";
  for (int depth = 0; depth <= kMaxIndexDepth; ++depth) {
    const HttpResponse response = get(reference, "/manifests/" + wanted,
                                      {.headers = {{"Accept", kManifestTypes}}, .max_body_bytes = kMaxManifestBytes});
    const std::string_view promised = is_oci_digest(wanted) ? wanted : response.header("docker-content-digest");
    if (is_oci_digest(promised)) check_digest(reference, promised, response.body);
    const doc::Value body = doc::try_parse_json(response.body).value_or(doc::Value());
    if (depth == 0) outer_digest = oci_digest(response.body);
    if (body["layers"].is_list()) {
      OciManifest manifest{
          oci_digest(response.body), oci_descriptor(body["config"]), {}, oci_annotations(body), outer_digest};
      for (const doc::Value& layer : body["layers"].items()) manifest.layers.push_back(oci_descriptor(layer));
      return manifest;
    }
    wanted = preferred_manifest(body["manifests"], architecture)["digest"].str();
    if (!is_oci_digest(wanted)) throw Error(reference.text() + ": the registry sent neither a manifest nor an index");
  }
  throw Error(fmt::format("{}: indexes nest more than {} deep", reference.text(), kMaxIndexDepth));
}

std::string OciClient::blob(const OciReference& reference, const OciDescriptor& descriptor) {
  if (!is_oci_digest(descriptor.digest)) throw Error(reference.text() + ": the manifest has a layer with no digest");
  if (descriptor.size > kMaxBlobBytes) {
    throw Error(fmt::format("{}: a layer is larger than {} bytes", reference.text(), kMaxBlobBytes));
  }
  // The slack leaves room for the body of a refusal.
  HttpResponse response = get(reference, "/blobs/" + descriptor.digest,
                              {.timeout = std::chrono::minutes(15), .max_body_bytes = descriptor.size + 65536});
  check_digest(reference, descriptor.digest, response.body);
  if (response.body.size() != descriptor.size) {
    throw Error(
        fmt::format("{}: layer {} has not the size that the manifest gives", reference.text(), descriptor.digest));
  }
  return std::move(response.body);
}

std::vector<std::string> OciClient::tags(const OciReference& reference) {
  std::vector<std::string> tags;
  std::string query;
  for (int page = 0; page < kMaxTagPages; ++page) {
    const HttpResponse response = get(reference, "/tags/list" + query, {.max_body_bytes = kMaxManifestBytes});
    const doc::Value body = doc::try_parse_json(response.body).value_or(doc::Value());
    for (const doc::Value& tag : body["tags"].items()) {
      if (is_word(to_lower_ascii(tag.str()), "._-")) tags.push_back(tag.str());
    }
    const std::string_view link = response.header("link").substr(0, response.header("link").find('>'));
    if (!has_substring(link, "?")) return tags;
    query = link.substr(link.find('?'));
  }
  throw Error(fmt::format("{}: more than {} pages of tags", reference.text(), kMaxTagPages));
}

}  // namespace crosscheck::net
