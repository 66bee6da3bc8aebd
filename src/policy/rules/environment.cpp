#include <unordered_map>

#include "base/text.h"
#include "policy/rules/examples.h"
#include "policy/rules/table.h"

namespace crosscheck::policy {
namespace {

bool sounds_secret(std::string_view name) {
  const std::string lower = to_lower_ascii(name);
  for (const std::string_view word : {"password", "token", "bearer", "secret"}) {
    if (has_substring(lower, word)) return true;
  }
  return lower == "google_application_credentials" || lower == "oci_cli_key_content" ||
         (lower.starts_with("azure_") && lower.ends_with("key") && lower != "azure_key");
}

bool has_private_key_header(std::string_view text) {
  if (!has_substring(text, "-B") && !has_substring(text, "-b")) return false;
  static const Pattern kHeader(R"((?i)-BEGIN\s+.*PRIVATE KEY-)");
  return kHeader.matches(text);
}

void has_secret_variable(Context& c, const Node& container) {
  for (const Node variable : container["env"].items()) {
    const Node value = variable["value"];
    if (value.text().empty() || variable["valueFrom"].is_set()) continue;
    if (sounds_secret(variable["name"].text()) || has_private_key_header(value.text())) {
      c.fail(value, "has the value of {} written out", variable["name"].shown());
    }
  }
}

Check make_variable_check(Parameters& parameters) {
  parameters.require("name");
  return [name = parameters.matcher("name"), value = parameters.matcher("value")](Context& c, const Node& container) {
    for (const Node variable : container["env"].items()) {
      if (value.matches(variable["value"].text()) && name.matches(variable["name"].text())) {
        c.fail(variable["value"], "sets the variable {}", variable["name"].shown());
      }
    }
  };
}

void has_secret_entry(Context& c, const Node& root) {
  const Node data = root["data"];
  if (c.quirks && data.exists() && !data.is_map()) c.fail(data, "`data` is not a map").fix = "Remove the key.";
  for (const Node entry : data.entries()) {
    // A schema's pattern holds for whatever is not a string.
    if (sounds_secret(entry.key()) || has_private_key_header(entry.text()) || (c.quirks && !entry.is_string())) {
      c.fail(entry, "the entry `{}` looks like a secret", entry.key());
    }
  }
}

void repeats_variable(Context& c, const Node& container) {
  struct Seen {
    Node first;
    int times = 0;
  };
  std::unordered_map<std::string_view, Seen> names;
  for (const Node variable : container["env"].items()) {
    Seen& seen = names.try_emplace(variable["name"].text(), Seen{variable}).first->second;
    if (++seen.times == 2)
      c.fail(variable, "sets {} twice", variable["name"].shown()).see(seen.first, "first set here");
  }
}

void reads_secret_into_variable(Context& c, const Node& container) {
  for (const Node variable : c.list(container["env"])) {
    if (c.has_forbidden(variable["valueFrom"], "secretKeyRef")) {
      c.fail(variable.at("valueFrom.secretKeyRef"), "gets {} from a Secret", variable["name"].shown());
    }
  }
}

void reads_secret_into_environment(Context& c, const Node& container) {
  reads_secret_into_variable(c, container);
  for (const Node source : c.list(container["envFrom"])) {
    if (c.has_forbidden(source, "secretRef")) c.fail(source["secretRef"], "gets its environment from a Secret");
  }
}

void check_key_reference(Context& c, const Node& reference, Kinds kind, const std::vector<Pattern>& ignored) {
  const Node name = reference["name"];
  if (!reference.is_set() || reference["optional"].is(true) || matches_any(ignored, name.text())) return;
  const std::string_view word = kind == kSecret ? "Secret" : "ConfigMap";
  const Objects sources = c.inventory->named(kind, c.quirks ? Namespaces() : c.namespaces(), name.text()).all();
  if (sources.empty()) {
    c.fail(name, "refers to the {} {}, which is not in the input", word, name.shown());
    return;
  }
  const Node source = sources.back()->root;
  const std::string_view key = reference["key"].text();
  if (!source["data"][key].exists() && !source[kind == kSecret ? "stringData" : "binaryData"][key].exists()) {
    c.fail(reference["key"], "refers to the key {}, which the {} {} lacks", reference["key"].shown(), word,
           name.shown());
  }
}

Check make_reference_check(Parameters& parameters) {
  return [secrets = parameters.patterns("ignoredSecrets"), config_maps = parameters.patterns("ignoredConfigMaps")](
             Context& c, const Node& container) {
    for (const Node variable : container["env"].items()) {
      check_key_reference(c, variable.at("valueFrom.secretKeyRef"), kSecret, secrets);
      check_key_reference(c, variable.at("valueFrom.configMapKeyRef"), kConfigMap, config_maps);
    }
  };
}

std::string example_reference(std::string_view key) {
  return example_stream(
      example_object("v1", "ConfigMap", "web", "data: {level: info}"),
      example_object("v1", "Pod", "web",
                     fmt::format("spec:\n  containers:\n    - name: web\n      env:\n        - name: LEVEL\n"
                                 "          valueFrom:\n            configMapKeyRef: {{name: web, key: {}}}",
                                 key)));
}

}  // namespace

void add_environment_rules(RuleTable& table) {
  table.start_topic("Environment and configuration");
  const std::string from_secret =
      "env:\n  - name: CLIENT_SECRET\n    valueFrom:\n      secretKeyRef: {name: web, key: client-secret}";
  table.add_template("env-var", kAllContainers, make_variable_check);
  table.add({"secret-in-variable", "Secrets are not written into environment variables",
             "The value can be read by anyone who can read the workload or the repository.",
             "Keep the value in a Secret, and refer to it with `valueFrom.secretKeyRef`.", Frame::kContainer,
             "env:\n  - {name: CLIENT_SECRET, value: change-me}", from_secret},
            {polaris("sensitiveContainerEnvVar", kDanger, kContainersAndInit, has_secret_variable,
                     "Goes by the name (password, token, bearer, secret, and some clouds' variables), or by a private "
                     "key in the value."),
             kube_linter_from("env-var-secret", kOn, "env-var", "{name: '(?i)secret', value: '.'}")});
  table.add({"secret-in-config-map", "Secrets are not kept in ConfigMaps",
             "ConfigMaps are not encrypted at rest, and far more roles may read them.", "Move the entry to a Secret.",
             Frame::kDocuments, example_object("v1", "ConfigMap", "web", "data: {db-password: change-me}"),
             example_object("v1", "ConfigMap", "web", "data: {db-host: db.shop.svc}")},
            {polaris("sensitiveConfigmapContent", kDanger, objects(kConfigMap), has_secret_entry,
                     "Goes by the key, or by a private key in the value.")});
  table.add({"environment-from-secret", "Secrets are mounted as files",
             "The environment ends up in crash reports and child processes, and does not follow a rotated Secret.",
             "Mount the Secret as a volume, and have the program read the file.", Frame::kContainer, from_secret,
             "volumeMounts:\n  - {name: credentials, mountPath: /run/credentials, readOnly: true}"},
            {kube_linter("read-secret-from-env-var", kOff, kAllContainers, reads_secret_into_variable),
             datree("CIS_INVALID_KEY_SECRETKEYREF_SECRETREF", kOff, kContainers.anywhere(),
                    reads_secret_into_environment, "`envFrom` too.")});
  table.add({"repeated-variable", "Each variable is set once",
             "The last value wins silently, and server-side apply rejects the list.", "Remove one of the two.",
             Frame::kContainer, "env:\n  - {name: LEVEL, value: info}\n  - {name: LEVEL, value: debug}",
             "env:\n  - {name: LEVEL, value: debug}"},
            {kube_linter("duplicate-env-var", kOn, kAllContainers, repeats_variable)});
  table.add_template("env-value-from", kAllContainers, make_reference_check);
  table.add({"missing-key", "Variables refer to keys that exist", "Otherwise the container cannot start.",
             "Correct the name or the key, add the object to the input, or mark the reference `optional`.",
             Frame::kDocuments, example_reference("log-level"), example_reference("level")},
            {kube_linter_from("env-value-from", kOff, "env-value-from", "{}")});
}

}  // namespace crosscheck::policy
