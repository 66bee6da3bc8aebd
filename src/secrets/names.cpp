#include "secrets/names.h"

#include <algorithm>

#include "base/byte_set.h"
#include "base/text.h"

namespace crosscheck::secrets {
namespace {

bool is_upper_letter(char c) { return c >= 'A' && c <= 'Z'; }
bool is_lower_letter(char c) { return c >= 'a' && c <= 'z'; }

}  // namespace

std::string last_word(std::string_view name) {
  std::size_t start = name.size();
  while (start > 0 && is_lower_letter(name[start - 1])) --start;
  if (start == name.size()) {
    while (start > 0 && is_upper_letter(name[start - 1])) --start;
  } else if (start > 0 && is_upper_letter(name[start - 1])) {
    --start;
  }
  return to_lower_ascii(name.substr(start));
}

bool is_listed(std::string_view word, std::string_view words) {
  if (word.empty() || has_substring(word, " ")) return false;
  for (std::size_t at = words.find(word); at != std::string_view::npos; at = words.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' ')) return true;
  }
  return false;
}

std::string plain_name(std::string_view name) {
  std::string plain;
  for (const char c : name) {
    if (c != '_' && c != '-' && c != '.' && c != ' ')
      plain += is_upper_letter(c) ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return plain;
}

bool ends_with_any(std::string_view text, std::initializer_list<std::string_view> endings) {
  return std::any_of(endings.begin(), endings.end(), [&](std::string_view ending) { return text.ends_with(ending); });
}

bool is_sensitive_name(std::string_view name) {
  static constexpr std::string_view kWords[] = {
      "password",   "passwd",           "passphrase", "secret",       "token",         "credential",
      "privatekey", "accesskey",        "apikey",     "sharedkey",    "accountkey",    "masterkey",
      "signingkey", "licensekey",       "clientkey",  "authkey",      "keymaterial",   "userdata",
      "customdata", "connectionstring", "kubeconfig", "dockerconfig", "startupscript", "cloudinit"};
  const std::string plain = plain_name(name);
  const ByteSet letters(plain);
  const auto is_in_name = [&](std::string_view word) {
    return std::all_of(word.begin(), word.end(), [&](char c) { return letters.contains(c); }) &&
           has_substring(plain, word);
  };
  if (std::any_of(std::begin(kWords), std::end(kWords), is_in_name)) return true;
  return is_listed(last_word(name), "pass pw pwd pin psk dsn authorization requirepass masterauth") ||
         ends_with_any(name, {".key", "_KEY"});
}

bool is_harmless_name(std::string_view name) {
  const std::string plain = plain_name(name);
  return plain == "httptokens" || plain == "automountserviceaccounttoken" || plain == "imagepullsecrets" ||
         plain.starts_with("tokenactionsgithubusercontentcom:") ||
         ends_with_any(plain, {"lifespan", "lifetime", "ttl", "timeout", "validity", "length", "strategy", "secretref",
                               "secretkeyref", "secretname", "secretarn", "namespace", "secrettype"});
}

}  // namespace crosscheck::secrets
