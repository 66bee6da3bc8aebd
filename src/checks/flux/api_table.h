#pragma once

#include <span>
#include <string_view>

/// The `spec` of Flux's own kinds, up to Flux 2.10. A row of fields is a list of words:
///
///     name             a string             name!          it is required
///     name=TYPE        of that type
///
/// A TYPE is the name of a row, `a|b`, `[]TYPE`, `{}TYPE` for a map, `~PATTERN`, `text:1-63` for a length, or one of
/// `text`, `bool`, `int`, `duration`, `timeout` (a duration with no hours), `any` and `object`.
namespace crosscheck::checks {

struct FluxKind {
  std::string_view api_version;
  std::string_view kind;
  std::string_view fields;
};

/// A condition in CEL on the row or the kind with this name.
struct FluxRule {
  std::string_view row;
  std::string_view condition;
  std::string_view message;
};

std::span<const FluxKind> flux_kinds();
std::span<const FluxRule> flux_rules();
/// The fields of the row with this name; empty if there is none.
std::string_view flux_type(std::string_view name);

}  // namespace crosscheck::checks
