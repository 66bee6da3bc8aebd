#include "secrets/secrets.h"

#include <algorithm>
#include <cctype>

#include "base/encoding.h"
#include "base/error.h"
#include "base/text.h"
#include "base/unicode.h"
#include "doc/json.h"
#include "doc/object.h"
#include "doc/yaml.h"
#include "secrets/names.h"
#include "secrets/secret_text.h"
#include "secrets/source_lines.h"

namespace crosscheck::secrets {
namespace {

using doc::Value;

constexpr std::size_t kShortestTellingSecret = 6;
constexpr std::size_t kShortestTellingPrivateText = 16;

/// Environment variables and Helm values, which nobody can tell from secrets.
bool is_private_field(std::string_view name, const Value& value) {
  if (name == "values" || name == "valuesObject") return value.is_map() || value.is_string();
  if (!value.is_map() && !value.is_list()) return false;
  const std::string plain = plain_name(name);
  return plain == "env" || plain == "envs" || plain == "environment" || plain == "set" ||
         ends_with_any(plain, {"variables", "variable", "envvars", "appsettings"});
}

bool is_pair_name(std::string_view key) { return ends_with_any(plain_name(key), {"name", "key"}); }
bool is_pair_value(std::string_view key) { return ends_with_any(plain_name(key), {"value", "values"}); }

bool is_payload(std::string_view key) {
  return ends_with_any(plain_name(key), {"value", "data", "datajson", "content", "payload", "plaintext"});
}

std::optional<std::string> decoded_text(std::string_view text) {
  std::optional<std::string> decoded = text.size() >= 4 && text.size() % 4 == 0 ? base64_decode(text) : std::nullopt;
  return decoded && is_valid_utf8(*decoded) ? decoded : std::nullopt;
}

/// What a text holds as JSON, YAML or base64, or null.
Value embedded_content(const Value& value) {
  if (std::optional<Value> json = doc::embedded_json(value)) return std::move(*json);
  const std::string& text = value.str();
  if (const std::optional<std::string> decoded = decoded_text(text)) return *decoded;
  if (!has_substring(text, ": ") || text.find_first_of("\n{") == std::string::npos) return {};
  try {
    doc::List documents = doc::parse_yaml(text, 0, {.allow_duplicate_keys = true});
    std::erase_if(documents, [](const Value& document) { return document.is_string(); });
    return Value::list(std::move(documents));
  } catch (const Error&) {
    return {};
  }
}

/// Whether a text that does not parse still reads like a Secret or like a name and its value.
bool suggests_hidden_structure(const std::string& text) {
  if (text.find_first_of("\n{") == std::string::npos) return false;
  return has_substring(text, "kind: Secret") ||
         (is_sensitive_name(text) && has_substring(to_lower_ascii(text), "value"));
}

/// Names of fields are made of common words, so a short secret counts only where it stands whole. A few words
/// under a secret's name are themselves names of fields, as in `secretKey: password`.
bool key_repeats(std::string_view key, std::string_view secret) {
  const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0; };
  std::size_t at = key.find(secret);
  if (at == std::string_view::npos) return false;
  if (!std::all_of(secret.begin(), secret.end(), is_letter)) return true;
  if (is_listed(to_lower_ascii(secret), "password username endpoint address secret credentials kubeconfig"))
    return false;
  for (; at != std::string_view::npos; at = key.find(secret, at + 1)) {
    const std::size_t end = at + secret.size();
    const bool is_whole = (at == 0 || !is_letter(key[at - 1])) && (end == key.size() || !is_letter(key[end]));
    if (is_whole || secret.size() >= 2 * kShortestTellingSecret) return true;
  }
  return false;
}

}  // namespace

std::string unused_key(const Value& map, const std::string& key) {
  // Starting from the size keeps a map of many masked keys from taking quadratic time.
  std::string unused = key;
  for (std::size_t number = map.size() + 1; map.has(unused); ++number) unused = key + "-" + std::to_string(number);
  return unused;
}

Secrets::Secrets(std::string_view kind, bool literal)
    : literal_(literal), is_secret_store_(is_sensitive_name(kind) || ends_with_any(kind, {"Parameter", "Variable"})) {}

void Secrets::scan(const Value& side) {
  if (scan_map(side, Exposure::kOpen, 0, is_secret_store_)) hidden_.insert(&side);
  screen_.scan(side);
}

Secrets::Exposure Secrets::exposure_of(std::string_view key, const Value& value) const {
  // It repeats a whole object, harmless fields and all.
  if (key.ends_with("/last-applied-configuration")) return Exposure::kWithheld;
  if (!is_sensitive_name(key)) return is_private_field(key, value) ? Exposure::kPrivate : Exposure::kOpen;
  // A reference is harmless for what it is, not for its name alone.
  if (!is_harmless_name(key) || (key.ends_with("Ref") && value.is_string())) return Exposure::kSecret;
  return literal_ ? Exposure::kWithheld : Exposure::kOpen;
}

bool Secrets::scan_value(const Value& value, Exposure exposure, int embedding) {
  bool hidden = exposure != Exposure::kOpen;
  if (value.is_map()) {
    hidden = scan_map(value, exposure, embedding, false) || hidden;
  } else if (value.is_list()) {
    hidden = scan_list(value, exposure, embedding) || hidden;
  } else if (value.is_string()) {
    hidden = scan_text(value, exposure, embedding) || hidden;
  } else if (hidden && value.is_number()) {
    remember(doc::to_text(value), exposure);
  }
  if (hidden && embedding == 0) hidden_.insert(&value);
  return hidden;
}

bool Secrets::scan_map(const Value& map, Exposure exposure, int embedding, bool holds_payload) {
  const auto& entries = map.entries();
  const bool is_secret_object = doc::kind_of(map) == "Secret";
  const bool secret_pair = std::any_of(entries.begin(), entries.end(), [&](const doc::Entry& entry) {
    return entry.value.is_string() && is_pair_name(entry.key) && is_secret_name(entry.value.str());
  });
  bool hidden = false;
  for (const auto& [key, value] : entries) {
    Exposure inner = std::max(exposure, exposure_of(key, value));
    if ((secret_pair && is_pair_value(key)) || (holds_payload && is_payload(key)) ||
        (is_secret_object && (key == "data" || key == "stringData"))) {
      inner = Exposure::kSecret;
    }
    hidden = scan_value(value, inner, embedding) || hidden;
    hidden = hidden || (has_substring(key, "://") && !secrets_by_shape(key).empty());
  }
  return hidden;
}

bool Secrets::scan_list(const Value& list, Exposure exposure, int embedding) {
  bool hidden = false;
  std::string_view previous;
  for (const Value& item : list.items()) {
    const bool after_secret_flag =
        previous.starts_with('-') && !has_substring(previous, "=") && is_secret_name(previous);
    if (exposure == Exposure::kPrivate && item["name"].is_string() && item.has("value") && item.size() == 2) {
      // The name of a variable is no secret.
      const bool named = is_secret_name(item["name"].str());
      scan_value(item["name"], Exposure::kOpen, embedding);
      scan_value(item["value"], named ? Exposure::kSecret : exposure, embedding);
      if (embedding == 0) hidden_.insert(&item);
    } else {
      hidden = scan_value(item, after_secret_flag ? Exposure::kSecret : exposure, embedding) || hidden;
    }
    previous = item.str();
  }
  return hidden;
}

bool Secrets::scan_text(const Value& value, Exposure exposure, int embedding) {
  const std::string& text = value.str();
  remember(text, exposure);
  const Value content = embedded_content(value);
  if (!content.is_null() && embedding == kMaxEmbeddingDepth) return true;
  // Not every field of a secret document, such as a kubeconfig, is a secret of its own.
  const Exposure inner = content.is_string() ? exposure : std::min(exposure, Exposure::kPrivate);
  bool hidden = content.is_null() ? suggests_hidden_structure(text) : scan_value(content, inner, embedding + 1);
  // In JSON the names have been judged already, and nothing stands outside the values.
  if (doc::embedded_json(value)) return hidden;
  for (const std::string_view secret : secrets_by_shape(text)) {
    remember(secret, Exposure::kSecret);
    remember(percent_decode(secret).value_or(""), Exposure::kSecret);
    hidden = true;
  }
  return hidden;
}

void Secrets::remember(std::string_view text, Exposure exposure) {
  if (exposure < Exposure::kPrivate) return;
  const std::size_t telling = exposure == Exposure::kSecret ? kShortestTellingSecret : kShortestTellingPrivateText;
  text = trim(text);
  if (!text.empty()) texts_.emplace(text);
  if (text.size() >= telling) telling_texts_.emplace(text);
  if (!has_substring(text, "\n")) return;
  for (const std::string_view line : split_lines(text)) {
    if (trim(line).size() >= kShortestTellingSecret) texts_.emplace(trim(line));
  }
}

bool Secrets::covers(const Value& value) const { return holds_secret(value) || screen_.withholds(value); }

Value Secrets::masked(const Value& value) const {
  return holds_secret(value) ? Value(kRedacted) : with_masked_keys(screen_.apply(value));
}

Value Secrets::with_masked_keys(const Value& value) const {
  if (value.empty()) return value;
  Value shown;
  for (const auto& [key, entry] : value.entries())
    shown.set(unused_key(shown, masked_key(key)), with_masked_keys(entry));
  for (const Value& item : value.items()) shown.push_back(with_masked_keys(item));
  return shown;
}

bool Secrets::covers_key(std::string_view key) const {
  const std::string plain = scrub_shapes(key);
  if (!has_substring(plain, kRedacted) && !shaped_secrets(plain).empty()) return true;
  if (telling_texts_.empty()) return false;
  const std::string forms[] = {plain, percent_decode(plain).value_or(""), decoded_text(plain).value_or("")};
  return std::any_of(telling_texts_.begin(), telling_texts_.end(), [&](const std::string& secret) {
    return std::any_of(std::begin(forms), std::end(forms),
                       [&](const std::string& form) { return key_repeats(form, secret); });
  });
}

std::string Secrets::masked_key(std::string_view key) const {
  return covers_key(key) ? std::string(kRedacted) : scrub_shapes(key);
}

bool Secrets::holds_secret(const Value& value) const {
  if (hidden_.contains(&value)) return true;
  if (telling_texts_.empty()) return false;
  const auto repeats_secret = [&](std::string_view text) {
    return std::any_of(telling_texts_.begin(), telling_texts_.end(),
                       [&](const std::string& secret) { return has_substring(text, secret); });
  };
  if (value.is_string()) {
    return repeats_secret(value.str()) || repeats_secret(percent_decode(value.str()).value_or("")) ||
           repeats_secret(decoded_text(value.str()).value_or(""));
  }
  if (value.is_number()) return repeats_secret(doc::to_text(value));
  return std::any_of(value.items().begin(), value.items().end(),
                     [&](const Value& item) { return holds_secret(item); }) ||
         std::any_of(value.entries().begin(), value.entries().end(),
                     [&](const doc::Entry& entry) { return holds_secret(entry.value); });
}

std::string Secrets::scrub(std::string_view message) const {
  std::set<std::string> known = texts_;
  for (const std::string_view text : screen_.withheld_texts()) {
    // Helm's message is itself a field.
    if (text.data() == message.data()) continue;
    known.emplace(trim(text));
    for (const std::string_view line : split_lines(text)) {
      if (trim(line).size() >= kShortestTellingSecret) known.emplace(trim(line));
    }
  }
  return scrub_message(message, known);
}

}  // namespace crosscheck::secrets
