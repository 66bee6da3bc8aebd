#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "base/error.h"

/// The grammar of `${...}` in Flux's `postBuild`.
namespace crosscheck::flux {

using Variables = std::map<std::string, std::string>;

/// Flux refuses the expression that starts at `offset`. The message is Flux's, and quotes nothing.
class BadExpression : public Error {
 public:
  BadExpression(const std::string& message, std::size_t start) : Error(message), offset(start) {}

  std::size_t offset;
};

/// An expression whose variable has no value and no default is left as written, and the name is added to `undefined`.
/// Throws `BadExpression`.
std::string substitute_text(std::string_view text, const Variables& variables, std::set<std::string>& undefined);

/// Whether Flux lets a variable have this name.
bool is_variable_name(std::string_view name);

}  // namespace crosscheck::flux
