#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "doc/value.h"

namespace crosscheck::drift {

/// A map key or a list index, borrowed from the documents that are being compared.
struct Step {
  static constexpr std::size_t kNoIndex = static_cast<std::size_t>(-1);

  std::string_view key;
  std::size_t index = kNoIndex;

  bool is_index() const { return index != kNoIndex; }
};

using Trail = std::vector<Step>;

/// The last key of the trail: for a list's item, the name of the list.
std::string_view field_of(const Trail& trail);

/// In lower case and without punctuation, so that `private_key` and `privateKey` are one name.
std::string plain_name(std::string_view name);

bool ends_with_any(std::string_view text, std::initializer_list<std::string_view> endings);

/// Whether the user chooses the keys of this map, as with tags, so that a provider keeps them all as they are.
bool is_user_map(std::string_view name);

/// Whether the order of this list's items has a meaning.
bool is_ordered_list(std::string_view name);

/// Whether the field is a Crossplane reference or selector, which only serves to fill in another field.
bool is_reference(std::string_view name, const doc::Value& value);

/// Whether the name has a word such as `password` in it.
bool is_sensitive_name(std::string_view name);

/// Whether a name that is sensitive by its words is known to be about a secret rather than to hold one.
bool is_harmless_name(std::string_view name);

inline bool is_secret_name(std::string_view name) { return is_sensitive_name(name) && !is_harmless_name(name); }

}  // namespace crosscheck::drift
