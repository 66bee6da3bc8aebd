#include "flux/cluster.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/encoding.h"
#include "base/text.h"
#include "doc/json.h"
#include "doc/object.h"
#include "secrets/secret_text.h"

namespace crosscheck::flux {

bool is_kustomization(const doc::Value& object) {
  return doc::is_kind(object, "kustomize.toolkit.fluxcd.io", "Kustomization");
}

bool is_release(const doc::Value& object) { return doc::is_kind(object, "helm.toolkit.fluxcd.io", "HelmRelease"); }

const std::string& Unit::namespace_name() const {
  static const std::string usual = "flux-system";
  return doc::namespace_of(object).empty() ? usual : doc::namespace_of(object);
}

std::string Unit::label() const {
  if (is_entry()) return "the entry point";
  return fmt::format("{} {}/{}{}", doc::kind_of(object), namespace_name(), doc::name_of(object),
                     home.empty() ? "" : " behind " + home);
}

std::string Unit::without_secrets(std::string text) const {
  // A shorter one is in any text by chance.
  constexpr std::size_t kShortest = 4;
  for (const doc::Entry& secret : secrets["stringData"].entries()) {
    const std::string quoted = doc::to_json(secret.value);
    for (const std::string& form :
         {secret.value.str(), quoted.substr(1, quoted.size() - 2), base64_encode(secret.value.str())}) {
      if (secret.value.str().size() >= kShortest) text = replace_all(text, form, secrets::kRedacted);
    }
  }
  return text;
}

bool holds_unknown(const doc::Value& value, const std::set<std::string>& variables) {
  const auto is_unknown = [&](const std::string& text) {
    return text.starts_with("ENC[") ||
           (has_substring(text, "${") && std::any_of(variables.begin(), variables.end(), [&](const std::string& name) {
              return has_substring(text, "${" + name) || has_substring(text, "${#" + name);
            }));
  };
  return is_unknown(value.str()) ||
         std::any_of(value.items().begin(), value.items().end(),
                     [&](const doc::Value& item) { return holds_unknown(item, variables); }) ||
         std::any_of(value.entries().begin(), value.entries().end(), [&](const doc::Entry& entry) {
           return is_unknown(entry.key) || holds_unknown(entry.value, variables);
         });
}

}  // namespace crosscheck::flux
