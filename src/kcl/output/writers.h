#pragma once

// Planned data as text. These throw LimitError past kMaxOutputBytes.

#include <string>

#include "doc/value.h"
#include "kcl/output/plan.h"
#include "kcl/version.h"

namespace crosscheck::kcl {

/// One document, ending in a newline, with the official engine's quoting. It is planned as it is written.
std::string write_yaml(const Value& value, const DataFilter& filter);

/// On one line with a space after `,` and `:`, or indented when `indent` is positive. No final newline.
std::string write_json(const doc::Value& document, Version version, std::int64_t indent = 0);

/// Throws `Error` unless the document is a map with no null in a list. Null entries are left out.
std::string write_toml(const doc::Value& document);

/// A `root` element, in which list items are `item` elements. Throws `Error` for a key that is no XML name.
std::string write_xml(const doc::Value& document);

}  // namespace crosscheck::kcl
