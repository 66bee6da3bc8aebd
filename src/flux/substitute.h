#pragma once

#include <set>
#include <string>

#include "doc/value.h"
#include "flux/envsubst.h"

namespace crosscheck::flux {

/// Substitutes in the object's YAML, as Flux does, unless the object opts out. Its values keep their origins.
/// Throws `BadExpression`, and `Error` if the result is not YAML.
doc::Value substitute_object(const doc::Value& object, const Variables& variables, std::set<std::string>& undefined);

/// The first value whose text or key has an expression on this variable, or null.
const doc::Value* find_use(const doc::Value& value, const std::string& variable);

/// The first value that Flux cannot parse, or null. `start` receives its line from the expression on.
const doc::Value* find_bad_expression(const doc::Value& value, const Variables& variables, std::string& start);

/// Where `text` stands in the source of a value, which may be long; else the value's place.
Origin place_within(const Sources& sources, const doc::Value& value, std::string_view text);

}  // namespace crosscheck::flux
