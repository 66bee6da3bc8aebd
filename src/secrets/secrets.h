#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <unordered_set>

#include "doc/value.h"
#include "secrets/screen.h"

namespace crosscheck::secrets {

/// How deep texts that hold documents (JSON in YAML in base64) are opened. Anything deeper is hidden unread.
inline constexpr int kMaxEmbeddingDepth = 5;

/// `key`, with a number if `map` has it already: masked keys are alike, and no entry may replace another.
std::string unused_key(const doc::Value& map, const std::string& key);

/// The values of one resource that must not be printed: those that are recognised as secrets, and every other text
/// that is not known to be harmless.
class Secrets {
 public:
  /// With `literal`, no sensitive name is taken for harmless. `kind` is the resource's, if known.
  Secrets(std::string_view kind, bool literal);

  /// Notes the secrets in one map of the resource, such as `forProvider`, which must outlive this object.
  void scan(const doc::Value& side);

  /// Whether any part of a value inside a scanned side must not be printed.
  bool covers(const doc::Value& value) const;

  /// What may be printed of such a value. That is `REDACTED` if it holds a recognised secret; otherwise only the texts
  /// in it that are not known to be harmless are replaced.
  doc::Value masked(const doc::Value& value) const;

  /// Whether a key of a map must not be printed: it repeats a secret, or reads as a generated one.
  bool covers_key(std::string_view key) const;
  /// What may be printed of a key.
  std::string masked_key(std::string_view key) const;

  /// A condition's message, made safe to print.
  std::string scrub(std::string_view message) const;

 private:
  enum class Exposure : std::uint8_t {
    kOpen,
    /// Hidden where it stands, but no reason to hide anything else.
    kWithheld,
    /// Often secret, such as an environment variable, but as often a word that other fields may show.
    kPrivate,
    kSecret,
  };

  doc::Value with_masked_keys(const doc::Value& value) const;
  /// Whether a value is secret, holds a secret, or repeats one that stands elsewhere.
  bool holds_secret(const doc::Value& value) const;
  /// Each returns whether anything in the value is hidden. `embedding` counts the texts that it was parsed from.
  bool scan_value(const doc::Value& value, Exposure exposure, int embedding);
  bool scan_map(const doc::Value& map, Exposure exposure, int embedding, bool holds_payload);
  bool scan_list(const doc::Value& list, Exposure exposure, int embedding);
  bool scan_text(const doc::Value& value, Exposure exposure, int embedding);
  Exposure exposure_of(std::string_view key, const doc::Value& value) const;
  void remember(std::string_view text, Exposure exposure);

  bool literal_;
  /// The resource is itself a secret, such as a vault's entry.
  bool is_secret_store_;
  Screen screen_;
  std::unordered_set<const doc::Value*> hidden_;
  std::set<std::string> texts_;
  /// Those of `texts_` that cannot be in another field by chance.
  std::set<std::string> telling_texts_;
};

}  // namespace crosscheck::secrets
