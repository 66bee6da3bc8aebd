#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "doc/value.h"

/// Repairs that put a near name in place of a wrong one, in YAML, JSON, KCL or a template.
namespace crosscheck::doc {

/// The name that a text of `did_you_mean` offers, or the empty string.
std::string_view name_offered_by(std::string_view suggestion);

/// The name that `word` may stand for if it is not the nearest of `names`, or the empty string.
std::string rival_name(std::string_view word, std::vector<std::string> names);

/// Whether `word` is a slip of the hand for one of `names` that could not be another word: only its case differs, two
/// letters are swapped, or one inside it is missing or extra. No other of the names may be near.
bool is_sure_slip(std::string_view word, const std::vector<std::string>& names);

/// Whether `name` can stand with no quotes wherever `former` does.
bool is_as_plain(std::string_view name, std::string_view former);

/// For a key or a string that starts at `origin`. There is one repair for each way in which it may be quoted, so at
/// most one applies. There is none for an empty `name`, or one that needs escapes.
std::vector<Repair> renamings(Origin origin, std::string_view former, std::string_view name, bool is_safe = false);

/// The same for the group in an `apiVersion`.
std::vector<Repair> group_renamings(const Value& api_version, std::string_view group);

/// For a name in code, which takes no quotes.
Repair renaming(Origin origin, std::string_view former, std::string_view name, bool is_safe = false);

}  // namespace crosscheck::doc
