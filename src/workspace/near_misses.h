#pragma once

// Documents that one slip of the keyboard would hide from discovery, so that nothing would check them.

#include <optional>
#include <string_view>

#include "base/error.h"
#include "doc/value.h"

namespace crosscheck::workspace {

/// Whether one added, dropped or changed character, or two swapped neighbours, make `meant` of `written`.
bool is_one_slip_from(std::string_view written, std::string_view meant);

/// Whether the API groups differ by one slip, or only as `example.org` and `example.com` do.
bool is_misspelt_group(std::string_view written, std::string_view meant);

/// The kind that we look for and that this one of Crossplane, `up`, Chainsaw or kuttl is a misspelling of, or empty.
std::string_view kind_meant_by(std::string_view group, std::string_view kind);

/// The fault of an object that has such a kind.
std::optional<Error> misspelt_kind(const doc::Value& object);

}  // namespace crosscheck::workspace
