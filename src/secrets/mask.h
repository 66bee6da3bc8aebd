#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "doc/value.h"
#include "secrets/secrets.h"

namespace crosscheck::secrets {

/// Hides the secrets of some objects, and their copies in other fields. The objects must outlive it.
class Mask {
 public:
  /// The first object is the resource.
  explicit Mask(std::initializer_list<const doc::Value*> objects);

  /// `value` must be one of the objects, or lie in one.
  doc::Value apply(const doc::Value& value) const;
  bool hides(const doc::Value& scalar) const { return secrets_.covers(scalar); }
  bool hides_key(std::string_view key) const { return secrets_.covers_key(key); }
  std::string key(std::string_view key) const { return secrets_.masked_key(key); }
  std::string scrub(std::string_view message) const { return secrets_.scrub(message); }

 private:
  Secrets secrets_;
};

}  // namespace crosscheck::secrets
