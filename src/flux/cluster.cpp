#include "flux/cluster.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/ascii.h"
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

bool is_marked(const doc::Value& object, std::string_view name, std::string_view value) {
  const std::string key = fmt::format("kustomize.toolkit.fluxcd.io/{}", name);
  return equal_ignoring_case(doc::labels_of(object)[key].str(), value) ||
         equal_ignoring_case(doc::annotations_of(object)[key].str(), value);
}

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
      if (secret.value.str().size() < kShortest) continue;
      // A chart may change the case.
      const std::string wanted = to_lower_ascii(form);
      const std::string lower = to_lower_ascii(text);
      for (std::size_t at = lower.rfind(wanted); at != std::string::npos;
           at = at < wanted.size() ? std::string::npos : lower.rfind(wanted, at - wanted.size()))
        text.replace(at, wanted.size(), secrets::kRedacted);
    }
  }
  return text;
}

bool holds_unknown(const doc::Value& value, const std::set<std::string>& variables) {
  const auto is_unknown = [&](const std::string& text) {
    for (std::size_t at = text.find("${"); at != std::string::npos; at = text.find("${", at + 1)) {
      const std::size_t start = at + (text.compare(at, 3, "${#") == 0 ? 3 : 2);
      std::size_t end = start;
      while (end < text.size() && (is_alphanumeric(text[end]) || text[end] == '_')) ++end;
      if (variables.contains("") || variables.contains(text.substr(start, end - start))) return true;
    }
    return text.starts_with("ENC[");
  };
  return is_unknown(value.str()) ||
         std::any_of(value.items().begin(), value.items().end(),
                     [&](const doc::Value& item) { return holds_unknown(item, variables); }) ||
         std::any_of(value.entries().begin(), value.entries().end(), [&](const doc::Entry& entry) {
           return is_unknown(entry.key) || holds_unknown(entry.value, variables);
         });
}

}  // namespace crosscheck::flux
