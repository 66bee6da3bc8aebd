#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "doc/path.h"
#include "doc/value.h"

/// Crossplane's field paths. They are stricter than `doc::Path`, and functions act on how a lookup failed.
namespace crosscheck::compose {

/// The highest index that a write may grow a list to, as in Crossplane.
inline constexpr std::size_t kMaxFieldIndex = 1024;

/// The path is fine, but nothing is there.
class FieldNotFound : public Error {
 public:
  using Error::Error;
};

/// Reads `a.b[0].c` and `labels[a.b/c]`. Throws `Error`.
doc::Path parse_field_path(std::string_view text);

/// Throws `FieldNotFound`, or `Error` if a value on the way is of the wrong kind.
const doc::Value& field_at(const doc::Value& root, const doc::Path& path);
const doc::Value& field_at(const doc::Value& root, std::string_view path);

/// As `field_at`, but null for what is not found.
const doc::Value* find_field(const doc::Value& root, const doc::Path& path);

/// Creates what is missing on the way, placed at `value`'s slot. Throws `Error`.
void set_field(doc::Value& root, const doc::Path& path, doc::Value value);

/// The existing fields that a path with `[*]` names.
std::vector<doc::Path> expand_wildcards(const doc::Value& root, const doc::Path& path);

}  // namespace crosscheck::compose
