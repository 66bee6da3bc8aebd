#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "doc/value.h"
#include "report/finding.h"

namespace crosscheck::validate::diff {

inline constexpr std::string_view kDeletionRule = "diff/deletion";
inline constexpr std::string_view kRenamedKeyRule = "diff/renamed-key";
inline constexpr std::string_view kExternalNameRule = "diff/external-name";
inline constexpr std::string_view kImmutableRule = "diff/immutable-field";
inline constexpr std::string_view kUncheckedRule = "diff/unchecked";

/// A field that differs, with its secrets masked. A side that lacks the field has no value.
struct FieldChange {
  std::string path;
  std::optional<doc::Value> before;
  std::optional<doc::Value> after;
  /// It differs only until the XR's resources exist.
  bool at_creation = false;
};

enum class Action : std::uint8_t { kRemoved, kChanged, kAdded };

struct ResourceChange {
  Action action = Action::kChanged;
  std::string key;  ///< The composition key; `outer/inner` for what a nested XR composes.
  report::ObjectRef object;
  std::vector<FieldChange> fields;  ///< For `kChanged`.
  doc::Value content;               ///< For the others: the whole resource, masked.
};

/// One XR, rendered on both sides.
struct XrChange {
  report::ObjectRef xr;
  std::string source;  ///< Its file, or its cluster.
  /// False if a side did not render, so that nothing is known. A finding says why.
  bool compared = true;
  std::vector<ResourceChange> resources;
};

struct Result {
  std::string revision;
  std::string commit;
  std::vector<XrChange> xrs;
  report::Findings findings;
};

/// Whether it is an unwaived error that loses data or replaces a resource.
bool is_destructive(const report::Finding& finding);
/// Whether it says, unwaived, that something could not be compared.
bool is_unchecked(const report::Finding& finding);

report::Finding diff_finding(std::string_view rule, report::Severity severity, std::string message, Origin origin,
                             std::string fix = {});
report::Finding not_compared(std::string why, Origin origin = {});

}  // namespace crosscheck::validate::diff
