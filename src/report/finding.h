#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/source.h"
#include "doc/value.h"
#include "report/rule.h"

namespace crosscheck::report {

enum class Severity { kNote, kWarning, kError };

std::string_view severity_name(Severity severity);
std::optional<Severity> severity_named(std::string_view name);

/// The Kubernetes object that a finding is about.
struct ObjectRef {
  std::string api_version;
  std::string kind;
  std::string namespace_name;
  std::string name;  ///< `generateName` if there is no name.

  static ObjectRef of(const doc::Value& object);
  /// `Kind/name`.
  std::string label() const;
  friend bool operator==(const ObjectRef&, const ObjectRef&) = default;
};

/// The line of a finding without its secrets, and the finding's range in it. Columns count characters from 1.
struct Excerpt {
  std::string line;  ///< Empty if it may not be quoted.
  int column = 0;
  /// Of the word, string or sign at the origin, as the file has it.
  int length = 0;
};

/// The type that a mistyped value would have if it gained or lost its quotes.
enum class Conversion : std::uint8_t { kNone, kToString, kToInteger, kToNumber, kToBoolean };

/// The finding of another check for which a test fails.
struct Cause {
  std::string rule;
  std::string message;
};

/// One fault. It is data: only the writers of this layer make text of it.
struct Finding {
  std::vector<RuleId> rules;  ///< One id when made; `merge_findings` gathers more.
  Severity severity = Severity::kError;
  std::string message;  ///< One line, without the place, the object or the rule id.
  Origin origin;        ///< The line to edit.
  std::string fix;      ///< What to write there.
  std::vector<Repair> repairs;
  std::vector<Related> related;
  std::optional<ObjectRef> object;
  std::string path;  ///< The field within the object.

  /// Findings on one object with the same non-empty concern and the same `path` are one fault.
  std::string concern;
  /// Where the offending value was written, if that is not `origin`. See `point_at`.
  Origin value_origin;
  /// Lines to show under the message, such as a diff.
  std::string detail;
  /// The source line may hold a secret, so no format quotes it.
  bool sensitive = false;
  Conversion conversion = Conversion::kNone;
  /// Findings with one cause are merged, with each other and into that cause.
  std::shared_ptr<const Cause> cause;

  /// The XR or example that was rendered, whose secrets the message may quote.
  Origin input;
  /// A failed `assert`: the code meant to stop.
  bool is_assertion = false;
  /// Findings with the same owner are one result, as Polaris counts them. Zero for none.
  std::size_t owner = 0;
  /// Set once secrets are masked. Writers quote this, and never the source.
  std::optional<Excerpt> excerpt;

  bool waived = false;
  std::string waiver_reason;
  /// The examples whose renders show the fault.
  std::vector<std::string> examples;

  const RuleId& rule() const { return rules.at(0); }
  bool is(const Rule& broken) const { return !rules.empty() && rules[0].text() == broken.page().id; }
  /// The ids as reports show them.
  std::vector<std::string> rule_names() const;
  /// As a test repeats it.
  std::string message_with_rules() const;
};

using Findings = std::vector<Finding>;

/// Points a finding at the entry that holds `value`. For a missing field, pass the nearest enclosing value.
void point_at(Finding& finding, const doc::Value& value);

/// If the offending value came unchanged from the file of `input`, points there and keeps the entry as related.
void prefer_input_line(Finding& finding, Origin input);

Finding finding_from(const Error& error, const Rule& rule);
/// For an error that ends a command, and breaks no rule.
Finding finding_from(const Error& error);

/// The rules of a stored finding.
std::vector<RuleId> rules_named(const std::vector<std::string>& names);

/// Whether it fails a run: an error that nobody waived.
inline bool is_failure(const Finding& finding) { return finding.severity == Severity::kError && !finding.waived; }
bool has_failure(const Findings& findings);
Findings failures_in(Findings findings);

void append(Findings& findings, Findings more);

}  // namespace crosscheck::report
