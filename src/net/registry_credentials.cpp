#include <fmt/core.h>

#include "base/encoding.h"
#include "base/files.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "doc/json.h"
#include "net/oci.h"

namespace crosscheck::net {
namespace {

constexpr std::chrono::seconds kCredentialHelperTimeout(60);

/// Docker's keys may be whole URLs, and Docker Hub goes by three names.
std::string registry_of_key(std::string_view key) {
  if (const std::size_t scheme = key.find("://"); scheme != std::string_view::npos) key.remove_prefix(scheme + 3);
  const std::string host = to_lower_ascii(key.substr(0, key.find('/')));
  return host == "index.docker.io" || host == "registry-1.docker.io" ? "docker.io" : host;
}

const doc::Value& entry_for_registry(const doc::Value& table, const std::string& registry) {
  for (const doc::Entry& entry : table.entries()) {
    if (!table.has(registry) && registry_of_key(entry.key) == registry) return entry.value;
  }
  return table[registry];
}

/// A helper that is missing or knows nothing leaves the pull anonymous, which is enough for public packages.
std::optional<RegistryCredential> ask_credential_helper(const std::string& helper, const std::string& registry,
                                                        std::string* complaint) {
  const std::string program = "docker-credential-" + helper;
  if (has_substring(helper, "/") || !find_program(program)) return std::nullopt;
  const ProcessResult result = run_process({.arguments = {program, "get"},
                                            .input = registry == "docker.io" ? "https://index.docker.io/v1/" : registry,
                                            .timeout = kCredentialHelperTimeout});
  const doc::Value answer = doc::try_parse_json(result.out).value_or(doc::Value());
  const std::string& secret = answer["Secret"].str();
  const std::string_view said = trim(trim(result.out).empty() ? result.err : result.out);
  if (result.status != 0 && secret.empty() && complaint != nullptr && !has_substring(said, "credentials not found"))
    *complaint = fmt::format("see to {}, which failed: {}", program, said.substr(0, said.find('\n')));
  if (result.status != 0 || secret.empty()) return std::nullopt;
  if (answer["Username"].str() == "<token>") return RegistryCredential{.identity_token = secret};
  return RegistryCredential{.user = answer["Username"].str(), .password = secret};
}

std::optional<RegistryCredential> stored_credential(const doc::Value& entry) {
  RegistryCredential credential{entry["username"].str(), entry["password"].str(), entry["identitytoken"].str(),
                                entry["registrytoken"].str()};
  const std::string pair = base64_decode(entry["auth"].str()).value_or("");
  if (const std::size_t colon = pair.find(':'); colon != std::string::npos) {
    credential.user = pair.substr(0, colon);
    credential.password = pair.substr(colon + 1);
  }
  if (credential.password.empty() && credential.identity_token.empty() && credential.registry_token.empty())
    return std::nullopt;
  return credential;
}

}  // namespace

std::vector<fs::path> docker_config_files(const std::function<std::string(const char*)>& environment) {
  std::vector<fs::path> files;
  const auto add = [&](const char* variable, const char* suffix) {
    const std::string value = environment ? environment(variable) : environment_variable(variable);
    if (!value.empty()) files.emplace_back(value + suffix);
    return !value.empty();
  };
  if (!add("DOCKER_CONFIG", "/config.json")) add("HOME", "/.docker/config.json");
  if (!add("REGISTRY_AUTH_FILE", "")) add("XDG_RUNTIME_DIR", "/containers/auth.json");
  return files;
}

std::optional<RegistryCredential> find_registry_credential(const std::vector<fs::path>& files,
                                                           std::string_view registry, std::string* complaint) {
  const std::string host = registry_of_key(registry);
  for (const fs::path& file : files) {
    std::error_code ignored;
    if (!fs::is_regular_file(file, ignored)) continue;
    const std::string text = read_text_file(file);
    if (trim(text).empty()) continue;
    const std::optional<doc::Value> config = doc::try_parse_json(text);
    if (!config) throw Error(fmt::format("{} is not valid JSON", file.string()));
    std::string helper = entry_for_registry((*config)["credHelpers"], host).str();
    if (helper.empty()) helper = (*config)["credsStore"].str();
    std::optional<RegistryCredential> found =
        helper.empty() ? std::nullopt : ask_credential_helper(helper, host, complaint);
    if (!found) found = stored_credential(entry_for_registry((*config)["auths"], host));
    if (found) return found;
  }
  return std::nullopt;
}

}  // namespace crosscheck::net
